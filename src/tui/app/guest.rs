//! The screen for someone who is not this machine's user: it has no disk, and small budgets.

use std::time::Instant;

use crossterm::event::Event;
use ratatui::buffer::Buffer;
use tokio::sync::Semaphore;

use super::{App, Opening, Reaction};
use crate::check::{Limit, Method};
use crate::lesson::{Lesson, Overrides, Source};
use crate::tui::Glyphs;
use crate::tui::keys::Role;
use crate::tui::player::{Bookmark, Player};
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
}

/// Where an app stood: its lesson and its actions. Noting that is quick, and replaying it may not be.
pub struct Snapshot {
    pub(super) run: Option<(Bookmark, Lesson)>,
    role: Role,
    glyphs: Glyphs,
}

impl Snapshot {
    pub(super) fn of(original: &App, role: Role) -> Result<Snapshot, &'static str> {
        let player = original.player.as_ref();
        if player.is_some_and(|player| player.timeline.engine().tally().events >= MOST_EVENTS || is_overgrown(player)) {
            return Err("This run is too long for a viewer to have a copy.");
        }
        let run = player.map(|player| (player.bookmark(), player.lesson.clone()));
        Ok(Snapshot { run, role, glyphs: original.theme.glyphs })
    }

    pub fn replay(self) -> Guest {
        let player = self.run.map(|(bookmark, lesson)| Player::retraced(bookmark, for_guests(lesson)));
        Guest { app: App { player, role: self.role, ..Guest::new(None, self.glyphs).app } }
    }
}

impl Guest {
    pub fn new(lesson: Option<Lesson>, glyphs: Glyphs) -> Guest {
        let opening = lesson.map_or(Opening::Course, |lesson| Opening::Lesson(Box::new(for_guests(lesson))));
        let app = App::new(opening, None, Theme::coloured(glyphs));
        Guest { app: App { search_method: SEARCH, search_turns: Some(&SEARCHES), ..app } }
    }

    /// All that someone who stays in one lesson can change.
    pub(super) fn duplicate(&self) -> Guest {
        let App { role, player, overlay, notice, history, theme, .. } = &self.app;
        let app = App {
            role: *role,
            player: player.as_ref().map(Player::duplicate),
            overlay: overlay.clone(),
            notice: notice.clone(),
            history: history.clone(),
            ..Guest::new(None, theme.glyphs).app
        };
        Guest { app }
    }

    /// Whether this is the key that ends a private copy, or gives the controls back.
    pub fn is_given_up(&self, event: &Event) -> bool {
        self.app.class_intent(event).is_some()
    }

    pub fn handle(&mut self, event: Event, now: Instant) -> Reaction {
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
