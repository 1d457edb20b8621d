//! What a handler says is true on a tie, and when something is missing.

use super::{inputs, trial};
use jeton::engine::{Engine, Trace};

fn said(algorithm: &str, processes: usize, settings: &str, actions: &[&str]) -> String {
    let mut trial = trial(algorithm, processes, settings);
    trial.engine = Engine::new(trial.lesson.setup.clone(), Trace::full());
    actions.iter().for_each(|action| _ = trial.act(action));
    trial.finish();
    trial.engine.trace.records.iter().map(|record| record.explanation() + "\n").collect()
}

#[test]
fn gather_calls_a_value_the_most_frequent_only_if_no_other_is_as_frequent() {
    let gathered = |values: &[u8]| said("gather", values.len(), &inputs(values), &[]);
    assert!(gathered(&[7, 3, 7]).contains("decides 7: the most frequent of 7, 3, 7"));
    for (values, sentence) in
        [(&[7, 3, 1, 3, 7][..], "3: the smallest of 3, 7, which tie"), (&[2, 1], "1, 2, which tie")]
    {
        let said = gathered(values);
        assert!(said.contains(sentence) && !said.contains("most frequent"), "{said}");
    }
}

#[test]
fn a_lieutenant_does_not_claim_to_repeat_a_report_that_never_came() {
    let said = said("oral-messages", 5, "options.m = 2", &["crash p5"]);
    assert!(said.contains("lacks 1 of the 3 reports of round 2") && !said.contains("repeats the"), "{said}");
}
