//! The judges. They see inputs, outputs, faults and rest, and never an algorithm's insides.

mod agreement;
mod broadcast;
mod election;
mod mutex;

use crate::model::{Datum, Id, Mask, Pid, PidSet, Problem, Profile, Property, Resource, Roster};
use agreement::AgreementJudge;
use broadcast::BroadcastJudge;
use election::ElectionJudge;
use mutex::MutexJudge;
pub use mutex::Phase;

/// Something that happened, as an outside observer would put it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Fact {
    /// `after` holds those whose latest request happened before this one.
    Requested {
        process: Pid,
        resource: Resource,
        after: Mask,
    },
    Entered(Pid),
    Left(Pid),
    CalledElection(Pid),
    Named {
        process: Pid,
        leader: Option<Id>,
    },
    Started(Pid),
    Decided {
        process: Pid,
        value: Datum,
    },
    Broadcast {
        process: Pid,
        value: Datum,
    },
    Delivered {
        process: Pid,
        value: Datum,
    },
    Crashed(Pid),
    Recovered(Pid),
    Omits(Pid),
    Betrays(Pid),
    /// A message was lost, copied or changed, or a time-out did not wait for one.
    Disturbed,
    /// A time-out fired with nothing in flight.
    TimedOut,
    Rest,
}

/// A property that does not hold, and a sentence that says how.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Breach {
    pub property: Property,
    pub account: String,
}

/// Holds no time and no history, so that two runs in the same situation have equal judges.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Judge {
    Nothing,
    Mutex(MutexJudge),
    Election(ElectionJudge),
    Agreement(AgreementJudge),
    Broadcast(BroadcastJudge),
}

impl Judge {
    pub fn new(problem: Problem, profile: &Profile, roster: &Roster, down: &PidSet) -> Judge {
        let mut judge = match problem {
            Problem::Clocks => Judge::Nothing,
            Problem::MutualExclusion => Judge::Mutex(MutexJudge::new(roster)),
            Problem::Election => Judge::Election(ElectionJudge::new(&profile.ranking)),
            Problem::Consensus | Problem::Generals | Problem::Commit => {
                Judge::Agreement(AgreementJudge::new(problem, profile, roster))
            }
            Problem::AtomicBroadcast => Judge::Broadcast(BroadcastJudge::new(roster)),
        };
        down.iter().for_each(|process| judge.observe(Fact::Crashed(process), &mut Vec::new()));
        judge
    }

    /// Adds to `breaches` the safety properties that this fact violates.
    pub fn observe(&mut self, fact: Fact, breaches: &mut Vec<Breach>) {
        match self {
            Judge::Nothing => {}
            Judge::Mutex(judge) => judge.observe(fact, breaches),
            Judge::Election(judge) => judge.observe(fact, breaches),
            Judge::Agreement(judge) => judge.observe(fact, breaches),
            Judge::Broadcast(judge) => judge.observe(fact, breaches),
        }
    }

    /// Whether the problem's liveness property is still waiting for something.
    pub fn is_owed(&self) -> bool {
        match self {
            Judge::Nothing => false,
            Judge::Mutex(judge) => judge.is_owed(),
            Judge::Election(judge) => judge.is_owed(),
            Judge::Agreement(judge) => judge.is_owed(),
            Judge::Broadcast(judge) => judge.is_owed(),
        }
    }

    /// What is owed: the breach there will be if it never comes.
    pub fn debt(&self) -> Option<Breach> {
        match self {
            Judge::Nothing => None,
            Judge::Mutex(judge) => judge.debt(),
            Judge::Election(judge) => judge.debt(),
            Judge::Agreement(judge) => judge.debt(),
            Judge::Broadcast(judge) => judge.debt(),
        }
    }

    /// Why the property is not asked for at this moment, though it may look broken.
    pub fn excuse(&self, property: Property) -> Option<String> {
        match self {
            Judge::Election(judge) if property == Property::BestLeader => judge.excuse(),
            _ => None,
        }
    }

    /// `None` unless the problem is mutual exclusion.
    pub fn phase(&self, process: Pid) -> Option<Phase> {
        match self {
            Judge::Mutex(judge) => Some(judge.phase(process)),
            _ => None,
        }
    }

    pub fn anyone_inside(&self) -> bool {
        matches!(self, Judge::Mutex(judge) if judge.anyone_inside())
    }

    /// Whether another round could still bring a decision.
    pub fn awaits_decision(&self) -> bool {
        matches!(self, Judge::Agreement(judge) if judge.awaits_decision())
    }

    pub fn decision(&self, process: Pid) -> Option<&Datum> {
        match self {
            Judge::Agreement(judge) => judge.decision(process),
            _ => None,
        }
    }

    /// `None` unless the problem is atomic broadcast.
    pub fn delivered(&self, process: Pid) -> Option<&[Datum]> {
        match self {
            Judge::Broadcast(judge) => Some(judge.delivered(process)),
            _ => None,
        }
    }

    pub fn leader(&self, process: Pid) -> Option<Id> {
        match self {
            Judge::Election(judge) => judge.leader(process),
            _ => None,
        }
    }
}
