//! Tests that use the library, where thousands of runs take a moment.

mod algorithms;
mod course;
mod expressions;
mod graphs;
mod growth;
mod judges;
mod lessons;
mod monkey;
mod programs;
mod rewind;
mod screen;
mod search;
mod support;
