//! `jeton play`, and `jeton` alone.

use std::io::{self, IsTerminal};

use clap::Args;

use super::lesson_args::HideArg;
use super::{LessonArgs, Status};
use crate::course::ProgressFile;
use crate::lesson::library::folder;
use crate::lesson::{Diagnostic, Overrides};
use crate::model::words::Mistake;
use crate::tui::{self, Disk, Glyphs, Opening};

const EXAMPLES: &str = "\
Examples:
  jeton play ricart-agrawala-race
  jeton play le-lann --processes 6
  jeton play mine.toml                   reloads each time you save the file
  jeton play lamport --program mine.py   runs your code, and reloads it too
  jeton play practice:clocks:7           a practice sheet, made from a seed
  jeton play practice:exam:1             a mixed paper over the course
  jeton play my-course/                  a folder of lessons, as a catalogue

Press ? on screen for the keys.";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Play {
    #[command(flatten)]
    lesson: LessonArgs,
    #[command(flatten)]
    hide: HideArg,
}

impl Play {
    pub(super) fn execute(self, glyphs: Glyphs) -> Result<Status, Diagnostic> {
        let disk = disk().trusting(self.lesson.program.trust.get());
        if let Some(path) = self.lesson.folder()? {
            if self.hide.is_given() {
                return Err(Mistake::new("--hide is for one lesson, not a folder", "name one of its files").into());
            }
            return show(Opening::Folder(folder::read(path)?), disk, glyphs);
        }
        if let Some(paper) = self.lesson.paper()? {
            return show(Opening::Paper(paper), disk, glyphs);
        }
        let lesson = self.lesson.read()?;
        let overrides = Overrides { hidden: self.hide.read(&lesson, &self.lesson.program)?, ..self.lesson.overrides() };
        let (opening, disk) = self.lesson.program.for_screen(lesson, overrides, disk)?;
        show(opening, disk, glyphs)
    }
}

pub(super) fn browse(opening: Opening, glyphs: Glyphs) -> Result<Status, Diagnostic> {
    show(opening, disk(), glyphs)
}

fn disk() -> Disk {
    Disk::new(Overrides::default(), ProgressFile::usual())
}

pub(super) fn has_terminal() -> bool {
    io::stdin().is_terminal() && io::stdout().is_terminal()
}

fn show(opening: Opening, disk: Disk, glyphs: Glyphs) -> Result<Status, Diagnostic> {
    let remedy = match &opening {
        Opening::Lesson(lesson) => {
            format!("`jeton run {}` prints the log instead; over SSH, use `ssh -t`", lesson.source.name)
        }
        _ => "`jeton list` shows the lessons, and `jeton run LESSON` prints one's log".to_string(),
    };
    if !has_terminal() {
        return Err(Mistake::new("the screen needs a terminal, and there is none here", remedy).into());
    }
    tui::show(opening, disk, glyphs).map_err(|error| Mistake::new(format!("the terminal failed: {error}"), remedy))?;
    Ok(Status::Fine)
}
