//! What depends on real time: failure detectors and physical clocks.

use super::Entry;

pub const ALL: &[Entry] = &[];
