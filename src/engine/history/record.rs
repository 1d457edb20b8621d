//! What a run leaves behind: the records of its log, and its outputs.

use std::sync::Arc;

use crate::engine::semantics::health::Loss;
use crate::engine::{MessageKey, Setup};
use crate::model::{
    Invocation, Outcome, Output, Phase, Pid, Reason, Round, Rule, Stamp, Ticks, Timer, Variable, Violation,
};

/// A message, as the log tells of it.
#[derive(Clone, Debug, PartialEq)]
pub struct LoggedMessage {
    pub number: u64,
    pub from: Pid,
    pub to: Pid,
    pub label: String,
    /// The index of the record of the event that sent it.
    pub origin: usize,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Trigger {
    Boot,
    Restart,
    Input(Invocation),
    Timeout(Timer),
    Round(Round),
    Local,
    Tell(String),
    Receipt(LoggedMessage),
}

/// A [`Reason`] as the log keeps it: in little room, and shared where it is the same.
#[derive(Clone, Debug, PartialEq)]
pub struct Account {
    pub rules: Arc<[Rule]>,
    pub sentence: Arc<str>,
    pub holding: Option<Box<Variable>>,
}

impl From<Reason> for Account {
    fn from(Reason { rules, sentence, holding }: Reason) -> Account {
        Account { rules: rules.into(), sentence: sentence.into(), holding: holding.map(Box::new) }
    }
}

/// How a process stands, as far as its lane in a diagram shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Condition {
    Up,
    Waiting,
    Inside,
    Down,
}

impl Condition {
    pub fn at_start(process: Pid, setup: &Setup) -> Condition {
        if setup.initial_states[process.slot()].down { Condition::Down } else { Condition::Up }
    }
}

/// One call of a handler.
#[derive(Clone, Debug, PartialEq)]
pub struct Call {
    pub process: Pid,
    pub trigger: Trigger,
    pub lamport: Stamp,
    pub reason: Account,
    pub outputs: Box<[Output]>,
    /// Also true of a traitor, whose decision is not among its outputs.
    pub has_decided: bool,
    pub name: Option<Box<str>>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum RecordKind {
    Call(Call),
    Lost(LoggedMessage, Loss),
    Crash(Pid),
    /// What a program said in a start-up that sent nothing, and so was no event.
    Aside(Pid, String),
    /// Any other fault, with the processes that it touches.
    Fault {
        what: String,
        effect: String,
        touches: Vec<Pid>,
        /// The number of the message that it befalls, if there is one.
        message: Option<u64>,
        /// The message, if a traitor has changed one.
        lie: Option<MessageKey>,
    },
    /// A property breaks. For a run that is stuck, the lines say who waits for whom.
    Violation(Violation, Vec<String>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Record {
    pub time: Ticks,
    pub what: RecordKind,
}

impl RecordKind {
    pub(crate) fn fault(what: String, effect: String, touches: Vec<Pid>) -> RecordKind {
        RecordKind::Fault { what, effect, touches, message: None, lie: None }
    }
}

impl Record {
    /// The message, if this is the record of a lie.
    pub fn lie(&self) -> Option<MessageKey> {
        if let RecordKind::Fault { lie, .. } = self.what { lie } else { None }
    }

    pub fn liar(&self) -> Option<Pid> {
        self.lie().map(|message| message.from)
    }

    pub fn call(&self) -> Option<&Call> {
        match &self.what {
            RecordKind::Call(call) => Some(call),
            _ => None,
        }
    }

    /// The message that arrived or was lost here.
    pub fn message(&self) -> Option<&LoggedMessage> {
        match &self.what {
            RecordKind::Call(Call { trigger: Trigger::Receipt(message), .. }) | RecordKind::Lost(message, _) => {
                Some(message)
            }
            _ => None,
        }
    }

    /// The one process at which it happened. A fault or a violation has none.
    pub fn process(&self) -> Option<Pid> {
        match &self.what {
            RecordKind::Call(call) => Some(call.process),
            RecordKind::Lost(message, _) => Some(message.to),
            RecordKind::Crash(process) | RecordKind::Aside(process, _) => Some(*process),
            RecordKind::Fault { .. } | RecordKind::Violation(..) => None,
        }
    }

    /// The condition that it leaves its process in, if it changes that.
    pub fn condition(&self) -> Option<Condition> {
        match &self.what {
            RecordKind::Crash(_) => Some(Condition::Down),
            RecordKind::Call(call) => call.phase().map(|phase| match phase {
                Phase::Idle => Condition::Up,
                Phase::Waiting => Condition::Waiting,
                Phase::Holding => Condition::Inside,
            }),
            _ => None,
        }
    }

    /// Whether it belongs in a log of that process alone.
    pub fn concerns(&self, process: Pid) -> bool {
        match &self.what {
            RecordKind::Call(call) => call.process == process,
            RecordKind::Lost(message, _) => message.from == process || message.to == process,
            RecordKind::Crash(one) | RecordKind::Aside(one, _) => *one == process,
            RecordKind::Fault { touches, .. } => touches.is_empty() || touches.contains(&process),
            RecordKind::Violation(..) => true,
        }
    }

    /// What happened, in a few words.
    pub fn headline(&self) -> String {
        match &self.what {
            RecordKind::Call(call) => call.headline(),
            RecordKind::Lost(message, _) => format!("{} → {}  {}", message.from, message.to, message.label),
            RecordKind::Crash(process) => format!("{process} crashes"),
            RecordKind::Aside(process, _) => format!("{process} starts"),
            RecordKind::Fault { what, .. } => what.clone(),
            RecordKind::Violation(violation, _) => format!("✗ {}", violation.property.in_words()),
        }
    }

    /// Why, or with what result.
    pub fn explanation(&self) -> String {
        match &self.what {
            RecordKind::Call(call) => call.reason.sentence.to_string(),
            RecordKind::Lost(_, loss) => format!("is lost: {loss}"),
            RecordKind::Crash(_) => "it stops, and nobody is told".to_string(),
            RecordKind::Aside(_, effect) | RecordKind::Fault { effect, .. } => effect.clone(),
            RecordKind::Violation(violation, _) => format!("is violated: {}", violation.account),
        }
    }
}

impl Call {
    /// The phase that it leaves its process in, if it changes that.
    pub fn phase(&self) -> Option<Phase> {
        let invoked = match &self.trigger {
            Trigger::Input(invocation) => invocation.operation.begins,
            Trigger::Restart => Some(Phase::Idle),
            _ => None,
        };
        self.outputs.iter().rev().find_map(|output| output.kind.begins).or(invoked)
    }

    fn headline(&self) -> String {
        let what = match &self.trigger {
            Trigger::Boot => "starts".to_string(),
            Trigger::Restart => "recovers".to_string(),
            Trigger::Input(invocation) => invocation.fill(invocation.operation.in_log),
            Trigger::Round(round @ 2..) if self.has_decided => {
                format!("after round {}", round - 1)
            }
            Trigger::Round(round) => format!("round {round}"),
            Trigger::Timeout(timer) => format!("timer {}", timer.name),
            Trigger::Local => "local event".to_string(),
            Trigger::Tell(recipients) => format!("tells {recipients}"),
            Trigger::Receipt(message) => format!("← {}  {}", message.from, message.label),
        };
        match &self.name {
            Some(name) => format!("{} {what} ({name})", self.process),
            None => format!("{} {what}", self.process),
        }
    }
}

/// What the engine writes and never reads, so the caller may empty it at any time.
#[derive(Clone, Debug, Default)]
pub struct Trace {
    /// Whether to write records. Without them no sentence is ever built.
    pub narrates: bool,
    pub records: Vec<Record>,
    /// Outputs beyond this many are not kept.
    pub most_outcomes: usize,
    pub outcomes: Vec<Outcome>,
}

impl Trace {
    pub fn full() -> Trace {
        Trace { narrates: true, most_outcomes: usize::MAX, ..Trace::default() }
    }

    pub(crate) fn last_call(&mut self) -> Option<&mut Call> {
        self.records.iter_mut().rev().find_map(|record| match &mut record.what {
            RecordKind::Call(call) => Some(call),
            _ => None,
        })
    }
}
