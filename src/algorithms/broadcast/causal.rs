//! Birman, Schiper and Stephenson (1991): hold a message back until you have delivered all that its sender had.

use itertools::Itertools;

use crate::model::*;
use crate::problems::broadcast::{AGREEMENT, Broadcast, CONSISTENCY, Event, Input, UNIFORM_AGREEMENT};

/// All of it is stored.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct State {
    /// By slot, how many of that process's broadcasts it has delivered.
    counts: Vec<u64>,
    /// In the order of their numbers.
    held: Vec<Held>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Held {
    number: u64,
    sender: Pid,
    stamp: Vec<u64>,
    value: Datum,
}

messages! {
    /// `number` counts its sender's broadcasts. Only the vector method has a `stamp`.
    Data { number: u64, stamp: Vec<u64>, value: Datum },
}

const STAMP: Rule =
    Rule::new("To broadcast", "deliver the value, and send DATA stamped with your counts of deliveries.");
const NUMBER: Rule = Rule::new("To broadcast", "deliver the value, and send DATA with your next number.");
fn on_broadcast(config: &CausalBroadcast, state: &mut State, value: Datum, node: &mut Node<Message>) {
    state.counts[node.me.slot()] += 1;
    let number = state.counts[node.me.slot()];
    let stamp = if config.method == Method::Vector { state.counts.clone() } else { Vec::new() };
    match config.method {
        Method::Vector => node.because(STAMP, || format!("delivers {value}, and sends it stamped {}", shown(&stamp))),
        _ => node.because(NUMBER, || format!("delivers {value}, and sends it as its number {number}")),
    }
    node.send_to_each(&node.others(), Message::Data { number, stamp, value: value.clone() });
    node.deliver(value);
}

const AT_ONCE: Rule = Rule::new("On DATA", "deliver it.");
const HOLD: Rule = Rule::new("On DATA", "hold it back.");
fn on_data(config: &CausalBroadcast, state: &mut State, data: Held, node: &mut Node<Message>) {
    if config.method == Method::None {
        node.because(AT_ONCE, || format!("delivers {} as it arrives", data.value));
        return node.deliver(data.value);
    }
    let place = state.held.binary_search_by_key(&(data.number, data.sender), |held| (held.number, held.sender));
    let Some(place) = place.err().filter(|_| data.number > state.counts[data.sender.slot()]) else {
        return node.ignore("it has had that one already");
    };
    if let Some((sender, number)) = state.missing(&data, node.roster()) {
        node.because(HOLD, || format!("holds {} back: broadcast {number} of {sender} comes first", data.value));
    }
    state.held.insert(place, data);
    release(config, state, node);
}

const CAUSAL: Rule = Rule::new(
    "When a held DATA is its sender's next, and no other entry of its stamp is above your count",
    "deliver it, and count it.",
);
const FIFO: Rule = Rule::new("When a held DATA is its sender's next", "deliver it, and count it.");
fn release(config: &CausalBroadcast, state: &mut State, node: &mut Node<Message>) {
    while let Some(place) = state.held.iter().position(|held| state.missing(held, node.roster()).is_none()) {
        let Held { number, sender, value, .. } = state.held.remove(place);
        state.counts[sender.slot()] = number;
        match config.method {
            Method::Vector => node.because(CAUSAL, || format!("delivers {value}: it has all that {sender} had")),
            _ => node.because(FIFO, || format!("delivers {value}: it is the next from {sender}")),
        }
        node.deliver(value);
    }
}

impl State {
    /// The sender and the number of a broadcast that must be delivered before this one.
    fn missing(&self, data: &Held, roster: &Roster) -> Option<(Pid, u64)> {
        roster.iter().find_map(|process| {
            let stamped = data.stamp.get(process.slot()).copied().unwrap_or(0);
            let needed = if process == data.sender { data.number - 1 } else { stamped };
            let count = self.counts[process.slot()];
            (count < needed).then_some((process, count + 1))
        })
    }
}

fn shown(stamp: &[u64]) -> String {
    words::shorten(&format!("[{}]", stamp.iter().join(",")), 40)
}

impl Algorithm for CausalBroadcast {
    type Input = Input;
    type State = State;
    type Message = Message;

    fn initial(&self, around: Surroundings) -> State {
        State { counts: vec![0; around.roster.len()], held: Vec::new() }
    }

    fn stored(&self, before: &State, _: Surroundings) -> State {
        before.clone()
    }

    fn handle(&self, state: &mut State, event: Event<Message>, node: &mut Node<Message>) {
        match event {
            Event::Input(Input::Broadcast(value)) => on_broadcast(self, state, value, node),
            Event::Message { from, .. } if from == node.me => node.ignore("it delivers its own as it sends them"),
            Event::Message { from, message: Message::Data { number, stamp, value } } => {
                on_data(self, state, Held { number, sender: from, stamp, value }, node)
            }
            _ => {}
        }
    }

    fn view(&self, state: &State, around: Surroundings) -> View {
        if self.method == Method::None {
            return View::default();
        }
        let awaited = state.held.iter().filter_map(|held| state.missing(held, around.roster)).map(|(sender, _)| sender);
        let held = Variable::Data(state.held.iter().map(|held| held.value.clone()).collect());
        View {
            queue: Some(state.held.iter().map(|held| Queued::stamped((held.number, held.sender))).collect()),
            awaits: Wait::on_each("DATA", &awaited.collect()),
            variables: vec![("counts", Variable::Numbers(state.counts.clone())), ("held", held)],
            ..View::default()
        }
    }

    fn label(&self, message @ Message::Data { number, stamp, value }: &Message) -> String {
        let plain = super::label(message.as_ref(), value);
        match self.method {
            Method::Vector => format!("{plain} {}", shown(stamp)),
            Method::Fifo => format!("{plain} #{number}"),
            Method::None => plain,
        }
    }
}

choice! {
    enum Method { Vector, Fifo, None }
}

options! {
    pub struct CausalBroadcast {
        /// what a message waits for: all that its sender had delivered, its sender's earlier messages, or nothing
        method: Method = Choice(Method::NAMES),
    }
}

impl BuiltIn for CausalBroadcast {
    type Problem = Broadcast;
    const ID: &str = "causal-broadcast";
    const NAME: &str = "Causal broadcast";
    const SUMMARY: &str =
        "A vector on each message says what must be delivered first, so no answer precedes its question.";
    const ASSUMES: &str = "Messages may overtake. Nothing fails.";
    const SOURCE: &str = "Birman, Schiper and Stephenson, Lightweight causal and atomic group multicast (1991)";

    fn problem(&self) -> Broadcast {
        Broadcast::default()
    }

    fn profile(&self) -> Profile {
        Profile {
            rules: match self.method {
                Method::Vector => vec![STAMP, HOLD, CAUSAL],
                Method::Fifo => vec![NUMBER, HOLD, FIFO],
                Method::None => vec![NUMBER, AT_ONCE],
            },
            cost: "n-1 messages per broadcast",
            formula: Some(Formula::new(|n, _| Fit::Exactly.to("n-1", n - 1.0))),
            unpromised: &[AGREEMENT, UNIFORM_AGREEMENT, CONSISTENCY],
            ..Profile::default()
        }
    }
}
