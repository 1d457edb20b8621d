//! `jeton check`

use std::io::{self, Write};
use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use clap::{Args, ValueHint};
use indicatif::{ProgressBar, ProgressStyle};
use itertools::Itertools;
use serde_json::{Value, json};

use super::{LessonArgs, Status, complain, printed};
use crate::check;
use crate::check::{Counterexample, Culprit, Cutoff, Finding, Limit, Method, Severity, Verdict, verdict};
use crate::lesson::write::save;
use crate::lesson::write::save::IfExists;
use crate::lesson::{Diagnostic, Lesson, Reduction};
use crate::model::Property;
use crate::model::words::{self, Mistake};
use crate::tui::Glyphs;

const EXAMPLES: &str = "\
Examples:
  jeton check ricart-agrawala                       no schedule breaks it
  jeton check mine.toml --save broken.toml          then `jeton play broken.toml`
  jeton check raymond --processes 12 --random 1000  too big to exhaust

A lesson's [faults] table says how many crashes, drops and so on to try.";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Check {
    #[command(flatten)]
    lesson: LessonArgs,
    /// Print the verdict as JSON, and nothing else
    #[arg(long)]
    json: bool,
    /// Write the counterexample, if there is one, as a lesson file
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    save: Option<PathBuf>,
    /// Let --save replace an existing file
    #[arg(long, requires = "save")]
    force: bool,
    /// Search with this many threads; the result is the same [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
    /// Give up after this many states [default: as many as fit in 2 GiB, 30000000 at most]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..=check::MOST_STATES as u64))]
    max_states: Option<u64>,
    /// Leave out the schedules that differ only in an order that cannot matter, or in which of some interchangeable processes did what; the verdict is the same
    #[arg(long, conflicts_with = "random")]
    reduce: bool,
    /// Try this many seeded random schedules, not all of them
    #[arg(long, value_name = "RUNS", value_parser = clap::value_parser!(u64).range(1..))]
    random: Option<u64>,
}

impl Check {
    pub(super) fn execute(self, glyphs: Glyphs) -> Result<Status, Diagnostic> {
        let mut lesson = self.lesson.load()?;
        if self.reduce {
            lesson.scope.reduction = Reduction::Full;
        }
        if let Some(path) = self.save.as_ref().filter(|path| !self.force && path.exists()) {
            return Err(save::explain_failure(path, &io::ErrorKind::AlreadyExists.into(), IF_TAKEN).into());
        }
        for warning in lesson.setup.warnings() {
            complain(&format!("warning: {warning}"));
        }
        if let Some(reason) = lesson.scope.skip.as_ref().filter(|_| self.random.is_none()) {
            complain(&format!("warning: this search may be long: {reason}"));
        }
        let finding = self.search(&lesson)?;
        let text =
            if self.json { format!("{:#}", as_json(&lesson, &finding)) } else { self.in_words(&lesson, &finding) };
        printed(writeln!(io::stdout(), "{}", if self.json { text.as_str().into() } else { glyphs.text(&text) }))?;
        self.save(&lesson, &finding)?;
        Ok(status(&lesson, &finding.verdict))
    }

    fn search(&self, lesson: &Lesson) -> Result<Finding, Mistake> {
        let limit = self.max_states.map_or(Limit::DEFAULT, |states| Limit::states(states as usize));
        let method = match self.random {
            Some(runs) => Method::Random { runs, seed: lesson.setup.seed },
            None => Method::Exhaustive { threads: self.threads.map(usize::from), limit },
        };
        let (interrupted, bar) = (catch_interrupt(), ProgressBar::no_length());
        bar.set_style(
            ProgressStyle::with_template("searching: {human_pos} states (Ctrl-C stops)").expect("a valid template"),
        );
        let finding = check::search_lesson(lesson, method, &mut |progress| {
            bar.set_position(progress.states as u64);
            if interrupted.load(Ordering::Relaxed) { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        bar.finish_and_clear();
        finding
    }

    fn in_words(&self, lesson: &Lesson, finding: &Finding) -> String {
        let bounds = verdict::bounds(&lesson.setup, &lesson.scope).into_iter().chain(verdict::reduction(finding));
        let bounds = bounds.map(|(label, bound)| format!("  {label:9} {bound}")).join("\n");
        let verdict = match &finding.verdict {
            Verdict::Holds => wrapped("✓ ", &verdict::holds(&lesson.scope.judged, finding)),
            Verdict::Violated(found) if found.severity == Severity::Unreached => {
                let states = words::grouped(finding.progress.states);
                found.outcome().iter().map(|outcome| wrapped("✗ ", &format!("{outcome} ({states} states)."))).join("\n")
            }
            Verdict::Violated(found) => self.story(found, finding),
            Verdict::Incomplete(cutoff) => {
                let advice = match cutoff {
                    Cutoff::States | Cutoff::Memory if lesson.scope.reduction == Reduction::Off => {
                        " Add --reduce, raise --max-states, make the lesson smaller, or try --random."
                    }
                    Cutoff::States | Cutoff::Memory => " Raise --max-states, make the lesson smaller, or try --random.",
                    Cutoff::Interrupted | Cutoff::Sampled => "",
                };
                wrapped("… ", &(verdict::shortfall(*cutoff, finding.progress) + advice))
            }
        };
        let witnesses = finding.witnesses.iter().map(|witness| wrapped("✓ ", &witness.sentence()));
        let verdict = [verdict].into_iter().chain(witnesses).join("\n");
        format!("{}: {}, within these bounds\n{bounds}\n\n{verdict}", lesson.title, self.schedules())
    }

    fn schedules(&self) -> &'static str {
        if self.random.is_some() { "random schedules" } else { "every schedule" }
    }

    fn story(&self, found: &Counterexample, finding: &Finding) -> String {
        let (actions, states) = (words::count(found.story.len(), "action"), words::grouped(finding.progress.states));
        let mut lines = vec![format!("A schedule of {actions} goes wrong ({states} states searched):")];
        lines.extend(found.variation.sentences().map(|sentence| wrapped("     ", &sentence)));
        for ((action, sentences), number) in found.sentences().zip(1..) {
            lines.push(format!("{number:3}. {action}"));
            lines.extend(sentences.iter().map(|sentence| wrapped("       ", sentence)));
        }
        lines.push(String::new());
        lines.extend(found.outcome().iter().map(|outcome| wrapped("✗ ", outcome)));
        lines.extend(found.waits.iter().map(|wait| wrapped("  ", wait)));
        lines.extend(found.caveat(finding.progress).map(|caveat| wrapped("… ", &caveat)));
        lines.extend(
            self.save.is_none().then(|| "Add --save FILE, and `jeton play FILE` steps through it.".to_string()),
        );
        lines.join("\n")
    }

    /// A counterexample or, if there is none, a schedule that makes a `sometimes` property true.
    fn save(&self, lesson: &Lesson, finding: &Finding) -> Result<(), Diagnostic> {
        let Some(path) = &self.save else { return Ok(()) };
        let text = match (&finding.verdict, finding.witnesses.first()) {
            (Verdict::Violated(found), _) if found.severity != Severity::Unreached => found.lesson_text(lesson)?,
            (_, Some(witness)) => witness.lesson_text(lesson)?,
            _ => return Ok(()),
        };
        let if_exists = if self.force { IfExists::Replace } else { IfExists::Refuse };
        save::write(path, &text, if_exists).map_err(|error| save::explain_failure(path, &error, IF_TAKEN).into())
    }
}

const IF_TAKEN: &str = "choose another name, or add --force";

/// The first Ctrl-C sets the flag, and a second one ends the process at once.
fn catch_interrupt() -> Arc<AtomicBool> {
    let flag = Arc::new(AtomicBool::new(false));
    // If either fails, Ctrl-C simply keeps its usual effect.
    _ = signal_hook::flag::register_conditional_shutdown(
        signal_hook::consts::SIGINT,
        Status::AtLimit as i32,
        flag.clone(),
    );
    _ = signal_hook::flag::register(signal_hook::consts::SIGINT, flag.clone());
    flag
}

fn wrapped(lead: &str, text: &str) -> String {
    let indent = " ".repeat(lead.chars().count());
    textwrap::fill(text, textwrap::Options::new(80).initial_indent(lead).subsequent_indent(&indent))
}

/// The first that broke unannounced, or else the first that broke.
fn foremost(lesson: &Lesson, found: &Counterexample) -> Option<Property> {
    found.properties().min_by_key(|property| lesson.scope.breaks.contains(property))
}

fn as_json(lesson: &Lesson, finding: &Finding) -> Value {
    let mut report = json!({ "verdict": <&str>::from(&finding.verdict), "states": finding.progress.states });
    if let Verdict::Violated(found) = &finding.verdict {
        match &found.culprit {
            Culprit::Properties(_) => report["property"] = foremost(lesson, found).map(|name| name.to_string()).into(),
            Culprit::Program(failure) => report["failure"] = failure.to_string().into(),
        }
        report["cut_short"] = found.cutoff.is_some().into();
        if found.severity != Severity::Unreached {
            report["counterexample"] = found.commands().map(ToString::to_string).collect();
        }
        found.variation.inputs.iter().for_each(|(process, input)| report["inputs"][process.to_string()] = json!(input));
        for (process, picks) in found.variation.picks.iter().copied().into_group_map().into_iter().sorted() {
            report["choose"][process.to_string()] = json!(picks);
        }
    }
    for witness in &finding.witnesses {
        report["reached"][witness.property.name] = witness.commands.iter().map(ToString::to_string).collect();
    }
    let bounds = verdict::bounds(&lesson.setup, &lesson.scope).into_iter();
    report["bounds"] = bounds.map(|(label, bound)| (label.to_string(), Value::from(bound))).collect();
    report
}

fn status(lesson: &Lesson, verdict: &Verdict) -> Status {
    let breaks = &lesson.scope.breaks;
    match verdict {
        Verdict::Incomplete(_) => Status::AtLimit,
        Verdict::Holds if breaks.is_empty() => Status::Fine,
        Verdict::Holds => {
            let cause = format!("the lesson means to break {}, but no schedule does", breaks.iter().join(" or "));
            complain(&Diagnostic::from(Mistake::new(
                cause,
                "allow more under [faults], or set `breaks` under [check]",
            )));
            Status::NotAsTheLessonSays
        }
        Verdict::Violated(found) if foremost(lesson, found).is_some_and(|broken| breaks.contains(&broken)) => {
            found.cutoff.map_or(Status::Fine, |_| Status::AtLimit)
        }
        Verdict::Violated(_) => Status::NotAsTheLessonSays,
    }
}
