//! Each property of agreement can fail, and is excused where it should be.

use itertools::Itertools;

use super::trial;
use crate::support::fact;
use jeton::model::{Datum, Fact, Mask};

/// The properties that these facts break among three processes, in order.
/// `1=x` decides, `1>x` broadcasts and `1<x` delivers. `1C` crashes, `1O` omits, `1T` betrays and `1S` starts.
fn broken(algorithm: &str, settings: &str, facts: &str) -> String {
    let setup = trial(algorithm, 3, settings).lesson.setup;
    let mut judge = setup.problem.judge(&setup.roster);
    let mut found = Vec::new();
    for word in facts.split(' ') {
        let (process, value) = (setup.roster.resolve(&word[..1]).unwrap(), Datum::typed(&word[2..]));
        let fact = match &word[1..2] {
            "=" => fact("decide", process, vec![value], Mask::default()),
            ">" => fact("broadcast", process, vec![value], Mask::default()),
            "<" => fact("deliver", process, vec![value], Mask::default()),
            "C" => Fact::Crashed(process),
            "O" => Fact::Omits(process),
            "T" => Fact::Betrays(process),
            _ => fact("start", process, vec![], Mask::default()),
        };
        judge.observe(&fact, &mut found);
    }
    found.into_iter().chain(judge.debts()).map(|violation| violation.property).unique().join(" ")
}

#[track_caller]
fn check(algorithm: &str, settings: &str, cases: &[(&str, &str)]) {
    for (facts, expected) in cases {
        assert_eq!(broken(algorithm, settings, facts), *expected, "{facts}");
    }
}

#[test]
fn consensus() {
    let cases = [
        ("1=2 2=2 3=2", ""),
        ("1=1 2=2 3=2", "agreement uniform-agreement"),
        ("1=1 1C 2=2 3=2", "uniform-agreement"),
        ("1O 1=1 2=2 3=2", "uniform-agreement"),
        ("1T 1=9 2=2 3=2", ""),
        ("1=7 2=7 3=7", "validity"),
        ("1=1 1=2 2=2 3=2", "integrity"),
        ("1=1 2=1", "termination"),
        ("1=1 2C 3O", ""),
    ];
    check("flooding", "", &cases);
    check("flooding", "options.k = 2", &[("1=1 2=2 3=2", ""), ("1=1 2=2 3=3", "agreement uniform-agreement")]);
}

#[test]
fn approximate_consensus() {
    let cases = [
        ("1=1.1 2=1.2 3=1.15", ""),
        ("1=1.1 2=1.21 3=1.15", "agreement uniform-agreement"),
        ("3T 1=2.5 2=2.5", "validity"),
    ];
    check("approximate", "", &cases);
}

#[test]
fn generals() {
    let cases = [
        ("2=attack 3=attack", ""),
        ("2=retreat 3=retreat", "obedience"),
        ("1T 2=retreat 3=retreat", ""),
        ("1T 2=attack 3=retreat", "agreement"),
        ("3T 3=retreat 2=attack", ""),
        ("2=attack", "termination"),
    ];
    check("oral-messages", "", &cases);
}

#[test]
fn generals_with_no_commander() {
    let cases = [
        ("1=attack 2=attack 3=attack", ""),
        ("1=retreat 2=retreat 3=retreat", ""),
        ("3T 1=retreat 2=retreat", "obedience"),
        ("1=attack 2=attack 3=retreat", "agreement"),
        ("2=attack 3=attack", "termination"),
    ];
    check("oral-messages", "options.everyone = true\nprocess.p3.input = 'retreat'", &cases);
}

#[test]
fn consensus_on_a_bit() {
    let cases = [
        ("1=0 2=0 3=0", ""),
        ("2T 1=1 3=1", ""),
        ("2T 1=0 3=0", "validity"),
        ("1=1 2=0 3=1", "agreement uniform-agreement"),
    ];
    check("phase-king", "", &cases);
}

#[test]
fn commit() {
    let cases = [
        ("1S 1=commit 2=commit 3=commit", ""),
        ("1S 1=abort 2=abort 3=abort", "validity"),
        ("1S 3C 1=abort 2=abort", ""),
        ("1S 1=commit 1C 2=abort 3=abort", "uniform-agreement"),
        ("1S 3C 1=commit 1=abort 2=abort", "integrity"),
        ("1S 1=commit 2=commit", "termination"),
    ];
    check("two-phase-commit", "", &cases);
    let vetoed = [("1S 1=commit 2=commit 3=commit", "validity"), ("1S 1=abort 2=abort 3=abort", "")];
    check("two-phase-commit", "process.p2.input = 'no'", &vetoed);
}

#[test]
fn a_commit_that_the_coordinator_never_starts_may_abort() {
    let report = trial("two-phase-commit", 3, "workload.initiators = [2]").finish();
    assert_eq!(report["processes"]["p3"]["decision"], "abort");
    assert_eq!(report["properties"]["validity"], "holds");
}

#[test]
fn atomic_broadcast() {
    let cases = [
        ("3C 1>a 2>b 1<b 1<a 2<b 2<a", ""),
        ("3C 1>a 2>b 1<a 1<b 2<b 2<a", "total-order"),
        ("3C 1>a 1<a 2<a 2<a", "integrity"),
        ("1<z", "integrity"),
        ("1>a 1<a 2<a", "delivery"),
        ("1>a 1C", ""),
        ("3C 1>a 2>a 1<a 2<a", "delivery"),
        ("3>a 3C 1>a 1<a 2<a", ""),
    ];
    check("atomic-broadcast", "", &cases);
}
