//! The remedy for a crash, in three parts: a [`watch`] notices it, an [`election`] picks the
//! highest live id, and the winner's [`takeover`] rebuilds the holder and the queue.

use super::election::{self, Election};
use super::takeover::{self, Office};
use super::watch::{self, Watch};
use super::{Central, Message, Mode, State};
use crate::model::*;
use crate::problems::mutex::{Event, Input};

const REJOIN: Rule = Rule::new("After a crash", "follow no coordinator; to enter, call an election.");

pub const TIMERS: &[Timer] = &[watch::PING, watch::PONG, election::ANSWER, election::ANNOUNCEMENT, takeover::STATUS];

#[derive(Clone, Copy)]
pub struct Failover {
    pub round_trip: Ticks,
}

/// What a process keeps for the remedy. The default is what a crash leaves: nothing.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Memory {
    /// The only process whose REPLY it obeys.
    pub coordinator: Option<Pid>,
    pub office: Office,
    pub election: Option<Election>,
    pub watch: Option<Watch>,
}

impl Memory {
    pub fn at_start(coordinator: Pid, me: Pid) -> Memory {
        let office = if me == coordinator { Office::Serving } else { Office::Client };
        Memory { coordinator: Some(coordinator), office, ..Memory::default() }
    }
}

impl Failover {
    pub fn new(setting: &Setting) -> Failover {
        Failover { round_trip: setting.round_trip() }
    }

    pub fn handle(self, plain: &Central, state: &mut State, event: Event<Message>, node: &mut Node<Message>) {
        match (event, state.failover.coordinator) {
            (Event::Message { from, message }, _) => self.on_message(plain, state, from, message, node),
            (Event::Timeout(timer), _) => self.on_timeout(state, timer, node),
            (Event::Recover, _) => node.because(REJOIN, || "no longer knows who coordinates".into()),
            (event, Some(coordinator)) => plain.handle_under(coordinator, state, event, node),
            (Event::Input(Input::Request { .. }), None) => {
                state.mode = Mode::Wanting;
                node.because(REJOIN, || "knows no coordinator to ask".into());
                self.call_election(state, node);
            }
            (_, None) => {}
        }
        self.keep_watch(state, node);
    }

    fn on_message(self, plain: &Central, state: &mut State, from: Pid, message: Message, node: &mut Node<Message>) {
        let Memory { coordinator, office, .. } = &state.failover;
        match (message, office) {
            (Message::Ping, _) => watch::on_ping(state, from, node),
            (Message::Pong, _) => self.on_pong(state, from, node),
            (Message::Election, _) => self.on_election(state, from, node),
            (Message::Ok, _) => self.on_ok(state, from, node),
            (Message::Coordinator, _) => takeover::on_coordinator(state, from, node),
            (Message::Status { mode }, _) => takeover::on_status(state, from, mode, node),
            (Message::Reply | Message::Denied, _) if *coordinator != Some(from) => {
                node.ignore("the sender is not its coordinator")
            }
            (Message::Request | Message::Release, Office::Client) => node.ignore("it is not the coordinator"),
            (Message::Request | Message::Release, Office::Asking(silent)) if silent.contains(from) => {
                node.ignore("it awaits the sender's STATUS")
            }
            (Message::Request, Office::Asking(_)) => {
                takeover::on_request(state, from, node);
                plain.tell_queued(from, node);
            }
            (Message::Release, Office::Asking(_)) => takeover::on_release(state, from, node),
            // Between a client and its coordinator, the plain rules apply.
            (message, _) => {
                plain.handle_under(coordinator.unwrap_or(from), state, Event::Message { from, message }, node)
            }
        }
    }

    fn on_timeout(self, state: &mut State, timer: Timer, node: &mut Node<Message>) {
        match timer {
            watch::PING => self.ping(state, node),
            watch::PONG => self.on_no_pong(state, node),
            election::ANSWER => self.on_no_ok(state, node),
            election::ANNOUNCEMENT => self.on_no_announcement(state, node),
            takeover::STATUS => takeover::on_no_status(state, node),
            _ => {}
        }
    }
}

pub fn profile(mut plain: Profile, deny: bool) -> Profile {
    plain.rules.extend([watch::RULES, election::RULES, takeover::RULES, &[REJOIN]].concat());
    let cost = match deny {
        true => "3 messages per entry, 4 if it has to wait, plus pings and elections",
        false => "3 messages per entry, plus pings and elections",
    };
    Profile { wiring: Wiring::Complete, needs_fifo: true, cost, ..plain }
}

pub fn view(state: &State) -> View {
    let Memory { coordinator, office, election, .. } = &state.failover;
    let mut view = super::view(state, *coordinator, *office != Office::Client);
    view.variables.push(("coordinator", (*coordinator).into()));
    view.variables.push(("election", election.map(<&str>::from).into()));
    if let Office::Asking(silent) = office {
        view.awaits.extend(Wait::on_each("STATUS", silent));
    }
    if *election == Some(Election::Outranked) {
        view.awaits.push(Wait::on_anyone("COORDINATOR"));
    }
    view
}
