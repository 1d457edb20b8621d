//! Choosing the monitor, after Chang and Roberts. The winner's first probe is its announcement.
//!
//! A needless election is harmless. The winner's ELECTION has been all round the ring, so it has
//! deposed any other monitor and, on FIFO channels, pushed its own old probes home ahead of it.

use std::cmp::Ordering;

use super::Message;
use super::monitor::{Monitor, PERIOD, Role};
use crate::model::*;

pub const SILENCE: Timer = Timer::time_out("silence");

impl Monitor {
    const CALL: Rule = Rule::new(
        "As the first holder, or after a long time with no PROBE",
        "send ELECTION with your id round the ring.",
    );
    pub fn call_first_election(&mut self, node: &mut Node<Message>) {
        node.because(Self::CALL, || "calls an election for a monitor".into());
        self.stand(node);
    }

    pub(super) fn on_silence(&mut self, node: &mut Node<Message>) {
        node.because(Self::CALL, || "calls an election: no probe has come".into());
        self.stand(node);
    }

    const YIELD: Rule = Rule::new("On ELECTION with a higher id", "pass it on: you are not the monitor.");
    const OUTBID: Rule =
        Rule::new("On ELECTION with a lower id", "drop it. Send your own, unless you are a candidate or the monitor.");
    const WIN: Rule = Rule::new("On your own ELECTION", "you are the monitor: probe at once.");
    pub(super) fn on_election(&mut self, candidate: Pid, holds_token: bool, node: &mut Node<Message>) {
        match (candidate.cmp(&node.me), self.role) {
            (Ordering::Greater, _) => {
                node.because(Self::YIELD, || format!("passes it on: {candidate} is higher"));
                self.send_round(Role::Follower(None), Message::Election { candidate: candidate.id() }, node);
            }
            (Ordering::Less, Role::Follower(_)) => {
                node.because(Self::OUTBID, || format!("sends its own id instead: {candidate} is lower"));
                self.stand(node);
            }
            (Ordering::Less, Role::Candidate) => {
                node.because(Self::OUTBID, || "drops it: its own id is already going round".into())
            }
            (Ordering::Less, _) => node.because(Self::OUTBID, || "drops it: it is the monitor already".into()),
            (Ordering::Equal, Role::Candidate) => {
                node.because(Self::WIN, || "is elected monitor".into());
                self.probe(holds_token, node);
            }
            (Ordering::Equal, _) => node.ignore("it is no longer a candidate"),
        }
    }

    fn stand(&mut self, node: &mut Node<Message>) {
        self.send_round(Role::Candidate, Message::Election { candidate: node.me.id() }, node);
    }

    /// Whatever goes round should be followed by a probe before long.
    pub(super) fn send_round(&mut self, role: Role, message: Message, node: &mut Node<Message>) {
        if std::mem::replace(&mut self.role, role) == Role::Resting {
            node.cancel_timer(PERIOD);
        }
        self.relay.forward(message, node);
        node.set_timer(SILENCE, self.monitoring.silence());
    }
}

pub const RULES: [Rule; 4] = [Monitor::CALL, Monitor::YIELD, Monitor::OUTBID, Monitor::WIN];
