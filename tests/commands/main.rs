//! Tests of the built binary, as someone at a shell would use it.

mod check;
mod classroom;
mod compare;
mod course;
mod grading;
mod manual;
mod paper;
mod programming;
mod released;
mod running;
mod study;
mod support;
mod terminal;
