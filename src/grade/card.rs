//! The marks of one submission.

use std::path::PathBuf;

use super::file::Visibility;

#[derive(Clone, Debug)]
pub struct Card {
    pub name: String,
    /// As Moodle or Canvas gives it.
    pub id: Option<String>,
    /// What a reader should know besides the marks.
    pub remarks: Vec<String>,
    /// The same tests, in the same order, on every card.
    pub marks: Vec<Mark>,
    /// The copy of the program that the replays go with.
    pub program: Option<PathBuf>,
}

#[derive(Clone, Debug)]
pub struct Mark {
    pub name: String,
    pub score: u32,
    pub max_score: u32,
    pub message: String,
    pub visibility: Visibility,
    pub replay: Option<PathBuf>,
}

/// Whether a reader may learn why a hidden test failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Secrecy {
    Kept,
    Lifted,
}

impl Card {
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
            (mark.message, mark.replay) = ("This test is hidden.".to_string(), None);
        }
    }
}

impl Mark {
    pub fn is_full(&self) -> bool {
        self.score == self.max_score
    }

    pub fn is_hidden(&self) -> bool {
        self.visibility != Visibility::Visible
    }
}
