//! A state of the search, the choices that it has, and what each does.

pub mod choice;
mod evaluate;
pub mod layout;
pub mod parts;
mod reaction;
pub mod reduction;
pub mod store;
pub mod table;
pub mod tables;
pub mod truths;
pub mod world;
