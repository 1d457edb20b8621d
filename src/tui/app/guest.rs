//! The screen for someone who is not this machine's user: it has no disk, and small budgets.

use std::time::Instant;

use crossterm::event::Event;
use ratatui::buffer::Buffer;
use tokio::sync::{Semaphore, SemaphorePermit};

use super::{App, Opening, Overlay, Reaction};
use crate::check::{Limit, Method};
use crate::lesson::{Lesson, Overrides, Source};
use crate::tui::Glyphs;
use crate::tui::keys::Role;
use crate::tui::menu::Choice;
use crate::tui::player::Player;
use crate::tui::surface::Imprint;
use crate::tui::theme::Theme;

const MOST_EVENTS: u64 = 10_000;
/// In all the branches of a run together.
const MOST_CUES: usize = 20_000;
const SEARCH: Method = Method::Exhaustive { threads: Some(1), limit: Limit { states: 200_000, bytes: 32 << 20 } };

/// Guests take turns to search.
static SEARCHES: Semaphore = Semaphore::const_new(2);

pub struct Guest {
    pub(super) app: App,
    search_turn: Option<SemaphorePermit<'static>>,
}

impl Guest {
    pub fn new(lesson: Option<Lesson>, glyphs: Glyphs) -> Guest {
        let opening = lesson.map_or(Opening::Course, |lesson| Opening::Lesson(Box::new(for_guests(lesson))));
        let app = App { search_method: SEARCH, ..App::new(opening, None, Theme::coloured(glyphs)) };
        Guest { app, search_turn: None }
    }

    /// Where that app stands. Only its lesson and its actions are copied.
    pub(super) fn copy(original: &App, role: Role) -> Result<Guest, &'static str> {
        let mut guest = Guest::new(None, original.theme.glyphs);
        guest.app.role = role;
        if let Some(player) = &original.player {
            if player.timeline.engine().tally().events >= MOST_EVENTS || is_overgrown(player) {
                return Err("This run is too long for a viewer to have a copy.");
            }
            guest.app.player = Some(player.retraced(for_guests(player.lesson.clone())));
        }
        Ok(guest)
    }

    /// Whether this is the key that ends a private copy, or gives the controls back.
    pub fn is_given_up(&self, event: &Event) -> bool {
        self.app.class_intent(event).is_some()
    }

    pub fn handle(&mut self, event: Event, now: Instant) -> Reaction {
        if self.app.offers(|choice| matches!(choice, Choice::Search(_))) && self.search_turn.is_none() {
            self.search_turn = SEARCHES.try_acquire().ok();
            if self.search_turn.is_none() {
                self.app.overlay = None;
                self.app.notice = Some("Others are searching: try again in a moment.".to_string());
                return Reaction::Redraw;
            }
        }
        let reaction = self.app.handle(event, now);
        self.keep_to_budget();
        reaction
    }

    pub fn tick(&mut self, now: Instant) {
        self.app.tick(now);
        self.keep_to_budget();
    }

    /// Here, and not at each way of opening a lesson, so that none can miss it.
    fn keep_to_budget(&mut self) {
        if let Some(opened) = self.app.player.as_mut().filter(|player| player.lesson.setup.max_events > MOST_EVENTS) {
            *opened = Player::new(for_guests(opened.lesson.clone()));
        }
        if let Some(player) = self.app.player.as_mut().filter(|player| is_overgrown(player)) {
            *player = Player::new(player.lesson.clone());
            (self.app.overlay, self.app.notice) = (None, Some("Too many branches: the run starts again.".to_string()));
        }
        self.app.parked.iter_mut().for_each(|parked| parked.search = None);
        let search = self.app.player.as_ref().and_then(|player| player.search.as_ref());
        self.search_turn.take_if(|_| search.is_none_or(|search| search.is_finished()));
    }

    pub fn next_frame(&self, now: Instant) -> Option<Instant> {
        self.app.next_frame(now)
    }

    pub fn paint(&mut self, buffer: &mut Buffer, now: Instant) -> Imprint {
        self.app.draw(buffer, now);
        self.app.imprint.clone()
    }
}

fn is_overgrown(player: &Player) -> bool {
    player.timeline.branches().iter().skip(1).map(|branch| branch.plan.len()).sum::<usize>() > MOST_CUES
}

/// With a guest's budget, and no trace of where its file is.
fn for_guests(mut lesson: Lesson) -> Lesson {
    if lesson.source.path.is_some() {
        lesson.source = Source::new("this lesson", &lesson.source.text);
    }
    lesson.apply(Overrides { max_events: Some(MOST_EVENTS), ..Overrides::default() });
    lesson
}

impl App {
    /// Whether a menu with such a choice is open.
    pub(super) fn offers(&self, test: impl Fn(&Choice) -> bool) -> bool {
        matches!(&self.overlay, Some(Overlay::Menu(menu)) if menu.items.iter().any(|item| test(&item.choice)))
    }
}
