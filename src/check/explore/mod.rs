//! Visits every state that can be reached.

pub mod batch;
pub mod breadth_first;
pub mod cache;
mod commuting;
pub mod expander;
mod slots;
pub mod space;
pub mod visited;
