//! The lines that open and close the output of `run`.

use itertools::Itertools;

use crate::engine::{Engine, Hold, Motion, Standing};
use crate::lesson::{Lesson, Run, STEP_THROUGH};
use crate::model::words::{self, Mistake};
use crate::model::{Output, Pid, Problem, Property};

/// The summary names this many entries, and counts the rest.
pub const MOST_ENTRIES: usize = 16;

pub fn heading(lesson: &Lesson) -> String {
    let setup = &lesson.setup;
    let processes = words::count(setup.roster.len(), "process");
    let code = match lesson.runner() {
        Some(runner) => words::clean_line(&format!("{} in place of {}", runner.path().display(), setup.spec.id)),
        None => setup.spec.id.to_string(),
    };
    format!("{}\n{code}, {processes}, {} order, seed {}", lesson.title, setup.network.order, setup.seed)
}

pub fn of(run: &Run) -> String {
    let engine = &run.engine;
    let state = match engine.motion() {
        _ if engine.failure().is_some() => "The program failed",
        _ if run.is_endless() => "Stopped at a limit",
        _ if run.is_cut_short() => "Stopped",
        _ if engine.has_looped() => "Going round for ever",
        Motion::Stuck if engine.next_time().is_some() => "Gave up",
        Motion::Stuck => "Stuck",
        _ if !engine.is_at_rest() => "Still going",
        _ => "At rest",
    };
    let mut lines = vec![
        format!("{state} at t={}, after {}.", engine.now(), words::count(engine.tally().events, "event")),
        format!("messages  {}", messages(engine)),
    ];
    lines.extend(engine.rounds_spoken().map(|rounds| format!("rounds    {rounds}")));
    lines.extend(results(run));
    if engine.failure().is_some() {
        return lines.join("\n");
    }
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
    lines.extend(run.departure.iter().map(|why| format!("note      {}. {}", why.cause, why.remedy)));
    lines.extend(test(run));
    lines.join("\n")
}

/// The verdict on the replay of a lost mark.
fn test(run: &Run) -> Option<String> {
    match &run.cause {
        Some(cause) => Some(format!("✗ the test fails. {cause}")),
        None => (run.lesson.marking.is_some() && run.limit.is_none()).then(|| "✓ this run passes".to_string()),
    }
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
            let leader = |process| engine.judge().leader(process).map_or("none".to_string(), |id| id.to_string());
            Some(format!("leader    {}", camps(live, "for", leader)))
        }
        Problem::Consensus | Problem::Generals | Problem::Commit => {
            let decision = |process| engine.judge().decision(process);
            let deciders = engine.setup().roster.by_id().iter();
            let deciders =
                deciders.filter(|&process| decision(process).is_some() && engine.health().strategy(process).is_none());
            Some(format!("decided   {}", camps(deciders, "by", |process| decision(process).iter().join(""))))
        }
        Problem::AtomicBroadcast => {
            let order = |process| engine.judge().delivered(process).unwrap_or_default().iter().join(" ");
            Some(format!(
                "delivered {}",
                camps(live, "at", |process| format!("[{}]", words::shorten(&order(process), 60)))
            ))
        }
    }
}

/// Those that came to the same thing, together: "p6 for p1 and p2; none for p3".
fn camps(processes: impl Iterator<Item = Pid>, link: &str, outcome: impl Fn(Pid) -> String) -> String {
    let camps = processes.into_group_map_by(|&process| outcome(process)).into_iter().sorted_by_key(|(_, camp)| camp[0]);
    let camps = camps.map(|(outcome, camp)| format!("{outcome} {link} {}", words::processes(camp))).join("; ");
    if camps.is_empty() { "none".to_string() } else { camps }
}

fn standing(run: &Run, property: Property) -> String {
    let name = property.in_words();
    let remark = match (run.lesson.judged.contains(&property), run.lesson.breaks.contains(&property)) {
        (false, _) => " (not judged)",
        (true, true) if run.is_violated(property) => " (as the lesson means it to be)",
        (true, _) => "",
    };
    match run.engine.standing(property) {
        Standing::Holds if let Some(excuse) = run.engine.judge().excuse(property) => {
            format!("- {name} is excused{remark}: {excuse}")
        }
        Standing::Holds => format!("✓ {name} holds{remark}"),
        Standing::Pending(debt) => format!("… {name} is pending{remark}: {debt}"),
        Standing::Violated { time, account } => format!("✗ {name} is violated at t={time}{remark}: {account}"),
    }
}

pub fn surprise(run: &Run, property: Property) -> Mistake {
    let is_held_up = run.lesson.setup.workload.hold == Hold::Manual && run.engine.judge().anyone_inside();
    if run.is_violated(property) && run.lesson.runner().is_some() {
        Mistake::new(format!("{property} is violated"), STEP_THROUGH)
    } else if run.is_violated(property) && property == Property::Progress && is_held_up {
        Mistake::new("the run ends with a process inside and another waiting", "add a `release` to the last step")
    } else if run.is_violated(property) {
        let remedy = format!("if the lesson means to show that, add \"{property}\" to its `breaks`");
        Mistake::new(format!("{property} is violated"), remedy)
    } else {
        Mistake::new(format!("{property} is in `breaks`, but it held"), "take it out, or add the steps that break it")
    }
}
