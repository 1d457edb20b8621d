//! The lines of JSON that a program reads and writes.

pub mod message;
pub mod names;
pub mod plain;
pub mod reply;
pub mod request;
