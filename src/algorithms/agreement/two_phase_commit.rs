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
fn on_start(config: &TwoPhaseCommit, state: &mut State, node: &mut Node<Message>) {
    let own = vote_of(config, node.me);
    *state = State::Counting { awaited: node.others(), so_far: own };
    node.send_to_each(&node.others(), Message::Prepare);
    node.set_timer(VOTES_TIMER, config.round_trip);
    node.because(ASK, || format!("asks everyone to vote, and votes {} itself", datum(own)));
    conclude_if_all_voted(state, node);
}

const VOTE: Rule = Rule::new("On PREPARE", "log your VOTE and send it. If it is no, abort.");
fn on_prepare(config: &TwoPhaseCommit, state: &mut State, node: &mut Node<Message>) {
    if *state == State::Decided(Outcome::Abort) {
        node.send(config.coordinator, Message::Vote { value: Vote::No });
        return node.because(VOTE, || "votes no: it has already aborted".into());
    } else if *state != State::Working {
        return node.ignore("it has already voted");
    }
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

const COUNT: Rule = Rule::new("Coordinator, on VOTE", "note it.");
const REMIND: Rule = Rule::new("Coordinator, on VOTE after deciding", "answer with the DECISION.");
fn on_vote(state: &mut State, from: Pid, vote: Vote, node: &mut Node<Message>) {
    match state {
        State::Counting { awaited, so_far } => {
            if !awaited.remove(from) {
                return node.ignore("it has already counted the sender's vote");
            }
            if vote == Vote::No {
                *so_far = Vote::No;
            }
            if !awaited.is_empty() {
                node.because(COUNT, || format!("still awaits {awaited}"));
            }
            conclude_if_all_voted(state, node);
        }
        &mut State::Decided(value) => {
            node.send(from, Message::Decision { value });
            node.because(REMIND, || format!("answers from its log: {}", datum(value)));
        }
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

const OBEY: Rule = Rule::new("On DECISION", "log it, and do as it says.");
fn on_decision(state: &mut State, outcome: Outcome, node: &mut Node<Message>) {
    decide(state, outcome, node);
    node.because(OBEY, || format!("{}s, as it is told", datum(outcome)));
}

const GIVE_UP: Rule = Rule::new("Coordinator, if a vote does not come", "log abort, and send that DECISION.");
fn on_missing_vote(state: &mut State, node: &mut Node<Message>) {
    let State::Counting { awaited, .. } = state else { return };
    node.because(GIVE_UP, || format!("aborts, and tells everyone: no vote came from {awaited}"));
    announce(state, Outcome::Abort, node);
}

const WITHDRAW: Rule = Rule::new("On a time-out or recovery, if you have not voted", "abort.");
const INQUIRE: Rule =
    Rule::new("On a time-out or recovery, if you voted yes", "ask for the decision once, by repeating your VOTE.");
fn on_timeout_or_recovery(config: &TwoPhaseCommit, state: &mut State, node: &mut Node<Message>) {
    if *state == State::Working {
        decide(state, Outcome::Abort, node);
        node.because(WITHDRAW, || "aborts: it has not voted, so nobody can have committed".into());
    } else if *state == State::InDoubt {
        node.send(config.coordinator, Message::Vote { value: Vote::Yes });
        node.because(INQUIRE, || "asks for the decision: it voted yes, so it may not decide alone".into());
    }
}

const RESUME: Rule = Rule::new("Coordinator, on recovery", "send the DECISION in your log to all. With none, abort.");
fn on_coordinator_recovery(state: &mut State, node: &mut Node<Message>) {
    if let State::Decided(value) = *state {
        node.send_to_each(&node.others(), Message::Decision { value });
        return node.because(RESUME, || format!("finds {} in its log, and tells everyone again", datum(value)));
    }
    node.because(RESUME, || "aborts, and tells everyone: its log holds no decision".into());
    announce(state, Outcome::Abort, node);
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
        if node.me == self.coordinator {
            return match event {
                Event::Input(Input::Start) if *state == State::Working => on_start(self, state, node),
                Event::Input(_) => node.ignore("the commit has already begun"),
                Event::Message { from, message: Message::Vote { value } } => on_vote(state, from, value, node),
                Event::Timeout(_) => on_missing_vote(state, node),
                Event::Recover => on_coordinator_recovery(state, node),
                _ => {}
            };
        }
        match event {
            Event::Init => node.set_timer(PREPARE_TIMER, 3 * self.round_trip),
            Event::Input(_) => node.ignore("only the coordinator starts a commit"),
            Event::Message { message: Message::Prepare, .. } => on_prepare(self, state, node),
            Event::Message { .. } if matches!(state, State::Decided(_)) => node.ignore("it has already decided"),
            Event::Message { message: Message::Decision { value }, .. } => on_decision(state, value, node),
            Event::Timeout(_) | Event::Recover => on_timeout_or_recovery(self, state, node),
            _ => {}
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
