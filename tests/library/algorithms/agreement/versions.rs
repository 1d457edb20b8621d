//! Other textbooks' versions of gather, atomic broadcast and Paxos.

use serde_json::json;

use super::bounds::{DISORDER, for_seeds, shake};
use super::{assert_refused, broken_by_search, decision, inputs, trial};

#[test]
fn a_mean_is_agreed_on_but_may_be_nobodys_input() {
    for (values, mean, validity) in [([4.0, 5.0, 7.5], 5.5, "violated"), ([0.1; 3], 0.1, "holds")] {
        let report = trial("gather", 3, &format!("options.rule = 'mean'\n{}", inputs(values))).finish();
        assert!((1..=3).all(|id| decision(&report, id) == mean));
        assert_eq!(report["properties"]["validity"], validity);
    }
    assert_refused("algorithm = 'gather'\noptions.rule = 'mean'\nprocess.p2.input = 'dawn'", "a text has no mean");
}

#[test]
fn equal_priorities_go_by_the_sender_or_by_the_proposer() {
    for (rule, order) in [("sender", ["x", "y"]), ("proposer", ["y", "x"])] {
        let settings = format!("options = {{ method = 'agreed', tie-break = '{rule}' }}\nworkload.broadcasts = 0");
        let report = trial("atomic-broadcast", 3, &settings).act("broadcast p2 x").act("broadcast p3 y").finish();
        assert_eq!(report["processes"]["p1"]["delivered"], json!(order));
    }
}

#[test]
fn ties_by_the_proposer_keep_a_total_order() {
    let options = "options = { method = 'agreed', tie-break = 'proposer' }\n";
    for_seeds(60, |monkey, seed| {
        let settings = format!("{seed}{DISORDER}{options}workload.broadcasts = 2");
        trial("atomic-broadcast", 1 + monkey.below(5), &settings).assert_promises_kept();
    });
    assert_eq!(broken_by_search("atomic-broadcast", 3, &format!("{options}workload.requesters = [2, 3]")), "");
}

#[test]
fn a_ballot_costs_four_messages_for_each_acceptor_and_one_for_each_other_process() {
    for (n, acceptors) in [(2, 1), (4, 3), (5, 3), (8, 4)] {
        let options = format!("options = {{ proposers = [{n}], acceptors = {:?} }}", Vec::from_iter(1..=acceptors));
        assert_eq!(trial("paxos", n, &options).assert_promises_kept()["messages"]["sent"], 4 * acceptors + n - 1);
    }
    assert_refused("algorithm = 'paxos'\noptions.acceptors = []", "nobody accepts");
}

#[test]
fn paxos_stays_safe_with_separate_acceptors_and_ballots_that_are_chosen_or_shared() {
    for_seeds(150, |monkey, seed| {
        let options = "options = { proposers = [3, 4, 5], acceptors = [1, 2, 3], attempts = 4 }";
        let mut run = trial("paxos", 5, &format!("{seed}{DISORDER}network.loss = 0.1\n{options}"));
        for id in [3, 4, 5, 4] {
            run.act(&format!("start p{id} ballot={}", 1 + monkey.below(3))).act(&format!("step {}", monkey.below(8)));
        }
        shake(&mut run, monkey, 5);
        run.assert_promises_kept();
    });
}

#[test]
fn a_chosen_ballot_must_rise_and_the_next_is_the_proposers_own() {
    let mut run = trial("paxos", 3, "options.attempts = 3\nworkload.initiators = []");
    let ballots = ["start p2 ballot=9", "start p2 ballot=9", "timeout p2"]
        .map(|action| run.act(action).report()["processes"]["p2"]["state"]["ballot"].clone());
    assert_eq!(ballots, [9, 9, 11]);
    assert_eq!(run.report()["messages"]["sent"], 6);
    let steps = "algorithm = 'gather'\noptions.start = 'initiator'\nstep = [{ do = ['start p1 ballot=2'] }]";
    assert_refused(steps, "has no ballots");
}
