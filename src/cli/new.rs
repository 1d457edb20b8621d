//! `jeton new`

mod algorithm;
mod handout;

use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use clap::{Subcommand, ValueHint};

use super::lesson_args::TrustArg;
use super::{Status, printed};
use crate::algorithms;
use crate::course::{Answers, Assignment};
use crate::grade::report::text::quoted;
use crate::lesson::Diagnostic;
use crate::lesson::library::practice;
use crate::lesson::library::practice::Kind;
use crate::lesson::write::save;
use crate::lesson::write::save::IfExists;
use crate::lesson::write::starter;
use crate::model::words::{self, Mistake};

const ANSWERS_EXAMPLES: &str = "\
Examples:
  jeton new answers lamport-clocks answers.toml
  jeton new answers practice:clocks answers.toml --student \"Ada Lovelace\"";

#[derive(Subcommand)]
pub enum New {
    #[command(flatten)]
    ForLab(super::grade::New),
    /// A lesson and a program that run at once, to grow into your own algorithm
    Algorithm(algorithm::NewAlgorithm),
    /// Questions with their figures, to print: a paper for each student, or the key
    Handout(handout::NewHandout),
    /// A lesson for an algorithm, with its options as comments
    #[command(after_help = "Example:\n  jeton new lesson ricart-agrawala mine.toml")]
    Lesson {
        /// An algorithm's id, from `jeton list`
        algorithm: String,
        /// Where to write it; an existing file is never replaced
        #[arg(value_hint = ValueHint::FilePath)]
        file: PathBuf,
    },
    /// A practice sheet, as a lesson file
    #[command(after_help = "Example:\n  jeton new sheet clocks sheet.toml --seed \"Ada Lovelace\"")]
    Sheet {
        /// clocks, concurrency, entry-order, messages or majorities
        #[arg(value_parser = Kind::named)]
        kind: Kind,
        /// Where to write it; an existing file is never replaced
        #[arg(value_hint = ValueHint::FilePath)]
        file: PathBuf,
        /// Any text, such as a student's name
        #[arg(long, default_value = practice::FIRST_SEED)]
        seed: String,
    },
    /// An answer file to fill in, with the questions as comments
    #[command(after_help = ANSWERS_EXAMPLES)]
    Answers {
        /// A lesson's id, a lesson file, or a practice sheet's id
        #[arg(value_hint = ValueHint::FilePath)]
        lesson: PathBuf,
        /// Where to write it; an existing file is never replaced
        #[arg(value_hint = ValueHint::FilePath)]
        file: PathBuf,
        /// Your name. It is also the seed of a sheet whose id has none
        #[arg(long, value_name = "NAME", default_value = "", hide_default_value = true)]
        student: String,
        #[command(flatten)]
        trust: TrustArg,
    },
}

impl New {
    pub(super) fn execute(self) -> Result<Status, Diagnostic> {
        match self {
            New::ForLab(new) => new.execute(),
            New::Algorithm(new) => new.execute(),
            New::Handout(new) => new.execute(),
            New::Lesson { algorithm, file } => {
                let text = starter::text(algorithms::find(&algorithm)?.spec);
                create(&file, &text, "Open it with `jeton play`, and edit it while it plays.")
            }
            New::Sheet { kind, file, seed } => create(
                &file,
                &kind.sheet(&seed)?.source.text,
                "Open it with `jeton play`. `jeton run` prints it with its answers.",
            ),
            New::Answers { lesson, file, student, trust } => {
                let paper = Assignment::find(&lesson, trust.get())?.paper_for(&student)?;
                let text = Answers::blank(&paper, &student).text(&paper);
                create(&file, &text, "Fill it in with any editor, and hand it in.")
            }
        }
    }
}

fn create(file: &Path, text: &str, advice: &str) -> Result<Status, Diagnostic> {
    write(file, text)?;
    let name = words::clean_line(&file.display().to_string());
    printed(writeln!(io::stdout(), "Wrote {name}. {advice}")).map(|()| Status::Fine)
}

pub(super) fn write(file: &Path, contents: &(impl AsRef<[u8]> + ?Sized)) -> Result<(), Mistake> {
    save::write(file, contents, IfExists::Refuse).map_err(|error| failure(file, &error))
}

/// Writes none if one is already there. Returns a sentence on what it wrote.
pub(super) fn write_all(folder: &Path, files: &[(&str, String)]) -> Result<String, Mistake> {
    if let Some(taken) = files.iter().map(|(name, _)| folder.join(name)).find(|file| file.exists()) {
        return Err(failure(&taken, &ErrorKind::AlreadyExists.into()));
    }
    std::fs::create_dir_all(folder).map_err(|error| failure(folder, &error))?;
    files.iter().try_for_each(|(name, text)| write(&folder.join(name), text))?;
    Ok(format!("Wrote {} in {}.", words::list(files.iter().map(|(name, _)| name)), quoted(folder)))
}

pub(super) fn failure(file: &Path, error: &io::Error) -> Mistake {
    save::explain_failure(file, error, "choose another name: `new` never overwrites")
}
