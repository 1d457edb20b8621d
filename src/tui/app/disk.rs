//! Opening, saving and reloading the lesson on screen.

use std::path::Path;

use super::{App, Overlay};
use crate::lesson::save::IfExists;
use crate::lesson::{Diagnostic, Lesson, Overrides};
use crate::model::words::{self, Mistake};
use crate::program::Runner;
use crate::tui::files::{self, NotSaved};
use crate::tui::menu::{Choice, Item, Menu};
use crate::tui::player::Player;

impl App {
    /// The file of the lesson on screen.
    pub fn file(&self) -> Option<&Path> {
        self.player.as_ref()?.lesson.source.path.as_deref()
    }

    /// The file of the user's program, if one is running.
    pub fn program_file(&self) -> Option<&Path> {
        Some(self.player.as_ref()?.lesson.runner()?.path())
    }

    fn reload_program(&mut self) {
        let Some(player) = &mut self.player else { return };
        match player.lesson.runner().and_then(Runner::reopen_if_changed) {
            Some(Ok(runner)) => {
                self.overrides.program = Some(runner);
                let mut lesson = Lesson::clone(&player.lesson);
                lesson.apply(self.overrides.clone());
                *player = player.reloaded(lesson);
                (self.overlay, self.notice) = (None, Some("The program has changed, and was reloaded.".into()));
            }
            Some(Err(mistake)) => self.show_mistake(&mistake.into()),
            None => {}
        }
    }

    /// If the file has a mistake, its last good version stays on screen.
    pub fn reload(&mut self) {
        self.reload_program();
        let Some(opened) = self.file().map(|path| files::open(path, self.overrides.clone())) else { return };
        let Some(player) = &mut self.player else { return };
        player.is_outdated = opened.is_err();
        match opened {
            Ok((lesson, failures)) => {
                if lesson.source.text != player.lesson.source.text {
                    *player = player.reloaded(lesson);
                    (self.overlay, self.notice) = (None, Some("The file has changed, and was reloaded.".into()));
                }
                self.overlay.take_if(|overlay| matches!(overlay, Overlay::Mistake { .. }));
                failures.first().inspect(|failure| self.show_mistake(failure));
            }
            Err(mistake) => self.show_mistake(&mistake),
        }
    }

    pub(super) fn show_mistake(&mut self, mistake: &Diagnostic) {
        self.cover_with(Overlay::Mistake { text: mistake.to_string(), scroll: 0 });
    }

    pub(super) fn save(&mut self, path: &Path, if_exists: IfExists) -> Result<(), Mistake> {
        let Some(player) = &self.player else { return Ok(()) };
        let name = words::clean_line(&path.display().to_string());
        match files::save(player, path, if_exists) {
            Ok(()) => self.notice = Some(format!("Saved {name}: open it with o, or `jeton play`.")),
            Err(NotSaved::Failed(mistake)) => return Err(mistake),
            Err(NotSaved::Exists) => {
                let keep = Item::new("keep it", "save nothing", Choice::Cancel);
                let replace = Item::new("replace it", "what it holds now is lost", Choice::Replace(path.to_owned()));
                self.cover_with(Overlay::Menu(Menu::new(format!("{name} already exists"), vec![keep, replace])));
            }
        }
        Ok(())
    }

    pub(super) fn open(&mut self, path: &Path) {
        match files::open(path, Overrides::default()) {
            Ok((lesson, _)) => (self.player, self.overrides) = (Some(Player::new(lesson)), Overrides::default()),
            Err(mistake) => self.show_mistake(&mistake),
        }
    }
}
