//! The lines of JSON that a program reads and writes.

pub mod about;
pub mod cost;
mod fields;
pub mod message;
pub mod names;
pub mod output;
pub mod plain;
pub mod reply;
pub mod request;
pub mod show;
