//! Chang and Roberts (1979): ids travel round a one-way ring, and only the best comes home.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Ranking, WINNER, name_leader};
use crate::model::*;
use crate::problems::election::{self, Election, Event, Input};

const CALL: Rule = Rule::new("To call an election", "send ELECTION with your id to your successor.");
const FORWARD: Rule = Rule::new("On ELECTION with a better id", "forward it.");
const REPLACE: Rule = Rule::new("On ELECTION with a worse id", "send your own id instead.");
const DISCARD: Rule = Rule::new("But if you take part (you sent ELECTION, and no ELECTED since)", "discard it.");
const WIN: Rule = Rule::new("On ELECTION with your own id", "lead: send ELECTED with your id.");
const FOLLOW: Rule = Rule::new("On ELECTED", "name that leader, and forward it.");
const FINISH: Rule = Rule::new("On your own ELECTED", "discard it.");
const DOUBT: Rule = Rule::new("On ELECTED that you know to be out of date", "discard it, and take part in a new one.");
const RETURN: Rule = Rule::new("On recovery", "send REJOIN to all, so that nobody skips you, and call an election.");
const REPEAT: Rule = Rule::new("If your successor may have missed your last message", "send it again.");
const RESUME: Rule = Rule::new("On REJOIN, if you take part", "send your last ELECTION again.");

#[derive(Clone)]
pub struct ChangRoberts {
    /// An id in a message stands for its merit too, so that messages read as they do on a slide.
    ranking: Ranking,
    /// By slot.
    merits: Vec<Option<Value>>,
    has_flag: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct State {
    leader: Option<Pid>,
    /// Its last message round the ring, and who it went to.
    last: Option<(Message, Pid)>,
}

impl State {
    /// The participant flag.
    fn takes_part(&self) -> bool {
        matches!(self.last, Some((Message::Election { .. }, _)))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, strum::AsRefStr)]
#[serde(tag = "kind", rename_all = "UPPERCASE")]
#[strum(serialize_all = "UPPERCASE")]
pub enum Message {
    Election {
        id: Id,
    },
    Elected {
        id: Id,
    },
    /// On a one-way ring nobody hears from its successor, so nothing else would end a suspicion.
    Rejoin,
}

impl Message {
    fn id(self) -> Option<Id> {
        match self {
            Message::Election { id } | Message::Elected { id } => Some(id),
            Message::Rejoin => None,
        }
    }
}

impl Algorithm for ChangRoberts {
    type Input = Input;
    type State = State;
    type Message = Message;

    fn initial(&self, _: Surroundings) -> State {
        State::default()
    }

    fn handle(&self, state: &mut State, event: Event<Message>, node: &mut Node<Message>) {
        match event {
            Event::Input(Input::Elect) => self.on_elect(state, node),
            Event::Recover => {
                node.send_to_each(&node.others(), Message::Rejoin);
                node.because(RETURN, || "says that it is back".into());
                call(state, node);
            }
            Event::Message { from, message } => match (message, message.id().and_then(|id| node.find(id))) {
                (Message::Rejoin, _) => on_rejoin(state, from, node),
                (Message::Election { .. }, Some(candidate)) => self.on_election(state, candidate, node),
                (Message::Elected { .. }, Some(winner)) => self.on_elected(state, winner, node),
                (_, None) => node.ignore("no process has that id"),
            },
            _ => {}
        }
    }

    fn view(&self, state: &State, around: Surroundings) -> View {
        let flag = self.has_flag.then(|| ("participant", Variable::Flag(state.takes_part())));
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

impl ChangRoberts {
    fn on_elect(&self, state: &mut State, node: &mut Node<Message>) {
        match state.last {
            Some((message, to)) if self.has_flag && state.takes_part() => match successor(message, node) == to {
                true => node.ignore("it already takes part in one"),
                false => repeat(state, message, node),
            },
            _ => call(state, node),
        }
    }

    fn on_election(&self, state: &mut State, candidate: Pid, node: &mut Node<Message>) {
        let me = node.me;
        if candidate == me {
            name_leader(&mut state.leader, me, node);
            pass(state, Message::Elected { id: me.id() }, node);
            node.because(WIN, || "announces itself: its own id has come back".into());
        } else if self.ranking.beats(candidate, me) {
            let next = pass(state, Message::Election { id: candidate.id() }, node);
            node.because(FORWARD, || format!("forwards it to {next}: {candidate} beats {me}"));
        } else if self.has_flag && state.takes_part() {
            node.because(DISCARD, || format!("discards it: {me} beats {candidate}, and already takes part"));
        } else {
            let next = pass(state, Message::Election { id: me.id() }, node);
            node.because(REPLACE, || format!("sends its own id to {next}: {me} beats {candidate}"));
        }
    }

    fn on_elected(&self, state: &mut State, winner: Pid, node: &mut Node<Message>) {
        if winner == node.me {
            return node.because(FINISH, || "discards it: its announcement has come back".into());
        }
        // A winner's id passes everyone before its announcement does, unless a recovery came between.
        let standing_leader = state.leader.filter(|_| !state.takes_part());
        let mut rivals = [node.me].into_iter().chain(standing_leader);
        if let Some(rival) = rivals.find(|&rival| self.ranking.beats(rival, winner)) {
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
}

fn call(state: &mut State, node: &mut Node<Message>) {
    let next = pass(state, Message::Election { id: node.me.id() }, node);
    node.because(CALL, || format!("sends its id to {next}"));
}

fn on_rejoin(state: &mut State, from: Pid, node: &mut Node<Message>) {
    match state.last {
        Some((message, _)) if successor(message, node) == from => repeat(state, message, node),
        // Were it only to wait, it would discard the newcomer's id for the sake of a message long lost.
        Some((message, _)) if state.takes_part() => {
            let next = pass(state, message, node);
            node.because(RESUME, || format!("repeats its ELECTION to {next}: {from}'s crash may have cut it short"));
        }
        _ => node.because(RETURN, || format!("learns that {from} is back")),
    }
}

fn repeat(state: &mut State, message: Message, node: &mut Node<Message>) {
    let next = pass(state, message, node);
    node.because(REPEAT, || format!("repeats its last message: {next} may have missed it"));
}

/// Sends the message on round the ring, and returns its recipient.
fn pass(state: &mut State, message: Message, node: &mut Node<Message>) -> Pid {
    let next = successor(message, node);
    node.send(next, message);
    state.last = Some((message, next));
    next
}

/// Suspects are skipped, but never the one that the message names: it might then circle for ever.
fn successor(message: Message, node: &Node<Message>) -> Pid {
    let mut next = node.next();
    while next != node.me && node.suspects(next) && message.id() != Some(next.id()) {
        next = node.roster().after(next);
    }
    next
}

impl BuiltIn for ChangRoberts {
    const SPEC: &'static Spec = &Spec {
        id: "chang-roberts",
        name: "Chang-Roberts ring election",
        summary: "Ids travel round a one-way ring, and only the best comes home.",
        problem: &election::SPEC,
        options: &[
            WINNER,
            OptionSpec::new(
                "participant",
                OptionKind::Flag { default: true },
                "a process that already takes part discards worse ids",
            ),
        ],
        messages: &[
            MessageSpec::new("ELECTION", &["id"]),
            MessageSpec::new("ELECTED", &["id"]),
            MessageSpec::new("REJOIN", &[]),
        ],
        timers: &[],
    };

    fn build(setting: &Setting) -> Result<Self, BadOption> {
        Ok(ChangRoberts {
            ranking: Ranking::by_merit(setting)?,
            merits: setting.inputs.to_vec(),
            has_flag: setting.options.flag("participant"),
        })
    }

    fn problem(&self) -> impl Problem + 'static {
        Election { ranking: self.ranking.best_first(), is_by_merit: true }
    }

    fn profile(&self) -> Profile {
        let mut rules = vec![CALL, FORWARD, REPLACE, DISCARD, WIN, FOLLOW, FINISH, DOUBT, RETURN, REPEAT, RESUME];
        rules.retain(|&rule| self.has_flag || rule != DISCARD);
        Profile {
            wiring: Wiring::Ring,
            rules,
            cost: match self.has_flag {
                true => "2n to 3n-1 messages if one calls; 3n-1 to n(n+1)/2 + n if all do",
                false => "2n to 3n-1 messages for each process that calls",
            },
            formula: self.has_flag.then(|| {
                Formula::new(|n, load| match load {
                    Load::Light => Fit::Exactly.to("3n-1", 3.0 * n - 1.0),
                    Load::Heavy => Fit::Exactly.to("n(n+1)/2 + n", n * (n + 1.0) / 2.0 + n),
                })
            }),
            ..Profile::default()
        }
    }
}
