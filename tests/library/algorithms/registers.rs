//! The judge of a register, against a search of every order, and ABD's cost and traps.

use itertools::Itertools;
use proptest::prelude::*;

use crate::search::exhaust;
use crate::support::{Trial, fact, lesson, seeded};
use jeton::check::Verdict;
use jeton::model::{Datum, Fact, Mask, Roster};

#[derive(Clone, Debug)]
struct Operation {
    is_write: bool,
    value: Datum,
    start: usize,
    end: Option<usize>,
}

/// By the definition: some order keeps real time, and has every read return the latest write. An open write may be left out.
fn is_linearizable(left: &[Operation], held: &Datum) -> bool {
    left.iter().all(|operation| operation.end.is_none())
        || left.iter().enumerate().any(|(place, first)| {
            let is_too_late = left.iter().any(|other| other.end.is_some_and(|end| end < first.start));
            let rest = [&left[..place], &left[place + 1..]].concat();
            let fits = first.is_write || first.end.is_some() && first.value == *held;
            !is_too_late && fits && is_linearizable(&rest, &first.value)
        })
}

proptest! {
    #![proptest_config(seeded(3000))]

    #[test]
    fn the_judge_objects_just_when_no_order_explains_the_history(
        moves in prop::collection::vec((0..3usize, 0..10u8, 0..3u8), 1..16),
    ) {
        let roster = Roster::numbered(3);
        let mut judge = lesson("algorithm = 'abd'").setup.problem.judge(&roster);
        let (mut history, mut open) = (Vec::<Operation>::new(), [None; 3]);
        for (now, (slot, kind, value)) in moves.into_iter().enumerate() {
            let process = roster.iter().nth(slot).unwrap();
            let value = if value == 0 { Datum::Nothing } else { Datum::number(value.into()) };
            let told = |name, values| fact(name, process, values, Mask::default());
            let fact = match open[slot].take() {
                None => {
                    let is_write = kind < 5 && value != Datum::Nothing;
                    open[slot] = Some(history.len());
                    history.push(Operation { is_write, value: value.clone(), start: now, end: None });
                    if is_write { told("write", vec![value]) } else { told("read", vec![]) }
                }
                Some(_) if kind == 0 => Fact::Crashed(process),
                Some(place) => {
                    let operation = &mut history[place];
                    operation.end = Some(now);
                    if !operation.is_write {
                        operation.value = value;
                    }
                    told("return", vec![operation.value.clone()])
                }
            };
            let mut violations = Vec::new();
            judge.observe(&fact, &mut violations);
            prop_assert_eq!(violations.is_empty(), is_linearizable(&history, &Datum::Nothing), "{:?}", history);
            if !violations.is_empty() {
                break;
            }
        }
    }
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
