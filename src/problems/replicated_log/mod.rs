//! A replicated log.

use crate::model::ProblemSpec;

pub const ALL: &[&ProblemSpec] = &[];
