//! The graph that a judge holds a run against, and what is true of it.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use crate::model::{Pid, Roster, Topology};

/// Something that never changes in a run, and so plays no part in telling states apart.
pub struct Fixed<T>(Arc<T>);

impl<T> Fixed<T> {
    pub fn new(value: T) -> Fixed<T> {
        Fixed(Arc::new(value))
    }
}

impl<T> std::ops::Deref for Fixed<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T> Clone for Fixed<T> {
    fn clone(&self) -> Self {
        Fixed(self.0.clone())
    }
}

impl<T> PartialEq for Fixed<T> {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl<T> Eq for Fixed<T> {}

impl<T> Hash for Fixed<T> {
    fn hash<H: Hasher>(&self, _: &mut H) {}
}

impl<T> fmt::Debug for Fixed<T> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("Fixed")
    }
}

/// The lower end first.
pub type Edge = (Pid, Pid);

pub struct Graph {
    pub roster: Roster,
    pub topology: Topology,
}

impl Graph {
    pub fn new(roster: &Roster, topology: &Topology) -> Fixed<Graph> {
        Fixed::new(Graph { roster: roster.clone(), topology: topology.clone() })
    }

    pub fn weight(&self, (a, b): Edge) -> u64 {
        self.topology.weight(a, b)
    }

    /// By slot, by Dijkstra's method. `None` where there is no path.
    pub fn distances_from(&self, root: Pid) -> Vec<Option<u64>> {
        let mut distances = vec![None; self.roster.len()];
        let mut frontier = std::collections::BTreeSet::from([(0, root)]);
        while let Some((distance, near)) = frontier.pop_first() {
            if distances[near.slot()].is_none() {
                distances[near.slot()] = Some(distance);
                let beyond = self.topology.neighbours(near).iter().filter(|far| distances[far.slot()].is_none());
                frontier.extend(beyond.map(|far| (distance + self.weight((near, far)), far)));
            }
        }
        distances
    }

    /// One of its minimum trees, by Kruskal's method.
    pub fn minimum_tree(&self) -> Vec<Edge> {
        let ends = self.roster.iter().flat_map(|a| self.topology.neighbours(a).iter().map(move |b| (a, b)));
        self.lightest_forest(ends.filter(|(a, b)| a < b).collect())
    }

    /// Of edges that weigh the same, it prefers the earlier.
    pub fn lightest_forest(&self, mut edges: Vec<Edge>) -> Vec<Edge> {
        edges.sort_by_key(|&edge| self.weight(edge));
        self.without_cycles(edges)
    }

    /// Leaves out each edge whose ends the earlier ones join.
    pub fn without_cycles(&self, mut edges: Vec<Edge>) -> Vec<Edge> {
        let mut parts: Vec<usize> = (0..self.roster.len()).collect();
        edges.retain(|(a, b)| {
            let (part, other) = (parts[a.slot()], parts[b.slot()]);
            if part != other {
                parts.iter_mut().filter(|label| **label == other).for_each(|label| *label = part);
            }
            part != other
        });
        edges
    }
}
