//! A state of the search, the choices that it has, and what each does.

mod causes;
pub mod choice;
mod evaluate;
pub mod independence;
pub mod layout;
mod obsolete;
pub mod parts;
mod reaction;
mod reduction;
pub mod store;
pub mod symmetry;
pub mod table;
pub mod tables;
pub mod truths;
pub mod world;
