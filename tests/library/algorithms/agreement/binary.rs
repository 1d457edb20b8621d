//! Consensus on one bit: the phase king, and Ben-Or.

use itertools::Itertools;

use super::bounds::{DISORDER, crash_while_sending, for_seeds, shake, some_of, traitors};
use super::{assert_refused, broken_by_search, decision, inputs, trial};
use crate::monkey::Monkey;

fn some_bits(monkey: &mut Monkey, n: usize) -> Vec<usize> {
    (0..n).map(|_| monkey.below(2)).collect()
}

#[test]
fn the_phase_king_costs_what_it_says() {
    for (n, f) in [1, 2, 5, 9].into_iter().cartesian_product(0..3) {
        let report = trial("phase-king", n, &format!("options.f = {f}")).assert_promises_kept();
        assert_eq!(report["messages"]["sent"], (f + 1) * (n + 1) * (n - 1), "n = {n}, f = {f}");
    }
}

/// The textbook's loop, by slot. A traitor tells odd ids 0 and even ids 1.
fn kings(mut preferences: Vec<usize>, f: usize, traitors: &[usize]) -> Vec<usize> {
    let n = preferences.len();
    let told =
        |from: usize, to: usize, truth| if traitors.contains(&(from + 1)) && from != to { to % 2 } else { truth };
    for king in 0..=f {
        let ones = (0..n).map(|to| (0..n).map(|from| told(from, to, preferences[from])).sum::<usize>()).collect_vec();
        let majority = |at: usize| usize::from(2 * ones[at] > n);
        let resists = |at: usize| 2 * ones[at].max(n - ones[at]) > n + 2 * f;
        preferences =
            (0..n).map(|at| if resists(at) { majority(at) } else { told(king, at, majority(king)) }).collect();
    }
    preferences
}

#[test]
fn the_phase_king_decides_as_the_textbook_does_even_with_too_many_traitors() {
    for_seeds(80, |monkey, _| {
        let (n, f) = (3 + monkey.below(5), monkey.below(3));
        let (bits, liars) = (some_bits(monkey, n), (1..=n).filter(|_| monkey.one_in(4)).collect_vec());
        let lines = liars.iter().map(|id| format!("process.p{id}.traitor = 'split'")).join("\n");
        let mut run = trial("phase-king", n, &format!("options.f = {f}\n{}{lines}", inputs(&bits)));
        let (report, expected) = (run.finish(), kings(bits, f, &liars));
        for id in (1..=n).filter(|id| !liars.contains(id)) {
            assert_eq!(decision(&report, id), expected[id - 1], "p{id} in\n{run}");
        }
    });
}

#[test]
fn the_phase_king_bears_f_traitors_among_more_than_4f() {
    for_seeds(100, |monkey, seed| {
        let f = 1 + monkey.below(2);
        let n = 4 * f + 1 + monkey.below(2);
        let settings = format!("{seed}options.f = {f}\n{}{}", inputs(some_bits(monkey, n)), traitors(monkey, n, f));
        trial("phase-king", n, &settings).assert_promises_kept();
    });
}

#[test]
fn the_search_finds_the_king_of_four_and_nothing_with_five() {
    let with = |n| broken_by_search("phase-king", n, &format!("faults.traitors = 1\n{}", inputs(vec![1; n])));
    assert!(with(4).contains("agreement"));
    assert_eq!(with(5), "");
}

#[test]
fn ben_or_decides_equal_inputs_in_one_round() {
    for (n, bit) in (1..8).cartesian_product(0..2) {
        let report = trial("ben-or", n, &inputs(vec![bit; n])).assert_promises_kept();
        assert_eq!(report["messages"]["sent"], 3 * n * (n - 1));
        assert!((1..=n).all(|id| decision(&report, id) == bit));
    }
}

#[test]
fn ben_or_agrees_and_ends_despite_disorder_and_f_crashes() {
    for_seeds(150, |monkey, seed| {
        let n = 2 + monkey.below(4);
        let f = monkey.below(n.div_ceil(2));
        let mut run = trial("ben-or", n, &format!("{seed}{DISORDER}options.f = {f}\n{}", inputs(some_bits(monkey, n))));
        for id in some_of(monkey, n, f) {
            run.act(&format!("step {}", monkey.below(3 * n * n))).act(&crash_while_sending(monkey, id, n));
        }
        assert_eq!(run.assert_promises_kept()["properties"]["termination"], "holds", "{run}");
    });
}

#[test]
fn ben_or_stays_safe_under_loss_and_recoveries() {
    for_seeds(60, |monkey, seed| {
        let mut run = trial("ben-or", 4, &format!("{seed}{DISORDER}network.loss = 0.1"));
        shake(&mut run, monkey, 4);
        run.assert_promises_kept();
    });
}

#[test]
fn no_schedule_or_coin_breaks_ben_or_but_a_lie_does() {
    assert_eq!(broken_by_search("ben-or", 3, "options.rounds = 1\nfaults.crashes = 1"), "");
    let lying = format!("options.rounds = 1\nprocess.p3.traitor = 'manual'\n{}", inputs([1, 1, 1]));
    assert!(broken_by_search("ben-or", 3, &lying).contains("validity"));
}

#[test]
#[ignore = "a long sweep"]
fn both_hold_for_every_input() {
    assert_eq!(broken_by_search("ben-or", 3, "check.inputs = [0, 1]\noptions.rounds = 1\nfaults.crashes = 1"), "");
    for (bits, id) in (0..32).cartesian_product(1..=5) {
        let settings = format!("process.p{id}.traitor = 'manual'\n{}", inputs((0..5).map(|place| bits >> place & 1)));
        assert_eq!(broken_by_search("phase-king", 5, &settings), "");
    }
}

#[test]
fn what_they_cannot_take_is_refused() {
    assert_refused("algorithm = 'phase-king'\nprocess.p2.input = 2", "write 0 or 1");
    assert_refused("algorithm = 'ben-or'\nprocess.p2.input = 'red'", "write 0 or 1");
    assert_refused("algorithm = 'ben-or'\ntopology.processes = 4\noptions.f = 2", "at least 5 processes");
}
