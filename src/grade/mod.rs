//! Labs, and the marking of programs and answer files.

mod file;
mod lab;

pub use lab::Lab;
