//! What a move means, for the engine and the search alike.

pub mod health;
pub mod step;
pub mod strategy;
