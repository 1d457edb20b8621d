//! The flags of `jeton grade` that concern a whole class, and the class that they apply to.

use std::path::{Path, PathBuf};

use clap::{Args, ValueHint};
use itertools::Itertools;

use super::{Format, percentage};
use crate::cli::complain;
use crate::grade::class::adjustments;
use crate::grade::class::gradebook::Gradebook;
use crate::grade::class::names::{self, Student};
use crate::grade::intake::submission::Submission;
use crate::grade::marking::Task;
use crate::grade::report::feedback::Feedback;
use crate::grade::report::records::Record;
use crate::grade::report::upload;
use crate::grade::{Adjustment, Assessment};
use crate::lesson::Diagnostic;
use crate::model::words::{self, Mistake};

#[derive(Args)]
#[command(next_help_heading = "For a class")]
pub struct ClassArgs {
    /// Print this Moodle worksheet or Canvas export with the marks filled in; the file itself stays as it is
    #[arg(long, value_name = "FILE.csv", value_hint = ValueHint::FilePath)]
    gradebook: Option<PathBuf>,
    /// The heading of the gradebook's column that takes the marks
    #[arg(long, value_name = "HEADING", requires = "gradebook")]
    column: Option<String>,
    /// Write everyone's feedback as a zip that Moodle takes
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub feedback_zip: Option<PathBuf>,
    /// Change marks: its columns are student (an id or a name), score (7, +1 or -10%) and reason
    #[arg(long, value_name = "FILE.csv", value_hint = ValueHint::FilePath)]
    adjust: Option<PathBuf>,
    /// Take this share of the maximum off work that the platform marks as late
    #[arg(long, value_name = "PERCENT", value_parser = percentage)]
    late_penalty: Option<f64>,
    /// List the programs that are unusually alike; no mark changes
    #[arg(long)]
    similar: bool,
    /// Mark only this student, by id or name, and keep the others' marks in --out. A lone file is taken for theirs
    #[arg(long, value_name = "WHO")]
    student: Option<String>,
}

impl ClassArgs {
    pub fn needs_feedback(&self) -> bool {
        self.similar || self.feedback_zip.is_some()
    }

    /// Finds what can be found wrong before anything is marked.
    pub(super) fn check(&self, task: &Task, format: Format) -> Result<Option<Gradebook>, Mistake> {
        if self.gradebook.is_some() && format != Format::Csv {
            return Err(Mistake::new("--gradebook prints a CSV file", "leave out --format"));
        }
        if self.similar && !matches!(task, Task::Lab(_)) {
            return Err(Mistake::new("--similar compares programs, and right answers are all alike", "leave it out"));
        }
        self.feedback_zip.as_deref().map(upload::check_target).transpose()?;
        self.gradebook.as_deref().map(|file| Gradebook::read(file, self.column.as_deref())).transpose()
    }
}

pub struct Class {
    /// Those that are to be marked now.
    pub submissions: Vec<Submission>,
    /// Whether likely copies are looked for. Marking one student again keeps that as it was.
    pub is_compared: bool,
    /// When one student is marked again: the others, as they were.
    others: Vec<Assessment>,
    /// For those to be marked, and then for the others.
    changes: Vec<(Option<f64>, Vec<Adjustment>)>,
}

impl Class {
    pub fn gather(
        args: &ClassArgs,
        task: &Task,
        mut submissions: Vec<Submission>,
        out: Option<&Path>,
        gradebook: Option<&Gradebook>,
    ) -> Result<Class, Diagnostic> {
        let is_one = args.student.is_some() || matches!(&submissions[..], [only] if !only.is_from_class);
        let records = out.filter(|_| is_one).map(Record::all).unwrap_or_default();
        if let Some(who) = &args.student {
            submissions = vec![work_of(who, submissions, &records, gradebook)?];
        }
        let (own, others): (Vec<_>, Vec<_>) =
            records.into_iter().partition(|record| record.assessment.slug == submissions[0].slug);
        let (others, outdated): (Vec<_>, Vec<_>) = others.into_iter().partition(|record| record.task == task.digest());
        if !outdated.is_empty() {
            let marks = words::count(outdated.len(), "earlier submission");
            complain(&format!(
                "warning: the tests have changed, so the class's results leave out {marks}: mark the class again"
            ));
        }
        let others = others.into_iter().map(|record| record.assessment).collect_vec();
        let earlier =
            (0..submissions.len()).map(|_| own.first().map(|record| &record.assessment)).chain(others.iter().map(Some));
        let changes =
            earlier.map(|one| one.map(|one| (one.late_penalty, one.adjustments.clone())).unwrap_or_default()).collect();
        let is_compared = args.similar || !others.is_empty() && out.is_some_and(Feedback::has_sources);
        let mut class = Class { submissions, is_compared, others, changes };
        class.change(args, task)?;
        Ok(class)
    }

    /// A flag that is given takes the place of what an earlier marking was told.
    fn change(&mut self, args: &ClassArgs, task: &Task) -> Result<(), Diagnostic> {
        if let Some(file) = &args.adjust {
            let students = self.submissions.iter().map(student).chain(self.others.iter().map(Assessment::student));
            let adjustments = adjustments::read(file, &students.collect_vec(), task.max_score()?)?;
            self.changes.iter_mut().zip(adjustments).for_each(|((_, old), new)| *old = new);
        }
        if args.late_penalty.is_some() {
            self.changes.iter_mut().for_each(|(penalty, _)| *penalty = args.late_penalty);
            if !self.submissions.iter().any(|one| one.is_late) && !self.others.iter().any(|one| one.is_late) {
                complain(&"warning: no work is marked as late. Only Canvas's downloads tell; for others, use --adjust");
            }
        }
        Ok(())
    }

    /// Everyone's final marks, in the order of the names.
    pub fn with(&self, marked: Vec<Assessment>, feedback: Option<&Feedback>) -> Vec<Assessment> {
        let mut everyone = [marked, self.others.clone()].concat();
        for (one, (penalty, adjustments)) in everyone.iter_mut().zip(&self.changes) {
            if (&one.late_penalty, &one.adjustments) != (penalty, adjustments) {
                (one.late_penalty, one.adjustments) = (*penalty, adjustments.clone());
                feedback.inspect(|feedback| feedback.keep_assessment(one));
            }
        }
        everyone.sort_by_cached_key(|one| (one.name.to_lowercase(), one.name.clone()));
        everyone
    }

    pub fn is_marked_now(&self, assessment: &Assessment) -> bool {
        self.others.is_empty() || self.submissions[0].slug == assessment.slug
    }
}

fn student(submission: &Submission) -> Student<'_> {
    Student { name: &submission.name, id: submission.id.as_deref() }
}

/// Their part of a class, or else the one piece of work that was given, under the name that they were marked by before.
fn work_of(
    who: &str,
    mut submissions: Vec<Submission>,
    records: &[Record],
    gradebook: Option<&Gradebook>,
) -> Result<Submission, Mistake> {
    if !matches!(&submissions[..], [only] if !only.is_from_class) || records.is_empty() {
        let place = names::find(who, &submissions.iter().map(student).collect_vec())?;
        return Ok(Submission { is_from_class: false, ..submissions.swap_remove(place) });
    }
    let (marked, work) = (records.iter().map(|record| record.assessment.student()), submissions.swap_remove(0));
    let is_absent = |listed: &Student| marked.clone().all(|one| one.id != listed.id);
    let everyone =
        marked.clone().chain(gradebook.into_iter().flat_map(Gradebook::students).filter(is_absent)).collect_vec();
    let place = names::find(who, &everyone).map_err(|mistake| match gradebook {
        None => Mistake::new(
            mistake.cause,
            format!("{}; for someone who had handed nothing in, add --gradebook", mistake.remedy),
        ),
        Some(_) => mistake,
    })?;
    let Some(record) = records.get(place) else {
        let Submission { name, id, slug, .. } = Submission::named(everyone[place].name, everyone[place].id);
        return Ok(Submission { name, id, slug, ..work });
    };
    let Assessment { name, id, slug, is_late, .. } = record.assessment.clone();
    Ok(Submission { name, id, slug, is_late, ..work })
}
