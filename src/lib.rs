//! Jeton: watch, step through and break distributed algorithms in the terminal.
//! Each module uses only those listed above it; `docs/architecture.md` is the map.
//! Without the feature `native`, what is left needs no terminal, child process, socket or async runtime.
//!
//! This API is unstable. What Jeton promises is its command line, its file formats and its program protocol.

pub mod model;

pub mod expression;
pub mod problems;

pub mod algorithms;
pub mod program;

pub mod engine;

pub mod lesson;

pub mod check;
pub mod compare;
pub mod export;

pub mod course;

#[cfg(feature = "native")]
pub mod grade;

pub mod tui;

#[cfg(feature = "native")]
pub mod classroom;

#[cfg(feature = "native")]
pub mod cli;
