//! How the survivors of a crash finish: the termination protocol of Bernstein, Hadzilacos and Goodman (1987).

use super::{COORDINATOR_TIMER, Message, Outcome, Stage, Standing, State, ThreePhaseCommit};
use super::{announce, ask, datum, decide, follow, place};
use crate::model::{Node, Pid, PidSet, Rule};

pub const ELECT: Rule =
    Rule::new("If you voted yes and the coordinator falls silent", "send TAKE-OVER to the next in line.");
pub fn on_silence(config: &ThreePhaseCommit, state: &mut State, standing: Standing, node: &mut Node<Message>) {
    let silent = config.line[state.turn];
    match config.line.get(state.turn + 1).filter(|_| state.turn + 1 < place(config, node.me)) {
        Some(&next) => {
            follow(config, state, next, Message::TakeOver, node);
            node.because(ELECT, || format!("takes {silent} for dead, and asks {next} to take over"));
        }
        None => {
            node.because(ELECT, || format!("takes {silent} for dead"));
            take_over(config, state, standing, node);
        }
    }
}

pub const TAKE_OVER: Rule =
    Rule::new("If that is you, or on TAKE-OVER", "coordinate: send POLL to all who are after you.");
pub fn take_over(config: &ThreePhaseCommit, state: &mut State, standing: Standing, node: &mut Node<Message>) {
    state.turn = place(config, node.me);
    let later: PidSet = config.line[state.turn + 1..].iter().copied().collect();
    state.stage = Stage::Polling { awaited: later.clone(), reporters: PidSet::default(), furthest: standing };
    node.cancel_timer(COORDINATOR_TIMER);
    node.because(TAKE_OVER, || match later.is_empty() {
        true => "takes over, as the last in line".into(),
        false => format!("takes over, and polls {later}"),
    });
    ask(config, state, &later, Message::Poll, node);
}

pub const REPORT: Rule =
    Rule::new("On POLL", "REPORT whether you are precommitted. Ignore earlier coordinators from now on.");
pub fn on_poll(config: &ThreePhaseCommit, state: &mut State, from: Pid, standing: Standing, node: &mut Node<Message>) {
    follow(config, state, from, Message::Report { standing }, node);
    node.because(REPORT, || format!("follows {from}, and reports that it is {}", standing.in_words()));
}

pub const WITHDRAW: Rule = Rule::new("On a time-out, a recovery or a question, if you have not voted", "abort.");
pub fn withdraw(state: &mut State, node: &mut Node<Message>) {
    decide(state, Outcome::Abort, node);
    node.because(WITHDRAW, || "aborts: its log holds no yes, so nobody can have committed".into());
}

pub const INFORM: Rule = Rule::new("On a question or a recovery, if you have decided", "send the DECISION.");
pub fn inform(value: Outcome, listeners: &PidSet, node: &mut Node<Message>) {
    node.send_to_each(listeners, Message::Decision { value });
    node.because(INFORM, || format!("tells {listeners} what its log says: {}", datum(value)));
}

pub const RECOVER: Rule = Rule::new(
    "On recovery with only a yes",
    "send QUERY to all, and take no other part. If all the others have recovered so too, abort.",
);
pub fn on_recovery(state: &mut State, node: &mut Node<Message>) {
    if state.stage == Stage::Working {
        withdraw(state, node);
    }
    if let Stage::Decided(value) = state.stage {
        return inform(value, &node.others(), node);
    }
    node.send_to_each(&node.others(), Message::Query);
    node.because(RECOVER, || "asks everyone for the decision: they may have reached one without it".into());
}

pub const NOTE_QUERY: Rule = Rule::new("On QUERY, if you have not decided", "note who asked.");
pub fn on_query(state: &mut State, from: Pid, node: &mut Node<Message>) {
    state.askers.insert(from);
    if state.stage == Stage::Waiting(Standing::Recovered) && state.askers == node.others() {
        return announce(state, Outcome::Abort, RECOVER, "everyone has recovered with no decision", node);
    }
    node.because(NOTE_QUERY, || format!("notes that {from} has recovered, and has no decision for it yet"));
}
