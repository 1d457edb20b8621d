//! The winner rebuilds the holder and the queue by asking everyone, and grants nothing meanwhile.
//!
//! Why no second process gets in:
//! - A process that has sent its STATUS obeys no earlier coordinator, so a REPLY still in flight is void.
//! - Channels are FIFO, so a STATUS sums up each REQUEST and RELEASE ahead of it, and those behind it
//!   are news. The winner asks itself by message too, for the same reason.
//! - A process that is silent for a round trip has crashed, so it is not inside and obeys nobody.
//! - If two announcements cross, the later one unseats the earlier winner before it can grant.

use super::state::{Failover, Role, STATUS, State, end_election, stop_detector};
use super::{Message, Mode};
use crate::model::*;

impl Failover {
    pub fn take_over(&self, state: &mut State, node: &mut Node<Message>) {
        let everyone = node.roster().by_id();
        reset(state, Role::Asking(everyone.clone()));
        state.coordinator = Some(node.me);
        node.send_to_each(everyone, Message::Coordinator);
        node.set_timer(STATUS, self.round_trip);
    }
}

const FOLLOW: Rule = Rule::new("On COORDINATOR", "obey only the sender from now on, and send it your STATUS.");
pub fn on_coordinator(state: &mut State, from: Pid, node: &mut Node<Message>) {
    if from != node.me && state.role != Role::Client {
        reset(state, Role::Client);
        node.cancel_timer(STATUS);
        node.because(FOLLOW, || "steps down".into());
    }
    end_election(state, node);
    stop_detector(state, node);
    state.coordinator = Some(from);
    node.send(from, Message::Status { mode: state.plain.mode });
    let status = match state.plain.mode {
        Mode::Idle => "wants nothing",
        Mode::Wanting => "is waiting",
        Mode::Inside => "is inside",
    };
    let me = node.me;
    node.because(FOLLOW, || match from == me {
        true => format!("answers like everyone else: it {status}"),
        false => format!("follows {from}, and reports that it {status}"),
    });
}

const REBUILD: Rule = Rule::new("New coordinator, while asking", "note who is inside and who waits; grant nothing.");
pub fn on_status(state: &mut State, from: Pid, mode: Mode, node: &mut Node<Message>) {
    let Role::Asking(silent) = &mut state.role else { return node.ignore("it is no longer asking") };
    if !silent.remove(from) {
        return node.ignore("the sender has already answered");
    }
    let is_last = silent.is_empty();
    match mode {
        Mode::Idle => node.because(REBUILD, || format!("notes that {from} wants nothing")),
        Mode::Wanting => {
            state.plain.queue.push_back(from);
            node.because(REBUILD, || format!("queues {from}"));
        }
        Mode::Inside => {
            state.plain.granted = Some(from);
            node.because(REBUILD, || format!("notes that {from} has permission"));
        }
    }
    if is_last {
        node.cancel_timer(STATUS);
        resume(state, node);
    }
}

pub fn on_request(state: &mut State, from: Pid, node: &mut Node<Message>) {
    state.plain.queue.push_back(from);
    node.because(REBUILD, || "queues it: not everyone has answered".into());
}

pub fn on_release(state: &mut State, from: Pid, node: &mut Node<Message>) {
    state.plain.granted.take_if(|holder| *holder == from);
    node.because(REBUILD, || format!("notes that {from} has left, but grants nothing yet"));
}

const RESUME: Rule =
    Rule::new("New coordinator, after every STATUS or a time-out", "if nobody is inside, grant the head of the queue.");
pub fn on_no_status(state: &mut State, node: &mut Node<Message>) {
    let Role::Asking(silent) = &state.role else { return };
    node.because(RESUME, || format!("gives up on {silent}"));
    resume(state, node);
}

fn reset(state: &mut State, role: Role) {
    state.role = role;
    state.plain.granted = None;
    state.plain.queue.clear();
}

fn resume(state: &mut State, node: &mut Node<Message>) {
    state.role = Role::Serving;
    if let Some(holder) = state.plain.granted {
        return node.because(RESUME, || format!("waits for {holder} to leave"));
    }
    state.plain.granted = state.plain.queue.pop_front();
    match state.plain.granted {
        Some(next) => {
            node.send(next, Message::Reply);
            node.because(RESUME, || format!("knows of nobody inside, so grants {next}"));
        }
        None => node.because(RESUME, || "is free: nobody is queued".into()),
    }
}

pub const RULES: &[Rule] = &[FOLLOW, REBUILD, RESUME];
