//! Answers and how they are judged, answer files and their marks, and a student's progress.

mod answers;
mod marks;
mod progress;
mod quiz;
mod typed;

pub use answers::Answers;
pub use marks::{Assignment, Marks};
pub use progress::{Achievement, Progress, ProgressFile};
pub use quiz::{Item, Quiz};
pub use typed::Judgement;
