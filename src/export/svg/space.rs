//! Keeps track of what is on the page, to find each label a place of its own.

use rustc_hash::FxHashSet;

use super::ink::{Point, SMALL, Spot};

const CELL: f64 = 4.0;
/// From an arrow to the middle of its label.
const OFFSET: f64 = 9.5;
const MOST_TRIES: usize = 24;

type Cell = (i32, i32);

#[derive(Default)]
pub struct Space {
    /// No label may cover these rows, nor these cells.
    lanes: FxHashSet<i32>,
    taken: FxHashSet<Cell>,
    /// A label covers as few of these as it can.
    lines: FxHashSet<Cell>,
}

impl Spot {
    fn cells(self, width: f64) -> impl Iterator<Item = Cell> {
        let (sin, cos) = self.angle.sin_cos();
        steps(width).flat_map(move |ahead| {
            steps(SMALL - 2.0)
                .map(move |aside| cell(self.centre.shifted(ahead * cos - aside * sin, ahead * sin + aside * cos)))
        })
    }
}

impl Space {
    pub fn take_lane(&mut self, y: f64) {
        self.lanes.extend(steps(SMALL - 2.0).map(|aside| cell(Point::new(0.0, y + aside)).1));
    }

    pub fn take(&mut self, spot: Spot, width: f64) {
        self.taken.extend(spot.cells(width));
    }

    pub fn is_free(&self, spot: Spot, width: f64) -> bool {
        spot.cells(width).all(|cell| !self.lanes.contains(&cell.1) && !self.taken.contains(&cell))
    }

    pub fn add_line(&mut self, from: Point, to: Point) {
        let (angle, length) = (from.angle_to(to), from.distance(to));
        self.lines.extend(steps(length).map(|step| cell(from.moved(angle, length / 2.0 + step, 0.0))));
    }

    /// Takes the clearest free spot beside the line, if there is one. Near the middle and above it are best.
    pub fn claim_beside(&mut self, from: Point, to: Point, width: f64) -> Option<Spot> {
        self.claim(from, to, width, &[-OFFSET, OFFSET])
    }

    /// The same, on the right of one who walks along the line, and never upside down.
    pub fn claim_right_of(&mut self, from: Point, to: Point, width: f64) -> Option<Spot> {
        if from.x <= to.x { self.claim(from, to, width, &[OFFSET]) } else { self.claim(to, from, width, &[-OFFSET]) }
    }

    fn claim(&mut self, from: Point, to: Point, width: f64, sides: &[f64]) -> Option<Spot> {
        let (angle, length) = (from.angle_to(to), from.distance(to));
        let slack = (length - width - 12.0).max(0.0) / 2.0;
        let tries = ((slack / CELL) as usize).min(MOST_TRIES);
        let shifts = (0..=tries).map(|step| slack * step as f64 / tries.max(1) as f64);
        let shifts = shifts.flat_map(|shift| [-shift, shift]);
        let spots =
            shifts.flat_map(|shift| sides.iter().map(move |&aside| (shift, aside))).filter_map(|(shift, aside)| {
                let spot = Spot { centre: from.moved(angle, length / 2.0 + shift, aside), angle };
                let crossed = || spot.cells(width).filter(|cell| self.lines.contains(cell)).count();
                self.is_free(spot, width).then(|| (crossed() + 3 * usize::from(aside > 0.0), spot))
            });
        let (_, spot) = spots.min_by_key(|&(cost, _)| cost)?;
        self.take(spot, width + 6.0);
        Some(spot)
    }
}

/// Offsets from the middle of a length to both its ends, less than a cell apart.
fn steps(length: f64) -> impl Iterator<Item = f64> {
    let count = (length / (0.8 * CELL)).ceil().max(1.0);
    (0..=count as usize).map(move |step| length * (step as f64 / count - 0.5))
}

fn cell(point: Point) -> Cell {
    ((point.x / CELL).floor() as i32, (point.y / CELL).floor() as i32)
}
