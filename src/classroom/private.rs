//! A viewer's own copy of the screen. It works on a thread apart, and rests in proportion.

use std::future;
use std::sync::Arc;
use std::time::{Duration, Instant};

use crossterm::event::Event;
use ratatui::layout::Rect;
use tokio::task::block_in_place;
use tokio::time::{sleep, sleep_until};

use super::display::Picture;
use crate::tui::{Guest, Reaction};

/// So one viewer takes at most a quarter of a core.
const REST_PER_WORK: u32 = 3;
/// Less is not worth a timer.
const LEAST_REST: Duration = Duration::from_millis(10);

pub struct Private {
    pub guest: Guest,
    rest_owed: Duration,
}

impl Private {
    pub fn new(make: impl FnOnce() -> Guest) -> Box<Private> {
        let start = Instant::now();
        let guest = block_in_place(make);
        Box::new(Private { guest, rest_owed: start.elapsed() })
    }

    fn work<T>(&mut self, work: impl FnOnce(&mut Guest, Instant) -> T) -> T {
        let start = Instant::now();
        let result = block_in_place(|| work(&mut self.guest, start));
        self.rest_owed += start.elapsed() * REST_PER_WORK;
        result
    }

    pub async fn rest(&mut self) {
        if self.rest_owed >= LEAST_REST {
            sleep(std::mem::take(&mut self.rest_owed)).await;
        }
    }

    pub async fn handle(&mut self, event: Event) -> Reaction {
        self.rest().await;
        self.work(|guest, now| guest.handle(event, now))
    }

    pub fn picture(&mut self, area: Rect) -> Arc<Picture> {
        self.work(|guest, now| Picture::new(area, |cells| guest.paint(cells, now)))
    }

    /// Returns once the run has moved by itself.
    pub async fn await_change(&mut self) {
        match self.guest.next_frame(Instant::now()) {
            Some(moment) => sleep_until(moment.into()).await,
            None => future::pending().await,
        }
        self.work(Guest::tick);
    }
}
