//! Jeton: watch, step through and break distributed algorithms in the terminal.
//! Each module uses only those listed above it; `docs/architecture.md` is the map.

mod model;

mod problems;

mod algorithms;
mod program;

mod engine;

mod lesson;

mod check;
mod compare;
mod export;

mod course;

mod grade;

mod tui;

mod classroom;

mod cli;

#[cfg(test)]
#[path = "../tests/inside/mod.rs"]
mod inside;

fn main() -> std::process::ExitCode {
    cli::main()
}
