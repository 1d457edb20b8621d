//! A viewer's task sleeps in proportion to the work that it causes, and takes only so much input.

use std::time::{Duration, Instant};

use tokio::task::block_in_place;
use tokio::time::{sleep, sleep_until};

/// So one viewer takes at most a quarter of a core.
const REST_PER_WORK: u32 = 3;
/// Less is not worth a timer.
const LEAST_REST: Duration = Duration::from_millis(10);
const INPUT_BYTES_PER_SECOND: usize = 1024;
/// A flood is read this slowly, so that it costs little.
const FLOOD_PAUSE: Duration = Duration::from_millis(50);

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

pub struct Intake {
    /// When the present second began, and the bytes that have come in it.
    second: (Instant, usize),
    paused_until: Option<Instant>,
}

impl Default for Intake {
    fn default() -> Intake {
        Intake { second: (Instant::now(), 0), paused_until: None }
    }
}

impl Intake {
    pub fn admits(&mut self, bytes: usize) -> bool {
        if self.second.0.elapsed() >= Duration::from_secs(1) {
            self.second = (Instant::now(), 0);
        }
        self.second.1 += bytes;
        self.paused_until = (self.second.1 > INPUT_BYTES_PER_SECOND).then(|| Instant::now() + FLOOD_PAUSE);
        self.paused_until.is_none()
    }

    /// Waits if the last input was refused.
    pub async fn pause(&self) {
        if let Some(moment) = self.paused_until {
            sleep_until(moment.into()).await;
        }
    }
}
