//! Which processes have a link between them.

use std::collections::{BTreeMap, VecDeque};

use itertools::Itertools;

use super::{Pid, PidSet, Roster};

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::VariantArray)]
#[strum(serialize_all = "kebab-case")]
pub enum Shape {
    Complete,
    Ring,
    Line,
    Star,
    Tree,
    Grid,
    Random,
    Custom,
}

/// The links that an algorithm cannot do without.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Wiring {
    #[default]
    Complete,
    /// From each process to the next.
    Ring,
    /// Between each process and the next, in both directions.
    TwoWayRing,
    /// From everyone to this process.
    Hub(Pid),
    /// Some path between any two.
    Connected,
    Any,
}

impl Wiring {
    pub fn natural_shape(self) -> Shape {
        match self {
            Wiring::Complete | Wiring::Any => Shape::Complete,
            Wiring::Ring | Wiring::TwoWayRing => Shape::Ring,
            Wiring::Hub(_) => Shape::Star,
            Wiring::Connected => Shape::Tree,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Topology {
    pub shape: Shape,
    /// Whether a send to a process that is not a neighbour must be refused.
    pub is_binding: bool,
    neighbours: Vec<PidSet>,
    /// Those that are given, under the lower end first.
    weights: BTreeMap<(Pid, Pid), u64>,
}

impl Topology {
    /// The usual links of a shape. A tree is balanced and binary, and a star is round `hub`.
    pub fn regular(shape: Shape, roster: &Roster, hub: Pid) -> Topology {
        let n = roster.len();
        let columns = Topology::grid_columns(n);
        let pairs = (0..n).array_combinations().filter(|&[a, b]| match shape {
            Shape::Complete | Shape::Random | Shape::Custom => true,
            Shape::Ring => b == a + 1 || (a == 0 && b == n - 1),
            Shape::Line => b == a + 1,
            Shape::Star => a == hub.slot() || b == hub.slot(),
            Shape::Tree => a == (b - 1) / 2,
            Shape::Grid => b == a + columns || (b == a + 1 && b % columns != 0),
        });
        let edges: Vec<_> = pairs.map(|[a, b]| (roster.at(a), roster.at(b))).collect();
        Topology::with_edges(shape, roster, &edges)
    }

    pub fn with_edges(shape: Shape, roster: &Roster, edges: &[(Pid, Pid)]) -> Topology {
        let mut neighbours = vec![PidSet::default(); roster.len()];
        for &(a, b) in edges {
            neighbours[a.slot()].insert(b);
            neighbours[b.slot()].insert(a);
        }
        Topology { shape, is_binding: false, neighbours, weights: BTreeMap::new() }
    }

    /// A connected graph with half as many edges again as a tree, where there is room, weighted from 1 up.
    /// `below` draws a number under a bound. Saved runs depend on every draw.
    pub fn random(roster: &Roster, mut below: impl FnMut(usize) -> usize) -> Topology {
        let order = shuffled(roster.iter().collect(), &mut below);
        let mut edges = (1..order.len()).map(|place| (order[below(place)], order[place])).collect_vec();
        let tree = Topology::with_edges(Shape::Random, roster, &edges);
        let others = roster.iter().array_combinations().map(|[a, b]| (a, b)).filter(|&(a, b)| !tree.linked(a, b));
        edges.extend(shuffled(others.collect(), &mut below).into_iter().take(roster.len() / 2));
        let mut graph = Topology::with_edges(Shape::Random, roster, &edges);
        shuffled(edges, &mut below).into_iter().zip(1..).for_each(|((a, b), weight)| graph.set_weight(a, b, weight));
        graph
    }

    pub fn set_weight(&mut self, a: Pid, b: Pid, weight: u64) {
        self.weights.insert((a.min(b), a.max(b)), weight);
    }

    pub fn weight(&self, a: Pid, b: Pid) -> u64 {
        self.weights.get(&(a.min(b), a.max(b))).copied().unwrap_or(1)
    }

    pub fn is_weighted(&self) -> bool {
        !self.weights.is_empty()
    }

    /// The width of the squarest grid that holds `count` processes, filled row by row.
    pub fn grid_columns(count: usize) -> usize {
        count.saturating_sub(1).isqrt() + 1
    }

    pub fn neighbours(&self, process: Pid) -> &PidSet {
        &self.neighbours[process.slot()]
    }

    pub fn edge_count(&self) -> usize {
        self.neighbours.iter().map(PidSet::len).sum::<usize>() / 2
    }

    pub fn linked(&self, a: Pid, b: Pid) -> bool {
        a == b || self.neighbours(a).contains(b)
    }

    /// A breadth-first spanning tree: by slot, each process's neighbour toward `root`.
    /// The root has none, nor has a process that cannot reach it.
    pub fn parents_toward(&self, root: Pid) -> Vec<Option<Pid>> {
        let mut parents = vec![None; self.neighbours.len()];
        let mut frontier = VecDeque::from([root]);
        while let Some(parent) = frontier.pop_front() {
            for child in self.neighbours(parent).iter() {
                if child != root && parents[child.slot()].is_none() {
                    parents[child.slot()] = Some(parent);
                    frontier.push_back(child);
                }
            }
        }
        parents
    }

    /// Two processes that `wiring` needs joined and that are not.
    pub fn gap(&self, wiring: Wiring, roster: &Roster) -> Option<(Pid, Pid)> {
        let unlinked = |&(a, b): &(Pid, Pid)| !self.linked(a, b);
        match wiring {
            Wiring::Any => None,
            Wiring::Complete => roster.iter().array_combinations().map(|[a, b]| (a, b)).find(unlinked),
            Wiring::Ring | Wiring::TwoWayRing => roster.iter().map(|p| (p, roster.after(p))).find(unlinked),
            Wiring::Hub(hub) => roster.iter().map(|p| (p, hub)).find(unlinked),
            Wiring::Connected => {
                let parents = self.parents_toward(roster.first());
                let stranded = roster.iter().skip(1).find(|p| parents[p.slot()].is_none());
                stranded.map(|p| (roster.first(), p))
            }
        }
    }
}

/// Fisher and Yates's method.
fn shuffled<T>(mut items: Vec<T>, below: &mut impl FnMut(usize) -> usize) -> Vec<T> {
    (1..items.len()).rev().for_each(|last| items.swap(last, below(last + 1)));
    items
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_shape_has_as_many_links_as_its_formula_says() {
        let roster = Roster::numbered(9);
        let cases = [
            (Shape::Complete, 9 * 8 / 2),
            (Shape::Ring, 9),
            (Shape::Line, 8),
            (Shape::Star, 8),
            (Shape::Tree, 8),
            (Shape::Grid, 2 * 3 * 2),
        ];
        for (shape, links) in cases {
            let topology = Topology::regular(shape, &roster, roster.first());
            assert_eq!(topology.edge_count(), links, "{shape}");
            assert_eq!(topology.gap(Wiring::Connected, &roster), None, "{shape}");
        }
    }
}
