//! The remedy for a crash, in three parts: a failure [`detector`] notices it, an [`election`] picks the
//! highest live id, and the winner's [`takeover`] rebuilds the holder and the queue.

use super::state::{ANNOUNCEMENT, ANSWER, Election, Failover, PING, PONG, Role, STATUS, State};
use super::{Message, Mode, detector, election, handle_under, takeover, tell_queued};
use crate::model::*;
use crate::problems::mutex::{Event, Input};

impl Failover {
    const REJOIN: Rule = Rule::new("After a crash", "follow no coordinator; to enter, call an election.");
    fn on_request_entry(&self, state: &mut State, node: &mut Node<Message>) {
        state.plain.mode = Mode::Wanting;
        node.because(Self::REJOIN, || "knows no coordinator to ask".into());
        self.call_election(state, node);
    }

    fn on_message(&self, state: &mut State, from: Pid, message: Message, node: &mut Node<Message>) {
        let State { coordinator, role, .. } = &*state;
        match (message, role) {
            (Message::Ping, _) => detector::on_ping(state, from, node),
            (Message::Pong, _) => self.on_pong(state, from, node),
            (Message::Election, _) => self.on_election(state, from, node),
            (Message::Ok, _) => self.on_ok(state, from, node),
            (Message::Coordinator, _) => takeover::on_coordinator(state, from, node),
            (Message::Status { mode }, _) => takeover::on_status(state, from, mode, node),
            (Message::Reply | Message::Denied, _) if *coordinator != Some(from) => {
                node.ignore("the sender is not its coordinator")
            }
            (Message::Request | Message::Release, Role::Client) => node.ignore("it is not the coordinator"),
            (Message::Request | Message::Release, Role::Asking(silent)) if silent.contains(from) => {
                node.ignore("it awaits the sender's STATUS")
            }
            (Message::Request, Role::Asking(_)) => {
                takeover::on_request(state, from, node);
                tell_queued(&self.plain, from, node);
            }
            (Message::Release, Role::Asking(_)) => takeover::on_release(state, from, node),
            // Between a client and its coordinator, the plain rules apply.
            (message, _) => handle_under(
                &self.plain,
                coordinator.unwrap_or(from),
                &mut state.plain,
                Event::Message { from, message },
                node,
            ),
        }
    }

    fn on_timeout(&self, state: &mut State, timer: Timer, node: &mut Node<Message>) {
        match timer {
            PING => self.ping(state, node),
            PONG => self.on_no_pong(state, node),
            ANSWER => self.on_no_ok(state, node),
            ANNOUNCEMENT => self.on_no_announcement(state, node),
            STATUS => takeover::on_no_status(state, node),
            _ => {}
        }
    }
}

impl Algorithm for Failover {
    type Input = Input;
    type State = State;
    type Message = Message;

    fn initial(&self, around: Surroundings) -> State {
        let role = if around.me == self.plain.coordinator { Role::Serving } else { Role::Client };
        State { coordinator: Some(self.plain.coordinator), role, ..State::default() }
    }

    fn stored(&self, _: &State, _: Surroundings) -> State {
        State::default()
    }

    fn handle(&self, state: &mut State, event: Event<Message>, node: &mut Node<Message>) {
        match (event, state.coordinator) {
            (Event::Message { from, message }, _) => self.on_message(state, from, message, node),
            (Event::Timeout(timer), _) => self.on_timeout(state, timer, node),
            (Event::Recover, _) => node.because(Self::REJOIN, || "no longer knows who coordinates".into()),
            (event, Some(coordinator)) => handle_under(&self.plain, coordinator, &mut state.plain, event, node),
            (Event::Input(Input::Request { .. }), None) => self.on_request_entry(state, node),
            (_, None) => {}
        }
        self.update_detector(state, node);
    }

    fn view(&self, State { plain, coordinator, role, election, .. }: &State, _: Surroundings) -> View {
        let mut view = super::view(plain, *coordinator, *role != Role::Client);
        view.variables.push(("coordinator", (*coordinator).into()));
        view.variables.push(("election", election.map(<&str>::from).into()));
        if let Role::Asking(silent) = role {
            view.awaits.extend(Wait::on_each("STATUS", silent));
        }
        if *election == Some(Election::Outranked) {
            view.awaits.push(Wait::on_anyone("COORDINATOR"));
        }
        view
    }
}

pub fn profile(mut plain: Profile, deny: bool) -> Profile {
    plain.rules.extend([detector::RULES, election::RULES, takeover::RULES, &[Failover::REJOIN]].concat());
    let cost = match deny {
        true => "3 messages per entry, 4 if it has to wait, plus pings and elections",
        false => "3 messages per entry, plus pings and elections",
    };
    Profile { wiring: Wiring::Complete, needs_fifo: true, cost, ..plain }
}
