//! Global states: snapshots, and the detection of termination and of deadlock.

use super::Entry;

pub const ALL: &[Entry] = &[];
