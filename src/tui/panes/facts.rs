//! What there is to say about a process, in words that several panes share.

use itertools::Itertools;
use ratatui::style::Style;

use super::RunView;
use crate::engine::Engine;
use crate::model::{Phase, Pid, Status, Variable, words};
use crate::tui::canvas::{Theme, fitted};

const QUEUE: &str = "queue";

/// One column of the table of processes.
pub struct Fact {
    pub heading: &'static str,
    pub text: String,
    pub weight: Weight,
}

/// Which columns stay when the table is narrow: the first kinds do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Weight {
    /// Shown even while it is empty for everyone.
    Essential,
    Major,
    Minor,
    Spare,
    /// Shown whole or not at all.
    Bulky,
}

/// The name that the lesson gives it, if any.
pub fn short_name(run: &RunView, process: Pid) -> Option<String> {
    run.lesson.setup.roster.name(process).map(|name| fitted(name, 12).trim_end().to_string())
}

pub fn full_name(run: &RunView, process: Pid) -> String {
    short_name(run, process).map_or(process.to_string(), |name| format!("{process} {name}"))
}

/// What a traitor decides does not count.
pub fn status(run: &RunView, process: Pid) -> Status {
    match run.engine.judge().status(process) {
        _ if !run.seat().sees_into(process) || run.is_down(process) => Status::Up,
        Status::Decided if run.is_traitor(process) => Status::Up,
        status => status,
    }
}

pub fn has_token(run: &RunView, process: Pid) -> bool {
    run.engine.health().is_up(process) && run.view(process).has_token
}

/// Whether the present turns only decide. They come after the last round, and do not count as one.
pub fn is_past_last_round(engine: &Engine) -> bool {
    let has_decided = |process| engine.judge().status(process) == Status::Decided;
    engine.round() > engine.rounds_spoken().max(Some(1))
        && engine.in_flight_count() == 0
        && engine.setup().roster.iter().any(has_decided)
}

/// One or two words for where the process stands.
pub fn state(run: &RunView, process: Pid) -> String {
    let role = run.view(process).role;
    match status(run, process) {
        _ if !run.seat().sees_into(process) => "?".to_string(),
        _ if run.is_down(process) => "down".to_string(),
        status if run.is_traitor(process) && status.phase() == Phase::Idle => "traitor".to_string(),
        status => run.named(&status.word(role)),
    }
}

pub fn style(run: &RunView, process: Pid, theme: Theme) -> Style {
    match status(run, process) {
        _ if !run.seat().sees_into(process) => theme.faint,
        _ if run.is_down(process) => theme.bad,
        _ if run.is_traitor(process) => theme.token,
        Status::Decided => theme.good,
        Status::Holding(_) | Status::Leading => theme.good.bold(),
        Status::Waiting(_) => theme.waiting,
        Status::Up | Status::Idle | Status::Following(_) => Style::new(),
    }
}

/// Of a process that is down, only the clocks, its outcome and what it has stored: the rest died with it.
pub fn of(run: &RunView, process: Pid) -> Vec<Fact> {
    const MOST_SHORT_VECTOR: usize = 4;
    let (engine, view) = (run.engine, run.view(process));
    let fact = |heading, weight, text: String| Fact { heading, text: run.named(&text), weight };
    if !run.seat().sees_into(process) {
        return vec![fact("state", Weight::Essential, state(run, process))];
    }
    let (vector, outcome) = (engine.vector(process), engine.judge().columns(process));
    let clock_weight = if (run.lesson.uses_clocks || run.lesson.runner().is_some()) && outcome.is_empty() {
        Weight::Essential
    } else {
        Weight::Bulky
    };
    let awaits_weight = if outcome.is_empty() { Weight::Minor } else { Weight::Spare };
    let vector_weight = match vector.len() {
        // With nothing to judge, the clocks are the subject.
        _ if run.lesson.judged.is_empty() => Weight::Essential,
        ..=MOST_SHORT_VECTOR => Weight::Major,
        _ => Weight::Bulky,
    };
    let mut facts = vec![Fact {
        heading: "state",
        weight: Weight::Essential,
        text: state(run, process) + if has_token(run, process) { " ◆" } else { "" },
    }];
    facts.extend(outcome.into_iter().map(|(heading, text)| fact(heading, Weight::Essential, text)));
    facts.push(fact("clock", clock_weight, engine.lamport(process).to_string()));
    facts.extend(run.shows_vectors().then(|| fact("vector", vector_weight, format!("[{}]", vector.iter().join(",")))));
    if !engine.health().is_up(process) {
        facts.extend(engine.stored(process).iter().map(|(name, value)| fact(name, Weight::Major, value.to_string())));
        return facts;
    }
    let queue = view.queue.as_ref().map(|queue| queue.iter().join(" "));
    let awaits = view
        .awaits
        .iter()
        .map(|wait| wait.from.map_or(wait.kind.to_string(), |from| from.to_string()))
        .dedup()
        .join(" ");
    let timers = engine
        .timers(process)
        .iter()
        .map(|(timer, due)| format!("{} in {}", timer.name, due - engine.now()))
        .join(", ");
    let roster = &run.lesson.setup.roster;
    let is_cut_off = |&other: &Pid| run.is_cut(process, other);
    facts.extend(queue.map(|queue| fact(QUEUE, Weight::Essential, queue)));
    facts.extend([
        fact("timers", Weight::Major, timers),
        fact("awaits", awaits_weight, awaits),
        fact("quorum", Weight::Major, view.group.iter().flat_map(|group| group.iter()).join(" ")),
        fact("suspects", Weight::Major, engine.suspects(process).iter().join(" ")),
        fact("can't reach", Weight::Major, roster.iter().filter(is_cut_off).join(" ")),
        fact("faults", Weight::Major, if run.omits(process) { "omits" } else { "" }.to_string()),
    ]);
    // A variable that holds a process says whom this one follows or serves.
    let weight = |value: &Variable| if matches!(value, Variable::Process(_)) { Weight::Major } else { Weight::Minor };
    for (name, value) in &view.variables {
        let own = fact(name, weight(value), value.to_string());
        if run.lesson.runner().is_some() { add_variable(&mut facts, own) } else { facts.push(own) }
    }
    facts
}

/// A program's variable may have the name of a column, and must not be mistaken for it or hidden by it.
fn add_variable(facts: &mut Vec<Fact>, own: Fact) {
    const RENAMED: [(&str, &str); 4] =
        [("state", "own state"), ("outputs", "own outputs"), ("input", "own input"), ("decision", "own decision")];
    let renamed = RENAMED.iter().find(|(heading, _)| *heading == own.heading);
    match (facts.iter_mut().find(|fact| fact.heading == own.heading), renamed) {
        (Some(_), Some(&(_, heading))) => facts.push(Fact { heading, ..own }),
        // The queue that it shows is that variable, with ids as processes.
        (Some(_), None) if own.heading == QUEUE => {}
        (Some(column), None) => column.text = own.text,
        (None, _) => facts.push(own),
    }
}

pub fn all_about(run: &RunView, process: Pid) -> String {
    let known = of(run, process).into_iter().filter(|fact| !fact.text.is_empty());
    known.map(|fact| format!("{}: {}", fact.heading, words::shorten(&fact.text, 60))).join(" · ")
}
