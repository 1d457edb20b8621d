//! Each algorithm under the faults that it claims to survive, and under one more.

use itertools::Itertools;

use super::{decision, inputs, trial};
use crate::monkey::Monkey;
use crate::support::Trial;

pub const DISORDER: &str = "network.order = 'any'\nnetwork.delay = [1, 6]\nnetwork.duplication = 0.2\n";

/// Runs the check with each of many seeds, given also as a line of a lesson.
pub fn for_seeds(seeds: u64, check: impl Fn(&mut Monkey, &str)) {
    (0..seeds).for_each(|seed| check(&mut Monkey::new(seed), &format!("seed = {seed}\n")));
}

/// That many different ids out of 1 to n.
pub fn some_of(monkey: &mut Monkey, n: usize, count: usize) -> Vec<usize> {
    std::iter::repeat_with(|| 1 + monkey.below(n)).unique().take(count).collect()
}

pub fn crash_while_sending(monkey: &mut Monkey, id: usize, n: usize) -> String {
    let reached = (1..=n).filter(|_| monkey.one_in(3)).map(|id| format!("p{id}")).join(" ");
    format!("crash p{id} reaching {}", if reached.is_empty() { "none" } else { &reached })
}

pub fn traitors(monkey: &mut Monkey, n: usize, count: usize) -> String {
    let ids = some_of(monkey, n, count);
    let line = |id| format!("process.p{id}.traitor = '{}'\n", monkey.pick(&["silent", "flip", "split", "random"]));
    ids.into_iter().map(line).collect()
}

/// Crashes, recoveries, early time-outs and steps. At the end everyone is up.
pub fn shake(run: &mut Trial, monkey: &mut Monkey, n: usize) {
    for _ in 0..30 {
        let id = 1 + monkey.below(n);
        let action = match monkey.below(12) {
            0 => crash_while_sending(monkey, id, n),
            1..=3 => format!("recover p{id}"),
            4 | 5 => format!("timeout p{id}"),
            _ => format!("step {}", 1 + monkey.below(2 * n)),
        };
        // Many are impossible at that moment.
        _ = run.attempt(&action);
    }
    (1..=n).for_each(|id| _ = run.attempt(&format!("recover p{id}")));
}

#[track_caller]
fn assert_breaks(mut run: Trial, actions: &str, property: &str) {
    actions.split(';').for_each(|action| _ = run.act(action));
    assert_eq!(run.finish()["properties"][property], "violated", "{run}");
}

#[test]
fn gather_bears_disorder_and_copies_but_no_crash() {
    for_seeds(60, |monkey, seed| {
        let start = monkey.pick(&["together", "initiator", "first-message"]);
        trial("gather", 1 + monkey.below(6), &format!("{seed}{DISORDER}options.start = '{start}'"))
            .assert_promises_kept();
    });
    assert_breaks(trial("gather", 4, ""), "crash p4 reaching p1 p2", "termination");
}

#[test]
fn flooding_bears_f_crashes_at_any_moment() {
    for_seeds(400, |monkey, _| {
        let (f, k, early) = (1 + monkey.below(4), monkey.pick(&[1, 1, 2]), monkey.one_in(2));
        let n = f + 1 + monkey.below(3);
        let mut run = trial("flooding", n, &format!("options = {{ f = {f}, k = {k}, early = {early} }}"));
        // Low ids hold the values that matter.
        for id in some_of(monkey, f + 1, f) {
            run.act(&crash_while_sending(monkey, id, n));
            run.act(&monkey.pick(&["round".to_string(), "round".to_string(), format!("step {n}")]));
        }
        run.assert_promises_kept();
    });
}

#[test]
fn a_chain_of_crashes_defeats_flooding_with_one_round_too_few_and_no_sooner() {
    for f in 1..6 {
        let chain = (1..=f).map(|id| format!("crash p{id} reaching p{}; round", id + 1)).join(";");
        let flooding = |rounds| trial("flooding", f + 2, &format!("options = {{ f = {f}, rounds = {rounds} }}"));
        assert_breaks(flooding(f), &chain, "agreement");
        let mut enough = flooding(f + 1);
        chain.split(';').for_each(|action| _ = enough.act(action));
        assert_eq!(decision(&enough.assert_promises_kept(), f + 2), 1);
    }
    let two_chains = "crash p1 reaching p3; crash p2 reaching p4";
    assert_breaks(trial("flooding", 5, "options = { f = 1, k = 2 }"), two_chains, "agreement");
}

#[test]
fn approximate_bears_f_traitors_among_3f_and_one() {
    for_seeds(100, |monkey, seed| {
        let f = 1 + monkey.below(2);
        let n = 3 * f + 1 + monkey.below(2);
        let readings = inputs((0..n).map(|_| monkey.below(2000) as f64 / 10.0 - 100.0));
        let settings = format!("{seed}options = {{ f = {f}, epsilon = 0.3 }}\n{readings}{}", traitors(monkey, n, f));
        trial("approximate", n, &settings).assert_promises_kept();
    });
    assert_breaks(trial("approximate", 3, ""), "traitor p3 split", "agreement");
    assert_breaks(trial("approximate", 4, ""), "traitor p3 flip; traitor p4 flip", "validity");
}

#[test]
fn oral_messages_bears_m_traitors_among_3m_and_one() {
    for_seeds(100, |monkey, seed| {
        let m = 1 + monkey.below(2);
        let n = 3 * m + 1 + monkey.below(2);
        let (values, default) = monkey.pick(&[("'a', 'b'", "'b'"), ("'a', 'b', 'c'", "'none of them'")]);
        let options = format!("options = {{ m = {m}, values = [{values}], default = {default} }}");
        trial("oral-messages", n, &format!("{seed}{options}\n{}", traitors(monkey, n, m))).assert_promises_kept();
    });
    assert_breaks(trial("oral-messages", 3, ""), "traitor p3 flip", "obedience");
    assert_breaks(trial("oral-messages", 6, "options.m = 2"), "traitor p5 flip; traitor p6 flip", "obedience");
    assert_breaks(trial("oral-messages", 7, ""), "traitor p1 split; traitor p7 split", "agreement");
}

#[test]
fn two_phase_commit_is_always_safe_and_ends_if_all_recover() {
    for_seeds(400, |monkey, seed| {
        let (n, loss) = (2 + monkey.below(3), monkey.pick(&[0.0, 0.2]));
        let votes = inputs((0..n).map(|_| if monkey.one_in(8) { "'no'" } else { "'yes'" }));
        let mut run = trial("two-phase-commit", n, &format!("{seed}{DISORDER}network.loss = {loss}\n{votes}"));
        shake(&mut run, monkey, n);
        let standings = run.finish()["properties"].clone();
        let owed =
            ["uniform-agreement", "validity", "integrity"].into_iter().chain((loss == 0.0).then_some("termination"));
        owed.for_each(|property| assert_eq!(standings[property], "holds", "{property} in\n{run}"));
    });
    assert_breaks(trial("two-phase-commit", 3, ""), "wait 1; crash p1", "termination");
    assert_breaks(trial("two-phase-commit", 3, ""), "wait 2; corrupt p1->p2 value=abort", "uniform-agreement");
}

#[test]
fn atomic_broadcast_bears_disorder_and_copies_but_no_crash() {
    for_seeds(300, |monkey, seed| {
        let (n, method) = (2 + monkey.below(3), monkey.pick(&["sequencer", "agreed", "agreed"]));
        let slow_link = "network.links = [{ between = [1, 2], delay = [1, 40] }]";
        let workload = "workload = { broadcasts = 3, think = [0, 20] }";
        let settings = format!("{seed}{DISORDER}{slow_link}\n{workload}\noptions.method = '{method}'");
        let report = trial("atomic-broadcast", n, &settings).assert_promises_kept();
        let orders = report["processes"].as_object().unwrap().values().map(|process| &process["delivered"]);
        assert_eq!(orders.dedup().map(|order| order.as_array().unwrap().len()).collect_vec(), [3 * n]);
    });
    assert_breaks(trial("atomic-broadcast", 3, ""), "crash p1", "delivery");
    assert_breaks(trial("atomic-broadcast", 3, "options.method = 'agreed'"), "crash p3", "delivery");
    assert_breaks(trial("atomic-broadcast", 3, "options.method = 'none'"), "settle", "total-order");
}

#[test]
fn paxos_is_safe_under_all_but_lies() {
    let decided = std::cell::Cell::new(0);
    for_seeds(400, |monkey, seed| {
        let n = 3 + monkey.below(3);
        let options = "options = { proposers = [1, 2, 3], attempts = 4 }";
        let mut run = trial("paxos", n, &format!("{seed}{DISORDER}network.loss = 0.15\n{options}"));
        shake(&mut run, monkey, n);
        decided.set(decided.get() + usize::from(!decision(&run.assert_promises_kept(), 1).is_null()));
    });
    assert!(decided.get() > 200, "safety means little if few runs decide, and {} did", decided.get());
    let lie = "wait 4; traitor p1; lie p1->p2 DECIDED value=2";
    assert_breaks(trial("paxos", 3, "options.proposers = [1]"), lie, "agreement");
}

/// News of a decision soon ends all ballots. Without it, only the promises keep rivals from differing.
#[test]
fn paxos_proposers_agree_though_none_hears_of_a_decision() {
    let rivalries = std::cell::Cell::new(0);
    for_seeds(120, |monkey, seed| {
        let options = "options = { proposers = [1, 2, 3, 4, 5], attempts = 6 }";
        let mut run = trial("paxos", 5, &format!("{seed}{DISORDER}network.loss = 0.2\n{options}"));
        while run.engine.next_time().is_some() {
            run.act("step");
            let news = run.engine.in_flight().filter(|message| run.engine.kind(message) == "DECIDED");
            for number in news.map(|message| message.key.number).collect_vec() {
                run.act(&format!("drop m{number}"));
            }
            if monkey.one_in(30) {
                _ = run.attempt(&format!("timeout p{}", 1 + monkey.below(5)));
            }
        }
        let report = run.assert_promises_kept();
        rivalries.set(rivalries.get() + usize::from(report["outputs"].as_array().unwrap().len() > 1));
    });
    assert!(rivalries.get() > 30, "only {} runs had two decisions to compare", rivalries.get());
}

#[test]
fn a_lone_proposer_needs_a_majority_and_no_more() {
    let paxos = || trial("paxos", 5, "options.proposers = [1]");
    assert_eq!(paxos().act("crash p4").act("crash p5").finish()["properties"]["termination"], "holds");
    assert_breaks(paxos(), "crash p3; crash p4; crash p5", "termination");
}
