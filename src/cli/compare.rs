//! `jeton compare`

use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;

use clap::{Args, ValueEnum};
use itertools::Itertools;
use strum::VariantArray;

use super::lesson_args::ProgramArgs;
use super::{Status, printed};
use crate::algorithms;
use crate::compare::{Comparison, Sizes, Subject};
use crate::lesson::library::{catalogue, folder};
use crate::lesson::{Diagnostic, Lesson, Overrides, Source};
use crate::model::Load;
use crate::model::words::{self, Mistake};
use crate::tui::Glyphs;

const WIDTH: usize = 80;

const EXAMPLES: &str = "\
Examples:
  jeton compare central lamport ricart-agrawala chandy raymond
  jeton compare lamport raymond --processes 4,8,16 --load heavy
  jeton compare chandy mine.toml --processes 3..6
  jeton compare bully chang-roberts --format csv > elections.csv";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Compare {
    /// Ids of algorithms from `jeton list`, or lesson files, all for one problem
    #[arg(required = true, value_name = "ALGORITHM")]
    algorithms: Vec<PathBuf>,
    /// The sizes to measure: 3..32, 8 or 3,5,9 [default: 3..32, or 3..8 with a program]
    #[arg(long, value_name = "SIZES")]
    processes: Option<Sizes>,
    /// light (one process at a time) or heavy (all at once) [default: both]
    #[arg(long, value_parser = load)]
    load: Option<Load>,
    /// How to print the figures [default: verdict on a terminal, and otherwise table]
    #[arg(long, value_enum, ignore_case = true)]
    format: Option<Format>,
    #[command(flatten)]
    program: ProgramArgs,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Verdict,
    Table,
    Csv,
    Json,
}

fn load(word: &str) -> Result<Load, Mistake> {
    words::pick("load", word, Load::VARIANTS.iter().copied(), Load::to_string)
}

impl Compare {
    /// `--program` runs in each lesson that takes a program. If none does, it is measured too, in the place of the first.
    fn subjects(&self) -> Result<Vec<Subject>, Diagnostic> {
        let read = |name: &PathBuf| match algorithms::find(&name.to_string_lossy()) {
            Ok(entry) => catalogue::sandbox(entry.spec, None),
            Err(unknown) if !name.is_file() && name.extension().is_none() => Err(unknown.into()),
            Err(_) => Lesson::parse(Source::read(name)?),
        };
        let mut lessons: Vec<Lesson> = self.algorithms.iter().map(read).try_collect()?;
        let (program, mut extra) = (self.program.open()?, None);
        if let Some(runner) = program.as_ref().filter(|_| !lessons.iter().any(Lesson::takes_program)) {
            let mut lesson = lessons[0].clone();
            lesson.apply(Overrides { program: Some(runner.clone()), ..Overrides::default() });
            extra = Some(Subject { name: folder::name(runner.path()), lesson });
        }
        for lesson in lessons.iter_mut().filter(|lesson| lesson.takes_program()) {
            lesson.start(Overrides { program: program.clone(), ..Overrides::default() }, self.program.trust.get())?;
        }
        Ok(Subject::told_apart(lessons).into_iter().chain(extra).collect())
    }

    pub(super) fn execute(self, glyphs: Glyphs) -> Result<Status, Diagnostic> {
        let subjects = self.subjects()?;
        let sizes = self.processes.unwrap_or_else(|| Sizes::usual(subjects.iter().any(Subject::has_program)));
        let comparison = Comparison::of_subjects(&subjects, &sizes, self.load)?;
        let mut out = io::stdout();
        printed(match self.format.unwrap_or(if out.is_terminal() { Format::Verdict } else { Format::Table }) {
            Format::Verdict => {
                let more = "Add --format table for every size, the waiting times and the charts.";
                writeln!(out, "{}\n\n{more}", glyphs.text(&comparison.verdict(WIDTH).join("\n")))
            }
            Format::Table => writeln!(out, "{}", glyphs.text(&comparison.lines(WIDTH).join("\n"))),
            Format::Csv => comparison.csv().map_err(io::Error::from).and_then(|bytes| out.write_all(&bytes)),
            Format::Json => writeln!(out, "{:#}", comparison.json()),
        })?;
        Ok(Status::Fine)
    }
}
