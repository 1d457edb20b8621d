//! The search and the naive one must end alike.

use std::path::Path;

use super::exhaust;
use super::naive::{Outcome, naive};
use jeton::algorithms;
use jeton::check::{Severity, Verdict};
use jeton::engine::Action;
use jeton::lesson::{Lesson, Overrides};
use jeton::program::sandbox::Confinement;
use jeton::program::{Limits, Runner};

/// With the reduction and without, which must agree.
fn searched(lesson: &Lesson) -> Outcome {
    let outcome = outcome_of(lesson);
    assert_eq!(outcome_of(&super::reduction::reduced(lesson)), outcome, "reduced, on\n{}", lesson.source.text);
    outcome
}

fn outcome_of(lesson: &Lesson) -> Outcome {
    let found = match exhaust(lesson).verdict {
        Verdict::Holds => return Outcome::Holds,
        Verdict::Incomplete(_) => panic!("no verdict on\n{}", lesson.source.text),
        Verdict::Violated(found) => found,
    };
    let actions = found.commands().filter(|command| !matches!(command.action, Action::Choose(..))).count();
    match found.severity {
        Severity::Safety => Outcome::Unsafe { actions },
        Severity::Deadlock => Outcome::Stuck { actions },
        Severity::Starvation => Outcome::Starves,
        Severity::Unreached => Outcome::Holds,
    }
}

#[track_caller]
pub fn agreed(lesson: &Lesson) -> Outcome {
    let expected = naive(lesson, 5000).expect("the naive search can finish it");
    assert_eq!(searched(lesson), expected, "on\n{}", lesson.source.text);
    expected
}

/// The first of these settings that the naive search can finish.
fn agree_on(algorithm: &str, faults: &str, settings: &[&str], most_states: usize) -> Outcome {
    let lessons =
        settings.iter().map(|setting| format!("algorithm = '{algorithm}'\nfaults = {{ {faults} }}\n{setting}"));
    let parsed = lessons.filter_map(|text| Lesson::parse(jeton::lesson::Source::new("test", &text)).ok());
    let mut finished = parsed.filter_map(|lesson| Some((naive(&lesson, most_states)?, lesson)));
    let (expected, lesson) = finished.next().unwrap_or_else(|| panic!("{algorithm} is too big with {faults}"));
    assert_eq!(searched(&lesson), expected, "on\n{}", lesson.source.text);
    expected
}

fn every_algorithm_agrees(faults: &str) -> Vec<Outcome> {
    let settings = [
        "topology.processes = 2",
        "topology.processes = 2\nworkload.requesters = [2]",
        "topology.processes = 2\nworkload.initiators = [1]",
        "topology.processes = 2\noptions = { proposers = [1], attempts = 1 }",
        "topology.processes = 2\noptions.epsilon = 0.5",
        "topology.processes = 2\nworkload.readers = []",
        "topology.processes = 2\noptions = { f = 0, rounds = 1 }",
        "topology.processes = 2\noptions.terms = 1\nworkload.broadcasts = 0",
        "topology.processes = 2\noptions = { f = 0, views = 0 }\nworkload.requesters = [1]",
        "topology.processes = 1",
    ];
    let searchable = algorithms::all().filter(|entry| !entry.spec.problem.has_physical_clocks);
    searchable.map(|entry| agree_on(entry.spec.id, faults, &settings, 500)).collect()
}

macro_rules! for_each_fault {
    ($($name:ident: $faults:literal breaks $breaks:literal,)*) => {$(
        #[test]
        fn $name() {
            assert_eq!(every_algorithm_agrees($faults).iter().any(|outcome| *outcome != Outcome::Holds), $breaks);
        }
    )*};
}

for_each_fault! {
    with_no_fault: "" breaks false,
    with_a_crash: "crashes = 1" breaks true,
    with_a_recovery: "crashes = 1, recoveries = 1" breaks true,
    with_a_drop: "drops = 1" breaks true,
    with_a_duplicate: "duplicates = 1" breaks true,
    with_an_omitter: "omitters = 1" breaks true,
    with_a_traitor: "traitors = 1" breaks true,
    with_an_early_time_out: "early-timeouts = 1" breaks true,
    with_a_tell: "tells = 1" breaks false,
    with_a_partition: "partitions = 1" breaks true,
}

#[test]
fn with_three_processes_other_options_and_overtaking() {
    let cases = [
        ("lamport", "", "topology.processes = 2\nnetwork.order = 'any'"),
        ("central", "duplicates = 1", "topology.processes = 2\nnetwork.order = 'any'"),
        ("ricart-agrawala", "", "topology.processes = 2\noptions.tie-break = 'none'"),
        ("central", "tells = 1", "breaks = ['causal-order']"),
        ("bully", "early-timeouts = 1", "workload.initiators = [1]"),
        ("bully", "crashes = 1", "workload.initiators = [2]\noptions.literal = true"),
        ("flooding", "crashes = 1", "options.rounds = 1"),
        ("flooding", "omitters = 1", ""),
        ("oral-messages", "traitors = 1", "topology.processes = 3"),
        ("oral-messages", "", "process.p1.traitor = 'split'"),
        ("atomic-broadcast", "", "topology.processes = 2\noptions.method = 'none'"),
        ("le-lann", "drops = 1", "topology.processes = 2\nworkload.requesters = [2]\noptions.monitor = true"),
        ("le-lann", "crashes = 1", "workload.requesters = [2]\noptions.acknowledge = true"),
        ("le-lann", "omitters = 1", "topology.processes = 2\nworkload.requesters = [2]\noptions.acknowledge = true"),
        ("le-lann", "traitors = 1", "topology.processes = 2\nworkload.requesters = [2]\noptions.acknowledge = true"),
    ];
    for (algorithm, faults, setting) in cases {
        agree_on(algorithm, faults, &[setting], 5000);
    }
}

#[test]
fn both_find_a_request_that_starves_while_messages_go_round() {
    let mut ring = super::lesson("algorithm = 'le-lann'");
    assert_eq!([naive(&ring, 500).unwrap(), searched(&ring)], [Outcome::Holds, Outcome::Holds]);
    let program = Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/programs/selfish_ring.py"));
    let program = Runner::open(program, Limits::default(), Confinement::Off).unwrap();
    ring.apply(Overrides { program: Some(program), ..Overrides::default() });
    assert_eq!([naive(&ring, 500).unwrap(), searched(&ring)], [Outcome::Starves, Outcome::Starves]);
}
