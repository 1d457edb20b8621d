//! Problems on a graph: a spanning tree, shortest paths and the minimum tree.

use crate::model::ProblemSpec;

pub const ALL: &[&ProblemSpec] = &[];
