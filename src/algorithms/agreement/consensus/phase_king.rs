//! Berman and Garay (1989): keep an overwhelming majority, or else follow the king. One of f+1 kings is loyal.

use super::bit::{self, Bit};
use super::outnumbered;
use crate::model::*;
use crate::problems::agreement::UNIFORM_AGREEMENT;
use crate::problems::consensus::{Consensus, Event, Input};

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct State {
    preference: Bit,
    /// Phase k is rounds 2k-1 and 2k.
    phase: Round,
    stage: Stage,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
enum Stage {
    #[default]
    Starting,
    /// With those who have voted 1. All the rest count as 0.
    Voting(PidSet),
    /// `votes` is how many its preference got.
    AwaitingKing {
        votes: usize,
        kings_value: Option<Bit>,
    },
    Decided,
}

messages! {
    Vote { phase: Round, value: Bit },
    King { phase: Round, value: Bit },
}

const VOTE: Rule = Rule::new("In the first round of a phase", "send your preference to all, as a VOTE.");
const DECIDE: Rule = Rule::new("After phase f+1", "decide your preference.");
fn on_round(config: &PhaseKing, state: &mut State, round: Round, node: &mut Node<Message>) {
    if state.stage == Stage::Decided {
        node.holds(|| state.preference.into());
        return node.because(DECIDE, || "stops: it has already decided".into());
    }
    keep_or_follow_king(config, state, node);
    state.phase = round.div_ceil(2).min(config.phases);
    if round > 2 * config.phases {
        state.stage = Stage::Decided;
        node.decide(state.preference.into());
        node.because(DECIDE, || format!("decides {}: the last phase is over", state.preference));
    } else if round.is_multiple_of(2) {
        count_votes(config, state, node);
    } else {
        state.stage = Stage::Voting((state.preference == Bit::One).then_some(node.me).into_iter().collect());
        node.send_to_each(&node.others(), Message::Vote { phase: state.phase, value: state.preference });
        node.because(VOTE, || format!("votes {} in phase {}", state.preference, state.phase));
    }
    node.holds(|| state.preference.into());
}

const NOTE: Rule = Rule::new("On VOTE, or on KING from the phase's king", "note it. One that is missing counts as 0.");
fn on_message(state: &mut State, from: Pid, message: Message, node: &mut Node<Message>) {
    match (&mut state.stage, message) {
        (Stage::Voting(ones), Message::Vote { phase, value }) if phase == state.phase => {
            match value {
                Bit::One => ones.insert(from),
                Bit::Zero => _ = ones.remove(from),
            }
            node.because(NOTE, || format!("notes that {from} votes {value}"));
        }
        (_, Message::King { phase, .. }) if from != king(phase, node.roster()) => {
            node.ignore("the sender is not the king of that phase")
        }
        (Stage::AwaitingKing { kings_value, .. }, Message::King { phase, value }) if phase == state.phase => {
            *kings_value = Some(value);
            node.because(NOTE, || format!("notes that the king says {value}"));
        }
        _ => node.ignore("it belongs to another round"),
    }
}

const COUNT: Rule = Rule::new("In the second round", "prefer the majority of the n votes, or 0 on a tie.");
const PROCLAIM: Rule =
    Rule::new("In the second round of phase k, if your id is the k-th lowest", "send that majority to all, as KING.");
fn count_votes(config: &PhaseKing, state: &mut State, node: &mut Node<Message>) {
    let Stage::Voting(ones) = &state.stage else {
        state.stage = Stage::AwaitingKing { votes: 0, kings_value: None };
        return node.because(COUNT, || "has no votes to count: it missed the first round".into());
    };
    let (n, ones) = (config.inputs.len(), ones.len());
    let (value, votes) = if 2 * ones > n { (Bit::One, ones) } else { (Bit::Zero, n - ones) };
    node.because(COUNT, || format!("prefers {value}, which has {votes} of the {n} votes"));
    let is_king = node.me == king(state.phase, node.roster());
    if is_king {
        node.send_to_each(&node.others(), Message::King { phase: state.phase, value });
        node.because(PROCLAIM, || format!("sends {value} to all, as the king of phase {}", state.phase));
    }
    (state.preference, state.stage) = (value, Stage::AwaitingKing { votes, kings_value: is_king.then_some(value) });
}

const KEEP: Rule = Rule::new("After a phase, if your preference had more than n/2 + f votes", "keep it.");
const FOLLOW: Rule = Rule::new("After any other phase", "prefer what the king said.");
fn keep_or_follow_king(config: &PhaseKing, state: &mut State, node: &mut Node<Message>) {
    let Stage::AwaitingKing { votes, kings_value } = state.stage else { return };
    let needed = config.inputs.len() / 2 + config.f + 1;
    if votes >= needed {
        return node
            .because(KEEP, || format!("keeps {}: it had {votes} votes, and {needed} are enough", state.preference));
    }
    state.preference = kings_value.unwrap_or_default();
    node.because(FOLLOW, || match kings_value {
        Some(value) => format!("takes the king's {value}: it takes {needed} votes to resist, and it had {votes}"),
        None => format!("takes a silent king to say 0: it takes {needed} votes to resist, and it had {votes}"),
    });
}

/// With more phases than processes, the turn comes round again.
fn king(phase: Round, roster: &Roster) -> Pid {
    roster.by_id().iter().nth(phase.saturating_sub(1) as usize % roster.len()).unwrap_or(roster.first())
}

impl Algorithm for PhaseKing {
    type Input = Input;
    type State = State;
    type Message = Message;

    fn initial(&self, around: Surroundings) -> State {
        State { preference: self.inputs[around.me.slot()], ..State::default() }
    }

    fn stored(&self, before: &State, _: Surroundings) -> State {
        let stage = if before.stage == Stage::Decided { Stage::Decided } else { Stage::Starting };
        State { stage, ..before.clone() }
    }

    fn handle(&self, state: &mut State, event: Event<Message>, node: &mut Node<Message>) {
        match event {
            Event::Round(round) => on_round(self, state, round, node),
            Event::Message { from, message } => on_message(state, from, message, node),
            _ => {}
        }
    }

    fn view(&self, state: &State, around: Surroundings) -> View {
        let votes = if let Stage::AwaitingKing { votes, .. } = state.stage { Some(votes as u64) } else { None };
        let is_king = state.stage != Stage::Decided && around.me == king(state.phase, around.roster);
        View {
            role: is_king.then_some("king"),
            cluster: Some(format!("prefers {}", state.preference)),
            variables: vec![
                ("phase", u64::from(state.phase).into()),
                ("prefers", state.preference.into()),
                ("votes", votes.into()),
            ],
            ..View::default()
        }
    }

    fn label(&self, message: &Message) -> String {
        let (Message::Vote { value, .. } | Message::King { value, .. }) = message;
        format!("{} {value}", message.as_ref())
    }
}

options! {
    pub struct PhaseKing {
        /// how many traitors it must survive
        f: usize = Count { least: 0, most: MAX_ROUNDS as u64 / 2 - 2, default: Some(1) },
    }
    derived from setting {
        phases: Round = f as Round + 1,
        inputs: Vec<Bit> = bit::inputs(setting)?,
    }
}

impl BuiltIn for PhaseKing {
    type Problem = Consensus;
    const ID: &str = "phase-king";
    const NAME: &str = "Phase king";
    const SUMMARY: &str = "Consensus despite traitors, in one-bit messages: when the vote is close, follow the king.";
    const ASSUMES: &str = "Lock-step rounds, and at most f traitors among more than 4f.";
    const SOURCE: &str = "Berman and Garay (1989)";
    const USUAL_SIZE: usize = 5;

    fn problem(&self) -> Consensus {
        bit::problem(&self.inputs)
    }

    fn profile(&self) -> Profile {
        let phases = f64::from(self.phases);
        Profile {
            rules: vec![VOTE, NOTE, COUNT, PROCLAIM, KEEP, FOLLOW, DECIDE],
            cost: "(f+1)(n+1)(n-1) messages, in 2(f+1) rounds",
            formula: Some(Formula::new(move |n, _| Fit::Exactly.to("(f+1)(n+1)(n-1)", phases * (n + 1.0) * (n - 1.0)))),
            unpromised: &[UNIFORM_AGREEMENT],
            timing: Timing::Rounds,
            warning: outnumbered(self.inputs.len(), self.f, 4),
            ..Profile::default()
        }
    }
}
