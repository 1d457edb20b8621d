//! Ben-Or (1983): consensus with no time-outs. Where a round shows no majority, toss a coin and try again.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::bit::{self, Bit};
use crate::model::words::Mistake;
use crate::model::*;
use crate::problems::agreement::TERMINATION;
use crate::problems::consensus::{Consensus, Event, Input};

/// All of it is stored. Once it has decided, it keeps only the decision.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct State {
    estimate: Bit,
    /// 0 before it starts, and once it has decided.
    round: u64,
    stage: Stage,
    /// What the others have said in this stage and in later ones. `None` is the proposal "?".
    heard: BTreeMap<(u64, Stage), BTreeMap<Pid, Option<Bit>>>,
    /// What it said itself in this stage.
    said: Option<Bit>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Stage {
    #[default]
    Reporting,
    Proposing,
    Decided,
}

messages! {
    Report { round: u64, value: Bit },
    Propose { round: u64, value: Option<Bit> },
    Decided { value: Bit },
}

const REPORT: Rule =
    Rule::new("To begin a round", "send your estimate to all, as a REPORT. At first it is your input.");
fn on_new_round(state: &mut State, node: &mut Node<Message>) {
    (state.round, state.stage, state.said) = (state.round + 1, Stage::Reporting, Some(state.estimate));
    node.send_to_each(&node.others(), Message::Report { round: state.round, value: state.estimate });
    node.because(REPORT, || format!("reports {} in round {}", state.estimate, state.round));
}

const PROPOSE: Rule = Rule::new(
    "With n-f REPORTs of this round, yours included",
    "PROPOSE to all a value that more than n/2 of them have. If there is none, propose ?.",
);
fn on_reports(config: &BenOr, state: &mut State, reports: &[Option<Bit>], node: &mut Node<Message>) {
    let value = Bit::BOTH.into_iter().find(|&bit| 2 * count(reports, bit) > config.inputs.len());
    (state.stage, state.said) = (Stage::Proposing, value);
    node.send_to_each(&node.others(), Message::Propose { round: state.round, value });
    node.because(PROPOSE, || match value {
        Some(value) => format!("proposes {value}: more than half of all the processes report it"),
        None => format!("proposes ?: the reports {} show no majority of all {}", shown(reports), config.inputs.len()),
    });
}

const DECIDE: Rule =
    Rule::new("With n-f proposals, if more than f are for a value", "decide it, send DECIDED to all, and stop.");
const ADOPT: Rule = Rule::new("If fewer are for a value, but at least one", "make it your estimate, and go on.");
const TOSS: Rule = Rule::new("If they are all ?", "toss a coin for your estimate, and go on.");
fn on_proposals(config: &BenOr, state: &mut State, proposals: &[Option<Bit>], node: &mut Node<Message>) {
    match proposals.iter().flatten().next() {
        Some(&value) if count(proposals, value) > config.crashes => {
            node.because(DECIDE, || {
                format!("decides {value}, and tells everyone: the proposals are {}", shown(proposals))
            });
            return decide(state, value, node);
        }
        Some(&value) => {
            state.estimate = value;
            node.because(ADOPT, || format!("adopts {value}: the proposals are {}", shown(proposals)));
        }
        None => {
            state.estimate = Bit::BOTH[node.choose(2)];
            node.because(TOSS, || format!("tosses a coin, and gets {}: every proposal is ?", state.estimate));
        }
    }
    on_new_round(state, node);
}

const LEARN: Rule = Rule::new("On DECIDED", "decide, pass it on to all, and stop.");
fn on_decided(state: &mut State, value: Bit, node: &mut Node<Message>) {
    node.because(LEARN, || format!("decides {value} as it is told, and passes that on"));
    decide(state, value, node);
}

const NOTE: Rule = Rule::new("On REPORT or PROPOSE", "keep it for its round, if it is among the first n-f.");
fn on_value(
    config: &BenOr,
    state: &mut State,
    from: Pid,
    at: (u64, Stage),
    value: Option<Bit>,
    node: &mut Node<Message>,
) {
    let has_enough = state.heard.get(&at).map_or(0, BTreeMap::len) >= others_needed(config);
    if at < (state.round, state.stage) || has_enough {
        return node.ignore("it needs no more of those for that round");
    }
    let heard = state.heard.entry(at).or_default();
    heard.insert(from, value);
    if at > (state.round, state.stage) {
        node.because(NOTE, || "keeps it for later".into());
    } else if heard.len() < others_needed(config) {
        node.because(NOTE, || format!("has {} of the {} that it needs", heard.len() + 1, others_needed(config) + 1));
    }
    go_on(config, state, node);
}

/// Goes through each stage for which it has heard enough.
fn go_on(config: &BenOr, state: &mut State, node: &mut Node<Message>) {
    let is_complete = |state: &State, at| state.heard.get(&at).map_or(0, BTreeMap::len) >= others_needed(config);
    while state.stage != Stage::Decided && is_complete(state, (state.round, state.stage)) {
        let heard = state.heard.remove(&(state.round, state.stage)).unwrap_or_default();
        let values = [state.said].into_iter().chain(heard.into_values()).collect_vec();
        match state.stage {
            Stage::Reporting => on_reports(config, state, &values, node),
            _ => on_proposals(config, state, &values, node),
        }
    }
}

fn decide(state: &mut State, value: Bit, node: &mut Node<Message>) {
    *state = State { estimate: value, stage: Stage::Decided, ..State::default() };
    node.send_to_each(&node.others(), Message::Decided { value });
    node.decide(value.into());
}

fn others_needed(config: &BenOr) -> usize {
    config.inputs.len() - config.crashes - 1
}

fn count(values: &[Option<Bit>], bit: Bit) -> usize {
    values.iter().filter(|&&value| value == Some(bit)).count()
}

fn shown(values: &[Option<Bit>]) -> String {
    const MOST_CHARS: usize = 40;
    let mut values = values.iter().map(|value| value.map_or("?".to_string(), |bit| bit.to_string()));
    words::shorten(&values.join(", "), MOST_CHARS)
}

impl Algorithm for BenOr {
    type Input = Input;
    type State = State;
    type Message = Message;

    fn initial(&self, around: Surroundings) -> State {
        State { estimate: self.inputs[around.me.slot()], ..State::default() }
    }

    fn stored(&self, before: &State, _: Surroundings) -> State {
        before.clone()
    }

    fn handle(&self, state: &mut State, event: Event<Message>, node: &mut Node<Message>) {
        match event {
            Event::Message { .. } if state.stage == Stage::Decided => node.ignore("it has already decided"),
            Event::Init | Event::Recover if (state.round, state.stage) == (0, Stage::Reporting) => {
                on_new_round(state, node);
                go_on(self, state, node);
            }
            Event::Message { from, message } => match message {
                Message::Report { round, value } => {
                    on_value(self, state, from, (round, Stage::Reporting), Some(value), node)
                }
                Message::Propose { round, value } => {
                    on_value(self, state, from, (round, Stage::Proposing), value, node)
                }
                Message::Decided { value } => on_decided(state, value, node),
            },
            _ => {}
        }
    }

    fn view(&self, state: &State, _: Surroundings) -> View {
        let (awaits, proposal) = match state.stage {
            Stage::Reporting => (vec![Wait::on_anyone("REPORT")], Variable::Unset),
            Stage::Proposing => (vec![Wait::on_anyone("PROPOSE")], state.said.map_or("?".into(), Variable::from)),
            Stage::Decided => (vec![], Variable::Unset),
        };
        let round = (state.round > 0).then_some(state.round);
        let variables = vec![("round", round.into()), ("estimate", state.estimate.into()), ("proposal", proposal)];
        View { cluster: Some(format!("estimate {}", state.estimate)), awaits, variables, ..View::default() }
    }

    fn obsolescence(&self) -> Option<Obsolescence<State, Message>> {
        Some(|state, _, message| match *message {
            _ if state.stage == Stage::Decided => true,
            Message::Report { round, .. } => (round, Stage::Reporting) < (state.round, state.stage),
            Message::Propose { round, .. } => round < state.round,
            Message::Decided { .. } => false,
        })
    }

    fn label(&self, message: &Message) -> String {
        match *message {
            Message::Report { round, value } => format!("REPORT #{round} {value}"),
            Message::Propose { round, value } => format!("PROPOSE #{round} {}", shown(&[value])),
            Message::Decided { value } => format!("DECIDED {value}"),
        }
    }
}

options! {
    pub struct BenOr {
        /// how many crashes it must survive, which is under n/2; unless set, 1, or 0 for under 3 processes
        f: Option<usize> = Count { least: 0, most: MAX_PROCESSES as u64, default: None },
        /// a search ends a schedule when a process passes this round; a run has no such bound
        rounds: u64 = Count { least: 1, most: 1_000_000, default: Some(2) },
    }
    derived from setting {
        crashes: usize = f.unwrap_or(usize::from(setting.roster.len() > 2)),
        inputs: Vec<Bit> = bit::inputs(setting)?,
    }
}

impl BuiltIn for BenOr {
    type Problem = Consensus;
    const ID: &str = "ben-or";
    const NAME: &str = "Ben-Or";
    const SUMMARY: &str = "Consensus with no time-outs: toss coins until they agree. It ends with probability 1.";
    const ASSUMES: &str = "Any delays, a coin, and at most f crashes among more than 2f. No message is lost.";
    const SOURCE: &str = "Ben-Or, Another advantage of free choice (1983)";

    fn problem(&self) -> Consensus {
        Consensus { bound: Some(Bound { name: "round", most: self.rounds }), ..bit::problem(&self.inputs) }
    }

    fn check(&self, _: &Setting) -> Result<(), BadOption> {
        let (n, f) = (self.inputs.len(), self.crashes);
        let cause =
            format!("with f = {f} a process hears only {} of the {n}, which is no majority", n.saturating_sub(f));
        let remedy = format!("lower `f`, or use at least {} processes", 2 * f + 1);
        if n > 2 * f { Ok(()) } else { Err(BadOption::Named("f", Mistake::new(cause, remedy))) }
    }

    fn profile(&self) -> Profile {
        let fit = if self.inputs.iter().all_equal() { Fit::Exactly } else { Fit::AtLeast };
        Profile {
            rules: vec![REPORT, NOTE, PROPOSE, DECIDE, ADOPT, TOSS, LEARN],
            cost: "2n(n-1) messages per round, and n(n-1) to stop",
            formula: Some(Formula::new(move |n, _| fit.to("3n(n-1)", 3.0 * n * (n - 1.0)))),
            unpromised: &[TERMINATION],
            ..Profile::default()
        }
    }
}
