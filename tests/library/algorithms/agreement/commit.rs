//! Three-phase commit, and the other versions of two-phase commit.

use itertools::Itertools;

use super::bounds::{crash_while_sending, for_seeds, shake, some_of};
use super::{broken_by_search, decision, trial};

#[test]
fn each_costs_what_it_says() {
    for n in 1..8 {
        let veto = format!("process.p{n}.input = 'no'\n");
        let costs = [
            ("three-phase-commit", String::new(), 5),
            ("three-phase-commit", veto.clone(), 3),
            ("two-phase-commit", "options.acknowledge = true".into(), 4),
            ("two-phase-commit", veto + "options.acknowledge = true", 4),
            ("two-phase-commit", "options.ask-peers = true".into(), 3),
        ];
        for (algorithm, settings, each) in costs {
            let mut run = trial(algorithm, n, &settings);
            assert_eq!(run.assert_promises_kept()["messages"]["sent"], each * (n - 1), "{run}");
        }
    }
}

#[test]
fn the_survivors_of_three_phases_decide_whoever_crashes_and_comes_back() {
    for_seeds(600, |monkey, seed| {
        let n = 2 + monkey.below(5);
        let (veto, count) = (if monkey.one_in(6) { "process.p2.input = 'no'" } else { "" }, 1 + monkey.below(n));
        let mut run = trial("three-phase-commit", n, &format!("{seed}network.delay = [1, 4]\n{veto}"));
        // Coordinators in their turn are the hardest to lose.
        let victims = if monkey.one_in(2) { (1..=count).collect() } else { some_of(monkey, n, count) };
        run.act(&format!("step {}", 1 + monkey.below(3 * n)));
        for &id in &victims {
            run.act(&format!("step {}", monkey.below(2 * n))).act(&crash_while_sending(monkey, id, n));
        }
        for id in victims.into_iter().filter(|_| count == n || monkey.one_in(2)).collect_vec() {
            run.act(&format!("step {}", monkey.below(4))).act(&format!("recover p{id}"));
        }
        run.assert_promises_kept();
    });
}

#[test]
fn the_search_finds_what_three_phases_bear_and_what_they_do_not() {
    let cases = [
        (3, "crashes = 2", ""),
        (3, "crashes = 1, recoveries = 1", ""),
        (3, "duplicates = 1", ""),
        (3, "partitions = 1", "uniform-agreement"),
        (3, "early-timeouts = 2", "uniform-agreement"),
    ];
    for (n, faults, broken) in cases {
        assert_eq!(broken_by_search("three-phase-commit", n, &format!("faults = {{ {faults} }}")), broken, "{faults}");
    }
    assert_eq!(broken_by_search("two-phase-commit", 3, "faults.partitions = 1"), "termination");
}

#[test]
#[ignore = "a long sweep"]
fn three_phases_hold_under_more_crashes() {
    assert_eq!(broken_by_search("three-phase-commit", 4, "faults.crashes = 3"), "");
    assert_eq!(broken_by_search("three-phase-commit", 3, "faults = { crashes = 2, recoveries = 2 }"), "");
}

#[test]
fn two_phases_stay_safe_with_either_option_and_end_once_all_are_back() {
    for_seeds(200, |monkey, seed| {
        let (n, acknowledge, ask) = (2 + monkey.below(4), monkey.one_in(2), monkey.one_in(2));
        let options = format!("options = {{ acknowledge = {acknowledge}, ask-peers = {ask} }}");
        let mut run = trial("two-phase-commit", n, &format!("{seed}network.delay = [1, 4]\n{options}"));
        shake(&mut run, monkey, n);
        run.assert_promises_kept();
    });
}

#[test]
fn a_peer_helps_unless_it_is_in_doubt_too() {
    let p2_after = |actions: &str| {
        let mut run = trial("two-phase-commit", 3, "options.ask-peers = true\nworkload.initiators = []");
        actions.split(';').for_each(|action| _ = run.act(action));
        decision(&run.finish(), 2).as_str().map(str::to_string)
    };
    assert_eq!(p2_after("start p1;wait 2;crash p1 reaching p3").as_deref(), Some("commit"));
    assert_eq!(p2_after("start p1;crash p1 reaching p2").as_deref(), Some("abort"));
    assert_eq!(p2_after("start p1;wait 1;crash p1"), None);
}

#[test]
fn a_decision_that_is_not_acknowledged_is_repeated() {
    let mut run = trial("two-phase-commit", 3, "options.acknowledge = true");
    let report = run.act("wait 3").act("drop p3->p1 ACK").assert_promises_kept();
    assert_eq!(["DECISION", "ACK"].map(|kind| report["messages"]["by_kind"][kind].clone()), [3, 3]);
}
