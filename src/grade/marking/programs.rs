//! Marks the program of a submission against a lab.

use std::path::{Path, PathBuf};
use std::time::Duration;

use itertools::Itertools;

use super::selection::{Choice, choose};
use super::test::{self, Failure};
use crate::grade::assessment::{Assessment, Mark, Zero};
use crate::grade::intake::item::{SOURCE_EXTENSIONS, file_name, has_extension};
use crate::grade::intake::workspace::Workspace;
use crate::grade::lab::hint::Topic;
use crate::grade::lab::{Lab, Test, Visibility};
use crate::grade::report::feedback::StudentFolder;
use crate::lesson::Cause;
use crate::model::words::Mistake;
use crate::program::languages::other::{self, Built};
use crate::program::languages::{Compiler, NotReady};
use crate::program::sandbox::Confinement;
use crate::program::{Limits, Runner};

/// So that a program that loops or sleeps in every test does not hold up the class.
const MOST_SLOW_TIME: Duration = Duration::from_secs(12);

/// An error stops the marking: it is no fault of the student's.
pub fn mark(
    lab: &Lab,
    workspace: &Workspace,
    compiler: &mut Compiler,
    assessment: &mut Assessment,
    student_folder: Option<&StudentFolder>,
) -> Result<(), Mistake> {
    let Choice { file, doubt } = choose(lab, workspace);
    doubt.iter().for_each(|doubt| assessment.warn(doubt.clone()));
    let opened = match file {
        Ok(file) => open(lab, workspace, file, compiler)?.map(|opened| (file, opened)),
        Err(sentence) => Err(sentence),
    };
    let (file, Opened { runner, program, needed }) = match opened {
        Ok(opened) => opened,
        Err(sentence) => {
            assessment.marks = lab.tests.iter().map(|test| test.mark(0, Some(sentence.clone()))).collect();
            assessment.zero = Some(Zero::Packaging(sentence.clone()));
            assessment.remarks.extend(Some(sentence).filter(|sentence| !assessment.warnings.contains(sentence)));
            return Ok(());
        }
    };
    assessment.remarks.extend(workspace.remark_on_choice(file).filter(|_| doubt.is_none()));
    let outcomes = try_tests(lab, &runner);
    for Outcome { number, test, result, is_out_of_time } in outcomes.iter().sorted_by_key(|outcome| outcome.number) {
        assessment.marks.push(match result {
            Ok(sentence) => test.mark(test.points, sentence.clone()),
            Err(failure) => {
                let program_fault = failure.cause.program_fault().map(ToString::to_string);
                let mut mark = Mark { program_fault, ..test.mark(0, Some(failure.message())) };
                // Time adds up over all the tests, so no one run shows that it ran out.
                if let Some(student_folder) = student_folder.filter(|_| !is_out_of_time) {
                    let replay = || shown_by(failure, &outcomes)?.replay(&test.name);
                    mark.replay = student_folder.keep_replay(*number, &mark, replay);
                }
                mark
            }
        });
    }
    let never_runs = assessment.marks.iter().all(|mark| mark.program_fault.is_some());
    if never_runs {
        let reason = assessment.marks.iter().find(|mark| !mark.is_hidden()).map(|mark| mark.message().to_string());
        let reason = reason.unwrap_or_else(|| "The program fails in every test.".to_string());
        assessment.zero = Some(Zero::NeverRan(reason.clone()));
        assessment.remarks.push(reason);
    }
    assessment.program =
        student_folder.and_then(|student_folder| student_folder.keep_program(workspace, &program, &needed));
    Ok(())
}

struct Outcome<'a> {
    /// The test's place in its lab, from 1.
    number: usize,
    test: &'a Test,
    result: Result<Option<String>, Box<Failure>>,
    is_out_of_time: bool,
}

/// Hidden tests go last, so that nothing of them can show in the reason for another's mark.
fn try_tests<'a>(lab: &'a Lab, runner: &Runner) -> Vec<Outcome<'a>> {
    let turns = lab.tests.iter().zip(1..).sorted_by_key(|(test, _)| test.visibility != Visibility::Visible);
    let outcomes = turns.map(|(test, number)| {
        let (refusals, result) = (runner.usage().refusals, test::judge(test, runner));
        Outcome { number, test, result, is_out_of_time: runner.usage().refusals > refusals }
    });
    let mut outcomes = outcomes.collect_vec();
    // A property that breaks even in the first test does not break because of what a later one is about.
    if let [Outcome { result: Err(first), .. }, later @ ..] = outcomes.as_mut_slice()
        && let topic @ Some(Topic::Property(_)) = Topic::of(&first.cause)
    {
        let failures = later.iter_mut().filter_map(|outcome| outcome.result.as_mut().err());
        failures.filter(|failure| Topic::of(&failure.cause) == topic).for_each(|failure| failure.hint = None);
    }
    outcomes
}

/// The failure whose run shows this one.
fn shown_by<'a>(failure: &'a Failure, outcomes: &'a [Outcome]) -> Option<&'a Failure> {
    match &failure.cause {
        // A fault of no one event, such as impurity, fails every test after the one that met it.
        Cause::Program(fault) if fault.origin.is_none() => {
            let mut failures = outcomes.iter().filter_map(|outcome| outcome.result.as_ref().err());
            failures.find(|first| first.cause == failure.cause).map(Box::as_ref)
        }
        _ => Some(failure),
    }
}

impl Test {
    fn mark(&self, score: u32, comment: Option<String>) -> Mark {
        Mark::new(self.name.clone(), score, self.points, comment, self.visibility)
    }
}

struct Opened {
    runner: Runner,
    /// What `--program` takes. For a language of the lab's own, it is the script that starts what was built.
    program: PathBuf,
    /// The files without which it may not run.
    needed: Vec<PathBuf>,
}

/// The outer error is a missing Python, JDK or compiler. The inner one is a sentence on a program that does not start.
fn open(
    lab: &Lab,
    workspace: &Workspace,
    file: &Path,
    compiler: &mut Compiler,
) -> Result<Result<Opened, String>, Mistake> {
    let (mut program, extensions) = (file.to_owned(), lab.extensions());
    let is_needed =
        |other: &&PathBuf| other.extension() == file.extension() || has_extension(&file_name(other), &extensions);
    let mut needed = workspace.files.iter().filter(is_needed).cloned().collect_vec();
    if let Some(language) = lab.language_of(file) {
        match other::build(workspace.path(), file, language.build.as_deref(), &language.run) {
            Ok(Built { script, files }) => (program, needed) = (script, files),
            Err(NotReady::Faulty(mistake)) => return Ok(Err(format!("Nothing was marked: {mistake}."))),
            Err(NotReady::Missing(mistake)) => return Err(mistake),
        }
    }
    let (path, is_source) = (workspace.path().join(&program), has_extension(&file_name(&program), &SOURCE_EXTENSIONS));
    // Zips and learning platforms drop this permission.
    #[cfg(unix)]
    let _ = std::fs::set_permissions(&path, std::os::unix::fs::PermissionsExt::from_mode(0o755));
    let limits = Limits { slow_replies: Some(MOST_SLOW_TIME), ..Limits::default() };
    match Runner::open_with(&path, limits, Confinement::ToFolder(workspace.path().to_owned()), compiler) {
        Err(mistake) if !is_source => Ok(Err(format!("Nothing was marked: {mistake}."))),
        opened => opened.map(|runner| Ok(Opened { runner, program, needed })),
    }
}
