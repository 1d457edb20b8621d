//! Three-phase commit (Skeen, 1981): nobody commits until all the living know that every vote was yes.

mod termination;

use serde::{Deserialize, Serialize};

use super::{Outcome, Vote, datum, vote_of, votes};
use crate::model::*;
use crate::problems::agreement::{Event, Input};
use crate::problems::commit::Commit;
use termination::*;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct State {
    stage: Stage,
    /// The place in line of the one that it takes for the coordinator.
    turn: usize,
    /// Those who have recovered, and have asked for a decision that it did not have.
    askers: PidSet,
}

/// A crash leaves only a yes, as `Waiting(Recovered)`, or the decision.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
enum Stage {
    #[default]
    Working,
    Waiting(Standing),
    Counting {
        awaited: PidSet,
        so_far: Vote,
    },
    Polling {
        awaited: PidSet,
        reporters: PidSet,
        furthest: Standing,
    },
    Precommitting {
        awaited: PidSet,
    },
    Decided(Outcome),
}

/// How far one that voted yes has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Standing {
    Recovered,
    InDoubt,
    Precommitted,
}

messages! {
    Prepare,
    Vote { value: Vote },
    Precommit,
    Ack,
    Decision { value: Outcome },
    TakeOver,
    Poll,
    Report { standing: Standing },
    Query,
}

const PREPARE_TIMER: Timer = Timer::time_out("prepare");
const ANSWERS_TIMER: Timer = Timer::time_out("answers");
const COORDINATOR_TIMER: Timer = Timer::time_out("coordinator");

const ASK: Rule = Rule::new("Coordinator, to start", "send PREPARE to all.");
fn on_start(config: &ThreePhaseCommit, state: &mut State, node: &mut Node<Message>) {
    let own = vote_of(&config.inputs, node.me);
    state.stage = Stage::Counting { awaited: node.others(), so_far: own };
    node.because(ASK, || format!("asks everyone to vote, and votes {} itself", datum(own)));
    ask(config, state, &node.others(), Message::Prepare, node);
}

const VOTE: Rule = Rule::new("On PREPARE", "log your VOTE and send it. If it is no, abort.");
fn on_prepare(config: &ThreePhaseCommit, state: &mut State, from: Pid, node: &mut Node<Message>) {
    let value = vote_of(&config.inputs, node.me);
    if value == Vote::No {
        node.send(from, Message::Vote { value });
        decide(state, Outcome::Abort, node);
        return node.because(VOTE, || "votes no, and aborts at once: one no is enough".into());
    }
    state.stage = Stage::Waiting(Standing::InDoubt);
    node.cancel_timer(PREPARE_TIMER);
    follow(config, state, from, Message::Vote { value }, node);
    node.because(VOTE, || "logs its yes and sends it: it is now in doubt".into());
}

const COLLECT: Rule = Rule::new("Coordinator, on an answer", "note it. Go on when all have come, or on a time-out.");
fn on_answer(config: &ThreePhaseCommit, state: &mut State, from: Pid, answer: Message, node: &mut Node<Message>) {
    let awaited = match (&mut state.stage, answer) {
        (Stage::Counting { awaited, so_far }, Message::Vote { value }) if awaited.contains(from) => {
            *so_far = if value == Vote::No { Vote::No } else { *so_far };
            awaited
        }
        (Stage::Polling { awaited, reporters, furthest }, Message::Report { standing }) if awaited.contains(from) => {
            reporters.insert(from);
            *furthest = standing.max(*furthest);
            awaited
        }
        (Stage::Precommitting { awaited }, Message::Ack) if awaited.contains(from) => awaited,
        _ => return node.ignore("it awaits no such answer"),
    };
    awaited.remove(from);
    match awaited.is_empty() {
        true => conclude(config, state, node),
        false => node.because(COLLECT, || format!("still awaits {awaited}")),
    }
}

const AFTER_VOTES: Rule = Rule::new(
    "Coordinator, after the votes",
    "if all are yes, send PRECOMMIT to all. If one is no or missing, abort and send that DECISION.",
);
const AFTER_ACKS: Rule =
    Rule::new("Coordinator, after the ACKs", "commit and send that DECISION, even if one is missing.");
const AFTER_REPORTS: Rule = Rule::new(
    "New coordinator, after the REPORTs",
    "if any of you is precommitted, go on from PRECOMMIT. If all are in doubt, abort and send that DECISION.",
);
fn conclude(config: &ThreePhaseCommit, state: &mut State, node: &mut Node<Message>) {
    match state.stage.clone() {
        Stage::Counting { awaited, so_far: Vote::Yes } if awaited.is_empty() => {
            node.because(AFTER_VOTES, || "precommits: every vote is yes".into());
            precommit(config, state, node.others(), node);
        }
        Stage::Counting { .. } => announce(state, Outcome::Abort, AFTER_VOTES, "it lacks a yes", node),
        Stage::Polling { reporters, furthest: Standing::Precommitted, .. } => {
            node.because(AFTER_REPORTS, || "goes on from PRECOMMIT: one of the living has had it".into());
            precommit(config, state, reporters, node);
        }
        Stage::Polling { .. } => {
            announce(state, Outcome::Abort, AFTER_REPORTS, "all whom it takes to be alive are in doubt", node)
        }
        Stage::Precommitting { awaited } if awaited.is_empty() => {
            announce(state, Outcome::Commit, AFTER_ACKS, "it awaits no more ACKs", node)
        }
        Stage::Precommitting { awaited } => {
            announce(state, Outcome::Commit, AFTER_ACKS, &format!("it takes {awaited} for dead"), node)
        }
        Stage::Working | Stage::Waiting(_) | Stage::Decided(_) => {}
    }
}

const PRECOMMIT: Rule = Rule::new("On PRECOMMIT", "you are precommitted: you know that all voted yes. Answer ACK.");
fn on_precommit(config: &ThreePhaseCommit, state: &mut State, from: Pid, node: &mut Node<Message>) {
    state.stage = Stage::Waiting(Standing::Precommitted);
    follow(config, state, from, Message::Ack, node);
    node.because(PRECOMMIT, || "precommits, and acknowledges it: every vote was yes".into());
}

const OBEY: Rule = Rule::new("On DECISION", "log it, and do as it says. Pass it on to any who wait for you.");
fn on_decision(state: &mut State, value: Outcome, node: &mut Node<Message>) {
    if !matches!(state.stage, Stage::Working | Stage::Waiting(_)) {
        return announce(state, value, OBEY, "it learns that this is already decided", node);
    }
    node.send_to_each(&state.askers, Message::Decision { value });
    decide(state, value, node);
    node.because(OBEY, || format!("{}s, as it is told", datum(value)));
}

/// Asks as the coordinator, and waits one round trip.
fn ask(config: &ThreePhaseCommit, state: &mut State, listeners: &PidSet, question: Message, node: &mut Node<Message>) {
    node.send_to_each(listeners, question);
    node.set_timer(ANSWERS_TIMER, config.round_trip);
    if listeners.is_empty() {
        conclude(config, state, node);
    }
}

fn precommit(config: &ThreePhaseCommit, state: &mut State, listeners: PidSet, node: &mut Node<Message>) {
    state.stage = Stage::Precommitting { awaited: listeners.clone() };
    ask(config, state, &listeners, Message::Precommit, node);
}

/// Waits for long enough that the coordinator can first wait for the others.
fn follow(config: &ThreePhaseCommit, state: &mut State, coordinator: Pid, message: Message, node: &mut Node<Message>) {
    state.turn = place(config, coordinator);
    node.send(coordinator, message);
    node.set_timer(COORDINATOR_TIMER, 2 * config.round_trip);
}

fn announce(state: &mut State, value: Outcome, rule: Rule, why: &str, node: &mut Node<Message>) {
    node.because(rule, || format!("{}s, and tells everyone: {why}", datum(value)));
    decide(state, value, node);
    node.send_to_each(&node.others(), Message::Decision { value });
}

fn decide(state: &mut State, outcome: Outcome, node: &mut Node<Message>) {
    *state = State { stage: Stage::Decided(outcome), ..State::default() };
    ThreePhaseCommit::TIMERS.iter().for_each(|&timer| node.cancel_timer(timer));
    node.decide(datum(outcome));
}

fn place(config: &ThreePhaseCommit, process: Pid) -> usize {
    config.line.iter().position(|&one| one == process).unwrap_or_default()
}

impl Standing {
    fn awaits(self, coordinator: Pid) -> Wait {
        match self {
            Standing::Recovered => Wait::on_anyone("DECISION"),
            Standing::InDoubt => Wait::on("PRECOMMIT", coordinator),
            Standing::Precommitted => Wait::on("DECISION", coordinator),
        }
    }

    fn in_words(self) -> &'static str {
        match self {
            Standing::Recovered => "recovered",
            Standing::InDoubt => "in doubt",
            Standing::Precommitted => "precommitted",
        }
    }
}

fn on_message(config: &ThreePhaseCommit, state: &mut State, from: Pid, message: Message, node: &mut Node<Message>) {
    let is_question = matches!(message, Message::TakeOver | Message::Poll | Message::Query);
    if is_question && state.stage == Stage::Working {
        withdraw(state, node);
    }
    match (&state.stage, message) {
        (&Stage::Decided(value), _) if is_question => inform(value, &PidSet::from_iter([from]), node),
        (Stage::Decided(Outcome::Abort), Message::Prepare) => {
            node.send(from, Message::Vote { value: Vote::No });
            node.because(VOTE, || "votes no: it has already aborted".into());
        }
        (Stage::Decided(_), _) => node.ignore("it has already decided"),
        (_, Message::Decision { value }) => on_decision(state, value, node),
        (Stage::Waiting(Standing::Recovered), Message::Query) => {
            node.send(from, Message::Report { standing: Standing::Recovered });
            on_query(state, from, node);
        }
        (Stage::Waiting(Standing::Recovered), Message::Report { standing: Standing::Recovered })
        | (_, Message::Query) => on_query(state, from, node),
        (Stage::Waiting(Standing::Recovered), _) => node.ignore("it has crashed, and may only learn the decision"),
        (Stage::Working, Message::Prepare) => on_prepare(config, state, from, node),
        (Stage::Waiting(_), Message::Poll | Message::Precommit) if place(config, from) < state.turn => {
            node.ignore("it follows a later coordinator")
        }
        (Stage::Waiting(_), Message::Precommit) => on_precommit(config, state, from, node),
        (&Stage::Waiting(standing), Message::Poll) => on_poll(config, state, from, standing, node),
        (&Stage::Waiting(standing), Message::TakeOver) => take_over(config, state, standing, node),
        (_, answer @ (Message::Vote { .. } | Message::Ack | Message::Report { .. })) => {
            on_answer(config, state, from, answer, node)
        }
        (Stage::Working, _) => node.ignore("it has not voted"),
        (Stage::Waiting(_), _) => node.ignore("it has already voted"),
        _ => node.ignore("it is already coordinating"),
    }
}

impl Algorithm for ThreePhaseCommit {
    type Input = Input;
    type State = State;
    type Message = Message;

    fn stored(&self, before: &State, _: Surroundings) -> State {
        let stage = match before.stage {
            Stage::Working | Stage::Counting { .. } => Stage::Working,
            Stage::Decided(outcome) => Stage::Decided(outcome),
            _ => Stage::Waiting(Standing::Recovered),
        };
        State { stage, ..State::default() }
    }

    fn handle(&self, state: &mut State, event: Event<Message>, node: &mut Node<Message>) {
        match (event, &state.stage) {
            (Event::Init, _) if node.me != self.coordinator => node.set_timer(PREPARE_TIMER, 3 * self.round_trip),
            (Event::Input(_), _) if node.me != self.coordinator => node.ignore("only the coordinator starts a commit"),
            (Event::Input(Input::Start), Stage::Working) => on_start(self, state, node),
            (Event::Input(_), _) => node.ignore("the commit has already begun"),
            (Event::Message { from, message }, _) => on_message(self, state, from, message, node),
            (Event::Timeout(_), Stage::Working) => withdraw(state, node),
            (Event::Timeout(_), &Stage::Waiting(standing)) => on_silence(self, state, standing, node),
            (Event::Timeout(_), _) => conclude(self, state, node),
            (Event::Recover, _) => on_recovery(state, node),
            (Event::Init | Event::Round(_), _) => {}
        }
    }

    fn view(&self, state: &State, around: Surroundings) -> View {
        let coordinator = self.line[state.turn];
        let (stage, awaits) = match &state.stage {
            Stage::Working if around.me == coordinator => (None, vec![]),
            Stage::Working => (None, vec![Wait::on("PREPARE", coordinator)]),
            Stage::Waiting(standing) => (Some(standing.in_words()), vec![standing.awaits(coordinator)]),
            Stage::Counting { awaited, .. } => (None, Wait::on_each("VOTE", awaited)),
            Stage::Polling { awaited, .. } => (Some("polling"), Wait::on_each("REPORT", awaited)),
            Stage::Precommitting { awaited } => (Some("precommitted"), Wait::on_each("ACK", awaited)),
            Stage::Decided(outcome) => (Some(outcome.into()), vec![]),
        };
        let (role, points_to) = match state.stage {
            Stage::Waiting(standing) => (stage, (standing != Standing::Recovered).then_some(coordinator)),
            Stage::Decided(_) => (None, None),
            _ => ((around.me == coordinator).then_some("coordinator"), None),
        };
        let (cluster, variables) = (stage.map(str::to_string), vec![("stage", stage.into())]);
        View { role, points_to, cluster, awaits, variables, ..View::default() }
    }
}

options! {
    pub struct ThreePhaseCommit {
        /// who counts the votes; the others are next in line, by ascending id
        coordinator: Pid = Process { default: Pick::First },
    }
    derived from setting {
        line: Vec<Pid> = [coordinator].into_iter().chain(setting.roster.by_id().iter().filter(|&one| one != coordinator)).collect(),
        round_trip: Ticks = setting.round_trip(),
        inputs: Vec<Datum> = votes(setting)?,
    }
}

impl BuiltIn for ThreePhaseCommit {
    type Problem = Commit;
    const ID: &str = "three-phase-commit";
    const NAME: &str = "Three-phase commit";
    const SUMMARY: &str = "A commit that does not block: one more phase lets the survivors of a crash decide.";
    const ASSUMES: &str = "Processes may crash, but delays have a known bound and the network never splits.";
    const SOURCE: &str = "Skeen, Nonblocking commit protocols (1981)";
    const TIMERS: &[Timer] = &[PREPARE_TIMER, ANSWERS_TIMER, COORDINATOR_TIMER];

    fn problem(&self) -> Commit {
        Commit { coordinator: self.coordinator, votes: self.inputs.clone() }
    }

    fn profile(&self) -> Profile {
        let usual = [ASK, VOTE, COLLECT, AFTER_VOTES, PRECOMMIT, AFTER_ACKS, OBEY];
        let after_a_crash =
            [ELECT, TAKE_OVER, REPORT, AFTER_REPORTS, WITHDRAW, INFORM, RECOVER, termination::NOTE_QUERY];
        Profile {
            rules: [&usual[..], &after_a_crash].concat(),
            cost: "5(n-1) messages",
            formula: Some(Formula::new(|n, _| Fit::Exactly.to("5(n-1)", 5.0 * (n - 1.0)))),
            ..Profile::default()
        }
    }
}
