//! Problems about real time: detecting failures and synchronising clocks.

pub mod failure_detection;
pub mod synchronisation;

use crate::model::ProblemSpec;

pub const ALL: &[&ProblemSpec] = &[&failure_detection::SPEC, &synchronisation::SPEC];
