//! `jeton run`

use std::io::{self, BufWriter, Stdout, Write};
use std::ops::ControlFlow;
use std::path::PathBuf;

use clap::{Args, ValueHint};
use itertools::Itertools;
use unicode_width::UnicodeWidthStr;

use super::lesson_args::HideArg;
use super::{LessonArgs, Status, complain, outcome, printed, study};
use crate::course::{Item, Paper};
use crate::engine::{Record, Report};
use crate::lesson::write::save;
use crate::lesson::write::save::IfExists;
use crate::lesson::{Audience, Beside, Diagnostic, Hidden, Lesson, Question, Run, Step, Verdict, Views};
use crate::model::Roster;
use crate::model::words;
use crate::model::words::Mistake;
use crate::tui::Glyphs;

const EXAMPLES: &str = "\
Examples:
  jeton run ricart-agrawala-race
  jeton run mine.toml --quiet --seed 7 --save seven.toml
  jeton run lamport --processes 5 --json
  jeton run lamport --program mine.py";

/// How much of the log of a run that never rests is printed.
const GLIMPSE: usize = 40;

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct RunArgs {
    #[command(flatten)]
    lesson: LessonArgs,
    #[command(flatten)]
    hide: HideArg,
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
        if let Some(paper) = self.lesson.paper()? {
            return self.print_key(&paper, glyphs);
        }
        let mut lesson = self.lesson.load()?;
        lesson.hidden.extend(&self.hide.read(&lesson, &self.lesson.program)?);
        let second = lesson.beside.as_ref().map(|beside| &beside.lesson);
        let warnings = [&lesson].into_iter().chain(second).flat_map(|lesson| lesson.setup.warnings());
        warnings.unique().for_each(|warning| complain(&format!("warning: {warning}")));
        let mut printer = Printer {
            out: BufWriter::new(io::stdout()),
            glyphs,
            result: Ok(()),
            records_left: None,
            hidden: lesson.hidden.clone(),
            roster: lesson.setup.roster.clone(),
        };
        let Ending { verdict, complaints, report } = match &lesson.beside {
            None => self.play(&lesson, None, &mut printer)?,
            Some(beside) => self.play_both(&lesson, beside, &mut printer)?,
        };
        report.inspect(|report| _ = printer.print(&format!("{report:#}")));
        printed(printer.result.and_then(|()| printer.out.flush()))?;
        complaints.iter().for_each(complain);
        self.save(&lesson)?;
        Ok(verdict.into())
    }

    /// A paper of many runs is shown by its questions and their answers.
    fn print_key(&self, paper: &Paper, glyphs: Glyphs) -> Result<Status, Diagnostic> {
        if self.json {
            let entry = |(_, item): (_, &Item)| serde_json::json!({ "ask": item.question.ask, "choices": item.question.choices, "answer": item.right_answer() });
            let report = serde_json::json!({ "questions": paper.questions().map(entry).collect_vec() });
            return study::print(&[format!("{report:#}")], Glyphs::Unicode);
        }
        let question = |(lesson, item): (&Lesson, &Item)| {
            let said = lesson.steps[..=item.scene].iter().filter_map(|step| step.say.clone());
            let text = said.chain([item.question.with_choices(), item.solution()]).join("\n");
            [String::new()].into_iter().chain(words::wrap(&text, &format!("{:>2}. ", item.number), "    ", 80))
        };
        study::print(
            &[paper.title.clone()].into_iter().chain(paper.questions().flat_map(question)).collect_vec(),
            glyphs,
        )
    }

    fn is_narrated(&self) -> bool {
        !self.json && !self.quiet
    }

    /// A program may send for ever. It is tried in silence first, and its replies are remembered.
    fn is_abridged(&self, lesson: &Lesson) -> bool {
        let is_open = lesson.runner().is_some() && self.lesson.overrides().max_events.is_none();
        is_open && Run::of(lesson, 0, None).is_ok_and(|run| run.is_endless())
    }

    /// Prints the log and the summary, unless JSON is asked for.
    fn play(&self, lesson: &Lesson, caption: Option<&str>, printer: &mut Printer) -> Result<Ending, Diagnostic> {
        printer.roster.clone_from(&lesson.setup.roster);
        if let Some(caption) = caption.filter(|_| !self.json) {
            _ = printer.print(&format!("== {caption} =="));
        }
        if self.is_narrated() {
            _ = printer.print(&outcome::heading(lesson));
            printer.records_left = self.is_abridged(lesson).then_some(GLIMPSE);
            if printer.records_left.is_some() {
                _ = printer.print_prose(&format!(
                    "This run does not come to rest, so only the first {GLIMPSE} lines of its log follow. \
                     With --max-events N, all are printed."
                ));
            }
        }
        let most_outcomes = if self.json { usize::MAX } else { crate::model::Ending::MOST_OUTPUTS };
        let run = Run::of(lesson, most_outcomes, self.is_narrated().then_some(&mut *printer as &mut dyn Audience))?;
        let report = self.json.then(|| run.report().whole());
        let ending = Ending { verdict: run.verdict(), complaints: complaints(&run, caption), report };
        if let Some(summary) = (!self.json).then(|| lesson.setup.roster.named(&outcome::of(&run))) {
            _ = printer.print(&if self.is_narrated() { format!("\n{summary}") } else { summary });
        }
        Ok(ending)
    }

    fn play_both(&self, lesson: &Lesson, beside: &Beside, printer: &mut Printer) -> Result<Ending, Diagnostic> {
        let mut ending = self.play(lesson, Some(&beside.captions[0]), printer)?;
        if !self.json {
            _ = printer.print("");
        }
        let second = self.play(&beside.lesson, Some(&beside.captions[1]), printer)?;
        if let Some(views) = self.is_narrated().then(|| Views::in_the_end(lesson, beside)).flatten() {
            _ = printer.print_prose(&views.verdict());
        }
        if ending.verdict == Verdict::AsTheLessonSays || second.verdict == Verdict::NotAsTheLessonSays {
            ending.verdict = second.verdict;
        }
        ending.complaints.extend(second.complaints);
        if let (Some(report), Some(second)) = (&mut ending.report, second.report) {
            report["beside"] = second;
        }
        Ok(ending)
    }

    fn save(&self, lesson: &Lesson) -> Result<(), Diagnostic> {
        let Some(path) = &self.save else { return Ok(()) };
        let if_exists = if self.force { IfExists::Replace } else { IfExists::Refuse };
        save::write(path, &save::lesson_text(lesson), if_exists)
            .map_err(|error| save::explain_failure(path, &error, "choose another name, or add --force").into())
    }
}

struct Ending {
    verdict: Verdict,
    complaints: Vec<Diagnostic>,
    /// Only under `--json`.
    report: Option<serde_json::Value>,
}

fn complaints(run: &Run, caption: Option<&str>) -> Vec<Diagnostic> {
    let surprises = run.surprises().filter(|_| !run.is_cut_short()).map(|property| outcome::surprise(run, property));
    let halt = run.engine.failure().or(run.limit.as_ref()).cloned();
    let lead = caption.map(|caption| format!("{caption}: ")).unwrap_or_default();
    let mistakes =
        surprises.chain(halt).map(|mistake| Mistake { cause: format!("{lead}{}", mistake.cause), ..mistake });
    run.failed_expectations.iter().cloned().chain(mistakes.map(Diagnostic::from)).collect()
}

/// Prints the log as the run goes, and stops at the first failure to write.
struct Printer {
    out: BufWriter<Stdout>,
    glyphs: Glyphs,
    result: io::Result<()>,
    records_left: Option<usize>,
    hidden: Hidden,
    roster: Roster,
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
        if self.hidden.has_record(record) {
            return ControlFlow::Continue(());
        }
        match &mut self.records_left {
            Some(0) => return ControlFlow::Break(()),
            Some(left) => *left -= 1,
            None => {}
        }
        let (headline, explanation) = (self.roster.named(&record.headline()), self.roster.named(&record.explanation()));
        let padding = " ".repeat(HEADLINE_WIDTH.saturating_sub(headline.width()));
        self.print(&format!("{:5}  {headline}{padding}  {explanation}", record.time))
    }

    fn answer(&mut self, question: &Question, report: Report) -> ControlFlow<()> {
        self.print_prose(&question.reveal(report))
    }
}
