//! The broadcasts: their costs, their promises under faults, and their traps.

mod bracha;
mod judge;

use itertools::Itertools;
use serde_json::Value;

use super::registers::figure;
use crate::search::broken;
use crate::support::Trial;
use jeton::model::FigureBody;

/// The properties that are violated.
fn violated(report: &Value) -> String {
    let verdicts = report["properties"].as_object().unwrap().iter();
    verdicts.filter(|(_, verdict)| *verdict == "violated").map(|(name, _)| name).sorted().join(" ")
}

#[test]
fn each_broadcast_costs_what_its_formula_says_whatever_the_delays() {
    for n in 1..=8 {
        let costs = [
            ("reliable-broadcast", "method = 'best-effort'".to_string(), n - 1),
            ("reliable-broadcast", String::new(), n * (n - 1)),
            ("reliable-broadcast", "method = 'uniform'".into(), n * (n - 1)),
            ("causal-broadcast", String::new(), n - 1),
            ("bracha", format!("f = {}", (n - 1) / 3), (n - 1) * (2 * n + 1)),
        ];
        for (algorithm, option, each) in costs {
            let mut trial = Trial::new(&format!(
                "algorithm = '{algorithm}'\noptions = {{ {option} }}\ntopology.processes = {n}\nseed = {n}
                network = {{ order = 'any', delay = [1, 9] }}
                workload = {{ broadcasts = 2, requesters = {:?}, think = [0, 9] }}",
                (1..=n).collect_vec()
            ));
            let report = trial.assert_promises_kept();
            assert_eq!(report["messages"]["sent"], 2 * n * each, "{trial}");
            assert_eq!(report["processes"]["p1"]["delivered"].as_array().unwrap().len(), 2 * n, "{trial}");
        }
    }
}

#[test]
fn one_crash_breaks_best_effort_and_the_uniformity_of_eager() {
    let with = |method: &str, crashes: u8, properties: &str| {
        broken(&format!(
            "algorithm = 'reliable-broadcast'\noptions.method = '{method}'\nfaults.crashes = {crashes}
            network.order = 'any'\nworkload.requesters = [1]\n{properties}"
        ))
    };
    let uniformity = "properties = ['uniform-agreement']";
    assert_eq!([with("best-effort", 0, ""), with("best-effort", 1, "")], ["", "agreement"]);
    assert_eq!([with("eager", 2, ""), with("eager", 1, uniformity)], ["", "uniform-agreement"]);
    assert_eq!([with("uniform", 1, ""), with("uniform", 2, "")], ["", "uniform-agreement"]);
}

#[test]
fn only_vectors_keep_an_answer_behind_its_question() {
    let with = |method: &str, rest: &str| {
        broken(&format!("algorithm = 'causal-broadcast'\noptions.method = '{method}'\n{rest}"))
    };
    assert_eq!(
        [with("fifo", ""), with("vector", ""), with("vector", "faults.duplicates = 1")],
        ["causal-order", "", ""]
    );
    let twice = "network.order = 'any'\nworkload = { broadcasts = 2, requesters = [1] }";
    assert_eq!([with("none", twice), with("fifo", twice)], ["fifo-order causal-order", ""]);
    assert_eq!(with("vector", "network.order = 'any'\nworkload = { broadcasts = 2, requesters = [1, 2] }"), "");
    assert_eq!(with("none", "faults.duplicates = 1\nworkload.requesters = [1]"), "integrity");
    // Nothing is passed on, so what comes after a broadcast that was cut short is held for ever.
    assert_eq!(with("vector", "faults.crashes = 1\nworkload.requesters = [1, 2]"), "delivery");
}

/// The round in which each process that heard the rumour did.
fn gossip(settings: &str) -> (Trial, Vec<u64>) {
    let mut trial = Trial::new(&format!("algorithm = 'gossip'\n{settings}"));
    let report = trial.assert_promises_kept();
    (trial, report["outputs"].as_array().unwrap().iter().map(|output| output["time"].as_u64().unwrap()).collect())
}

#[test]
fn each_that_has_heard_a_rumour_tells_its_fanout_in_every_round_that_is_left() {
    for (n, fanout, rounds) in [(2, 1, 3), (5, 2, 1), (4, 9, 2), (16, 1, 9), (30, 3, 5)] {
        let (trial, heard) =
            gossip(&format!("topology.processes = {n}\noptions = {{ fanout = {fanout}, rounds = {rounds} }}"));
        let told: u64 = heard.iter().map(|round| (rounds - round) * fanout.min(n - 1)).sum();
        assert_eq!([&trial.report()["messages"]["sent"], &trial.report()["rounds"]], [told, rounds], "{trial}");
    }
    let (_, along_a_line) =
        gossip("topology = { processes = 6, shape = 'line' }\noptions = { fanout = 2, rounds = 3 }");
    assert_eq!(along_a_line, [0, 1, 2, 3]);
}

/// Doerr and Künnemann (2014) put the mean between ⌊log₂ n⌋ + ln n − 1.116 and ⌈log₂ n⌉ + ln n + 2.765.
#[test]
fn a_rumour_reaches_everyone_in_about_log_n_plus_ln_n_rounds() {
    for n in [8, 32, 128] {
        let runs =
            (0..20).map(|seed| gossip(&format!("topology.processes = {n}\nseed = {seed}\noptions.rounds = 22")).1);
        let total: u64 = runs.map(|heard| heard[n - 1]).sum();
        let excess = total as f64 / 20.0 - (n as f64).log2() - (n as f64).ln();
        assert!((-1.116..2.765).contains(&excess), "{n}: {excess}");
    }
}

#[test]
fn the_chart_counts_who_has_the_rumour_after_each_round() {
    let (trial, _) = gossip("topology = { processes = 7, shape = 'tree' }\noptions.fanout = 3");
    let bars = [("start", 1.0), ("round 1", 3.0), ("round 2", 7.0)].map(|(label, count)| (label.to_string(), count));
    assert_eq!(figure(&trial.engine).body, FigureBody::Bars(bars.into()));
}
