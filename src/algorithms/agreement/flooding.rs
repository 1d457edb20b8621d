//! Consensus in rounds despite crashes: pass on all that you know, for one round more than can be spoilt.

use std::collections::BTreeSet;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Choice, all_to_all, listed};
use crate::model::*;
use crate::problems::agreement::{Event, Input, UNIFORM_AGREEMENT};
use crate::problems::consensus::{self, Consensus, Tolerance};

const SEND: Rule = Rule::new("In each round", "send all the VALUES that you know to all the others.");
const LEARN: Rule = Rule::new("On VALUES", "add them to those that you know.");
const EARLY: Rule =
    Rule::new("After a round in which you heard all whom you heard in the one before", "decide, and go on sending.");
const DECIDE: Rule = Rule::new("After the last round", "apply the rule to the values that you know, and decide.");

#[derive(Clone)]
pub struct Flooding {
    choice: Choice,
    rounds: Round,
    k: usize,
    early: bool,
    inputs: Vec<Datum>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct State {
    known: BTreeSet<Datum>,
    /// Only while it may still decide early.
    roll_call: Option<RollCall>,
    has_decided: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct RollCall {
    /// Those heard in this round.
    heard: PidSet,
    /// Those heard in the round before, and not yet in this one.
    missing: PidSet,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, strum::AsRefStr)]
#[serde(tag = "kind", rename_all = "UPPERCASE")]
#[strum(serialize_all = "UPPERCASE")]
pub enum Message {
    Values { values: Arc<[Datum]> },
}

impl Algorithm for Flooding {
    type Input = Input;
    type State = State;
    type Message = Message;

    fn initial(&self, around: Surroundings) -> State {
        State { known: [self.inputs[around.me.slot()].clone()].into(), ..State::default() }
    }

    /// It has missed messages, so silence no longer tells it anything.
    fn stored(&self, before: &State, _: Surroundings) -> State {
        State { roll_call: None, ..before.clone() }
    }

    fn handle(&self, state: &mut State, event: Event<Message>, node: &mut Node<Message>) {
        match event {
            Event::Round(round) => self.on_round(state, round, node),
            Event::Message { from, message: Message::Values { values } } => learn(state, from, &values, node),
            _ => {}
        }
    }

    fn view(&self, state: &State, _: Surroundings) -> View {
        let mut variables = vec![("known", known(state))];
        if self.early {
            let missing = state.roll_call.as_ref().map(|call| Variable::Processes(call.missing.clone()));
            variables.push(("unheard", missing.into()));
        }
        View { variables, ..View::default() }
    }

    fn label(&self, Message::Values { values }: &Message) -> String {
        format!("VALUES {{{}}}", listed(values.iter()))
    }
}

impl Flooding {
    fn on_round(&self, state: &mut State, round: Round, node: &mut Node<Message>) {
        node.holds(|| known(state));
        if round > self.rounds {
            return match state.has_decided {
                true => node.because(DECIDE, || "stops: it has already decided".into()),
                false => self.decide(state, DECIDE, "the last round is over", node),
            };
        }
        match state.roll_call.take() {
            None if self.early && round == 1 => state.roll_call = Some(RollCall::of(node.others())),
            None => {}
            Some(call) if call.missing.is_empty() => self.decide(state, EARLY, "nobody fell silent", node),
            Some(call) => {
                node.because(EARLY, || format!("cannot decide yet: {} fell silent", call.missing));
                state.roll_call = Some(RollCall::of(call.heard));
            }
        }
        node.send_to_each(&node.others(), Message::Values { values: state.known.iter().cloned().collect() });
        node.because(SEND, || format!("sends {{{}}} to all", listed(&state.known)));
    }

    fn decide(&self, state: &mut State, rule: Rule, why: &str, node: &mut Node<Message>) {
        let (decision, choice) = (self.choice.among(state.known.iter()), self.choice.in_words());
        node.because(rule, || format!("decides {decision}, {choice} of {{{}}}: {why}", listed(&state.known)));
        node.decide(decision);
        (state.has_decided, state.roll_call) = (true, None);
    }
}

impl RollCall {
    fn of(expected: PidSet) -> RollCall {
        RollCall { heard: PidSet::default(), missing: expected }
    }
}

fn learn(state: &mut State, from: Pid, values: &[Datum], node: &mut Node<Message>) {
    if let Some(call) = &mut state.roll_call {
        call.heard.insert(from);
        call.missing.remove(from);
    }
    let news: Vec<Datum> = values.iter().filter(|value| !state.known.contains(value)).cloned().collect();
    node.because(LEARN, || match news.as_slice() {
        [] => "learns nothing new".into(),
        news => format!("learns {}", listed(news)),
    });
    state.known.extend(news);
}

fn known(state: &State) -> Variable {
    Variable::Data(state.known.iter().cloned().collect())
}

impl BuiltIn for Flooding {
    const SPEC: &'static Spec = &Spec {
        id: "flooding",
        name: "Flooding",
        summary: "Consensus despite f crashes: pass on every value that you know, for f+1 rounds.",
        problem: &consensus::SPEC,
        options: &[
            OptionSpec::new(
                "f",
                OptionKind::Count { least: 0, most: MAX_PROCESSES as u64, default: Some(1) },
                "how many crashes it must survive",
            ),
            OptionSpec::new(
                "k",
                OptionKind::Count { least: 1, most: MAX_PROCESSES as u64, default: Some(1) },
                "how many different values may be decided",
            ),
            OptionSpec::new(
                "rounds",
                OptionKind::Count { least: 1, most: MAX_ROUNDS as u64 - 1, default: None },
                "how many rounds to send in; unless set, f/k rounded down, plus 1",
            ),
            OptionSpec::new("rule", OptionKind::Choice(&["min", "max"]), "which value is decided"),
            OptionSpec::flag("early", "decide after a round in which nobody fell silent"),
        ],
        messages: &[MessageSpec::new("VALUES", &["values"])],
        timers: &[],
    };

    fn build(setting: &Setting) -> Result<Self, BadOption> {
        let options = setting.options;
        let (choice, k): (Choice, _) = (options.choice("rule"), options.count("k"));
        Ok(Flooding {
            choice,
            rounds: options.optional_count("rounds").unwrap_or(options.count("f") / k + 1) as Round,
            k: k as usize,
            early: options.flag("early"),
            inputs: choice.inputs(setting)?,
        })
    }

    fn problem(&self) -> impl Problem + 'static {
        Consensus { tolerance: Tolerance::Values(self.k), ..Consensus::on(&self.inputs) }
    }

    fn profile(&self) -> Profile {
        Profile {
            rules: if self.early { vec![SEND, LEARN, EARLY, DECIDE] } else { vec![SEND, LEARN, DECIDE] },
            cost: "n(n-1) messages per round",
            formula: Some(all_to_all(self.rounds)),
            unpromised: if self.early { &[UNIFORM_AGREEMENT] } else { &[] },
            timing: Timing::Rounds,
            ..Profile::default()
        }
    }
}
