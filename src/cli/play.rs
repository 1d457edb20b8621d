//! `jeton play`, and `jeton` alone.

use std::io::{self, IsTerminal};

use clap::Args;

use super::{LessonArgs, Status};
use crate::lesson::{Diagnostic, Lesson, Overrides};
use crate::model::words::Mistake;
use crate::tui::{self, Glyphs};

const EXAMPLES: &str = "\
Examples:
  jeton play ricart-agrawala-race
  jeton play le-lann --processes 6
  jeton play mine.toml                   reloads each time you save the file
  jeton play lamport --program mine.py   runs your code, and reloads it too

Press ? on screen for the keys.";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Play {
    #[command(flatten)]
    lesson: LessonArgs,
}

impl Play {
    pub(super) fn execute(self, glyphs: Glyphs) -> Result<Status, Diagnostic> {
        let lesson = self.lesson.load()?;
        lesson.rehearse()?;
        let overrides = Overrides { program: lesson.runner().cloned(), ..self.lesson.overrides() };
        show(Some(lesson), overrides, glyphs)
    }
}

pub(super) fn browse(glyphs: Glyphs) -> Result<Status, Diagnostic> {
    show(None, Overrides::default(), glyphs)
}

fn show(lesson: Option<Lesson>, overrides: Overrides, glyphs: Glyphs) -> Result<Status, Diagnostic> {
    let remedy = match &lesson {
        Some(lesson) => format!("`jeton run {}` prints the log instead; over SSH, use `ssh -t`", lesson.source.name),
        None => "`jeton list` shows the lessons, and `jeton run LESSON` prints one's log".to_string(),
    };
    if !io::stdin().is_terminal() || !io::stdout().is_terminal() {
        return Err(Mistake::new("the screen needs a terminal, and there is none here", remedy).into());
    }
    tui::show(lesson, overrides, glyphs)
        .map_err(|error| Mistake::new(format!("the terminal failed: {error}"), remedy))?;
    Ok(Status::Fine)
}
