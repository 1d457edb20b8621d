//! Visits every state that can be reached.

pub mod breadth_first;
pub mod cache;
pub mod expander;
pub mod space;
pub mod visited;
