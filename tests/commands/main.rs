//! Tests of the built binary, as someone at a shell would use it.

mod bad_input;
mod beside;
mod check;
mod classroom;
mod compare;
mod course;
mod examples;
mod export;
mod figures;
mod files;
mod grading;
mod handouts;
mod kits;
mod labs;
mod outcomes;
mod own_algorithms;
mod programs;
mod released;
mod replays;
mod spelling;
mod study;
mod support;
mod terminal;
