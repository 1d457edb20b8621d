//! What a test put a program through, in words.

use itertools::Itertools;
use toml::{Table, Value};

use crate::check::Counterexample;
use crate::engine::{Action, Command, Interval, LoggedMessage, Order, Quota, Record, Selector, Setup, Side};
use crate::lesson::Lesson;
use crate::model::{Timing, words};

/// Of a longer story, this many actions are told from each end.
const TOLD_AT_EACH_END: usize = 7;

/// The steps up to `last_step`, or all of them.
pub fn scripted(lesson: &Lesson, last_step: Option<usize>) -> String {
    let steps = lesson.steps.iter().take(last_step.map_or(usize::MAX, |step| step + 1));
    let commands = steps.flat_map(|step| &step.commands).map(|(command, _)| event(command, None));
    let story = story(workload(&lesson.setup).chain(commands).collect());
    format!("The scenario has {}: {story}.", setting(lesson, delays(&lesson.setup)))
}

pub fn searched(lesson: &Lesson, found: &Counterexample) -> String {
    let events = found.story.iter().map(|(command, records)| event(command, records.iter().find_map(Record::message)));
    let (setting, actions) = (setting(lesson, None), words::count(found.story.len(), "action"));
    format!("The scenario has {setting}, and a search found this schedule of {actions}: {}.", story(events.collect()))
}

fn story(mut events: Vec<String>) -> String {
    if events.len() > 2 * TOLD_AT_EACH_END + 1 {
        let untold = TOLD_AT_EACH_END..events.len() - TOLD_AT_EACH_END;
        events.splice(untold.clone(), [format!("{} more actions follow", untold.len())]);
    }
    if events.is_empty() { "the run goes by itself".to_string() } else { events.join("; ") }
}

/// As in "3 processes (p1, p2 and p3; p3 is down)".
fn setting(lesson: &Lesson, delays: Option<String>) -> String {
    let setup = &lesson.setup;
    let document: Table = lesson.source.text.parse().unwrap_or_default();
    let options = document.get("options").and_then(Value::as_table).into_iter().flatten();
    let options = options.map(|(name, value)| format!("`{name}` is {value}"));
    let initial_states = setup.roster.iter().zip(&setup.initial_states).flat_map(|(process, beginning)| {
        let input = setup.inputs[process.slot()].as_ref().map(|input| format!("{process} has {input}"));
        let traitor = beginning.traitor.map(|strategy| format!("{process} is a traitor of the kind `{strategy}`"));
        [input, traitor, beginning.down.then(|| format!("{process} is down"))].into_iter().flatten()
    });
    let order = (setup.network.order == Order::Any && setup.profile.timing != Timing::Rounds)
        .then(|| "messages may overtake".to_string());
    let names = words::processes(setup.roster.iter());
    let details = [names].into_iter().chain(options).chain(initial_states).chain(order).chain(delays).join("; ");
    words::clean_line(&format!("{} ({})", words::count(setup.roster.len(), "process"), words::shorten(&details, 300)))
}

fn delays(setup: &Setup) -> Option<String> {
    let ticks = |Interval { least, most }| match least == most {
        true => words::count(least, "tick"),
        false => format!("{least} to {most} ticks, drawn from seed {}", setup.seed),
    };
    let network = &setup.network;
    let usual = (network.delay != Interval::fixed(1)).then(|| format!("a message takes {}", ticks(network.delay)));
    let links = network.links.iter().filter(|((from, to), _)| from < to);
    let links = links.map(|((from, to), &delay)| format!("between {from} and {to} a message takes {}", ticks(delay)));
    usual.into_iter().chain(links).reduce(|told, next| format!("{told}; {next}"))
}

fn workload(setup: &Setup) -> impl Iterator<Item = String> {
    let quotas = setup.workload.quotas.iter().filter(|quota| quota.times > 0 && !quota.group.is_empty());
    quotas.map(|Quota { task, group, times }| match task.is_once() {
        true => format!("`{}` by {group}", task.operation),
        false => format!("{} by {group} each", words::count(times, task.operation.name)),
    })
}

/// `moved` is the message that the command moved, if that is known.
fn event(command: &Command, moved: Option<&LoggedMessage>) -> String {
    let message = |selector: &Selector| match (moved, selector) {
        (Some(LoggedMessage { label, from, to, .. }), _) => format!("{label} from {from} to {to}"),
        (None, Selector::Oldest { from, to, kind, .. }) => {
            format!("{} from {from} to {to}", kind.as_deref().unwrap_or("the message"))
        }
        (None, Selector::Number(number)) => format!("message m{number}"),
    };
    let event = match &command.action {
        Action::Invoke(process, invocation) => format!("{process} {}", invocation.fill(invocation.operation.in_prose)),
        Action::Tell(from, to) => format!("{from} tells {} something", words::processes(to.iter())),
        Action::Event(process) => format!("{process} has a local event"),
        Action::Deliver(selector) => format!("{} arrives", message(selector)),
        Action::Timeout(process, _) => format!("a timer of {process} runs out"),
        Action::Delay(selector, ticks) => format!("{} takes {}", message(selector), words::count(ticks, "tick")),
        Action::Step(count) => format!("the run goes on for {}", words::count(count, "event")),
        Action::Wait(ticks) | Action::Settle(Some(ticks)) => {
            format!("the run goes on for {}", words::count(ticks, "tick"))
        }
        Action::Round => "a round passes".to_string(),
        Action::Settle(None) => "the run is left to settle".to_string(),
        Action::Loop => "what follows repeats for ever".to_string(),
        Action::Crash { process, reaching: None } => format!("{process} crashes"),
        Action::Crash { process, reaching: Some(reached) } => {
            format!("{process} crashes, and its last messages reach {}", words::processes(reached.iter()))
        }
        Action::Recover(process) => format!("{process} comes back"),
        Action::Drop(selector) | Action::Miss(_, selector) => format!("{} is lost", message(selector)),
        Action::Duplicate(selector) => format!("{} is duplicated", message(selector)),
        Action::Corrupt { message: selector, field, value } | Action::Lie { message: selector, field, value } => {
            format!("`{field}` in {} is changed to {value}", message(selector))
        }
        Action::Partition(sides) => {
            format!("the network splits into {}", sides.iter().map(|side| words::processes(side.iter())).join(" | "))
        }
        Action::Cut(from, to) => format!("the link from {from} to {to} is cut"),
        Action::Heal => "the network heals".to_string(),
        Action::Omit { process, side: Side::None, .. } => format!("{process} stops losing messages"),
        Action::Omit { process, .. } => format!("{process} starts to lose messages"),
        Action::Suspect(process, suspect) => format!("{process} believes {suspect} dead"),
        Action::Choose(process, pick) => format!("{process}'s next choice is item {pick}"),
        Action::Forge { from, to, kind, .. } => format!("{from} forges {kind} for {to}"),
        Action::Traitor(process, _) => format!("{process} turns traitor"),
    };
    words::clean_line(&command.at.map_or_else(|| event.clone(), |time| format!("at t={time} {event}")))
}
