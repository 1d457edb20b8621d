//! The panes that are drawn with lines.

pub mod columns;
pub mod diagram;
pub mod holdings;
pub mod network;
pub mod nodes;
pub mod placement;
pub mod sketch;
