//! Atomic broadcast: everyone delivers the same values in the same order.

mod agreed;
mod sequencer;

use std::collections::BTreeSet;

use super::listed;
use crate::model::*;
use crate::problems::atomic_broadcast::{Event, Input, TotalOrder};
use agreed::{Priorities, Priority, TieBreak};
use sequencer::Numbering;

/// All of it is stored, so that a process delivers nothing twice after a crash.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct State {
    broadcasts_made: u64,
    /// To tell a copy from a new broadcast.
    seen: BTreeSet<Name>,
    numbering: Numbering,
    priorities: Priorities,
}

/// What tells one broadcast from another: its sender, and that sender's count of its own.
type Name = (Pid, u64);

messages! {
    Data { serial: u64, value: Datum },
    Order { number: u64, value: Datum },
    Propose { serial: u64, priority: u64 },
    /// `proposer` is whose proposal it was, where that breaks ties.
    Agreed { serial: u64, priority: u64, proposer: Option<Id> },
}

const SEND: Rule = Rule::new("To broadcast", "send DATA to all, and deliver it yourself.");
fn on_broadcast(config: &AtomicBroadcast, state: &mut State, value: Datum, node: &mut Node<Message>) {
    state.broadcasts_made += 1;
    let serial = state.broadcasts_made;
    match config.method {
        Method::Sequencer if node.me == config.sequencer => state.numbering.assign(value, node),
        Method::Sequencer => sequencer::submit(config.sequencer, serial, value, node),
        Method::Agreed => state.priorities.on_broadcast(config.tie_break, serial, value, node),
        Method::None => {
            node.send_to_each(&node.others(), Message::Data { serial, value: value.clone() });
            node.because(SEND, || format!("sends {value} to all, and delivers it at once"));
            node.deliver(value);
        }
    }
}

const DELIVER: Rule = Rule::new("On DATA", "deliver it at once.");
fn on_data(config: &AtomicBroadcast, state: &mut State, name: Name, value: Datum, node: &mut Node<Message>) {
    if !state.seen.insert(name) {
        return node.ignore("it has had this broadcast before");
    }
    match config.method {
        Method::Sequencer => state.numbering.assign(value, node),
        Method::Agreed => state.priorities.on_data(config.tie_break, name, value, node),
        Method::None => {
            node.because(DELIVER, || format!("delivers {value} at once"));
            node.deliver(value);
        }
    }
}

impl Algorithm for AtomicBroadcast {
    type Input = Input;
    type State = State;
    type Message = Message;

    fn stored(&self, before: &State, _: Surroundings) -> State {
        before.clone()
    }

    fn handle(&self, state: &mut State, event: Event<Message>, node: &mut Node<Message>) {
        match event {
            Event::Input(Input::Broadcast(value)) => on_broadcast(self, state, value, node),
            Event::Message { from, message } => match message {
                Message::Data { serial, value } => on_data(self, state, (from, serial), value, node),
                Message::Order { number, value } => state.numbering.on_order(number, value, node),
                Message::Propose { serial, priority } => {
                    let priority = self.tie_break.priority(priority, from);
                    state.priorities.on_proposal(from, serial, priority, node)
                }
                Message::Agreed { serial, priority: number, proposer } => {
                    // A forged message may lack a proposer, or have one where none is used.
                    let proposer = (self.tie_break == TieBreak::Proposer).then(|| proposer.unwrap_or(from.id()));
                    state.priorities.on_agreed((from, serial), Priority { number, proposer }, node)
                }
            },
            _ => {}
        }
    }

    fn view(&self, state: &State, around: Surroundings) -> View {
        match self.method {
            Method::Sequencer => state.numbering.view(around.me, self.sequencer),
            Method::Agreed => state.priorities.view(around.me),
            Method::None => View::default(),
        }
    }

    fn label(&self, message: &Message) -> String {
        match message {
            Message::Data { value, .. } => format!("DATA {}", listed([value])),
            Message::Order { number, value } => format!("ORDER #{number} {}", listed([value])),
            Message::Propose { priority, .. } => format!("PROPOSE {priority}"),
            &Message::Agreed { priority: number, proposer, .. } => format!("AGREED {}", Priority { number, proposer }),
        }
    }
}

options! {
    pub struct AtomicBroadcast {
        /// who fixes the order: one process, all the receivers, or nobody
        method: Method = Choice(Method::NAMES),
        /// who numbers the values, under that method
        sequencer: Pid = Process { default: Pick::First },
        /// whose id orders equal priorities, where they are agreed
        tie_break: TieBreak = Choice(TieBreak::NAMES),
    }
}

choice! {
    enum Method { Sequencer, Agreed, None }
}

impl BuiltIn for AtomicBroadcast {
    type Problem = TotalOrder;
    const ID: &str = "atomic-broadcast";
    const NAME: &str = "Atomic broadcast";
    const SUMMARY: &str = "Everyone delivers the same values in the same order, whatever order they arrive in.";
    const ASSUMES: &str = "No message is lost, and neither the sequencer nor, with agreed priorities, anyone crashes.";
    const SOURCE: &str =
        "Kaashoek and others (1989) for the sequencer; Birman and Joseph (1987), after Skeen, for priorities";

    fn problem(&self) -> TotalOrder {
        TotalOrder
    }

    fn profile(&self) -> Profile {
        let (rules, cost, wiring) = match self.method {
            Method::Sequencer => (
                sequencer::RULES.to_vec(),
                "n messages per broadcast, or n-1 from the sequencer",
                Wiring::Hub(self.sequencer),
            ),
            Method::Agreed => (agreed::rules(self.tie_break), "3(n-1) messages per broadcast", Wiring::Complete),
            Method::None => (vec![SEND, DELIVER], "n-1 messages per broadcast", Wiring::Complete),
        };
        let formula = Formula::new(|n, load| match load {
            Load::Light => Fit::Exactly.to("n", n),
            Load::Heavy => Fit::Exactly.to("n - 1/n", n - 1.0 / n),
        });
        let formula = (matches!(self.method, Method::Sequencer) && self.sequencer.slot() == 0).then_some(formula);
        Profile { rules, cost, formula, wiring, ..Profile::default() }
    }
}
