//! How much memory a run takes, roughly, and a cap that several runs share.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use crate::engine::{Engine, Envelope};
use crate::model::words::Mistake;

/// An envelope, its place in the agenda and its contents.
const MESSAGE_BYTES: usize = 176;
/// Besides its vector.
const NAMED_EVENT_BYTES: usize = 256;
/// A run this small goes on whatever the others take.
const SMALL_RUN_BYTES: usize = 1 << 20;

impl Engine {
    /// An estimate. The engine keeps room for the most messages that it has ever had in flight.
    pub(crate) fn bytes(&self, most_in_flight: usize) -> usize {
        let processes = self.setup.roster.len();
        processes.pow(2) * size_of::<VecDeque<Envelope>>()
            + most_in_flight * MESSAGE_BYTES
            + self.vectors.bytes()
            + self.named.len() * (NAMED_EVENT_BYTES + processes * size_of::<u32>())
            + self.judge.bytes()
    }
}

/// The memory that the viewers' copies have between them.
#[derive(Debug)]
pub struct Pool {
    capacity: usize,
    used: AtomicUsize,
}

/// One run's part of a pool, which it gives back when dropped.
#[derive(Debug)]
pub struct Share {
    pool: Arc<Pool>,
    held: usize,
}

impl Pool {
    pub fn of_bytes(capacity: usize) -> Arc<Pool> {
        Arc::new(Pool { capacity, used: AtomicUsize::new(0) })
    }

    pub fn has_room_for(&self, run_bytes: usize) -> bool {
        run_bytes <= SMALL_RUN_BYTES || self.used.load(Relaxed) + run_bytes - SMALL_RUN_BYTES <= self.capacity
    }
}

impl Share {
    pub fn of(pool: Arc<Pool>) -> Share {
        Share { pool, held: 0 }
    }

    /// Notes what the run takes now.
    pub(crate) fn resize(&mut self, run_bytes: usize) {
        let wanted = run_bytes.saturating_sub(SMALL_RUN_BYTES);
        // Atomic sums wrap, so this subtracts too.
        self.pool.used.fetch_add(wanted.wrapping_sub(self.held), Relaxed);
        self.held = wanted;
    }

    /// Whether the run may grow.
    pub(crate) fn check(&self) -> Result<(), Mistake> {
        if self.held == 0 || self.pool.used.load(Relaxed) <= self.pool.capacity {
            return Ok(());
        }
        let cause = format!("the viewers' copies have used the {} MiB that they share", self.pool.capacity >> 20);
        Err(Mistake::new(cause, "try again once another viewer has closed theirs"))
    }
}

/// A copy of a run is counted once it moves.
impl Clone for Share {
    fn clone(&self) -> Share {
        Share::of(self.pool.clone())
    }
}

impl Drop for Share {
    fn drop(&mut self) {
        self.resize(0);
    }
}
