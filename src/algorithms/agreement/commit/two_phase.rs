//! Two-phase commit (Gray, 1978): all vote, and the coordinator commits only if every vote is yes.

use super::{Outcome, Vote, datum, vote_of, votes};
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
    /// Under `acknowledge`, the coordinator has decided, and these have still to say that they know.
    Announcing(Outcome, PidSet),
    Decided(Outcome),
}

messages! {
    Prepare,
    Vote { value: Vote },
    Decision { value: Outcome },
    Ack,
    Query,
}

const PREPARE_TIMER: Timer = Timer::time_out("prepare");
const VOTES_TIMER: Timer = Timer::time_out("votes");
const DECISION_TIMER: Timer = Timer::time_out("decision");
const ACKS_TIMER: Timer = Timer::time_out("acks");

const ASK: Rule = Rule::new("Coordinator, to start", "send PREPARE to all.");
fn on_start(config: &TwoPhaseCommit, state: &mut State, node: &mut Node<Message>) {
    let own = vote_of(&config.inputs, node.me);
    *state = State::Counting { awaited: node.others(), so_far: own };
    node.send_to_each(&node.others(), Message::Prepare);
    node.set_timer(VOTES_TIMER, config.round_trip);
    node.because(ASK, || format!("asks everyone to vote, and votes {} itself", datum(own)));
    conclude_if_all_voted(config, state, node);
}

const VOTE: Rule = Rule::new("On PREPARE", "log your VOTE and send it. If it is no, abort.");
fn on_prepare(config: &TwoPhaseCommit, state: &mut State, node: &mut Node<Message>) {
    if *state == State::Decided(Outcome::Abort) {
        node.send(config.coordinator, Message::Vote { value: Vote::No });
        return node.because(VOTE, || "votes no: it has already aborted".into());
    } else if *state != State::Working {
        return node.ignore("it has already voted");
    }
    let value = vote_of(&config.inputs, node.me);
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
fn on_vote(config: &TwoPhaseCommit, state: &mut State, from: Pid, vote: Vote, node: &mut Node<Message>) {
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
            conclude_if_all_voted(config, state, node);
        }
        &mut (State::Decided(value) | State::Announcing(value, _)) => {
            node.send(from, Message::Decision { value });
            node.because(REMIND, || format!("answers from its log: {}", datum(value)));
        }
        _ => {}
    }
}

const CONCLUDE: Rule =
    Rule::new("Coordinator, with all the votes", "log the DECISION and send it: commit only if all are yes.");
fn conclude_if_all_voted(config: &TwoPhaseCommit, state: &mut State, node: &mut Node<Message>) {
    let (outcome, why) = match state {
        State::Counting { awaited, .. } if !awaited.is_empty() => return,
        State::Counting { so_far: Vote::Yes, .. } => (Outcome::Commit, "every vote is yes"),
        _ => (Outcome::Abort, "not every vote is yes"),
    };
    node.because(CONCLUDE, || format!("{}s, and tells everyone: {why}", datum(outcome)));
    announce(config, state, outcome, node);
}

const OBEY: Rule = Rule::new("On DECISION", "log it, and do as it says.");
const ACKNOWLEDGE: Rule = Rule::new("On each DECISION from the coordinator", "answer ACK.");
fn on_decision(config: &TwoPhaseCommit, state: &mut State, from: Pid, outcome: Outcome, node: &mut Node<Message>) {
    let must_acknowledge = config.acknowledge && from == config.coordinator;
    if !matches!(state, State::Decided(_)) {
        decide(state, outcome, node);
        node.because(OBEY, || format!("{}s, as it is told", datum(outcome)));
    } else if !must_acknowledge {
        node.ignore("it has already decided");
    }
    if must_acknowledge {
        node.send(from, Message::Ack);
        node.because(ACKNOWLEDGE, || "acknowledges the decision".into());
    }
}

const FINISH: Rule = Rule::new("Coordinator, with an ACK from everyone", "log that the transaction has ended.");
fn on_ack(state: &mut State, from: Pid, node: &mut Node<Message>) {
    let State::Announcing(outcome, awaited) = state else { return node.ignore("it awaits no acknowledgement") };
    awaited.remove(from);
    if !awaited.is_empty() {
        return node.because(FINISH, || format!("still awaits {awaited}"));
    }
    *state = State::Decided(*outcome);
    node.cancel_timer(ACKS_TIMER);
    node.because(FINISH, || "ends the transaction: everyone knows the decision".into());
}

const REPEAT: Rule = Rule::new("Coordinator, if an ACK does not come", "send that process the DECISION once more.");
fn on_missing_ack(value: Outcome, awaited: &PidSet, node: &mut Node<Message>) {
    node.send_to_each(awaited, Message::Decision { value });
    node.because(REPEAT, || format!("repeats its decision: no ACK came from {awaited}"));
}

const GIVE_UP: Rule = Rule::new("Coordinator, if a vote does not come", "log abort, and send that DECISION.");
fn on_missing_vote(config: &TwoPhaseCommit, state: &mut State, node: &mut Node<Message>) {
    let State::Counting { awaited, .. } = state else { return };
    node.because(GIVE_UP, || format!("aborts, and tells everyone: no vote came from {awaited}"));
    announce(config, state, Outcome::Abort, node);
}

const WITHDRAW: Rule = Rule::new("On a time-out or recovery, if you have not voted", "abort.");
const INQUIRE: Rule =
    Rule::new("On a time-out or recovery, if you voted yes", "ask for the decision once, by repeating your VOTE.");
const ASK_PEERS: Rule = Rule::new("When you ask for the decision", "also send QUERY to the other participants.");
fn on_timeout_or_recovery(config: &TwoPhaseCommit, state: &mut State, node: &mut Node<Message>) {
    if *state == State::Working {
        decide(state, Outcome::Abort, node);
        node.because(WITHDRAW, || "aborts: it has not voted, so nobody can have committed".into());
    } else if *state == State::InDoubt {
        node.send(config.coordinator, Message::Vote { value: Vote::Yes });
        node.because(INQUIRE, || "asks for the decision: it voted yes, so it may not decide alone".into());
        let peers: PidSet = node.others().iter().filter(|&peer| peer != config.coordinator).collect();
        if config.ask_peers && !peers.is_empty() {
            node.send_to_each(&peers, Message::Query);
            node.because(ASK_PEERS, || format!("asks {peers} too"));
        }
    }
}

const HELP: Rule =
    Rule::new("On QUERY", "abort if you have not voted. Then answer with the DECISION, if you have one.");
fn on_query(state: &mut State, from: Pid, node: &mut Node<Message>) {
    if *state == State::Working {
        decide(state, Outcome::Abort, node);
        node.because(HELP, || "aborts: it has not voted, so nobody can have committed".into());
    }
    let State::Decided(value) = *state else {
        return node.because(HELP, || "cannot help: it is in doubt too".into());
    };
    node.send(from, Message::Decision { value });
    node.because(HELP, || format!("answers from its log: {}", datum(value)));
}

const RESUME: Rule = Rule::new("Coordinator, on recovery", "send the DECISION in your log to all. With none, abort.");
fn on_coordinator_recovery(config: &TwoPhaseCommit, state: &mut State, node: &mut Node<Message>) {
    match *state {
        State::Decided(_) if config.acknowledge => {
            node.because(FINISH, || "finds in its log that the transaction has ended".into())
        }
        State::Decided(value) | State::Announcing(value, _) => {
            tell_everyone(config, state, value, node);
            node.because(RESUME, || format!("finds {} in its log, and tells everyone again", datum(value)));
        }
        _ => {
            node.because(RESUME, || "aborts, and tells everyone: its log holds no decision".into());
            announce(config, state, Outcome::Abort, node);
        }
    }
}

fn announce(config: &TwoPhaseCommit, state: &mut State, value: Outcome, node: &mut Node<Message>) {
    decide(state, value, node);
    tell_everyone(config, state, value, node);
}

fn tell_everyone(config: &TwoPhaseCommit, state: &mut State, value: Outcome, node: &mut Node<Message>) {
    node.send_to_each(&node.others(), Message::Decision { value });
    if config.acknowledge && !node.others().is_empty() {
        *state = State::Announcing(value, node.others());
        node.set_timer(ACKS_TIMER, config.round_trip);
    }
}

fn decide(state: &mut State, outcome: Outcome, node: &mut Node<Message>) {
    *state = State::Decided(outcome);
    TwoPhaseCommit::TIMERS.iter().for_each(|&timer| node.cancel_timer(timer));
    node.decide(datum(outcome));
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
                Event::Message { from, message: Message::Vote { value } } => on_vote(self, state, from, value, node),
                Event::Message { from, message: Message::Ack } => on_ack(state, from, node),
                Event::Timeout(_) => match state {
                    State::Announcing(outcome, awaited) => on_missing_ack(*outcome, awaited, node),
                    _ => on_missing_vote(self, state, node),
                },
                Event::Recover => on_coordinator_recovery(self, state, node),
                _ => {}
            };
        }
        match event {
            Event::Init => node.set_timer(PREPARE_TIMER, 3 * self.round_trip),
            Event::Input(_) => node.ignore("only the coordinator starts a commit"),
            Event::Message { message: Message::Prepare, .. } => on_prepare(self, state, node),
            Event::Message { from, message: Message::Decision { value } } => {
                on_decision(self, state, from, value, node)
            }
            Event::Message { from, message: Message::Query } if self.ask_peers => on_query(state, from, node),
            Event::Message { .. } if matches!(state, State::Decided(_)) => node.ignore("it has already decided"),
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
            State::Announcing(outcome, awaited) => (Some(outcome.into()), Wait::on_each("ACK", awaited)),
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
        /// each participant acknowledges the decision
        acknowledge: bool = Flag { default: false },
        /// a participant in doubt also asks the others
        ask_peers: bool = Flag { default: false },
    }
    derived from setting {
        round_trip: Ticks = setting.round_trip(),
        inputs: Vec<Datum> = votes(setting)?,
    }
}

impl BuiltIn for TwoPhaseCommit {
    type Problem = Commit;
    const ID: &str = "two-phase-commit";
    const NAME: &str = "Two-phase commit";
    const SUMMARY: &str = "All commit or none does: a coordinator collects the votes, and one no aborts.";
    const ASSUMES: &str = "Each keeps a log on disk. It ends only if whoever crashes comes back.";
    const SOURCE: &str = "Gray, Notes on data base operating systems (1978)";
    const TIMERS: &[Timer] = &[PREPARE_TIMER, VOTES_TIMER, DECISION_TIMER, ACKS_TIMER];

    fn problem(&self) -> Commit {
        Commit { coordinator: self.coordinator, votes: self.inputs.clone() }
    }

    fn profile(&self) -> Profile {
        let mut rules = vec![ASK, VOTE, COUNT, CONCLUDE, GIVE_UP, OBEY, WITHDRAW, INQUIRE, REMIND, RESUME];
        rules.extend([ACKNOWLEDGE, FINISH, REPEAT].into_iter().filter(|_| self.acknowledge));
        rules.extend([ASK_PEERS, HELP].into_iter().filter(|_| self.ask_peers));
        let (cost, text, each) = match self.acknowledge {
            true => ("4(n-1) messages", "4(n-1)", 4.0),
            false => ("3(n-1) messages", "3(n-1)", 3.0),
        };
        Profile {
            wiring: if self.ask_peers { Wiring::Complete } else { Wiring::Hub(self.coordinator) },
            rules,
            cost,
            formula: Some(Formula::new(move |n, _| Fit::Exactly.to(text, each * (n - 1.0)))),
            ..Profile::default()
        }
    }
}
