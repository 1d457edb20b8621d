//! `jeton run`

use std::io::{self, BufWriter, Stdout, Write};
use std::ops::ControlFlow;
use std::path::PathBuf;

use clap::{Args, ValueHint};
use unicode_width::UnicodeWidthStr;

use super::{LessonArgs, Status, complain, printed, summary};
use crate::engine::{Record, Report};
use crate::lesson::save::{self, IfExists};
use crate::lesson::{Audience, Diagnostic, Lesson, Question, Run, Step, Verdict};
use crate::tui::Glyphs;

const EXAMPLES: &str = "\
Examples:
  jeton run ricart-agrawala-race
  jeton run mine.toml --quiet --seed 7 --save seven.toml
  jeton run lamport --processes 5 --json
  jeton run lamport --program mine.py";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct RunArgs {
    #[command(flatten)]
    lesson: LessonArgs,
    /// Print the report as JSON, and nothing else
    #[arg(long)]
    json: bool,
    /// Print only the summary, and keep no history
    #[arg(long)]
    quiet: bool,
    /// Write a lesson file that replays this run
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    save: Option<PathBuf>,
    /// Let --save replace an existing file
    #[arg(long, requires = "save")]
    force: bool,
}

impl RunArgs {
    pub(super) fn execute(self, glyphs: Glyphs) -> Result<Status, Diagnostic> {
        let lesson = self.lesson.load()?;
        if let Some(warning) = &lesson.setup.profile.warning {
            complain(&format!("warning: {warning}"));
        }
        let mut printer = Printer { out: BufWriter::new(io::stdout()), glyphs, result: Ok(()) };
        let is_narrated = !self.json && !self.quiet;
        if is_narrated {
            _ = printer.print(&summary::heading(&lesson));
        }
        let most_outcomes = if self.json { usize::MAX } else { summary::MOST_ENTRIES };
        let run = Run::of(&lesson, most_outcomes, is_narrated.then_some(&mut printer as &mut dyn Audience))?;
        let (verdict, complaints) = (run.verdict(), complaints(&run));
        let ending = if self.json { format!("{:#}", run.report().whole()) } else { summary::of(&run) };
        _ = printer.print(&if is_narrated { format!("\n{ending}") } else { ending });
        printed(printer.result.and_then(|()| printer.out.flush()))?;
        complaints.iter().for_each(complain);
        self.save(&lesson)?;
        Ok(match verdict {
            Verdict::AsTheLessonSays => Status::Fine,
            Verdict::NotAsTheLessonSays | Verdict::ProgramFailed => Status::NotAsTheLessonSays,
            Verdict::StoppedAtLimit => Status::AtLimit,
        })
    }

    fn save(&self, lesson: &Lesson) -> Result<(), Diagnostic> {
        let Some(path) = &self.save else { return Ok(()) };
        let if_exists = if self.force { IfExists::Replace } else { IfExists::Refuse };
        save::write(path, &save::lesson_text(lesson), if_exists)
            .map_err(|error| save::explain_failure(path, &error, "choose another name, or add --force").into())
    }
}

fn complaints(run: &Run) -> Vec<Diagnostic> {
    let surprises = run.surprises().filter(|_| !run.is_cut_short()).map(|property| summary::surprise(run, property));
    let halt = run.engine.failure().or(run.limit.as_ref()).cloned();
    run.failed_expectations.iter().cloned().chain(surprises.chain(halt).map(Diagnostic::from)).collect()
}

/// Prints the log as the run goes, and stops at the first failure to write.
struct Printer {
    out: BufWriter<Stdout>,
    glyphs: Glyphs,
    result: io::Result<()>,
}

impl Printer {
    fn print(&mut self, text: &str) -> ControlFlow<()> {
        if self.result.is_ok() {
            self.result = writeln!(self.out, "{}", self.glyphs.text(text));
        }
        if self.result.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    }

    fn print_prose(&mut self, text: &str) -> ControlFlow<()> {
        self.print(&format!("\n{}", textwrap::fill(text, 80)))
    }
}

impl Audience for Printer {
    fn step(&mut self, step: &Step) -> ControlFlow<()> {
        let question = step.question.as_ref().map(Question::with_choices);
        step.say.iter().chain(&question).try_for_each(|text| self.print_prose(text))
    }

    fn record(&mut self, record: &Record) -> ControlFlow<()> {
        const HEADLINE_WIDTH: usize = 24;
        let headline = record.headline();
        let padding = " ".repeat(HEADLINE_WIDTH.saturating_sub(headline.width()));
        self.print(&format!("{:5}  {headline}{padding}  {}", record.time, record.explanation()))
    }

    fn answer(&mut self, question: &Question, report: Report) -> ControlFlow<()> {
        self.print_prose(&question.reveal(report))
    }
}
