//! The counts of a run.

use crate::model::Pid;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Counters {
    /// Handler calls.
    pub events: u64,
    pub lost: u64,
    pub copies: u64,
    /// How often a process began to hold something.
    pub grants: u64,
    /// Lines of the log, whether or not they were written.
    pub(crate) records: usize,
    pub(crate) by_kind: Vec<u64>,
    sent_by: Vec<u64>,
    received_by: Vec<u64>,
}

impl Counters {
    pub(crate) fn new(processes: usize) -> Counters {
        Counters { sent_by: vec![0; processes], received_by: vec![0; processes], ..Counters::default() }
    }

    #[inline]
    pub(crate) fn count_send(&mut self, sender: Pid, kind: usize) {
        if kind >= self.by_kind.len() {
            self.by_kind.resize(kind + 1, 0);
        }
        self.by_kind[kind] += 1;
        self.sent_by[sender.slot()] += 1;
    }

    #[inline]
    pub(crate) fn count_receipt(&mut self, recipient: Pid) {
        self.received_by[recipient.slot()] += 1;
    }

    pub fn sent(&self) -> u64 {
        self.by_kind.iter().sum()
    }

    pub fn delivered(&self) -> u64 {
        self.received_by.iter().sum()
    }

    pub fn sent_by(&self, process: Pid) -> u64 {
        self.sent_by[process.slot()]
    }

    pub fn received_by(&self, process: Pid) -> u64 {
        self.received_by[process.slot()]
    }
}
