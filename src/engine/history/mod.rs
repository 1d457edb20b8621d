//! What a run leaves behind, and going back in it.

pub mod causality;
pub mod counters;
pub mod memory;
pub mod named;
pub mod record;
pub mod report;
pub mod timeline;
