//! Where each process stands in the picture of the network.

use std::f64::consts::TAU;

use itertools::Itertools;

use crate::model::{Pid, Roster, Shape, Topology};
use crate::tui::canvas::sketch::Point;

/// By slot, cells within a patch of that size. `margin` is kept clear at each side for the labels.
pub fn place(topology: &Topology, roster: &Roster, width: f64, height: f64, margin: f64) -> Vec<Point> {
    const LEAST_LINE_SPACING: f64 = 9.0;
    const MOST_SPOKES_IN_A_ROW: usize = 3;
    let count = roster.len();
    let in_a_row = ((width / LEAST_LINE_SPACING) as usize).max(1);
    let hub =
        || roster.iter().rev().max_by_key(|&process| topology.neighbours(process).len()).unwrap_or(roster.first());
    let (points, widest) = match topology.shape {
        _ if count <= 2 => (grid(count, count), width),
        Shape::Line if (2 * count.div_ceil(in_a_row) - 1) as f64 <= height => (snake(count, in_a_row), width),
        Shape::Grid => (grid(count, Topology::grid_columns(count)), width),
        Shape::Tree => (tree(topology, roster, roster.first()), width),
        Shape::Star if count <= MOST_SPOKES_IN_A_ROW + 1 => (tree(topology, roster, hub()), 5.0 * height),
        Shape::Star => {
            let mut points = circle(count - 1);
            points.insert(hub().slot(), Point::default());
            (points, 4.0 * height)
        }
        _ => (circle(count), 4.0 * height),
    };
    let span = (width - 1.0 - 2.0 * margin).min(widest).max(0.0);
    let xs = spread(points.iter().map(|point| point.x), (width - 1.0 - span) / 2.0, span);
    let ys = spread(points.iter().map(|point| point.y), 0.0, (height - 1.0).max(0.0));
    xs.into_iter().zip(ys).map(|(x, y)| Point::new(x, y)).collect()
}

/// Stretches the values to cover `length` cells from `start`.
fn spread(values: impl Iterator<Item = f64> + Clone, start: f64, length: f64) -> Vec<f64> {
    let (least, most) = values.clone().minmax().into_option().unwrap_or_default();
    // The nudge sends mirror images that fall half-way between two cells to the same one.
    let share = |value| if most - least < 1e-6 { 0.5 } else { (value - least) / (most - least) };
    values.map(|value| (start + share(value) * length + 1e-6).round()).collect()
}

/// Clockwise. An even number stand in pairs, which leaves the top and the bottom level.
fn circle(count: usize) -> Vec<Point> {
    let offset = if count.is_multiple_of(2) { -0.5 } else { 0.0 };
    let angles = (0..count).map(|place| TAU * (place as f64 + offset) / count as f64);
    angles.map(|angle| Point::new(angle.sin(), -angle.cos())).collect()
}

fn grid(count: usize, columns: usize) -> Vec<Point> {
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
