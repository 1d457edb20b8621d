//! Marks the program of a submission against a lab.

use std::path::Path;
use std::time::Duration;

use itertools::Itertools;

use super::Lab;
use super::card::{Card, Mark, Zero};
use super::choice::{Choice, choose};
use super::feedback::Shelf;
use super::file::Visibility;
use super::hint::Topic;
use super::inventory::{file_name, has_extension};
use super::lab::Test;
use super::stage::Stage;
use super::trial::{self, Failure};
use crate::lesson::Cause;
use crate::model::words::Mistake;
use crate::program::{Confinement, Limits, Runner};

pub const EXTENSIONS: [&str; 2] = ["py", "java"];
/// So that a program that loops or sleeps in every test does not hold up the class.
const PATIENCE: Duration = Duration::from_secs(12);

/// An error stops the marking: it is no fault of the student's.
pub fn mark(lab: &Lab, stage: &Stage, card: &mut Card, shelf: Option<&Shelf>) -> Result<(), Mistake> {
    let Choice { file, doubt } = choose(lab, stage);
    doubt.iter().for_each(|doubt| card.warn(doubt.clone()));
    let opened = match file {
        Ok(file) => open(stage, file)?.map(|runner| (file, runner)),
        Err(sentence) => Err(sentence),
    };
    let (file, runner) = match opened {
        Ok(opened) => opened,
        Err(sentence) => {
            card.marks = lab.tests.iter().map(|test| test.mark(0, sentence.clone())).collect();
            card.zero = Some(Zero::Packaging(sentence.clone()));
            card.remarks.extend(Some(sentence).filter(|sentence| !card.warnings.contains(sentence)));
            return Ok(());
        }
    };
    card.remarks.extend(stage.remark_on_choice(file).filter(|_| doubt.is_none()));
    let outcomes = try_tests(lab, &runner);
    for Outcome { number, test, result } in outcomes.iter().sorted_by_key(|outcome| outcome.number) {
        card.marks.push(match result {
            Ok(sentence) => test.mark(test.points, sentence.clone()),
            Err(failure) => {
                let mut mark = Mark { cause: Some(failure.cause.clone()), ..test.mark(0, failure.message()) };
                if let Some(shelf) = shelf {
                    let replay = || witness(failure, &outcomes)?.replay(&test.name);
                    mark.replay = shelf.keep_replay(*number, &mark, replay);
                }
                mark
            }
        });
    }
    let never_runs = card.marks.iter().all(|mark| mark.program_fault().is_some());
    if never_runs {
        let reason = card.marks.iter().find(|mark| !mark.is_hidden()).map(|mark| mark.message.clone());
        let reason = reason.unwrap_or_else(|| "The program fails in every test.".to_string());
        card.zero = Some(Zero::NeverRan(reason.clone()));
        card.remarks.push(reason);
    }
    card.program = shelf.and_then(|shelf| shelf.keep_program(stage, file));
    Ok(())
}

struct Outcome<'a> {
    /// The test's place in its lab, from 1.
    number: usize,
    test: &'a Test,
    result: Result<String, Box<Failure>>,
}

/// Hidden tests go last, so that nothing of them can show in the reason for another's mark.
fn try_tests<'a>(lab: &'a Lab, runner: &Runner) -> Vec<Outcome<'a>> {
    let turns = lab.tests.iter().zip(1..).sorted_by_key(|(test, _)| test.visibility != Visibility::Visible);
    let outcomes = turns.map(|(test, number)| Outcome { number, test, result: trial::judge(test, runner) });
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
fn witness<'a>(failure: &'a Failure, outcomes: &'a [Outcome]) -> Option<&'a Failure> {
    match &failure.cause {
        // It adds up over all the tests, so no one run shows it.
        Cause::Program(fault) if *fault.root() == Limits::past_patience(PATIENCE) => None,
        // A fault of no one event, such as impurity, fails every test after the one that met it.
        Cause::Program(fault) if fault.origin.is_none() => {
            let mut failures = outcomes.iter().filter_map(|outcome| outcome.result.as_ref().err());
            failures.find(|first| first.cause == failure.cause).map(Box::as_ref)
        }
        _ => Some(failure),
    }
}

impl Test {
    fn mark(&self, score: u32, message: String) -> Mark {
        Mark {
            name: self.name.clone(),
            score,
            max_score: self.points,
            message,
            visibility: self.visibility,
            cause: None,
            replay: None,
        }
    }
}

/// The outer error is a missing Python or JDK. The inner one is a sentence on an executable that does not start.
fn open(stage: &Stage, file: &Path) -> Result<Result<Runner, String>, Mistake> {
    let (path, is_source) = (stage.path().join(file), has_extension(&file_name(file), &EXTENSIONS));
    // Zips and learning platforms drop this permission.
    #[cfg(unix)]
    let _ = std::fs::set_permissions(&path, std::os::unix::fs::PermissionsExt::from_mode(0o755));
    let limits = Limits { slow_replies: Some(PATIENCE), ..Limits::default() };
    match Runner::open(&path, limits, Confinement::ToFolder(stage.path().to_owned())) {
        Err(mistake) if !is_source => Ok(Err(format!("Nothing was marked: {mistake}."))),
        opened => opened.map(Ok),
    }
}
