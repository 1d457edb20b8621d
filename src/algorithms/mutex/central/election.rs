//! Choosing the next coordinator, by the Bully algorithm.

use super::failover::Failover;
use super::{Message, State};
use crate::model::*;

const CALL: Rule = Rule::new("To call an election", "send ELECTION to every higher id.");
const OUTRANK: Rule = Rule::new("On ELECTION", "send OK, and call your own unless one is under way.");
const GIVE_WAY: Rule = Rule::new("On OK", "wait for COORDINATOR; call again if none comes.");
const WIN: Rule = Rule::new("No OK in time", "take over: send COORDINATOR to everyone.");
pub const RULES: &[Rule] = &[CALL, OUTRANK, GIVE_WAY, WIN];

pub const ANSWER: Timer = Timer::time_out("answer");
pub const ANNOUNCEMENT: Timer = Timer::time_out("announcement");

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Election {
    Called,
    Outranked,
}

impl Failover {
    /// Even the highest id waits out the time-out. By then every answer to an earlier takeover
    /// has arrived, so none can be mistaken for an answer to this one.
    pub fn call_election(self, state: &mut State, node: &mut Node<Message>) {
        if state.failover.election.is_some() {
            return node.because(OUTRANK, || "its election is already under way".into());
        }
        let higher: PidSet = node.others().iter().filter(|&other| other > node.me).collect();
        state.failover.election = Some(Election::Called);
        node.send_to_each(&higher, Message::Election);
        node.set_timer(ANSWER, self.round_trip);
        node.because(CALL, || "calls an election".into());
    }

    pub fn on_election(self, state: &mut State, from: Pid, node: &mut Node<Message>) {
        node.send(from, Message::Ok);
        node.because(OUTRANK, || format!("sends OK: it outranks {from}"));
        self.call_election(state, node);
    }

    pub fn on_ok(self, state: &mut State, from: Pid, node: &mut Node<Message>) {
        if state.failover.election != Some(Election::Called) {
            return node.ignore("it awaits no OK");
        }
        state.failover.election = Some(Election::Outranked);
        node.cancel_timer(ANSWER);
        node.set_timer(ANNOUNCEMENT, 2 * self.round_trip);
        node.because(GIVE_WAY, || format!("gives way to {from}, and awaits the winner"));
    }

    pub fn on_no_ok(self, state: &mut State, node: &mut Node<Message>) {
        end(state, node);
        self.take_over(state, node);
        node.because(WIN, || "has no OK: takes over, and asks everyone's status".into());
    }

    pub fn on_no_announcement(self, state: &mut State, node: &mut Node<Message>) {
        end(state, node);
        node.because(GIVE_WAY, || "has heard from no winner".into());
        self.call_election(state, node);
    }
}

pub fn end(state: &mut State, node: &mut Node<Message>) {
    match state.failover.election.take() {
        Some(Election::Called) => node.cancel_timer(ANSWER),
        Some(Election::Outranked) => node.cancel_timer(ANNOUNCEMENT),
        None => {}
    }
}
