//! `jeton export`

use std::io::{self, Write};
use std::ops::ControlFlow;
use std::path::PathBuf;

use clap::{Args, ValueHint};
use strum::VariantArray;

use super::lesson_args::HideArg;
use super::{LessonArgs, Status, complain, printed, summary};
use crate::engine::{Record, Report};
use crate::export::{Format, Story};
use crate::lesson::write::save;
use crate::lesson::write::save::IfExists;
use crate::lesson::{Audience, Diagnostic, Overrides, Question, Run, Step};
use crate::model::words::{self, Mistake};

const EXAMPLES: &str = "\
Examples:
  jeton export ricart-agrawala-race -o race.svg
  jeton export bully-eight --format mermaid
  jeton export mine.toml --format shiviz -o mine.log";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Export {
    #[command(flatten)]
    lesson: LessonArgs,
    #[command(flatten)]
    hide: HideArg,
    /// svg, mermaid or shiviz [default: by the ending of --output (.svg, .mmd, .log), or else svg]
    #[arg(long, value_parser = format)]
    format: Option<Format>,
    /// Write to this file, and not to the standard output
    #[arg(short, long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    output: Option<PathBuf>,
    /// Let --output replace an existing file
    #[arg(long, requires = "output")]
    force: bool,
}

fn format(word: &str) -> Result<Format, Mistake> {
    words::pick("format", word, Format::VARIANTS.iter().copied(), Format::to_string)
}

impl Export {
    pub(super) fn execute(self) -> Result<Status, Diagnostic> {
        let format = self.format()?;
        let mut lesson = self.lesson.load()?;
        if let Some(beside) = &lesson.beside {
            complain(&format!("note: of the lesson's two runs, only \"{}\" is exported", beside.captions[0]));
        }
        // One event past the format's limit is enough to know that the run is too large.
        let max_events = lesson.setup.max_events.min(format.most_events() as u64 + 1);
        let hidden = self.hide.read(&lesson, &self.lesson.program)?;
        lesson.apply(Overrides { max_events: Some(max_events), hidden, ..Overrides::default() });
        let mut log = Log::default();
        let run = Run::of(&lesson, 0, Some(&mut log))?;
        let (verdict, warning) = (run.verdict(), run.limit.clone());
        failures(&run).iter().for_each(complain);
        let engine = run.engine;
        match format.write(&Story::new(&lesson.title, &engine, &log.0).focused(&lesson.hidden, lesson.shows_vectors)) {
            Ok(text) => self.deliver(&text)?,
            Err(refusal) => {
                complain(&Diagnostic::from(refusal));
                return Ok(if log.0.is_empty() { Status::BadInput } else { Status::AtLimit });
            }
        }
        warning.iter().for_each(|limit| complain(&format!("warning: only the start is exported: {}", limit.cause)));
        Ok(verdict.into())
    }

    fn format(&self) -> Result<Format, Mistake> {
        match (self.format, self.output.as_deref().filter(|path| path.extension().is_some())) {
            (Some(format), _) => Ok(format),
            (None, None) => Ok(Format::Svg),
            (None, Some(path)) => Format::of_file(path).ok_or_else(|| {
                let remedy =
                    "end it in .svg, .mmd or .log, or add --format; `rsvg-convert` makes a PNG or PDF of an SVG";
                Mistake::new(format!("the name {} gives no format", path.display()), remedy)
            }),
        }
    }

    fn deliver(&self, text: &str) -> Result<(), Diagnostic> {
        let Some(path) = &self.output else { return printed(io::stdout().write_all(text.as_bytes())) };
        let if_exists = if self.force { IfExists::Replace } else { IfExists::Refuse };
        save::write(path, text, if_exists)
            .map_err(|error| save::explain_failure(path, &error, "choose another name, or add --force").into())
    }
}

fn failures(run: &Run) -> Vec<Diagnostic> {
    let surprises = run.surprises().map(|property| summary::surprise(run, property));
    let mistakes = surprises.filter(|_| !run.is_cut_short()).chain(run.engine.failure().cloned());
    run.failed_expectations.iter().cloned().chain(mistakes.map(Diagnostic::from)).collect()
}

#[derive(Default)]
struct Log(Vec<Record>);

impl Audience for Log {
    fn step(&mut self, _: &Step) -> ControlFlow<()> {
        ControlFlow::Continue(())
    }

    fn record(&mut self, record: &Record) -> ControlFlow<()> {
        self.0.push(record.clone());
        ControlFlow::Continue(())
    }

    fn answer(&mut self, _: &Question, _: Report) -> ControlFlow<()> {
        ControlFlow::Continue(())
    }
}
