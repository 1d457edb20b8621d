//! `jeton new`

use std::io::{self, Write};
use std::path::PathBuf;

use clap::{Subcommand, ValueHint};

use super::{Status, printed};
use crate::algorithms;
use crate::lesson::save::{self, IfExists};
use crate::lesson::{Diagnostic, starter};
use crate::model::words;

#[derive(Subcommand)]
pub enum New {
    #[command(flatten)]
    ForLab(super::grade::New),
    /// A lesson for an algorithm, with its options as comments
    #[command(after_help = "Example:\n  jeton new lesson ricart-agrawala mine.toml")]
    Lesson {
        /// An algorithm's id, from `jeton list`
        algorithm: String,
        /// Where to write it; an existing file is never replaced
        #[arg(value_hint = ValueHint::FilePath)]
        file: PathBuf,
    },
}

impl New {
    pub(super) fn execute(self) -> Result<Status, Diagnostic> {
        let (algorithm, file) = match self {
            New::ForLab(new) => return new.execute(),
            New::Lesson { algorithm, file } => (algorithm, file),
        };
        let text = starter::text(algorithms::find(&algorithm)?.spec);
        save::write(&file, &text, IfExists::Refuse)
            .map_err(|error| save::explain_failure(&file, &error, "choose another name: `new` never overwrites"))?;
        let name = words::clean_line(&file.display().to_string());
        printed(writeln!(io::stdout(), "Wrote {name}. Open it with `jeton play`, and edit it while it plays."))?;
        Ok(Status::Fine)
    }
}
