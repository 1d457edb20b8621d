//! Chandy, Misra and Haas (1983), where a process waits for all: a probe follows the waits, and a cycle brings it back.

use std::collections::BTreeMap;

use crate::model::*;
use crate::problems::global::deadlock::{Deadlock, Event, Input};

/// All of it is stored.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct State {
    awaited: PidSet,
    /// How often it has waited for each neighbour, and how often it has replied to each.
    requests: BTreeMap<Pid, u64>,
    replies: BTreeMap<Pid, u64>,
    /// For each initiator, itself included, the latest attempt whose probe it has sent on.
    attempts: BTreeMap<Id, u64>,
    is_deadlocked: bool,
}

messages! {
    /// `request` says which of its sender's waits for the recipient it follows.
    Probe { initiator: Id, attempt: u64, request: u64 },
}

const START: Rule = Rule::new("To look for a deadlock", "send a PROBE in your own name to each that you wait for.");
fn on_start(state: &mut State, node: &mut Node<Message>) {
    if state.awaited.is_empty() {
        return node.ignore("it waits for nobody, so it is not deadlocked");
    }
    let attempt = state.attempts.get(&node.me.id()).map_or(1, |last| last + 1);
    send_probes(state, node.me.id(), attempt, node);
    node.because(START, || format!("sends its PROBE to {}", state.awaited));
}

const RUNNING: Rule = Rule::new("On PROBE, if you are not blocked", "drop it.");
const ANSWERED: Rule = Rule::new("On PROBE, if you have since replied to its sender", "drop it.");
const ANNOUNCE: Rule = Rule::new("On your own PROBE", "announce a deadlock.");
const FORWARD: Rule = Rule::new("On another's PROBE", "send it on to each that you wait for, but only once.");
fn on_probe(config: &ChandyMisraHaas, state: &mut State, from: Pid, probe: Message, node: &mut Node<Message>) {
    let Message::Probe { initiator, attempt, request } = probe;
    if state.awaited.is_empty() {
        node.because(RUNNING, || "drops it: it waits for nobody".into());
    } else if config.drop_stale && state.replies.get(&from).is_some_and(|&replies| request <= replies) {
        node.because(ANSWERED, || format!("drops it: it has replied to {from}, so that wait is over"));
    } else if initiator == node.me.id() && state.is_deadlocked {
        node.ignore("it knows already");
    } else if initiator == node.me.id() {
        state.is_deadlocked = true;
        node.detect();
        node.because(ANNOUNCE, || "announces a deadlock: its own probe has come back".into());
    } else if state.attempts.get(&initiator).is_some_and(|&latest| attempt <= latest) {
        node.because(FORWARD, || format!("drops it: it has already sent {initiator}'s probe on"));
    } else {
        send_probes(state, initiator, attempt, node);
        node.because(FORWARD, || format!("is blocked too, so it sends it on to {}", state.awaited));
    }
}

fn send_probes(state: &mut State, initiator: Id, attempt: u64, node: &mut Node<Message>) {
    state.attempts.insert(initiator, attempt);
    for to in state.awaited.iter() {
        node.send(to, Message::Probe { initiator, attempt, request: state.requests[&to] });
    }
}

const NOTE: Rule = Rule::new("At all times", "know whom you wait for, and whom you have replied to.");
fn on_block(state: &mut State, awaited: PidSet, node: &mut Node<Message>) {
    awaited.iter().for_each(|other| *state.requests.entry(other).or_default() += 1);
    node.because(NOTE, || format!("is blocked until it has a reply from {awaited}"));
    state.awaited = awaited;
}

fn on_reply(state: &mut State, to: Pid, node: &mut Node<Message>) {
    *state.replies.entry(to).or_default() += 1;
    node.because(NOTE, || format!("knows that {to} no longer waits for it"));
}

fn on_unblock(state: &mut State, node: &mut Node<Message>) {
    state.awaited.clear();
    node.because(NOTE, || "has every reply, and waits for nobody".into());
}

impl Algorithm for ChandyMisraHaas {
    type Input = Input;
    type State = State;
    type Message = Message;

    fn stored(&self, before: &State, _: Surroundings) -> State {
        before.clone()
    }

    fn handle(&self, state: &mut State, event: Event<Message>, node: &mut Node<Message>) {
        match event {
            Event::Input(Input::Block(ids)) => {
                on_block(state, ids.into_iter().filter_map(|id| node.find(id)).collect(), node)
            }
            Event::Input(Input::Reply(to)) if let Some(to) = node.find(to) => on_reply(state, to, node),
            Event::Input(Input::Unblock) => on_unblock(state, node),
            Event::Input(Input::Start) => on_start(state, node),
            Event::Message { from, message } => on_probe(self, state, from, message, node),
            _ => {}
        }
    }

    fn view(&self, state: &State, around: Surroundings) -> View {
        let probed = state.attempts.keys().filter_map(|&initiator| around.roster.find(initiator)).collect();
        View {
            role: state.awaited.is_empty().then_some("running"),
            blocked_by: state.awaited.clone(),
            variables: vec![
                ("waits_for", Variable::Processes(state.awaited.clone())),
                ("probes", Variable::Processes(probed)),
            ],
            ..View::default()
        }
    }

    fn label(&self, Message::Probe { initiator, .. }: &Message) -> String {
        format!("PROBE {initiator}")
    }
}

options! {
    pub struct ChandyMisraHaas {
        /// whether a process drops a probe from one that it has since replied to
        drop_stale: bool = Flag { default: true },
    }
}

impl BuiltIn for ChandyMisraHaas {
    type Problem = Deadlock;
    const ID: &str = "chandy-misra-haas";
    const NAME: &str = "Chandy-Misra-Haas";
    const SUMMARY: &str = "Detects a deadlock by a probe that follows the waits and comes back.";
    const ASSUMES: &str = "A blocked process waits for all that it has asked. Nothing fails.";
    const SOURCE: &str = "Chandy, Misra and Haas, Distributed deadlock detection (1983)";

    fn problem(&self) -> Deadlock {
        Deadlock
    }

    fn profile(&self) -> Profile {
        let rules = [NOTE, START, RUNNING, ANSWERED, ANNOUNCE, FORWARD];
        Profile {
            wiring: Wiring::Any,
            rules: rules.into_iter().filter(|&rule| self.drop_stale || rule != ANSWERED).collect(),
            cost: "at most one probe on each waiting edge, for each start",
            formula: Some(Formula::new(|n, load| match load {
                Load::Light => Fit::Exactly.to("n", n),
                Load::Heavy => Fit::Exactly.to("n²", n * n),
            })),
            ..Profile::default()
        }
    }
}
