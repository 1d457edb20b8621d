//! Where the processes stand in a picture of the network, on screen or on paper.

mod untangle;

use itertools::Itertools;

use super::Point;
use crate::engine::Engine;
use crate::model::{Pid, PidSet, Roster, Shape, Topology};

/// In no particular unit, by slot.
pub enum Positions {
    /// Its points depend on the size of a process. The less its `roundness`, the fuller its corners.
    Oval {
        hub: Option<Pid>,
        roundness: f64,
    },
    Fixed(Vec<Point>),
}

impl Positions {
    /// A line is folded into that many rows.
    pub fn of(engine: &Engine, line_rows: usize) -> Positions {
        const MOST_SPOKES_IN_A_ROW: usize = 3;
        let setup = engine.setup();
        let (roster, topology, count) = (&setup.roster, &setup.topology, setup.roster.len());
        let hub =
            roster.iter().rev().max_by_key(|&process| topology.neighbours(process).len()).unwrap_or(roster.first());
        let links = roster.iter().map(|process| topology.neighbours(process).len()).sum::<usize>() / 2;
        let is_tree = || links + 1 == count && topology.parents_toward(hub).iter().flatten().count() == links;
        Positions::Fixed(match topology.shape {
            _ if count <= 2 => grid(count, count),
            Shape::Line => snake(count, count.div_ceil(line_rows)),
            Shape::Grid => grid(count, Topology::grid_columns(count)),
            Shape::Tree => tree(topology, roster, roster.first()),
            Shape::Star if count <= MOST_SPOKES_IN_A_ROW + 1 => tree(topology, roster, hub),
            Shape::Star => return Positions::Oval { hub: Some(hub), roundness: 0.7 },
            Shape::Complete if has_grid_quorums(engine) => grid(count, Topology::grid_columns(count)),
            Shape::Custom | Shape::Random if is_tree() => tree(topology, roster, setup.profile.root.unwrap_or(hub)),
            Shape::Custom | Shape::Random if 2 * links < count * (count - 1) => untangle::lattice(topology, roster),
            Shape::Ring => return Positions::Oval { hub: None, roundness: 0.2 },
            // Rounder, so that links across it pass by the processes between.
            _ => return Positions::Oval { hub: None, roundness: 0.8 },
        })
    }
}

/// Whether the processes fill a square, and the first one works with its row and its column.
fn has_grid_quorums(engine: &Engine) -> bool {
    let roster = &engine.setup().roster;
    let side = Topology::grid_columns(roster.len());
    let cross = roster.iter().filter(|other| other.slot() < side || other.slot() % side == 0);
    side * side == roster.len() && engine.view(roster.first()).group == Some(cross.collect::<PidSet>())
}

pub fn grid(count: usize, columns: usize) -> Vec<Point> {
    (0..count).map(|place| Point::new((place % columns) as f64, (place / columns) as f64)).collect()
}

/// Every other row runs backwards, so that neighbours stay side by side.
fn snake(count: usize, columns: usize) -> Vec<Point> {
    let turned =
        |point: Point| if point.y % 2.0 == 0.0 { point } else { Point { x: (columns - 1) as f64 - point.x, ..point } };
    grid(count, columns).into_iter().map(turned).collect()
}

/// Leaves stand evenly from left to right, and each parent midway over its children.
fn tree(topology: &Topology, roster: &Roster, root: Pid) -> Vec<Point> {
    let mut layout = Tree {
        parents: topology.parents_toward(root),
        roster,
        points: vec![Point::default(); roster.len()],
        leaves: 0.0,
    };
    layout.place(root, 0.0);
    layout.points
}

struct Tree<'a> {
    parents: Vec<Option<Pid>>,
    roster: &'a Roster,
    points: Vec<Point>,
    leaves: f64,
}

impl Tree<'_> {
    fn place(&mut self, process: Pid, depth: f64) -> f64 {
        let children = self.roster.iter().filter(|child| self.parents[child.slot()] == Some(process)).collect_vec();
        let below = children.into_iter().map(|child| self.place(child, depth + 1.0)).minmax().into_option();
        self.leaves += f64::from(below.is_none());
        let x = below.map_or(self.leaves, |(first, last)| (first + last) / 2.0);
        self.points[process.slot()] = Point::new(x, depth);
        x
    }
}
