//! Answers and how they are judged, papers and their marks, a student's progress and aids, and a class's polls.

mod answers;
pub mod glossary;
pub mod handout;
mod marks;
mod paper;
mod poll;
mod progress;
mod quiz;
mod summary;
mod typed;
mod vocabulary;

pub use answers::Answers;
pub use marks::{Assignment, Marks};
pub use paper::Paper;
pub use poll::{Bar, Poll, Polls, Voter};
pub use progress::{Achievement, Bookmark, FOLDER_VARIABLE, Found, Moment, Progress, ProgressFile, data_folder};
pub use quiz::{Item, Quiz};
pub use summary::Summary;
pub use typed::Judgement;
