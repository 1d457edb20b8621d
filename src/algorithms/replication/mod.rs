//! Replication: a register or a log that outlives some of its copies.

pub mod abd;
