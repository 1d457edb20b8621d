//! Choosing the next coordinator, by the Bully algorithm.

use super::Message;
use super::state::{ANNOUNCEMENT, ANSWER, Election, Failover, State, end_election};
use crate::model::*;

impl Failover {
    const CALL: Rule = Rule::new("To call an election", "send ELECTION to every higher id.");
    const OUTRANK: Rule = Rule::new("On ELECTION", "send OK, and call your own unless one is under way.");
    /// Even the highest id waits out the time-out. By then every answer to an earlier takeover
    /// has arrived, so none can be mistaken for an answer to this one.
    pub fn call_election(&self, state: &mut State, node: &mut Node<Message>) {
        if state.election.is_some() {
            return node.because(Self::OUTRANK, || "its election is already under way".into());
        }
        let higher: PidSet = node.others().iter().filter(|&other| other > node.me).collect();
        state.election = Some(Election::Called);
        node.send_to_each(&higher, Message::Election);
        node.set_timer(ANSWER, self.round_trip);
        node.because(Self::CALL, || "calls an election".into());
    }

    pub fn on_election(&self, state: &mut State, from: Pid, node: &mut Node<Message>) {
        node.send(from, Message::Ok);
        node.because(Self::OUTRANK, || format!("sends OK: it outranks {from}"));
        self.call_election(state, node);
    }

    const GIVE_WAY: Rule = Rule::new("On OK", "wait for COORDINATOR; call again if none comes.");
    pub fn on_ok(&self, state: &mut State, from: Pid, node: &mut Node<Message>) {
        if state.election != Some(Election::Called) {
            return node.ignore("it awaits no OK");
        }
        state.election = Some(Election::Outranked);
        node.cancel_timer(ANSWER);
        node.set_timer(ANNOUNCEMENT, 2 * self.round_trip);
        node.because(Self::GIVE_WAY, || format!("gives way to {from}, and awaits the winner"));
    }

    const WIN: Rule = Rule::new("No OK in time", "take over: send COORDINATOR to everyone.");
    pub fn on_no_ok(&self, state: &mut State, node: &mut Node<Message>) {
        end_election(state, node);
        self.take_over(state, node);
        node.because(Self::WIN, || "has no OK: takes over, and asks everyone's status".into());
    }

    pub fn on_no_announcement(&self, state: &mut State, node: &mut Node<Message>) {
        end_election(state, node);
        node.because(Self::GIVE_WAY, || "has heard from no winner".into());
        self.call_election(state, node);
    }
}

pub const RULES: &[Rule] = &[Failover::CALL, Failover::OUTRANK, Failover::GIVE_WAY, Failover::WIN];
