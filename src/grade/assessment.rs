//! The marks of one submission.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::class::names::Student;
use super::intake::submission::Submission;
use super::lab::Visibility;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Assessment {
    pub name: String,
    /// As the learning platform gives it.
    pub id: Option<String>,
    pub slug: String,
    /// Of the files that were handed in.
    pub work: Digest,
    pub is_late: bool,
    /// As a percentage of the maximum. It applies only to late work.
    pub late_penalty: Option<f64>,
    /// They apply in order, after the penalty.
    pub adjustments: Vec<Adjustment>,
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

/// A checksum, by which to see that something has changed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Digest(u32);

impl Digest {
    pub fn of(parts: impl IntoIterator<Item = impl AsRef<[u8]>>) -> Digest {
        let mut crc = flate2::Crc::new();
        for part in parts {
            crc.update(part.as_ref());
            crc.update(&[0]);
        }
        Digest(crc.sum())
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Adjustment {
    pub change: Change,
    pub reason: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Change {
    Set(Amount),
    Add(Amount),
    Deduct(Amount),
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Amount {
    Points(f64),
    /// Of the maximum.
    Percent(f64),
}

impl Amount {
    pub fn points(self, max_score: u32) -> f64 {
        match self {
            Amount::Points(points) => points,
            Amount::Percent(percent) => percent / 100.0 * f64::from(max_score),
        }
    }
}

impl Change {
    fn apply(self, score: f64, max_score: u32) -> f64 {
        let changed = match self {
            Change::Set(amount) => amount.points(max_score),
            Change::Add(amount) => score + amount.points(max_score),
            Change::Deduct(amount) => score - amount.points(max_score),
        };
        to_hundredths(changed.clamp(0.0, f64::from(max_score)))
    }
}

fn to_hundredths(score: f64) -> f64 {
    (score * 100.0).round() / 100.0
}

/// A score with no more decimals than it needs, and two at most.
pub fn figure(score: f64) -> String {
    to_hundredths(score).to_string()
}

/// Each holds a sentence on the cause.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Zero {
    /// The work is missing, cannot be unpacked or read, or cannot be told from the other files.
    Packaging(String),
    /// The program fails in every test, as it does when a file that it imports was not handed in.
    NeverRan(String),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Mark {
    pub name: String,
    pub score: u32,
    pub max_score: u32,
    /// `None` for a pass with no more to say.
    pub comment: Option<String>,
    #[serde(default = "Visibility::visible", skip_serializing_if = "Visibility::is_visible")]
    pub visibility: Visibility,
    /// The fault of the program for which a test failed, without the event that met it.
    pub program_fault: Option<String>,
    pub replay: Option<PathBuf>,
}

/// Whether a reader may learn why a hidden test failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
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
            slug: submission.slug.clone(),
            is_late: submission.is_late,
            remarks: late.into_iter().chain(submission.warnings.clone()).collect(),
            warnings: submission.warnings.clone(),
            ..Assessment::default()
        }
    }

    pub(super) fn warn(&mut self, sentence: String) {
        self.remarks.push(sentence.clone());
        self.warnings.push(sentence);
    }

    pub fn student(&self) -> Student<'_> {
        Student { name: &self.name, id: self.id.as_deref() }
    }

    /// What the tests gave.
    pub fn earned(&self) -> u32 {
        self.marks.iter().map(|mark| mark.score).sum()
    }

    pub fn score(&self) -> f64 {
        self.changes().last().map_or(self.earned().into(), |(_, after, _)| after)
    }

    /// The score before and after each change, and its reason.
    fn changes(&self) -> impl Iterator<Item = (f64, f64, String)> {
        let late = self.late_penalty.filter(|_| self.is_late).map(|percent| Adjustment {
            change: Change::Deduct(Amount::Percent(percent)),
            reason: format!("late work loses {percent}% of the maximum"),
        });
        late.into_iter().chain(self.adjustments.clone()).scan(f64::from(self.earned()), |score, adjustment| {
            let before = std::mem::replace(score, adjustment.change.apply(*score, self.max_score()));
            Some((before, *score, adjustment.reason))
        })
    }

    /// A sentence on each change to the score.
    pub fn adjustment_remarks(&self) -> impl Iterator<Item = String> {
        self.changes().map(|(before, after, reason)| {
            let stop = if reason.ends_with(['.', '!', '?']) { "" } else { "." };
            format!("Adjusted from {before} to {after}: {reason}{stop}")
        })
    }

    pub fn all_remarks(&self) -> Vec<String> {
        self.remarks.iter().cloned().chain(self.adjustment_remarks()).collect()
    }

    pub fn move_paths(&mut self, moved: impl Fn(&Path) -> PathBuf) {
        for path in self.marks.iter_mut().filter_map(|mark| mark.replay.as_mut()).chain(&mut self.program) {
            *path = moved(path);
        }
    }

    pub fn forget_paths(&mut self) {
        self.program = None;
        self.marks.iter_mut().for_each(|mark| mark.replay = None);
    }

    pub fn max_score(&self) -> u32 {
        self.marks.iter().map(|mark| mark.max_score).sum()
    }

    pub fn percent(&self) -> f64 {
        100.0 * self.score() / f64::from(self.max_score().max(1))
    }

    /// Leaves a hidden test only its name and its score.
    pub fn conceal(&mut self) {
        for mark in self.marks.iter_mut().filter(|mark| mark.is_hidden()) {
            (mark.comment, mark.program_fault, mark.replay) = (Some("This test is hidden.".to_string()), None, None);
        }
    }
}

impl Mark {
    pub fn new(name: String, score: u32, max_score: u32, comment: Option<String>, visibility: Visibility) -> Mark {
        Mark { name, score, max_score, comment, visibility, program_fault: None, replay: None }
    }

    pub fn message(&self) -> &str {
        self.comment.as_deref().unwrap_or("Passed.")
    }

    pub fn is_full(&self) -> bool {
        self.score == self.max_score
    }

    /// A program's fault is the same one whichever event meets it.
    pub fn has_same_reason(&self, other: &Mark) -> bool {
        self.comment == other.comment || self.program_fault.is_some() && self.program_fault == other.program_fault
    }

    pub fn is_hidden(&self) -> bool {
        !self.visibility.is_visible()
    }
}
