//! Tests of the built binary, as someone at a shell would use it.

mod bad_input;
mod course;
mod files;
mod outcomes;
mod programs;
mod spelling;
mod support;
mod terminal;
