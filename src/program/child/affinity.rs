//! Keeps a busy program on the core of the thread that waits for it.
//! They take turns, so a second core gains nothing, and waking it can take longer than the reply.

use std::process::Child;

use rustix::process::Pid;
use rustix::thread::{CpuSet, sched_getaffinity, sched_getcpu, sched_setaffinity};

/// Until then it may be starting threads, which would all inherit the one core.
const WAITS_BEFORE: u64 = 100;
/// Once the system has moved the thread, it is held for this many waits. Where no core is idle, it is seldom moved.
const WAITS_HELD: u64 = 256;

#[derive(Default)]
pub struct Affinity {
    waits: u64,
    held_until: u64,
    /// Where the program was last put.
    core: Option<usize>,
}

/// Gives this thread its cores back when dropped.
pub struct SavedAffinity(CpuSet);

impl Affinity {
    /// Only speed depends on it, so a refusal by the system is ignored.
    pub fn pin(&mut self, program: &Child) -> Option<SavedAffinity> {
        self.waits += 1;
        if self.waits <= WAITS_BEFORE {
            return None;
        }
        let core = sched_getcpu();
        if self.core.replace(core) != Some(core) {
            self.held_until = self.waits + WAITS_HELD;
            sched_setaffinity(Some(Pid::from_child(program)), &only(core)).ok()?;
        }
        if self.waits > self.held_until {
            return None;
        }
        let saved = SavedAffinity(sched_getaffinity(None).ok()?);
        sched_setaffinity(None, &only(core)).ok().map(|()| saved)
    }
}

impl Drop for SavedAffinity {
    fn drop(&mut self) {
        _ = sched_setaffinity(None, &self.0);
    }
}

/// Where there is one worker for each core, keeps this thread and all that it starts on the core of its number.
/// The system would otherwise often put two workers' programs on one core, and leave another idle.
pub fn keep_to_own_core(worker: usize, workers: usize) {
    let allowed = sched_getaffinity(None).unwrap_or_default();
    let cores = Vec::from_iter((0..CpuSet::MAX_CPU).filter(|&core| allowed.is_set(core)));
    if cores.len() == workers {
        _ = sched_setaffinity(None, &only(cores[worker]));
    }
}

fn only(core: usize) -> CpuSet {
    let mut cores = CpuSet::new();
    cores.set(core);
    cores
}
