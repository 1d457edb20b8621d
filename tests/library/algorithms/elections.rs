//! Bully and Chang-Roberts: their costs, the faults that they survive, and their judge.

use itertools::Itertools;
use proptest::collection::vec;
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::support::{Trial, seeded};
use jeton::lesson::{Lesson, Source};

/// Nobody calls an election unprompted.
fn election(algorithm: &str, ids: &[u64], more: &str) -> Trial {
    Trial::new(&format!("algorithm = '{algorithm}'\ntopology.processes = {ids:?}\nworkload.initiators = []\n{more}"))
}

fn rising(n: u64) -> Vec<u64> {
    (1..=n).collect()
}

fn call(trial: &mut Trial, callers: &[u64]) -> Value {
    callers.iter().for_each(|caller| _ = trial.act(&format!("elect p{caller}")));
    trial.assert_promises_kept()
}

fn counts<const N: usize>(report: &Value, kinds: [&str; N]) -> [u64; N] {
    kinds.map(|kind| report["messages"]["by_kind"][kind].as_u64().unwrap_or(0))
}

/// The leaders that live processes name, each once.
fn leaders(report: &Value) -> Value {
    let live = report["processes"].as_object().unwrap().values().filter(|process| process["up"] == true);
    live.map(|process| process["leader"].as_u64()).unique().collect()
}

fn network(seed: u32, longest: u64, order: &str) -> String {
    format!("seed = {seed}\nnetwork = {{ delay = [1, {longest}], order = '{order}' }}\n")
}

fn ring() -> impl Strategy<Value = Vec<u64>> {
    (1..=6u64).prop_flat_map(|n| Just(rising(n)).prop_shuffle())
}

fn order() -> impl Strategy<Value = &'static str> {
    prop_oneof![Just("fifo"), Just("any")]
}

#[test]
fn bully_costs_what_the_formulas_say() {
    const KINDS: [&str; 3] = ["ELECTION", "OK", "COORDINATOR"];
    for n in 2..=64 {
        let cost = |caller, more: &str| counts(&call(&mut election("bully", &rising(n), more), &[caller]), KINDS);
        let pairs = |count: u64| count * (count - 1) / 2;
        assert_eq!(cost(n, ""), [0, 0, n - 1], "the best of {n} calls");
        // The best has nobody to ask, so it announces itself for each ELECTION that it gets.
        assert_eq!(cost(1, ""), [pairs(n), pairs(n), (n - 1) * (n - 1)], "the worst of {n} calls");
        let dead = format!("process.p{n}.down = true\n");
        assert_eq!(cost(1, &dead), [pairs(n), pairs(n - 1), n - 2], "the best of {n} is dead");
        let noticed = format!("{dead}process.p{}.suspects = [{n}]", n - 1);
        assert_eq!(cost(n - 1, &noticed), [0, 0, n - 2], "the second of {n} knows it");
    }
}

#[test]
fn bully_with_256_processes_stays_within_the_default_limits() {
    let report = call(&mut election("bully", &rising(256), ""), &[1]);
    assert_eq!((leaders(&report), &report["messages"]["sent"]), (json!([256]), &json!(255 * 511)));
}

#[test]
fn bully_repairs_announcements_that_cross() {
    let mut trial = election("bully", &rising(3), "process.p3.down = true");
    trial.act("elect p2").act("wait 2").act("recover p3").act("deliver p3->p1").act("deliver p2->p1");
    assert_eq!(trial.report()["processes"]["p1"]["leader"], 2);
    assert_eq!(leaders(&trial.assert_promises_kept()), json!([3]));
}

#[test]
fn bully_waits_for_its_timeout_and_then_twice_as_long() {
    let mut trial = election("bully", &rising(3), "options.timeout = 5\nprocess.p3.down = true");
    trial.act("elect p1").act("wait 1").act("crash p2");
    // The OK comes at t=2. Then 10 ticks pass with no COORDINATOR, and 5 with no OK.
    assert_eq!(trial.assert_promises_kept()["outputs"], json!([{ "time": 17, "process": 1, "leader": 1 }]));
}

#[test]
fn chang_roberts_costs_what_the_formulas_say() {
    for n in 2..=64 {
        let (up, down) = (rising(n), rising(n).into_iter().rev().collect_vec());
        let cost = |ids: &[u64], callers: &[u64], more| {
            counts(&call(&mut election("chang-roberts", ids, more), callers), ["ELECTION", "ELECTED"])
        };
        assert_eq!(cost(&up, &[n], ""), [n, n], "the best of {n} calls");
        assert_eq!(cost(&up, &[1], ""), [2 * n - 1, n], "its successor calls");
        assert_eq!(cost(&up, &up, ""), [2 * n - 1, n], "all {n} call, in the best order");
        assert_eq!(cost(&down, &up, ""), [n * (n + 1) / 2, n], "all {n} call, in the worst order");
        // Each call travels to the best, which sends its id round, and then its announcement.
        let unflagged = cost(&up, &up, "options.participant = false");
        assert_eq!(unflagged, [n * (n - 1) / 2 + n * n, n * n], "all {n} call, with no flag");
    }
}

fn with_inputs(inputs: &[&str]) -> String {
    inputs.iter().zip(1..).map(|(input, id)| format!("process.p{id}.input = {input}\n")).collect()
}

#[test]
fn merit_comes_before_the_id() {
    let cases = [
        (["10", "9.5", "-3"], 1, 3),
        (["4", "4.0", "4"], 3, 1),
        (["8", "8", "2"], 2, 3),
        (["'b'", "'c'", "'a'"], 2, 3),
        (["9007199254740993", "9007199254740992", "9007199254740992"], 1, 2),
    ];
    for (inputs, highest, lowest) in cases {
        for (winner, expected) in [("highest", highest), ("lowest", lowest)] {
            let more = format!("options.winner = '{winner}'\n{}", with_inputs(&inputs));
            let report = call(&mut election("chang-roberts", &rising(3), &more), &[2]);
            assert_eq!(leaders(&report), json!([expected]), "{winner} of {inputs:?}");
        }
    }
}

#[test]
fn merits_that_rank_nobody_are_refused() {
    let cases: [(&[&str], _); 2] = [
        (&["1", "2"], "there is none for p3"),
        (&["1", "'much'", "3"], "p2's merit, \"much\", cannot be compared with p1's, 1"),
    ];
    for (inputs, complaint) in cases {
        let text = format!("algorithm = 'chang-roberts'\n{}", with_inputs(inputs));
        let error = Lesson::parse(Source::new("test", &text)).err().expect("it is refused").to_string();
        assert!(error.contains(complaint), "{error}");
    }
}

#[test]
fn a_ring_election_that_met_a_dead_process_goes_on_once_it_is_suspected() {
    let mut trial = election("chang-roberts", &[4, 1, 2, 3], "process.p2.down = true");
    trial.act("elect p4").act("wait 5").act("suspect p1 p2");
    assert_eq!(leaders(&call(&mut trial, &[1])), json!([4]));
}

#[test]
fn a_recovery_revives_an_election_whose_announcement_was_lost() {
    let mut trial = election("chang-roberts", &[4, 1, 2, 3], "");
    // ELECTED is lost at p2, so p3 still takes part. Then p1 calls, and its last message is no longer that ELECTED.
    trial.act("elect p4").act("wait 4").act("crash p2").act("wait 2").act("elect p1").act("recover p2");
    assert_eq!(leaders(&trial.assert_promises_kept()), json!([4]));
}

#[test]
fn an_id_with_no_live_owner_does_not_circle_for_ever() {
    for actions in [["crash p3", "suspect p2 p3"].as_slice(), &["corrupt p3->p1 id=9"]] {
        let mut trial = election("chang-roberts", &rising(3), "");
        trial.act("elect p3");
        actions.iter().for_each(|action| _ = trial.act(action));
        assert_eq!(leaders(&trial.finish()), json!([null]));
    }
}

/// The standing of `one-leader` and of `best-leader` once the run has ended.
fn verdicts(algorithm: &str, more: &str, actions: &[&str]) -> [Value; 2] {
    let mut trial = election(algorithm, &rising(3), more);
    actions.iter().for_each(|action| _ = trial.act(action));
    let report = trial.finish();
    ["one-leader", "best-leader"].map(|property| report["properties"][property].clone())
}

#[test]
fn each_property_can_fail() {
    let brief_rivals = ["elect p2", "timeout p2"];
    assert_eq!(verdicts("bully", "", &brief_rivals), ["violated", "holds"]);
    let rivals_at_rest = ["elect p2", "settle", "cut p3->p2", "recover p3"];
    assert_eq!(verdicts("bully", "process.p3.down = true", &rivals_at_rest), ["violated", "violated"]);
    let wrong_leader = ["suspect p2 p3", "elect p2"];
    assert_eq!(verdicts("bully", "", &wrong_leader), ["holds", "violated"]);
    let no_leader = ["elect p1", "drop p1->p2"];
    assert_eq!(verdicts("chang-roberts", "", &no_leader), ["holds", "violated"]);
}

#[test]
fn the_judge_excuses_what_no_algorithm_could_help() {
    let histories = [
        ["elect p1", "crash p1 reaching none"].as_slice(),
        &["elect p1", "settle", "recover p3"],
        &["elect p1", "settle", "crash p2"],
        &["elect p1", "settle", "crash p2", "recover p2", "crash p2"],
        &["elect p1", "settle", "recover p3", "crash p3 reaching p2", "wait 1", "crash p2"],
    ];
    for actions in histories {
        assert_eq!(verdicts("bully", "process.p3.down = true", actions), ["holds", "holds"], "{actions:?}");
    }
}

/// Some events, then one thing done to one process.
#[derive(Clone, Debug)]
struct Blow {
    after: u64,
    kind: u8,
    target: prop::sample::Index,
    reached: u8,
}

fn blows() -> impl Strategy<Value = Vec<Blow>> {
    let blow = (prop_oneof![0..3u64, 0..20u64], 0..5u8, any::<prop::sample::Index>(), any::<u8>());
    vec(blow.prop_map(|(after, kind, target, reached)| Blow { after, kind, target, reached }), 1..16)
}

impl Blow {
    fn pause(&self, trial: &mut Trial) {
        if self.after > 0 {
            trial.act(&format!("step {}", self.after));
        }
    }

    /// Calls an election, crashes or recovers, and keeps `down` up to date.
    fn strike(&self, trial: &mut Trial, ids: &[u64], down: &mut Vec<u64>) {
        self.pause(trial);
        let target = *self.target.get(ids);
        let reached = ids.iter().filter(|&id| self.reached >> id & 1 == 1).map(|id| format!("p{id}")).join(" ");
        let (action, ends_down) = match self.kind {
            _ if down.contains(&target) => (format!("recover p{target}"), false),
            0 | 1 => (format!("elect p{target}"), false),
            2 => (format!("crash p{target}"), true),
            3 if !reached.is_empty() => (format!("crash p{target} reaching {reached}"), true),
            _ => (format!("crash p{target} reaching none"), true),
        };
        trial.act(&action);
        down.retain(|&id| id != target);
        down.extend(ends_down.then_some(target));
    }
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn bully_survives_crashes_and_recoveries_at_any_moment(
        ids in ring(), seed: u32, longest in 1..9u64, order in order(), lowest: bool, blows in blows(),
    ) {
        let winner = if lowest { "lowest" } else { "highest" };
        let mut trial = election("bully", &ids, &format!("{}options.winner = '{winner}'", network(seed, longest, order)));
        let mut down = Vec::new();
        blows.iter().for_each(|blow| blow.strike(&mut trial, &ids, &mut down));
        trial.assert_promises_kept();
        // The judge excuses a dead leader, so see that one more call replaces it.
        let live = ids.iter().filter(|id| !down.contains(id)).sorted().collect_vec();
        if let Some(best) = if lowest { live.first() } else { live.last() } {
            let report = call(&mut trial, &[**blows[0].target.get(&live)]);
            prop_assert_eq!(leaders(&report), json!([best]), "{}", trial);
        }
    }

    #[test]
    fn chang_roberts_elects_the_best_whoever_calls_and_whenever(
        ids in ring(), seed: u32, longest in 1..20u64, order in order(), flag: bool, blows in blows(),
    ) {
        let more = format!("{}options.participant = {flag}", network(seed, longest, order));
        let mut trial = election("chang-roberts", &ids, &more);
        for blow in &blows {
            blow.pause(&mut trial);
            trial.act(&format!("elect p{}", blow.target.get(&ids)));
        }
        let report = trial.assert_promises_kept();
        prop_assert_eq!(leaders(&report), json!([ids.len()]), "{}", trial);
        let flags = report["processes"].as_object().unwrap().values().map(|process| &process["state"]["participant"]);
        prop_assert!(order == "any" || flags.into_iter().all(|flag| flag != true), "{}", trial);
    }

    #[test]
    fn chang_roberts_replaces_one_dead_leader_after_another(
        ids in ring(), seed: u32, longest in 1..20u64, flag: bool, callers in vec(any::<prop::sample::Index>(), 1..4),
    ) {
        let more = format!("{}options.participant = {flag}", network(seed, longest, "fifo"));
        let (mut trial, mut live) = (election("chang-roberts", &ids, &more), ids.clone());
        for best in rising(ids.len() as u64).into_iter().rev() {
            let report = call(&mut trial, &callers.iter().map(|caller| *caller.get(&live)).collect_vec());
            prop_assert_eq!(leaders(&report), json!([best]), "{}", trial);
            live.retain(|&id| id != best);
            trial.act(&format!("crash p{best}"));
            live.iter().for_each(|id| _ = trial.act(&format!("suspect p{id} p{best}")));
        }
    }

    #[test]
    fn chang_roberts_takes_back_a_skipped_process_at_any_moment(
        ids in ring(), seed: u32, longest in 1..20u64, flag: bool, blows in blows(), moment: prop::sample::Index,
    ) {
        let absent = *moment.get(&ids);
        let more = format!("{}options.participant = {flag}\nprocess.p{absent}.down = true", network(seed, longest, "fifo"));
        let mut trial = election("chang-roberts", &ids, &more);
        ids.iter().filter(|&&id| id != absent).for_each(|id| _ = trial.act(&format!("suspect p{id} p{absent}")));
        let mut down = vec![absent];
        blows.iter().for_each(|blow| Blow { kind: 0, ..blow.clone() }.strike(&mut trial, &ids, &mut down));
        down.iter().for_each(|id| _ = trial.act(&format!("recover p{id}")));
        prop_assert_eq!(leaders(&trial.assert_promises_kept()), json!([ids.len()]), "{}", trial);
    }

    #[test]
    fn chang_roberts_survives_crashes_at_any_moment_if_all_recover(
        ids in ring(), seed: u32, longest in 1..20u64, flag: bool, blows in blows(),
    ) {
        let more = format!("{}options.participant = {flag}", network(seed, longest, "fifo"));
        let (mut trial, mut down) = (election("chang-roberts", &ids, &more), Vec::new());
        blows.iter().for_each(|blow| blow.strike(&mut trial, &ids, &mut down));
        down.iter().for_each(|id| _ = trial.act(&format!("recover p{id}")));
        prop_assert_eq!(leaders(&trial.assert_promises_kept()), json!([ids.len()]), "{}", trial);
    }
}
