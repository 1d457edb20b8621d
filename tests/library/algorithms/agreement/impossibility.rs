//! What the lessons on FLP say that a search from the present moment finds.

use itertools::Itertools;

use crate::search::exhaust_from;
use crate::support::Trial;
use jeton::check::Verdict;
use jeton::lesson::library::catalogue;

/// The values that can still win after that many of the lesson's steps.
fn open_after(id: &str, steps: usize) -> String {
    let lesson = catalogue::find(id.as_ref(), None).unwrap();
    let mut run = Trial::new(&lesson.source.text);
    for (command, _) in lesson.steps[..steps].iter().flat_map(|step| &step.commands) {
        run.engine.perform(command).unwrap();
    }
    let finding = exhaust_from(&run.engine, &lesson.scope, 1, 100_000);
    assert!(!matches!(finding.verdict, Verdict::Incomplete(_)));
    finding.witnesses.iter().map(|witness| witness.property.to_string()).sorted().join(" ")
}

#[test]
fn the_second_acceptance_is_what_settles_it() {
    assert_eq!(open_after("flp-either-way", 3), "green-wins red-wins");
    assert_eq!(open_after("flp-either-way", 5), "red-wins");
}

#[test]
fn a_late_accept_leaves_it_open() {
    assert_eq!(open_after("flp-putting-it-off", 3), "green-wins red-wins");
}
