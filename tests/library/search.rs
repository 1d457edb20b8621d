//! The search, held against published counts, a naive search over the engine, and each algorithm's claims.

mod against_naive;
mod budgets;
mod naive;
mod own_properties;
mod reduction;
mod verdicts;
mod wider;

use std::ops::ControlFlow;

use itertools::Itertools;

use super::support::lesson;
use jeton::check::{self, Counterexample, Finding, Limit, Method, Severity, Verdict};
use jeton::engine::Engine;
use jeton::lesson::{Lesson, Overrides, Run, Scope};

pub fn exhaust_from(engine: &Engine, scope: &Scope, threads: usize, most_states: usize) -> Finding {
    let method = Method::Exhaustive { threads: Some(threads), limit: Limit::states(most_states) };
    check::search(engine, scope, method, &mut |_| ControlFlow::Continue(())).unwrap()
}

/// A counterexample is also saved, and must break the same when it is run.
pub fn exhaust(lesson: &Lesson) -> Finding {
    exhaust_within(lesson, 200_000)
}

fn exhaust_within(lesson: &Lesson, most_states: usize) -> Finding {
    let method = Method::Exhaustive { threads: Some(1), limit: Limit::states(most_states) };
    let finding = check::search_lesson(lesson, method, &mut |_| ControlFlow::Continue(())).unwrap();
    if let Verdict::Violated(found) = &finding.verdict
        && found.severity != Severity::Unreached
    {
        assert_replays(lesson, found);
    }
    finding
}

/// The properties that a search breaks.
pub fn broken(text: &str) -> String {
    match exhaust_within(&lesson(text), 1_000_000).verdict {
        Verdict::Violated(found) if found.cutoff.is_none() => found.properties().join(" "),
        Verdict::Holds => String::new(),
        _ => panic!("unfinished: {text}"),
    }
}

fn assert_replays(original: &Lesson, found: &Counterexample) {
    let text = found.lesson_text(original).unwrap_or_else(|error| panic!("{error}\n{}", original.source.text));
    let mut saved = lesson(&text);
    saved.apply(Overrides { program: original.runner().cloned(), ..Overrides::default() });
    let run = Run::of(&saved, 0, None).unwrap();
    assert_eq!(run.verdict(), jeton::lesson::Verdict::AsTheLessonSays, "{text}");
    assert!(found.properties().all(|property| saved.breaks.contains(&property) && run.is_violated(property)), "{text}");
}
