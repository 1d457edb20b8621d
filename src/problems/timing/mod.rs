//! Problems about real time: detecting failures and synchronising clocks.

use crate::model::ProblemSpec;

pub const ALL: &[&ProblemSpec] = &[];
