//! Reliable broadcast, after Hadzilacos and Toueg (1994): pass on what you hear, in case its sender has crashed.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;

use super::BroadcastId;
use crate::model::*;
use crate::problems::broadcast::{Broadcast, CAUSAL_ORDER, CONSISTENCY, Event, FIFO_ORDER, Input, UNIFORM_AGREEMENT};

/// All of it is stored.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct State {
    broadcasts: u64,
    /// What it has passed on and not yet delivered, with those who are known to have it, itself included.
    pending: BTreeMap<BroadcastId, (Datum, PidSet)>,
    delivered: BTreeSet<BroadcastId>,
}

messages! {
    Data { sender: Id, number: u64, value: Datum },
}

const SEND: Rule = Rule::new("To broadcast", "send DATA to the others, and take it as received.");
fn on_broadcast(config: &ReliableBroadcast, state: &mut State, value: Datum, node: &mut Node<Message>) {
    state.broadcasts += 1;
    let id = BroadcastId { sender: node.me.id(), number: state.broadcasts };
    node.because(SEND, || format!("sends {value} to the others"));
    pass_on(id, &value, node);
    accept(config, state, node.me, id, value, node);
}

const RELAY: Rule = Rule::new("On DATA that is new", "first pass it on to all the others.");
fn on_data(
    config: &ReliableBroadcast,
    state: &mut State,
    from: Pid,
    id: BroadcastId,
    value: Datum,
    node: &mut Node<Message>,
) {
    if state.delivered.contains(&id) {
        return node.ignore("it has delivered that one already");
    }
    if config.method != Method::BestEffort && !state.pending.contains_key(&id) {
        node.because(RELAY, || format!("passes {value} on, in case {} has crashed", id.sender));
        pass_on(id, &value, node);
    }
    accept(config, state, from, id, value, node);
}

const DELIVER: Rule = Rule::new("On DATA that is new", "deliver it.");
const COUNT: Rule = Rule::new("On any DATA", "note that its carrier has it, as you do.");
const MAJORITY: Rule = Rule::new("When more than half have it", "deliver it, once.");
fn accept(
    config: &ReliableBroadcast,
    state: &mut State,
    from: Pid,
    id: BroadcastId,
    value: Datum,
    node: &mut Node<Message>,
) {
    let (value, mut holders) = state.pending.remove(&id).unwrap_or((value, PidSet::from_iter([node.me])));
    holders.insert(from);
    let (count, needed) = (holders.len(), node.roster().len() / 2 + 1);
    match config.method {
        Method::Uniform if count < needed => {
            node.because(COUNT, || format!("waits: it knows of {count} with {value}, and needs {needed}"));
            state.pending.insert(id, (value, holders));
            return;
        }
        Method::Uniform => node.because(MAJORITY, || format!("delivers {value}: a majority has it ({holders})")),
        Method::Eager | Method::BestEffort => node.because(DELIVER, || format!("delivers {value}")),
    }
    state.delivered.insert(id);
    node.deliver(value);
}

fn pass_on(BroadcastId { sender, number }: BroadcastId, value: &Datum, node: &mut Node<Message>) {
    node.send_to_each(&node.others(), Message::Data { sender, number, value: value.clone() });
}

impl Algorithm for ReliableBroadcast {
    type Input = Input;
    type State = State;
    type Message = Message;

    fn stored(&self, before: &State, _: Surroundings) -> State {
        before.clone()
    }

    fn handle(&self, state: &mut State, event: Event<Message>, node: &mut Node<Message>) {
        match event {
            Event::Input(Input::Broadcast(value)) => on_broadcast(self, state, value, node),
            Event::Message { from, message: Message::Data { sender, number, value } } => {
                on_data(self, state, from, BroadcastId { sender, number }, value, node)
            }
            _ => {}
        }
    }

    fn view(&self, state: &State, around: Surroundings) -> View {
        let unheard = |process: &Pid| state.pending.values().any(|(_, holders)| !holders.contains(*process));
        let mut pending = state.pending.values().map(|(value, holders)| format!("{value}:{}", holders.len()));
        let variables = (self.method == Method::Uniform).then(|| ("pending", Variable::Text(pending.join(" "))));
        View {
            role: (!state.pending.is_empty()).then_some("waiting"),
            awaits: Wait::on_each("DATA", &around.roster.iter().filter(unheard).collect()),
            variables: variables.into_iter().collect(),
            ..View::default()
        }
    }

    fn label(&self, message @ Message::Data { value, .. }: &Message) -> String {
        super::label(message.as_ref(), value)
    }
}

choice! {
    enum Method { Eager, BestEffort, Uniform }
}

options! {
    pub struct ReliableBroadcast {
        /// pass on what is new; pass on nothing; or pass it on, and deliver only what a majority has
        method: Method = Choice(Method::NAMES),
    }
}

impl BuiltIn for ReliableBroadcast {
    type Problem = Broadcast;
    const ID: &str = "reliable-broadcast";
    const NAME: &str = "Reliable broadcast";
    const SUMMARY: &str =
        "Everyone passes a message on once, so that it reaches all or none, though its sender crashes.";
    const ASSUMES: &str =
        "Processes may crash, but no message between live ones is lost. The uniform method needs a live majority.";
    const SOURCE: &str =
        "Hadzilacos and Toueg, A modular approach to fault-tolerant broadcasts and related problems (1994)";

    fn problem(&self) -> Broadcast {
        Broadcast::default()
    }

    fn profile(&self) -> Profile {
        let eager = Profile {
            rules: vec![SEND, RELAY, DELIVER],
            cost: "n(n-1) messages per broadcast",
            formula: Some(Formula::new(|n, _| Fit::Exactly.to("n(n-1)", n * (n - 1.0)))),
            unpromised: &[UNIFORM_AGREEMENT, FIFO_ORDER, CAUSAL_ORDER, CONSISTENCY],
            ..Profile::default()
        };
        match self.method {
            Method::Eager => eager,
            Method::BestEffort => Profile {
                rules: vec![SEND, DELIVER],
                cost: "n-1 messages per broadcast",
                formula: Some(Formula::new(|n, _| Fit::Exactly.to("n-1", n - 1.0))),
                ..eager
            },
            Method::Uniform => Profile {
                rules: vec![SEND, RELAY, COUNT, MAJORITY],
                unpromised: &[FIFO_ORDER, CAUSAL_ORDER, CONSISTENCY],
                ..eager
            },
        }
    }
}
