//! `jeton export`

use std::io::{self, Write};
use std::ops::ControlFlow;
use std::path::PathBuf;

use clap::{Args, ValueHint};
use strum::VariantArray;

use super::lesson_args::HideArg;
use super::{LessonArgs, Status, complain, outcome, printed};
use crate::engine::{Record, Report};
use crate::export::{Detail, Format, Picture, Story};
use crate::lesson::write::save;
use crate::lesson::write::save::IfExists;
use crate::lesson::{Audience, Diagnostic, Lesson, Overrides, Question, Run, Step};
use crate::model::words::{self, Mistake};

const EXAMPLES: &str = "\
Examples:
  jeton export ricart-agrawala-race -o race.svg
  jeton export central-queue --picture network --step 3 -o b.svg
  jeton export vector-clocks --blank -o exam.svg
  jeton export bully-eight -o slides.html
  jeton export bully-eight --format mermaid";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Export {
    #[command(flatten)]
    lesson: LessonArgs,
    #[command(flatten)]
    hide: HideArg,
    /// svg, html, mermaid or shiviz [default: by the ending of --output (.svg, .html, .mmd, .log), or else svg]
    #[arg(long, value_parser = |word: &str| pick::<Format>("format", word))]
    format: Option<Format>,
    /// What an SVG shows: space-time, network, or the problem's own figure [default: space-time]
    #[arg(long, value_parser = |word: &str| pick::<Picture>("picture", word))]
    picture: Option<Picture>,
    /// Stop after this step of the lesson, or after so many events if it has no steps. 0 is the start
    #[arg(long, value_name = "N")]
    step: Option<usize>,
    /// For an exam: no clocks, outcomes or verdicts
    #[arg(long)]
    blank: bool,
    /// Write to this file, and not to the standard output
    #[arg(short, long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    output: Option<PathBuf>,
    /// Let --output replace an existing file
    #[arg(long, requires = "output")]
    force: bool,
}

fn pick<T: VariantArray + Copy + ToString>(what: &str, word: &str) -> Result<T, Mistake> {
    words::pick(what, word, T::VARIANTS.iter().copied(), T::to_string)
}

impl Export {
    pub(super) fn execute(self) -> Result<Status, Diagnostic> {
        let format = self.format()?;
        self.check_flags(format)?;
        let mut lesson = self.lesson.load()?;
        if let Some(beside) = lesson.beside.as_ref().filter(|_| format != Format::Html) {
            complain(&format!("note: of the lesson's two runs, only \"{}\" is exported", beside.captions[0]));
        }
        // One event past the format's limit is enough to know that the run is too large.
        let max_events = lesson.setup.max_events.min(format.most_events() as u64 + 1);
        let hidden = self.hide.read(&lesson, &self.lesson.program)?;
        lesson.apply(Overrides { max_events: Some(max_events), hidden, ..Overrides::default() });
        match self.step {
            Some(step) => self.export_start(&lesson, step, format),
            None => self.export_whole(&lesson, format),
        }
    }

    fn export_whole(&self, lesson: &Lesson, format: Format) -> Result<Status, Diagnostic> {
        let mut log = Log::default();
        let run = Run::of(lesson, usize::MAX, Some(&mut log))?;
        let (verdict, warning) = (run.verdict(), run.limit.clone());
        failures(&run).iter().for_each(complain);
        let engine = run.engine;
        let story = Story::new(lesson, Report { engine: &engine, outcomes: &engine.trace.outcomes }, &log.0);
        if let Err(refusal) = format.check_size(&story) {
            complain(&Diagnostic::from(refusal));
            return Ok(Status::AtLimit);
        }
        let status = self.deliver(story, format)?;
        warning.iter().for_each(|limit| complain(&format!("warning: only the start is exported: {}", limit.cause)));
        Ok(if status == Status::Fine { verdict.into() } else { status })
    }

    fn export_start(&self, lesson: &Lesson, step: usize, format: Format) -> Result<Status, Diagnostic> {
        let (failures, mut timeline) = (lesson.rehearse()?, lesson.timeline());
        match lesson.steps.len() {
            0 => timeline.seek(step),
            last if step > last => {
                let cause = format!("this lesson has {}", words::count(last, "step"));
                return Err(Mistake::new(cause, format!("give --step from 0 to {last}")).into());
            }
            _ => timeline.finish_steps(step),
        }
        failures.iter().for_each(complain);
        let status = self.deliver(Story::of(lesson, &timeline), format)?;
        Ok(if status == Status::Fine && !failures.is_empty() { Status::NotAsTheLessonSays } else { status })
    }

    fn format(&self) -> Result<Format, Mistake> {
        match (self.format, self.output.as_deref().filter(|path| path.extension().is_some())) {
            (Some(format), _) => Ok(format),
            (None, None) => Ok(Format::Svg),
            (None, Some(path)) => Format::of_file(path).ok_or_else(|| {
                let remedy =
                    "end it in .svg, .html, .mmd or .log, or add --format; `rsvg-convert` makes a PNG or PDF of an SVG";
                Mistake::new(format!("the name {} gives no format", path.display()), remedy)
            }),
        }
    }

    fn check_flags(&self, format: Format) -> Result<(), Mistake> {
        if format == Format::Shiviz && self.hide.is_given() {
            return Err(Mistake::new("a ShiViz log holds every event", "remove --hide, and filter in ShiViz"));
        }
        let misfit = match format {
            Format::Svg => None,
            _ if self.picture.is_some() => Some("--picture"),
            Format::Html => self.step.map(|_| "--step"),
            Format::Mermaid | Format::Shiviz => self.blank.then_some("--blank"),
        };
        misfit.map_or(Ok(()), |flag| {
            Err(Mistake::new(format!("{flag} does not go with {format}"), "remove it, or export an SVG"))
        })
    }

    fn deliver(&self, story: Story, format: Format) -> Result<Status, Diagnostic> {
        let story = Story { detail: if self.blank { Detail::Blank } else { Detail::Full }, ..story };
        let written = match self.picture {
            Some(Picture::Figure) => Ok(Picture::Figure.draw(&story)?),
            Some(picture) => picture.draw(&story),
            None => format.write(&story),
        };
        let text = match written {
            Ok(text) => text,
            Err(refusal) => {
                complain(&Diagnostic::from(refusal));
                return Ok(if story.records.is_empty() { Status::BadInput } else { Status::AtLimit });
            }
        };
        let Some(path) = &self.output else {
            return printed(io::stdout().write_all(text.as_bytes())).map(|()| Status::Fine);
        };
        save::write(path, &text, if self.force { IfExists::Replace } else { IfExists::Refuse })
            .map_err(|error| save::explain_failure(path, &error, "choose another name, or add --force"))?;
        Ok(Status::Fine)
    }
}

fn failures(run: &Run) -> Vec<Diagnostic> {
    let surprises = run.surprises().map(|property| outcome::surprise(run, property));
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
