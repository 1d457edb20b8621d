//! Looks for a fair cycle in which something stays owed.

pub mod components;
pub mod fairness;
