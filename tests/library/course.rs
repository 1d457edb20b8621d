//! Judging answers and attempts, practice sheets, answer files and progress.

mod answers;
pub mod challenges;
mod files;
mod glossary;
mod polls;
mod practice;
mod progress;
