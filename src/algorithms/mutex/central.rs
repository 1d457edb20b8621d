//! A coordinator grants one request and queues the rest.

mod election;
mod failover;
mod takeover;
mod watch;

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use super::Mode;
use crate::model::*;
use crate::problems::mutex::{self, Event, Input, MutualExclusion};
use failover::Failover;

const ASK: Rule = Rule::new("To enter", "send REQUEST to the coordinator and wait.");
const ENTER: Rule = Rule::new("On REPLY", "enter.");
const WAIT: Rule = Rule::new("On DENIED", "keep waiting: the coordinator is alive.");
const LEAVE: Rule = Rule::new("To leave", "send RELEASE to the coordinator.");
const GRANT: Rule = Rule::new("Coordinator, on REQUEST when free", "send REPLY.");
const QUEUE: Rule = Rule::new("Coordinator, on REQUEST when taken", "queue the request.");
const DENY: Rule = Rule::new("Coordinator, on queuing", "send DENIED.");
const HAND_ON: Rule = Rule::new("Coordinator, on RELEASE", "send REPLY to the head of the queue, if any.");

#[derive(Clone)]
pub struct Central {
    coordinator: Pid,
    deny: bool,
    failover: Option<Failover>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct State {
    mode: Mode,
    /// The coordinator's record of who has its permission.
    granted: Option<Pid>,
    queue: VecDeque<Pid>,
    failover: failover::Memory,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, strum::AsRefStr)]
#[serde(tag = "kind", rename_all = "UPPERCASE")]
#[strum(serialize_all = "UPPERCASE")]
pub enum Message {
    Request,
    Reply,
    Release,
    Denied,
    // The rest are sent only with `failover`.
    Ping,
    Pong,
    Election,
    Ok,
    Coordinator,
    Status {
        #[serde(with = "takeover::ModeName")]
        mode: Mode,
    },
}

impl Algorithm for Central {
    type Input = Input;
    type State = State;
    type Message = Message;

    fn initial(&self, around: Surroundings) -> State {
        let failover = self.failover.map(|_| failover::Memory::at_start(self.coordinator, around.me));
        State { failover: failover.unwrap_or_default(), ..State::default() }
    }

    /// Nothing is stored, not even who coordinates: that may change while the process is down.
    fn stored(&self, _: &State, _: Surroundings) -> State {
        State::default()
    }

    fn handle(&self, state: &mut State, event: Event<Message>, node: &mut Node<Message>) {
        match self.failover {
            Some(failover) => failover.handle(self, state, event, node),
            None => self.handle_under(self.coordinator, state, event, node),
        }
    }

    fn view(&self, state: &State, around: Surroundings) -> View {
        match self.failover {
            Some(_) => failover::view(state),
            None => view(state, Some(self.coordinator), around.me == self.coordinator),
        }
    }
}

impl Central {
    fn handle_under(&self, coordinator: Pid, state: &mut State, event: Event<Message>, node: &mut Node<Message>) {
        match event {
            Event::Input(Input::Request { .. }) => {
                state.mode = Mode::Wanting;
                node.send(coordinator, Message::Request);
                node.because(ASK, || format!("asks the coordinator, {coordinator}"));
            }
            Event::Input(Input::Release) => {
                state.mode = Mode::Idle;
                node.send(coordinator, Message::Release);
                node.because(LEAVE, || format!("leaves, and tells {coordinator}"));
            }
            Event::Message { from, message } => match message {
                Message::Request => self.on_request(state, from, node),
                Message::Release => on_release(state, from, node),
                Message::Reply => on_reply(state, node),
                Message::Denied => node.because(WAIT, || format!("learns that {from} was busy, not dead")),
                _ => {}
            },
            _ => {}
        }
    }

    fn on_request(&self, state: &mut State, from: Pid, node: &mut Node<Message>) {
        let Some(holder) = state.granted else {
            state.granted = Some(from);
            node.send(from, Message::Reply);
            return node.because(GRANT, || "grants it: nobody else has permission".into());
        };
        state.queue.push_back(from);
        node.because(QUEUE, || format!("queues it: {holder} has permission"));
        self.tell_queued(from, node);
    }

    fn tell_queued(&self, requester: Pid, node: &mut Node<Message>) {
        if self.deny {
            node.send(requester, Message::Denied);
            node.because(DENY, || "sends DENIED".into());
        }
    }
}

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

fn on_reply(state: &mut State, node: &mut Node<Message>) {
    if state.mode != Mode::Wanting {
        return node.ignore("it is not waiting");
    }
    state.mode = Mode::Inside;
    node.enter();
    node.because(ENTER, || "enters: it has the coordinator's permission".into());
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

impl BuiltIn for Central {
    const SPEC: &'static Spec = &Spec {
        id: "central",
        name: "Central coordinator",
        summary: "One process grants the critical section, and queues whoever must wait.",
        problem: &mutex::SPEC,
        options: &[
            OptionSpec::new("coordinator", OptionKind::Process { default: Pick::Highest }, "who grants requests"),
            OptionSpec::flag("deny", "tell a requester when it is queued"),
            OptionSpec::flag("failover", "elect a new coordinator when a ping goes unanswered"),
        ],
        messages: &[
            MessageSpec::new("REQUEST", &[]),
            MessageSpec::new("REPLY", &[]),
            MessageSpec::new("RELEASE", &[]),
            MessageSpec::new("DENIED", &[]),
            MessageSpec::new("PING", &[]),
            MessageSpec::new("PONG", &[]),
            MessageSpec::new("ELECTION", &[]),
            MessageSpec::new("OK", &[]),
            MessageSpec::new("COORDINATOR", &[]),
            MessageSpec::new("STATUS", &["mode"]),
        ],
        timers: failover::TIMERS,
    };

    fn build(setting: &Setting) -> Result<Self, BadOption> {
        Ok(Central {
            coordinator: setting.options.process("coordinator"),
            deny: setting.options.flag("deny"),
            failover: setting.options.flag("failover").then(|| Failover::new(setting)),
        })
    }

    fn problem(&self) -> impl Problem + 'static {
        MutualExclusion { servers: PidSet::from_iter([self.coordinator]), has_resources: false }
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
            formula: (!self.deny && self.failover.is_none()).then(|| Formula::new(|_, _| Fit::Exactly.to("3", 3.0))),
            unpromised: &[mutex::CAUSAL_ORDER],
            ..Profile::default()
        };
        if self.failover.is_some() { failover::profile(plain, self.deny) } else { plain }
    }
}
