//! Consensus where nothing fails: everyone collects every value, and applies the same rule.

use std::collections::BTreeMap;

use super::{DecisionRule, listed, most_frequent};
use crate::model::*;
use crate::problems::consensus::{Consensus, Event, Input};

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct State {
    /// Its own is here once it has sent it. With all of them here, it has decided.
    values: BTreeMap<Pid, Datum>,
}

messages! {
    Init,
    Value { value: Datum },
}

const TOGETHER: Rule = Rule::new("At start-up", "send your VALUE to all.");
fn on_start_up(config: &Gather, state: &mut State, node: &mut Node<Message>) {
    if config.start == Start::Together && !state.values.contains_key(&node.me) {
        share(config, state, TOGETHER, node);
        decide_if_complete(config, state, node);
    }
}

const INITIATE: Rule = Rule::new("To start", "send INIT to all, and then your VALUE.");
const GO_FIRST: Rule = Rule::new("To start", "send your VALUE to all.");
fn on_start(config: &Gather, state: &mut State, node: &mut Node<Message>) {
    if state.values.contains_key(&node.me) {
        return node.ignore("it has already sent its value");
    } else if config.start == Start::Initiator {
        node.send_to_each(&node.others(), Message::Init);
        node.because(INITIATE, || "tells everyone to begin".into());
        share(config, state, INITIATE, node);
    } else {
        share(config, state, GO_FIRST, node);
    }
    decide_if_complete(config, state, node);
}

const ON_INIT: Rule = Rule::new("On INIT", "send your VALUE to all.");
fn on_init(config: &Gather, state: &mut State, node: &mut Node<Message>) {
    if state.values.contains_key(&node.me) {
        return node.ignore("it has already sent its value");
    }
    share(config, state, ON_INIT, node);
    decide_if_complete(config, state, node);
}

const JOIN: Rule = Rule::new("On your first VALUE, if you have not sent yours", "send it to all.");
const NOTE: Rule = Rule::new("On VALUE", "note it.");
fn on_value(config: &Gather, state: &mut State, from: Pid, value: Datum, node: &mut Node<Message>) {
    if state.values.contains_key(&from) {
        return node.ignore("it already has the sender's value");
    }
    state.values.insert(from, value);
    if config.start == Start::FirstMessage && !state.values.contains_key(&node.me) {
        share(config, state, JOIN, node);
    }
    node.because(NOTE, || format!("has {} of the {} values", state.values.len(), config.inputs.len()));
    decide_if_complete(config, state, node);
}

fn share(config: &Gather, state: &mut State, rule: Rule, node: &mut Node<Message>) {
    let value = &config.inputs[node.me.slot()];
    state.values.insert(node.me, value.clone());
    node.send_to_each(&node.others(), Message::Value { value: value.clone() });
    node.because(rule, || format!("sends its value, {value}, to all"));
}

const DECIDE: Rule = Rule::new("When you have all n values", "apply the rule to them, and decide.");
fn decide_if_complete(config: &Gather, state: &State, node: &mut Node<Message>) {
    if state.values.len() == config.inputs.len() {
        let decision = config.rule.among(state.values.values());
        node.because(DECIDE, || match most_frequent(state.values.values()) {
            tied if config.rule == DecisionRule::Majority && tied.len() > 1 => {
                format!("decides {decision}: the smallest of {}, which tie", listed(tied))
            }
            _ => format!("decides {decision}: {} of {}", config.rule.in_words(), listed(state.values.values())),
        });
        node.decide(decision);
    }
}

impl Algorithm for Gather {
    type Input = Input;
    type State = State;
    type Message = Message;

    fn stored(&self, before: &State, _: Surroundings) -> State {
        before.clone()
    }

    fn handle(&self, state: &mut State, event: Event<Message>, node: &mut Node<Message>) {
        match event {
            Event::Init | Event::Recover => on_start_up(self, state, node),
            Event::Input(_) => on_start(self, state, node),
            Event::Message { message: Message::Init, .. } => on_init(self, state, node),
            Event::Message { from, message: Message::Value { value } } => on_value(self, state, from, value, node),
            _ => {}
        }
    }

    fn view(&self, state: &State, around: Surroundings) -> View {
        let is_missing = |process: &Pid| *process != around.me && !state.values.contains_key(process);
        let awaits = match self.start {
            _ if state.values.contains_key(&around.me) => {
                Wait::on_each("VALUE", &around.roster.iter().filter(is_missing).collect())
            }
            Start::Initiator => vec![Wait::on_anyone("INIT")],
            Start::Together | Start::FirstMessage => vec![Wait::on_anyone("VALUE")],
        };
        let values = Variable::Data(state.values.values().cloned().collect());
        View { awaits, variables: vec![("values", values)], ..View::default() }
    }
}

options! {
    pub struct Gather {
        /// which value is decided; majority takes the most frequent, and the smallest on a tie; mean breaks validity
        rule: DecisionRule = Choice(DecisionRule::NAMES),
        /// what makes a process send its value
        start: Start = Choice(Start::NAMES),
    }
    derived from setting {
        first: Pid = setting.roster.first(),
        inputs: Vec<Datum> = rule.inputs(setting)?,
    }
}

choice! {
    enum Start { Together, Initiator, FirstMessage }
}

impl BuiltIn for Gather {
    type Problem = Consensus;
    const ID: &str = "gather";
    const NAME: &str = "Gather";
    const SUMMARY: &str = "Consensus with no faults: collect everyone's value, and apply the same rule.";
    const ASSUMES: &str = "All know each other. Nothing fails.";
    const SOURCE: &str = "Folklore";

    fn problem(&self) -> Consensus {
        let starters = (self.start != Start::Together).then_some(self.first).into_iter().collect();
        Consensus { starters, ..Consensus::on(&self.inputs) }
    }

    fn profile(&self) -> Profile {
        let (rules, cost) = match self.start {
            Start::Together => (vec![TOGETHER, NOTE, DECIDE], "n(n-1) messages"),
            Start::Initiator => (vec![INITIATE, ON_INIT, NOTE, DECIDE], "n(n-1) messages, and n-1 to start"),
            Start::FirstMessage => (vec![GO_FIRST, JOIN, NOTE, DECIDE], "n(n-1) messages"),
        };
        let formula =
            (self.start != Start::Initiator).then(|| Formula::new(|n, _| Fit::Exactly.to("n(n-1)", n * (n - 1.0))));
        Profile { rules, cost, formula, ..Profile::default() }
    }
}
