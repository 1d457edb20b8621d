//! Marks a class, several submissions at a time.

mod answers;
mod programs;
mod scenario;
mod selection;
mod test;

use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use itertools::Itertools;

use super::assessment::{Assessment, Digest, Zero};
use super::intake::submission::Submission;
use super::intake::workspace::Workspace;
use super::lab::Lab;
use super::report::feedback::Feedback;
use crate::course::Assignment;
use crate::lesson::Diagnostic;
use crate::lesson::library::catalogue;
use crate::model::words::{self, Mistake};
use crate::program::languages::Compiler;
use crate::program::{Runner, Trust};
pub use answers::compare_signatures;

/// What the students were set.
pub enum Task {
    Lab(Lab),
    Answers(Assignment),
}

impl Task {
    /// A bare id that names a lab means the lab.
    pub fn find(name: &Path, trust: Trust) -> Result<Task, Diagnostic> {
        if Lab::is_called(name) {
            let lab = Lab::find(name)?;
            if !lab.languages.is_empty() && !Runner::is_allowed(trust) {
                let cause = format!(
                    "{} has commands that build and run programs, and they cannot be confined here",
                    lab.source.name
                );
                return Err(Mistake::new(cause, "read them under [language], and add --trust").into());
            }
            return Ok(Task::Lab(lab));
        }
        let is_near_lab = words::closest(&name.to_string_lossy(), Lab::ids()).is_some();
        match Assignment::find(name, trust) {
            Err(_) if is_near_lab && name.extension().is_none() && catalogue::find(name, None).is_err() => {
                Lab::find(name).map(Task::Lab)
            }
            found => found.map(Task::Answers),
        }
    }

    /// With only the tests of these names, if there are any.
    pub fn narrowed(mut self, names: &[String]) -> Result<Task, Mistake> {
        match &mut self {
            _ if names.is_empty() => {}
            Task::Lab(lab) => {
                let find = |name: &String| words::pick("test", name, &lab.tests, |test| test.name.clone());
                let chosen: Vec<String> =
                    names.iter().map(|name| find(name).map(|test| test.name.clone())).try_collect()?;
                lab.tests.retain(|test| chosen.contains(&test.name));
            }
            Task::Answers(_) => return Err(Mistake::new("only a lab has tests", "leave out --test for answer files")),
        }
        Ok(self)
    }

    pub fn extensions(&self) -> Vec<&str> {
        match self {
            Task::Lab(lab) => lab.extensions(),
            Task::Answers(_) => answers::EXTENSIONS.into(),
        }
    }

    pub fn max_score(&self) -> Result<u32, Diagnostic> {
        Ok(match self {
            Task::Lab(lab) => lab.points(),
            Task::Answers(assignment) => assignment.blank()?.marks.iter().map(|mark| mark.max_score).sum(),
        })
    }

    /// It differs between tasks that could give the same work different marks.
    pub fn digest(&self) -> Digest {
        match self {
            Task::Lab(lab) => Digest::of(lab.tests.iter().map(|test| &test.name).chain([&lab.source.text])),
            Task::Answers(Assignment::Paper(paper)) => {
                Digest::of(paper.parts.iter().map(|(lesson, _)| &lesson.source.text))
            }
            Task::Answers(Assignment::OwnSheet(kind)) => Digest::of([kind.to_string()]),
        }
    }
}

pub struct Marker<'a> {
    pub task: &'a Task,
    pub feedback: Option<&'a Feedback>,
    pub jobs: usize,
}

impl Marker<'_> {
    /// The assessments come in the order of the submissions. `tick` is called as each is done.
    pub fn mark_all(&self, submissions: &[Submission], tick: impl Fn() + Sync) -> Result<Vec<Assessment>, Diagnostic> {
        let (next, workers) = (AtomicUsize::new(0), self.jobs.min(submissions.len()));
        let work = |_worker| {
            #[cfg(target_os = "linux")]
            crate::program::keep_to_own_core(_worker, workers);
            let mut compiler = Compiler::default();
            let places = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
            let assessments = places.map_while(|place| {
                let assessment = self.mark(submissions.get(place)?, &mut compiler);
                if assessment.is_err() {
                    next.store(submissions.len(), Ordering::Relaxed);
                }
                tick();
                Some((place, assessment))
            });
            assessments.collect_vec()
        };
        // Not rayon's threads: one that waits for a search would take up another submission meanwhile.
        let assessments = thread::scope(|scope| {
            let workers = (0..workers).map(|worker| scope.spawn(move || work(worker))).collect_vec();
            let join = |worker: thread::ScopedJoinHandle<'_, _>| {
                worker.join().unwrap_or_else(|why| std::panic::resume_unwind(why))
            };
            workers.into_iter().flat_map(join).collect_vec()
        });
        assessments.into_iter().sorted_by_key(|(place, _)| *place).map(|(_, assessment)| assessment).collect()
    }

    fn mark(&self, submission: &Submission, compiler: &mut Compiler) -> Result<Assessment, Diagnostic> {
        let workspace = Workspace::of(&submission.items).map_err(|error| {
            let remedy = "check that the temporary folder (TMPDIR) exists and has room";
            Mistake::new(format!("cannot unpack the work of {}: {error}", submission.name), remedy)
        })?;
        let work = Digest::of(
            workspace.contents().chain([format!("{:?}", (&submission.name, submission.is_late)).into_bytes()]),
        );
        if let Some(earlier) = self
            .feedback
            .filter(|_| submission.is_from_class)
            .and_then(|feedback| feedback.resume(&submission.slug, work))
        {
            return Ok(earlier);
        }
        let mut assessment = Assessment { work, ..Assessment::blank(submission) };
        assessment.remarks.extend_from_slice(&submission.remarks);
        let student_folder = self.feedback.map(|feedback| feedback.student_folder(&submission.slug));
        match self.task {
            Task::Lab(lab) => programs::mark(lab, &workspace, compiler, &mut assessment, student_folder.as_ref())?,
            Task::Answers(assignment) => answers::mark(assignment, &workspace, &mut assessment)?,
        }
        if let Task::Lab(Lab { withheld_points: points @ 1.., .. }) = self.task {
            let worth = words::count(*points as usize, "more point");
            assessment.remarks.push(format!("Your teacher also runs hidden tests, worth {worth}."));
        }
        const MOST_REMARKS: usize = 5;
        let unsaid =
            workspace.remarks.iter().filter(|remark| !assessment.remarks.iter().any(|said| said.contains(*remark)));
        let unsaid = unsaid.unique().take(MOST_REMARKS).cloned().collect_vec();
        assessment.remarks.extend(unsaid);
        // What was left out or passed over may have been the work.
        let doubt = assessment.warnings.first().filter(|_| matches!(self.task, Task::Lab(_)));
        if let Some(cause) = workspace.remarks.first().or(submission.warnings.first()).or(doubt)
            && assessment.earned() == 0
            && !matches!(assessment.zero, Some(Zero::Packaging(_)))
        {
            assessment.zero = Some(Zero::Packaging(cause.clone()));
        }
        self.feedback.inspect(|feedback| feedback.keep_assessment(&assessment));
        Ok(assessment)
    }
}
