//! Values as people write them, and settings that make no sense.

use serde_json::json;

use super::{decision, inputs, trial};
use jeton::lesson::{Lesson, Source};

#[test]
fn values_may_be_greek() {
    let words = inputs(["'ναι'", "'όχι'", "'ναι'"]);
    for algorithm in ["gather", "flooding"] {
        assert_eq!(decision(&trial(algorithm, 3, &words).assert_promises_kept(), 2), "ναι");
    }
    let orders = "options.values = ['επίθεση', 'υποχώρηση']\nprocess.p1 = { input = 'Επίθεση', traitor = 'manual' }";
    let mut generals = trial("oral-messages", 4, orders);
    generals.act("lie p1->p2 value=υποχώρηση").act("lie p1->p3 value=ΥΠΟΧΏΡΗΣΗ");
    assert_eq!(decision(&generals.assert_promises_kept(), 4), "υποχώρηση");
    let mut broadcast = trial("atomic-broadcast", 3, "workload.broadcasts = 0");
    assert_eq!(broadcast.act("broadcast p2 γεια").finish()["processes"]["p3"]["delivered"], json!(["γεια"]));
}

#[test]
fn numbers_compare_by_size_and_a_vote_may_be_in_capitals() {
    assert_eq!(decision(&trial("flooding", 3, &inputs(["10", "9.5", "100"])).finish(), 1), 9.5);
    assert_eq!(decision(&trial("two-phase-commit", 3, &inputs(["'YES'", "'No'"])).finish(), 1), "abort");
}

#[test]
fn a_senseless_setting_is_refused_with_its_cause() {
    let om_13: u128 = (1..=14).map(|round| (40 - round..40).product::<u128>()).sum();
    let cases = [
        ("flooding", "process.p2.input = 'a'", "p2's input is a text and p1's is the number 1"),
        ("gather", "options.rule = 'min'\nprocess.p3.input = 'a'", "neither is the smallest"),
        ("flooding", "process.p1.input = nan", "expected a finite number"),
        ("flooding", "options.k = 0", "from 1 to"),
        ("approximate", "options.epsilon = 0", "a number above 0"),
        ("approximate", "options.epsilon = 1e-300", "choose a larger epsilon"),
        ("approximate", "process.p1.input = '3'", "with no quotes"),
        ("oral-messages", "process.p1.input = 'flee'", "use one of attack, retreat"),
        ("oral-messages", "options.m = 13\ntopology.processes = 40", &format!("sends {om_13} messages")),
        ("oral-messages", "options.m = 200\ntopology.processes = 256", "sends over 10^38 messages"),
        ("two-phase-commit", "process.p1.input = 'perhaps'", "use one of yes, no"),
        ("paxos", "options.proposers = []", "nobody proposes"),
    ];
    for (algorithm, settings, cause) in cases {
        let refusal = Lesson::parse(Source::new("test", &format!("algorithm = '{algorithm}'\n{settings}"))).err();
        let refusal = refusal.map(|diagnostic| diagnostic.to_string()).unwrap_or_default();
        assert!(refusal.contains(cause), "{settings} gave: {refusal}");
    }
}

#[test]
fn too_few_processes_for_the_traitors_bring_a_warning() {
    for (algorithm, option) in [("oral-messages", "options.m = 2"), ("approximate", "options.f = 2")] {
        let warning = |n| trial(algorithm, n, option).lesson.setup.profile.warning.clone();
        assert!(warning(6).is_some_and(|warning| warning.contains("7 processes")));
        assert_eq!(warning(7), None);
    }
}

#[test]
fn an_input_that_the_algorithm_ignores_brings_a_warning() {
    let warnings = |algorithm: &str, process: u32, input: &str| {
        let text = format!("algorithm = '{algorithm}'\nprocess.p{process}.input = {input}");
        Lesson::parse(Source::new("test", &text)).unwrap().setup.warnings()
    };
    for (algorithm, input) in
        [("lamport", "7"), ("bully", "7"), ("atomic-broadcast", "7"), ("paxos", "7"), ("oral-messages", "'attack'")]
    {
        assert_eq!(warnings(algorithm, 3, input), [format!("{algorithm} ignores the `input` of p3")]);
    }
    for (algorithm, input) in
        [("gather", "7"), ("paxos", "7"), ("oral-messages", "'attack'"), ("two-phase-commit", "'no'")]
    {
        assert!(warnings(algorithm, 1, input).is_empty(), "{algorithm}");
    }
}
