//! The pictures of a run over time.

mod columns;
pub mod diagram;
pub mod holdings;
