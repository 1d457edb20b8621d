//! `central` with `failover`: what it survives, and where it breaks.

use proptest::prelude::*;
use serde_json::{Value, json};

use crate::support::{Trial, seeded};

const FOUR: &str = "algorithm = 'central'
options = { failover = true }
topology = { processes = 4 }
workload = { hold = 'manual', requests = 0 }";

fn play(text: &str, actions: &[&str]) -> Trial {
    let mut trial = Trial::new(text);
    for action in actions {
        trial.act(action);
    }
    trial
}

/// p1 is inside and p2 is queued, at t=3, when these actions begin.
fn while_p1_is_inside(actions: &[&str]) -> Trial {
    play(FOUR, &[&["request p1", "request p2", "wait 3"], actions].concat())
}

fn coordinators(trial: &Trial) -> Vec<u32> {
    let engine = &trial.engine;
    let live = engine.setup().roster.iter().filter(|&process| engine.health().is_up(process));
    live.filter(|&process| engine.view(process).role == Some("coordinator")).map(|process| process.id().0).collect()
}

fn sent(report: &Value, kind: &str) -> u64 {
    report["messages"]["by_kind"][kind].as_u64().unwrap_or(0)
}

#[test]
fn the_new_coordinator_learns_who_is_inside_and_who_waits() {
    let mut trial = while_p1_is_inside(&["crash p4", "wait 300"]);
    assert_eq!(trial.report()["entries"], json!([1]));
    assert_eq!(trial.report()["processes"]["p3"]["queue"], json!([2]));
    assert_eq!(coordinators(&trial), [3]);
    trial.act("release p1").act("wait 10").act("release p2");
    assert_eq!(trial.assert_promises_kept()["entries"], json!([1, 2]));
}

#[test]
fn a_late_grant_from_the_old_coordinator_is_void() {
    let actions = ["request p1", "request p2", "wait 1", "delay p4->p1 REPLY 50", "crash p4", "wait 20"];
    let mut trial = play(FOUR, &actions);
    trial.act("release p1").act("wait 5").act("request p1").act("wait 100");
    assert_eq!(trial.report()["entries"], json!([1, 2]), "p1 waits again when the old REPLY comes");
}

#[test]
fn a_holder_that_crashes_is_passed_over() {
    for faults in [&["crash p1"][..], &["crash p1", "recover p1"]] {
        let mut trial = while_p1_is_inside(faults);
        assert_eq!(trial.assert_promises_kept()["entries"], json!([1, 2]));
        assert_eq!(coordinators(&trial), [4]);
    }
}

#[test]
fn an_old_coordinator_that_returns_asks_before_it_grants() {
    for absence in ["wait 0", "wait 50"] {
        let mut trial = while_p1_is_inside(&["crash p4", absence, "recover p4", "request p4", "wait 50"]);
        assert_eq!(trial.report()["entries"], json!([1]));
        assert_eq!(coordinators(&trial), [4]);
        trial.act("release p1").act("wait 5").act("release p2");
        assert_eq!(trial.assert_promises_kept()["entries"], json!([1, 2, 4]));
    }
}

#[test]
fn pings_run_only_while_someone_waits_and_a_long_wait_calls_no_election() {
    let mut trial = while_p1_is_inside(&["wait 5000"]);
    assert!(sent(&trial.report(), "PING") > 1000);
    assert_eq!(sent(&trial.report(), "ELECTION"), 0);
    trial.act("release p1").act("wait 5");
    assert_eq!(trial.engine.next_time(), None);
}

#[test]
fn a_false_alarm_that_the_coordinator_hears_of_is_harmless() {
    let trial = while_p1_is_inside(&["timeout p2 ping", "timeout p2 pong", "wait 50"]);
    assert!(sent(&trial.report(), "COORDINATOR") > 0);
    assert_eq!(trial.report()["entries"], json!([1]));
    assert_eq!(coordinators(&trial), [4]);
}

#[test]
fn a_partition_lets_two_in() {
    let mut trial = while_p1_is_inside(&["partition p1 p4 | p2 p3", "wait 50"]);
    assert_eq!(coordinators(&trial), [3, 4]);
    assert_eq!(trial.finish()["properties"]["mutual-exclusion"], "violated");
}

#[test]
fn an_early_time_out_lets_two_in() {
    // p2 pings at t=4 and calls at t=6; p3 calls at t=7 and announces at t=9; all answer at t=10.
    let mut trial = while_p1_is_inside(&["crash p4", "at 10 deliver p2->p3 STATUS", "timeout p3 status", "wait 1"]);
    assert_eq!(trial.finish()["properties"]["mutual-exclusion"], "violated");
}

#[derive(Clone, Debug)]
struct System {
    size: u32,
    text: String,
}

/// Any process may be the first coordinator, and all of them ask, it too.
fn systems() -> impl Strategy<Value = System> {
    let delays = (1..=3u32, 0..=5u32).prop_map(|(least, spread)| [least, least + spread]);
    let workload = (1..=4u32, 0..=60u32, 0..=40u32);
    (1..=8u32, 0..16u32, any::<bool>(), delays, workload, any::<u32>()).prop_map(
        |(size, pick, deny, delay, (requests, hold, think), seed)| {
            let coordinator = if pick < 8 { pick % size + 1 } else { size };
            let everyone = Vec::from_iter(1..=size);
            let text = format!(
                "algorithm = 'central'
seed = {seed}
options = {{ failover = true, deny = {deny}, coordinator = {coordinator} }}
topology = {{ processes = {size} }}
network = {{ delay = {delay:?} }}
workload = {{ requests = {requests}, requesters = {everyone:?}, hold = [0, {hold}], think = [0, {think}] }}"
            );
            System { size, text }
        },
    )
}

/// When a fault strikes. Blind chance would seldom hit the few ticks that a takeover lasts.
#[derive(Clone, Copy, Debug)]
enum Moment {
    AfterEvents(u32),
    InFlight(&'static str),
}

#[derive(Clone, Copy, Debug)]
enum Victim {
    Coordinator,
    Highest,
    Any(u32),
}

#[derive(Clone, Copy, Debug)]
struct Fault {
    moment: Moment,
    victim: Victim,
    /// One bit for each process that its last messages still reach.
    reaching: Option<u8>,
}

fn faults(victim: impl Strategy<Value = Victim>, most: usize) -> impl Strategy<Value = Vec<Fault>> {
    let kinds = prop::sample::select(&["REPLY", "RELEASE", "PING", "ELECTION", "OK", "COORDINATOR", "STATUS"][..]);
    let events = prop_oneof![0..3u32, 0..60u32];
    let moment = prop_oneof![events.prop_map(Moment::AfterEvents), kinds.prop_map(Moment::InFlight)];
    let fault = (moment, victim, any::<Option<u8>>());
    prop::collection::vec(fault.prop_map(|(moment, victim, reaching)| Fault { moment, victim, reaching }), 1..=most)
}

fn anyone() -> impl Strategy<Value = Victim> {
    prop_oneof![Just(Victim::Coordinator), Just(Victim::Highest), (0..8u32).prop_map(Victim::Any)]
}

fn run_until(trial: &mut Trial, moment: Moment) {
    const MOST_EVENTS: usize = 150;
    match moment {
        Moment::AfterEvents(0) => {}
        Moment::AfterEvents(events) => drop(trial.act(&format!("step {events}"))),
        Moment::InFlight(kind) => {
            for _ in 0..MOST_EVENTS {
                let engine = &trial.act("step").engine;
                if engine.next_time().is_none() || engine.in_flight().any(|message| engine.kind(message) == kind) {
                    break;
                }
            }
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum TheDead {
    StayDown,
    MayRecover,
}

fn strike(system: &System, faults: &[Fault], the_dead: TheDead) -> Trial {
    let mut trial = Trial::new(&system.text);
    let mut live = Vec::from_iter(1..=system.size);
    for fault in faults {
        run_until(&mut trial, fault.moment);
        let victim = match fault.victim {
            Victim::Coordinator => coordinators(&trial).pop().or(live.iter().copied().max()).unwrap_or(1),
            Victim::Highest => system.size,
            Victim::Any(pick) => pick % system.size + 1,
        };
        if live.contains(&victim) {
            live.retain(|&id| id != victim);
            trial.act(&format!("crash p{victim}{}", reaching(fault.reaching, system.size)));
        } else if the_dead == TheDead::MayRecover {
            live.push(victim);
            trial.act(&format!("recover p{victim}"));
            // It may have no request left, and one at this moment is the hardest case.
            if fault.reaching.is_some() {
                trial.act(&format!("request p{victim}"));
            }
        }
    }
    trial
}

fn reaching(bits: Option<u8>, size: u32) -> String {
    let Some(bits) = bits else { return String::new() };
    let reached: String = (1..=size).filter(|id| bits >> (id - 1) & 1 == 1).map(|id| format!(" p{id}")).collect();
    format!(" reaching{}", if reached.is_empty() { " none" } else { &reached })
}

/// Once everyone is served, the pings and the elections must stop too.
#[track_caller]
fn assert_survives(mut trial: Trial) {
    trial.act("wait 20000").assert_promises_kept();
    assert_eq!(trial.engine.next_time(), None, "{trial}");
    assert!(coordinators(&trial).len() <= 1, "{trial}");
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn without_a_crash_there_is_no_election_and_an_entry_costs_three_messages(system in systems()) {
        let report = Trial::new(&system.text).assert_promises_kept();
        let entries = report["entries"].as_array().map_or(0, Vec::len) as u64;
        let counts = ["REQUEST", "REPLY", "RELEASE", "ELECTION", "COORDINATOR"].map(|kind| sent(&report, kind));
        prop_assert_eq!(counts, [entries, entries, entries, 0, 0]);
    }

    #[test]
    fn it_survives_one_coordinator_after_another(system in systems(), faults in faults(Just(Victim::Coordinator), 4)) {
        assert_survives(strike(&system, &faults, TheDead::StayDown));
    }

    #[test]
    fn it_survives_the_crash_of_any_process(system in systems(), faults in faults(anyone(), 6)) {
        assert_survives(strike(&system, &faults, TheDead::StayDown));
    }

    #[test]
    fn it_survives_crashes_and_recoveries(system in systems(), faults in faults(anyone(), 16)) {
        assert_survives(strike(&system, &faults, TheDead::MayRecover));
    }
}
