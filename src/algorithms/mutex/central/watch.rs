//! Telling a long wait from a crash: whoever waits pings the one that it waits for.

use super::failover::{Failover, State};
use super::takeover::Office;
use super::{Message, Mode};
use crate::model::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Watch {
    Trusting(Pid),
    Pinged(Pid),
}

pub const PING: Timer = Timer::period("ping");
pub const PONG: Timer = Timer::time_out("pong");

const ROUND_TRIPS_BETWEEN_PINGS: Ticks = 2;

impl Watch {
    fn target(self) -> Pid {
        let (Watch::Trusting(target) | Watch::Pinged(target)) = self;
        target
    }
}

impl Failover {
    /// Runs after every event, so that the timers run only while there is someone to wait for.
    pub fn keep_watch(&self, state: &mut State, node: &mut Node<Message>) {
        let awaited = awaited(state, node.me);
        if awaited != state.watch.map(Watch::target) {
            match awaited {
                Some(target) => self.trust(state, target, node),
                None => stop(state, node),
            }
        }
    }

    fn trust(&self, state: &mut State, target: Pid, node: &mut Node<Message>) {
        stop(state, node);
        state.watch = Some(Watch::Trusting(target));
        node.set_timer(PING, ROUND_TRIPS_BETWEEN_PINGS * self.round_trip);
    }

    const CHECK: Rule = Rule::new("While you wait", "PING the coordinator; if that is you, PING the holder.");
    pub fn ping(&self, state: &mut State, node: &mut Node<Message>) {
        let Some(Watch::Trusting(target)) = state.watch else { return };
        state.watch = Some(Watch::Pinged(target));
        node.send(target, Message::Ping);
        node.set_timer(PONG, self.round_trip);
        node.because(Self::CHECK, || format!("still waits for {target}, so pings it"));
    }

    const BE_PATIENT: Rule = Rule::new("On PONG", "keep waiting, and PING again later.");
    pub fn on_pong(&self, state: &mut State, from: Pid, node: &mut Node<Message>) {
        if state.watch != Some(Watch::Pinged(from)) {
            return node.ignore("it awaits no PONG from the sender");
        }
        self.trust(state, from, node);
        node.because(Self::BE_PATIENT, || format!("keeps waiting: {from} has answered"));
    }

    const RAISE_ALARM: Rule = Rule::new("No PONG in time", "call an election.");
    pub fn on_no_pong(&self, state: &mut State, node: &mut Node<Message>) {
        let Some(Watch::Pinged(target)) = state.watch else { return };
        node.because(Self::RAISE_ALARM, || format!("has no PONG from {target}"));
        self.call_election(state, node);
    }
}

const REASSURE: Rule = Rule::new("On PING", "send PONG if you owe the sender a REPLY or a RELEASE.");
/// A process that crashed and came back must stay silent: it is alive, but has forgotten its debt.
/// A debt just paid needs no PONG either, since the REPLY or RELEASE arrives in time to end the watch.
pub fn on_ping(state: &State, from: Pid, node: &mut Node<Message>) {
    if state.plain.queue.contains(&from) {
        node.send(from, Message::Pong);
        node.because(REASSURE, || format!("answers: {from} is still in its queue"));
    } else if state.plain.mode == Mode::Inside && state.coordinator == Some(from) {
        node.send(from, Message::Pong);
        node.because(REASSURE, || "answers: it is still inside".into());
    } else {
        node.because(REASSURE, || format!("stays silent: it knows of nothing owed to {from}"));
    }
}

pub fn stop(state: &mut State, node: &mut Node<Message>) {
    match state.watch.take() {
        Some(Watch::Trusting(_)) => node.cancel_timer(PING),
        Some(Watch::Pinged(_)) => node.cancel_timer(PONG),
        None => {}
    }
}

/// An election and a takeover have time-outs of their own.
fn awaited(state: &State, me: Pid) -> Option<Pid> {
    match (&state.office, state.election) {
        (Office::Client, None) => state.coordinator.filter(|_| state.plain.mode == Mode::Wanting),
        (Office::Serving, None) => state.plain.granted.filter(|&holder| holder != me && !state.plain.queue.is_empty()),
        _ => None,
    }
}

pub const RULES: &[Rule] = &[Failover::CHECK, REASSURE, Failover::BE_PATIENT, Failover::RAISE_ALARM];
