//! What the menus offer. Each item shows the action as it would be typed, and so teaches the prompt.

mod traitor;

use itertools::Itertools;
use strum::VariantArray;

pub use traitor::wordings;

use super::menu::{Choice, Item, Menu};
use crate::check::verdict;
use crate::engine::{Action, Engine, Envelope, Selector, Side, Timeline, Verb};
use crate::lesson::{Fault, Lesson};
use crate::model::{Invocation, Operation, Pid, PidSet, Roster, words};
use crate::tui::panes::{RunView, facts};
use crate::tui::player::search::{Origin, SearchRequest};
use crate::tui::selection::Selection;
use crate::tui::view::Seat;

/// More messages than this are reached through their pane.
const MOST_MESSAGES: usize = 200;

pub fn menu(run: &RunView, selection: Option<Selection>) -> Menu {
    let engine = run.engine;
    let message = |number| engine.in_flight().find(|message| message.key.number == number);
    match selection {
        Some(Selection::Process(process)) if !run.seat().sees_into(process) => {
            let leave = Item::new("show everything", "leave this seat", Choice::Sit(Seat::Above));
            Menu::new(facts::full_name(run, process), vec![leave, seat(process)])
        }
        Some(Selection::Process(process)) => Menu {
            facts: facts::all_about(run, process),
            ..Menu::new(facts::full_name(run, process), for_process(engine, process, run.seat()))
        },
        Some(Selection::Message(number)) if let Some(message) = message(number) => for_message(engine, message),
        _ => subjects(run),
    }
}

fn subjects(run: &RunView) -> Menu {
    let engine = run.engine;
    let processes = engine.setup().roster.iter().map(|process| {
        Item::new(
            facts::full_name(run, process),
            facts::state(run, process),
            Choice::MenuOf(Selection::Process(process)),
        )
    });
    let messages = run.in_flight().take(MOST_MESSAGES).map(|message| {
        let logged = engine.logged(message);
        let about = run.named(&format!("{} → {}  {}", logged.from, logged.to, logged.label));
        Item::new(format!("m{}", logged.number), about, Choice::MenuOf(Selection::Message(logged.number)))
    });
    Menu::new("Act on what?", processes.chain(messages).chain(heal(engine).filter(|_| run.seat().sees_all())).collect())
}

fn seat(process: Pid) -> Item {
    Item::new(format!("seat of {process}"), "hide all that it cannot know", Choice::Sit(Seat::Of(process)))
}

pub fn seats(roster: &Roster) -> Menu {
    let items = roster.iter().map(|process| Item { label: roster.called(process), ..seat(process) });
    Menu::new("Take whose seat?", items.collect())
}

/// `None` if the action is impossible now.
fn offer(engine: &Engine, action: Action, about: &str) -> Option<Item> {
    let is_possible = Verb::of(engine.setup()).contains(&action.verb()) && engine.allows(&action);
    is_possible.then(|| Item::new(action.to_string(), about, Choice::Act(action.into())))
}

fn submenu(label: String, about: &str, items: impl IntoIterator<Item = Item>) -> Option<Item> {
    let items = Vec::from_iter(items);
    (!items.is_empty()).then(|| Item::new(label + "…", about, Choice::Submenu(Menu::new(about, items))))
}

fn typed(start: String, about: &str) -> Item {
    Item::new(format!("{start}…"), about, Choice::Type(start))
}

fn heal(engine: &Engine) -> Option<Item> {
    offer(engine, Action::Heal, "mend every cut link").filter(|_| engine.health().has_cuts())
}

fn for_process(engine: &Engine, process: Pid, seat: Seat) -> Vec<Item> {
    let filter =
        Item::new(format!("log of {process}"), "show only its events, or all again", Choice::FilterLog(process));
    let groups = [
        engine.setup().operations().flat_map(|operation| invocations(engine, process, operation)).collect(),
        clock_events(engine, process),
        process_faults(engine, process),
        link_faults(engine, process),
        vec![heal(engine).filter(|_| seat.sees_all())],
        vec![traitor::strategies(engine, process), traitor::forgeries(engine, process), choice(engine, process)],
    ];
    groups.into_iter().flatten().flatten().chain([filter]).collect()
}

fn others(engine: &Engine, process: Pid) -> impl Iterator<Item = Pid> {
    engine.setup().roster.by_id().iter().filter(move |&other| other != process)
}

/// The same action toward each other process.
fn toward_each(engine: &Engine, process: Pid, action: impl Fn(Pid) -> Action) -> Vec<Item> {
    others(engine, process).filter_map(|other| offer(engine, action(other), "")).collect()
}

/// The plain action, and then those with a setting to type.
fn invocations(engine: &Engine, process: Pid, operation: &'static Operation) -> [Option<Item>; 2] {
    let start = operation.opening(process);
    let plain = offer(engine, Action::Invoke(process, Invocation::bare(operation)), operation.offer);
    let settings = engine.setup().settings(operation).filter(|_| plain.is_some());
    let settings = settings.map(|key| typed(format!("{start}{key}="), &format!("choose its {key}"))).collect_vec();
    let needs_value = operation.parameters.iter().any(|parameter| !parameter.kind.is_keyed());
    [
        if needs_value { plain.map(|_| typed(start.clone(), operation.offer)) } else { plain },
        submenu(start, "ask, choosing how", settings),
    ]
}

/// Only once the algorithm has shown that it makes choices.
fn choice(engine: &Engine, process: Pid) -> Option<Item> {
    engine.choices.first_draw.map(|_| typed(format!("choose {process} "), "fix its next choice: item 0, 1 and so on"))
}

fn clock_events(engine: &Engine, process: Pid) -> Vec<Option<Item>> {
    let tells = toward_each(engine, process, |other| Action::Tell(process, PidSet::from_iter([other])));
    vec![
        offer(engine, Action::Event(process), "a local event: its clocks tick"),
        submenu(format!("tell {process}->"), "send a message that only moves clocks", tells),
    ]
}

fn process_faults(engine: &Engine, process: Pid) -> Vec<Option<Item>> {
    let crash = |reaching: Option<&[Pid]>, about| {
        offer(engine, Action::Crash { process, reaching: reaching.map(|to| to.iter().copied().collect()) }, about)
    };
    let sent = engine.in_flight().filter(|message| message.key.from == process);
    let recipients: PidSet = sent.map(|message| message.key.to).collect();
    let reaching_one = recipients
        .iter()
        .filter(|_| recipients.len() > 1)
        .map(|to| crash(Some(&[to]), "only that one gets its messages"));
    let mid_send = [crash(Some(&[]), "all its messages in flight are lost")].into_iter().chain(reaching_one).flatten();
    let timers = engine.timers(process).into_iter().map(|(timer, _)| {
        offer(engine, Action::Timeout(process, Some(timer.name.to_string())), "fire that timer now, early")
    });
    let suspicions = toward_each(engine, process, |other| Action::Suspect(process, other));
    let mut items = vec![
        crash(None, "it stops, and nobody is told"),
        submenu(
            format!("crash {process} reaching "),
            "it stops half-way through sending",
            mid_send.filter(|_| !recipients.is_empty()),
        ),
        offer(engine, Action::Recover(process), "it restarts with only what it stored"),
        submenu(format!("suspect {process} "), "it believes another dead", suspicions),
    ];
    items.extend(timers);
    items
}

fn link_faults(engine: &Engine, process: Pid) -> Vec<Option<Item>> {
    let sides = [
        (Side::Send, "it loses all that it sends"),
        (Side::Receive, "it loses all that it is sent"),
        (Side::Both, "it loses both"),
        (Side::None, "it loses no more"),
    ];
    let omit = |(side, about)| offer(engine, Action::Omit { process, side, peers: PidSet::default() }, about);
    let omissions = sides.into_iter().filter_map(omit).chain([typed(format!("omit {process} send "), "only to some")]);
    let cuts = toward_each(engine, process, |other| Action::Cut(process, other));
    vec![
        submenu(format!("omit {process} "), "it silently loses messages", omissions),
        submenu(format!("cut {process}->"), "cut one link, one way", cuts),
        submenu(format!("partition {process} "), "split the network in two", partitions(engine, process)),
    ]
}

fn partitions(engine: &Engine, process: Pid) -> Vec<Item> {
    let everyone = engine.setup().roster.by_id();
    let split = |belongs: &dyn Fn(Pid) -> bool, about| {
        let (with, without): (Vec<Pid>, Vec<Pid>) = everyone.iter().partition(|&other| belongs(other));
        let sides = [with, without].map(PidSet::from_iter);
        sides.iter().all(|side| !side.is_empty()).then(|| offer(engine, Action::Partition(sides.to_vec()), about))?
    };
    let ready =
        [split(&|other| other == process, "it is alone"), split(&|other| other <= process, "it is with the lower ids")];
    let ready = ready.into_iter().flatten().unique_by(|item| item.label.clone());
    ready.chain([typed(format!("partition {process} "), "choose the sides")]).collect()
}

fn for_message(engine: &Engine, message: &Envelope) -> Menu {
    let logged = engine.logged(message);
    let this = || Selector::Number(logged.number);
    let delays = [1, 2, 5, 10, 50].into_iter().filter_map(|more| {
        offer(
            engine,
            Action::Delay(this(), message.due - message.sent + more),
            &format!("it arrives at t={}", message.due + more),
        )
    });
    let corruptions = engine
        .fields(message)
        .into_iter()
        .map(|(field, value)| typed(format!("corrupt {} {field}=", this()), &format!("it is now {value}")));
    let deliver = offer(engine, Action::Deliver(this()), "it arrives now");
    let held = if deliver.is_none() { " Its FIFO channel must deliver an older message first." } else { "" };
    let items = [
        deliver,
        traitor::lies(engine, message),
        submenu(format!("delay {} ", this()), "it arrives later", delays),
        offer(engine, Action::Drop(this()), "it is lost"),
        offer(engine, Action::Miss(logged.from, this()), "its sender omits it"),
        offer(engine, Action::Miss(logged.to, this()), "its recipient omits it"),
        offer(engine, Action::Duplicate(this()), "it arrives twice"),
        submenu(format!("corrupt {} ", this()), "one of its fields changes", corruptions),
    ];
    let title = engine.setup().roster.named(&format!("{}  {} → {}  {}", this(), logged.from, logged.to, logged.label));
    let facts =
        format!("Sent at t={} with Lamport time {}, due at t={}.{held}", message.sent, message.stamp, message.due);
    Menu { facts, ..Menu::new(title, items.into_iter().flatten().collect()) }
}

pub fn crashes(engine: &Engine, leaders: &[Pid]) -> Menu {
    let crash = |&process| offer(engine, Action::Crash { process, reaching: None }, "it thinks that it leads");
    Menu::new("Crash which leader?", leaders.iter().filter_map(crash).collect())
}

/// The kinds that the algorithm has, and any others that have been sent or are hidden.
pub fn kinds(lesson: &Lesson, engine: &Engine) -> Menu {
    let stated = lesson.setup.spec.messages.iter().map(|message| message.kind);
    let all = stated.chain(engine.sent_by_kind().map(|(kind, _)| kind)).chain(lesson.hidden.kinds());
    let item = |(row, kind): (usize, &str)| {
        let about = if lesson.hidden.has(kind) { "✗ hidden" } else { "✓ shown" };
        Item::new(kind, about, Choice::Hide(kind.to_string(), row))
    };
    let mut items = all.unique_by(|kind| String::from_iter(words::folded(kind))).enumerate().map(item).collect_vec();
    items.push(Item::new("done", "", Choice::Cancel));
    let facts = "Hidden messages still travel. The pictures and the log leave them out.".to_string();
    Menu { facts, ..Menu::new("Hide or show kinds of message", items) }
}

pub fn branches(timeline: &Timeline, seat: Seat) -> Menu {
    let items = timeline.branches().iter().enumerate().map(|(place, branch)| {
        let about = match &branch.fork {
            Some((time, command)) if seat.hears_of(&command.action) => format!("from t={time}: {command}"),
            Some(_) => "it parts out of this seat's sight".to_string(),
            None => "the run as it was opened".to_string(),
        };
        let here = if place == timeline.current_branch() { " (here)" } else { "" };
        Item::new(format!("{}{here}", place + 1), about, Choice::Branch(place))
    });
    let facts = "Acting in the past, or in a script, starts a branch.".to_string();
    Menu { cursor: timeline.current_branch(), facts, ..Menu::new("Branches", items.collect()) }
}

pub fn searches(lesson: &Lesson, timeline: &Timeline) -> Menu {
    let item = |label: &str, about: &str, origin, extra| {
        Item::new(label, about, Choice::Search(SearchRequest { origin, extra }))
    };
    let with_fault =
        |&fault: &Fault| item(&fault.in_words(1), "at any moment from here on", Origin::Present, Some(fault));
    let faults = Menu::new("Search from here, with one more fault", Fault::VARIANTS.iter().map(with_fault).collect());
    let mut items = vec![item("start", "every schedule from the start", Origin::Start, None)];
    items.extend(
        (timeline.position() > 0)
            .then(|| item("here", "all that can still happen from this moment", Origin::Present, None)),
    );
    items.push(Item::new("fault", "from this moment, with one more fault", Choice::Submenu(faults)));
    let bounds = verdict::bounds(&lesson.setup, &lesson.scope).into_iter().take(2);
    let bounds = bounds.map(|(label, bound)| format!("{label}: {bound}"));
    let warning = lesson.scope.skip.iter().map(|reason| format!("It may be long: {reason}"));
    Menu { facts: bounds.chain(warning).join("\n"), ..Menu::new("Search for a schedule that breaks a property", items) }
}
