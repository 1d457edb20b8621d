//! What a student has finished, has missed, and has left half-way.

mod file;

use std::collections::BTreeMap;
use std::time::{Duration, SystemTime};

use itertools::Itertools;
use serde::{Deserialize, Serialize};

pub use file::{FOLDER_VARIABLE, Found, ProgressFile, data_folder};

const HOUR: Duration = Duration::from_secs(3600);
/// The days before a missed question comes back, after each right answer in a row. After one more it is known.
const INTERVALS: [u32; 4] = [0, 1, 3, 7];
/// So that tomorrow's review may be a little earlier in the day than today's.
const GRACE_HOURS: u32 = 6;

/// Milliseconds since 1970. Of two records of the same thing, the later one counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Moment(i64);

impl Moment {
    pub fn now() -> Moment {
        Moment::default().after(SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default())
    }

    pub fn after(self, time: Duration) -> Moment {
        Moment(self.0.saturating_add(time.as_millis().try_into().unwrap_or(i64::MAX)))
    }

    /// Rounded up.
    pub fn hours_since(self, earlier: Moment) -> u64 {
        u64::try_from(self.0.saturating_sub(earlier.0)).unwrap_or(0).div_ceil(HOUR.as_millis() as u64)
    }
}

/// How well a lesson went. The better of two is the greater.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Achievement {
    /// A point for each question answered rightly at the first try, and one for a challenge met at par.
    pub points: usize,
    pub out_of: usize,
}

/// A question that was once answered wrongly.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct Missed {
    asked: Moment,
    /// Right answers in a row, in reviews.
    streak: usize,
}

/// Where a lesson was left. Step 0 is its start.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Bookmark {
    pub left: Moment,
    pub step: usize,
    /// For each question that was put, in order, what was typed.
    pub tries: Vec<Vec<String>>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Progress {
    finished: BTreeMap<String, Achievement>,
    /// By lesson, and then by the question's number.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    missed: BTreeMap<String, BTreeMap<String, Missed>>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    bookmarks: BTreeMap<String, Bookmark>,
}

impl Missed {
    fn due(self) -> Option<Moment> {
        Some(self.asked.after(HOUR * (24 * INTERVALS.get(self.streak)?).saturating_sub(GRACE_HOURS)))
    }
}

impl Progress {
    pub fn of(&self, lesson: &str) -> Option<Achievement> {
        self.finished.get(lesson).copied()
    }

    /// Keeps the best. Returns whether this one is better.
    pub fn note(&mut self, lesson: &str, achievement: Achievement) -> bool {
        let is_better = self.of(lesson) < Some(achievement);
        if is_better {
            self.finished.insert(lesson.to_string(), achievement);
        }
        is_better
    }

    pub fn note_miss(&mut self, lesson: &str, question: usize, now: Moment) {
        self.missed
            .entry(lesson.to_string())
            .or_default()
            .insert(question.to_string(), Missed { asked: now, streak: 0 });
    }

    /// The question was answered rightly in a review, and comes back later or not at all.
    pub fn note_recall(&mut self, lesson: &str, question: usize, now: Moment) {
        if let Some(missed) = self.missed.get_mut(lesson).and_then(|missed| missed.get_mut(&question.to_string())) {
            *missed = Missed { asked: now, streak: missed.streak.saturating_add(1) };
        }
    }

    /// Each missed question that will come back, the soonest first: when, its lesson and its number.
    pub fn to_review(&self) -> Vec<(Moment, &str, usize)> {
        let each = self.missed.iter().flat_map(|(lesson, questions)| {
            questions.iter().filter_map(|(number, missed)| Some((missed.due()?, lesson.as_str(), number.parse().ok()?)))
        });
        each.sorted().collect()
    }

    pub fn bookmark(&self, lesson: &str) -> Option<&Bookmark> {
        self.bookmarks.get(lesson).filter(|bookmark| bookmark.step > 0)
    }

    /// Returns whether that is news.
    pub fn note_bookmark(&mut self, lesson: &str, bookmark: Bookmark) -> bool {
        let known = self.bookmarks.get(lesson).cloned().unwrap_or_default();
        let is_news = (known.step, known.tries) != (bookmark.step, bookmark.tries.clone());
        if is_news {
            let left = bookmark.left.max(known.left.after(Duration::from_millis(1)));
            self.bookmarks.insert(lesson.to_string(), Bookmark { left, ..bookmark });
        }
        is_news
    }

    /// Takes whatever another copy has that is better or later.
    pub fn absorb(&mut self, other: &Progress) {
        keep_greater(&mut self.finished, &other.finished);
        keep_greater(&mut self.bookmarks, &other.bookmarks);
        other
            .missed
            .iter()
            .for_each(|(lesson, theirs)| keep_greater(self.missed.entry(lesson.clone()).or_default(), theirs));
    }
}

fn keep_greater<T: Clone + Ord>(own: &mut BTreeMap<String, T>, theirs: &BTreeMap<String, T>) {
    for (key, value) in theirs {
        if own.get(key) < Some(value) {
            own.insert(key.clone(), value.clone());
        }
    }
}
