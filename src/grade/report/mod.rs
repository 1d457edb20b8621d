//! Writes marks out.

pub mod data;
pub mod feedback;
pub mod text;
