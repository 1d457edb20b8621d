//! The screen, driven by keys and read as text.

mod acting;
mod agreement;
mod beside;
mod classes;
pub mod crashing;
mod driver;
mod files;
mod learning;
mod looking;
mod monkey;
mod moving;
mod pictures;
mod programs;
mod searching;
