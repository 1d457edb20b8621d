//! Looking at a run from the seat of one process, which hides all that it cannot know.

use crate::engine::{Envelope, Record, RecordKind};
use crate::model::Pid;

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
}
