//! A judge follows a run from outside, and says which properties it breaks.

use std::any::Any;
use std::fmt::Debug;
use std::hash::{Hash, Hasher};

use super::{Invocation, Operation, Outcome, Output, Phase, Property, Violation};
use crate::model::words::Mistake;
use crate::model::{Datum, Figure, Id, Mask, Pid, PidSet, Scene};

/// Something that happened, as an outside observer would put it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Fact {
    /// If the process now waits, `after` holds those whose latest such invocation happened before this one.
    Invoked {
        process: Pid,
        invocation: Invocation,
        after: Mask,
    },
    Output {
        process: Pid,
        output: Output,
    },
    Crashed(Pid),
    Recovered(Pid),
    Omits(Pid),
    Betrays(Pid),
    /// A traitor made up this message, or changed more of it than its value. It is a record, as in `Sent`.
    Forged {
        from: Pid,
        message: Datum,
    },
    /// A message was lost, copied or changed, or a time-out did not wait for one.
    Disturbed,
    /// A time-out fired with nothing in flight.
    TimedOut,
    Rest,
    /// These three come only if the problem `sees_internals`. A message is a record of its `kind` and its fields.
    Sent {
        from: Pid,
        to: Pid,
        message: Datum,
    },
    Received {
        from: Pid,
        to: Pid,
        message: Datum,
    },
    /// A handler has ended, and left these variables.
    Handled {
        process: Pid,
        state: Datum,
    },
}

/// It holds no time and as little history as it can, since a search tells states apart by their judges.
pub trait Judge: Results + Key + Debug + Send + Sync {
    /// Adds to `violations` the safety properties that this fact violates.
    fn observe(&mut self, fact: &Fact, violations: &mut Vec<Violation>);

    /// What is owed: the violations that there will be if nothing more happens.
    fn debts(&self) -> Vec<Violation>;

    /// Whether there are `debts`, without putting them into words.
    fn is_owed(&self) -> bool;

    /// Whether another lock-step round could still bring anything.
    fn awaits_round(&self) -> bool {
        self.is_owed()
    }

    /// An estimate of what grows with the run, in the judge and in the processes.
    fn bytes(&self) -> usize {
        0
    }

    /// Why the property is not asked for at this moment, though it may look broken.
    fn excuse(&self, _property: Property) -> Option<String> {
        None
    }

    /// Whether a workload may have the live process invoke the operation now.
    fn is_ready(&self, process: Pid, _operation: &Operation) -> bool {
        self.status(process).phase() == Phase::Idle
    }

    /// The parts that other processes take in the invocation, at the same moment. Each is one of the problem's `notices`.
    fn notices(&self, _process: Pid, _invocation: &Invocation) -> Vec<(Pid, Invocation)> {
        Vec::new()
    }

    /// Why the live process cannot take this invocation now. It has taken `earlier` others, closing ones aside.
    fn refusal(&self, _process: Pid, _invocation: &Invocation, _earlier: u64) -> Option<Mistake> {
        None
    }
}

/// What the processes have come to, for the report and the screen.
pub trait Results {
    fn status(&self, _process: Pid) -> Status {
        Status::Up
    }

    /// Its own fields under `processes.pN` in the report.
    fn fields(&self, _process: Pid) -> Vec<(&'static str, Datum)> {
        Vec::new()
    }

    /// Why a process, named as a lesson names it, may lack that field so far.
    fn absence(&self, _process: &str, _field: &str) -> Option<String> {
        None
    }

    /// Its own columns in the table of processes.
    fn columns(&self, _process: Pid) -> Vec<(&'static str, String)> {
        Vec::new()
    }

    /// What could stand beside the process in a picture, the fullest first. The algorithm may give it a `role`.
    fn captions(&self, _process: Pid, _role: Option<&str>) -> Vec<String> {
        Vec::new()
    }

    /// An illustration of its own. If it has one at all, it has one from the start of the run.
    fn figure(&self, _scene: &Scene) -> Option<Figure> {
        None
    }

    /// A heading of one word, and the line that closes `jeton run`.
    fn summary(&self, _ending: &Ending) -> Option<(&'static str, String)> {
        None
    }

    /// A sentence for a run that has come to rest.
    fn conclusion(&self) -> Option<String> {
        None
    }
}

/// Where a process stands in its problem.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    /// There is nothing to say.
    Up,
    Idle,
    /// With the problem's word for it.
    Waiting(&'static str),
    Holding(&'static str),
    Leading,
    Following(Id),
    Decided,
}

impl Status {
    /// One or two words for it. The algorithm may give the process a `role`.
    pub fn word(self, role: Option<&str>) -> String {
        match self {
            Status::Waiting(word) | Status::Holding(word) => word.to_string(),
            Status::Decided => "decided".to_string(),
            Status::Leading => "leader".to_string(),
            Status::Following(leader) => format!("names {leader}"),
            Status::Idle => role.unwrap_or("idle").to_string(),
            Status::Up => role.unwrap_or("up").to_string(),
        }
    }

    #[inline]
    pub fn phase(self) -> Phase {
        match self {
            Status::Waiting(_) => Phase::Waiting,
            Status::Holding(_) => Phase::Holding,
            _ => Phase::Idle,
        }
    }
}

/// What a summary needs that a judge does not keep.
pub struct Ending<'a> {
    pub live: PidSet,
    /// Only the first [`Ending::MOST_OUTPUTS`] outputs are sure to be here.
    pub outcomes: &'a [Outcome],
    /// How often a process began to hold something.
    pub grants: u64,
}

impl Ending<'_> {
    pub const MOST_OUTPUTS: usize = 16;
}

/// Lets a boxed judge be cloned, compared and hashed. Deriving those three implements it.
pub trait Key: Any {
    fn boxed(&self) -> Box<dyn Judge>;
    fn equals(&self, other: &dyn Any) -> bool;
    fn feed(&self, hasher: &mut dyn Hasher);
}

impl<J: Judge + Clone + Eq + Hash> Key for J {
    fn boxed(&self) -> Box<dyn Judge> {
        Box::new(self.clone())
    }

    fn equals(&self, other: &dyn Any) -> bool {
        other.downcast_ref() == Some(self)
    }

    fn feed(&self, mut hasher: &mut dyn Hasher) {
        self.hash(&mut hasher);
    }
}

impl Clone for Box<dyn Judge> {
    fn clone(&self) -> Self {
        (**self).boxed()
    }
}

impl PartialEq for dyn Judge {
    fn eq(&self, other: &Self) -> bool {
        self.equals(other)
    }
}

/// Without this, `derive(PartialEq)` moves out of a boxed judge.
impl PartialEq<&Self> for Box<dyn Judge> {
    fn eq(&self, other: &&Self) -> bool {
        **self == ***other
    }
}

impl Eq for dyn Judge {}

impl Hash for dyn Judge {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.feed(hasher);
    }
}
