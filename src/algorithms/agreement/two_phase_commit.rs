//! Two-phase commit (Gray, 1978): all vote, and the coordinator commits only if every vote is yes.

use serde::{Deserialize, Serialize};

use super::inputs_among;
use crate::model::*;
use crate::problems::agreement::{Event, Input};
use crate::problems::commit::Commit;

/// All but `Counting` is in the log, and survives a crash.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub enum State {
    #[default]
    Working,
    Counting {
        awaited: PidSet,
        so_far: Vote,
    },
    InDoubt,
    Decided(Outcome),
}

messages! {
    Prepare,
    Vote { value: Vote },
    Decision { value: Outcome },
}

const PREPARE_TIMER: Timer = Timer::time_out("prepare");
const VOTES_TIMER: Timer = Timer::time_out("votes");
const DECISION_TIMER: Timer = Timer::time_out("decision");

const ASK: Rule = Rule::new("Coordinator, to start", "send PREPARE to all.");
const COUNT: Rule = Rule::new("Coordinator, on VOTE", "note it.");
const GIVE_UP: Rule = Rule::new("Coordinator, if a vote does not come", "log abort, and send that DECISION.");
const REMIND: Rule = Rule::new("Coordinator, on VOTE after deciding", "answer with the DECISION.");
const RESUME: Rule = Rule::new("Coordinator, on recovery", "send the DECISION in your log to all. With none, abort.");
fn on_coordinator_event(config: &TwoPhaseCommit, state: &mut State, event: Event<Message>, node: &mut Node<Message>) {
    match (event, &mut *state) {
        (Event::Input(Input::Start), State::Working) => {
            *state = State::Counting { awaited: node.others(), so_far: vote_of(config, node.me) };
            node.send_to_each(&node.others(), Message::Prepare);
            node.set_timer(VOTES_TIMER, config.round_trip);
            node.because(ASK, || {
                format!("asks everyone to vote, and votes {} itself", datum(vote_of(config, config.coordinator)))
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

const CONCLUDE: Rule =
    Rule::new("Coordinator, with all the votes", "log the DECISION and send it: commit only if all are yes.");
fn conclude_if_all_voted(state: &mut State, node: &mut Node<Message>) {
    let (outcome, why) = match state {
        State::Counting { awaited, .. } if !awaited.is_empty() => return,
        State::Counting { so_far: Vote::Yes, .. } => (Outcome::Commit, "every vote is yes"),
        _ => (Outcome::Abort, "not every vote is yes"),
    };
    node.because(CONCLUDE, || format!("{}s, and tells everyone: {why}", datum(outcome)));
    announce(state, outcome, node);
}

const VOTE: Rule = Rule::new("On PREPARE", "log your VOTE and send it. If it is no, abort.");
fn on_prepare(config: &TwoPhaseCommit, state: &mut State, node: &mut Node<Message>) {
    let value = vote_of(config, node.me);
    node.send(config.coordinator, Message::Vote { value });
    if value == Vote::No {
        decide(state, Outcome::Abort, node);
        return node.because(VOTE, || "votes no, and aborts at once: one no is enough".into());
    }
    *state = State::InDoubt;
    node.cancel_timer(PREPARE_TIMER);
    node.set_timer(DECISION_TIMER, 2 * config.round_trip);
    node.because(VOTE, || "logs its yes and sends it: it is now in doubt".into());
}

const OBEY: Rule = Rule::new("On DECISION", "log it, and do as it says.");
const WITHDRAW: Rule = Rule::new("On a time-out or recovery, if you have not voted", "abort.");
const INQUIRE: Rule =
    Rule::new("On a time-out or recovery, if you voted yes", "ask for the decision once, by repeating your VOTE.");
fn on_participant_event(config: &TwoPhaseCommit, state: &mut State, event: Event<Message>, node: &mut Node<Message>) {
    match (event, &*state) {
        (Event::Init, _) => node.set_timer(PREPARE_TIMER, 3 * config.round_trip),
        (Event::Message { message: Message::Prepare, .. }, State::Working) => on_prepare(config, state, node),
        (Event::Message { message: Message::Prepare, .. }, State::Decided(Outcome::Abort)) => {
            node.send(config.coordinator, Message::Vote { value: Vote::No });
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
            node.send(config.coordinator, Message::Vote { value: Vote::Yes });
            node.because(INQUIRE, || "asks for the decision: it voted yes, so it may not decide alone".into());
        }
        (Event::Input(_), _) => node.ignore("only the coordinator starts a commit"),
        _ => {}
    }
}

fn announce(state: &mut State, value: Outcome, node: &mut Node<Message>) {
    decide(state, value, node);
    node.send_to_each(&node.others(), Message::Decision { value });
}

fn decide(state: &mut State, outcome: Outcome, node: &mut Node<Message>) {
    *state = State::Decided(outcome);
    TwoPhaseCommit::TIMERS.iter().for_each(|&timer| node.cancel_timer(timer));
    node.decide(datum(outcome));
}

fn datum(word: impl Into<&'static str>) -> Datum {
    Datum::text(word.into())
}

fn vote_of(config: &TwoPhaseCommit, process: Pid) -> Vote {
    if config.inputs[process.slot()] == datum(Vote::Yes) { Vote::Yes } else { Vote::No }
}

impl Algorithm for TwoPhaseCommit {
    type Input = Input;
    type State = State;
    type Message = Message;

    fn stored(&self, before: &State, _: Surroundings) -> State {
        match before {
            State::Counting { .. } => State::Working,
            logged => logged.clone(),
        }
    }

    fn handle(&self, state: &mut State, event: Event<Message>, node: &mut Node<Message>) {
        match node.me == self.coordinator {
            true => on_coordinator_event(self, state, event, node),
            false => on_participant_event(self, state, event, node),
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

options! {
    pub struct TwoPhaseCommit {
        /// who counts the votes
        coordinator: Pid = Process { default: Pick::First },
    }
    derived from setting {
        round_trip: Ticks = setting.round_trip(),
        inputs: Vec<Datum> = inputs_among(setting, "vote", &[Vote::Yes, Vote::No].map(datum))?,
    }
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

impl BuiltIn for TwoPhaseCommit {
    type Problem = Commit;
    const ID: &str = "two-phase-commit";
    const NAME: &str = "Two-phase commit";
    const SUMMARY: &str = "All commit or none does: a coordinator collects the votes, and one no aborts.";
    const TIMERS: &[Timer] = &[PREPARE_TIMER, VOTES_TIMER, DECISION_TIMER];

    fn problem(&self) -> Commit {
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
