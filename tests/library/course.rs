//! Judging answers and attempts, practice sheets, answer files and progress.

mod answers;
pub mod challenges;
mod files;
mod polls;
mod practice;
mod progress;
