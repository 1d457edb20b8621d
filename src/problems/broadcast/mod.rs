//! Broadcast.

use crate::model::ProblemSpec;

pub const ALL: &[&ProblemSpec] = &[];
