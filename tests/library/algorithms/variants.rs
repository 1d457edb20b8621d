//! Other textbooks' versions of mutual exclusion and of elections.

use itertools::Itertools;
use serde_json::{Value, json};

use super::graphs::broken;
use crate::monkey::Monkey;
use crate::support::Trial;
use jeton::lesson::{Lesson, Source};

const SEEDS: u64 = 60;
const NOTHING: [&str; 0] = [];

fn sent(report: &Value, kind: &str) -> usize {
    report["messages"]["by_kind"][kind].as_u64().unwrap_or(0) as usize
}

fn total(report: &Value) -> usize {
    report["messages"]["sent"].as_u64().unwrap() as usize
}

/// Up to `most` processes in any order, with random delays.
fn scattered(seed: u64, most: usize, order: &str) -> (Vec<usize>, String) {
    let mut monkey = Monkey::new(seed);
    let ids = (0..=monkey.below(most)).map(|_| monkey.below(90)).unique().collect_vec();
    let network = format!("network = {{ order = '{order}', delay = [1, {}] }}", monkey.pick(&[1, 4, 20]));
    (ids.clone(), format!("seed = {seed}\ntopology.processes = {ids:?}\n{network}\nworkload.think = [0, 25]\n"))
}

/// Everyone enters three times. Returns the ids, and the report.
fn contend(algorithm: &str, seed: u64, order: &str, more: &str) -> (Vec<usize>, Value) {
    let (ids, settings) = scattered(seed, 7, order);
    let text = format!("algorithm = '{algorithm}'\n{settings}workload.requests = 3\nworkload.hold = [0, 4]\n{more}");
    let report = Trial::new(&text).assert_promises_kept();
    assert_eq!(report["entries"].as_array().unwrap().len(), 3 * ids.len(), "{text}");
    (ids, report)
}

/// The ids that the token goes between, from the first holder on.
fn journeys(ids: &[usize], report: &Value) -> Vec<(usize, usize)> {
    let entries: Vec<usize> = serde_json::from_value(report["entries"].clone()).unwrap();
    [ids[0]].into_iter().chain(entries).dedup().tuple_windows().collect()
}

#[test]
fn suzuki_kasami_costs_n_messages_whenever_the_token_moves() {
    for seed in 0..SEEDS {
        let (ids, report) = contend("suzuki-kasami", seed, "any", "");
        let moves = journeys(&ids, &report).len();
        assert_eq!([sent(&report, "TOKEN"), sent(&report, "REQUEST")], [moves, moves * (ids.len() - 1)], "{seed}");
    }
    assert_eq!(broken("suzuki-kasami", "network.order = 'any'"), NOTHING);
    assert_eq!(
        broken("suzuki-kasami", "network.order = 'any'\ntopology.processes = 2\nworkload.requests = 3"),
        NOTHING
    );
}

#[test]
fn chandy_relays_a_request_to_each_once_and_the_token_by_a_shortest_path() {
    for seed in 0..SEEDS {
        let (ids, report) = contend("chandy", seed, "any", "topology.shape = 'ring'");
        let (n, place) = (ids.len(), |id| ids.iter().position(|&other| other == id).unwrap());
        let hops = journeys(&ids, &report).into_iter().map(|(from, to)| place(from).abs_diff(place(to)));
        let hops = hops.map(|apart| apart.min(n - apart)).collect_vec();
        assert_eq!([sent(&report, "TOKEN"), sent(&report, "REQUEST")], [hops.iter().sum(), hops.len() * (n - 1)]);
        let shape = ["line", "star", "tree", "grid", "random"][seed as usize % 5];
        let (ids, report) = contend("chandy", seed, "any", &format!("topology.shape = '{shape}'"));
        assert_eq!(sent(&report, "REQUEST"), journeys(&ids, &report).len() * (ids.len() - 1), "{seed}");
    }
    assert_eq!(broken("chandy", "topology.shape = 'line'\nnetwork.order = 'any'"), NOTHING);
}

#[test]
fn lamport_may_count_any_later_message_and_still_sends_every_reply() {
    for seed in 0..SEEDS {
        let (ids, report) = contend("lamport", seed, "fifo", "options.any-later-message = true");
        assert_eq!(total(&report), 3 * ids.len() * 3 * (ids.len() - 1), "{seed}");
        contend("lamport", seed, "fifo", "options = { any-later-message = true, skip-reply = true }");
    }
    let twice = "options.any-later-message = true\ntopology.processes = 2\nworkload.requests = 2";
    assert_eq!(broken("lamport", twice), NOTHING);
}

#[test]
fn a_later_release_counts_for_lamport_and_an_earlier_reply_does_not() {
    let start = || {
        let options = "options.any-later-message = true\ntopology.processes = 2";
        Trial::new(&format!("algorithm = 'lamport'\n{options}\nworkload = {{ requests = 0, hold = 'manual' }}"))
    };
    let mut trial = start();
    trial.act("request p1").act("settle").act("request p2").act("event p1").act("event p1").act("release p1");
    assert_eq!(trial.act("deliver p1->p2 RELEASE").report()["entries"], json!([1, 2]));
    let mut trial = start();
    trial.act("request p1").act("request p2").act("deliver p1->p2").act("deliver p2->p1 REQUEST").act("release p1");
    trial.act("deliver p1->p2").act("deliver p1->p2").act("release p2").act("request p1 stamp=50");
    trial.act("deliver p2->p1 REPLY").act("deliver p2->p1 RELEASE");
    assert_eq!(trial.report()["entries"], json!([1, 2]), "p1 heads its queue, but has heard nothing later");
}

#[test]
fn kept_permissions_cost_two_messages_for_each_that_has_entered_since() {
    for seed in 0..SEEDS {
        let clock = ["lamport", "sequence"][seed as usize % 2];
        let options = format!("options = {{ keep-permissions = true, clock = '{clock}' }}");
        let (ids, report) = contend("ricart-agrawala", seed, "any", &options);
        assert_eq!(sent(&report, "OK"), sent(&report, "REQUEST"), "{seed}");
        assert!(total(&report) <= 3 * ids.len() * 2 * (ids.len() - 1), "{seed}");
    }
    let kept = "options.keep-permissions = true\n";
    let mut trial =
        Trial::new(&format!("algorithm = 'ricart-agrawala'\n{kept}topology.processes = 5\nworkload.requests = 0"));
    let mut cost = |id| total(&trial.act(&format!("request p{id}")).act("settle").report());
    assert_eq!([1, 1, 2, 3, 1, 3].map(&mut cost), [8, 8, 16, 24, 28, 30]);
    assert!(trial.attempt("request p1 resource=printer").is_err(), "an OK is for the one resource");
    let thrice = format!("{kept}network.order = 'any'\ntopology.processes = 2\nworkload.requests = 3");
    assert_eq!(broken("ricart-agrawala", &thrice), NOTHING);
}

#[test]
fn a_bully_that_always_waits_announces_itself_once() {
    for n in 2..=12 {
        let text = format!("algorithm = 'bully'\noptions.always-wait = true\ntopology.processes = {n}");
        let report = Trial::new(&format!("{text}\nworkload.initiators = [1]")).assert_promises_kept();
        assert_eq!([sent(&report, "COORDINATOR"), total(&report)], [n - 1, n * n - 1]);
    }
    assert_eq!(broken("bully", "options.always-wait = true\nworkload.initiators = [1]\nfaults.crashes = 1"), NOTHING);
}

/// Some call, and all must name the best. Returns how many there are, how many called, and the report.
fn elect(algorithm: &str, seed: u64, order: &str) -> (usize, usize, Value) {
    let (ids, settings) = scattered(seed, 14, order);
    let callers = ids.iter().step_by(1 + seed as usize % 5).collect_vec();
    let (winner, best) =
        if seed.is_multiple_of(2) { ("highest", ids.iter().max()) } else { ("lowest", ids.iter().min()) };
    let text =
        format!("algorithm = '{algorithm}'\n{settings}workload.initiators = {callers:?}\noptions.winner = '{winner}'");
    let report = Trial::new(&text).assert_promises_kept();
    assert!(
        report["processes"].as_object().unwrap().values().all(|process| process["leader"] == json!(best)),
        "{text}"
    );
    (ids.len(), callers.len(), report)
}

#[test]
fn the_ring_elections_cost_what_their_formulas_say() {
    for seed in 0..SEEDS {
        let (n, callers, report) = elect("ring-list", seed, "any");
        assert_eq!([sent(&report, "ELECTION"), sent(&report, "COORDINATOR")], [n * callers; 2], "{seed}");
        let (n, _, report) = elect("le-lann-election", seed, "fifo");
        assert_eq!(total(&report), n * n, "{seed}");
        let (n, _, report) = elect("hirschberg-sinclair", seed, "any");
        assert_eq!(sent(&report, "ELECTED"), n, "{seed}");
        assert!(total(&report) <= 8 * n * (1 + n.next_power_of_two().ilog2() as usize) + n, "{seed}");
    }
}

#[test]
fn hirschberg_sinclair_on_a_sorted_ring_costs_what_counting_gives() {
    for n in 3..=33usize {
        let text = format!("algorithm = 'hirschberg-sinclair'\ntopology.processes = {n}");
        // Phase 0 has 2n probes and n replies. Only the highest goes on: there and back both ways, then two laps.
        let middle: usize = (1..).map(|phase| 1 << phase).take_while(|&reach| reach < n).map(|reach| 4 * reach).sum();
        assert_eq!(total(&Trial::new(&text).assert_promises_kept()), 3 * n + middle + 2 * n + n, "{n}");
    }
}

#[test]
fn the_search_proves_the_ring_elections_and_finds_that_le_lanns_needs_fifo() {
    assert_eq!(broken("ring-list", "network.order = 'any'"), NOTHING);
    assert_eq!(broken("le-lann-election", ""), NOTHING);
    assert_eq!(broken("hirschberg-sinclair", ""), NOTHING);
    assert_eq!(broken("hirschberg-sinclair", "network.order = 'any'\ntopology.processes = 2"), NOTHING);
    assert_eq!(broken("le-lann-election", "network.order = 'any'"), ["one-leader"]);
}

#[test]
fn a_list_stops_circling_when_its_caller_has_died() {
    let mut trial = Trial::new("algorithm = 'ring-list'\ntopology.processes = 4\nworkload.initiators = []");
    let report = trial.act("elect p2").act("crash p2").act("suspect p1 p2").assert_promises_kept();
    assert_eq!(["p1", "p3", "p4"].map(|name| &report["processes"][name]["leader"]), [4; 3]);
    assert_eq!(total(&report), 4 + 3);
}

#[test]
fn a_ring_election_refuses_a_shape_that_is_no_ring() {
    for algorithm in ["ring-list", "le-lann-election", "hirschberg-sinclair"] {
        let text = format!("algorithm = '{algorithm}'\ntopology.shape = 'line'");
        let complaint = Lesson::parse(Source::new("test", &text)).err().unwrap().to_string();
        assert!(complaint.contains("needs a link between p3 and p1") && complaint.contains("\"ring\""), "{complaint}");
    }
}
