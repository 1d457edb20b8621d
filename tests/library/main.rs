//! Tests that use the library, where thousands of runs take a moment.

mod agreement;
mod course;
mod elections;
mod expressions;
mod failover;
mod graphs;
mod growth;
mod judges;
mod lessons;
mod maekawa;
mod monkey;
mod mutex;
mod programs;
mod registers;
mod rewind;
mod ring_remedies;
mod screen;
mod search;
mod support;
