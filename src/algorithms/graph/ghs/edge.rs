//! An edge as messages carry it.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::model::{Id, Pid, Topology};

/// Its weight, and then the ids of its ends, the lower first. It sorts in that order, so no two edges are equal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Edge(u64, Option<(Id, Id)>);

impl Edge {
    pub fn between(a: Pid, b: Pid, topology: &Topology) -> Edge {
        Edge(topology.weight(a, b), Some((a.min(b).id(), a.max(b).id())))
    }

    /// It can then equal another.
    pub fn without_ends(self) -> Edge {
        Edge(self.0, None)
    }

    pub fn weight(self) -> u64 {
        self.0
    }
}

impl fmt::Display for Edge {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Edge(_, Some((a, b))) => write!(f, "{a}-{b}"),
            Edge(weight, None) => write!(f, "w{weight}"),
        }
    }
}
