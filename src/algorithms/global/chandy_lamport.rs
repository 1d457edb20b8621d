//! Chandy and Lamport (1985): a marker on each FIFO channel parts what was sent before the snapshot from the rest.

use crate::model::*;
use crate::problems::global::snapshot::{Event, Input, Snapshot};

/// All of it is stored.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct State {
    balance: u64,
    has_recorded: bool,
    /// The neighbours whose channels it is recording.
    open: PidSet,
}

messages! {
    Transfer { amount: u64 },
    Marker,
}

const PAY: Rule = Rule::new("To pay", "take the amount off your balance, and send TRANSFER.");
fn on_pay(state: &mut State, to: Pid, amount: u64, node: &mut Node<Message>) {
    state.balance = state.balance.saturating_sub(amount);
    node.send(to, Message::Transfer { amount });
    node.because(PAY, || format!("sends {amount}, and has {} left", state.balance));
}

const GAIN: Rule = Rule::new("On TRANSFER", "add it to your balance.");
const LIST: Rule = Rule::new("On TRANSFER, while you record its channel", "also record it as in transit.");
fn on_transfer(state: &mut State, from: Pid, amount: u64, node: &mut Node<Message>) {
    state.balance = state.balance.saturating_add(amount);
    node.credit(from, amount);
    node.because(GAIN, || format!("now has {}", state.balance));
    if state.open.contains(from) {
        node.record_in_transit(from, amount);
        node.because(LIST, || format!("records {amount} as in transit: no MARKER has come from {from} yet"));
    }
}

const RECORD: Rule = Rule::new(
    "To start, or on your first MARKER",
    "record your balance, send MARKER to every neighbour, and begin to record every incoming channel.",
);
fn record(state: &mut State, node: &mut Node<Message>) {
    let neighbours = node.around().topology.neighbours(node.me);
    (state.has_recorded, state.open) = (true, neighbours.clone());
    node.record_balance(state.balance);
    node.send_to_each(neighbours, Message::Marker);
    node.because(RECORD, || format!("records {}, and sends MARKER to {neighbours}", state.balance));
    complete_if_closed(state, node);
}

const CLOSE: Rule = Rule::new("On any MARKER", "stop recording its channel.");
fn on_marker(state: &mut State, from: Pid, node: &mut Node<Message>) {
    if !state.has_recorded {
        record(state, node);
    }
    if !state.open.remove(from) {
        return node.ignore("that channel is already recorded");
    }
    node.because(CLOSE, || format!("closes the channel from {from}"));
    complete_if_closed(state, node);
}

const COMPLETE: Rule = Rule::new("With a MARKER from every neighbour", "your part of the snapshot is complete.");
fn complete_if_closed(state: &State, node: &mut Node<Message>) {
    if state.open.is_empty() {
        node.complete_snapshot();
        node.because(COMPLETE, || "its part is complete".into());
    }
}

impl Algorithm for ChandyLamport {
    type Input = Input;
    type State = State;
    type Message = Message;

    fn initial(&self, around: Surroundings) -> State {
        State { balance: self.snapshot.balance(around.me), ..State::default() }
    }

    fn stored(&self, before: &State, _: Surroundings) -> State {
        before.clone()
    }

    fn handle(&self, state: &mut State, event: Event<Message>, node: &mut Node<Message>) {
        match event {
            Event::Input(Input::Transfer { to, amount }) if let Some(to) = node.find(to) => {
                on_pay(state, to, amount, node)
            }
            Event::Input(Input::Start) if state.has_recorded => node.ignore("it has already recorded"),
            Event::Input(Input::Start) => record(state, node),
            Event::Message { from, message: Message::Transfer { amount } } => on_transfer(state, from, amount, node),
            Event::Message { from, message: Message::Marker } => on_marker(state, from, node),
            _ => {}
        }
    }

    fn view(&self, state: &State, _: Surroundings) -> View {
        View {
            cluster: state.has_recorded.then(|| "recorded".into()),
            awaits: Wait::on_each("MARKER", &state.open),
            variables: vec![("balance", state.balance.into())],
            ..View::default()
        }
    }
}

options! {
    pub struct ChandyLamport {}
    derived from setting {
        snapshot: Snapshot = Snapshot::new(setting)?,
    }
}

impl BuiltIn for ChandyLamport {
    type Problem = Snapshot;
    const ID: &str = "chandy-lamport";
    const NAME: &str = "Chandy-Lamport";
    const SUMMARY: &str = "A snapshot of a running system: a marker on each FIFO channel draws the cut.";
    const ASSUMES: &str = "A connected FIFO network. Nothing fails.";
    const SOURCE: &str = "Chandy and Lamport, Distributed snapshots (1985)";

    fn problem(&self) -> Snapshot {
        self.snapshot.clone()
    }

    fn profile(&self) -> Profile {
        Profile {
            wiring: Wiring::Connected,
            usual_shape: Some(Shape::Complete),
            rules: vec![PAY, GAIN, RECORD, LIST, CLOSE, COMPLETE],
            cost: "2E markers per snapshot, for E edges",
            formula: Some(Formula::with_edges(|_, edges, _| Fit::Exactly.to("2E", 2.0 * edges))),
            needs_fifo: true,
            ..Profile::default()
        }
    }
}
