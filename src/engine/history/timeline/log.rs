//! What a branch has written so far. It holds millions of records, so a frame must never have to read them all.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use crate::engine::{Account, Condition, Record, RecordKind, Trace};
use crate::model::{Outcome, Pid, Rule};

/// How many are remembered for sharing.
const MOST_SENTENCES: usize = 4096;
const MOST_RULE_LISTS: usize = 64;

#[derive(Clone, Default)]
pub struct Log {
    /// By position, as far as the branch has been explored.
    marks: Vec<Mark>,
    records: Vec<Record>,
    outcomes: Vec<Outcome>,
    /// By slot, the records that change the condition of that process.
    changes: Vec<Vec<u32>>,
    /// Those seen lately, which equal ones share their memory with.
    sentences: FxHashSet<Arc<str>>,
    rules: Vec<Arc<[Rule]>>,
}

/// How much had been written at a position, and the cue that led there.
/// 32 bits count more than memory can hold.
#[derive(Clone, Copy)]
struct Mark {
    records: u32,
    outcomes: u32,
    cue: Option<u32>,
}

impl Log {
    /// Adds a position.
    pub fn append(&mut self, trace: Trace, cue: Option<usize>) {
        trace.records.into_iter().for_each(|record| self.push(record));
        self.outcomes.extend(trace.outcomes);
        let (records, outcomes) = (self.records.len() as u32, self.outcomes.len() as u32);
        self.marks.push(Mark { records, outcomes, cue: cue.map(|cue| cue as u32) });
    }

    fn push(&mut self, mut record: Record) {
        if let Some(process) = record.process().filter(|_| record.condition().is_some()) {
            self.changes.resize_with(self.changes.len().max(process.slot() + 1), Vec::new);
            self.changes[process.slot()].push(self.records.len() as u32);
        }
        if let RecordKind::Call(call) = &mut record.what {
            self.share(&mut call.reason);
        }
        self.records.push(record);
    }

    fn share(&mut self, Account { rules, sentence, .. }: &mut Account) {
        if self.sentences.len() == MOST_SENTENCES {
            self.sentences.clear();
        }
        match self.sentences.get(sentence) {
            Some(known) => *sentence = known.clone(),
            None => _ = self.sentences.insert(sentence.clone()),
        }
        match self.rules.iter().find(|known| *known == rules) {
            Some(known) => *rules = known.clone(),
            None if self.rules.len() < MOST_RULE_LISTS => self.rules.push(rules.clone()),
            None => {}
        }
    }

    pub fn forget_after(&mut self, position: usize) {
        let Mark { records, outcomes, .. } = self.marks[position];
        self.marks.truncate(position + 1);
        self.records.truncate(records as usize);
        self.outcomes.truncate(outcomes as usize);
        self.changes.iter_mut().for_each(|own| own.truncate(own.partition_point(|&index| index < records)));
    }

    pub fn last_position(&self) -> usize {
        self.marks.len() - 1
    }

    pub fn records(&self, position: usize) -> &[Record] {
        &self.records[..self.marks[position].records as usize]
    }

    pub fn outcomes(&self, position: usize) -> &[Outcome] {
        &self.outcomes[..self.marks[position].outcomes as usize]
    }

    pub fn cue(&self, position: usize) -> Option<usize> {
        self.marks[position].cue.map(|cue| cue as usize)
    }

    pub fn position_of(&self, record: usize) -> usize {
        self.marks.partition_point(|mark| mark.records as usize <= record)
    }

    /// The first position that this cue or a later one led to.
    pub fn start_of(&self, cue: usize) -> usize {
        self.marks.partition_point(|mark| mark.cue.is_none_or(|other| (other as usize) < cue))
    }

    /// Just before that record, if anything has changed it by then.
    pub fn condition(&self, process: Pid, record: usize) -> Option<Condition> {
        let changes = self.changes.get(process.slot())?;
        let last = changes[..changes.partition_point(|&index| (index as usize) < record)].last()?;
        self.records[*last as usize].condition()
    }
}
