//! Shared memory, built from messages.

pub mod abd;
