//! Where each process stands, and how large it is drawn. Neither depends on the moment, so nothing jumps in a run.

use std::f64::consts::TAU;

use itertools::Itertools;
use ratatui::layout::{Rect, Size};

use crate::engine::Engine;
use crate::export::positions::{Positions, grid};
use crate::model::{Pid, Roster, Topology};
use crate::tui::canvas::sketch::Point;

/// Cards leave the rest of the picture to the messages.
const MOST_PERCENT_FOR_CARDS: usize = 40;
/// Widths and rows inside the frame, the best first.
const CARDS: [(u16, u16); 11] =
    [(28, 5), (26, 4), (22, 4), (22, 3), (20, 3), (20, 2), (18, 2), (16, 2), (14, 2), (16, 1), (13, 1)];
const LINE_SPACING: u16 = 24;
const TAGS: [(u16, u16); 5] = [(12, 3), (12, 2), (9, 2), (7, 2), (0, 1)];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// In a frame.
    Card,
    /// `(p12?)`, with what it has room for underneath.
    Tag,
    /// `12?`
    Bare,
    /// One cell.
    Dot,
}

impl Form {
    /// The columns or else the rows that it needs to the next process.
    fn clearance(self, is_linked: bool) -> (i32, i32) {
        match (self, is_linked) {
            (Form::Card, true) => (6, 2),
            (Form::Tag, true) => (2, 1),
            (Form::Dot, _) => (0, 0),
            _ => (1, 0),
        }
    }
}

/// An oval may have a process at the top or, if their number is even, a pair.
fn choices(layout: &Positions, count: usize, size: Size, area: Size) -> Vec<Vec<Point>> {
    let (hub, roundness) = match layout {
        Positions::Fixed(points) => return vec![points.clone()],
        &Positions::Oval { hub, roundness } => (hub, roundness),
    };
    let fitting = |length: u16, own: u16, gap: u16| f64::from(length.saturating_sub(own)) / f64::from(own + gap);
    let scale = Point::new(fitting(area.width, size.width, 10), fitting(area.height, size.height, 3));
    let count = count - hub.iter().count();
    let turned = |turn| {
        let mut points = oval(count, turn, roundness, scale);
        hub.inspect(|hub| points.insert(hub.slot(), Point::default()));
        points
    };
    [0.0, -0.5].into_iter().take(2 - count % 2).map(turned).collect()
}

pub struct Placement {
    pub form: Form,
    /// By slot. Empty if the picture has fewer cells than there are processes.
    pub seats: Vec<Rect>,
    /// Whether the processes merely stand in rows, since the graph's own shape does not fit.
    pub is_in_rows: bool,
}

impl Placement {
    /// The largest form that fits. A card needs no more than `rows` inside.
    pub fn new(engine: &Engine, area: Size, rows: u16) -> Placement {
        let (roster, topology) = (&engine.setup().roster, &engine.setup().topology);
        let digits = roster.highest().id().0.to_string().len() as u16;
        let cards = CARDS.map(|(width, most)| (Form::Card, Size::new(width, most.min(rows) + 2)));
        let tags = TAGS.map(|(width, height)| (Form::Tag, Size::new(width.max(digits + 5), height)));
        let (bare, dot) = ((Form::Bare, Size::new(digits + 1, 1)), (Form::Dot, Size::new(1, 1)));
        let attempt = |(form, size): (Form, Size), layout: &Positions, is_in_rows: bool| {
            let covered = roster.len() * usize::from(size.width) * usize::from(size.height);
            let percent = if form == Form::Card { MOST_PERCENT_FOR_CARDS } else { 100 };
            let has_room = 100 * covered <= percent * usize::from(area.width) * usize::from(area.height);
            let choices = has_room.then(|| choices(layout, roster.len(), size, area))?;
            let seatings = choices.iter().filter_map(|points| seats(points, size, area));
            let rated =
                seatings.map(|seats| (if is_in_rows { 0 } else { slack(&seats, form, roster, topology) }, seats));
            let (_, seats) = rated.filter(|&(slack, _)| slack >= 0).max_by_key(|&(slack, _)| slack)?;
            Some(Placement { form, seats, is_in_rows })
        };
        let in_rows = |(form, size): (Form, Size)| {
            let most =
                usize::from((area.width + 1) / (size.width + u16::from(form != Form::Dot))).min(area.width.into());
            let rows = roster.len().div_ceil(most.max(1));
            let layout = Positions::Fixed(grid(roster.len(), roster.len().div_ceil(rows)));
            attempt((form, size), &layout, true).filter(|_| rows <= area.height.into())
        };
        let line_rows =
            roster.len().div_ceil((area.width / LINE_SPACING + 1).into()).min((area.height / 4).max(1).into());
        let layout = Positions::of(engine, line_rows);
        (cards.into_iter().chain(tags).chain([bare]).find_map(|form| attempt(form, &layout, false)))
            .or_else(|| in_rows(bare))
            .or_else(|| in_rows(dot))
            .unwrap_or(Placement { form: Form::Dot, seats: Vec::new(), is_in_rows: true })
    }
}

/// The room to spare between the two that stand closest, with a row as four columns. Below 0 they are too close.
fn slack(seats: &[Rect], form: Form, roster: &Roster, topology: &Topology) -> i32 {
    let gap = |a: u16, b: u16, length: u16| i32::from(a.abs_diff(b)) - i32::from(length);
    let between = |[a, b]: [Pid; 2]| {
        let (columns, rows) = form.clearance(topology.linked(a, b));
        let (a, b) = (seats[a.slot()], seats[b.slot()]);
        (gap(a.x, b.x, a.width) - columns).max(4 * (gap(a.y, b.y, a.height) - rows))
    };
    let mut slacks = roster.iter().array_combinations().map(between);
    slacks.try_fold(i32::MAX, |least, slack| (slack >= 0).then_some(least.min(slack))).unwrap_or(-1)
}

/// Stretches the layout over the area, but not so far that a few processes lose sight of each other.
fn seats(points: &[Point], size: Size, area: Size) -> Option<Vec<Rect>> {
    const MOST_STEP: (f64, f64) = (48.0, 16.0);
    let across = f64::from(area.width.checked_sub(size.width)?);
    let down = f64::from(area.height.checked_sub(size.height)?);
    let margin = if across >= 60.0 { 1.0 } else { 0.0 };
    let xs =
        spread(&points.iter().map(|point| point.x).collect_vec(), across, margin, MOST_STEP.0 + f64::from(size.width));
    let ys = spread(&points.iter().map(|point| point.y).collect_vec(), down, 0.0, MOST_STEP.1 + f64::from(size.height));
    Some(xs.into_iter().zip(ys).map(|(x, y)| Rect::new(x, y, size.width, size.height)).collect())
}

/// Stretches the values over the middle of `length` cells.
fn spread(values: &[f64], length: f64, margin: f64, most_step: f64) -> Vec<u16> {
    let (least, most) = values.iter().copied().minmax().into_option().unwrap_or_default();
    let steps = values.iter().map(|value| (value * 1e3).round() as i64).unique().count() - 1;
    let span = (length - 2.0 * margin).min(steps as f64 * most_step);
    let share = |value| if steps == 0 { 0.5 } else { (value - least) / (most - least) };
    // The nudge sends mirror images that fall half-way between two cells to the same one.
    values.iter().map(|value| ((length - span) / 2.0 + share(value) * span + 1e-3).round() as u16).collect()
}

/// Clockwise, as evenly as boxes can stand, from `turn` places past the top. `scale` is how many fit across and down.
fn oval(count: usize, turn: f64, roundness: f64, scale: Point) -> Vec<Point> {
    const SAMPLES: usize = 240;
    let bulge = |value: f64| if value.abs() < 1e-9 { 0.0 } else { value.signum() * value.abs().powf(roundness) };
    let at = |sample: f64| {
        let (sin, cos) = (TAU * sample / SAMPLES as f64).sin_cos();
        Point::new(bulge(sin), -bulge(cos))
    };
    let mut lengths = vec![0.0];
    for (a, b) in (0..=SAMPLES).map(|sample| at(sample as f64)).tuple_windows() {
        let step = ((a.x - b.x).abs() * scale.x).max((a.y - b.y).abs() * scale.y).max(1e-9);
        lengths.push(lengths[lengths.len() - 1] + step);
    }
    let point = |place: usize| {
        let length = ((place as f64 + turn) / count as f64).rem_euclid(1.0) * lengths[SAMPLES];
        let sample = lengths.partition_point(|&before| before <= length).clamp(1, SAMPLES) - 1;
        let share = (length - lengths[sample]) / (lengths[sample + 1] - lengths[sample]);
        at(sample as f64).toward(at(sample as f64 + 1.0), share)
    };
    (0..count).map(point).collect()
}
