//! Opening, saving, exporting and reloading. Each does nothing in an app that has no disk.

use std::path::{Path, PathBuf};

use super::{App, Overlay};
use crate::export::{Format, Story};
use crate::lesson::library::practice;
use crate::lesson::write::save::{self, IfExists};
use crate::lesson::{Diagnostic, Lesson, Overrides, Source};
use crate::model::words::{self, Mistake};
use crate::tui::files::{self, NotSaved, OutputFile};
use crate::tui::overlays::{Choice, Item, Menu, Output, Purpose};
use crate::tui::player::Player;

impl App {
    /// The file of the lesson on screen, and that of the user's program if one is running.
    pub fn files(&self) -> [Option<PathBuf>; 2] {
        let Some(Player { lesson, .. }) = self.disk.as_ref().and(self.player.as_ref()) else { return [None, None] };
        [lesson.source.path.clone(), lesson.runner().map(|runner| runner.path().to_owned())]
    }

    fn reload_program(&mut self) {
        let (Some(disk), Some(player)) = (&mut self.disk, &mut self.player) else { return };
        match disk.reopen_program(&player.lesson) {
            Some(Ok(lesson)) => {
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
        let (Some(disk), Some(player)) = (&self.disk, &mut self.player) else { return };
        let Some(path) = &player.lesson.source.path else { return };
        let opened = disk.reopen(path, &player.lesson);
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

    /// A teacher who names no seed marks the sheet that is drawn from the student's name.
    pub(super) fn hand_in(&mut self) {
        let id = self.player.as_ref().map(|player| player.lesson.id()).unwrap_or_default();
        match practice::parse_id(&id) {
            Some(Ok((kind, Some(seed)))) if kind.id(seed) != kind.id(&self.student) => {
                let items = vec![
                    Item::new("save these answers", "if your teacher set this very sheet", Choice::SaveAnswers),
                    Item::new("open my own sheet", "other questions; these answers are lost", Choice::OwnSheet(kind)),
                ];
                let facts = format!("This is {id}. If your teacher set a sheet each, yours is drawn from your name.");
                self.cover_with(Overlay::Menu(Menu { facts, ..Menu::new("This is not your own sheet", items) }));
            }
            _ => self.ask_where_to_save(Output::Answers),
        }
    }

    pub(super) fn ask_where_to_save(&mut self, output: Output) {
        let Some(disk) = &self.disk else { return };
        let name = match (output, self.player.as_ref().map(|player| &player.lesson)) {
            (Output::Polls, _) => disk.free_name("polls", "csv"),
            (_, None) => return,
            (Output::Run, Some(lesson)) => disk.free_name(&format!("{}-run", lesson.setup.spec.id), "toml"),
            (Output::Answers, Some(lesson)) => disk.free_name(&format!("{}-answers", lesson.id()), "toml"),
            (Output::Export, Some(lesson)) => disk.free_name(&lesson.id(), Format::Svg.extension()),
        };
        self.ask(Purpose::Save(output), name);
    }

    pub(super) fn save(&mut self, output: Output, typed: &str) -> Result<(), Mistake> {
        let path = files::path(typed);
        let (text, advice) = match (output, &self.player) {
            (Output::Polls, _) => (self.polls.csv(), "it opens in a spreadsheet"),
            (_, None) => return Ok(()),
            (Output::Run, Some(Player { lesson, timeline, .. })) => {
                let text = save::run_text(lesson, &timeline.plan_to_save());
                let text = text.map_err(|error| Mistake::new("this run would not replay", error.to_string()))?;
                (text, "open it with o, or `jeton play`")
            }
            (Output::Answers, Some(Player { lesson, timeline, study, .. })) => {
                (study.answer_file(timeline, lesson, &self.student), "hand it in")
            }
            (Output::Export, Some(Player { lesson, timeline, .. })) => {
                let unknown =
                    || Mistake::new("this ending names no format", "end the name with .svg, .html, .mmd or .log");
                let story = Story::of(lesson, timeline);
                (Format::of_file(&path).ok_or_else(unknown)?.write(&story)?, "it holds the run so far")
            }
        };
        self.write(OutputFile { path, text, advice }, IfExists::Refuse)
    }

    pub(super) fn write(&mut self, file: OutputFile, if_exists: IfExists) -> Result<(), Mistake> {
        let Some(disk) = &self.disk else { return Ok(()) };
        let name = words::clean_line(&file.path.display().to_string());
        match disk.write(&file, if_exists) {
            Ok(()) => {
                self.notice = Some(format!("Saved {name}: {}.", file.advice));
                self.polls.note_saved(&file.text);
            }
            Err(NotSaved::Failed(mistake)) => return Err(mistake),
            Err(NotSaved::Exists) => {
                let keep = Item::new("keep it", "save nothing", Choice::Cancel);
                let replace = Item::new("replace it", "what it holds now is lost", Choice::Replace(file));
                self.cover_with(Overlay::Menu(Menu::new(format!("{name} already exists"), vec![keep, replace])));
            }
        }
        Ok(())
    }

    pub(super) fn open(&mut self, path: &Path) {
        self.open_with(path, Overrides::default());
    }

    /// Asks first, if the lesson has a program that cannot be confined.
    pub(super) fn open_with(&mut self, path: &Path, overrides: Overrides) {
        let Some(disk) = &mut self.disk else { return };
        let read = Source::read(path).map_err(Diagnostic::from).and_then(Lesson::parse);
        if let Some(program) = read.as_ref().ok().and_then(|lesson| lesson.untrusted_program(disk.trust_in(path))) {
            let items = vec![
                Item::new("no", "leave the lesson closed", Choice::Cancel),
                Item::new("yes", "it may use my files and the network", Choice::Trust(path.to_owned(), overrides)),
            ];
            let facts = "This system cannot confine it.".to_string();
            let title = format!("Run {} with your rights?", words::clean_line(program));
            // Not through `cover_with`, where a challenge would take the items away.
            self.overlay = Some(Overlay::Menu(Menu { facts, ..Menu::new(title, items) }));
            return;
        }
        match read.and_then(|lesson| disk.start(lesson, overrides.clone())) {
            Ok((lesson, _)) => (self.player, disk.overrides) = (Some(Player::new(lesson)), overrides),
            Err(mistake) => self.show_mistake(&mistake),
        }
    }

    pub(super) fn open_trusted(&mut self, path: PathBuf, overrides: Overrides) {
        self.disk.iter_mut().for_each(|disk| disk.trusted_file = Some(path.clone()));
        self.open_with(&path, overrides);
    }
}
