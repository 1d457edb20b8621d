//! Marks the program of a submission against a lab.

use std::path::Path;
use std::time::Duration;

use itertools::Itertools;

use super::Lab;
use super::card::{Card, Mark, Zero};
use super::choice::{Choice, choose};
use super::feedback::Shelf;
use super::file::Visibility;
use super::inventory::{file_name, has_extension};
use super::lab::Test;
use super::stage::Stage;
use super::trial;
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
    // Hidden tests go last, so that nothing of them can show in the reason for another's mark.
    let turns = lab.tests.iter().zip(1..).sorted_by_key(|(test, _)| test.visibility != Visibility::Visible);
    let outcomes = turns.map(|(test, number)| (number, test, trial::judge(test, &runner)));
    let outcomes = outcomes.sorted_by_key(|&(number, ..)| number).collect_vec();
    let never_runs =
        outcomes.iter().all(|(.., outcome)| outcome.as_ref().is_err_and(|failure| failure.is_misbehaviour()));
    for (number, test, outcome) in outcomes {
        card.marks.push(match outcome {
            Ok(sentence) => test.mark(test.points, sentence),
            Err(failure) => {
                // A hint is about the algorithm, which a program that crashes never got to.
                let hint = test.hint.iter().filter(|_| !failure.is_misbehaviour());
                let mut mark = test.mark(0, [&failure.sentence].into_iter().chain(hint).join(" "));
                if let Some(shelf) = shelf {
                    mark.replay = shelf.keep_replay(number, &mark, || failure.replay(&test.name));
                }
                mark
            }
        });
    }
    if never_runs {
        let reason = card.marks.iter().find(|mark| !mark.is_hidden()).map(|mark| mark.message.clone());
        let reason = reason.unwrap_or_else(|| "The program fails in every test.".to_string());
        card.zero = Some(Zero::NeverRan(reason.clone()));
        card.remarks.push(reason);
    }
    card.program = shelf.and_then(|shelf| shelf.keep_program(stage, file));
    Ok(())
}

impl Test {
    fn mark(&self, score: u32, message: String) -> Mark {
        Mark {
            name: self.name.clone(),
            score,
            max_score: self.points,
            message,
            visibility: self.visibility,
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
