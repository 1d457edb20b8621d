//! The timers that are running.

use std::collections::BTreeMap;

use crate::model::{Pid, Ticks, Timer, TimerKind};

/// When a timer is due, and its turn among those due together.
type Slot = (Ticks, u64);

#[derive(Clone, Debug)]
pub struct Timers {
    agenda: BTreeMap<Slot, (Pid, Timer)>,
    /// By slot, each with the time that it was set for.
    running: Vec<BTreeMap<Timer, (Slot, Ticks)>>,
    set_so_far: u64,
    periods: usize,
}

impl Timers {
    pub fn new(processes: usize) -> Timers {
        Timers { agenda: BTreeMap::new(), running: vec![BTreeMap::new(); processes], set_so_far: 0, periods: 0 }
    }

    #[inline]
    pub fn next_due(&self) -> Option<(Ticks, Pid, Timer)> {
        self.agenda.first_key_value().map(|(&(due, _), &(process, timer))| (due, process, timer))
    }

    /// A process's timers with their due times, the soonest first.
    pub fn of(&self, process: Pid) -> Vec<(Timer, Ticks)> {
        let mut timers = Vec::from_iter(&self.running[process.slot()]);
        timers.sort_by_key(|&(_, slot)| slot);
        timers.into_iter().map(|(&timer, &((due, _), _))| (timer, due)).collect()
    }

    /// Tells one setting of a timer from the next.
    pub fn turn(&self, process: Pid, timer: Timer) -> Option<u64> {
        self.running[process.slot()].get(&timer).map(|&((_, turn), _)| turn)
    }

    pub fn length(&self, process: Pid, timer: Timer) -> Option<Ticks> {
        self.running[process.slot()].get(&timer).map(|&(_, length)| length)
    }

    #[inline]
    pub fn has_period(&self) -> bool {
        self.periods > 0
    }

    pub fn set(&mut self, process: Pid, timer: Timer, now: Ticks, length: Ticks) {
        let due = now + length;
        self.cancel(process, timer);
        self.set_so_far += 1;
        self.agenda.insert((due, self.set_so_far), (process, timer));
        self.running[process.slot()].insert(timer, ((due, self.set_so_far), length));
        self.periods += usize::from(timer.kind == TimerKind::Period);
    }

    pub fn cancel(&mut self, process: Pid, timer: Timer) {
        if let Some((slot, _)) = self.running[process.slot()].remove(&timer) {
            self.agenda.remove(&slot);
            self.periods -= usize::from(timer.kind == TimerKind::Period);
        }
    }
}
