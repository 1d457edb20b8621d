//! The lines that open and close the output of `run`.

use itertools::Itertools;

use crate::engine::{Engine, Motion, Standing};
use crate::lesson::{Lesson, Run};
use crate::model::words::{self, Mistake};
use crate::model::{Output, Problem, Property};

/// The summary names this many entries, and counts the rest.
pub const MOST_ENTRIES: usize = 16;

pub fn heading(lesson: &Lesson) -> String {
    let setup = &lesson.setup;
    let processes = words::count(setup.roster.len(), "process");
    format!("{}\n{}, {processes}, {} order, seed {}", lesson.title, setup.spec.id, setup.network.order, setup.seed)
}

pub fn of(run: &Run) -> String {
    let engine = &run.engine;
    let state = match engine.motion() {
        _ if run.limit.is_some() => "Stopped at a limit",
        Motion::Stuck => "Stuck",
        _ => "At rest",
    };
    let mut lines = vec![
        format!("{state} at t={}, after {}.", engine.now(), words::count(engine.tally().events, "event")),
        format!("messages  {}", messages(engine)),
    ];
    lines.extend(results(run));
    lines.extend(engine.setup().spec.problem.properties().iter().map(|&property| standing(run, property)));
    if engine.motion() == Motion::Stuck {
        lines.extend(
            engine
                .why_stuck()
                .iter()
                .enumerate()
                .map(|(n, why)| format!("{:10}{why}", if n == 0 { "why" } else { "" })),
        );
    }
    lines.join("\n")
}

fn messages(engine: &Engine) -> String {
    let tally = engine.tally();
    let kinds = engine.sent_by_kind().map(|(kind, sent)| format!("{sent} {kind}")).join(", ");
    let kinds = if kinds.is_empty() { kinds } else { format!(" ({kinds})") };
    let others = [(tally.copies, "duplicated"), (tally.lost, "lost"), (engine.in_flight_count() as u64, "in flight")];
    let others: String = others.iter().filter(|(n, _)| *n > 0).map(|(n, fate)| format!(", {n} {fate}")).collect();
    format!("{} sent{kinds}, {} delivered{others}", tally.sent(), tally.delivered())
}

/// What the processes came to, in the terms of their problem.
fn results(run: &Run) -> Option<String> {
    let engine = &run.engine;
    let live = engine.setup().roster.by_id().iter().filter(|&process| engine.health().is_up(process));
    match engine.setup().spec.problem {
        Problem::Clocks => None,
        Problem::MutualExclusion => {
            let entries = run.report().outcomes.iter().filter(|outcome| outcome.output == Output::Enter);
            let named = entries.take(MOST_ENTRIES).map(|outcome| outcome.process).join(", ");
            Some(match engine.tally().entries {
                0 => "entries   none".to_string(),
                total if total <= MOST_ENTRIES as u64 => format!("entries   {named}"),
                total => format!("entries   {named} and on: {total} in all"),
            })
        }
        Problem::Election => {
            let camps = live.into_group_map_by(|&process| engine.judge().leader(process)).into_iter().sorted();
            let mut camps = camps.map(|(leader, camp)| {
                format!("{} for {}", leader.map_or("none".to_string(), |id| id.to_string()), words::processes(camp))
            });
            Some(format!("leader    {}", camps.join("; ")))
        }
    }
}

fn standing(run: &Run, property: Property) -> String {
    let name = property.in_words();
    let remark = match (run.lesson.judged.contains(&property), run.lesson.breaks.contains(&property)) {
        (false, _) => " (not judged)",
        (true, true) if run.is_violated(property) => " (as the lesson means it to be)",
        (true, _) => "",
    };
    match run.engine.standing(property) {
        Standing::Holds => format!("✓ {name} holds{remark}"),
        Standing::Pending(debt) => format!("… {name} is pending{remark}: {debt}"),
        Standing::Violated { time, account } => format!("✗ {name} is violated at t={time}{remark}: {account}"),
    }
}

pub fn surprise(run: &Run, property: Property) -> Mistake {
    if run.is_violated(property) {
        let remedy = format!("if the lesson means to show that, add \"{property}\" to its `breaks`");
        Mistake::new(format!("{property} is violated"), remedy)
    } else {
        Mistake::new(format!("{property} is in `breaks`, but it held"), "take it out, or add the steps that break it")
    }
}
