//! Push gossip, as Frieze and Grimmett (1985) and Pittel (1987) study it: each round, tell someone drawn at random.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;

use super::BroadcastId;
use crate::model::*;
use crate::problems::broadcast::{self, Broadcast, Chart, Event, Input, Senders};

/// All but `rumours` is stored.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct State {
    broadcasts: u64,
    delivered: BTreeSet<BroadcastId>,
    /// Those that it still spreads, each with the rounds for which it has been going.
    rumours: BTreeMap<BroadcastId, (Datum, u64)>,
}

messages! {
    Rumour { sender: Id, number: u64, age: u64, value: Datum },
}

const START: Rule = Rule::new("To broadcast", "deliver the value, and push it at once, as a rumour of age 1.");
fn on_broadcast(config: &Gossip, state: &mut State, value: Datum, node: &mut Node<Message>) {
    state.broadcasts += 1;
    let id = BroadcastId { sender: node.me.id(), number: state.broadcasts };
    state.delivered.insert(id);
    let told = push(config, state, id, value.clone(), 1, node);
    node.because(START, || format!("delivers {value}, and tells {told}"));
    node.deliver(value);
}

const PUSH: Rule =
    Rule::new("In each round", "add 1 to each rumour's age, and push it to `fanout` neighbours, drawn at random.");
const STOP: Rule = Rule::new("When a rumour is `rounds` old", "push it no more.");
fn on_round(config: &Gossip, state: &mut State, node: &mut Node<Message>) {
    if state.rumours.is_empty() {
        node.remark(|| "has nothing to tell".into());
    }
    for (id, (value, age)) in std::mem::take(&mut state.rumours) {
        let told = push(config, state, id, value.clone(), age + 1, node);
        node.because(PUSH, || format!("tells {value} to {told}"));
        if age + 1 == config.life {
            node.because(STOP, || "that was its last round".into());
        }
    }
}

const HEAR: Rule = Rule::new("On a RUMOUR that is new", "deliver it, and keep it with its age.");
fn on_rumour(config: &Gossip, state: &mut State, id: BroadcastId, value: Datum, age: u64, node: &mut Node<Message>) {
    if !state.delivered.insert(id) {
        return node.ignore("it has heard that one already");
    }
    node.because(HEAR, || format!("delivers {value}, which is news to it"));
    node.deliver(value.clone());
    keep(config, state, id, value, age);
}

/// Returns whom it told.
fn push(
    config: &Gossip,
    state: &mut State,
    id: BroadcastId,
    value: Datum,
    age: u64,
    node: &mut Node<Message>,
) -> PidSet {
    let mut untold = node.around().topology.neighbours(node.me).iter().collect_vec();
    let told: PidSet = match untold.len() <= config.fanout {
        true => untold.into_iter().collect(),
        false => (0..config.fanout).map(|_| untold.remove(node.choose(untold.len()))).collect(),
    };
    node.send_to_each(&told, Message::Rumour { sender: id.sender, number: id.number, age, value: value.clone() });
    keep(config, state, id, value, age);
    told
}

fn keep(config: &Gossip, state: &mut State, id: BroadcastId, value: Datum, age: u64) {
    if age < config.life {
        state.rumours.insert(id, (value, age));
    }
}

impl Algorithm for Gossip {
    type Input = Input;
    type State = State;
    type Message = Message;

    fn stored(&self, before: &State, _: Surroundings) -> State {
        State { rumours: BTreeMap::new(), ..before.clone() }
    }

    fn handle(&self, state: &mut State, event: Event<Message>, node: &mut Node<Message>) {
        match event {
            Event::Input(Input::Broadcast(value)) => on_broadcast(self, state, value, node),
            Event::Round(_) => on_round(self, state, node),
            Event::Message { message: Message::Rumour { sender, number, age, value }, .. } => {
                on_rumour(self, state, BroadcastId { sender, number }, value, age, node)
            }
            _ => {}
        }
    }

    fn view(&self, state: &State, _: Surroundings) -> View {
        let spreading = Variable::Data(state.rumours.values().map(|(value, _)| value.clone()).collect());
        View {
            cluster: (!state.delivered.is_empty()).then(|| format!("has {}", state.delivered.len())),
            variables: vec![("spreading", spreading)],
            ..View::default()
        }
    }

    fn label(&self, message @ Message::Rumour { value, .. }: &Message) -> String {
        super::label(message.as_ref(), value)
    }
}

options! {
    pub struct Gossip {
        /// how many neighbours a process tells in each round
        fanout: usize = Count { least: 1, most: MAX_PROCESSES as u64, default: Some(1) },
        /// for how many rounds a rumour is spread; by default 2⌈log₂ n⌉ + 2
        rounds: Option<u64> = Count { least: 1, most: MAX_ROUNDS as u64 - 1, default: None },
    }
    derived from setting {
        life: u64 = rounds.unwrap_or(2 * u64::from(setting.roster.len().next_power_of_two().ilog2()) + 2),
    }
}

impl Gossip {
    /// On a complete graph, with each round's number of informed processes taken at its mean.
    fn expected_messages(&self, n: f64) -> f64 {
        let fanout = (self.fanout as f64).min(n - 1.0);
        let missed_by_one = 1.0 - fanout / (n - 1.0).max(1.0);
        let informed = std::iter::successors(Some(1.0), |&some| Some(n - (n - some) * missed_by_one.powf(some)));
        fanout * informed.take(self.life as usize).sum::<f64>()
    }
}

impl BuiltIn for Gossip {
    type Problem = Broadcast;
    const ID: &str = "gossip";
    const NAME: &str = "Gossip";
    const SUMMARY: &str = "Each round, all who know tell someone at random: very likely all hear, and soon.";
    const ASSUMES: &str = "Lock-step rounds, and a source of chance.";
    const SOURCE: &str = "Frieze and Grimmett (1985); Pittel, On spreading a rumor (1987)";

    fn problem(&self) -> Broadcast {
        Broadcast { senders: Senders::First, chart: Chart::Spread }
    }

    fn profile(&self) -> Profile {
        use broadcast::{AGREEMENT, CAUSAL_ORDER, CONSISTENCY, DELIVERY, FIFO_ORDER, UNIFORM_AGREEMENT};
        let gossip = self.clone();
        Profile {
            wiring: Wiring::Any,
            rules: vec![START, PUSH, HEAR, STOP],
            cost: "`fanout` messages a round from each that knows: about n(rounds - log₂ n) with a fanout of 1",
            formula: Some(Formula::new(move |n, _| {
                Fit::About.to("fanout for each that knows, each round", gossip.expected_messages(n))
            })),
            unpromised: &[DELIVERY, AGREEMENT, UNIFORM_AGREEMENT, FIFO_ORDER, CAUSAL_ORDER, CONSISTENCY],
            timing: Timing::Rounds,
            ..Profile::default()
        }
    }
}
