//! Two-phase commit (Gray, 1978): all vote, and the coordinator commits only if every vote is yes.

use serde::{Deserialize, Serialize};

use super::inputs_among;
use crate::model::*;
use crate::problems::agreement::{Event, Input};
use crate::problems::commit::{self, Commit};

const ASK: Rule = Rule::new("Coordinator, to start", "send PREPARE to all.");
const VOTE: Rule = Rule::new("On PREPARE", "log your VOTE and send it. If it is no, abort.");
const COUNT: Rule = Rule::new("Coordinator, on VOTE", "note it.");
const CONCLUDE: Rule =
    Rule::new("Coordinator, with all the votes", "log the DECISION and send it: commit only if all are yes.");
const GIVE_UP: Rule = Rule::new("Coordinator, if a vote does not come", "log abort, and send that DECISION.");
const OBEY: Rule = Rule::new("On DECISION", "log it, and do as it says.");
const WITHDRAW: Rule = Rule::new("On a time-out or recovery, if you have not voted", "abort.");
const INQUIRE: Rule =
    Rule::new("On a time-out or recovery, if you voted yes", "ask for the decision once, by repeating your VOTE.");
const REMIND: Rule = Rule::new("Coordinator, on VOTE after deciding", "answer with the DECISION.");
const RESUME: Rule = Rule::new("Coordinator, on recovery", "send the DECISION in your log to all. With none, abort.");

const PREPARE_TIMER: Timer = Timer::time_out("prepare");
const VOTES_TIMER: Timer = Timer::time_out("votes");
const DECISION_TIMER: Timer = Timer::time_out("decision");

#[derive(Clone)]
pub struct TwoPhaseCommit {
    coordinator: Pid,
    round_trip: Ticks,
    inputs: Vec<Datum>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, strum::IntoStaticStr)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Vote {
    Yes,
    No,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, strum::IntoStaticStr)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Outcome {
    Commit,
    Abort,
}

/// All but `Counting` is in the log, and survives a crash.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum State {
    Working,
    Counting { awaited: PidSet, so_far: Vote },
    InDoubt,
    Decided(Outcome),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, strum::AsRefStr)]
#[serde(tag = "kind", rename_all = "UPPERCASE")]
#[strum(serialize_all = "UPPERCASE")]
pub enum Message {
    Prepare,
    Vote { value: Vote },
    Decision { value: Outcome },
}

impl Algorithm for TwoPhaseCommit {
    type Input = Input;
    type State = State;
    type Message = Message;

    fn initial(&self, _: Surroundings) -> State {
        State::Working
    }

    fn stored(&self, before: &State, _: Surroundings) -> State {
        match before {
            State::Counting { .. } => State::Working,
            logged => logged.clone(),
        }
    }

    fn handle(&self, state: &mut State, event: Event<Message>, node: &mut Node<Message>) {
        match node.me == self.coordinator {
            true => self.coordinate(state, event, node),
            false => self.take_part(state, event, node),
        }
    }

    fn view(&self, state: &State, around: Surroundings) -> View {
        let is_coordinator = around.me == self.coordinator;
        let (log, awaits) = match state {
            State::Working if is_coordinator => (None, vec![]),
            State::Working => (None, vec![Wait::on("PREPARE", self.coordinator)]),
            State::Counting { awaited, .. } => (None, Wait::on_each("VOTE", awaited)),
            State::InDoubt => (Some("yes"), vec![Wait::on("DECISION", self.coordinator)]),
            State::Decided(outcome) => (Some(outcome.into()), vec![]),
        };
        let role = is_coordinator.then_some("coordinator").or((*state == State::InDoubt).then_some("in doubt"));
        View { role, awaits, variables: vec![("log", log.into())], ..View::default() }
    }
}

impl TwoPhaseCommit {
    fn coordinate(&self, state: &mut State, event: Event<Message>, node: &mut Node<Message>) {
        match (event, &mut *state) {
            (Event::Input(Input::Start), State::Working) => {
                *state = State::Counting { awaited: node.others(), so_far: self.vote_of(node.me) };
                node.send_to_each(&node.others(), Message::Prepare);
                node.set_timer(VOTES_TIMER, self.round_trip);
                node.because(ASK, || {
                    format!("asks everyone to vote, and votes {} itself", datum(self.vote_of(self.coordinator)))
                });
                conclude_if_all_voted(state, node);
            }
            (Event::Message { from, message: Message::Vote { value } }, State::Counting { awaited, so_far }) => {
                if !awaited.remove(from) {
                    return node.ignore("it has already counted the sender's vote");
                }
                if value == Vote::No {
                    *so_far = Vote::No;
                }
                if !awaited.is_empty() {
                    node.because(COUNT, || format!("still awaits {awaited}"));
                }
                conclude_if_all_voted(state, node);
            }
            (Event::Message { from, message: Message::Vote { .. } }, &mut State::Decided(value)) => {
                node.send(from, Message::Decision { value });
                node.because(REMIND, || format!("answers from its log: {}", datum(value)));
            }
            (Event::Timeout(_), State::Counting { awaited, .. }) => {
                node.because(GIVE_UP, || format!("aborts, and tells everyone: no vote came from {awaited}"));
                announce(state, Outcome::Abort, node);
            }
            (Event::Recover, &mut State::Decided(value)) => {
                node.send_to_each(&node.others(), Message::Decision { value });
                node.because(RESUME, || format!("finds {} in its log, and tells everyone again", datum(value)));
            }
            (Event::Recover, _) => {
                node.because(RESUME, || "aborts, and tells everyone: its log holds no decision".into());
                announce(state, Outcome::Abort, node);
            }
            (Event::Input(_), _) => node.ignore("the commit has already begun"),
            _ => {}
        }
    }

    fn take_part(&self, state: &mut State, event: Event<Message>, node: &mut Node<Message>) {
        match (event, &*state) {
            (Event::Init, _) => node.set_timer(PREPARE_TIMER, 3 * self.round_trip),
            (Event::Message { message: Message::Prepare, .. }, State::Working) => self.vote(state, node),
            (Event::Message { message: Message::Prepare, .. }, State::Decided(Outcome::Abort)) => {
                node.send(self.coordinator, Message::Vote { value: Vote::No });
                node.because(VOTE, || "votes no: it has already aborted".into());
            }
            (Event::Message { message: Message::Prepare, .. }, _) => node.ignore("it has already voted"),
            (Event::Message { .. }, State::Decided(_)) => node.ignore("it has already decided"),
            (Event::Message { message: Message::Decision { value }, .. }, _) => {
                decide(state, value, node);
                node.because(OBEY, || format!("{}s, as it is told", datum(value)));
            }
            (Event::Timeout(_) | Event::Recover, State::Working) => {
                decide(state, Outcome::Abort, node);
                node.because(WITHDRAW, || "aborts: it has not voted, so nobody can have committed".into());
            }
            (Event::Timeout(_) | Event::Recover, State::InDoubt) => {
                node.send(self.coordinator, Message::Vote { value: Vote::Yes });
                node.because(INQUIRE, || "asks for the decision: it voted yes, so it may not decide alone".into());
            }
            (Event::Input(_), _) => node.ignore("only the coordinator starts a commit"),
            _ => {}
        }
    }

    fn vote(&self, state: &mut State, node: &mut Node<Message>) {
        let value = self.vote_of(node.me);
        node.send(self.coordinator, Message::Vote { value });
        if value == Vote::No {
            decide(state, Outcome::Abort, node);
            return node.because(VOTE, || "votes no, and aborts at once: one no is enough".into());
        }
        *state = State::InDoubt;
        node.cancel_timer(PREPARE_TIMER);
        node.set_timer(DECISION_TIMER, 2 * self.round_trip);
        node.because(VOTE, || "logs its yes and sends it: it is now in doubt".into());
    }

    fn vote_of(&self, process: Pid) -> Vote {
        if self.inputs[process.slot()] == datum(Vote::Yes) { Vote::Yes } else { Vote::No }
    }
}

fn conclude_if_all_voted(state: &mut State, node: &mut Node<Message>) {
    let (outcome, why) = match state {
        State::Counting { awaited, .. } if !awaited.is_empty() => return,
        State::Counting { so_far: Vote::Yes, .. } => (Outcome::Commit, "every vote is yes"),
        _ => (Outcome::Abort, "not every vote is yes"),
    };
    node.because(CONCLUDE, || format!("{}s, and tells everyone: {why}", datum(outcome)));
    announce(state, outcome, node);
}

fn announce(state: &mut State, value: Outcome, node: &mut Node<Message>) {
    decide(state, value, node);
    node.send_to_each(&node.others(), Message::Decision { value });
}

fn decide(state: &mut State, outcome: Outcome, node: &mut Node<Message>) {
    *state = State::Decided(outcome);
    TwoPhaseCommit::SPEC.timers.iter().for_each(|&timer| node.cancel_timer(timer));
    node.decide(datum(outcome));
}

fn datum(word: impl Into<&'static str>) -> Datum {
    Datum::text(word.into())
}

impl BuiltIn for TwoPhaseCommit {
    const SPEC: &'static Spec = &Spec {
        id: "two-phase-commit",
        name: "Two-phase commit",
        summary: "All commit or none does: a coordinator collects the votes, and one no aborts.",
        problem: &commit::SPEC,
        options: &[OptionSpec::new(
            "coordinator",
            OptionKind::Process { default: Pick::First },
            "who counts the votes",
        )],
        messages: &[
            MessageSpec::new("PREPARE", &[]),
            MessageSpec::new("VOTE", &["value"]),
            MessageSpec::new("DECISION", &["value"]),
        ],
        timers: &[PREPARE_TIMER, VOTES_TIMER, DECISION_TIMER],
    };

    fn build(setting: &Setting) -> Result<Self, BadOption> {
        Ok(TwoPhaseCommit {
            coordinator: setting.options.process("coordinator"),
            round_trip: setting.round_trip(),
            inputs: inputs_among(setting, "vote", &[Vote::Yes, Vote::No].map(datum))?,
        })
    }

    fn problem(&self) -> impl Problem + 'static {
        Commit { coordinator: self.coordinator, votes: self.inputs.clone() }
    }

    fn profile(&self) -> Profile {
        Profile {
            wiring: Wiring::Hub(self.coordinator),
            rules: vec![ASK, VOTE, COUNT, CONCLUDE, GIVE_UP, OBEY, WITHDRAW, INQUIRE, REMIND, RESUME],
            cost: "3(n-1) messages",
            formula: Some(Formula::new(|n, _| Fit::Exactly.to("3(n-1)", 3.0 * (n - 1.0)))),
            ..Profile::default()
        }
    }
}
