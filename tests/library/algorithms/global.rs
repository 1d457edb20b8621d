//! Snapshots, the detectors of termination and of deadlock, heartbeats and physical clocks.

use itertools::{Itertools, iproduct};
use petgraph::algo::has_path_connecting;
use petgraph::graph::DiGraph;
use serde_json::{Value, json};

use crate::monkey::Monkey;
use crate::search::broken;
use crate::support::Trial;

fn processes(report: &Value) -> impl Iterator<Item = &Value> {
    report["processes"].as_object().unwrap().values()
}

fn sent(report: &Value, kind: &str) -> u64 {
    report["messages"]["by_kind"][kind].as_u64().unwrap_or(0)
}

fn on_a_random_graph(algorithm: &str, order: &str, seed: u64, workload: &str) -> Trial {
    Trial::new(&format!(
        "algorithm = '{algorithm}'\nseed = {seed}\nnetwork = {{ order = '{order}', delay = [1, 12] }}
        topology = {{ processes = {}, shape = '{}' }}\nworkload = {{ {workload} }}",
        2 + seed % 7,
        if algorithm == "safra" { "complete" } else { "random" },
    ))
}

#[test]
fn every_snapshot_adds_up_to_the_money_that_exists() {
    let mut in_transit = 0;
    let algorithms = [("chandy-lamport", "fifo", "MARKER"), ("lai-yang", "any", "COUNT")];
    for ((algorithm, order, control), seed) in iproduct!(algorithms, 0..150) {
        let workload = format!("transfers = 6, think = [0, 5], initiators = [1, {}]", 1 + seed % 2);
        let mut trial = on_a_random_graph(algorithm, order, seed, &workload.replace("1, 1]", "1]"));
        let report = trial.assert_promises_kept();
        let snapshots = processes(&report).map(|process| &process["snapshot"]).collect_vec();
        let channels = snapshots.iter().flat_map(|snapshot| snapshot["channels"].as_object().unwrap().values());
        let listed = channels.clone().flat_map(|channel| channel.as_array().unwrap());
        let amounts = listed.clone().chain(snapshots.iter().map(|snapshot| &snapshot["balance"]));
        assert_eq!(amounts.map(|amount| amount.as_u64().unwrap()).sum::<u64>(), 100 * (2 + seed % 7), "{trial}");
        assert_eq!(sent(&report, control), channels.count() as u64, "one on each channel, in\n{trial}");
        in_transit += listed.count();
    }
    assert!(in_transit > 300);
}

#[test]
fn the_end_is_announced_after_the_last_job_and_at_the_stated_cost() {
    for (algorithm, seed) in iproduct!(["dijkstra-scholten", "safra"], 0..150) {
        let mut trial = on_a_random_graph(algorithm, "any", seed, "jobs = 3, think = [0, 2], hold = [2, 9]");
        let report = trial.assert_promises_kept();
        let outputs = report["outputs"].as_array().unwrap();
        assert_eq!(outputs.iter().positions(|output| output["detect"] == true).collect_vec(), [outputs.len() - 1]);
        match algorithm {
            "safra" => assert_eq!(sent(&report, "TOKEN") % (2 + seed % 7), 0, "whole rounds, in\n{trial}"),
            _ => assert_eq!(sent(&report, "ACK"), sent(&report, "JOB"), "{trial}"),
        }
    }
}

#[test]
fn just_the_starters_on_a_cycle_find_a_deadlock() {
    for seed in 0..200 {
        let (mut monkey, n) = (Monkey::new(seed), 2 + seed as u32 % 6);
        let waits = iproduct!(1..=n, 1..=n).filter(|(a, b)| a != b && monkey.one_in(n as usize)).collect_vec();
        let mut trial = Trial::new(&format!(
            "algorithm = 'chandy-misra-haas'\nseed = {seed}\ntopology.processes = {n}
            workload = {{ blocks = 0, initiators = [] }}
            network = {{ order = 'any', delay = [1, 9] }}"
        ));
        for (waiter, edges) in &waits.iter().chunk_by(|edge| edge.0) {
            trial.act(&format!("block p{waiter} {}", edges.map(|edge| edge.1).join(" ")));
        }
        let (report, graph) = (trial.act("start p1").assert_promises_kept(), DiGraph::<(), ()>::from_edges(&waits));
        let leads_back = |&(from, to): &(u32, u32)| from == 1 && has_path_connecting(&graph, to.into(), 1.into(), None);
        assert_eq!(report["processes"]["p1"]["detected"], waits.iter().any(leads_back), "{trial}");
        assert!(sent(&report, "PROBE") <= waits.len() as u64, "{trial}");
    }
}

#[test]
fn the_search_proves_each_and_finds_each_trap() {
    let cases = [
        ("chandy-lamport", "topology.processes = 2\nworkload.transfers = 2", ""),
        ("chandy-lamport", "topology.processes = 2\nnetwork.order = 'any'", "consistent-cut"),
        ("chandy-lamport", "workload.transfers = 0\nworkload.initiators = [1]\nfaults.drops = 1", "termination"),
        ("lai-yang", "topology.processes = 2\nworkload.transfers = 2\nnetwork.order = 'any'", ""),
        ("dijkstra-scholten", "network.order = 'any'", ""),
        ("dijkstra-scholten", "faults.drops = 1", "detection"),
        ("safra", "network.order = 'any'", ""),
        ("safra", "options.colour = false", "no-false-alarm"),
        ("safra", "options.count = false", "no-false-alarm"),
        (
            "chandy-misra-haas",
            "topology.processes = 2\nworkload = { blocks = 1, initiators = [1], unblockers = [1, 2] }",
            "",
        ),
        ("chandy-misra-haas", "topology.processes = 2\nfaults.drops = 1", "detection"),
        ("heartbeat", "topology.processes = 2\nfaults.crashes = 1", ""),
        ("heartbeat", "topology.processes = 2\nfaults.early-timeouts = 1", "accuracy"),
    ];
    for (algorithm, settings, property) in cases {
        assert_eq!(broken(&format!("algorithm = '{algorithm}'\n{settings}")), property, "{algorithm}: {settings}");
    }
}

#[test]
fn a_probe_along_a_wait_that_is_over_must_be_dropped() {
    let verdict = |drop_stale: bool| {
        let mut trial = Trial::new(&format!(
            "algorithm = 'chandy-misra-haas'\noptions.drop-stale = {drop_stale}\nworkload.blocks = 0"
        ));
        trial.act("block p1 p2").act("start p1").act("unblock p1").act("block p2 p1").act("block p1 p3");
        trial.finish()["properties"]["no-false-alarm"].take()
    };
    assert_eq!([true, false].map(verdict), ["holds", "violated"]);
}

#[test]
fn heartbeats_are_always_complete_and_accurate_within_their_bound() {
    for (seed, timeout) in iproduct!(0..20, [6, 13]) {
        let mut trial = Trial::new(&format!(
            "algorithm = 'heartbeat'\nseed = {seed}\noptions = {{ period = 5, timeout = {timeout} }}\nnetwork.delay = [1, 8]"
        ));
        let report = trial.act("wait 200").act("crash p3").act("wait 22").report();
        assert_eq!(sent(&report, "HEARTBEAT"), 6 * 41 + 4 * 4, "{trial}");
        assert!(report["processes"]["p1"]["suspects"].as_array().unwrap().contains(&json!(3)), "{trial}");
        assert_eq!(report["properties"]["accuracy"] == "holds", timeout >= 5 + 8, "{trial}");
    }
}

#[test]
fn an_adaptive_detector_stops_making_mistakes() {
    for seed in 0..20 {
        let mut trial = Trial::new(&format!(
            "algorithm = 'heartbeat'\nseed = {seed}\noptions = {{ timeout = 6, adaptive = true }}\nnetwork.delay = [1, 8]"
        ));
        let outputs = trial.act("wait 400").report()["outputs"].take();
        // Each of six time-outs is long enough, 5 + 8, after two mistakes.
        let mistakes = outputs.as_array().unwrap().iter().filter(|output| output.get("suspect").is_some()).count();
        assert!((1..=12).contains(&mistakes), "{trial}");
    }
}

#[test]
fn a_detector_that_is_late_or_cut_off_is_judged_so() {
    let verdict = |actions: [&str; 2], property: &str| {
        let mut trial = Trial::new("algorithm = 'heartbeat'");
        trial.act(actions[0]).act(actions[1]).engine.finish();
        trial.report()["properties"][property].take()
    };
    assert_eq!(verdict(["crash p1", "wait 3"], "completeness"), "violated");
    assert_eq!(verdict(["cut p1->p2", "wait 30"], "eventual-accuracy"), "violated");
}

#[test]
fn a_clock_is_wrong_by_half_the_difference_of_the_two_ways() {
    for (method, there, back) in iproduct!(["cristian", "ntp"], 1..6, 1..6) {
        let mut trial = Trial::new(&format!(
            "algorithm = 'clock-sync'\noptions.method = '{method}'\nprocess.p2.input = -40\nworkload.initiators = []"
        ));
        trial.act("start p2").act(&format!("delay m1 {there}")).act("step").act(&format!("delay m2 {back}"));
        let offset = trial.assert_promises_kept()["processes"]["p2"]["offset"].as_f64();
        assert_eq!(offset, Some(f64::from(there - back) / 2.0), "{trial}");
    }
}

#[test]
fn berkeley_moves_all_to_the_mean_and_a_false_time_breaks_the_bound() {
    let inputs = "topology.processes = 4\nprocess = { p1.input = 3, p2.input = 25, p3.input = -10 }";
    let report = Trial::new(&format!("algorithm = 'clock-sync'\noptions.method = 'berkeley'\n{inputs}")).finish();
    assert!(processes(&report).all(|process| process["offset"] == 4.5) && report["messages"]["sent"] == 9);
    let mut trial = Trial::new("algorithm = 'clock-sync'\nworkload.initiators = []");
    let report = trial.act("start p2").act("step").act("corrupt m2 time=50").finish();
    assert_eq!(report["properties"]["within-bound"], "violated");
}
