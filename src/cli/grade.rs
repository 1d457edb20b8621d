//! `jeton grade`

use std::path::PathBuf;

use clap::{Args, ValueHint};

use super::Status;
use crate::grade::Lab;
use crate::lesson::Diagnostic;
use crate::model::words::Mistake;
use crate::tui::Glyphs;

#[derive(Args)]
pub struct Grade {
    /// A lab's id or a lab file
    #[arg(value_hint = ValueHint::FilePath)]
    lab: PathBuf,
}

impl Grade {
    pub(super) fn execute(self, _: Glyphs) -> Result<Status, Diagnostic> {
        Lab::find(&self.lab)?;
        Err(Mistake::new("there is nothing to mark", "name a submission").into())
    }
}

#[derive(clap::Subcommand)]
pub enum New {
    /// A lab's handout, and a program to complete
    Lab(Grade),
}

impl New {
    pub(super) fn execute(self) -> Result<Status, Diagnostic> {
        let New::Lab(grade) = self;
        grade.execute(Glyphs::Ascii)
    }
}
