//! Waves, paths and trees, on a network of any shape.

use super::Entry;

pub const ALL: &[Entry] = &[];
