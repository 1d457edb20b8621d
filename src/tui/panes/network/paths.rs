//! The way from one process to another: straight, or bent round those that stand between.

use ratatui::layout::{Position, Rect};

use super::placement::{Form, Placement};
use super::room::{Label, Room};
use crate::model::Pid;
use crate::tui::canvas::sketch::Point;

/// From the edge of one process to the edge of another, in steps of a braille dot. It is never empty.
#[derive(Clone, Debug)]
pub struct Path(pub Vec<Point>);

impl Path {
    pub fn at(&self, share: f64) -> Point {
        self.0[self.index(share)]
    }

    fn index(&self, share: f64) -> usize {
        (share.clamp(0.0, 1.0) * (self.0.len() - 1) as f64).round() as usize
    }

    pub fn part(&self, from: f64, to: f64) -> Path {
        Path(self.0[self.index(from)..=self.index(to)].to_vec())
    }

    /// Its points, the nearest to that share of the way first.
    pub fn near(&self, share: f64) -> impl Iterator<Item = Point> + '_ {
        let middle = self.index(share);
        let both_ways = move |step: usize| [Some(middle + step), middle.checked_sub(step)];
        (0..self.0.len()).step_by(2).flat_map(both_ways).filter_map(|index| self.0.get(index?).copied())
    }
}

/// Where the processes are.
pub struct Map {
    /// With only the processes in it.
    room: Room,
    /// By slot, what each covers and the point that its links aim at.
    nodes: Vec<(Rect, Point)>,
    bends: bool,
}

impl Map {
    pub fn new(placement: &Placement, processes: &[Label], room: Room) -> Map {
        let node = |(seat, label): (&Rect, &Label)| {
            let row = if placement.form == Form::Card { (seat.height - 1) / 2 } else { 0 };
            (label.area, Point::new((seat.x + seat.width / 2).into(), (seat.y + row).into()))
        };
        Map { room, nodes: placement.seats.iter().zip(processes).map(node).collect(), bends: !placement.is_in_rows }
    }

    pub fn area(&self, process: Pid) -> Rect {
        self.nodes[process.slot()].0
    }

    pub fn centre(&self, process: Pid) -> Point {
        self.nodes[process.slot()].1
    }

    /// Whether no process stands between the two points.
    pub fn is_in_sight(&self, from: Point, to: Point) -> bool {
        const STEPS: u32 = 8;
        let mut cells = (1..=STEPS).map(|step| self.room.cell(from.toward(to, f64::from(step) / f64::from(STEPS))));
        cells.all(|cell| cell.is_some_and(|cell| !self.room.is_taken(cell)))
    }

    /// The same line in both directions. To itself, it is a point just above or below the process.
    pub fn path(&self, from: Pid, to: Pid) -> Path {
        const BENDS: [f64; 8] = [3.0, 6.0, 9.0, 12.0, 16.0, 20.0, 26.0, 32.0];
        if from == to {
            let area = self.area(from);
            let is_high = area.top() + area.bottom() <= self.room.size.height;
            let y = if is_high { f64::from(area.bottom()) } else { f64::from(area.top()) - 1.0 };
            return Path(vec![Point { y, ..self.centre(from) }]);
        }
        let (a, b) = (from.min(to), from.max(to));
        let bends = BENDS.into_iter().filter(|_| self.bends).flat_map(|bend| [bend, -bend]);
        let is_clear = |points: &Vec<Point>| {
            points.iter().all(|&point| self.room.cell(point).is_some_and(|cell| !self.room.is_taken(cell)))
        };
        let mut curves = [0.0].into_iter().chain(bends).map(|bend| self.curve(a, b, bend));
        let mut points = curves.find(is_clear).unwrap_or_else(|| self.curve(a, b, 0.0));
        if points.is_empty() {
            points.push(self.centre(a).toward(self.centre(b), 0.5));
        }
        if from > to {
            points.reverse();
        }
        Path(points)
    }

    /// A parabola, less what lies under its two ends. A positive `bend` is toward the middle of the picture.
    fn curve(&self, a: Pid, b: Pid, bend: f64) -> Vec<Point> {
        let (start, end) = (self.centre(a), self.centre(b));
        // A cell is twice as tall as wide.
        let (across, down) = (end.x - start.x, 2.0 * (end.y - start.y));
        let (length, middle) = (across.hypot(down).max(1.0), start.toward(end, 0.5));
        let heart = Point::new(f64::from(self.room.size.width) / 2.0, f64::from(self.room.size.height) / 2.0);
        let inward = (2.0 * (heart.y - middle.y) * across - (heart.x - middle.x) * down).signum() * bend / length;
        let control = middle.shifted(-down * inward, across * inward / 2.0);
        let steps = (2.0 * (length + bend.abs())).ceil();
        let at = |share: f64| match bend {
            0.0 => start.toward(end, share),
            _ => start.toward(control, share).toward(control.toward(end, share), share),
        };
        let is_under = |cell: Position| self.area(a).contains(cell) || self.area(b).contains(cell);
        let points = (0..=steps as u32).map(|step| at(f64::from(step) / steps));
        points.filter(|&point| !self.room.cell(point).is_some_and(is_under)).collect()
    }

    /// Of glyphs for right, down, left and up, the one that points into the process from just outside it.
    pub fn head(&self, tip: Point, process: Pid, glyphs: [char; 4]) -> char {
        let (area, cell) = (self.area(process), self.room.cell(tip).unwrap_or_default());
        match () {
            _ if cell.y < area.top() => glyphs[1],
            _ if cell.y >= area.bottom() => glyphs[3],
            _ if cell.x < area.left() => glyphs[0],
            _ => glyphs[2],
        }
    }
}
