//! Attiya, Bar-Noy and Dolev (1995), with many writers: ask a majority for the newest value, then tell a majority.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::model::words::Mistake;
use crate::model::*;
use crate::problems::register::{Event, Input, Register};

/// All but `open` is stored.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct State {
    copy: Version,
    /// Counts its operations, so that an answer to an earlier one is known for what it is.
    number: u64,
    open: Option<Open>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
struct Version {
    tag: Tag,
    value: Datum,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Tag {
    count: u64,
    writer: Option<Id>,
}

/// A read or a write in progress.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Open {
    input: Input,
    phase: Phase,
    /// Those who have answered in this phase, itself included.
    answered: PidSet,
    newest: Version,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Phase {
    Query,
    Update,
}

messages! {
    Query { number: u64 },
    Reply { number: u64, tag: Tag, value: Datum },
    Update { number: u64, tag: Tag, value: Datum },
    Ack { number: u64 },
}

const ASK: Rule = Rule::new("To read or write", "send QUERY to the others, and count your own copy as a REPLY.");
fn on_operation(config: &Abd, state: &mut State, input: Input, node: &mut Node<Message>) {
    state.number += 1;
    state.open = Some(Open { input, phase: Phase::Query, answered: PidSet::default(), newest: Version::default() });
    node.send_to_each(&node.others(), Message::Query { number: state.number });
    node.because(ASK, || "asks the others for their copies".into());
    on_reply(config, state, node.me, state.copy.clone(), node);
}

const ANSWER: Rule = Rule::new("On QUERY", "send REPLY with your copy and its tag.");
fn on_query(state: &State, from: Pid, number: u64, node: &mut Node<Message>) {
    let Version { tag, value } = state.copy.clone();
    node.because(ANSWER, || format!("answers with its copy: {value}, under {tag}"));
    node.send(from, Message::Reply { number, tag, value });
}

const WRITE: Rule =
    Rule::new("On REPLY from a read quorum, in a write", "store your value under a higher tag, and send it in UPDATE.");
const WRITE_BACK: Rule =
    Rule::new("On REPLY from a read quorum, in a read", "store the newest value, and send it in UPDATE.");
const SKIP: Rule = Rule::new("On REPLY from a read quorum, in a read", "return the newest value.");
fn on_reply(config: &Abd, state: &mut State, from: Pid, theirs: Version, node: &mut Node<Message>) {
    state.open.iter_mut().for_each(|open| open.newest.keep_newer(&theirs));
    let Some(Open { input, newest, .. }) = count_answer(config, state, from, node) else { return };
    match &input {
        Input::Write(value) => {
            // Its own copy may have moved on since it asked.
            let highest = newest.tag.max(state.copy.tag);
            let tag = Tag { count: highest.count.saturating_add(1), writer: Some(node.me.id()) };
            node.because(WRITE, || format!("writes {value} under {tag}, above every tag that it saw"));
            update(config, state, input.clone(), Version { tag, value: value.clone() }, node);
        }
        Input::Read if config.write_back => {
            node.because(WRITE_BACK, || format!("writes back {}, the newest that it saw", newest.value));
            update(config, state, input, newest, node);
        }
        Input::Read => {
            node.because(SKIP, || format!("returns {}, the newest that it saw, and tells nobody", newest.value));
            node.respond(newest.value);
        }
    }
}

fn update(config: &Abd, state: &mut State, input: Input, newest: Version, node: &mut Node<Message>) {
    state.copy.keep_newer(&newest);
    let Version { tag, value } = newest.clone();
    node.send_to_each(&node.others(), Message::Update { number: state.number, tag, value });
    state.open = Some(Open { input, phase: Phase::Update, answered: PidSet::default(), newest });
    on_ack(config, state, node.me, node);
}

const STORE: Rule = Rule::new("On UPDATE", "store its value if its tag is higher than yours, and send ACK.");
fn on_update(state: &mut State, from: Pid, number: u64, theirs: Version, node: &mut Node<Message>) {
    node.because(STORE, || match theirs.tag > state.copy.tag {
        true => format!("stores {}: its tag, {}, is higher", theirs.value, theirs.tag),
        false => format!("keeps its own {}, whose tag is no lower", state.copy.value),
    });
    state.copy.keep_newer(&theirs);
    node.send(from, Message::Ack { number });
}

const RETURN: Rule = Rule::new("On ACK from a write quorum", "return.");
fn on_ack(config: &Abd, state: &mut State, from: Pid, node: &mut Node<Message>) {
    let Some(Open { newest, .. }) = count_answer(config, state, from, node) else { return };
    node.because(RETURN, || format!("returns {}: a quorum has it, or a newer value", newest.value));
    node.respond(newest.value);
}

const COUNT: Rule = Rule::new("On REPLY or ACK", "note who sent it, and the value with the highest tag.");
/// Ends the phase, and returns it, once a quorum has answered.
fn count_answer(config: &Abd, state: &mut State, from: Pid, node: &mut Node<Message>) -> Option<Open> {
    let open = state.open.as_mut()?;
    open.answered.insert(from);
    let (count, needed) = (open.answered.len(), config.quorum(open.phase));
    if count < needed && from != node.me {
        node.because(COUNT, || format!("has {count} of the {needed} answers it needs"));
    }
    state.open.take_if(|_| count >= needed)
}

impl State {
    fn is_in(&self, phase: Phase, number: u64) -> bool {
        number == self.number && self.open.as_ref().is_some_and(|open| open.phase == phase)
    }
}

impl Version {
    fn keep_newer(&mut self, other: &Version) {
        if other.tag > self.tag {
            self.clone_from(other);
        }
    }
}

impl fmt::Display for Tag {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.writer {
            Some(writer) => write!(f, "({}, {writer})", self.count),
            None => write!(f, "({})", self.count),
        }
    }
}

impl Abd {
    fn quorum(&self, phase: Phase) -> usize {
        let given = if phase == Phase::Query { self.read_quorum } else { self.write_quorum };
        given.unwrap_or(self.processes / 2 + 1)
    }
}

impl Algorithm for Abd {
    type Input = Input;
    type State = State;
    type Message = Message;

    fn stored(&self, before: &State, _: Surroundings) -> State {
        State { open: None, ..before.clone() }
    }

    fn handle(&self, state: &mut State, event: Event<Message>, node: &mut Node<Message>) {
        match event {
            Event::Input(input) => on_operation(self, state, input, node),
            Event::Message { from, message } => match message {
                Message::Query { number } => on_query(state, from, number, node),
                Message::Update { number, tag, value } => on_update(state, from, number, Version { tag, value }, node),
                Message::Reply { number, tag, value } if state.is_in(Phase::Query, number) => {
                    on_reply(self, state, from, Version { tag, value }, node)
                }
                Message::Ack { number } if state.is_in(Phase::Update, number) => on_ack(self, state, from, node),
                Message::Reply { .. } | Message::Ack { .. } => node.ignore("that phase is over"),
            },
            _ => {}
        }
    }

    fn view(&self, state: &State, around: Surroundings) -> View {
        let awaits = state.open.iter().flat_map(|open| {
            let kind = if open.phase == Phase::Query { "REPLY" } else { "ACK" };
            Wait::on_each(kind, &around.roster.iter().filter(|&process| !open.answered.contains(process)).collect())
        });
        let variables =
            vec![("value", state.copy.value.clone().into()), ("tag", Variable::Text(state.copy.tag.to_string()))];
        View { awaits: awaits.collect(), variables, ..View::default() }
    }

    fn label(&self, message: &Message) -> String {
        match message {
            Message::Reply { value, .. } | Message::Update { value, .. } => {
                format!("{} {}", message.as_ref(), words::shorten(&value.to_string(), 40))
            }
            _ => message.as_ref().to_string(),
        }
    }
}

options! {
    pub struct Abd {
        /// how many copies a query awaits, its own included; by default a majority
        read_quorum: Option<usize> = Count { least: 1, most: MAX_PROCESSES as u64, default: None },
        /// how many must store an update, its sender included; by default a majority
        write_quorum: Option<usize> = Count { least: 1, most: MAX_PROCESSES as u64, default: None },
        /// whether a read stores what it saw at a quorum before it returns
        write_back: bool = Flag { default: true },
    }
    derived from setting {
        processes: usize = setting.roster.len(),
    }
}

impl BuiltIn for Abd {
    type Problem = Register;
    const ID: &str = "abd";
    const NAME: &str = "ABD";
    const SUMMARY: &str = "A shared register on majorities: ask one for the newest value, then tell one.";
    const ASSUMES: &str = "Any delays, and a majority stays alive. No message is lost.";
    const SOURCE: &str = "Attiya, Bar-Noy and Dolev, Sharing memory robustly in message-passing systems (1995); Lynch and Shvartsman (1997) for many writers";

    fn problem(&self) -> Register {
        Register
    }

    fn check(&self, _: &Setting) -> Result<(), BadOption> {
        for (option, phase) in [("read-quorum", Phase::Query), ("write-quorum", Phase::Update)] {
            if self.quorum(phase) > self.processes {
                let remedy = format!("give at most {}, the number of processes", self.processes);
                return Err(BadOption::Named(option, Mistake::new("no quorum can be that large", remedy)));
            }
        }
        Ok(())
    }

    fn profile(&self) -> Profile {
        let (read, write, all) = (self.quorum(Phase::Query), self.quorum(Phase::Update), self.processes);
        Profile {
            rules: vec![ASK, ANSWER, COUNT, WRITE, if self.write_back { WRITE_BACK } else { SKIP }, STORE, RETURN],
            cost: match self.write_back {
                true => "4(n-1) messages per operation",
                false => "4(n-1) messages per write, and 2(n-1) per read",
            },
            formula: self.write_back.then(|| Formula::new(|n, _| Fit::Exactly.to("4(n-1)", 4.0 * (n - 1.0)))),
            warning: (read + write <= all)
                .then(|| format!("among {all} processes, quorums of {read} and {write} need not meet")),
            ..Profile::default()
        }
    }
}
