//! What one connection shows.

use std::sync::Arc;

use crossterm::event::Event;
use ratatui::layout::Rect;

use super::display::Picture;
use super::private::Private;
use crate::lesson::Lesson;
use crate::tui::{Glyphs, Guest, Reaction};

/// What the server offers.
pub enum Programme {
    /// The course to each connection privately, opened at this lesson.
    SelfStudy(Option<Box<Lesson>>, Glyphs),
}

pub struct Attendee(Box<Private>);

impl Attendee {
    pub async fn arrive(programme: &Programme, _name: &str) -> Attendee {
        let Programme::SelfStudy(lesson, glyphs) = programme;
        Attendee(Private::new(|| Guest::new(lesson.as_deref().cloned(), *glyphs)))
    }

    pub async fn pictures(&mut self, window: Rect) -> Vec<Arc<Picture>> {
        vec![self.0.picture(window)]
    }

    pub async fn handle(&mut self, event: Event, _window: Rect) -> Reaction {
        self.0.handle(event).await
    }

    pub async fn rest(&mut self) {
        self.0.rest().await;
    }

    pub async fn await_change(&mut self) {
        self.0.await_change().await;
    }
}
