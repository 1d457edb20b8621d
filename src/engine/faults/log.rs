//! What has gone wrong in a run, as far as a diagnosis needs it.

use std::collections::BTreeMap;

use crate::engine::Envelope;
use crate::engine::semantics::health::Loss;
use crate::model::{Pid, Ticks};

/// The latest of each thing that went wrong. Its size does not grow with the run.
#[derive(Clone, Debug, Default)]
pub struct FaultLog {
    pub crashes: BTreeMap<Pid, Crash>,
    /// By sender, recipient and kind.
    pub losses: BTreeMap<(Pid, Pid, usize), (Moment, Loss)>,
    /// By slot, how many mishaps there had been at its latest request. Those before it did not keep it waiting.
    before_request: Vec<u64>,
    count: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Moment {
    /// Its place among the mishaps, from 1.
    number: u64,
    pub time: Ticks,
}

#[derive(Clone, Copy, Debug)]
pub struct Crash {
    pub moment: Moment,
    pub had_token: bool,
}

impl FaultLog {
    pub fn new(processes: usize) -> FaultLog {
        FaultLog { before_request: vec![0; processes], ..FaultLog::default() }
    }

    pub fn note_loss(&mut self, message: &Envelope, loss: Loss, now: Ticks) {
        let moment = self.next_moment(now);
        self.losses.insert((message.key.from, message.key.to, message.body.kind()), (moment, loss));
    }

    pub fn note_crash(&mut self, process: Pid, had_token: bool, now: Ticks) {
        let moment = self.next_moment(now);
        self.crashes.insert(process, Crash { moment, had_token });
    }

    /// Comes before the request's messages are sent.
    pub fn note_request(&mut self, process: Pid) {
        self.before_request[process.slot()] = self.count;
    }

    fn next_moment(&mut self, time: Ticks) -> Moment {
        self.count += 1;
        Moment { number: self.count, time }
    }

    pub fn is_after_request(&self, moment: Moment, process: Pid) -> bool {
        moment.number > self.before_request[process.slot()]
    }
}
