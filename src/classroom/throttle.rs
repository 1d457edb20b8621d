//! A viewer's task sleeps in proportion to the work that it causes.

use std::time::{Duration, Instant};

use tokio::task::block_in_place;
use tokio::time::sleep;

/// So one viewer takes at most a quarter of a core.
const REST_PER_WORK: u32 = 3;
/// Less is not worth a timer.
const LEAST_REST: Duration = Duration::from_millis(10);

#[derive(Default)]
pub struct Throttle {
    rest_owed: Duration,
}

impl Throttle {
    pub fn work<T>(&mut self, work: impl FnOnce() -> T) -> T {
        let start = Instant::now();
        let result = work();
        self.rest_owed += start.elapsed() * REST_PER_WORK;
        result
    }

    /// For work that may be long: other viewers move to another thread meanwhile.
    pub fn work_apart<T>(&mut self, work: impl FnOnce() -> T) -> T {
        block_in_place(|| self.work(work))
    }

    pub async fn rest(&mut self) {
        if self.rest_owed >= LEAST_REST {
            sleep(std::mem::take(&mut self.rest_owed)).await;
        }
    }
}
