//! Labs, and the marking of programs and answer files.
//!
//! `intake` finds who handed in what, `marking` gives each submission an [`Assessment`], and `report` writes those out.
//! `class` reads and fills in a teacher's spreadsheets.

mod assessment;
pub mod autograder;
pub mod class;
pub mod intake;
pub mod lab;
pub mod marking;
pub mod report;

pub use assessment::{Adjustment, Assessment, Secrecy};
pub use lab::Lab;
