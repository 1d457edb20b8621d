//! Lai and Yang (1987), with counts: a transfer says which side of the cut it left from, so it may overtake.

use std::collections::BTreeMap;

use crate::model::*;
use crate::problems::global::snapshot::{Event, Input, Snapshot};

/// All of it is stored. A process is white until it records, and then red.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct State {
    balance: u64,
    is_red: bool,
    /// The white transfers to each neighbour, and those from each.
    sent: BTreeMap<Pid, u64>,
    received: BTreeMap<Pid, u64>,
    /// The channels that it is recording, each with its COUNT once that has come.
    open: BTreeMap<Pid, Option<u64>>,
}

messages! {
    Transfer { amount: u64, red: bool },
    Count { white: u64 },
}

const PAY: Rule = Rule::new("To pay", "send TRANSFER in your own colour, and count it if that is white.");
fn on_pay(state: &mut State, to: Pid, amount: u64, node: &mut Node<Message>) {
    state.balance = state.balance.saturating_sub(amount);
    if !state.is_red {
        *state.sent.entry(to).or_default() += 1;
    }
    node.send(to, Message::Transfer { amount, red: state.is_red });
    node.because(PAY, || format!("sends {amount} in {}, and has {} left", colour(state.is_red), state.balance));
}

const RECORD: Rule = Rule::new(
    "To start, or before you take your first red TRANSFER or COUNT",
    "record your balance, turn red, and send each neighbour a COUNT of your white transfers to it.",
);
fn turn_red(state: &mut State, node: &mut Node<Message>) {
    if std::mem::replace(&mut state.is_red, true) {
        return;
    }
    node.record_balance(state.balance);
    node.because(RECORD, || format!("records {}, turns red and sends its counts", state.balance));
    for neighbour in node.around().topology.neighbours(node.me).iter() {
        node.send(neighbour, Message::Count { white: state.sent.remove(&neighbour).unwrap_or(0) });
        state.open.insert(neighbour, None);
    }
    complete_if_closed(state, node);
}

const GAIN: Rule = Rule::new("On TRANSFER", "add it to your balance, and count it if it is white.");
const LIST: Rule = Rule::new("On a white TRANSFER, when you are red", "also record it as in transit.");
fn on_transfer(state: &mut State, from: Pid, amount: u64, is_red: bool, node: &mut Node<Message>) {
    if is_red {
        turn_red(state, node);
    }
    state.balance = state.balance.saturating_add(amount);
    node.credit(from, amount);
    node.because(GAIN, || format!("now has {}", state.balance));
    if !is_red {
        *state.received.entry(from).or_default() += 1;
    }
    if !is_red && state.open.contains_key(&from) {
        node.record_in_transit(from, amount);
        node.because(LIST, || format!("records {amount} as in transit: it was sent before {from} recorded"));
        close_if_counted(state, from, node);
    }
}

fn on_count(state: &mut State, from: Pid, white: u64, node: &mut Node<Message>) {
    turn_red(state, node);
    let Some(count @ None) = state.open.get_mut(&from) else { return node.ignore("it already has that COUNT") };
    *count = Some(white);
    close_if_counted(state, from, node);
}

const CLOSE: Rule = Rule::new("On COUNT", "close its channel once that many white transfers have come along it.");
fn close_if_counted(state: &mut State, from: Pid, node: &mut Node<Message>) {
    let Some(&Some(white)) = state.open.get(&from) else { return };
    let received = state.received.get(&from).copied().unwrap_or(0);
    if received < white {
        return node.because(CLOSE, || format!("keeps the channel from {from} open: it has {received} of {white}"));
    }
    state.open.remove(&from);
    node.because(CLOSE, || format!("closes the channel from {from}: it has {received} of {white}"));
    complete_if_closed(state, node);
}

const COMPLETE: Rule = Rule::new("With every channel closed", "your part of the snapshot is complete.");
fn complete_if_closed(state: &State, node: &mut Node<Message>) {
    if state.open.is_empty() {
        node.complete_snapshot();
        node.because(COMPLETE, || "its part is complete".into());
    }
}

fn colour(is_red: bool) -> &'static str {
    if is_red { "red" } else { "white" }
}

impl Algorithm for LaiYang {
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
            Event::Input(Input::Start) if state.is_red => node.ignore("it has already recorded"),
            Event::Input(Input::Start) => turn_red(state, node),
            Event::Message { from, message } => match message {
                Message::Transfer { amount, red } => on_transfer(state, from, amount, red, node),
                Message::Count { white } => on_count(state, from, white, node),
            },
            _ => {}
        }
    }

    fn view(&self, state: &State, _: Surroundings) -> View {
        let wait =
            |(&from, count): (&Pid, &Option<u64>)| Wait::on(if count.is_some() { "TRANSFER" } else { "COUNT" }, from);
        View {
            cluster: state.is_red.then(|| "recorded".into()),
            awaits: state.open.iter().map(wait).collect(),
            variables: vec![("balance", state.balance.into()), ("colour", colour(state.is_red).into())],
            ..View::default()
        }
    }
}

options! {
    pub struct LaiYang {}
    derived from setting {
        snapshot: Snapshot = Snapshot::new(setting)?,
    }
}

impl BuiltIn for LaiYang {
    type Problem = Snapshot;
    const ID: &str = "lai-yang";
    const NAME: &str = "Lai-Yang";
    const SUMMARY: &str = "A snapshot without FIFO: colour each message, and count the white ones.";
    const ASSUMES: &str = "A connected network, on which messages may overtake. Nothing fails.";
    const SOURCE: &str = "Lai and Yang, On distributed snapshots (1987), with counts after Mattern (1993)";

    fn problem(&self) -> Snapshot {
        self.snapshot.clone()
    }

    fn profile(&self) -> Profile {
        Profile {
            wiring: Wiring::Connected,
            usual_shape: Some(Shape::Complete),
            rules: vec![PAY, GAIN, RECORD, LIST, CLOSE, COMPLETE],
            cost: "2E counts per snapshot, for E edges",
            formula: Some(Formula::with_edges(|_, edges, _| Fit::Exactly.to("2E", 2.0 * edges))),
            ..Profile::default()
        }
    }
}
