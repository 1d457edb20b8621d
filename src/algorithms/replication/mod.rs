//! Replication: a register or a log that outlives some of its copies.

pub mod abd;
mod log;
mod pbft;
mod raft;

use super::{Entry, entry};

pub const ALL: &[Entry] = &[entry::<abd::Abd>(), entry::<raft::Raft>(), entry::<pbft::Pbft>()];
