//! Problems about the global state: a snapshot, termination and deadlock.

use crate::model::ProblemSpec;

pub const ALL: &[&ProblemSpec] = &[];
