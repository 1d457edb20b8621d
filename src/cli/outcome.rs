//! The lines that open and close the output of `run`.

use itertools::Itertools;

use crate::engine::{Engine, RunState, Standing};
use crate::lesson::{Lesson, Run, STEP_THROUGH};
use crate::model::words::{self, Mistake};
use crate::model::{Ending, Property};

pub fn heading(lesson: &Lesson) -> String {
    let setup = &lesson.setup;
    let processes = words::count(setup.roster.len(), "process");
    let code = match lesson.runner() {
        Some(_) if !lesson.has_stand_in() => format!("{}, for the problem {}", setup.spec.name, setup.spec.problem),
        Some(runner) => words::clean_line(&format!("{} in place of {}", runner.path().display(), setup.spec.id)),
        None => setup.spec.id.to_string(),
    };
    format!("{}\n{code}, {processes}, {} order, seed {}", lesson.title, setup.network.order, setup.seed)
}

pub fn of(run: &Run) -> String {
    let engine = &run.engine;
    let state = match engine.run_state() {
        _ if engine.truths.has_failed => "A property could not be judged",
        _ if engine.failure().is_some() => "The program failed",
        _ if run.is_endless() => "Stopped at a limit",
        _ if run.is_cut_short() => "Stopped",
        _ if engine.has_looped() => "Going round for ever",
        RunState::Stuck if engine.next_time().is_some() => "Gave up",
        RunState::Stuck => "Stuck",
        _ if !engine.is_at_rest() => "Still going",
        _ => "At rest",
    };
    let mut lines = vec![
        format!("{state} at t={}, after {}.", engine.now(), words::count(engine.counters().events, "event")),
        format!("messages  {}", messages(engine)),
    ];
    lines.extend(engine.rounds_spoken().map(|rounds| format!("rounds    {rounds}")));
    lines.extend(results(run));
    if engine.failure().is_some() {
        return lines.join("\n");
    }
    lines.extend(engine.setup().properties().into_iter().map(|property| standing(run, property)));
    if engine.run_state() == RunState::Stuck {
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
    let tally = engine.counters();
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
    let ending = Ending { live: live.collect(), outcomes: run.report().outcomes, grants: engine.counters().grants };
    engine.judge().summary(&ending).map(|(heading, line)| format!("{heading:9} {line}"))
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
    let is_debt = run.engine.debts().iter().any(|debt| debt.property == property);
    let closing = run.lesson.setup.spec.problem.closing().filter(|_| is_debt && run.engine.manual_holder().is_some());
    if run.is_violated(property) && run.lesson.has_stand_in() {
        Mistake::new(format!("{property} is violated"), STEP_THROUGH)
    } else if run.is_violated(property)
        && let Some(closing) = closing
    {
        Mistake::new(
            "the run ends with a process inside and another waiting",
            format!("add a `{closing}` to the last step"),
        )
    } else if run.is_violated(property) {
        let remedy = format!("if the lesson means to show that, add \"{property}\" to its `breaks`");
        Mistake::new(format!("{property} is violated"), remedy)
    } else {
        Mistake::new(format!("{property} is in `breaks`, but it held"), "take it out, or add the steps that break it")
    }
}
