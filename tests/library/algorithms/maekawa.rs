//! Maekawa: its quorums, its cost, its deadlock, and the cure on every FIFO schedule.

use itertools::Itertools;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::Index;
use serde_json::json;

use crate::support::{Trial, lesson, seeded};
use jeton::engine::{Engine, Trace};
use jeton::lesson::{Lesson, Source};
use jeton::model::{Mask, PidSet};

const TRIANGLE: &str = "options.quorums = { p1 = [1, 2], p2 = [2, 3], p3 = [3, 1] }\n";
/// The projective plane of order 2, in which any two quorums share exactly one arbiter.
const PLANE: &str = "options.quorums = { p1 = [1, 2, 4], p2 = [2, 3, 5], p3 = [3, 4, 6], p4 = [4, 5, 7], \
                     p5 = [5, 6, 1], p6 = [6, 7, 2], p7 = [7, 1, 3] }\n";
/// Requesters that are not arbiters, and arbiters that have no quorum.
const APART: &str = "options.quorums = { p1 = [4, 5], p2 = [5, 6], p3 = [6, 4] }\n";

fn maekawa(n: usize, more: &str) -> String {
    format!("algorithm = 'maekawa'\ntopology.processes = {n}\n{more}")
}

fn systems() -> impl Strategy<Value = (usize, &'static str)> {
    prop_oneof![Just((3, TRIANGLE)), Just((7, PLANE)), Just((6, APART)), (1..=9usize, Just(""))]
}

#[test]
fn the_default_quorums_intersect_and_are_small_for_every_size() {
    for n in 1..=256 {
        let engine = Engine::new(lesson(&maekawa(n, "")).setup, Trace::default());
        let side = (1..).find(|side| side * side >= n).unwrap();
        let quorums: Vec<PidSet> = engine.setup().roster.iter().map(|p| engine.view(p).group.unwrap()).collect();
        for (owner, quorum) in engine.setup().roster.iter().zip(&quorums) {
            assert!(quorum.contains(owner) && quorum.len() < 2 * side, "{owner} of {n}");
            let members: Mask = quorum.iter().collect();
            let meets = |other: &PidSet| other.iter().any(|member| members.contains(member));
            assert!(quorums[..owner.slot()].iter().all(meets), "{owner} of {n}");
        }
    }
}

#[test]
fn an_entry_with_no_rival_costs_three_messages_for_each_arbiter() {
    for n in 2..=64usize {
        let mut trial = Trial::new(&maekawa(n, "workload.requests = 0"));
        (1..=n).for_each(|id| _ = trial.act(&format!("request p{id}")).act("settle"));
        // A line of k processes puts k(k-1) others into its members' quorums.
        let side = (1..).find(|side| side * side >= n).unwrap();
        let lines = (0..side).flat_map(|line| [n.saturating_sub(line * side).min(side), (n - line).div_ceil(side)]);
        let arbiters = n + lines.map(|k| k * k.saturating_sub(1)).sum::<usize>();
        let expected = json!({ "REQUEST": arbiters, "GRANT": arbiters, "RELEASE": arbiters });
        assert_eq!(trial.assert_promises_kept()["messages"]["by_kind"], expected, "{n} processes");
    }
}

#[test]
fn unsafe_quorums_are_refused() {
    let cases = [
        ("{ p1 = [1, 2], p2 = [2, 3], p3 = [3] }", "the quorums of p1 and p3 do not intersect"),
        ("{ p2 = [] }", "the quorum of p2 is empty"),
        ("{}", "no process has a quorum"),
    ];
    for (quorums, complaint) in cases {
        let text = maekawa(3, &format!("options.quorums = {quorums}"));
        let error = Lesson::parse(Source::new("test", &text)).err().expect("it is refused").to_string();
        assert!(error.contains(complaint), "{error}");
    }
}

#[test]
fn a_process_with_no_quorum_asks_only_when_told_to_and_then_asks_everyone() {
    let mut trial = Trial::new(&maekawa(6, APART));
    let before = trial.assert_promises_kept();
    assert_eq!(before["entries"], json!([1, 2, 3]));
    let after = trial.act("request p4").assert_promises_kept();
    assert_eq!(after["entries"], json!([1, 2, 3, 4]));
    assert_eq!(after["messages"]["by_kind"]["REQUEST"], 3 * 2 + 6);
}

#[test]
fn a_deadlock_is_told_as_its_cycle() {
    let cases = [
        (3, TRIANGLE, ["p1->p1", "p2->p2", "p3->p3"], "p1 → p2 → p3 → p1"),
        (6, APART, ["p1->p4", "p2->p5", "p3->p6"], "p1 → p5 → p2 → p6 → p3 → p4 → p1"),
    ];
    for (n, quorums, firsts, cycle) in cases {
        let mut trial = Trial::new(&maekawa(n, &format!("{quorums}options.resolve = false")));
        trial.act("wait 0");
        firsts.iter().for_each(|message| _ = trial.act(&format!("deliver {message}")));
        assert_eq!(trial.finish()["properties"]["progress"], "violated");
        assert_eq!(trial.engine.why_stuck()[0], format!("deadlock: each waits for the next in {cycle}"));
    }
}

#[test]
fn a_displaced_head_of_the_queue_is_told_that_it_failed() {
    let mut trial = Trial::new(&maekawa(4, "options.quorums = { p1 = [4], p2 = [4], p3 = [4] }"));
    trial.act("request p3").act("request p2").act("request p1").act("wait 2");
    let report = trial.report();
    assert_eq!(report["messages"]["by_kind"], json!({ "REQUEST": 3, "GRANT": 1, "INQUIRE": 1, "FAILED": 1 }));
    assert_eq!(report["processes"]["p2"]["state"]["failed"], true);
    assert_eq!(trial.assert_promises_kept()["entries"], json!([3, 1, 2]));
}

/// Each pick delivers from some channel, or has some process ask or leave.
fn follow(trial: &mut Trial, n: usize, picks: &[Index]) -> usize {
    let mut requests = 0;
    for pick in picks {
        let channels = trial.engine.in_flight().map(|message| (message.key.from, message.key.to));
        let channels = channels.unique().collect_vec();
        match pick.index(channels.len() + n).checked_sub(channels.len()) {
            Some(slot) if trial.attempt(&format!("request p{}", slot + 1)).is_ok() => requests += 1,
            Some(slot) => _ = trial.attempt(&format!("release p{}", slot + 1)),
            None => {
                let (from, to) = channels[pick.index(channels.len() + n)];
                trial.act(&format!("deliver {from}->{to}"));
            }
        }
    }
    requests
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn the_cure_serves_everyone_on_any_fifo_schedule((n, quorums) in systems(), picks in vec(any::<Index>(), 0..250)) {
        let mut trial = Trial::new(&maekawa(n, &format!("{quorums}workload.requests = 0")));
        let requests = follow(&mut trial, n, &picks);
        prop_assert_eq!(trial.assert_promises_kept()["entries"].as_array().unwrap().len(), requests);
    }

    #[test]
    fn the_cure_serves_everyone_under_heavy_load((n, quorums) in systems(), seed: u32, longest in 1..30u64) {
        let load = "workload = { requests = 4, hold = [0, 3], think = [0, 3] }";
        let mut trial = Trial::new(&maekawa(n, &format!("{quorums}seed = {seed}\nnetwork.delay = [1, {longest}]\n{load}")));
        let requesters = if quorums == APART { 3 } else { n };
        prop_assert_eq!(trial.assert_promises_kept()["entries"].as_array().unwrap().len(), 4 * requesters);
    }

    #[test]
    fn two_never_enter_despite_loss_reordering_and_a_crash(
        (n, quorums) in systems(), seed: u32, resolve: bool, moment in 1..200u64, victim: Index,
    ) {
        let network = "network = { delay = [1, 9], order = 'any', loss = 0.01 }\nworkload.requests = 3";
        let mut trial = Trial::new(&maekawa(n, &format!("{quorums}options.resolve = {resolve}\nseed = {seed}\n{network}")));
        trial.act(&format!("step {moment}")).act(&format!("crash p{}", victim.index(n) + 1));
        let report = trial.finish();
        prop_assert_eq!(&report["properties"]["mutual-exclusion"], "holds", "{}", trial);
        prop_assert_eq!(&report["properties"]["no-spurious-entry"], "holds", "{}", trial);
    }
}
