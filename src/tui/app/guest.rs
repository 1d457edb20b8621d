//! The screen for someone who is not this machine's user: it has no disk, and small budgets.

use std::time::Instant;

use crossterm::event::Event;
use ratatui::Terminal;
use ratatui::backend::TestBackend;
use ratatui::buffer::Buffer;
use ratatui::layout::Position;

use super::{App, Opening, Reaction};
use crate::lesson::{Lesson, Overrides, Source};
use crate::tui::Glyphs;
use crate::tui::player::Player;
use crate::tui::theme::Theme;

const MOST_EVENTS: u64 = 10_000;

pub struct Guest(App);

impl Guest {
    pub fn new(lesson: Option<Lesson>, glyphs: Glyphs) -> Guest {
        let opening = lesson.map_or(Opening::Course, |lesson| Opening::Lesson(Box::new(for_guests(lesson))));
        Guest(App::new(opening, None, Theme::coloured(glyphs)))
    }

    pub fn handle(&mut self, event: Event, now: Instant) -> Reaction {
        let reaction = self.0.handle(event, now);
        // Here, and not at each way of opening a lesson, so that none can miss the budget.
        if let Some(opened) = self.0.player.as_mut().filter(|player| player.lesson.setup.max_events > MOST_EVENTS) {
            *opened = Player::new(for_guests(opened.lesson.clone()));
        }
        reaction
    }

    pub fn tick(&mut self, now: Instant) {
        self.0.tick(now);
    }

    pub fn next_frame(&self, now: Instant) -> Option<Instant> {
        self.0.next_frame(now)
    }

    pub fn paint(&mut self, buffer: &mut Buffer, now: Instant) -> Option<Position> {
        let Ok(mut terminal) = Terminal::new(TestBackend::new(buffer.area.width, buffer.area.height));
        self.0.draw(&mut terminal.get_frame(), now);
        std::mem::swap(buffer, terminal.current_buffer_mut());
        self.0.imprint.cursor
    }
}

/// With a guest's budget, and no trace of where its file is.
fn for_guests(mut lesson: Lesson) -> Lesson {
    if lesson.source.path.is_some() {
        lesson.source = Source::new("this lesson", &lesson.source.text);
    }
    lesson.apply(Overrides { max_events: Some(MOST_EVENTS), ..Overrides::default() });
    lesson
}
