//! The token ring's remedies: what each survives, and where each breaks.

use itertools::Itertools;
use proptest::prelude::*;
use serde_json::json;

use crate::support::{Trial, seeded};
use jeton::model::{Pid, TOKEN};

const ACKNOWLEDGE: &str = "acknowledge = true";
const MONITOR: &str = "monitor = true";
const BOTH: &str = "acknowledge = true, monitor = true";

fn scripted(options: &str, processes: usize) -> Trial {
    Trial::new(&format!(
        "algorithm = 'le-lann'\noptions = {{ {options} }}\ntopology.processes = {processes}\nworkload.requests = 0"
    ))
}

fn play(trial: &mut Trial, actions: &[&str]) {
    actions.iter().for_each(|action| _ = trial.act(action));
}

/// A ring in any id order, with drawn delays. Some stays inside outlast every time-out.
#[derive(Clone, Debug)]
struct Ring {
    ids: Vec<u64>,
    longest_delay: u64,
    seed: u32,
    has_long_stays: bool,
}

fn rings() -> impl Strategy<Value = Ring> {
    let ids = (1..=8u64).prop_flat_map(|n| Just(Vec::from_iter(1..=n)).prop_shuffle());
    (ids, 1..=6u64, any::<u32>(), prop::bool::weighted(0.2))
        .prop_map(|(ids, longest_delay, seed, has_long_stays)| Ring { ids, longest_delay, seed, has_long_stays })
}

/// For each fault: how many events come before it, and which victim it picks.
fn moments(most: usize) -> impl Strategy<Value = Vec<(usize, usize)>> {
    prop::collection::vec((prop_oneof![0..6usize, 0..120usize], 0..840usize), 1..=most)
}

impl Ring {
    fn lap(&self) -> u64 {
        self.ids.len() as u64 * self.longest_delay
    }

    fn start(&self, options: &str) -> Trial {
        let Ring { ids, longest_delay, seed, .. } = self;
        // Only the monitor needs FIFO.
        let order = if options == ACKNOWLEDGE && seed % 2 == 0 { "any" } else { "fifo" };
        let (hold, think) = (if self.has_long_stays { 6 * self.lap() } else { 3 }, 6 * self.lap());
        Trial::new(&format!(
            "algorithm = 'le-lann'\nseed = {seed}\noptions = {{ {options} }}\ntopology.processes = {ids:?}\n\
             network = {{ delay = [1, {longest_delay}], order = '{order}' }}\n\
             workload = {{ requests = 2, hold = [1, {hold}], think = [0, {think}] }}"
        ))
    }

    /// Everyone alive asks once more after the last fault, and must be served.
    fn assert_recovers(&self, trial: &mut Trial) {
        for process in live(trial) {
            // Refused only if it is already waiting or inside.
            _ = trial.attempt(&format!("request {process}"));
        }
        let deadline = trial.engine.now() + 400 * self.lap();
        while trial.engine.judge().is_owed() || tokens(trial) == 0 && !live(trial).is_empty() {
            assert!(trial.engine.now() < deadline && trial.engine.next_time().is_some(), "no progress in\n{trial}");
            advance(trial, 1);
        }
        trial.assert_promises_kept();
    }
}

fn live(trial: &Trial) -> Vec<Pid> {
    trial.lesson.setup.roster.iter().filter(|&process| trial.engine.health().is_up(process)).collect()
}

fn holders(trial: &Trial) -> Vec<Pid> {
    live(trial).into_iter().filter(|&process| trial.engine.view(process).has_token).collect()
}

fn monitors(trial: &Trial) -> Vec<Pid> {
    live(trial).into_iter().filter(|&process| trial.engine.view(process).role == Some("monitor")).collect()
}

fn in_flight(trial: &Trial, kind: &str) -> Vec<String> {
    let messages = trial.engine.in_flight().filter(|message| trial.engine.kind(message) == kind);
    messages.map(|message| format!("m{}", message.key.number)).collect()
}

fn tokens(trial: &Trial) -> usize {
    holders(trial).len() + in_flight(trial, TOKEN).len()
}

/// A second token is caught as it is made, whether or not it ever lets two in.
fn advance(trial: &mut Trial, events: usize) {
    for _ in 0..events {
        trial.act("step");
        assert!(tokens(trial) <= 1, "a second token in\n{trial}");
    }
}

fn strike(trial: &mut Trial, verb: &str, victims: &[impl std::fmt::Display], pick: usize) {
    if !victims.is_empty() {
        trial.act(&format!("{verb} {}", victims[pick % victims.len()]));
    }
}

fn recover_someone(trial: &mut Trial, pick: usize) {
    let dead = trial.lesson.setup.roster.iter().filter(|&process| !trial.engine.health().is_up(process)).collect_vec();
    strike(trial, "recover", &dead, pick);
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn without_faults_there_is_always_exactly_one_token(
        ring in rings(),
        options in prop::sample::select(&[ACKNOWLEDGE, MONITOR, BOTH][..]),
    ) {
        let mut trial = ring.start(options);
        for _ in 0..300 {
            prop_assert_eq!(tokens(&trial), 1, "{}", trial);
            trial.act("step");
        }
        let report = trial.assert_promises_kept();
        prop_assert_eq!(report["entries"].as_array().unwrap().len(), 2 * ring.ids.len());
    }

    #[test]
    fn acknowledgements_survive_lost_tokens_and_crashes_of_those_without_it(ring in rings(), faults in moments(6)) {
        let mut trial = ring.start(ACKNOWLEDGE);
        for (events, pick) in faults {
            advance(&mut trial, events);
            let is_bystander = |process: &Pid| {
                let view = trial.engine.view(*process);
                !view.has_token && view.awaits.iter().all(|wait| wait.kind != "ACK")
            };
            let (bystanders, token) = (live(&trial).into_iter().filter(is_bystander).collect_vec(), in_flight(&trial, TOKEN));
            match pick % 4 {
                0 => strike(&mut trial, "drop", &token, 0),
                1 => recover_someone(&mut trial, pick / 4),
                _ => strike(&mut trial, "crash", &bystanders, pick / 4),
            }
        }
        ring.assert_recovers(&mut trial);
    }

    #[test]
    fn a_monitor_survives_lost_tokens_and_any_crash_or_recovery(
        ring in rings(),
        options in prop::sample::select(&[MONITOR, BOTH][..]),
        faults in moments(8),
    ) {
        let mut trial = ring.start(options);
        for (events, pick) in faults {
            advance(&mut trial, events);
            let (token, holders, monitors, live) = (in_flight(&trial, TOKEN), holders(&trial), monitors(&trial), live(&trial));
            match pick % 7 {
                0 => strike(&mut trial, "drop", &token, 0),
                1 => strike(&mut trial, "crash", &holders, 0),
                2 => strike(&mut trial, "crash", &monitors, 0),
                3 | 4 => strike(&mut trial, "crash", &live, pick / 7),
                _ => recover_someone(&mut trial, pick / 7),
            }
        }
        ring.assert_recovers(&mut trial);
    }

    #[test]
    fn a_monitor_survives_a_lost_probe_or_election(
        ring in rings(),
        options in prop::sample::select(&[MONITOR, BOTH][..]),
        (before, after) in (0..200usize, 0..100usize),
    ) {
        let mut trial = ring.start(options);
        advance(&mut trial, before);
        loop {
            let victims = [in_flight(&trial, "PROBE"), in_flight(&trial, "ELECTION")].concat();
            if !victims.is_empty() {
                break strike(&mut trial, "drop", &victims, after);
            }
            advance(&mut trial, 1);
        }
        advance(&mut trial, after);
        let token = in_flight(&trial, TOKEN);
        strike(&mut trial, "drop", &token, 0);
        ring.assert_recovers(&mut trial);
    }

    #[test]
    fn an_election_called_too_early_makes_no_second_token(
        ring in rings(),
        options in prop::sample::select(&[MONITOR, BOTH][..]),
        faults in moments(8),
    ) {
        let mut trial = ring.start(options);
        for (events, pick) in faults {
            advance(&mut trial, events);
            let (process, token) = (ring.ids[pick / 4 % ring.ids.len()], in_flight(&trial, TOKEN));
            // Refused if that timer is not running.
            match pick % 4 {
                0 => strike(&mut trial, "drop", &token, 0),
                1 => _ = trial.attempt(&format!("timeout p{process} probe")),
                _ => _ = trial.attempt(&format!("timeout p{process} silence")),
            }
        }
        ring.assert_recovers(&mut trial);
    }

    #[test]
    fn the_highest_survivor_is_elected_and_everyone_learns_it(ring in rings(), events in 0..100usize) {
        let (mut trial, highest) = (ring.start(MONITOR), ring.ids.len());
        advance(&mut trial, events);
        let report = trial.act(&format!("crash p{highest}")).act(&format!("wait {}", 20 * ring.lap())).report();
        for process in live(&trial) {
            prop_assert_eq!(&report["processes"][process.to_string()]["state"]["monitor"], &json!(highest - 1));
        }
        prop_assert_eq!(monitors(&trial).len(), usize::from(highest > 1));
    }
}

#[test]
fn the_monitor_replaces_a_dropped_token() {
    let mut trial = scripted(MONITOR, 3);
    play(&mut trial, &["request p2", "drop p1->p2 TOKEN"]);
    assert_eq!(trial.assert_promises_kept()["entries"], json!([2]));
}

#[test]
fn a_successor_that_is_down_is_skipped() {
    let text = "algorithm = 'le-lann'\noptions.acknowledge = true\ntopology.processes = 4\nprocess.p3.down = true";
    let report = Trial::new(&format!("{text}\nworkload.requests = 0")).act("request p4").assert_promises_kept();
    // One hop to p2, a round trip of silence from p3, one hop to p4.
    assert_eq!(report["outputs"], json!([{ "time": 4, "process": 4, "enter": true }]));
}

#[test]
fn acknowledgements_alone_do_not_survive_the_holders_crash() {
    let mut trial = scripted(ACKNOWLEDGE, 3);
    play(&mut trial, &["request p2", "request p3", "wait 1", "crash p2"]);
    assert_eq!(trial.finish()["properties"]["progress"], "violated");
}

#[test]
fn a_lost_ack_lets_two_in() {
    for options in [ACKNOWLEDGE, BOTH] {
        let mut trial = scripted(options, 3);
        play(&mut trial, &["request p2", "request p3", "wait 1", "drop p2->p1 ACK"]);
        assert_eq!(trial.finish()["properties"]["mutual-exclusion"], "violated", "{options}");
    }
}

#[test]
fn a_trailing_probe_lets_two_in_only_under_the_literal_rule() {
    for (literal, verdict, tokens_left) in [(true, "violated", 2), (false, "holds", 1)] {
        let mut trial = scripted(&format!("{MONITOR}, literal = {literal}"), 3);
        // p3 is elected after five hops, and its probe takes three more.
        play(&mut trial, &["wait 8", "request p1", "request p2"]);
        assert_eq!(tokens(&trial), tokens_left);
        assert_eq!(trial.finish()["properties"]["mutual-exclusion"], verdict);
    }
}

#[test]
fn a_probe_that_is_sent_twice_does_not_answer_for_the_next() {
    let mut trial = scripted(MONITOR, 3);
    let deliver =
        |trial: &mut Trial, hops: &str| hops.split(' ').for_each(|hop| _ = trial.act(&format!("deliver {hop}")));
    play(&mut trial, &["request p1", "request p2"]);
    // p3 is elected, and its first probe goes round. Only p2's ALIVE to p1 is left in flight.
    deliver(&mut trial, "1->2 1->2 2->1 2->3 3->2 3->1 1->2 1->3 2->1 2->3 3->2 3->1 1->2 1->3 2->3 3->2");
    play(&mut trial, &["release p2", "timeout p3 probe"]);
    // The second probe waits at p1, unmarked, and the token catches up with it there.
    deliver(&mut trial, "2->3 3->1 1->3 3->1");
    play(&mut trial, &["crash p2 reaching none", "timeout p1 alive"]);
    deliver(&mut trial, "1->3");
    assert!(trial.attempt("timeout p3 probe").is_err(), "the second probe is still out in\n{trial}");
    advance(&mut trial, 50);
}

#[test]
fn a_holder_may_stay_inside_through_many_probes_and_a_change_of_monitor() {
    for options in [MONITOR, BOTH] {
        let mut trial = Trial::new(&format!(
            "algorithm = 'le-lann'\noptions = {{ {options} }}\ntopology.processes = 4\n\
             workload = {{ requests = 0, hold = 'manual' }}"
        ));
        play(&mut trial, &["request p2", "request p3", "wait 200", "crash p4", "wait 200"]);
        assert_eq!((tokens(&trial), &trial.report()["entries"]), (1, &json!([2])));
        assert_eq!(trial.act("release p2").assert_promises_kept()["entries"], json!([2, 3]));
    }
}

#[test]
fn without_a_remedy_only_the_token_is_sent() {
    assert_eq!(scripted("", 5).act("wait 20").report()["messages"]["by_kind"], json!({ "TOKEN": 21 }));
}

#[test]
fn the_remedies_cost_what_the_formulas_say() {
    for n in 2..=64 {
        let sent =
            |options, ticks| scripted(options, n).act(&format!("wait {ticks}")).report()["messages"]["by_kind"].take();
        assert_eq!(sent(ACKNOWLEDGE, n), json!({ "TOKEN": n + 1, "ACK": n }), "one lap of {n}");
        // The election takes 2n-1 hops, as at worst for one caller, and the first probe n more.
        let (election, ticks) = (2 * n - 1, 3 * n - 1);
        let expected = json!({ "TOKEN": ticks + 1, "ELECTION": election, "PROBE": n, "ALIVE": election + n });
        assert_eq!(sent(MONITOR, ticks), expected, "one probe round {n}");
    }
}
