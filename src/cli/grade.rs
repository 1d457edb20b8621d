//! `jeton grade`

mod class;
mod new;

use std::io::{self, Write};
use std::path::PathBuf;
use std::thread;

use clap::builder::ArgPredicate;
use clap::{Args, ValueEnum, ValueHint};
use indicatif::{ProgressBar, ProgressStyle};
use itertools::Itertools;

pub use new::New;

use super::lesson_args::TrustArg;
use super::{Status, complain, printed};
use crate::grade::intake::submission::{Submission, found_line};
use crate::grade::intake::{Grouping, Intake};
use crate::grade::marking::{Marker, Task, compare_signatures};
use crate::grade::report::feedback::Feedback;
use crate::grade::report::similar::{self, Similar};
use crate::grade::report::{data, text, upload};
use crate::grade::{Assessment, Secrecy};
use crate::lesson::Diagnostic;
use crate::model::words::{self, Mistake};
use crate::program::sandbox::Enforcement;
use crate::program::sandbox::PrivateFolder;
use crate::program::sandbox::account::run_confined_as;
use crate::tui::Glyphs;
use class::{Class, ClassArgs};

const EXAMPLES: &str = "\
Examples:
  jeton grade bully solution.py --out feedback        mark yourself, with a replay of each lost mark
  jeton grade bully moodle.zip --format csv > marks.csv
  jeton grade bully moodle.zip --gradebook worksheet.csv --feedback-zip feedback.zip > filled.csv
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
    #[arg(long, value_enum, default_value = "text", default_value_if("gradebook", ArgPredicate::IsPresent, "csv"))]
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
    #[command(flatten)]
    class: ClassArgs,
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
    let number = text.trim().trim_end_matches('%').replace(',', ".").parse().ok();
    number.filter(|number| (0.0..=100.0).contains(number)).ok_or("give a number from 0 to 100")
}

impl Grade {
    pub(super) fn execute(self, glyphs: Glyphs) -> Result<Status, Diagnostic> {
        if self.format == Format::Gradescope && self.submissions.len() > 1 {
            return Err(Mistake::new("Gradescope's results are those of one student", "name one file or folder").into());
        }
        self.user_id.map(run_confined_as).transpose()?;
        let task = self.task()?.narrowed(&self.tests)?;
        let gradebook = self.class.check(&task, self.format)?;
        let class =
            Class::gather(&self.class, &task, self.submissions(&task)?, self.out.as_deref(), gradebook.as_ref())?;
        let temporary = (self.out.is_none() && self.class.needs_feedback()).then(PrivateFolder::new).transpose();
        let temporary = temporary
            .map_err(|error| Mistake::new(format!("cannot make a temporary folder: {error}"), "give --out a folder"))?;
        let (folder, secrecy) = (self.out.as_deref().or(temporary.as_ref().map(PrivateFolder::path)), self.secrecy());
        let feedback = folder.map(|folder| Feedback::create(folder, secrecy, task.digest())).transpose()?;
        let marked = self.mark(&task, &class.submissions, feedback.as_ref())?;
        let mut everyone = class.with(marked, feedback.as_ref());
        compare_signatures(&mut everyone);
        let similar = match (&task, &feedback) {
            (Task::Lab(lab), Some(feedback)) if class.is_compared => Some(similar::find(lab, &everyone, feedback)),
            _ => None,
        };
        let list = |most| similar.as_deref().map(|pairs| similar::text(pairs, most)).unwrap_or_default();
        let kept = feedback.as_ref().map(|feedback| {
            feedback.finish(&everyone, &list(usize::MAX))?;
            self.class.feedback_zip.iter().try_for_each(|zip| upload::write(zip, &everyone, feedback))
        });
        let shown = everyone.iter().filter(|one| class.is_marked_now(one)).map(|one| self.as_shown(one)).collect_vec();
        match gradebook.map(|gradebook| gradebook.fill(&everyone)).transpose()? {
            Some(filled) => {
                printed(io::stdout().write_all(filled.text.as_bytes()))?;
                filled.notes.iter().for_each(complain);
            }
            None => printed(self.print(&shown, similar.as_deref(), glyphs))?,
        }
        self.warn(&shown, &list(similar::MOST_ON_SCREEN));
        kept.transpose()?;
        Ok(self.status(&shown))
    }

    fn secrecy(&self) -> Secrecy {
        if self.reveal { Secrecy::Lifted } else { Secrecy::Kept }
    }

    fn as_shown(&self, assessment: &Assessment) -> Assessment {
        let mut assessment = assessment.clone();
        if !self.reveal && self.format != Format::Gradescope {
            assessment.conceal();
        }
        if self.out.is_none() {
            assessment.forget_paths();
        }
        assessment
    }

    /// What a teacher must see, whichever format the marks went out in.
    fn warn(&self, assessments: &[Assessment], similar: &str) {
        for one in assessments {
            one.warnings.iter().for_each(|warning| complain(&format!("warning: {}: {warning}", one.name)));
            let changes = one.adjustment_remarks().filter(|_| self.format != Format::Text);
            changes.for_each(|change| complain(&format!("{}: {change}", one.name)));
        }
        if !similar.is_empty() && !matches!(self.format, Format::Text | Format::Json) {
            complain(&similar.trim_end());
        }
    }

    fn status(&self, assessments: &[Assessment]) -> Status {
        let Some(least) = self.fail_under else { return Status::Fine };
        let below = assessments.iter().filter(|assessment| assessment.percent() < least).count();
        if below == 0 {
            return Status::Fine;
        }
        complain(&format!("{} scored under {least}%", words::count(below, "submission")));
        Status::NotAsTheLessonSays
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

    fn submissions(&self, task: &Task) -> Result<Vec<Submission>, Mistake> {
        let grouping =
            if self.single || self.format == Format::Gradescope { Grouping::Single } else { Grouping::Guessed };
        let lab = self.lab.canonicalize().ok().filter(|path| path.is_file());
        let submissions = Intake { grouping, extensions: &task.extensions(), lab }.read(&self.submissions)?;
        found_line(&submissions).inspect(complain);
        Ok(submissions)
    }

    fn mark(
        &self,
        task: &Task,
        submissions: &[Submission],
        feedback: Option<&Feedback>,
    ) -> Result<Vec<Assessment>, Diagnostic> {
        if let Some(warning) = matches!(task, Task::Lab(_)).then(Enforcement::here).and_then(Enforcement::warning) {
            complain(&format!("warning: {warning}"));
        }
        let jobs = self.jobs.map_or_else(|| thread::available_parallelism().map_or(1, usize::from), usize::from);
        let style =
            ProgressStyle::with_template("marking {wide_bar} {pos}/{len}, {eta} left").expect("a valid template");
        let bar = ProgressBar::new(submissions.len() as u64).with_style(style);
        bar.tick();
        let assessments = Marker { task, feedback, jobs }.mark_all(submissions, || bar.inc(1));
        bar.finish_and_clear();
        let assessments = assessments?;
        if let Some(gone @ 1..) = feedback.map(|feedback| feedback.forget_others(submissions)) {
            complain(&format!(
                "Removed the feedback of {} not in this class.",
                words::count(gone, "earlier submission")
            ));
        }
        Ok(assessments)
    }

    fn print(&self, assessments: &[Assessment], similar: Option<&[Similar]>, glyphs: Glyphs) -> io::Result<()> {
        let mut out = io::BufWriter::new(io::stdout());
        match self.format {
            Format::Text => {
                let report = text::report(assessments)
                    + &similar.map(|pairs| similar::text(pairs, similar::MOST_ON_SCREEN)).unwrap_or_default();
                out.write_all(glyphs.text(&report).as_bytes())
            }
            Format::Json => data::json(assessments, similar, &mut out),
            Format::Csv => data::csv(assessments, &mut out),
            Format::Junit => data::junit(assessments, &mut out),
            Format::Gradescope => assessments.iter().try_for_each(|assessment| data::gradescope(assessment, &mut out)),
        }?;
        out.flush()
    }
}
