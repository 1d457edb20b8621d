//! Taking the answer to the question that is open.

use std::time::Instant;

use super::App;
use crate::course::{Item, Judgement};
use crate::tui::canvas::Pane;
use crate::tui::input::{Intent, Key, KeyCode, line};

impl App {
    pub fn open_question(&self) -> Option<&Item> {
        self.player.as_ref()?.open_question()
    }

    /// Answers the open question, if there is one. After a right answer or the last try, the run goes on.
    pub fn give_answer(&mut self, typed: &str, now: Instant) -> Option<Judgement> {
        let (item, player) = (self.open_question()?.clone(), self.player.as_mut()?);
        let (is_first, judgement) = (player.study.reply(item.scene).is_none(), player.study.answer(&item, typed));
        if let Judgement::Unreadable(mistake) = &judgement {
            self.notice = Some(mistake.to_string());
            return Some(judgement);
        }
        if player.open_question().is_none() {
            self.notice = player.perform(Intent::Continue, &self.frame_info, now).map(str::to_string);
        }
        if is_first {
            let lesson = player.lesson.clone();
            self.note_answer(&lesson, &item, typed);
        }
        Some(judgement)
    }

    /// Returns whether the key was for the question. On an empty line, keys that start no answer keep their meaning.
    pub(super) fn on_question_key(&mut self, key: Key, now: Instant) -> bool {
        let (Some(item), Some(player)) = (self.open_question().cloned(), &mut self.player) else { return false };
        let study = &mut player.study;
        let typed = study.entry.value().trim().to_string();
        let is_selecting = player.settings.selection.is_some_and(|selection| selection.has_menu());
        let choosing = (player.settings.focus != Pane::Lesson).then(|| (&item.question, item.choice(&typed)));
        match key.code {
            KeyCode::Enter if is_selecting && typed.is_empty() => return false,
            KeyCode::Enter if study.is_looking_around => study.is_looking_around = false,
            KeyCode::Enter if !typed.is_empty() => _ = self.give_answer(&typed, now),
            KeyCode::Enter | KeyCode::Char(' ') if typed.is_empty() || study.is_looking_around => {
                study.is_looking_around = false;
                self.notice = Some("Type your answer and press enter, or press → to skip the question.".to_string());
            }
            _ if study.is_looking_around => return false,
            KeyCode::Esc => study.is_looking_around = true,
            KeyCode::Char('?' | ':' | '*') if typed.is_empty() => return false,
            _ => return line::edit_answer(&mut study.entry, key, choosing),
        }
        true
    }
}
