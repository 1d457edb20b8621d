//! The screen for someone who is not this machine's user: it has no disk, and small budgets.

use std::sync::Arc;
use std::time::Instant;

use ratatui::buffer::Buffer;
use serde::{Deserialize, Serialize};

use super::{App, Opening, Reaction};
use crate::check::{Limit, Method};
use crate::course::{Found, Progress};
use crate::engine::Pool;
use crate::lesson::library::catalogue;
use crate::lesson::{Lesson, Overrides, Source};
use crate::model::words::Mistake;
use crate::tui::canvas::{FrameInfo, Glyphs, Theme};
use crate::tui::crash;
use crate::tui::input::{Event, Role};
use crate::tui::player::search::Permits;
use crate::tui::player::{Bookmark, Player};

const MOST_EVENTS: u64 = 10_000;
/// For all the copies together.
const MOST_BYTES: usize = 256 << 20;
/// In all the branches of a run together.
const MOST_CUES: usize = 20_000;
const SEARCH: Method = Method::Exhaustive { threads: Some(1), limit: Limit { states: 200_000, bytes: 32 << 20 } };

/// Guests take turns to search.
static SEARCHES: Permits = Permits::new(2);

pub struct Guest {
    pub(super) app: App,
    /// `None` for the one who has the controls, whose run stands in for the presenter's.
    pool: Option<Arc<Pool>>,
    /// The panic that has ended its run, if one has.
    pub(super) failure: Option<Mistake>,
    /// What its client has stored, once it has said so and if this release can write it.
    stored: Option<(Progress, Option<String>)>,
}

/// What a browser keeps for a student.
#[derive(Clone, Serialize, Deserialize)]
pub struct Trail {
    /// As a progress file has it.
    progress: String,
    /// The id of the lesson on screen.
    lesson: Option<String>,
}

impl Trail {
    /// Room for the progress of the whole course, several times over.
    pub const MOST_BYTES: usize = 192 << 10;
}

/// Where an app stood: its lesson and its actions. Noting that is quick, and replaying it may not be.
pub struct Snapshot {
    pub(super) run: Option<(Bookmark, Lesson)>,
    role: Role,
    glyphs: Glyphs,
    pool: Option<Arc<Pool>>,
}

impl Snapshot {
    pub(super) fn of(original: &App, role: Role, pool: Option<&Arc<Pool>>) -> Result<Snapshot, &'static str> {
        let player = original.player.as_ref();
        if player
            .is_some_and(|player| player.timeline.engine().counters().events >= MOST_EVENTS || is_overgrown(player))
        {
            return Err("This run is too long for a viewer to have a copy.");
        }
        if player.zip(pool).is_some_and(|(player, pool)| !pool.has_room_for(player.bytes())) {
            return Err("The viewers' copies have no memory left for one of this run.");
        }
        let run = player.map(|player| (player.bookmark(), player.lesson.clone()));
        Ok(Snapshot { run, role, glyphs: original.theme.glyphs, pool: pool.cloned() })
    }

    pub fn replay(self) -> Guest {
        let mut guest = Guest::at_catalogue(self.glyphs, self.pool);
        guest.app.role = self.role;
        guest.contain(|guest| {
            guest.app.player = self.run.map(|(bookmark, lesson)| Player::retraced(bookmark, guest.restrict(lesson)));
        });
        guest
    }
}

impl Guest {
    /// The memory for all the guests of one server.
    pub fn pool() -> Arc<Pool> {
        Pool::of_bytes(MOST_BYTES)
    }

    pub fn new(lesson: Option<&Lesson>, glyphs: Glyphs, pool: Arc<Pool>) -> Guest {
        let mut guest = Guest::at_catalogue(glyphs, Some(pool));
        guest.contain(|guest| guest.app.player = lesson.and_then(|lesson| guest.open(lesson.clone())));
        guest
    }

    fn at_catalogue(glyphs: Glyphs, pool: Option<Arc<Pool>>) -> Guest {
        let app = App::new(Opening::Course, None, Theme::coloured(glyphs));
        Guest {
            app: App { search_method: SEARCH, search_permits: Some(&SEARCHES), ..app },
            pool,
            failure: None,
            stored: None,
        }
    }

    /// `None`, with a notice, if even its start does not fit in the pool.
    fn open(&mut self, lesson: Lesson) -> Option<Player> {
        let player = Player::new(self.restrict(lesson));
        if player.timeline.is_short_of_memory() {
            self.app.notice = Some("The viewers' copies have no memory left for that lesson.".to_string());
            return None;
        }
        Some(player)
    }

    /// With a guest's budgets, and no trace of where its file is.
    fn restrict(&self, mut lesson: Lesson) -> Lesson {
        if lesson.source.path.is_some() {
            lesson.source = Source::new("this lesson", &lesson.source.text);
        }
        lesson.apply(Overrides { max_events: Some(MOST_EVENTS), ..Overrides::default() });
        lesson.pool.clone_from(&self.pool);
        lesson.beside.iter_mut().for_each(|beside| beside.lesson.pool.clone_from(&self.pool));
        lesson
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
            ..Guest::at_catalogue(theme.glyphs, None).app
        };
        Guest { app, pool: self.pool.clone(), failure: None, stored: None }
    }

    /// Whether this is the key that ends a private copy, or gives the controls back.
    pub fn is_given_up(&self, event: &Event) -> bool {
        self.app.class_intent(event).is_some()
    }

    pub fn handle(&mut self, event: Event, now: Instant) -> Reaction {
        self.change(|app| app.handle(event, now)).unwrap_or(Reaction::Redraw)
    }

    /// Takes in what a browser has kept, and goes back to its lesson.
    pub fn resume(&mut self, trail: &Trail) {
        let stored = match Progress::read(&trail.progress) {
            Found::Valid(progress) => progress,
            Found::Damaged => Progress::default(),
            Found::Newer => {
                self.app.notice = Some("Your progress is from a newer Jeton, and is left as it is.".to_string());
                return self.stored = None;
            }
        };
        let mut merged = self.app.progress.clone();
        merged.absorb(&stored);
        if !merged.to_text().is_ok_and(|text| text.len() <= Trail::MOST_BYTES) {
            self.app.notice =
                Some("The progress in this browser is too large to read, and is left as it is.".to_string());
            return self.stored = None;
        }
        let is_first = self.stored.is_none();
        let lesson = catalogue::lessons().iter().find(|(_, lesson)| Some(&lesson.source.name) == trail.lesson.as_ref());
        self.change(|app| {
            app.progress = merged;
            if is_first {
                app.catalogue.cursor = app.catalogue.upcoming(&app.progress).unwrap_or(0);
            }
            lesson.inspect(|(_, lesson)| app.resume(lesson.clone()));
        });
        self.stored = Some((stored, self.stored.take().and_then(|(_, lesson)| lesson)));
    }

    /// `None` unless the browser should store it.
    pub fn fresh_trail(&mut self) -> Option<Trail> {
        let lesson = self
            .app
            .player
            .as_ref()
            .filter(|_| self.app.sitting.is_none())
            .map(|player| player.lesson.source.name.clone());
        let stored = self.stored.as_mut().filter(|stored| (&stored.0, &stored.1) != (&self.app.progress, &lesson))?;
        *stored = (self.app.progress.clone(), lesson.clone());
        Some(Trail { progress: self.app.progress.to_text().ok()?, lesson })
    }

    pub fn tick(&mut self, now: Instant) {
        self.change(|app| app.tick(now));
    }

    fn change<T>(&mut self, change: impl FnOnce(&mut App) -> T) -> Option<T> {
        self.contain(|guest| {
            let result = change(&mut guest.app);
            guest.keep_to_budget();
            result
        })
    }

    /// A panic ends the run, and leaves the guest at the catalogue with a message.
    fn contain<T>(&mut self, work: impl FnOnce(&mut Guest) -> T) -> Option<T> {
        let outcome = crash::contain(|| work(self));
        if let Err(bug) = &outcome {
            (self.app.player, self.app.parked, self.app.sitting, self.failure) = (None, None, None, Some(bug.clone()));
            self.app.show_mistake(&bug.clone().into());
        }
        outcome.ok()
    }

    /// Here, and not at each way of opening a lesson, so that none can miss it.
    fn keep_to_budget(&mut self) {
        if let Some(opened) = self.app.player.take_if(|player| player.lesson.setup.max_events > MOST_EVENTS) {
            self.app.player = self.open(opened.lesson.clone());
            self.app.player.iter_mut().zip([opened]).for_each(|(player, opened)| player.take_over(opened));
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

    pub fn paint(&mut self, buffer: &mut Buffer, now: Instant) -> FrameInfo {
        if self.contain(|guest| guest.app.draw(buffer, now)).is_none() {
            buffer.reset();
            self.app.draw(buffer, now);
        }
        self.app.frame_info.clone()
    }
}

fn is_overgrown(player: &Player) -> bool {
    player.timeline.branches().iter().skip(1).map(|branch| branch.plan.len()).sum::<usize>() > MOST_CUES
}
