//! Broadcast: one message to all, reliably or in order.

use super::Entry;

pub const ALL: &[Entry] = &[];
