//! Answers and how they are judged, answer files and their marks, a student's progress, and a class's polls.

mod answers;
mod marks;
mod poll;
mod progress;
mod quiz;
mod typed;
mod vocabulary;

pub use answers::Answers;
pub use marks::{Assignment, Marks};
pub use poll::{Bar, Poll, Polls, Voter};
pub use progress::{Achievement, FOLDER_VARIABLE, Progress, ProgressFile, data_folder};
pub use quiz::{Item, Quiz};
pub use typed::Judgement;
