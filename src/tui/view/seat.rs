//! Looking at a run from the seat of one process, which hides all that it cannot know.

use crate::engine::{Action, Command, Engine, Envelope, Record, RecordKind, Selector};
use crate::model::Pid;
use crate::model::words::Mistake;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Seat {
    /// Sees everything.
    Above,
    Of(Pid),
}

impl From<Option<Pid>> for Seat {
    fn from(process: Option<Pid>) -> Seat {
        process.map_or(Seat::Above, Seat::Of)
    }
}

impl Seat {
    pub fn process(self) -> Option<Pid> {
        match self {
            Seat::Above => None,
            Seat::Of(process) => Some(process),
        }
    }

    /// Whether faults and the judges' verdicts are in sight.
    pub fn sees_all(self) -> bool {
        self == Seat::Above
    }

    pub fn sees_into(self, process: Pid) -> bool {
        self.process().is_none_or(|own| own == process)
    }

    /// A process is told of no loss and no fault, even of one that touches it.
    pub fn sees(self, record: &Record) -> bool {
        match &record.what {
            RecordKind::Call(call) => self.sees_into(call.process),
            RecordKind::Crash(process) | RecordKind::Aside(process, _) => self.sees_into(*process),
            _ => self.sees_all(),
        }
    }

    /// A process learns of a message to it only when it arrives.
    pub fn sees_in_flight(self, message: &Envelope) -> bool {
        self.sees_into(message.key.from)
    }

    /// Whether it may be told that the action was taken.
    pub fn hears_of(self, action: &Action) -> bool {
        match Subject::of(action) {
            Subject::Process(process) => self.sees_into(process),
            Subject::Message(_) | Subject::Links => self.sees_all(),
            Subject::Time => true,
        }
    }

    /// Refuses, always in the same words, a command whose success or failure would tell of what is out of sight.
    pub fn permit(self, command: &Command, engine: &Engine) -> Result<(), Mistake> {
        let is_in_sight = match Subject::of(&command.action) {
            Subject::Process(process) => self.sees_into(process),
            Subject::Message(message) => {
                command.at.is_none() && message.find(engine).is_ok_and(|key| self.sees_into(key.from))
            }
            Subject::Links | Subject::Time => true,
        };
        match self {
            Seat::Of(own) if !is_in_sight => Err(Mistake::new(
                format!("from {own}'s seat, you can act only on {own} and on the messages that it has in flight"),
                "h shows everything again",
            )),
            _ => Ok(()),
        }
    }
}

/// What an action is done to.
enum Subject<'a> {
    Process(Pid),
    Message(&'a Selector),
    Links,
    Time,
}

impl Subject<'_> {
    fn of(action: &Action) -> Subject<'_> {
        use Action::*;
        match action {
            Invoke(process, _) | Tell(process, _) | Event(process) | Timeout(process, _) | Choose(process, _) => {
                Subject::Process(*process)
            }
            Crash { process, .. } | Recover(process) | Omit { process, .. } | Suspect(process, _) => {
                Subject::Process(*process)
            }
            Traitor(process, _) | Forge { from: process, .. } => Subject::Process(*process),
            Deliver(message) | Delay(message, _) | Drop(message) | Duplicate(message) | Miss(_, message) => {
                Subject::Message(message)
            }
            Corrupt { message, .. } | Lie { message, .. } => Subject::Message(message),
            Partition(_) | Cut(..) | Heal => Subject::Links,
            Step(_) | Wait(_) | Round | Settle(_) | Loop => Subject::Time,
        }
    }
}
