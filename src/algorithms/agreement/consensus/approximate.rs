//! Approximate agreement on a real number: each round halves the spread, whatever f traitors say.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::{all_to_all, listed, outnumbered, proposals};
use crate::model::words::Mistake;
use crate::model::*;
use crate::problems::agreement::UNIFORM_AGREEMENT;
use crate::problems::consensus::{Consensus, Event, Input, Tolerance};

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct State {
    value: Datum,
    /// The latest in which it took its turn.
    round: Round,
    /// Numbers only, by round and sender.
    heard: BTreeMap<(Round, Pid), Datum>,
}

messages! {
    Value { round: Round, value: Datum },
}

const SEND: Rule = Rule::new("In each round", "send your VALUE to all the others.");
const DECIDE: Rule = Rule::new("After the last round", "decide your value.");
fn on_round(config: &Approximate, state: &mut State, round: Round, node: &mut Node<Message>) {
    if state.round > config.rounds {
        node.holds(|| state.value.clone().into());
        return node.because(DECIDE, || "stops: it has already decided".into());
    }
    if round > 1 {
        move_to_midpoint(config, state, round - 1, node);
    }
    state.round = round;
    state.heard.retain(|&(sent_in, _), _| sent_in >= round);
    node.holds(|| state.value.clone().into());
    if round > config.rounds {
        node.decide(state.value.clone());
        node.because(DECIDE, || "decides it: the last round is over".into());
    } else {
        node.send_to_each(&node.others(), Message::Value { round, value: state.value.clone() });
        node.because(SEND, || format!("sends {} to all", state.value));
    }
}

const NOTE: Rule = Rule::new("On VALUE", "note it.");
fn on_value(config: &Approximate, state: &mut State, from: Pid, round: Round, value: Datum, node: &mut Node<Message>) {
    if round < state.round || round > config.rounds {
        node.ignore("it belongs to another round");
    } else if value.as_number().is_none() {
        node.ignore("it is not a number");
    } else {
        node.because(NOTE, || format!("notes that {from} says {value}"));
        state.heard.insert((round, from), value);
    }
}

const MOVE: Rule = Rule::new(
    "After each round",
    "take the n values, with yours for any that is missing. Discard the f lowest and the f highest. Move to the midpoint of the rest.",
);
fn move_to_midpoint(config: &Approximate, state: &mut State, round: Round, node: &mut Node<Message>) {
    let value_of = |process| state.heard.get(&(round, process)).unwrap_or(&state.value).clone();
    let values = node.roster().iter().map(value_of).sorted().collect_vec();
    // However few the processes, something must be left.
    let discarded = config.f.min((values.len() - 1) / 2);
    let kept = &values[discarded..values.len() - discarded];
    let (least, most) = bounds(kept);
    state.value = Datum::number(least.midpoint(most));
    node.because(MOVE, || format!("keeps {} out of {}, and moves to {}", listed(kept), listed(&values), state.value));
}

fn bounds(numbers: &[Datum]) -> (f64, f64) {
    numbers.iter().filter_map(Datum::as_number).minmax().into_option().unwrap_or_default()
}

fn rounds_needed(inputs: &[Datum], epsilon: f64) -> Round {
    let (least, most) = bounds(inputs);
    let halves = std::iter::successors(Some((most - least) / 2.0), |spread| Some(spread / 2.0));
    1 + halves.take_while(|&spread| spread > epsilon).count() as Round
}

impl Algorithm for Approximate {
    type Input = Input;
    type State = State;
    type Message = Message;

    fn initial(&self, around: Surroundings) -> State {
        State { value: self.inputs[around.me.slot()].clone(), ..State::default() }
    }

    fn stored(&self, before: &State, _: Surroundings) -> State {
        State { heard: BTreeMap::new(), ..before.clone() }
    }

    fn handle(&self, state: &mut State, event: Event<Message>, node: &mut Node<Message>) {
        match event {
            Event::Round(round) => on_round(self, state, round, node),
            Event::Message { from, message: Message::Value { round, value } } => {
                on_value(self, state, from, round, value, node)
            }
            _ => {}
        }
    }

    fn view(&self, state: &State, _: Surroundings) -> View {
        let heard = Variable::Data(state.heard.values().cloned().collect());
        View { variables: vec![("value", state.value.clone().into()), ("heard", heard)], ..View::default() }
    }

    fn label(&self, Message::Value { value, .. }: &Message) -> String {
        format!("VALUE {}", listed([value]))
    }
}

options! {
    pub struct Approximate {
        /// how many traitors it must survive
        f: usize = Count { least: 0, most: MAX_PROCESSES as u64, default: Some(1) },
        /// how far apart decisions may be
        epsilon: f64 = Positive { default: 0.1 },
    }
    derived from setting {
        inputs: Vec<Datum> = proposals(setting)?,
        rounds: Round = rounds_needed(&inputs, epsilon),
    }
}

impl BuiltIn for Approximate {
    type Problem = Consensus;
    const ID: &str = "approximate";
    const NAME: &str = "Approximate agreement";
    const SUMMARY: &str = "Close in on a number despite traitors: drop the extremes, and move to the middle.";
    const ASSUMES: &str = "Lock-step rounds, and at most f traitors among more than 3f.";
    const SOURCE: &str =
        "Dolev, Lynch, Pinter, Stark and Weihl, Reaching approximate agreement in the presence of faults (1986)";

    fn problem(&self) -> Consensus {
        let (least, most) = bounds(&self.inputs);
        let margin = (most - least).max(1.0);
        let extremes = [least - margin, most + margin].map(|far| far.clamp(-Datum::LARGEST, Datum::LARGEST));
        Consensus {
            tolerance: Tolerance::Within(self.epsilon.into()),
            values: extremes.map(Datum::number).to_vec(),
            outliers: Vec::new(),
            ..Consensus::on(&self.inputs)
        }
    }

    fn check(&self, setting: &Setting) -> Result<(), BadOption> {
        if let Some(process) = setting.roster.iter().find(|process| self.inputs[process.slot()].as_number().is_none()) {
            let mistake = Mistake::new("a text has no midpoint", "write a number, such as 2.5, with no quotes");
            return Err(BadOption::Input(process, mistake));
        }
        if self.rounds >= MAX_ROUNDS {
            let cause = format!("this would take {} rounds, and the limit is {}", self.rounds, MAX_ROUNDS - 1);
            return Err(BadOption::Named("epsilon", Mistake::new(cause, "choose a larger epsilon")));
        }
        Ok(())
    }

    fn profile(&self) -> Profile {
        Profile {
            rules: vec![SEND, NOTE, MOVE, DECIDE],
            cost: "n(n-1) messages per round, for log2(range / epsilon) rounds",
            formula: Some(all_to_all(self.rounds)),
            unpromised: &[UNIFORM_AGREEMENT],
            timing: Timing::Rounds,
            warning: outnumbered(self.inputs.len(), self.f, 3),
            ..Profile::default()
        }
    }
}
