//! What there is to say about a process, in words that several panes share.

use itertools::Itertools;
use ratatui::style::Style;

use super::Stage;
use crate::model::{Pid, Problem, Property, Variable, words};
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
    stage.engine.health().is_up(process) && stage.engine.judge().leader(process) == Some(process.id())
}

pub fn has_token(stage: &Stage, process: Pid) -> bool {
    stage.engine.health().is_up(process) && stage.view(process).has_token
}

/// One or two words for where the process stands.
pub fn state(stage: &Stage, process: Pid) -> String {
    let (judge, role) = (stage.engine.judge(), stage.view(process).role);
    match (judge.phase(process), judge.leader(process)) {
        _ if !stage.engine.health().is_up(process) => "down".to_string(),
        (Some(Phase::Idle), _) => role.unwrap_or("idle").to_string(),
        (Some(phase), _) => <&str>::from(phase).to_string(),
        _ if leads(stage, process) => "leader".to_string(),
        (_, Some(leader)) => format!("names {leader}"),
        _ => role.unwrap_or("up").to_string(),
    }
}

pub fn style(stage: &Stage, process: Pid, theme: Theme) -> Style {
    match stage.engine.judge().phase(process) {
        _ if !stage.engine.health().is_up(process) => theme.bad,
        Some(Phase::Inside) => theme.good.bold(),
        Some(Phase::Wanting) => theme.waiting,
        _ if leads(stage, process) => theme.good.bold(),
        _ => Style::new(),
    }
}

/// Of a process that is down, only the clocks: the rest died with it.
pub fn of(stage: &Stage, process: Pid) -> Vec<Fact> {
    const MOST_SHORT_VECTOR: usize = 4;
    let (engine, view) = (stage.engine, stage.view(process));
    let fact = |heading, weight, text: String| Fact { heading, text, weight };
    let vector = engine.vector(process);
    let vector_weight = match stage.lesson.setup.spec.problem {
        Problem::Clocks => Weight::Essential,
        _ if vector.len() <= MOST_SHORT_VECTOR && stage.lesson.judged.contains(&Property::CausalOrder) => Weight::Major,
        _ => Weight::Bulky,
    };
    let mut facts = vec![
        fact("state", Weight::Essential, state(stage, process) + if has_token(stage, process) { " ◆" } else { "" }),
        fact("clock", Weight::Essential, engine.lamport(process).to_string()),
        fact("vector", vector_weight, format!("[{}]", vector.iter().join(","))),
    ];
    if !engine.health().is_up(process) {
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
    let is_cut_off = |&other: &Pid| engine.health().is_cut(process, other);
    facts.extend(queue.map(|queue| fact("queue", Weight::Essential, queue)));
    facts.extend([
        fact("timers", Weight::Major, timers),
        fact("awaits", Weight::Minor, awaits),
        fact("quorum", Weight::Major, view.group.iter().flat_map(|group| group.iter()).join(" ")),
        fact("suspects", Weight::Major, engine.suspects(process).iter().join(" ")),
        fact("can't reach", Weight::Major, roster.iter().filter(is_cut_off).join(" ")),
        fact("faults", Weight::Major, if engine.health().omits(process) { "omits" } else { "" }.to_string()),
    ]);
    // A variable that holds a process says whom this one follows or serves.
    let weight = |value: &Variable| if matches!(value, Variable::Process(_)) { Weight::Major } else { Weight::Minor };
    facts.extend(view.variables.iter().map(|(name, value)| fact(name, weight(value), variable(value))));
    facts
}

fn variable(value: &Variable) -> String {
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
