//! What a Raft server keeps, and what it sends.

use crate::algorithms::replication::log::{Command, Entry};
use crate::model::*;
use crate::problems::replicated_log::Leadership;

/// All but `role` and `pending` is stored.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct State {
    pub term: u64,
    pub vote: Option<Pid>,
    /// Indices count from 1.
    pub log: Vec<Entry>,
    /// The last index known to be committed. All up to there has been applied.
    pub commit: usize,
    pub submitted: u64,
    pub role: Role,
    /// Its own commands, until it has applied them.
    pub pending: Vec<Command>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    Follower {
        leader: Option<Pid>,
    },
    Candidate {
        votes: PidSet,
    },
    /// By slot.
    Leader {
        followers: Vec<Progress>,
    },
}

/// What a leader knows of one follower's log.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Progress {
    /// The next APPEND has the entries after this index.
    pub previous: usize,
    /// The two logs are known to be equal up to this index.
    pub matched: usize,
}

messages! {
    RequestVote { term: u64, last_index: usize, last_term: u64 },
    Vote { term: u64, granted: bool },
    Append { term: u64, previous: usize, previous_term: u64, entries: Vec<Entry>, commit: usize },
    /// `index` is how far the logs now match or, after a refusal, how far they still may.
    Appended { term: u64, success: bool, index: usize },
    Forward { number: u64, value: Datum },
}

pub const ELECTION: Timer = Timer::drawn("election");
pub const HEARTBEAT: Timer = Timer::period("heartbeat");

choice! {
    /// Which entries a leader commits by counting their copies.
    pub enum CommitRule { CurrentTerm, Any }
}

#[derive(Clone, Copy)]
pub struct Config {
    pub majority: usize,
    pub timeout: Ticks,
    pub heartbeat: Ticks,
    pub commit_rule: CommitRule,
}

impl Default for Role {
    fn default() -> Role {
        Role::Follower { leader: None }
    }
}

impl State {
    pub fn is_leader(&self) -> bool {
        matches!(self.role, Role::Leader { .. })
    }

    pub fn leadership(&self, me: Pid) -> Leadership {
        let leader = match self.role {
            Role::Follower { leader } => leader,
            Role::Candidate { .. } => None,
            Role::Leader { .. } => Some(me),
        };
        Leadership { term: self.term, leader }
    }

    /// The empty start of a log, at index 0, has term 0.
    pub fn term_at(&self, index: usize) -> Option<u64> {
        if index == 0 { Some(0) } else { self.log.get(index - 1).map(|entry| entry.term) }
    }

    /// Its last entry's term and index. The log with the greater pair is the more up to date.
    pub fn last(&self) -> (u64, usize) {
        (self.log.last().map_or(0, |entry| entry.term), self.log.len())
    }
}

impl Message {
    pub fn term(&self) -> Option<u64> {
        match *self {
            Message::RequestVote { term, .. }
            | Message::Vote { term, .. }
            | Message::Append { term, .. }
            | Message::Appended { term, .. } => Some(term),
            Message::Forward { .. } => None,
        }
    }
}
