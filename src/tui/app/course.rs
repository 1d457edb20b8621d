//! Going from the catalogue to a lesson and on to the next, and keeping the student's progress.

use super::{App, Overlay};
use crate::compare::Comparison;
use crate::course::{Paper, Summary};
use crate::lesson::library::practice::{self, Kind};
use crate::lesson::{Diagnostic, Lesson};
use crate::tui::catalogue::{self, Content};
use crate::tui::input::{Key, KeyCode, Role};
use crate::tui::overlays::Purpose;
use crate::tui::player::Player;

/// What a page holds on a screen of 80 columns.
pub(super) const PAGE_WIDTH: usize = 76;
const COMPARED_SIZES: &str = "3,4,8,12,16";

impl App {
    pub(super) fn open_chosen(&mut self) {
        match self.catalogue.chosen().cloned() {
            Some(Content::Lesson(lesson)) => self.resume(*lesson),
            Some(Content::File(path, _)) => {
                self.open(&path);
                let opened = self.player.as_ref().map(|player| player.lesson.clone());
                if let Some(lesson) = opened {
                    self.catalogue.renew(lesson.clone());
                    self.resume(lesson);
                }
            }
            Some(Content::Practice(kind)) => self.practise(kind, &catalogue::next_seed(kind, &self.progress)),
            Some(Content::Review) => self.begin_review(),
            Some(Content::Summary) => self.show_summary(Summary::of_course()),
            Some(Content::Glossary) => self.ask(Purpose::Explain, String::new()),
            Some(Content::Comparison(specs)) => {
                let sizes = COMPARED_SIZES.parse().expect("these sizes are in range");
                match Comparison::of(&specs, &sizes, None) {
                    Ok(costs) => self.show_page("Measured costs", costs.lines(PAGE_WIDTH), true),
                    Err(mistake) => self.show_mistake(&mistake),
                }
            }
            None => {}
        }
    }

    /// A lesson opens where it was left, except in front of a class.
    pub(super) fn resume(&mut self, lesson: Lesson) {
        let bookmark =
            self.progress.bookmark(&catalogue::progress_key(&lesson)).filter(|_| self.role != Role::Presenter);
        self.notice = bookmark.map(|_| "This is where you left it. Home goes to its start.".to_string());
        self.player = Some(match bookmark {
            Some(bookmark) => Player::resumed(lesson, bookmark),
            None => Player::new(lesson),
        });
    }

    pub(super) fn practise(&mut self, kind: Kind, seed: &str) {
        match Paper::of_kind(kind, seed) {
            Ok(paper) => self.sit_paper(paper),
            Err(mistake) => self.show_mistake(&mistake),
        }
    }

    fn show_summary(&mut self, summary: Result<Summary, Diagnostic>) {
        match summary {
            Ok(summary) => self.show_page("Summary", summary.lines(PAGE_WIDTH), true),
            Err(mistake) => self.show_mistake(&mistake),
        }
    }

    /// Returns whether it is one of the catalogue's own keys.
    pub(super) fn on_catalogue_key(&mut self, key: Key) -> bool {
        let KeyCode::Char(letter) = key.code else { return false };
        match letter.to_ascii_lowercase() {
            'r' => self.begin_review(),
            'p' if self.catalogue.is_built_in() => self.catalogue.toggle_short_path(&self.progress),
            's' if self.catalogue.is_built_in() => {
                self.show_summary(Summary::of_chapter(self.catalogue.chapter()).or_else(|_| Summary::of_course()))
            }
            _ => return false,
        }
        true
    }

    pub(super) fn show_text(&mut self, title: &'static str, text: &str) {
        self.show_page(title, textwrap::wrap(text, PAGE_WIDTH).into_iter().map(String::from).collect(), false);
    }

    /// A class sees the page only if it is public.
    pub(super) fn show_page(&mut self, title: &'static str, lines: Vec<String>, is_public: bool) {
        self.cover_with(Overlay::Page { title, lines, scroll: 0, is_public });
    }

    pub(super) fn leave_for_catalogue(&mut self) {
        let Some(mut player) = self.player.take() else { return };
        self.catalogue.point_at(&player.lesson);
        player.playback.pause();
        self.parked = Some(player);
    }

    /// After a sheet comes another of its kind. After the last lesson comes the catalogue.
    pub(super) fn open_next(&mut self) {
        let Some(lesson) = self.player.as_ref().map(|player| player.lesson.clone()) else { return };
        self.leave_for_catalogue();
        if let Some(Ok((kind, seed))) = practice::parse_id(&lesson.source.name) {
            self.practise(kind, &practice::seed_after(seed.unwrap_or_default()));
        } else if let Some(next) = self.catalogue.after(&lesson) {
            self.catalogue.cursor = next;
            self.open_chosen();
        }
    }

    /// What `n` leads to, once the lesson on screen has ended.
    pub(super) fn next_title(&self) -> Option<String> {
        let player = self.player.as_ref().filter(|player| player.achievement().is_some())?;
        match practice::parse_id(&player.lesson.source.name) {
            Some(_) => Some("another sheet".to_string()),
            None => Some(format!("next: {}", self.catalogue.title(self.catalogue.after(&player.lesson)?))),
        }
    }

    pub(super) fn note_progress(&mut self) {
        let Some(player) = &self.player else { return };
        let key = catalogue::progress_key(&player.lesson);
        let bookmark =
            player.study.bookmark(&player.timeline, &player.lesson).filter(|_| practice::parse_id(&key).is_none());
        let has_moved = bookmark.is_some_and(|bookmark| self.progress.note_bookmark(&key, bookmark));
        if player.achievement().is_some_and(|achievement| self.progress.note(&key, achievement)) || has_moved {
            self.sync_progress();
        }
    }

    pub(super) fn sync_progress(&mut self) {
        if let Some(trouble) = self.disk.as_mut().and_then(|disk| disk.sync(&mut self.progress)) {
            self.show_text("Your progress", &format!("Note: {trouble}."));
        }
    }
}
