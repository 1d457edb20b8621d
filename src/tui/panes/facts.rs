//! What there is to say about a process, in words that several panes share.

use itertools::Itertools;
use ratatui::style::Style;

use super::Stage;
use crate::engine::Engine;
use crate::model::{Datum, Pid, Problem, Property, Variable, words};
use crate::properties::Phase;
use crate::tui::surface::fitted;
use crate::tui::theme::Theme;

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
pub fn short_name(stage: &Stage, process: Pid) -> Option<String> {
    stage.lesson.setup.roster.name(process).map(|name| fitted(name, 12).trim_end().to_string())
}

pub fn full_name(stage: &Stage, process: Pid) -> String {
    short_name(stage, process).map_or(process.to_string(), |name| format!("{process} {name}"))
}

pub fn leads(stage: &Stage, process: Pid) -> bool {
    stage.seat().sees_into(process)
        && !stage.is_down(process)
        && stage.engine.judge().leader(process) == Some(process.id())
}

pub fn has_token(stage: &Stage, process: Pid) -> bool {
    stage.engine.health().is_up(process) && stage.view(process).has_token
}

/// A traitor's is left out: nothing is asked of it.
pub fn decision<'a>(stage: &Stage<'a>, process: Pid) -> Option<&'a Datum> {
    stage.engine.judge().decision(process).filter(|_| stage.seat().sees_into(process) && !stage.is_traitor(process))
}

/// What it proposes, orders or votes.
pub fn input(stage: &Stage, process: Pid) -> Option<Datum> {
    Some(stage.lesson.setup.profile.input(process)).filter(|input| *input != Datum::Nothing)
}

/// Whether the present turns only decide. They come after the last round, and do not count as one.
pub fn is_past_last_round(engine: &Engine) -> bool {
    let has_decided = |process| engine.judge().decision(process).is_some();
    engine.round() > engine.rounds_spoken().max(Some(1))
        && engine.in_flight_count() == 0
        && engine.setup().roster.iter().any(has_decided)
}

/// One or two words for where the process stands.
pub fn state(stage: &Stage, process: Pid) -> String {
    let (judge, role) = (stage.engine.judge(), stage.view(process).role);
    match (judge.phase(process), judge.leader(process)) {
        _ if !stage.seat().sees_into(process) => "?".to_string(),
        _ if stage.is_down(process) => "down".to_string(),
        (None | Some(Phase::Idle), _) if stage.is_traitor(process) => "traitor".to_string(),
        _ if decision(stage, process).is_some() => "decided".to_string(),
        (Some(Phase::Idle), _) => role.unwrap_or("idle").to_string(),
        (Some(phase), _) => <&str>::from(phase).to_string(),
        _ if leads(stage, process) => "leader".to_string(),
        (_, Some(leader)) => format!("names {leader}"),
        _ => role.unwrap_or("up").to_string(),
    }
}

pub fn style(stage: &Stage, process: Pid, theme: Theme) -> Style {
    match stage.engine.judge().phase(process) {
        _ if !stage.seat().sees_into(process) => theme.faint,
        _ if stage.is_down(process) => theme.bad,
        _ if stage.is_traitor(process) => theme.token,
        _ if decision(stage, process).is_some() => theme.good,
        Some(Phase::Inside) => theme.good.bold(),
        Some(Phase::Wanting) => theme.waiting,
        _ if leads(stage, process) => theme.good.bold(),
        _ => Style::new(),
    }
}

/// Of a process that is down, only the clocks, its outcome and what it has stored: the rest died with it.
pub fn of(stage: &Stage, process: Pid) -> Vec<Fact> {
    const MOST_SHORT_VECTOR: usize = 4;
    let (engine, view) = (stage.engine, stage.view(process));
    let fact = |heading, weight, text: String| Fact { heading, text, weight };
    if !stage.seat().sees_into(process) {
        return vec![fact("state", Weight::Essential, state(stage, process))];
    }
    let (vector, outcome) = (engine.vector(process), outcome(stage, process));
    let clock_weight = if outcome.is_empty() { Weight::Essential } else { Weight::Bulky };
    let awaits_weight = if outcome.is_empty() { Weight::Minor } else { Weight::Spare };
    let vector_weight = match stage.lesson.setup.spec.problem {
        Problem::Clocks => Weight::Essential,
        _ if vector.len() <= MOST_SHORT_VECTOR && stage.lesson.judged.contains(&Property::CausalOrder) => Weight::Major,
        _ => Weight::Bulky,
    };
    let mut facts = vec![fact(
        "state",
        Weight::Essential,
        state(stage, process) + if has_token(stage, process) { " ◆" } else { "" },
    )];
    facts.extend(outcome);
    facts.extend([
        fact("clock", clock_weight, engine.lamport(process).to_string()),
        fact("vector", vector_weight, format!("[{}]", vector.iter().join(","))),
    ]);
    if !engine.health().is_up(process) {
        facts.extend(engine.stored(process).iter().map(|(name, value)| fact(name, Weight::Major, variable(value))));
        return facts;
    }
    let queue = view.queue.as_ref().map(|queue| {
        queue
            .iter()
            .map(|queued| {
                queued.stamp.map_or(queued.process.to_string(), |stamp| format!("{}:{stamp}", queued.process))
            })
            .join(" ")
    });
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
    let roster = &stage.lesson.setup.roster;
    let is_cut_off = |&other: &Pid| stage.is_cut(process, other);
    facts.extend(queue.map(|queue| fact("queue", Weight::Essential, queue)));
    facts.extend([
        fact("timers", Weight::Major, timers),
        fact("awaits", awaits_weight, awaits),
        fact("quorum", Weight::Major, view.group.iter().flat_map(|group| group.iter()).join(" ")),
        fact("suspects", Weight::Major, engine.suspects(process).iter().join(" ")),
        fact("can't reach", Weight::Major, roster.iter().filter(is_cut_off).join(" ")),
        fact("faults", Weight::Major, if stage.omits(process) { "omits" } else { "" }.to_string()),
    ]);
    // A variable that holds a process says whom this one follows or serves.
    let weight = |value: &Variable| if matches!(value, Variable::Process(_)) { Weight::Major } else { Weight::Minor };
    for (name, value) in &view.variables {
        let own = fact(name, weight(value), variable(value));
        if stage.lesson.runner().is_some() { add_variable(&mut facts, own) } else { facts.push(own) }
    }
    facts
}

/// A program's variable may have the name of a column, and must not be mistaken for it or hidden by it.
fn add_variable(facts: &mut Vec<Fact>, own: Fact) {
    const RENAMED: [(&str, &str); 3] = [("state", "own state"), ("input", "own input"), ("decision", "own decision")];
    let renamed = RENAMED.iter().find(|(heading, _)| *heading == own.heading);
    match (facts.iter_mut().find(|fact| fact.heading == own.heading), renamed) {
        (Some(_), Some(&(_, heading))) => facts.push(Fact { heading, ..own }),
        (Some(column), None) => column.text = own.text,
        (None, _) => facts.push(own),
    }
}

/// In an agreement, what the process came with and what it has come to.
fn outcome(stage: &Stage, process: Pid) -> Vec<Fact> {
    let fact = |heading, weight, text| Fact { heading, text, weight };
    match stage.lesson.setup.spec.problem {
        Problem::Clocks | Problem::MutualExclusion | Problem::Election => Vec::new(),
        Problem::AtomicBroadcast => {
            vec![fact("delivered", Weight::Essential, in_a_row(delivered(stage, process)))]
        }
        Problem::Consensus | Problem::Generals | Problem::Commit => vec![
            fact("input", Weight::Essential, input(stage, process).iter().join("")),
            fact("decision", Weight::Essential, decision(stage, process).iter().join("")),
        ],
    }
}

pub fn delivered<'a>(stage: &Stage<'a>, process: Pid) -> &'a [Datum] {
    stage.engine.judge().delivered(process).unwrap_or_default()
}

/// No more of them than the widest screen can show.
pub fn in_a_row(values: &[Datum]) -> String {
    const MOST_VALUES: usize = 500;
    values.iter().take(MOST_VALUES).join(" ")
}

pub fn variable(value: &Variable) -> String {
    match value {
        Variable::Unset => String::new(),
        Variable::Flag(flag) => if *flag { "yes" } else { "no" }.to_string(),
        Variable::Number(number) => number.to_string(),
        Variable::Numbers(numbers) => format!("[{}]", numbers.iter().join(",")),
        Variable::Text(text) => text.clone(),
        Variable::Json(value) => words::clean_line(&value.as_str().map_or_else(|| value.to_string(), str::to_string)),
        Variable::Process(process) => process.to_string(),
        Variable::Processes(set) => set.iter().join(" "),
        Variable::Datum(datum) => datum.to_string(),
        Variable::Data(data) => format!("{{{}}}", data.iter().join(",")),
    }
}

pub fn all_about(stage: &Stage, process: Pid) -> String {
    let known = of(stage, process).into_iter().filter(|fact| !fact.text.is_empty());
    known.map(|fact| format!("{}: {}", fact.heading, words::shorten(&fact.text, 60))).join(" · ")
}
