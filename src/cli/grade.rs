//! `jeton grade`

mod new;

use std::io::{self, Write};
use std::path::PathBuf;
use std::thread;

use clap::{Args, ValueEnum, ValueHint};
use indicatif::{ProgressBar, ProgressStyle};

pub use new::New;

use super::lesson_args::TrustArg;
use super::{Status, complain, printed};
use crate::grade::intake::submission::found_line;
use crate::grade::intake::{Grouping, Intake};
use crate::grade::marking::{Marker, Task, compare_signatures};
use crate::grade::report::feedback::Feedback;
use crate::grade::report::{data, text};
use crate::grade::{Assessment, Secrecy};
use crate::lesson::Diagnostic;
use crate::model::words::{self, Mistake};
use crate::program::sandbox::Enforcement;
use crate::program::sandbox::account::run_confined_as;
use crate::tui::Glyphs;

const EXAMPLES: &str = "\
Examples:
  jeton grade bully solution.py --out feedback        mark yourself, with a replay of each lost mark
  jeton grade bully moodle.zip --format csv > marks.csv
  jeton grade lab.toml solution.py --format junit --fail-under 100
  jeton grade practice:clocks answers/                mark answer files

In a folder or an archive, each file or folder is one submission. It exits with 0 whatever the marks, but for --fail-under.";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Grade {
    /// A lab's id or a lab file; for answer files, a lesson or a practice sheet
    #[arg(value_hint = ValueHint::FilePath)]
    lab: PathBuf,
    /// Files, folders of them, zip or tar.gz archives, or downloads from Moodle, Canvas, Blackboard or Brightspace
    #[arg(required = true, value_name = "SUBMISSION", value_hint = ValueHint::AnyPath)]
    submissions: Vec<PathBuf>,
    /// How to print the marks
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
    /// Write a folder of feedback and replays for each submission here
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    out: Option<PathBuf>,
    /// Mark this many at once; the marks are the same [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    jobs: Option<u16>,
    /// Exit with 1 if any submission scores less than this
    #[arg(long, value_name = "PERCENT", value_parser = percentage)]
    fail_under: Option<f64>,
    /// Run only this test of the lab; may be repeated
    #[arg(long = "test", value_name = "NAME")]
    tests: Vec<String>,
    /// Take each folder or zip as one student's work, not as a class
    #[arg(long)]
    single: bool,
    /// Say why hidden tests failed, and write their replays to DIR/hidden
    #[arg(long)]
    reveal: bool,
    /// Run programs as this user. It is for the autograder, which also puts what they need within that user's reach
    #[arg(long, hide = true, value_parser = clap::value_parser!(u32).range(1..i64::from(u32::MAX)))]
    user_id: Option<u32>,
    #[command(flatten)]
    trust: TrustArg,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Format {
    Text,
    Json,
    Csv,
    Junit,
    Gradescope,
}

fn percentage(text: &str) -> Result<f64, &'static str> {
    let number = text.trim().trim_end_matches('%').parse().ok();
    number.filter(|number| (0.0..=100.0).contains(number)).ok_or("give a number from 0 to 100")
}

impl Grade {
    pub(super) fn execute(self, glyphs: Glyphs) -> Result<Status, Diagnostic> {
        if self.format == Format::Gradescope && self.submissions.len() > 1 {
            return Err(Mistake::new("Gradescope's results are those of one student", "name one file or folder").into());
        }
        self.user_id.map(run_confined_as).transpose()?;
        let (mut assessments, feedback) = self.mark(&self.task()?.narrowed(&self.tests)?)?;
        let kept = feedback.map(|feedback| feedback.finish(&assessments));
        if !self.reveal && self.format != Format::Gradescope {
            assessments.iter_mut().for_each(Assessment::conceal);
        }
        printed(self.print(&assessments, glyphs))?;
        for assessment in &assessments {
            assessment
                .warnings
                .iter()
                .for_each(|warning| complain(&format!("warning: {}: {warning}", assessment.name)));
        }
        kept.transpose()?;
        let Some(least) = self.fail_under else { return Ok(Status::Fine) };
        let below = assessments.iter().filter(|assessment| assessment.percent() < least).count();
        if below == 0 {
            return Ok(Status::Fine);
        }
        complain(&format!("{} scored under {least}%", words::count(below, "submission")));
        Ok(Status::NotAsTheLessonSays)
    }

    fn task(&self) -> Result<Task, Diagnostic> {
        let extension = self.lab.extension().unwrap_or_default().to_ascii_lowercase();
        let is_work =
            self.lab.is_dir() || ["py", "java", "zip", "tar", "gz", "tgz"].iter().any(|known| extension == *known);
        match Task::find(&self.lab, self.trust.get()) {
            Err(_) if is_work => {
                let cause = format!("{} is not a lab or a lesson", self.lab.display());
                Err(Mistake::new(cause, "name the lab first, as in `jeton grade lab.toml solution.py`").into())
            }
            found => found,
        }
    }

    fn mark(&self, task: &Task) -> Result<(Vec<Assessment>, Option<Feedback>), Diagnostic> {
        let grouping =
            if self.single || self.format == Format::Gradescope { Grouping::Single } else { Grouping::Guessed };
        let lab = self.lab.canonicalize().ok().filter(|path| path.is_file());
        let submissions = Intake { grouping, extensions: task.extensions(), lab }.read(&self.submissions)?;
        found_line(&submissions).inspect(complain);
        if let Some(warning) = matches!(task, Task::Lab(_)).then(Enforcement::here).and_then(Enforcement::warning) {
            complain(&format!("warning: {warning}"));
        }
        let secrecy = if self.reveal { Secrecy::Lifted } else { Secrecy::Kept };
        let feedback = self.out.as_deref().map(|folder| Feedback::create(folder, secrecy)).transpose()?;
        let jobs = self.jobs.map_or_else(|| thread::available_parallelism().map_or(1, usize::from), usize::from);
        let style =
            ProgressStyle::with_template("marking {wide_bar} {pos}/{len}, {eta} left").expect("a valid template");
        let bar = ProgressBar::new(submissions.len() as u64).with_style(style);
        bar.tick();
        let assessments = Marker { task, feedback: feedback.as_ref(), jobs }.mark_all(&submissions, || bar.inc(1));
        bar.finish_and_clear();
        let mut assessments = assessments?;
        compare_signatures(&mut assessments);
        if let Some(gone @ 1..) = feedback.as_ref().map(|feedback| feedback.forget_others(&submissions)) {
            complain(&format!(
                "Removed the feedback of {} not in this class.",
                words::count(gone, "earlier submission")
            ));
        }
        Ok((assessments, feedback))
    }

    fn print(&self, assessments: &[Assessment], glyphs: Glyphs) -> io::Result<()> {
        let mut out = io::BufWriter::new(io::stdout());
        match self.format {
            Format::Text => out.write_all(glyphs.text(&text::report(assessments)).as_bytes()),
            Format::Json => data::json(assessments, &mut out),
            Format::Csv => data::csv(assessments, &mut out),
            Format::Junit => data::junit(assessments, &mut out),
            Format::Gradescope => assessments.iter().try_for_each(|assessment| data::gradescope(assessment, &mut out)),
        }?;
        out.flush()
    }
}
