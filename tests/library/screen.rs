//! The screen, driven by keys and read as text.

mod acting;
mod agreement;
mod beside;
mod class;
mod course;
pub mod crashing;
mod driver;
mod files;
mod lecture;
mod looking;
mod monkey;
mod moving;
mod pictures;
mod programs;
mod revising;
mod searching;
mod studying;
