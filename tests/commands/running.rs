//! Lesson files through `jeton run`.

mod bad_input;
mod beside;
mod files;
mod outcomes;
mod spelling;
