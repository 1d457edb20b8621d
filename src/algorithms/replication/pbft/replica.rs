//! What a PBFT replica keeps, and what it sends.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::signature::{Signature, Signed};
use crate::algorithms::replication::log::{Command, Entry, Tag};
use crate::model::*;
use crate::problems::replicated_log::Leadership;

/// All of it is stored. An entry's `term` is a view, and indices count from 1.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct State {
    pub view: u64,
    /// Whether it has left the view before, and still awaits NEW-VIEW.
    pub is_changing: bool,
    /// What it has applied.
    pub log: Vec<Entry>,
    pub submitted: u64,
    /// The requests that it has heard of, and not applied.
    pub waiting: BTreeMap<Tag, Datum>,
    /// By index, what the primary of this view has proposed.
    pub proposals: BTreeMap<usize, Proposal>,
    /// By index, what it was last prepared for, in any view.
    pub prepared: BTreeMap<usize, Entry>,
    /// The latest of each sender, until they have served. A vote may come before its proposal.
    pub votes: BTreeMap<(usize, Phase, Pid), Entry>,
    /// The latest VIEW-CHANGE of each. A primary keeps those that began its view.
    pub reports: BTreeMap<Pid, Signed<Report>>,
    pub basis: Vec<Signed<Report>>,
    /// The highest index that each other replica is known to have applied, or to be prepared for.
    pub reached: BTreeMap<Pid, usize>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Proposal {
    pub entry: Entry,
    /// The votes that it awaits. `None` once it is committed.
    pub phase: Option<Phase>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Phase {
    Prepare,
    Commit,
}

/// What a replica takes along to a new view. Its signature stands for those on the votes that prove it.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Report {
    pub replica: Id,
    pub view: u64,
    pub prepared: Vec<(usize, Entry)>,
}

messages! {
    Request { tag: Tag, value: Datum, signature: Option<Signature> },
    /// With no `tag`, this and the next two are about a blank entry.
    PrePrepare { view: u64, index: usize, tag: Option<Tag>, value: Datum, signature: Option<Signature> },
    Prepare { view: u64, index: usize, tag: Option<Tag>, value: Datum },
    Commit { view: u64, index: usize, tag: Option<Tag>, value: Datum },
    ViewChange { report: Signed<Report> },
    NewView { view: u64, reports: Vec<Signed<Report>> },
    Status { view: u64, changing: bool, applied: usize },
    /// Its signature stands for those on a quorum of COMMIT messages for each entry.
    Proof { log: Signed<Vec<Entry>> },
}

pub const RESEND: Timer = Timer::time_out("resend");
pub const VIEW: Timer = Timer::time_out("view");

#[derive(Clone, Copy)]
pub struct Config {
    pub f: usize,
    pub quorum: usize,
    pub timeout: Ticks,
    pub resend: Ticks,
}

pub fn primary_of(view: u64, roster: &Roster) -> Pid {
    roster.at((view % roster.len() as u64) as usize)
}

pub fn entry(view: u64, tag: Option<Tag>, value: Datum) -> Entry {
    Entry { term: view, command: tag.map(|tag| Command { tag, value }) }
}

impl Phase {
    pub fn message(self, index: usize, entry: &Entry) -> Message {
        let (view, tag, value) = (entry.term, entry.tag(), entry.value());
        match self {
            Phase::Prepare => Message::Prepare { view, index, tag, value },
            Phase::Commit => Message::Commit { view, index, tag, value },
        }
    }
}

impl State {
    pub fn leadership(&self, roster: &Roster) -> Leadership {
        Leadership { term: self.view, leader: (!self.is_changing).then(|| primary_of(self.view, roster)) }
    }

    pub fn is_primary(&self, node: &Node<Message>) -> bool {
        self.leadership(node.roster()).leader == Some(node.me)
    }

    /// The proposals that it has not applied.
    pub fn open(&self) -> impl Iterator<Item = (usize, &Proposal)> + Clone {
        self.proposals.range(self.log.len() + 1..).map(|(&index, proposal)| (index, proposal))
    }

    pub fn has_work(&self) -> bool {
        !self.waiting.is_empty() || self.open().next().is_some()
    }

    /// Whether such a vote comes too late to matter.
    pub fn is_past(&self, view: u64, index: usize, phase: Phase) -> bool {
        let is_over = |proposal: &Proposal| proposal.phase.is_none_or(|awaited| awaited > phase);
        view < self.view || view == self.view && self.proposals.get(&index).is_some_and(is_over)
    }

    pub fn note_reached(&mut self, replica: Pid, index: usize) {
        if index > self.reached.get(&replica).copied().unwrap_or(0) {
            self.reached.insert(replica, index);
        }
    }
}
