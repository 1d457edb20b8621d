//! Labs, and the marking of programs and answer files.
//!
//! `intake` finds who handed in what, `marking` gives each submission an [`Assessment`], and `report` writes those out.

mod assessment;
pub mod autograder;
pub mod intake;
pub mod lab;
pub mod marking;
pub mod report;

pub use assessment::{Assessment, Secrecy};
pub use lab::Lab;
