//! Going from the catalogue to a lesson and on to the next, and keeping the student's progress.

use super::{App, Overlay};
use crate::compare::Comparison;
use crate::lesson::library::practice;
use crate::lesson::{Diagnostic, Lesson};
use crate::tui::catalogue::{self, Content};
use crate::tui::player::Player;

/// What a page holds on a screen of 80 columns.
const PAGE_WIDTH: usize = 76;
const COMPARED_SIZES: &str = "3,4,8,12,16";

impl App {
    pub(super) fn open_chosen(&mut self) {
        match self.catalogue.chosen().cloned() {
            Some(Content::Lesson(lesson)) => self.player = Some(Player::new(*lesson)),
            Some(Content::File(path, _)) => {
                self.open(&path);
                let opened = self.player.as_ref().map(|player| player.lesson.clone());
                opened.into_iter().for_each(|lesson| self.catalogue.renew(lesson));
            }
            Some(Content::Practice(kind)) => self.start(kind.sheet(&catalogue::next_seed(kind, &self.progress))),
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

    pub(super) fn start(&mut self, lesson: Result<Lesson, Diagnostic>) {
        match lesson {
            Ok(lesson) => self.player = Some(Player::new(lesson)),
            Err(mistake) => self.show_mistake(&mistake),
        }
    }

    pub(super) fn show_text(&mut self, title: &'static str, text: &str) {
        self.show_page(title, textwrap::wrap(text, PAGE_WIDTH).into_iter().map(String::from).collect(), false);
    }

    /// A class sees the page only if it is public.
    fn show_page(&mut self, title: &'static str, lines: Vec<String>, is_public: bool) {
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
            self.start(kind.sheet(&practice::seed_after(seed.unwrap_or_default())));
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
        let Some((player, achievement)) = self.player.as_ref().and_then(|player| Some((player, player.achievement()?)))
        else {
            return;
        };
        if self.progress.note(&catalogue::progress_key(&player.lesson), achievement) {
            self.sync_progress();
        }
    }

    pub(super) fn sync_progress(&mut self) {
        if let Some(trouble) = self.disk.as_mut().and_then(|disk| disk.sync(&mut self.progress)) {
            self.show_text("Your progress", &format!("Note: {trouble}."));
        }
    }
}
