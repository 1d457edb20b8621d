//! ABD's cost, traps and picture.

mod linearizability;

use itertools::Itertools;

use crate::search::exhaust;
use crate::support::{Trial, lesson};
use jeton::check::Verdict;
use jeton::engine::Engine;
use jeton::lesson::library::catalogue;
use jeton::model::{Figure, Scene};

pub fn figure(engine: &Engine) -> Figure {
    let (roster, outcomes) = (&engine.setup().roster, &engine.trace.outcomes);
    let scene = Scene { roster, live: roster.by_id().clone(), now: engine.now(), views: &[], outcomes };
    engine.judge().figure(&scene).unwrap()
}

#[test]
fn an_operation_costs_two_phases_of_a_message_each_way() {
    for n in 2..=7 {
        let report = Trial::new(&format!("algorithm = 'abd'\n[topology]\nprocesses = {n}")).assert_promises_kept();
        assert_eq!(report["operations"].as_array().unwrap().len(), n);
        assert_eq!(report["messages"]["sent"], n * 4 * (n - 1));
    }
}

#[test]
fn operations_are_reported_in_order_of_invocation() {
    let mut trial = Trial::new("algorithm = 'abd'\n[[step]]\ndo = ['heal']");
    let report = trial.act("write p1 5").act("settle").act("read p2").act("settle").act("read p3").report();
    let expected = serde_json::json!([
        { "process": 1, "op": "write", "value": 5, "invoked": 0, "returned": 1 },
        { "process": 2, "op": "read", "value": 5, "invoked": 2, "returned": 3 },
        { "process": 3, "op": "read", "value": null, "invoked": 4 },
    ]);
    assert_eq!(report["operations"], expected);
    assert!(trial.attempt("write p3 6").is_err(), "one operation at a time");
}

/// What a search breaks.
fn broken(settings: &str) -> Vec<String> {
    match exhaust(&lesson(&format!("algorithm = 'abd'\n{settings}"))).verdict {
        Verdict::Violated(found) => found.properties().map(|property| property.to_string()).collect_vec(),
        Verdict::Holds => vec![],
        _ => panic!("unfinished: {settings}"),
    }
}

#[test]
fn abd_needs_its_write_back_quorums_that_meet_and_a_live_majority() {
    let one_reader = "[workload]\nreaders = [2]\n";
    assert_eq!(broken(&format!("{one_reader}[faults]\ncrashes = 1")), [""; 0]);
    assert_eq!(broken(&format!("{one_reader}[faults]\ncrashes = 2")), ["termination"]);
    assert_eq!(broken("[topology]\nprocesses = 2\n[workload]\nwriters = [1, 2]\nreaders = [1, 2]"), [""; 0]);
    assert_eq!(broken("[options]\nwrite-back = false\n[network]\norder = 'any'"), ["linearizable"]);
    assert_eq!(broken(&format!("[options]\nread-quorum = 1\n{one_reader}")), ["linearizable"]);
    assert_eq!(broken(&format!("[options]\nread-quorum = 1\nwrite-quorum = 3\n{one_reader}")), [""; 0]);
}

#[test]
#[ignore = "a long sweep"]
fn the_search_that_breaks_it_without_the_write_back_finds_nothing_with_it() {
    let lesson = lesson("algorithm = 'abd'\nnetwork.order = 'any'");
    let finding = crate::search::exhaust_from(&lesson.bare_start(), &lesson.scope, 2, 30_000_000);
    assert!(matches!(finding.verdict, Verdict::Holds), "{finding:?}");
}

#[test]
fn a_thousand_operations_by_five_clients_are_judged_and_put_in_order() {
    let everyone = "writers = [1, 2, 3, 4, 5], readers = [1, 2, 3, 4, 5]";
    let mut trial = Trial::new(&format!(
        "algorithm = 'abd'\ntopology.processes = 5\nnetwork = {{ order = 'any', delay = [1, 9] }}
        workload = {{ {everyone}, writes = 100, reads = 100, think = [0, 30] }}"
    ));
    assert_eq!(trial.assert_promises_kept()["operations"].as_array().unwrap().len(), 1000);
    assert!(figure(&trial.engine).caption.unwrap().0.starts_with("One order explains it"));
}

#[test]
fn the_figure_gives_the_order_or_the_two_operations_that_leave_none() {
    let caption = |id: &str| {
        let lesson = catalogue::find(id.as_ref(), None).unwrap();
        let mut trial = Trial::new(&lesson.source.text);
        let mut commands = lesson.steps.iter().flat_map(|step| &step.commands);
        commands.try_for_each(|(command, _)| trial.engine.perform(command)).unwrap();
        figure(&trial.engine).caption.unwrap().0
    };
    assert_eq!(caption("abd-with-write-back"), "One order explains it: p1 writes 5, p2 reads 5, p3 reads 5.");
    let stale = |reader, newer| format!("No order: {reader} reads ⊥ after {newer} of 5 returned, and 5 is newer.");
    assert_eq!(caption("abd-without-write-back"), stale("p3", "p2's read"));
    assert_eq!(caption("abd-small-quorums"), stale("p4", "p1's write"));
}
