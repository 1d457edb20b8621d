//! The ways in which the search saves work, held against searches that save none.

use std::path::Path;

use itertools::iproduct;

use super::exhaust_within;
use crate::support::lesson;
use jeton::algorithms;
use jeton::check::{Finding, Verdict};
use jeton::lesson::{Lesson, Overrides, Reduction, Source};
use jeton::program::sandbox::Confinement;
use jeton::program::{Limits, Runner};

pub fn reduced(lesson: &Lesson) -> Lesson {
    let mut lesson = lesson.clone();
    lesson.scope.reduction = Reduction::Full;
    lesson
}

/// `None` if it was cut short.
fn counterexample(finding: &Finding) -> Option<Vec<String>> {
    match &finding.verdict {
        Verdict::Holds => Some(Vec::new()),
        Verdict::Violated(found) if found.cutoff.is_none() => Some(found.commands().map(ToString::to_string).collect()),
        _ => None,
    }
}

fn three_of_each() -> impl Iterator<Item = Lesson> {
    let searchable =
        algorithms::all().filter(|entry| !entry.spec.problem.has_physical_clocks).map(|entry| entry.spec.id);
    let settings = ["", "network.order = 'any'", "faults.crashes = 1", "faults.duplicates = 1"];
    let texts =
        iproduct!(Vec::from_iter(searchable), settings).map(|(id, setting)| format!("algorithm = '{id}'\n{setting}"));
    texts.filter_map(|text| Lesson::parse(Source::new("test", &text)).ok())
}

#[test]
fn a_reduced_search_ends_as_the_plain_one_does_for_every_algorithm() {
    let mut smaller = 0;
    for lesson in three_of_each() {
        let plain = exhaust_within(&lesson, 3000);
        let Some(expected) = counterexample(&plain) else { continue };
        let found = exhaust_within(&reduced(&lesson), 3000);
        assert_eq!(counterexample(&found), Some(expected), "{}", lesson.source.text);
        assert!(found.progress.states <= plain.progress.states);
        smaller += usize::from(found.progress.states < plain.progress.states);
    }
    assert!(smaller >= 10, "{smaller}");
}

/// A budget for early time-outs keeps a reduced search from hurrying any message, and it never skips a move.
/// An algorithm with no time-out cannot spend that budget, so this is the whole graph with all its edges.
#[test]
fn skipping_moves_that_commute_loses_no_state() {
    let mut compared = 0;
    for plain in
        three_of_each().filter(|lesson| lesson.setup.spec.timers.is_empty() && lesson.setup.spec.id != "bracha")
    {
        let skipping = exhaust_within(&plain, 3000);
        if matches!(skipping.verdict, Verdict::Holds) {
            let whole = reduced(&lesson(&format!("{}\nfaults.early-timeouts = 1", plain.source.text)));
            assert_eq!(exhaust_within(&whole, 3000).progress, skipping.progress, "{}", plain.source.text);
            compared += 1;
        }
    }
    assert!(compared >= 30, "{compared}");
}

/// p1 ignores FIRE until it has had ARM, so a search that hurried it would find nothing.
#[test]
fn a_message_that_is_ignored_only_for_now_is_not_hurried() {
    let mut lesson = lesson(
        "algorithm = 'lamport'
workload.requesters = [2]
properties = ['no-spurious-entry']",
    );
    let program = Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/programs/heeds_later.py"));
    let program = Runner::open(program, Limits::default(), Confinement::Off).unwrap();
    lesson.apply(Overrides { program: Some(program), ..Overrides::default() });
    let expected = ["deliver p3->p1 ARM", "deliver p2->p1 FIRE"].map(String::from);
    assert_eq!(counterexample(&exhaust_within(&reduced(&lesson), 1000)).unwrap(), expected);
}

#[test]
fn the_last_message_of_a_process_that_crashed_before_the_search_may_still_be_lost() {
    let staged = "algorithm = 'reliable-broadcast'\noptions.method = 'best-effort'\nproperties = ['agreement']
                  workload.broadcasts = 0\ncheck.from = 'steps'\nstep = [{ do = ['broadcast p1 a', 'crash p1'] }]";
    assert_eq!(super::broken(staged), "agreement");
}
