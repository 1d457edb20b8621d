//! Replication: a register or a log that outlives some of its copies.

pub mod abd;

use super::{Entry, entry};

pub const ALL: &[Entry] = &[entry::<abd::Abd>()];
