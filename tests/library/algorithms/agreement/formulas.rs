//! Messages, rounds and decisions against their formulas and a model.

use itertools::Itertools;
use serde_json::json;

use super::{decision, inputs, trial};
use crate::monkey::Monkey;
use jeton::model::{Datum, Evidence};

#[test]
fn gather_decides_the_same_however_it_starts() {
    let starts = [("together", 0), ("initiator", 4), ("first-message", 0)];
    for ((start, extra), (rule, expected)) in
        starts.into_iter().cartesian_product([("majority", 4), ("min", 2), ("max", 9)])
    {
        let network = "network = { order = 'any', delay = [1, 9] }";
        let settings =
            format!("options = {{ start = '{start}', rule = '{rule}' }}\n{network}\n{}", inputs([9, 4, 9, 2, 4]));
        let report = trial("gather", 5, &settings).assert_promises_kept();
        assert_eq!((decision(&report, 5), &report["messages"]["sent"]), (&json!(expected), &json!(5 * 4 + extra)));
    }
}

#[test]
fn flooding_takes_f_over_k_rounds_and_one_more() {
    for (f, k) in (0..5).cartesian_product(1..4) {
        let report = trial("flooding", 6, &format!("options = {{ f = {f}, k = {k} }}")).assert_promises_kept();
        let rounds = f / k + 1;
        assert_eq!((&report["rounds"], &report["messages"]["sent"]), (&json!(rounds), &json!(rounds * 6 * 5)));
    }
}

#[test]
fn approximate_takes_the_logarithm_of_range_over_epsilon_in_rounds() {
    for (range, epsilon, rounds) in [(16, 1.0, 4), (17, 1.0, 5), (1000, 0.001, 20), (1, 5.0, 1), (0, 0.1, 1)] {
        let settings = format!("options.epsilon = {epsilon}\n{}", inputs([0, 0, range, range]));
        assert_eq!(trial("approximate", 4, &settings).assert_promises_kept()["rounds"], rounds);
    }
}

#[test]
fn oral_messages_costs_what_its_recurrence_says() {
    fn cost(n: usize, m: usize) -> usize {
        (n - 1) * if m == 0 || n == 1 { 1 } else { 1 + cost(n - 1, m - 1) }
    }
    for (n, m) in [1, 2, 4, 7, 10].into_iter().cartesian_product(0..=3) {
        let report = trial("oral-messages", n, &format!("options.m = {m}")).assert_promises_kept();
        assert_eq!(report["messages"]["sent"], cost(n, m), "n = {n}, m = {m}");
    }
}

/// The paper's recursion: what each lieutenant takes the commander to have said.
/// A traitor tells odd ids 0 and even ids 1, and no majority counts as 0.
fn om(m: usize, commander: usize, order: usize, lieutenants: &[usize], traitors: &[usize]) -> Vec<usize> {
    let told = |id: usize| if traitors.contains(&commander) { 1 - id % 2 } else { order };
    let mut votes = lieutenants.iter().map(|&id| vec![told(id)]).collect_vec();
    for &relay in lieutenants.iter().filter(|_| m > 0) {
        let (places, others): (Vec<_>, Vec<_>) = lieutenants.iter().enumerate().filter(|(_, id)| **id != relay).unzip();
        for (place, verdict) in places.into_iter().zip(om(m - 1, relay, told(relay), &others, traitors)) {
            votes[place].push(verdict);
        }
    }
    votes.iter().map(|votes| usize::from(2 * votes.iter().sum::<usize>() > votes.len())).collect()
}

#[test]
fn oral_messages_decides_as_the_recursion_does_even_with_too_many_traitors() {
    let mut monkey = Monkey::new(1);
    for _ in 0..60 {
        let (n, m, order) = (2 + monkey.below(6), monkey.below(4), monkey.below(2));
        let traitors = (1..=n).filter(|_| monkey.one_in(3)).collect_vec();
        let lines = traitors.iter().map(|id| format!("process.p{id}.traitor = 'split'")).join("\n");
        let settings = format!("options = {{ m = {m}, values = [0, 1], default = 0 }}\n{}{lines}", inputs([order]));
        let mut run = trial("oral-messages", n, &settings);
        let (report, lieutenants) = (run.finish(), (2..=n).collect_vec());
        let expected = lieutenants.iter().zip(om(m, 1, order, &lieutenants, &traitors));
        for (&id, expected) in expected.filter(|(id, _)| !traitors.contains(id)) {
            assert_eq!(decision(&report, id), expected, "p{id} in\n{run}");
        }
    }
}

#[test]
fn a_lieutenant_shows_its_tree_and_folds_it_once_it_decides() {
    let mut run = trial("oral-messages", 4, "options.values = ['v', 'u']\nprocess.p3.traitor = 'flip'");
    let [commander, lieutenant] = [0, 1].map(|slot| run.lesson.setup.roster.at(slot));
    run.act("round");
    assert!(run.engine.in_flight().any(|message| run.engine.logged(message).label == "ORDER 3:1:u"));
    let early = run.engine.evidence(lieutenant).unwrap();
    assert_eq!((early.heard, early.verdict, &early.children[0].heard), (Some(Datum::text("v")), None, &None));
    run.finish();
    let node = |path: &str, value, children| {
        let value = Some(Datum::text(value));
        Evidence { path: path.into(), heard: value.clone(), verdict: value, children }
    };
    let tree = node("1", "v", vec![node("3:1", "u", vec![]), node("4:1", "v", vec![])]);
    assert_eq!([lieutenant, commander].map(|process| run.engine.evidence(process)), [Some(tree), None]);
}

#[test]
fn commit_broadcast_and_paxos_cost_what_they_say() {
    for n in 1..8 {
        let costs = [
            ("two-phase-commit", String::new(), 3 * (n - 1)),
            ("two-phase-commit", format!("process.p{n}.input = 'no'"), 3 * (n - 1)),
            ("atomic-broadcast", String::new(), n * n - 1),
            ("atomic-broadcast", "options.method = 'agreed'".into(), n * 3 * (n - 1)),
            ("paxos", "options.proposers = [1]".into(), 5 * n - 1),
        ];
        for (algorithm, settings, cost) in costs {
            let mut run = trial(algorithm, n, &settings);
            assert_eq!(run.assert_promises_kept()["messages"]["sent"], cost, "{run}");
        }
    }
}
