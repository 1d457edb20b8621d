//! Consensus in rounds despite crashes: pass on all that you know, for one round more than can be spoilt.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::{DecisionRule, all_to_all, listed};
use crate::model::*;
use crate::problems::agreement::UNIFORM_AGREEMENT;
use crate::problems::consensus::{Consensus, Event, Input, Tolerance};

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct State {
    known: BTreeSet<Datum>,
    /// Only while it may still decide early.
    senders: Option<Senders>,
    has_decided: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Senders {
    /// Those heard in this round.
    heard: PidSet,
    /// Those heard in the round before, and not yet in this one.
    missing: PidSet,
}

messages! {
    Values { values: Arc<[Datum]> },
}

const SEND: Rule = Rule::new("In each round", "send all the VALUES that you know to all the others.");
const EARLY: Rule =
    Rule::new("After a round in which you heard all whom you heard in the one before", "decide, and go on sending.");
const DECIDE: Rule = Rule::new("After the last round", "apply the rule to the values that you know, and decide.");
fn on_round(config: &Flooding, state: &mut State, round: Round, node: &mut Node<Message>) {
    node.holds(|| known(state));
    if round > config.last_round {
        return match state.has_decided {
            true => node.because(DECIDE, || "stops: it has already decided".into()),
            false => decide(config, state, DECIDE, "the last round is over", node),
        };
    }
    match state.senders.take() {
        None if config.early && round == 1 => state.senders = Some(Senders::of(node.others())),
        None => {}
        Some(senders) if senders.missing.is_empty() => decide(config, state, EARLY, "nobody fell silent", node),
        Some(senders) => {
            node.because(EARLY, || format!("cannot decide yet: {} fell silent", senders.missing));
            state.senders = Some(Senders::of(senders.heard));
        }
    }
    node.send_to_each(&node.others(), Message::Values { values: state.known.iter().cloned().collect() });
    node.because(SEND, || format!("sends {{{}}} to all", listed(&state.known)));
}

const LEARN: Rule = Rule::new("On VALUES", "add them to those that you know.");
fn on_values(state: &mut State, from: Pid, values: &[Datum], node: &mut Node<Message>) {
    if let Some(senders) = &mut state.senders {
        senders.heard.insert(from);
        senders.missing.remove(from);
    }
    let news: Vec<Datum> = values.iter().filter(|value| !state.known.contains(value)).cloned().collect();
    node.because(LEARN, || match news.as_slice() {
        [] => "learns nothing new".into(),
        news => format!("learns {}", listed(news)),
    });
    state.known.extend(news);
}

impl Senders {
    fn of(expected: PidSet) -> Senders {
        Senders { heard: PidSet::default(), missing: expected }
    }
}

fn known(state: &State) -> Variable {
    Variable::Data(state.known.iter().cloned().collect())
}

fn decide(config: &Flooding, state: &mut State, rule: Rule, why: &str, node: &mut Node<Message>) {
    let (decision, choice) = (config.rule.among(state.known.iter()), config.rule.in_words());
    node.because(rule, || format!("decides {decision}, {choice} of {{{}}}: {why}", listed(&state.known)));
    node.decide(decision);
    (state.has_decided, state.senders) = (true, None);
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
        State { senders: None, ..before.clone() }
    }

    fn handle(&self, state: &mut State, event: Event<Message>, node: &mut Node<Message>) {
        match event {
            Event::Round(round) => on_round(self, state, round, node),
            Event::Message { from, message: Message::Values { values } } => on_values(state, from, &values, node),
            _ => {}
        }
    }

    fn view(&self, state: &State, _: Surroundings) -> View {
        let mut variables = vec![("known", known(state))];
        if self.early {
            let missing = state.senders.as_ref().map(|senders| Variable::Processes(senders.missing.clone()));
            variables.push(("unheard", missing.into()));
        }
        View { variables, ..View::default() }
    }

    fn label(&self, Message::Values { values }: &Message) -> String {
        format!("VALUES {{{}}}", listed(values.iter()))
    }
}

options! {
    pub struct Flooding {
        /// how many crashes it must survive
        f: usize = Count { least: 0, most: MAX_PROCESSES as u64, default: Some(1) },
        /// how many different values may be decided
        k: usize = Count { least: 1, most: MAX_PROCESSES as u64, default: Some(1) },
        /// how many rounds to send in; unless set, f/k rounded down, plus 1
        rounds: Option<usize> = Count { least: 1, most: MAX_ROUNDS as u64 - 1, default: None },
        /// which value is decided
        rule: DecisionRule = Choice(&["min", "max"]),
        /// decide after a round in which nobody fell silent
        early: bool = Flag { default: false },
    }
    derived from setting {
        last_round: Round = rounds.unwrap_or(f / k + 1) as Round,
        inputs: Vec<Datum> = rule.inputs(setting)?,
    }
}

impl BuiltIn for Flooding {
    type Problem = Consensus;
    const ID: &str = "flooding";
    const NAME: &str = "Flooding";
    const SUMMARY: &str = "Consensus despite f crashes: pass on every value that you know, for f+1 rounds.";
    const ASSUMES: &str = "Lock-step rounds, at most f crashes, and no other fault.";
    const SOURCE: &str = "FloodSet, in Lynch, Distributed Algorithms (1996)";

    fn problem(&self) -> Consensus {
        Consensus { tolerance: Tolerance::Values(self.k), ..Consensus::on(&self.inputs) }
    }

    fn profile(&self) -> Profile {
        Profile {
            rules: if self.early { vec![SEND, LEARN, EARLY, DECIDE] } else { vec![SEND, LEARN, DECIDE] },
            cost: "n(n-1) messages per round",
            formula: Some(all_to_all(self.last_round)),
            unpromised: if self.early { &[UNIFORM_AGREEMENT] } else { &[] },
            timing: Timing::Rounds,
            ..Profile::default()
        }
    }
}
