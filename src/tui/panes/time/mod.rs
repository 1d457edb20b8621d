//! The pictures of a run over time.

pub mod diagram;
pub mod figure;
pub mod holdings;
mod lanes;
pub mod sequence;
