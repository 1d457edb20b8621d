//! Labs, and the marking of programs and answer files.
//!
//! The `roll` finds who handed in what. Each submission is copied to a private `stage`, where a [`Marker`] gives it
//! a [`Card`]. The rest writes cards out.

mod answers;
mod archive;
pub mod autograder;
mod bundle;
mod card;
mod choice;
pub mod data;
mod feedback;
mod file;
mod hint;
mod inventory;
mod lab;
mod marker;
mod owner;
mod programs;
mod roll;
mod scenario;
mod stage;
pub mod starter;
pub mod text;
mod trial;

pub use answers::compare_signatures;
pub use card::{Card, Secrecy};
pub use feedback::Feedback;
pub use lab::Lab;
pub use marker::{Marker, Task};
pub use roll::{Grouping, Roll, census};
