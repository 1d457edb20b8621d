//! Telling a long wait from a crash: whoever waits pings the one that it waits for.

use super::state::{Detector, Failover, PING, PONG, Role, State, stop_detector};
use super::{Message, Mode};
use crate::model::*;

const ROUND_TRIPS_BETWEEN_PINGS: Ticks = 2;

impl Detector {
    fn target(self) -> Pid {
        let (Detector::Trusting(target) | Detector::Pinged(target)) = self;
        target
    }
}

impl Failover {
    /// Runs after every event, so that the timers run only while there is someone to wait for.
    pub fn update_detector(&self, state: &mut State, node: &mut Node<Message>) {
        let awaited = awaited(state, node.me);
        if awaited != state.detector.map(Detector::target) {
            match awaited {
                Some(target) => self.trust(state, target, node),
                None => stop_detector(state, node),
            }
        }
    }

    fn trust(&self, state: &mut State, target: Pid, node: &mut Node<Message>) {
        stop_detector(state, node);
        state.detector = Some(Detector::Trusting(target));
        node.set_timer(PING, ROUND_TRIPS_BETWEEN_PINGS * self.round_trip);
    }

    const CHECK: Rule = Rule::new("While you wait", "PING the coordinator; if that is you, PING the holder.");
    pub fn ping(&self, state: &mut State, node: &mut Node<Message>) {
        let Some(Detector::Trusting(target)) = state.detector else { return };
        state.detector = Some(Detector::Pinged(target));
        node.send(target, Message::Ping);
        node.set_timer(PONG, self.round_trip);
        node.because(Self::CHECK, || format!("still waits for {target}, so pings it"));
    }

    const KEEP_WAITING: Rule = Rule::new("On PONG", "keep waiting, and PING again later.");
    pub fn on_pong(&self, state: &mut State, from: Pid, node: &mut Node<Message>) {
        if state.detector != Some(Detector::Pinged(from)) {
            return node.ignore("it awaits no PONG from the sender");
        }
        self.trust(state, from, node);
        node.because(Self::KEEP_WAITING, || format!("keeps waiting: {from} has answered"));
    }

    const SUSPECT: Rule = Rule::new("No PONG in time", "call an election.");
    pub fn on_no_pong(&self, state: &mut State, node: &mut Node<Message>) {
        let Some(Detector::Pinged(target)) = state.detector else { return };
        node.because(Self::SUSPECT, || format!("has no PONG from {target}"));
        self.call_election(state, node);
    }
}

const ANSWER_PING: Rule = Rule::new("On PING", "send PONG if you owe the sender a REPLY or a RELEASE.");
/// A process that crashed and came back must stay silent: it is alive, but has forgotten its debt.
/// A debt just paid needs no PONG either, since the REPLY or RELEASE arrives in time to stop the pings.
pub fn on_ping(state: &State, from: Pid, node: &mut Node<Message>) {
    if state.plain.queue.contains(&from) {
        node.send(from, Message::Pong);
        node.because(ANSWER_PING, || format!("answers: {from} is still in its queue"));
    } else if state.plain.mode == Mode::Inside && state.coordinator == Some(from) {
        node.send(from, Message::Pong);
        node.because(ANSWER_PING, || "answers: it is still inside".into());
    } else {
        node.because(ANSWER_PING, || format!("stays silent: it knows of nothing owed to {from}"));
    }
}

/// An election and a takeover have time-outs of their own.
fn awaited(state: &State, me: Pid) -> Option<Pid> {
    match (&state.role, state.election) {
        (Role::Client, None) => state.coordinator.filter(|_| state.plain.mode == Mode::Wanting),
        (Role::Serving, None) => state.plain.granted.filter(|&holder| holder != me && !state.plain.queue.is_empty()),
        _ => None,
    }
}

pub const RULES: &[Rule] = &[Failover::CHECK, ANSWER_PING, Failover::KEEP_WAITING, Failover::SUSPECT];
