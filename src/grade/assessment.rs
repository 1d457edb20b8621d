//! The marks of one submission.

use std::path::PathBuf;

use super::intake::submission::Submission;
use super::lab::Visibility;
use crate::lesson::Cause;
use crate::model::words::Mistake;

#[derive(Clone, Debug, Default)]
pub struct Assessment {
    pub name: String,
    /// As the learning platform gives it.
    pub id: Option<String>,
    /// What a reader should know besides the marks.
    pub remarks: Vec<String>,
    /// Those remarks that put in doubt whose work was marked, or which file.
    pub warnings: Vec<String>,
    /// The name that an answer file gives.
    pub signature: Option<String>,
    /// The same tests, in the same order, in every assessment.
    pub marks: Vec<Mark>,
    /// The copy of the program that the replays go with.
    pub program: Option<PathBuf>,
    /// Why it has no marks, if that says nothing of the student's algorithm or answers.
    pub zero: Option<Zero>,
}

/// Each holds a sentence on the cause.
#[derive(Clone, Debug)]
pub enum Zero {
    /// The work is missing, cannot be unpacked or read, or cannot be told from the other files.
    Packaging(String),
    /// The program fails in every test, as it does when a file that it imports was not handed in.
    NeverRan(String),
}

#[derive(Clone, Debug)]
pub struct Mark {
    pub name: String,
    pub score: u32,
    pub max_score: u32,
    /// `None` for a pass with no more to say.
    pub comment: Option<String>,
    pub visibility: Visibility,
    /// Why a test of a lab failed.
    pub cause: Option<Cause>,
    pub replay: Option<PathBuf>,
}

/// Whether a reader may learn why a hidden test failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Secrecy {
    Kept,
    Lifted,
}

impl Assessment {
    pub(super) fn blank(submission: &Submission) -> Assessment {
        let late = submission.is_late.then(|| "Handed in late.".to_string());
        Assessment {
            name: submission.name.clone(),
            id: submission.id.clone(),
            remarks: late.into_iter().chain(submission.warnings.clone()).collect(),
            warnings: submission.warnings.clone(),
            ..Assessment::default()
        }
    }

    pub(super) fn warn(&mut self, sentence: String) {
        self.remarks.push(sentence.clone());
        self.warnings.push(sentence);
    }

    /// Without the id that tells namesakes apart.
    pub(super) fn bare_name(&self) -> &str {
        self.id.as_ref().and_then(|id| self.name.strip_suffix(&format!(" ({id})"))).unwrap_or(&self.name)
    }

    pub fn score(&self) -> u32 {
        self.marks.iter().map(|mark| mark.score).sum()
    }

    pub fn max_score(&self) -> u32 {
        self.marks.iter().map(|mark| mark.max_score).sum()
    }

    pub fn percent(&self) -> f64 {
        100.0 * f64::from(self.score()) / f64::from(self.max_score().max(1))
    }

    /// Leaves a hidden test only its name and its score.
    pub fn conceal(&mut self) {
        for mark in self.marks.iter_mut().filter(|mark| mark.is_hidden()) {
            (mark.comment, mark.cause, mark.replay) = (Some("This test is hidden.".to_string()), None, None);
        }
    }
}

impl Mark {
    pub fn new(name: String, score: u32, max_score: u32, comment: Option<String>, visibility: Visibility) -> Mark {
        Mark { name, score, max_score, comment, visibility, cause: None, replay: None }
    }

    pub fn message(&self) -> &str {
        self.comment.as_deref().unwrap_or("Passed.")
    }

    pub fn is_full(&self) -> bool {
        self.score == self.max_score
    }

    pub fn program_fault(&self) -> Option<&Mistake> {
        self.cause.as_ref()?.program_fault()
    }

    /// A program's fault is the same one whichever event meets it.
    pub fn has_same_reason(&self, other: &Mark) -> bool {
        self.comment == other.comment || self.program_fault().is_some_and(|fault| other.program_fault() == Some(fault))
    }

    pub fn is_hidden(&self) -> bool {
        self.visibility != Visibility::Visible
    }
}
