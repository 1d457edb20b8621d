//! Menus and prompts: opening them, their keys, and carrying out what is chosen or typed.

use std::time::Instant;

use super::course::PAGE_WIDTH;
use super::{App, Overlay};
use crate::course::glossary;
use crate::engine::Command;
use crate::lesson::write::save::IfExists;
use crate::model::words::Mistake;
use crate::tui::files;
use crate::tui::input::{Intent, Key, KeyCode, keys};
use crate::tui::overlays::{Choice, Menu, Output, Prompt, Purpose, Sources, offers};
use crate::tui::player::Player;

impl App {
    pub(super) fn ask(&mut self, purpose: Purpose, text: String) {
        self.cover_with(Overlay::Prompt(Prompt::new(purpose, text, self.sources())));
    }

    fn sources(&self) -> Sources<'_> {
        let run = self.player.as_ref().map(|player| (player.timeline.engine(), player.settings.seat));
        Sources { run, lesson: self.player.as_ref().map(|player| &player.lesson), disk: self.disk.as_ref() }
    }

    pub(super) fn open_menu(&mut self) {
        let Some(player) = self.player.as_ref().filter(|_| !self.is_in_exam()) else { return };
        let run = player.run_view(player.settings, 0.0);
        self.cover_with(Overlay::Menu(offers::menu(&run, player.settings.selection)));
    }

    pub(super) fn on_menu_key(&mut self, mut menu: Menu, key: KeyCode, now: Instant) {
        match (key, keys::intent(key)) {
            (KeyCode::Esc | KeyCode::Left | KeyCode::Backspace, _) => return self.choose(Choice::Cancel, now),
            (KeyCode::Enter | KeyCode::Right | KeyCode::Char(' '), _) => {
                return self.choose(menu.items.swap_remove(menu.cursor).choice, now);
            }
            (KeyCode::Char(letter), _) => menu.jump_to(letter),
            (_, Some(Intent::Select(way) | Intent::Focus(way))) => {
                menu.cursor = way.cycle(Some(menu.cursor), menu.items.len()).unwrap_or(0)
            }
            _ => {}
        }
        self.overlay = Some(Overlay::Menu(menu));
    }

    pub(super) fn choose(&mut self, choice: Choice, now: Instant) {
        if let Choice::Trust(path, overrides) = choice {
            return self.open_trusted(path, overrides);
        }
        if let Choice::Replace(file) = choice {
            return self.write(file, IfExists::Replace).unwrap_or_else(|mistake| self.show_mistake(&mistake.into()));
        }
        let Some(player) = &mut self.player else { return };
        player.settings.selection.take_if(|selection| selection.has_menu() && !matches!(choice, Choice::Submenu(_)));
        match choice {
            Choice::Act(command) => self.notice = player.act(command).err().map(|mistake| mistake.to_string()),
            Choice::Type(text) => self.ask(Purpose::Act, text),
            Choice::Submenu(menu) => self.overlay = Some(Overlay::Menu(menu)),
            Choice::MenuOf(selection) => {
                player.settings.selection = Some(selection);
                self.open_menu();
            }
            Choice::FilterLog(process) => {
                player.settings.filter = (player.settings.filter != Some(process)).then_some(process)
            }
            Choice::Hide(kind, cursor) => {
                player.hide_or_show(&kind);
                let menu = offers::kinds(&player.lesson, player.timeline.engine());
                self.overlay = Some(Overlay::Menu(Menu { cursor, ..menu }));
            }
            Choice::Sit(seat) => player.sit(seat),
            Choice::Word(pending, wording) => self.word(pending, wording, now),
            Choice::Search(request) => self.begin_search(request),
            Choice::Branch(branch) => player.switch_to(branch),
            Choice::HandOver(viewer) => self.chosen_viewer = Some(viewer),
            Choice::SaveAnswers => self.ask_where_to_save(Output::Answers),
            Choice::OwnSheet(kind) => self.practise(kind, &self.student.clone()),
            Choice::Pose(place) => self.pose(place),
            Choice::HandIn => self.end_sitting(),
            Choice::Replace(_) | Choice::Trust(..) | Choice::Cancel => {}
        }
    }

    pub(super) fn on_prompt_key(&mut self, mut prompt: Prompt, key: Key) {
        match key.code {
            KeyCode::Esc => return,
            KeyCode::Enter if prompt.text().is_empty() => return,
            KeyCode::Enter => match self.submit(prompt.purpose, prompt.text()) {
                Ok(()) => return,
                Err(mistake) => prompt.error = Some(mistake),
            },
            _ => prompt.edit(key, &self.history_in_sight(), self.sources()),
        }
        self.overlay = Some(Overlay::Prompt(prompt));
    }

    /// From a seat, without the actions that it could not hear of.
    fn history_in_sight(&self) -> Vec<String> {
        let is_in_sight = |line: &&String| match &self.player {
            Some(Player { settings, lesson, .. }) if !settings.seat.sees_all() => {
                Command::parse(line, &lesson.setup).is_ok_and(|command| settings.seat.hears_of(&command.action))
            }
            _ => true,
        };
        self.history.iter().filter(is_in_sight).cloned().collect()
    }

    fn submit(&mut self, purpose: Purpose, text: &str) -> Result<(), Mistake> {
        match (purpose, &mut self.player) {
            (Purpose::Act, Some(player)) => {
                self.history.retain(|earlier| earlier != text);
                self.history.push(text.to_string());
                player.act(Command::parse(text, &player.lesson.setup)?)?;
            }
            (Purpose::Explain, _) => self.show_page("Glossary", glossary::explain(text, PAGE_WIDTH)?, true),
            (Purpose::Save(output), _) => self.save(output, text)?,
            (Purpose::Name, _) => {
                self.student = text.to_string();
                self.hand_in();
            }
            _ => self.open(&files::path(text)),
        }
        Ok(())
    }
}
