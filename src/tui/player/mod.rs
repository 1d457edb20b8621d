//! A lesson on screen: its timeline, and how the user is looking at it.

mod beside;
pub mod jump;
pub mod playback;
pub mod search;
pub mod status;
pub mod task;
pub mod traitor;

use std::time::Instant;

use itertools::Itertools;
use ratatui::layout::Rect;

pub use jump::PendingMessage;

use super::canvas::{FrameInfo, Needs, Pane, Surface, Target, layout};
use super::input::Intent;
use super::panes::{self, RunView};
use super::view::{Place, Seat, Study, ViewSettings, navigation};
use crate::course::{self, Achievement, Item};
use crate::engine::{Action, Command, Route, Timeline};
use crate::lesson::{Hidden, Lead, Lesson};
use crate::model::words::Mistake;
use jump::Jump;
use playback::Playback;
use search::Search;
use traitor::ManualTraitor;

pub struct Player {
    pub lesson: Lesson,
    pub timeline: Timeline,
    /// The run that the lesson sets beside this one. It follows, and takes no actions from the user.
    second: Option<Timeline>,
    pub settings: ViewSettings,
    /// The view that the lesson last asked for, and the step that named it. The user's keys hold until it changes.
    lesson_view: (Option<usize>, Lead),
    pub playback: Playback,
    /// Whether its file has since been saved with a mistake in it.
    pub is_outdated: bool,
    pub study: Study,
    pub traitor: ManualTraitor,
    pub pending: Option<PendingMessage>,
    pub jump: Option<Jump>,
    pub search: Option<Search>,
}

/// Where a player stands, without the run that led there.
pub struct Bookmark {
    route: Route,
    pub settings: ViewSettings,
    lesson_view: (Option<usize>, Lead),
    hidden: Hidden,
    traitor: ManualTraitor,
    playback: Playback,
}

impl Player {
    pub fn new(lesson: Lesson) -> Player {
        let second = lesson.beside.as_ref().map(|beside| beside.lesson.timeline());
        let settings = ViewSettings { seat: lesson.seat.into(), ..ViewSettings::on(Pane::Network) };
        let playback = Playback::default();
        let (timeline, mut study) = (lesson.timeline(), Study::of(&lesson));
        study.follow(&timeline, &lesson);
        Player {
            timeline,
            study,
            second,
            lesson,
            settings,
            lesson_view: (None, Lead::Network),
            playback,
            is_outdated: false,
            traitor: ManualTraitor::default(),
            pending: None,
            jump: None,
            search: None,
        }
    }

    /// At one question, which then also has the words that set its scene.
    pub fn at_question(lesson: &Lesson, scene: usize, heading: String) -> Player {
        let mut lesson = lesson.clone();
        lesson.challenge = None;
        let say = |step: usize| lesson.steps[step].say.as_deref()?.split(" Press /").next();
        let said = (0..scene).rev().find_map(say).into_iter().chain(say(scene)).join(
            "
",
        );
        lesson.steps[scene].say = Some(said).filter(|said| !said.is_empty());
        let mut player = Player::new(lesson);
        player.study.excerpt = Some(heading);
        player.go_to(scene);
        player
    }

    pub fn resumed(lesson: Lesson, bookmark: &course::Bookmark) -> Player {
        let mut player = Player::new(lesson);
        player.study.recall(bookmark);
        player.go_to(bookmark.step.min(player.lesson.steps.len().saturating_sub(1)));
        player
    }

    /// Stands where another player of the same lesson does, with the same answers.
    pub fn take_over(&mut self, other: Player) {
        self.timeline.seek(other.timeline.position_on(0));
        self.study = other.study;
        let entry = std::mem::take(&mut self.study.entry);
        self.after_moving();
        self.study.entry = entry;
    }

    /// To that step's question if it has one, and otherwise to its end.
    fn go_to(&mut self, scene: usize) {
        let has_arrived = |timeline: &Timeline| {
            Place::of(timeline) == Place::After(scene)
                || navigation::asking_scene(timeline, &self.lesson) == Some(scene)
        };
        while !has_arrived(&self.timeline) && !navigation::is_past_script(&self.timeline) && self.timeline.forward() {}
        self.after_moving();
    }

    /// A new version of the lesson, opened at the same moment and seen in the same way.
    pub fn reloaded(&self, lesson: Lesson) -> Player {
        let mut player = Player::new(lesson);
        player.timeline.seek(self.timeline.position_on(0));
        player.settings = ViewSettings {
            arrangement: self.settings.arrangement,
            lead: self.settings.lead,
            scroll: self.settings.scroll,
            seat: self.settings.seat.process().and_then(|own| player.lesson.setup.roster.find(own.id())).into(),
            ..ViewSettings::on(self.settings.focus)
        };
        (player.playback, player.lesson_view) = (self.playback, self.lesson_view);
        player.playback.pause();
        player.after_moving();
        player
    }

    pub fn bookmark(&self) -> Bookmark {
        Bookmark {
            route: self.timeline.route(),
            settings: self.settings,
            lesson_view: self.lesson_view,
            hidden: self.lesson.hidden.clone(),
            traitor: self.traitor.clone(),
            playback: self.playback,
        }
    }

    /// The same run and all its branches, replayed under another copy of the lesson, which may have other budgets.
    pub fn retraced(bookmark: Bookmark, lesson: Lesson) -> Player {
        let mut player = Player::new(lesson);
        player.timeline.retrace(bookmark.route);
        (player.settings, player.traitor, player.playback) = (bookmark.settings, bookmark.traitor, bookmark.playback);
        (player.lesson_view, player.lesson.hidden) = (bookmark.lesson_view, bookmark.hidden);
        player.playback.pause();
        player.after_moving();
        player
    }

    /// All but its search.
    pub fn duplicate(&self) -> Player {
        Player {
            lesson: self.lesson.clone(),
            timeline: self.timeline.clone(),
            second: self.second.clone(),
            study: self.study.clone(),
            traitor: self.traitor.clone(),
            search: None,
            ..*self
        }
    }

    /// An estimate of the memory that its runs take.
    pub fn bytes(&self) -> usize {
        self.timeline.bytes() + self.second.as_ref().map_or(0, Timeline::bytes)
    }

    /// None in a run that a class shares, where each viewer answers apart.
    pub fn open_question(&self) -> Option<&Item> {
        self.study.open_question(&self.timeline, &self.lesson).filter(|_| !self.study.is_shared)
    }

    pub fn achievement(&self) -> Option<Achievement> {
        self.study.achievement(&self.timeline, &self.lesson)
    }

    pub fn run_view(&self, settings: ViewSettings, progress: f64) -> RunView<'_> {
        RunView::new(&self.lesson, &self.timeline, settings, progress).with(&self.study)
    }

    /// Returns what to tell the user, if the screen will not show it.
    pub fn perform(&mut self, intent: Intent, frame_info: &FrameInfo, now: Instant) -> Option<&'static str> {
        match intent {
            Intent::PlayOrPause if self.playback.is_playing() => self.playback.pause(),
            Intent::PlayOrPause => {
                return (!self.play_beat(now) && self.pending.is_none()).then(|| self.nothing_more());
            }
            Intent::Speed(way) => self.playback.change_speed(way),
            Intent::Hint if self.study.attempt.is_some() => self.study.wants_hint ^= true,
            Intent::Hint => return Some("i is for a challenge. A question gives its hint after a wrong answer."),
            _ if intent.only_looks() => return self.look(intent, frame_info),
            _ => return self.navigate(intent),
        }
        None
    }

    fn nothing_more(&self) -> &'static str {
        match self.timeline.current_branch() {
            _ if self.lesson.challenge.is_some() => "Nothing more will happen unless you act. Backspace starts again.",
            0 if !self.lesson.steps.is_empty() && self.lesson.runner().is_none() => {
                "That is the end: n opens the next lesson, ← goes back, f acts."
            }
            _ => "Nothing more will happen unless you act: f for the menu, ← to go back.",
        }
    }

    /// A command that takes long goes on as a jump.
    pub fn act(&mut self, command: Command) -> Result<(), Mistake> {
        if let Some(challenge) = &self.lesson.challenge {
            let early = || Mistake::new("the challenge has not begun", "press enter until it does");
            self.study.attempt.as_ref().ok_or_else(early).and_then(|_| challenge.permit(&command))?;
        }
        let makes_traitor = matches!(command.action, Action::Traitor(..));
        self.settings.seat.permit(&command, self.timeline.engine())?;
        let cue = self.timeline.plan_action(command)?;
        if makes_traitor {
            self.traitor = ManualTraitor::default();
        }
        self.settings.selection = None;
        self.begin(Jump::Action { cue });
        Ok(())
    }

    /// The branch is replayed as a jump.
    pub fn switch_to(&mut self, branch: usize) {
        let (explored, position) = self.timeline.turn_to(branch);
        self.settings.selection = None;
        self.start_over();
        self.begin(Jump::Replay { explored, position });
    }

    pub fn hide_or_show(&mut self, kind: &str) {
        self.lesson.hidden.toggle(kind);
        self.settings.selection = None;
    }

    /// Starts a branch there that will carry out these commands, and waits before the first.
    pub fn branch_off(&mut self, branch: usize, position: usize, commands: Vec<Command>) {
        if branch != self.timeline.current_branch() {
            self.timeline.switch_to(branch);
        }
        self.timeline.branch_off(position, commands);
        self.sit(Seat::Above);
        self.after_going_back();
    }

    pub fn sit(&mut self, seat: Seat) {
        self.settings.sit(seat);
    }

    fn look(&mut self, intent: Intent, frame_info: &FrameInfo) -> Option<&'static str> {
        self.settings.perform(intent, &self.lesson, &self.timeline, frame_info)
    }

    /// For what follows the run and cannot go back with it.
    fn start_over(&mut self) {
        self.traitor = ManualTraitor::default();
        self.second.iter_mut().for_each(|second| second.seek(0));
    }

    fn after_going_back(&mut self) {
        self.start_over();
        self.after_moving();
    }

    fn after_moving(&mut self) {
        self.study.follow(&self.timeline, &self.lesson);
        while self.catch_up() {}
        self.settings.selection.take_if(|selection| !selection.exists_in(&self.timeline));
        self.settings.scroll = None;
        if let Some(view) =
            navigation::lesson_view(&self.timeline, &self.lesson).filter(|&view| view != self.lesson_view)
        {
            self.settings.follow(self.lesson_view.1, view.1, &self.timeline);
            self.lesson_view = view;
        }
    }

    /// Plays the beats that are due, and returns what to tell the user.
    pub fn tick(&mut self, now: Instant) -> Option<&'static str> {
        while let Some(moment) = self.playback.due(now) {
            self.play_beat(moment);
        }
        self.continue_jump()
    }

    fn is_at_failing_point(&self) -> bool {
        self.lesson.failing_point(&self.timeline).is_some_and(|point| point.position == self.timeline.position())
    }

    /// Stops at a question, at a violation and at the end, and lingers on new text.
    fn play_beat(&mut self, now: Instant) -> bool {
        let before = Place::of(&self.timeline);
        let moved = self.advance(Intent::PlayOrPause);
        self.after_moving();
        let (timeline, place) = (&self.timeline, Place::of(&self.timeline));
        let is_last = timeline.is_over() && timeline.engine().next_time().is_none();
        if !moved
            || is_last
            || self.is_at_failing_point()
            || navigation::is_asking(timeline, &self.lesson)
            || timeline
                .fresh_records()
                .iter()
                .any(|record| navigation::is_violation(record) && self.settings.seat.sees(record))
        {
            self.playback.pause();
        } else {
            let is_new = place.scene().is_some_and(|scene| {
                before.scene() != Some(scene) || (place != before && self.lesson.steps[scene].question.is_some())
            });
            let characters = if is_new {
                panes::narration(&self.run_view(self.settings, 0.0)).iter().map(|(_, text)| text.len()).sum()
            } else {
                0
            };
            self.playback.wait_from(now, characters);
        }
        moved
    }

    pub fn next_frame(&self, now: Instant) -> Option<Instant> {
        let is_moving = self.timeline.next_time() > self.timeline.engine().now();
        self.jump.map(|_| now).or(self.playback.next_frame(now, is_moving))
    }

    /// Draws all but the last row, which is the caller's.
    pub fn draw(&self, settings: ViewSettings, area: Rect, surface: &mut Surface, now: Instant) {
        let run = self.run_view(settings, self.playback.progress(now));
        let [header, body, verdicts] = layout::bands(area, 1);
        status::header(self, header, surface);
        let has_task = task::draw(self, settings, verdicts, surface);
        if let (Some(beside), Some(second)) = (&self.lesson.beside, &self.second) {
            return self.draw_both(&run, beside, second, if has_task { body } else { body.union(verdicts) }, surface);
        }
        if !has_task {
            panes::verdicts::draw(&run, verdicts, surface);
        }
        let theme = surface.theme;
        let rows = |pane, width| panes::rows(pane, &run, width, theme);
        let needs = Needs { lead: settings.lead, focus: settings.focus, is_asking: run.is_asking(), rows: &rows };
        for (pane, area) in layout::arrange(body, settings.arrangement, &needs) {
            surface.mark(area, Target::Pane(pane));
            if layout::has_room(area) {
                panes::draw(pane, &run, area, surface);
            }
        }
    }
}
