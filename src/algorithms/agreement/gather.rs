//! Consensus where nothing fails: everyone collects every value, and applies the same rule.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use strum::VariantNames;

use super::{Choice, listed, most_frequent};
use crate::model::*;
use crate::problems::agreement::{Event, Input};
use crate::problems::consensus::{self, Consensus};

const TOGETHER: Rule = Rule::new("At start-up", "send your VALUE to all.");
const INITIATE: Rule = Rule::new("To start", "send INIT to all, and then your VALUE.");
const ON_INIT: Rule = Rule::new("On INIT", "send your VALUE to all.");
const GO_FIRST: Rule = Rule::new("To start", "send your VALUE to all.");
const JOIN: Rule = Rule::new("On your first VALUE, if you have not sent yours", "send it to all.");
const NOTE: Rule = Rule::new("On VALUE", "note it.");
const DECIDE: Rule = Rule::new("When you have all n values", "apply the rule to them, and decide.");

#[derive(Clone)]
pub struct Gather {
    choice: Choice,
    start: Start,
    first: Pid,
    inputs: Vec<Datum>,
}

#[derive(Clone, Copy, PartialEq, strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "kebab-case")]
enum Start {
    Together,
    Initiator,
    FirstMessage,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct State {
    /// Its own is here once it has sent it. With all of them here, it has decided.
    values: BTreeMap<Pid, Datum>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, strum::AsRefStr)]
#[serde(tag = "kind", rename_all = "UPPERCASE")]
#[strum(serialize_all = "UPPERCASE")]
pub enum Message {
    Init,
    Value { value: Datum },
}

impl Algorithm for Gather {
    type Input = Input;
    type State = State;
    type Message = Message;

    fn initial(&self, _: Surroundings) -> State {
        State::default()
    }

    fn stored(&self, before: &State, _: Surroundings) -> State {
        before.clone()
    }

    fn handle(&self, state: &mut State, event: Event<Message>, node: &mut Node<Message>) {
        let has_sent = state.values.contains_key(&node.me);
        match event {
            Event::Init | Event::Recover if self.start == Start::Together && !has_sent => {
                self.share(state, TOGETHER, node)
            }
            Event::Input(Input::Start) | Event::Message { message: Message::Init, .. } if has_sent => {
                return node.ignore("it has already sent its value");
            }
            Event::Input(Input::Start) if self.start == Start::Initiator => {
                node.send_to_each(&node.others(), Message::Init);
                node.because(INITIATE, || "tells everyone to begin".into());
                self.share(state, INITIATE, node);
            }
            Event::Input(Input::Start) => self.share(state, GO_FIRST, node),
            Event::Message { message: Message::Init, .. } => self.share(state, ON_INIT, node),
            Event::Message { from, .. } if state.values.contains_key(&from) => {
                return node.ignore("it already has the sender's value");
            }
            Event::Message { from, message: Message::Value { value } } => {
                state.values.insert(from, value);
                if self.start == Start::FirstMessage && !has_sent {
                    self.share(state, JOIN, node);
                }
                node.because(NOTE, || format!("has {} of the {} values", state.values.len(), self.inputs.len()));
            }
            _ => return,
        }
        self.decide_if_complete(state, node);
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

impl Gather {
    fn share(&self, state: &mut State, rule: Rule, node: &mut Node<Message>) {
        let value = &self.inputs[node.me.slot()];
        state.values.insert(node.me, value.clone());
        node.send_to_each(&node.others(), Message::Value { value: value.clone() });
        node.because(rule, || format!("sends its value, {value}, to all"));
    }

    fn decide_if_complete(&self, state: &State, node: &mut Node<Message>) {
        if state.values.len() == self.inputs.len() {
            let decision = self.choice.among(state.values.values());
            node.because(DECIDE, || match most_frequent(state.values.values()) {
                tied if self.choice == Choice::Majority && tied.len() > 1 => {
                    format!("decides {decision}: the smallest of {}, which tie", listed(tied))
                }
                _ => format!("decides {decision}: {} of {}", self.choice.in_words(), listed(state.values.values())),
            });
            node.decide(decision);
        }
    }
}

impl BuiltIn for Gather {
    const SPEC: &'static Spec = &Spec {
        id: "gather",
        name: "Gather",
        summary: "Consensus with no faults: collect everyone's value, and apply the same rule.",
        problem: &consensus::SPEC,
        options: &[
            OptionSpec::new(
                "rule",
                OptionKind::Choice(Choice::VARIANTS),
                "which value is decided; majority takes the most frequent, and the smallest on a tie",
            ),
            OptionSpec::new("start", OptionKind::Choice(Start::VARIANTS), "what makes a process send its value"),
        ],
        messages: &[MessageSpec::new("INIT", &[]), MessageSpec::new("VALUE", &["value"])],
        timers: &[],
    };

    fn build(setting: &Setting) -> Result<Self, BadOption> {
        let (choice, start): (Choice, _) = (setting.options.choice("rule"), setting.options.choice("start"));
        Ok(Gather { choice, start, first: setting.roster.first(), inputs: choice.inputs(setting)? })
    }

    fn problem(&self) -> impl Problem + 'static {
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
