//! Single-decree Paxos (Lamport, 1998): any two majorities meet, so a later ballot learns what an earlier one chose.

use super::{listed, proposals};
use crate::model::words::Mistake;
use crate::model::*;
use crate::problems::agreement::TERMINATION;
use crate::problems::consensus::{Consensus, Event, Input};

/// All but `attempt` is stored. Once it has decided, it keeps only the decision.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct State {
    promised: Option<Ballot>,
    accepted: Option<(Ballot, Datum)>,
    attempts_made: u64,
    /// The last that it opened, or 0.
    last_ballot: Ballot,
    attempt: Option<Attempt>,
    decision: Option<Datum>,
}

/// With n processes, the one with the i-th smallest id owns i, i + n, i + 2n and so on.
type Ballot = u64;

/// A proposer's ballot in progress.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Attempt {
    ballot: Ballot,
    phase: Phase,
    /// Those who have answered in this phase.
    answered: PidSet,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Phase {
    Preparing { highest: Option<(Ballot, Datum)> },
    Proposing(Datum),
}

messages! {
    Prepare { ballot: Ballot },
    /// `accepted` is the ballot in which the sender accepted `value`, if it has accepted any.
    Promise { ballot: Ballot, accepted: Option<Ballot>, value: Datum },
    Accept { ballot: Ballot, value: Datum },
    Accepted { ballot: Ballot },
    Decided { value: Datum },
}

const RETRY: Timer = Timer::time_out("retry");

const PROPOSE: Rule =
    Rule::new("To propose, and again on a time-out", "send PREPARE to all acceptors, with your next ballot.");
fn on_propose(config: &Paxos, state: &mut State, chosen: Option<Ballot>, node: &mut Node<Message>) {
    let ballot = chosen.unwrap_or_else(|| next_ballot(state.last_ballot, node.around()));
    if ballot <= state.last_ballot {
        return node.ignore(&format!("its next ballot must be above {}", state.last_ballot));
    }
    (state.attempts_made, state.last_ballot) = (state.attempts_made + 1, ballot);
    state.attempt = Some(Attempt::new(ballot, Phase::Preparing { highest: None }));
    node.send_to_each(&config.acceptors, Message::Prepare { ballot });
    match state.attempts_made < config.attempts {
        true => node.set_timer(RETRY, 2 * config.round_trip),
        false => node.cancel_timer(RETRY),
    }
    node.because(PROPOSE, || format!("opens ballot {ballot}: attempt {} of {}", state.attempts_made, config.attempts));
}

const PROMISE: Rule = Rule::new(
    "On PREPARE above every ballot that you have promised",
    "store it, and send PROMISE with the last value that you accepted.",
);
const REFUSE: Rule = Rule::new("On any other PREPARE or ACCEPT", "say nothing.");
fn on_prepare(state: &mut State, from: Pid, ballot: Ballot, node: &mut Node<Message>) {
    if let Some(promised) = state.promised.filter(|&promised| promised >= ballot) {
        return node.because(REFUSE, || format!("refuses: it has promised ballot {promised}"));
    }
    state.promised = Some(ballot);
    let (accepted, value) = state.accepted.clone().unzip();
    node.send(from, Message::Promise { ballot, accepted, value: value.unwrap_or_default() });
    node.because(PROMISE, || match &state.accepted {
        Some((earlier, value)) => format!("promises, and reports that it accepted {value} in ballot {earlier}"),
        None => format!("promises to refuse every ballot below {ballot}"),
    });
}

const CHOOSE: Rule = Rule::new(
    "On PROMISE from a majority",
    "send ACCEPT to all acceptors, with the reported value of the highest ballot. If none is reported, use your own.",
);
fn on_promise(
    config: &Paxos,
    state: &mut State,
    from: Pid,
    ballot: Ballot,
    reported: Option<(Ballot, Datum)>,
    node: &mut Node<Message>,
) {
    let attempt = state.attempt.as_mut().filter(|attempt| attempt.ballot == ballot);
    let Some(Attempt { phase: Phase::Preparing { highest }, answered, .. }) = attempt else {
        return node.ignore("it needs no more promises for that ballot");
    };
    answered.insert(from);
    *highest = highest.take().max(reported);
    if answered.len() < majority(config) {
        return node
            .because(CHOOSE, || format!("has {} of the {} promises it needs", answered.len(), majority(config)));
    }
    let value = highest.as_ref().map_or(&config.inputs[node.me.slot()], |(_, value)| value).clone();
    node.because(CHOOSE, || match highest {
        Some((earlier, _)) => {
            format!("has a majority, and must propose {value}: it was accepted in ballot {earlier}")
        }
        None => format!("has a majority that has accepted nothing, so it proposes its own {value}"),
    });
    node.send_to_each(&config.acceptors, Message::Accept { ballot, value: value.clone() });
    state.attempt = Some(Attempt::new(ballot, Phase::Proposing(value)));
}

const ACCEPT: Rule = Rule::new("On ACCEPT not below your promise", "store its ballot and value, and send ACCEPTED.");
fn on_accept(state: &mut State, from: Pid, ballot: Ballot, value: Datum, node: &mut Node<Message>) {
    if let Some(promised) = state.promised.filter(|&promised| promised > ballot) {
        return node.because(REFUSE, || format!("refuses: it has promised ballot {promised}"));
    }
    node.send(from, Message::Accepted { ballot });
    node.because(ACCEPT, || format!("accepts {value}: it has promised no ballot above {ballot}"));
    (state.promised, state.accepted) = (Some(ballot), Some((ballot, value)));
}

const ANNOUNCE: Rule = Rule::new("On ACCEPTED from a majority", "decide, and send DECIDED to all.");
fn on_accepted(config: &Paxos, state: &mut State, from: Pid, ballot: Ballot, node: &mut Node<Message>) {
    let attempt = state.attempt.as_mut().filter(|attempt| attempt.ballot == ballot);
    let Some(Attempt { phase: Phase::Proposing(value), answered, .. }) = attempt else {
        return node.ignore("it has left that ballot");
    };
    answered.insert(from);
    if answered.len() < majority(config) {
        let needed = majority(config);
        return node.because(ANNOUNCE, || format!("has {} of the {needed} acceptances it needs", answered.len()));
    }
    let value = value.clone();
    node.send_to_each(&node.others(), Message::Decided { value: value.clone() });
    node.because(ANNOUNCE, || format!("decides {value}, and tells everyone: a majority has accepted it"));
    decide(state, value, node);
}

const LEARN: Rule = Rule::new("On DECIDED", "decide.");
fn on_decided(state: &mut State, value: Datum, node: &mut Node<Message>) {
    node.because(LEARN, || format!("decides {value}, as it is told"));
    decide(state, value, node);
}

const INFORM: Rule = Rule::new("On PREPARE or ACCEPT, once you have decided", "answer DECIDED.");
fn on_event_after_deciding(decision: &Datum, event: Event<Message>, node: &mut Node<Message>) {
    match event {
        Event::Message { from, message: Message::Prepare { .. } | Message::Accept { .. } } if from != node.me => {
            node.send(from, Message::Decided { value: decision.clone() });
            node.because(INFORM, || format!("answers that {decision} is already decided"));
        }
        Event::Message { .. } | Event::Input(_) => node.ignore("it has already decided"),
        _ => {}
    }
}

impl Attempt {
    fn new(ballot: Ballot, phase: Phase) -> Attempt {
        Attempt { ballot, phase, answered: PidSet::default() }
    }
}

fn decide(state: &mut State, value: Datum, node: &mut Node<Message>) {
    *state = State { decision: Some(value.clone()), ..State::default() };
    node.cancel_timer(RETRY);
    node.decide(value);
}

fn majority(config: &Paxos) -> usize {
    config.acceptors.len() / 2 + 1
}

/// The lowest of its own that is above `last`.
fn next_ballot(last: Ballot, Surroundings { me, roster, .. }: Surroundings) -> Ballot {
    let first = roster.by_id().iter().take_while(|&process| process <= me).count() as Ballot;
    first + (last + 1).saturating_sub(first).next_multiple_of(roster.len() as Ballot)
}

fn role(config: &Paxos, me: Pid) -> Option<&'static str> {
    if config.proposers.contains(me) {
        return Some("proposer");
    }
    let are_parts_separate = config.acceptors.len() < config.inputs.len();
    are_parts_separate.then(|| if config.acceptors.contains(me) { "acceptor" } else { "learner" })
}

impl Algorithm for Paxos {
    type Input = Input;
    type State = State;
    type Message = Message;

    fn stored(&self, before: &State, _: Surroundings) -> State {
        State { attempt: None, ..before.clone() }
    }

    fn handle(&self, state: &mut State, event: Event<Message>, node: &mut Node<Message>) {
        if let Some(decision) = &state.decision {
            return on_event_after_deciding(decision, event, node);
        }
        match event {
            Event::Input(_) if !self.proposers.contains(node.me) => node.ignore("it is not one of the `proposers`"),
            Event::Input(_) if state.attempts_made == self.attempts => node.ignore("it has used all its `attempts`"),
            Event::Input(Input::Start { ballot }) => on_propose(self, state, ballot, node),
            Event::Timeout(_) | Event::Recover if (1..self.attempts).contains(&state.attempts_made) => {
                on_propose(self, state, None, node)
            }
            Event::Message { from, message } => match message {
                Message::Prepare { .. } | Message::Accept { .. } if !self.acceptors.contains(node.me) => {
                    node.ignore("it is not one of the `acceptors`")
                }
                Message::Promise { .. } | Message::Accepted { .. } if !self.acceptors.contains(from) => {
                    node.ignore("the sender is not one of the `acceptors`")
                }
                Message::Prepare { ballot } => on_prepare(state, from, ballot, node),
                Message::Promise { ballot, accepted, value } => {
                    on_promise(self, state, from, ballot, accepted.map(|accepted| (accepted, value)), node)
                }
                Message::Accept { ballot, value } => on_accept(state, from, ballot, value, node),
                Message::Accepted { ballot } => on_accepted(self, state, from, ballot, node),
                Message::Decided { value } => on_decided(state, value, node),
            },
            _ => {}
        }
    }

    fn view(&self, state: &State, around: Surroundings) -> View {
        let awaits = match &state.attempt {
            Some(Attempt { phase, answered, .. }) => {
                let kind = if matches!(phase, Phase::Preparing { .. }) { "PROMISE" } else { "ACCEPTED" };
                Wait::on_each(kind, &self.acceptors.iter().filter(|&process| !answered.contains(process)).collect())
            }
            None if state.decision.is_none() => vec![Wait::on_anyone("DECIDED")],
            None => vec![],
        };
        let (accepted, value) = state.accepted.clone().unzip();
        let variables = vec![
            ("promised", state.promised.into()),
            ("accepted", accepted.into()),
            ("value", value.into()),
            ("ballot", state.attempt.as_ref().map(|attempt| attempt.ballot).into()),
        ];
        View { role: role(self, around.me), awaits, variables, ..View::default() }
    }

    fn label(&self, message: &Message) -> String {
        match message {
            Message::Prepare { ballot } => format!("PREPARE #{ballot}"),
            Message::Promise { ballot, accepted: None, .. } => format!("PROMISE #{ballot}"),
            Message::Promise { ballot, accepted: Some(accepted), value } => {
                format!("PROMISE #{ballot} (#{accepted} {})", listed([value]))
            }
            Message::Accept { ballot, value } => format!("ACCEPT #{ballot} {}", listed([value])),
            Message::Accepted { ballot } => format!("ACCEPTED #{ballot}"),
            Message::Decided { value } => format!("DECIDED {}", listed([value])),
        }
    }
}

options! {
    pub struct Paxos {
        /// who proposes its input
        proposers: PidSet = Processes { default: "the first two", resolve: |setting| setting.roster.iter().take(2).collect() },
        /// how many ballots each proposer may try
        attempts: u64 = Count { least: 1, most: 1_000_000, default: Some(2) },
        /// who promises and accepts; a majority is one of these
        acceptors: PidSet = Processes { default: "all", resolve: |setting| setting.roster.by_id().clone() },
    }
    derived from setting {
        round_trip: Ticks = setting.round_trip(),
        inputs: Vec<Datum> = proposals(setting)?,
    }
}

impl BuiltIn for Paxos {
    type Problem = Consensus;
    const ID: &str = "paxos";
    const NAME: &str = "Paxos";
    const SUMMARY: &str = "Consensus with no bound on delays: always safe, but it cannot promise to end.";
    const ASSUMES: &str = "Any delays, losses and copies. Processes may crash and keep their disks. Nobody lies.";
    const SOURCE: &str = "Lamport, The part-time parliament (1998)";
    const TIMERS: &[Timer] = &[RETRY];

    fn problem(&self) -> Consensus {
        let (starters, proposers) = (self.proposers.clone(), self.proposers.iter().collect());
        Consensus { starters, proposers, has_ballots: true, ..Consensus::on(&self.inputs) }
    }

    fn check(&self, _: &Setting) -> Result<(), BadOption> {
        let nobody = |option, cause| Err(BadOption::Named(option, Mistake::new(cause, "list at least one process")));
        match (self.proposers.len(), self.acceptors.len()) {
            (0, _) => nobody("proposers", "nobody proposes"),
            (_, 0) => nobody("acceptors", "nobody accepts"),
            _ => Ok(()),
        }
    }

    fn profile(&self) -> Profile {
        let (cost, text) = match self.acceptors.len() == self.inputs.len() {
            true => ("5n-1 messages for a ballot with no rival", "5n-1"),
            false => ("4a + n-1 messages for a ballot with no rival, with a acceptors", "4a + n-1"),
        };
        let acceptors = self.acceptors.len() as f64;
        Profile {
            rules: vec![PROPOSE, PROMISE, CHOOSE, ACCEPT, REFUSE, ANNOUNCE, LEARN, INFORM],
            cost,
            formula: Some(Formula::new(move |n, load| {
                let fit = if load == Load::Light { Fit::Exactly } else { Fit::AtLeast };
                fit.to(text, 4.0 * acceptors + n - 1.0)
            })),
            unpromised: &[TERMINATION],
            ..Profile::default()
        }
    }
}
