//! Chang and Roberts (1979): ids travel round a one-way ring, and only the best comes home.

use serde_json::Value;

use super::{Ranking, Winner, name_leader, successor};
use crate::model::*;
use crate::problems::election::{Election, Event, Input};

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct State {
    leader: Option<Pid>,
    /// Its last message round the ring, and who it went to.
    last: Option<(Message, Pid)>,
}

messages! {
    Election { id: Id },
    Elected { id: Id },
    /// On a one-way ring nobody hears from its successor, so nothing else would end a suspicion.
    Rejoin,
}

fn on_elect(config: &ChangRoberts, state: &mut State, node: &mut Node<Message>) {
    match state.last.clone() {
        Some((message, to)) if config.participant && state.takes_part() => match successor(message.id(), node) == to {
            true => node.ignore("it already takes part in one"),
            false => repeat(state, message, node),
        },
        _ => call(state, node),
    }
}

const CALL: Rule = Rule::new("To call an election", "send ELECTION with your id to your successor.");
fn call(state: &mut State, node: &mut Node<Message>) {
    let next = pass(state, Message::Election { id: node.me.id() }, node);
    node.because(CALL, || format!("sends its id to {next}"));
}

const FORWARD: Rule = Rule::new("On ELECTION with a better id", "forward it.");
const REPLACE: Rule = Rule::new("On ELECTION with a worse id", "send your own id instead.");
const DISCARD: Rule = Rule::new("But if you take part (you sent ELECTION, and no ELECTED since)", "discard it.");
const WIN: Rule = Rule::new("On ELECTION with your own id", "lead: send ELECTED with your id.");
fn on_election(config: &ChangRoberts, state: &mut State, candidate: Pid, node: &mut Node<Message>) {
    let me = node.me;
    if candidate == me {
        name_leader(&mut state.leader, me, node);
        pass(state, Message::Elected { id: me.id() }, node);
        node.because(WIN, || "announces itself: its own id has come back".into());
    } else if config.ranking.beats(candidate, me) {
        let next = pass(state, Message::Election { id: candidate.id() }, node);
        node.because(FORWARD, || format!("forwards it to {next}: {candidate} beats {me}"));
    } else if config.participant && state.takes_part() {
        node.because(DISCARD, || format!("discards it: {me} beats {candidate}, and already takes part"));
    } else {
        let next = pass(state, Message::Election { id: me.id() }, node);
        node.because(REPLACE, || format!("sends its own id to {next}: {me} beats {candidate}"));
    }
}

const FOLLOW: Rule = Rule::new("On ELECTED", "name that leader, and forward it.");
const FINISH: Rule = Rule::new("On your own ELECTED", "discard it.");
const DOUBT: Rule = Rule::new("On ELECTED that you know to be out of date", "discard it, and take part in a new one.");
fn on_elected(config: &ChangRoberts, state: &mut State, winner: Pid, node: &mut Node<Message>) {
    if winner == node.me {
        return node.because(FINISH, || "discards it: its announcement has come back".into());
    }
    // A winner's id passes everyone before its announcement does, unless a recovery came between.
    let standing_leader = state.leader.filter(|_| !state.takes_part());
    let mut rivals = [node.me].into_iter().chain(standing_leader);
    if let Some(rival) = rivals.find(|&rival| config.ranking.beats(rival, winner)) {
        node.because(DOUBT, || format!("discards it: {rival} beats {winner}"));
        if !state.takes_part() {
            call(state, node);
        }
        return;
    }
    name_leader(&mut state.leader, winner, node);
    let next = pass(state, Message::Elected { id: winner.id() }, node);
    node.because(FOLLOW, || format!("names {winner}, and tells {next}"));
}

const RETURN: Rule = Rule::new("On recovery", "send REJOIN to all, so that nobody skips you, and call an election.");
fn on_recover(state: &mut State, node: &mut Node<Message>) {
    node.send_to_each(&node.others(), Message::Rejoin);
    node.because(RETURN, || "says that it is back".into());
    call(state, node);
}

const RESUME: Rule = Rule::new("On REJOIN, if you take part", "send your last ELECTION again.");
fn on_rejoin(state: &mut State, from: Pid, node: &mut Node<Message>) {
    match state.last.clone() {
        Some((message, _)) if successor(message.id(), node) == from => repeat(state, message, node),
        // Were it only to wait, it would discard the newcomer's id for the sake of a message long lost.
        Some((message, _)) if state.takes_part() => {
            let next = pass(state, message, node);
            node.because(RESUME, || format!("repeats its ELECTION to {next}: {from}'s crash may have cut it short"));
        }
        _ => node.because(RETURN, || format!("learns that {from} is back")),
    }
}

const REPEAT: Rule = Rule::new("If your successor may have missed your last message", "send it again.");
fn repeat(state: &mut State, message: Message, node: &mut Node<Message>) {
    let next = pass(state, message, node);
    node.because(REPEAT, || format!("repeats its last message: {next} may have missed it"));
}

impl State {
    /// The participant flag.
    fn takes_part(&self) -> bool {
        matches!(self.last, Some((Message::Election { .. }, _)))
    }
}

impl Message {
    fn id(&self) -> Option<Id> {
        match *self {
            Message::Election { id } | Message::Elected { id } => Some(id),
            Message::Rejoin => None,
        }
    }
}

/// Sends the message on round the ring, and returns its recipient.
fn pass(state: &mut State, message: Message, node: &mut Node<Message>) -> Pid {
    let next = successor(message.id(), node);
    node.send(next, message.clone());
    state.last = Some((message, next));
    next
}

impl Algorithm for ChangRoberts {
    type Input = Input;
    type State = State;
    type Message = Message;

    fn handle(&self, state: &mut State, event: Event<Message>, node: &mut Node<Message>) {
        match event {
            Event::Input(Input::Elect) => on_elect(self, state, node),
            Event::Recover => on_recover(state, node),
            Event::Message { from, message } => match (&message, message.id().and_then(|id| node.find(id))) {
                (Message::Rejoin, _) => on_rejoin(state, from, node),
                (Message::Election { .. }, Some(candidate)) => on_election(self, state, candidate, node),
                (Message::Elected { .. }, Some(winner)) => on_elected(self, state, winner, node),
                (_, None) => node.ignore("no process has that id"),
            },
            _ => {}
        }
    }

    fn view(&self, state: &State, around: Surroundings) -> View {
        let flag = self.participant.then(|| ("participant", Variable::Flag(state.takes_part())));
        let merit = self.merits[around.me.slot()].as_ref().map(|merit| match (merit.as_u64(), merit.as_str()) {
            (Some(number), _) => ("merit", number.into()),
            (_, Some(text)) => ("merit", text.into()),
            _ => ("merit", Variable::Text(merit.to_string())),
        });
        View {
            role: (state.leader == Some(around.me)).then_some("leader"),
            variables: flag.into_iter().chain(merit).collect(),
            ..View::default()
        }
    }
}

options! {
    pub struct ChangRoberts {
        /// which process is the best
        winner: Winner = Choice(Winner::NAMES),
        /// a process that already takes part discards worse ids
        participant: bool = Flag { default: true },
    }
    derived from setting {
        /// An id in a message stands for its merit too, so that messages read as they do on a slide.
        ranking: Ranking = Ranking::by_merit(setting, winner)?,
        /// By slot.
        merits: Vec<Option<Value>> = setting.inputs.to_vec(),
    }
}

impl BuiltIn for ChangRoberts {
    type Problem = Election;
    const ID: &str = "chang-roberts";
    const NAME: &str = "Chang-Roberts ring election";
    const SUMMARY: &str = "Ids travel round a one-way ring, and only the best comes home.";
    const ASSUMES: &str = "A one-way ring with distinct ids. Nobody crashes during an election.";
    const SOURCE: &str = "Chang and Roberts, An improved algorithm for decentralized extrema-finding (1979)";

    fn problem(&self) -> Election {
        Election { ranking: self.ranking.best_first(), is_by_merit: true }
    }

    fn profile(&self) -> Profile {
        let mut rules = vec![CALL, FORWARD, REPLACE, DISCARD, WIN, FOLLOW, FINISH, DOUBT, RETURN, REPEAT, RESUME];
        rules.retain(|&rule| self.participant || rule != DISCARD);
        Profile {
            wiring: Wiring::Ring,
            rules,
            cost: match self.participant {
                true => "2n to 3n-1 messages if one calls; 3n-1 to n(n+1)/2 + n if all do",
                false => "2n to 3n-1 messages for each process that calls",
            },
            formula: self.participant.then(|| {
                Formula::new(|n, load| match load {
                    Load::Light => Fit::Exactly.to("3n-1", 3.0 * n - 1.0),
                    Load::Heavy => Fit::Exactly.to("n(n+1)/2 + n", n * (n + 1.0) / 2.0 + n),
                })
            }),
            ..Profile::default()
        }
    }
}
