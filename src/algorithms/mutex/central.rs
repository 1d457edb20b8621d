//! A coordinator grants one request and queues the rest.

mod detector;
mod election;
mod failover;
mod state;
mod takeover;

use std::collections::VecDeque;
use std::sync::Arc;

use super::Mode;
use crate::model::machine::Code;
use crate::model::*;
use crate::problems::mutex::{self, Event, Input, MutualExclusion};

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct State {
    mode: Mode,
    /// The coordinator's record of who has its permission.
    granted: Option<Pid>,
    queue: VecDeque<Pid>,
}

messages! {
    Request,
    Reply,
    Release,
    Denied,
    // Sent only by the remedy in `failover`.
    Ping, Pong, Election, Ok, Coordinator, Status { mode: Mode },
}

const ASK: Rule = Rule::new("To enter", "send REQUEST to the coordinator and wait.");
fn on_request_entry(state: &mut State, coordinator: Pid, node: &mut Node<Message>) {
    state.mode = Mode::Wanting;
    node.send(coordinator, Message::Request);
    node.because(ASK, || format!("asks the coordinator, {coordinator}"));
}

const GRANT: Rule = Rule::new("Coordinator, on REQUEST when free", "send REPLY.");
const QUEUE: Rule = Rule::new("Coordinator, on REQUEST when taken", "queue the request.");
fn on_request(config: &Central, state: &mut State, from: Pid, node: &mut Node<Message>) {
    let Some(holder) = state.granted else {
        state.granted = Some(from);
        node.send(from, Message::Reply);
        return node.because(GRANT, || "grants it: nobody else has permission".into());
    };
    state.queue.push_back(from);
    node.because(QUEUE, || format!("queues it: {holder} has permission"));
    tell_queued(config, from, node);
}

const ENTER: Rule = Rule::new("On REPLY", "enter.");
fn on_reply(state: &mut State, node: &mut Node<Message>) {
    if state.mode != Mode::Wanting {
        return node.ignore("it is not waiting");
    }
    state.mode = Mode::Inside;
    node.enter();
    node.because(ENTER, || "enters: it has the coordinator's permission".into());
}

const LEAVE: Rule = Rule::new("To leave", "send RELEASE to the coordinator.");
fn on_exit(state: &mut State, coordinator: Pid, node: &mut Node<Message>) {
    state.mode = Mode::Idle;
    node.send(coordinator, Message::Release);
    node.because(LEAVE, || format!("leaves, and tells {coordinator}"));
}

const HAND_ON: Rule = Rule::new("Coordinator, on RELEASE", "send REPLY to the head of the queue, if any.");
fn on_release(state: &mut State, from: Pid, node: &mut Node<Message>) {
    if state.granted != Some(from) {
        return node.ignore("the sender does not have its permission");
    }
    state.granted = state.queue.pop_front();
    match state.granted {
        Some(next) => {
            node.send(next, Message::Reply);
            node.because(HAND_ON, || format!("grants {next}, the head of its queue"));
        }
        None => node.because(HAND_ON, || "is free again: nobody is queued".into()),
    }
}

const DENY: Rule = Rule::new("Coordinator, on queuing", "send DENIED.");
fn tell_queued(config: &Central, requester: Pid, node: &mut Node<Message>) {
    if config.deny {
        node.send(requester, Message::Denied);
        node.because(DENY, || "sends DENIED".into());
    }
}

const WAIT: Rule = Rule::new("On DENIED", "keep waiting: the coordinator is alive.");
fn on_denied(from: Pid, node: &mut Node<Message>) {
    node.because(WAIT, || format!("learns that {from} was busy, not dead"));
}

fn handle_under(
    config: &Central,
    coordinator: Pid,
    state: &mut State,
    event: Event<Message>,
    node: &mut Node<Message>,
) {
    match event {
        Event::Input(Input::Request { .. }) => on_request_entry(state, coordinator, node),
        Event::Input(Input::Release) => on_exit(state, coordinator, node),
        Event::Message { from, message } => match message {
            Message::Request => on_request(config, state, from, node),
            Message::Release => on_release(state, from, node),
            Message::Reply => on_reply(state, node),
            Message::Denied => on_denied(from, node),
            _ => {}
        },
        _ => {}
    }
}

fn view(state: &State, coordinator: Option<Pid>, coordinates: bool) -> View {
    let reply = coordinator.filter(|_| state.mode == Mode::Wanting).map(|coordinator| Wait::on("REPLY", coordinator));
    let release = state.granted.map(|holder| Wait::on("RELEASE", holder));
    View {
        role: coordinates.then_some("coordinator"),
        queue: Some(state.queue.iter().copied().map(Queued::plain).collect()),
        awaits: reply.into_iter().chain(release).collect(),
        variables: vec![("granted", state.granted.into())],
        ..View::default()
    }
}

impl Algorithm for Central {
    type Input = Input;
    type State = State;
    type Message = Message;

    fn handle(&self, state: &mut State, event: Event<Message>, node: &mut Node<Message>) {
        handle_under(self, self.coordinator, state, event, node)
    }

    fn view(&self, state: &State, around: Surroundings) -> View {
        view(state, Some(self.coordinator), around.me == self.coordinator)
    }
}

options! {
    pub struct Central {
        /// who grants requests
        coordinator: Pid = Process { default: Pick::Highest },
        /// tell a requester when it is queued
        deny: bool = Flag { default: false },
        /// elect a new coordinator when a ping goes unanswered
        failover: bool = Flag { default: false },
    }
}

impl BuiltIn for Central {
    type Problem = MutualExclusion;
    const ID: &str = "central";
    const NAME: &str = "Central coordinator";
    const SUMMARY: &str = "One process grants the critical section, and queues whoever must wait.";
    const ASSUMES: &str = "All know the coordinator, which does not crash. No message is lost.";
    const SOURCE: &str = "Folklore; Tanenbaum and van Steen, Distributed Systems";
    const TIMERS: &[Timer] = state::TIMERS;

    fn problem(&self) -> MutualExclusion {
        MutualExclusion { servers: PidSet::from_iter([self.coordinator]), has_resources: false }
    }

    fn code(self, setting: &Setting) -> Arc<dyn Code> {
        if self.failover {
            Arc::new(state::Failover { plain: self, round_trip: setting.round_trip() })
        } else {
            Arc::new(self)
        }
    }

    fn profile(&self) -> Profile {
        let mut rules = vec![ASK, ENTER, LEAVE, GRANT, QUEUE, HAND_ON];
        if self.deny {
            rules.extend([DENY, WAIT]);
        }
        let plain = Profile {
            wiring: Wiring::Hub(self.coordinator),
            rules,
            cost: if self.deny { "3 messages per entry, 4 if it has to wait" } else { "3 messages per entry" },
            formula: (!self.deny && !self.failover).then(|| Formula::new(|_, _| Fit::Exactly.to("3", 3.0))),
            unpromised: &[mutex::CAUSAL_ORDER],
            ..Profile::default()
        };
        if self.failover { failover::profile(plain, self.deny) } else { plain }
    }
}
