//! Writes lesson files: saved runs, counterexamples, first lessons and their schema.

pub mod counterexample;
pub mod save;
pub mod schema;
pub mod starter;
