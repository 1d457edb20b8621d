//! The judge of mutual exclusion, the clocks, the diagnosis of a stuck run, and what each fault means.

use std::collections::BTreeMap;
use std::sync::Arc;

use itertools::Itertools;
use proptest::prelude::*;
use serde_json::json;

use super::support::{Trial, fact, lesson, seeded};
use jeton::check::Verdict;
use jeton::engine::{Causality, Command, Halt, Relation, Setup, Standing};
use jeton::model::{Datum, Fact, Judge, Mask, Problem, ProblemSpec, Property, Results, Roster, Spec, Violation};
use jeton::problems::mutex;

/// A run of three processes in which nothing happens but these actions, parted by semicolons.
#[track_caller]
fn after(algorithm: &str, settings: &str, actions: &str) -> Trial {
    let mut trial = Trial::new(&format!("algorithm = '{algorithm}'\n{settings}\n[[step]]\ndo = ['heal']"));
    actions.split(';').for_each(|action| _ = trial.act(action));
    trial
}

/// What a judge that is told these facts finds broken. `A` asks, `E` enters, `L` leaves and `C` crashes.
/// `A2<1` is a request that p1's happened before, and a small letter asks for another resource.
fn violations(facts: &str) -> Vec<Property> {
    let (setup, roster) = (lesson("algorithm = 'lamport'").setup, Roster::numbered(3));
    let mut judge = setup.problem.judge(&roster);
    let mut found = Vec::new();
    for word in facts.split(' ') {
        let mut named = word[1..].split('<').map(|id| roster.resolve(id).unwrap());
        let process = named.next().unwrap();
        let fact = match &word[..1] {
            "A" => fact("request", process, vec![], named.collect()),
            "a" => fact("request", process, vec![Datum::Nothing, Datum::text("other")], named.collect()),
            "E" => fact("enter", process, vec![], Mask::default()),
            "L" => fact("release", process, vec![], Mask::default()),
            _ => Fact::Crashed(process),
        };
        judge.observe(&fact, &mut found);
    }
    found.into_iter().chain(judge.debts()).map(|violation| violation.property).collect()
}

#[test]
fn each_property_breaks_alone() {
    assert_eq!(violations("A1 A2 E1 E2"), [mutex::MUTUAL_EXCLUSION]);
    assert_eq!(violations("E1"), [mutex::NO_SPURIOUS_ENTRY]);
    assert_eq!(violations("A1 E1 E1"), [mutex::NO_SPURIOUS_ENTRY]);
    assert_eq!(violations("A1 E1 L1 E1"), [mutex::NO_SPURIOUS_ENTRY]);
    assert_eq!(violations("A1 A2 E1 L1"), [mutex::PROGRESS]);
    assert_eq!(violations("A1 A2<1 E2 L2 E1"), [mutex::CAUSAL_ORDER]);
}

#[test]
fn the_judge_excuses_what_the_properties_allow() {
    let allowed = [
        ("one after the other", "A1 A2<1 E1 L1 E2"),
        ("concurrent requests in either order", "A1 A2 E2 L2 E1"),
        ("two resources at once, in either order", "A1 a2<1 E2 E1"),
        ("a crash inside counts as leaving", "A1 A2 E1 C1 E2"),
        ("the dead are owed nothing", "A1 C1"),
        ("an overtaken request that is never served", "A1 A2<1 E2 L2 C1 A1 E1"),
        ("the earlier request was served, and the next is concurrent", "A1 A2<1 E1 L1 A1 E2 L2 E1"),
    ];
    for (why, facts) in allowed {
        assert_eq!(violations(facts), [], "{why}");
    }
}

#[test]
fn a_safety_violation_stays_and_a_debt_is_pending_until_rest() {
    let mut trial = after("le-lann", "workload.hold = 9", "request p2; request p3; duplicate m1");
    assert_eq!(trial.report()["properties"]["progress"], "pending");
    let properties = trial.finish()["properties"].take();
    assert_eq!([&properties["mutual-exclusion"], &properties["progress"]], ["violated", "holds"]);
    let progress = |settings, actions| after("lamport", settings, actions).report()["properties"]["progress"].take();
    assert_eq!(progress("", "crash p3; request p1; settle"), "violated");
    assert_eq!(progress("workload.hold = 'manual'", "request p1; request p2; settle"), "pending");
}

#[test]
fn only_a_chain_of_messages_orders_two_requests() {
    for (link, standing) in [("tell p1->p2; deliver p1->p2", "violated"), ("event p2", "holds")] {
        let mut trial = after("central", "", &format!("request p1; delay m1 9; {link}; request p2"));
        let report = trial.finish();
        assert_eq!(report["entries"], json!([2, 1]));
        assert_eq!(report["properties"]["causal-order"], standing);
    }
}

/// An event's two clocks, by the textbook rules.
#[derive(Clone, Debug, Default, PartialEq)]
struct Clocks {
    lamport: u64,
    vector: [u32; 4],
}

impl Clocks {
    fn tick(&mut self, slot: usize, heard: &Clocks) {
        self.lamport = self.lamport.max(heard.lamport) + 1;
        self.vector = std::array::from_fn(|i| self.vector[i].max(heard.vector[i]) + u32::from(i == slot));
    }

    fn relation_to(&self, chosen: &Clocks) -> Relation {
        let is_within = |a: &Clocks, b: &Clocks| a.vector.iter().zip(b.vector).all(|(&a, b)| a <= b);
        match (is_within(self, chosen), is_within(chosen, self)) {
            (true, true) => Relation::Itself,
            (true, false) => Relation::Before,
            (false, true) => Relation::After,
            (false, false) => Relation::Concurrent,
        }
    }
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn clocks_and_causality_follow_the_textbook(moves in prop::collection::vec((0..8, 0..4usize, 0..60usize), 1..50)) {
        let mut timeline = lesson("algorithm = 'clocks'\ntopology.processes = 4\nnetwork.order = 'any'").timeline();
        let (mut clocks, mut flying) = (<[Clocks; 4]>::default(), BTreeMap::<usize, (usize, Clocks)>::new());
        // By record. Each action below writes one.
        let (mut events, mut numbered) = (Vec::new(), 0);
        for (choice, slot, pick) in moves {
            let message = flying.keys().nth(pick % flying.len().max(1)).copied();
            let (action, actor) = match (choice, message) {
                (0..=2, Some(number)) => {
                    let (to, carried) = flying.remove(&number).unwrap();
                    clocks[to].tick(to, &carried);
                    (format!("deliver m{number}"), Some(to))
                }
                (3, Some(number)) => {
                    numbered += 1;
                    flying.insert(numbered, flying[&number].clone());
                    (format!("duplicate m{number}"), None)
                }
                (4, _) => {
                    clocks[slot].tick(slot, &Clocks::default());
                    (format!("event p{}", slot + 1), Some(slot))
                }
                _ => {
                    clocks[slot].tick(slot, &Clocks::default());
                    numbered += 1;
                    flying.insert(numbered, (pick % 4, clocks[slot].clone()));
                    (format!("tell p{}->p{}", slot + 1, pick % 4 + 1), Some(slot))
                }
            };
            timeline.act(Command::parse(&action, timeline.engine().setup()).unwrap()).unwrap();
            events.push(actor.map(|slot| clocks[slot].clone()));
            let engine = timeline.engine();
            for (process, model) in engine.setup().roster.iter().zip(&clocks) {
                prop_assert_eq!((engine.lamport(process), engine.vector(process)), (model.lamport, &model.vector[..]));
            }
        }
        for (index, chosen) in events.iter().enumerate() {
            let causality = Causality::of(index, timeline.records(), 4);
            prop_assert_eq!(causality.is_some(), chosen.is_some());
            let Some((causality, chosen)) = causality.zip(chosen.as_ref()) else { continue };
            prop_assert_eq!(&causality.vector, &chosen.vector);
            for (index, other) in events.iter().enumerate() {
                prop_assert_eq!(causality.relation(index), other.as_ref().map(|other| other.relation_to(chosen)));
            }
        }
    }
}

#[test]
fn a_stuck_run_names_its_cause_first() {
    let cases = [
        ("ricart-agrawala", "", "at 4 crash p3; request p1", "p1 awaits OK from p3, which crashed at t=4"),
        ("lamport", "process.p2.down = true", "request p1", "p1 awaits REPLY from p2, which was down from the start"),
        ("ricart-agrawala", "", "request p1; wait 1; drop p2->p1", "OK from p2 to p1 was lost at t=1"),
        ("ricart-agrawala", "", "cut p1->p2; request p1", "REQUEST from p1 to p2 was lost at t=1: the link was cut"),
        ("central", "", "request p1; request p2; at 3 crash p1", "p3 awaits RELEASE from p1, which crashed at t=3"),
        ("central", "workload.hold = 'manual'", "request p1; request p2", "stays inside until `release p1`"),
        ("le-lann", "", "at 1 drop p2->p3; request p1", "p1 awaits TOKEN; TOKEN from p2 to p3 was lost at t=1"),
        ("chandy", "", "at 2 crash p1; request p2", "p2 awaits TOKEN; p1 had it when it crashed at t=2"),
        ("raymond", "", "crash p1; recover p1; request p2", "p1 had it when it crashed at t=0"),
        ("central", "", "request p1; request p2; at 1 crash p3; recover p3", "crashed at t=1 and came back"),
        ("ricart-agrawala", "options.tie-break = 'none'", "request p1; request p2", "p1 → p2 → p1"),
    ];
    for (algorithm, settings, actions, cause) in cases {
        let mut trial = after(algorithm, settings, actions);
        assert_eq!(trial.finish()["properties"]["progress"], "violated", "{trial}");
        let why = trial.engine.why_stuck();
        assert!(why[0].contains(cause), "{why:?} in\n{trial}");
    }
}

#[test]
fn a_diagnosis_blames_the_loss_of_the_last_token() {
    let actions = "request p2; duplicate m1; wait 1; crash p2; at 2 drop p3->p1; request p1; settle";
    let why = after("le-lann", "", actions).engine.why_stuck();
    assert!(why[0].contains("lost at t=2"), "{why:?}");
}

#[test]
fn a_token_that_never_existed_is_explained() {
    let why = after("le-lann", "process.p1.down = true", "request p2; settle").engine.why_stuck();
    assert!(why[0].contains("p1 was down from the start"), "{why:?}");
}

#[test]
fn a_diagnosis_does_not_blame_what_did_no_harm() {
    let actions = "crash p1; recover p1; request p1 stamp=5; request p2 stamp=5; settle";
    let why = after("ricart-agrawala", "options.tie-break = 'none'", actions).engine.why_stuck();
    assert!(why[0].contains("deadlock") && !why.concat().contains("crashed"), "{why:?}");
    let why =
        after("le-lann", "topology.processes = 5\nprocess.p5.down = true", "request p4; settle 1").engine.why_stuck();
    assert_eq!(why, ["p4 awaits TOKEN; it is on its way from p2 to p3"]);
}

#[test]
fn a_commit_that_nobody_started_says_so() {
    let why = after("two-phase-commit", "", "settle").engine.why_stuck();
    assert!(why[0].contains("`start p1`"), "{why:?}");
}

#[test]
fn a_wait_that_a_message_in_flight_will_end_is_blamed_on_nothing() {
    let why = |actions| after("ricart-agrawala", "", actions).engine.why_stuck().join("\n");
    assert!(!why("request p1; request p2; settle 0").contains("deadlock"));
    assert!(!why("request p1; wait 1; crash p2").contains("crashed"), "its OK is on its way");
}

/// How many messages each process has received once all have arrived, and how many were lost.
fn arrivals(settings: &str, actions: &str) -> ([u64; 3], u64) {
    let report = after("clocks", settings, actions).finish();
    let received = ["p1", "p2", "p3"].map(|process| report["processes"][process]["received"].as_u64().unwrap());
    (received, report["messages"]["lost"].as_u64().unwrap())
}

#[test]
fn each_fault_loses_the_messages_that_it_should() {
    let cases = [
        ("ALL", [2, 2, 2], 0),
        ("ALL; drop p1->p2", [2, 1, 2], 1),
        ("ALL; crash p1", [0, 2, 2], 2),
        ("ALL; crash p1 reaching p3", [0, 1, 2], 3),
        ("ALL; crash p1 reaching none", [0, 1, 1], 4),
        ("ALL; crash p1; recover p1", [2, 2, 2], 0),
        ("ALL; crash p1; at 1 recover p1", [0, 2, 2], 2),
        ("ALL; partition p1 | p2 p3", [0, 1, 1], 4),
        ("ALL; partition p1 | p2", [1, 1, 2], 2),
        ("ALL; cut p1->p2", [2, 1, 2], 1),
        ("partition p1 | p2 | p3; ALL; heal", [2, 2, 2], 0),
        ("omit p1 send; ALL", [2, 1, 1], 2),
        ("omit p1 receive p3; ALL", [1, 2, 2], 1),
        ("omit p1 both p2; ALL", [1, 1, 2], 2),
        ("ALL; omit p1 both; omit p1 none", [0, 1, 1], 4),
        ("omit p1 send; omit p1 receive; ALL", [0, 2, 2], 2),
        ("omit p1 both; omit p1 none; ALL", [2, 2, 2], 0),
        ("ALL; duplicate p1->p2", [2, 3, 2], 0),
    ];
    for (actions, received, lost) in cases {
        let spelled_out = actions.replace("ALL", "tell p1->p2,p3; tell p2->p1,p3; tell p3->p1,p2");
        assert_eq!(arrivals("", &spelled_out), (received, lost), "{actions}");
    }
}

/// The number and due time of each message in flight, in the order of arrival.
fn schedule(trial: &Trial) -> Vec<(u64, u64)> {
    trial.engine.in_flight().map(|message| (message.key.number, message.due)).collect()
}

#[test]
fn a_delay_counts_from_the_sending_and_holds_back_a_fifo_channel() {
    let actions = "at 1 tell p1->p2; tell p1->p2; tell p1->p3; at 2 delay m1 7";
    let fifo = after("clocks", "network.delay = 3", actions);
    assert_eq!(schedule(&fifo), [(3, 4), (1, 8), (2, 8)]);
    let any = after("clocks", "network = { delay = 3, order = 'any' }", actions);
    assert_eq!(schedule(&any), [(2, 4), (3, 4), (1, 8)]);
    let [overtook_in_order, overtook] = [fifo, any].map(|mut trial| trial.attempt("deliver m2"));
    assert!(matches!((overtook_in_order, overtook), (Err(Halt::Refused(_)), Ok(()))));
}

#[test]
fn a_copy_has_its_own_number_is_due_with_the_original_and_is_not_sent() {
    let mut trial = after("clocks", "", "tell p1->p2,p3; delay m1 5; duplicate m1");
    assert_eq!(schedule(&trial), [(2, 1), (1, 5), (3, 5)]);
    assert_eq!(trial.finish()["messages"], json!({ "sent": 2, "delivered": 3, "lost": 0, "by_kind": { "TELL": 2 } }));
}

#[test]
fn a_recovered_process_has_only_what_it_stored() {
    let report = after("chandy", "", "request p2; wait 2; request p3; wait 1; crash p2; recover p2").report();
    assert_eq!(report["processes"]["p2"]["state"], json!({ "number": 1, "f": null }));
    assert_eq!(report["processes"]["p2"]["queue"], json!([]));
}

#[test]
fn a_suspicion_lasts_until_the_suspect_is_heard_from() {
    let mut trial = after("clocks", "", "suspect p1 p2; suspect p1 p3; tell p2->p1");
    let suspects = |trial: &Trial| trial.engine.suspects(trial.lesson.setup.roster.first()).to_string();
    assert_eq!(suspects(&trial), "p2 and p3");
    assert_eq!(suspects(trial.act("settle")), "p3");
}

#[test]
fn corruption_rewrites_one_field_of_one_message() {
    let mut trial = after("lamport", "", "request p1; corrupt p1->p2 stamp=1 stamp=40");
    for refused in ["corrupt m1 stamp=soon", "corrupt m1 stamp=-1", "corrupt m1 colour=3"] {
        assert!(trial.attempt(refused).is_err(), "{refused}");
    }
    assert_eq!(labels(&trial), ["REQUEST 40", "REQUEST 1"]);
    let token = after("chandy", "", "request p2; wait 1; corrupt p1->p2 f=[1, 2, 3]");
    assert_eq!(labels(&token), ["TOKEN [1,2,3]"]);
}

#[test]
fn a_list_can_both_pick_a_message_and_replace_its_field() {
    let token = after("chandy", "", "request p2; wait 1; corrupt p1->p2 f=[0, 0, 0] f=[1, 2, 3]");
    assert_eq!(labels(&token), ["TOKEN [1,2,3]"]);
}

fn labels(trial: &Trial) -> Vec<String> {
    trial.engine.in_flight().map(|message| trial.engine.logged(message).label).collect()
}

#[test]
fn chance_faults_strike_at_their_rate_and_follow_the_seed() {
    let in_flight = |fault: &str, seed: u64| {
        let settings = format!("seed = {seed}\ntopology.processes = 41\nnetwork.{fault} = 0.25");
        labels(&after("lamport", &settings, &(1..=41).map(|id| format!("request p{id} stamp=100")).join(";")))
    };
    // Of 41 × 40 messages a quarter is 410, with a standard deviation of 17.5.
    let (sent, likely) = (1640, 340..480);
    assert!(likely.contains(&(sent - in_flight("loss", 1).len())));
    assert!(likely.contains(&(in_flight("duplication", 1).len() - sent)));
    let corrupted = in_flight("corruption", 1);
    assert!(likely.contains(&corrupted.iter().filter(|label| *label != "REQUEST 100").count()));
    assert_eq!(corrupted, in_flight("corruption", 1));
    assert_ne!(corrupted, in_flight("corruption", 2));
}

/// Objects when more than that many messages have been sent and not received.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Congestion {
    most: usize,
    in_flight: usize,
}

const LIGHT_TRAFFIC: Property = Property::new("light-traffic", "Few messages are in flight.");

impl Problem for Congestion {
    fn judge(&self, _: &Roster) -> Box<dyn Judge> {
        Box::new(self.clone())
    }
}

impl Results for Congestion {}

impl Judge for Congestion {
    fn observe(&mut self, fact: &Fact, violations: &mut Vec<Violation>) {
        match fact {
            Fact::Sent { .. } => self.in_flight += 1,
            Fact::Received { .. } => self.in_flight -= 1,
            Fact::Handled { .. } if self.in_flight > self.most => {
                violations.push(LIGHT_TRAFFIC.violation("jam".into()))
            }
            _ => {}
        }
    }

    fn debts(&self) -> Vec<Violation> {
        Vec::new()
    }

    fn is_owed(&self) -> bool {
        false
    }
}

#[test]
fn a_judge_that_asks_for_them_hears_of_sends_receipts_and_states_in_a_run_and_in_a_search() {
    // Each of three processes asks two others, and a request gives way to at most one answer.
    for (most, is_jammed) in [(5, true), (6, false)] {
        let mut lesson = lesson("algorithm = 'ricart-agrawala'");
        let problem = ProblemSpec { properties: &[LIGHT_TRAFFIC], sees_internals: true, ..mutex::SPEC };
        let spec = Spec { problem: Box::leak(Box::new(problem)), ..*lesson.setup.spec };
        let problem = Arc::new(Congestion { most, in_flight: 0 });
        lesson.setup = Arc::new(Setup { spec: Box::leak(Box::new(spec)), problem, ..Setup::clone(&lesson.setup) });
        lesson.scope.judged = vec![LIGHT_TRAFFIC];
        let mut engine = lesson.bare_start();
        let found = super::search::exhaust_from(&engine, &lesson.scope, 1, 100_000);
        assert_eq!(matches!(found.verdict, Verdict::Violated(_)), is_jammed);
        for action in ["request p1", "request p2", "request p3", "settle"] {
            engine.perform(&Command::parse(action, &lesson.setup).unwrap()).unwrap();
        }
        assert_eq!(matches!(engine.standing(LIGHT_TRAFFIC), Standing::Violated { .. }), is_jammed);
    }
}
