//! Attiya, Bar-Noy and Dolev (1995), with many writers: ask a majority for the newest value, then tell a majority.

use crate::model::words::Mistake;
use crate::model::*;
use crate::problems::register::{Event, Input, Register};

/// All but `open` is stored.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct State {
    copy: (Tag, Datum),
    /// Counts its operations, so that an answer to an earlier one is known for what it is.
    number: u64,
    open: Option<Open>,
}

/// A count, and the writer that chose it.
type Tag = (u64, Option<Id>);

/// A read or a write in progress.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Open {
    input: Input,
    phase: Phase,
    /// Those who have answered in this phase, itself included.
    answered: PidSet,
    newest: (Tag, Datum),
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
    let (answered, newest) = (PidSet::from_iter([node.me]), state.copy.clone());
    state.open = Some(Open { input, phase: Phase::Query, answered, newest });
    node.send_to_each(&node.others(), Message::Query { number: state.number });
    node.because(ASK, || "asks the others for their copies".into());
    go_on_with_a_quorum(config, state, node);
}

const ANSWER: Rule = Rule::new("On QUERY", "send REPLY with your copy and its tag.");
fn on_query(state: &State, from: Pid, number: u64, node: &mut Node<Message>) {
    let (tag, value) = state.copy.clone();
    node.because(ANSWER, || format!("answers with its copy, {value}"));
    node.send(from, Message::Reply { number, tag, value });
}

const STORE: Rule = Rule::new("On UPDATE", "store its value if its tag is higher than yours, and send ACK.");
fn on_update(state: &mut State, from: Pid, number: u64, offered: (Tag, Datum), node: &mut Node<Message>) {
    node.send(from, Message::Ack { number });
    if offered.0 <= state.copy.0 {
        return node.because(STORE, || format!("keeps its own {}, whose tag is no lower", state.copy.1));
    }
    node.because(STORE, || format!("stores {}: its tag is higher", offered.1));
    state.copy = offered;
}

const COUNT: Rule = Rule::new("On REPLY or ACK", "note who sent it, and the value with the highest tag.");
fn on_answer(config: &Abd, state: &mut State, from: Pid, answer: Message, node: &mut Node<Message>) {
    let (number, phase, copy) = match answer {
        Message::Reply { number, tag, value } => (number, Phase::Query, (tag, value)),
        Message::Ack { number } | Message::Query { number } | Message::Update { number, .. } => {
            (number, Phase::Update, Default::default())
        }
    };
    let Some(open) = state.open.as_mut().filter(|open| open.phase == phase && number == state.number) else {
        return node.ignore("that phase is over");
    };
    open.answered.insert(from);
    if copy.0 > open.newest.0 {
        open.newest = copy;
    }
    let (count, needed) = (open.answered.len(), config.quorum(phase));
    if count < needed {
        node.because(COUNT, || format!("has {count} of the {needed} answers it needs"));
    }
    go_on_with_a_quorum(config, state, node);
}

const WRITE: Rule =
    Rule::new("On REPLY from a read quorum, in a write", "store your value under a higher tag, and send it in UPDATE.");
const WRITE_BACK: Rule =
    Rule::new("On REPLY from a read quorum, in a read", "store the newest value, and send it in UPDATE.");
const SKIP: Rule = Rule::new("On REPLY from a read quorum, in a read", "return the newest value.");
const RETURN: Rule = Rule::new("On ACK from a write quorum", "return.");
fn go_on_with_a_quorum(config: &Abd, state: &mut State, node: &mut Node<Message>) {
    let Some(open) = state.open.take_if(|open| open.answered.len() >= config.quorum(open.phase)) else { return };
    let (tag, value) = match (open.phase, &open.input) {
        (Phase::Update, _) => {
            node.because(RETURN, || format!("returns: a quorum has {}, or a newer value", open.newest.1));
            return node.respond(open.newest.1);
        }
        (Phase::Query, Input::Read) if !config.write_back => {
            node.because(SKIP, || format!("returns {}, the newest that it saw, and tells nobody", open.newest.1));
            return node.respond(open.newest.1);
        }
        (Phase::Query, Input::Read) => {
            node.because(WRITE_BACK, || format!("writes back {}, the newest that it saw", open.newest.1));
            open.newest
        }
        (Phase::Query, Input::Write(value)) => {
            // Its own copy may have moved on since it asked.
            let tag = (open.newest.0.0.max(state.copy.0.0).saturating_add(1), Some(node.me.id()));
            node.because(WRITE, || format!("writes {value} under {}, above every tag that it saw", shown(tag)));
            (tag, value.clone())
        }
    };
    if tag > state.copy.0 {
        state.copy = (tag, value.clone());
    }
    node.send_to_each(&node.others(), Message::Update { number: state.number, tag, value: value.clone() });
    let answered = PidSet::from_iter([node.me]);
    state.open = Some(Open { input: open.input, phase: Phase::Update, answered, newest: (tag, value) });
    go_on_with_a_quorum(config, state, node);
}

fn shown(tag: Tag) -> String {
    match tag {
        (count, Some(writer)) => format!("({count}, {writer})"),
        (count, None) => format!("({count})"),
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
                Message::Update { number, tag, value } => on_update(state, from, number, (tag, value), node),
                answer => on_answer(self, state, from, answer, node),
            },
            _ => {}
        }
    }

    fn view(&self, state: &State, around: Surroundings) -> View {
        let awaits = state.open.iter().flat_map(|open| {
            let kind = if open.phase == Phase::Query { "REPLY" } else { "ACK" };
            Wait::on_each(kind, &around.roster.iter().filter(|&process| !open.answered.contains(process)).collect())
        });
        let variables = vec![("value", state.copy.1.clone().into()), ("tag", Variable::Text(shown(state.copy.0)))];
        View { awaits: awaits.collect(), variables, ..View::default() }
    }

    fn label(&self, message: &Message) -> String {
        match message {
            Message::Reply { tag, value, .. } | Message::Update { tag, value, .. } => {
                format!("{} {} {}", message.as_ref(), words::shorten(&value.to_string(), 40), shown(*tag))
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
