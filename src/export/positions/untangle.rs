//! A layout with few crossings for a graph of no particular shape: processes on a lattice, swapped while that helps.

use std::cell::RefCell;

use itertools::Itertools;

use crate::export::Point;
use crate::model::{Roster, Topology};

const CROSSING: i64 = 40;
/// For a link that would run through a process.
const OBSTACLE: i64 = 60;
/// How many pairs of links the search may compare, so that a large graph opens as fast as a small one.
const BUDGET: usize = 1_500_000;
const ROUNDS: usize = 4;

type Edge = [usize; 2];
type Spot = (i64, i64);

/// By slot. The same graph always gives the same points.
pub fn lattice(topology: &Topology, roster: &Roster) -> Vec<Point> {
    thread_local! {
        static LAST: RefCell<(Vec<Edge>, Vec<Spot>)> = const { RefCell::new((Vec::new(), Vec::new())) };
    }
    let linked = roster.iter().array_combinations().filter(|&[a, b]| topology.linked(a, b));
    let edges = linked.map(|ends| ends.map(|end| end.slot())).collect_vec();
    LAST.with_borrow_mut(|(last, spots)| {
        if *last != edges || spots.len() != roster.len() {
            *spots = search(roster.len(), &edges);
            *last = edges;
        }
        spots.iter().map(|&(x, y)| Point::new(x as f64, y as f64)).collect()
    })
}

/// Threshold accepting: a swap may make things a little worse, and less so as a round goes on.
fn search(count: usize, edges: &[Edge]) -> Vec<Spot> {
    let rows = Topology::grid_columns(count);
    let columns = (4 * count).div_ceil(3 * rows);
    let spots = (0..rows * columns).map(|place| ((place % columns) as i64, (place / columns) as i64)).collect();
    let mut drawing = Drawing { count, edges, spots };
    let work_per_swap = 8 * edges.len().div_ceil(count).max(1) * (edges.len() + count);
    let swaps = (BUDGET / ROUNDS / work_per_swap).min(150 * count);
    let mut state = 1u64;
    let mut below = |bound: usize| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (state >> 33) as usize % bound
    };
    let (mut cost, mut best) = (0, (0, drawing.spots.clone()));
    for left in (0..ROUNDS).flat_map(|_| (0..swaps).rev()) {
        let pair = [below(count), below(rows * columns)];
        let before = drawing.cost_of(pair);
        drawing.spots.swap(pair[0], pair[1]);
        let rise = drawing.cost_of(pair) - before;
        if rise > CROSSING * left as i64 / swaps as i64 {
            drawing.spots.swap(pair[0], pair[1]);
            continue;
        }
        cost += rise;
        if cost < best.0 {
            best = (cost, drawing.spots.clone());
        }
    }
    best.1.truncate(count);
    upright(best.1)
}

/// Mirrored so that the first process is toward the top left, where one starts to read.
fn upright(spots: Vec<Spot>) -> Vec<Spot> {
    let way =
        |of: fn(&Spot) -> i64| if spots.iter().map(|spot| of(spot) - of(&spots[0])).sum::<i64>() < 0 { -1 } else { 1 };
    let (across, down) = (way(|spot| spot.0), way(|spot| spot.1));
    spots.iter().map(|&(x, y)| (across * x, down * y)).collect()
}

struct Drawing<'a> {
    count: usize,
    edges: &'a [Edge],
    /// Those of the processes, and then the empty ones.
    spots: Vec<Spot>,
}

impl Drawing<'_> {
    /// The part of the whole cost that depends on where these two stand.
    fn cost_of(&self, moved: [usize; 2]) -> i64 {
        let is_moved = |node: usize| node == moved[0] || node == moved[1];
        let touches = |edge: &Edge| is_moved(edge[0]) || is_moved(edge[1]);
        let mut cost = 0;
        for (place, edge) in self.edges.iter().enumerate() {
            let (a, b) = (self.spots[edge[0]], self.spots[edge[1]]);
            let blocks = |node: &usize| *node < self.count && lies_between(self.spots[*node], a, b);
            if !touches(edge) {
                cost += OBSTACLE * moved.into_iter().filter(blocks).count() as i64;
                continue;
            }
            cost += 2 * (a.0 - b.0).pow(2) + 3 * (a.1 - b.1).pow(2);
            cost += OBSTACLE * (0..self.count).filter(blocks).count() as i64;
            for (other_place, other) in self.edges.iter().enumerate() {
                let is_counted = other_place <= place && touches(other);
                if !is_counted && cross((a, b), (self.spots[other[0]], self.spots[other[1]])) {
                    cost += CROSSING;
                }
            }
        }
        cost
    }
}

/// Which side of the line from `a` to `b` the spot is on, or 0.
fn side(a: Spot, b: Spot, spot: Spot) -> i64 {
    ((b.0 - a.0) * (spot.1 - a.1) - (b.1 - a.1) * (spot.0 - a.0)).signum()
}

fn lies_between(spot: Spot, a: Spot, b: Spot) -> bool {
    side(a, b, spot) == 0 && (spot.0 - a.0) * (spot.0 - b.0) + (spot.1 - a.1) * (spot.1 - b.1) < 0
}

fn cross((a, b): (Spot, Spot), (c, d): (Spot, Spot)) -> bool {
    side(a, b, c) * side(a, b, d) < 0 && side(c, d, a) * side(c, d, b) < 0
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_planar_graph_in_a_bad_order_is_drawn_without_crossings() {
        let cycle = (0..7).map(|place| [place * 3 % 7, (place + 1) * 3 % 7]).collect_vec();
        let ladder = vec![[0, 5], [5, 2], [2, 7], [4, 1], [1, 6], [6, 3], [0, 4], [5, 1], [2, 6], [7, 3]];
        let wheel = (1..6).flat_map(|rim| [[0, rim], [rim, (rim + 1) % 5 + 1]]).collect_vec();
        for (count, edges) in [(7, cycle), (8, ladder), (6, wheel)] {
            let spots = search(count, &edges);
            let lines = edges.iter().map(|&[a, b]| (spots[a], spots[b]));
            assert!(spots.iter().all_unique());
            assert!(!lines.array_combinations().any(|[one, other]| cross(one, other)), "{spots:?}");
        }
    }
}
