//! A viewer's own copy of the screen.

use std::future;
use std::sync::Arc;
use std::time::Instant;

use ratatui::layout::Rect;
use tokio::time::sleep_until;

use super::display::Picture;
use super::throttle::Throttle;
use crate::tui::{Event, Guest, Reaction};

pub struct PrivateCopy {
    pub guest: Guest,
    /// Until the guest changes.
    picture: Option<Arc<Picture>>,
    next_frame: Option<Instant>,
}

impl PrivateCopy {
    pub fn new(guest: Guest) -> Box<PrivateCopy> {
        Box::new(PrivateCopy { guest, picture: None, next_frame: None })
    }

    pub fn change<T>(&mut self, throttle: &mut Throttle, change: impl FnOnce(&mut Guest, Instant) -> T) -> T {
        let result = throttle.work_apart(|| change(&mut self.guest, Instant::now()));
        (self.picture, self.next_frame) = (None, self.guest.next_frame(Instant::now()));
        result
    }

    pub fn handle(&mut self, event: Event, throttle: &mut Throttle) -> Reaction {
        self.change(throttle, |guest, now| guest.handle(event, now))
    }

    pub fn picture(&mut self, area: Rect, throttle: &mut Throttle) -> Arc<Picture> {
        self.picture.take_if(|picture| picture.area() != area);
        let paint = || throttle.work_apart(|| Picture::new(area, |cells| self.guest.paint(cells, Instant::now())));
        self.picture.get_or_insert_with(paint).clone()
    }

    /// Returns once the run has moved by itself.
    pub async fn await_change(&mut self, throttle: &mut Throttle) {
        match self.next_frame {
            Some(moment) => sleep_until(moment.into()).await,
            None => future::pending().await,
        }
        self.change(throttle, Guest::tick);
    }
}
