//! Where each process stands, and how large it is drawn. Neither depends on the moment, so nothing jumps in a run.

use std::f64::consts::TAU;

use itertools::Itertools;
use ratatui::layout::{Rect, Size};

use super::untangle;
use crate::engine::Engine;
use crate::model::{Pid, PidSet, Roster, Shape, Topology};
use crate::tui::canvas::sketch::Point;

/// Cards leave the rest of the picture to the messages.
const MOST_PERCENT_FOR_CARDS: usize = 40;
/// Widths and rows inside the frame, the best first.
const CARDS: [(u16, u16); 11] =
    [(28, 5), (26, 4), (22, 4), (22, 3), (20, 3), (20, 2), (18, 2), (16, 2), (14, 2), (16, 1), (13, 1)];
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

/// Positions in no particular unit, by slot.
enum Layout {
    /// Its points depend on the size of a process. The less its `roundness`, the fuller its corners.
    Oval {
        hub: Option<Pid>,
        roundness: f64,
    },
    Fixed(Vec<Point>),
}

impl Layout {
    /// An oval may have a process at the top or, if their number is even, a pair.
    fn choices(&self, count: usize, size: Size, area: Size) -> Vec<Vec<Point>> {
        let (hub, roundness) = match self {
            Layout::Fixed(points) => return vec![points.clone()],
            &Layout::Oval { hub, roundness } => (hub, roundness),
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
        let attempt = |(form, size): (Form, Size), layout: &Layout, is_in_rows: bool| {
            let covered = roster.len() * usize::from(size.width) * usize::from(size.height);
            let percent = if form == Form::Card { MOST_PERCENT_FOR_CARDS } else { 100 };
            let has_room = 100 * covered <= percent * usize::from(area.width) * usize::from(area.height);
            let choices = has_room.then(|| layout.choices(roster.len(), size, area))?;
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
            let layout = Layout::Fixed(grid(roster.len(), roster.len().div_ceil(rows)));
            attempt((form, size), &layout, true).filter(|_| rows <= area.height.into())
        };
        let layout = layout(engine, area);
        (cards.into_iter().chain(tags).chain([bare]).find_map(|form| attempt(form, &layout, false)))
            .or_else(|| in_rows(bare))
            .or_else(|| in_rows(dot))
            .unwrap_or(Placement { form: Form::Dot, seats: Vec::new(), is_in_rows: true })
    }
}

fn layout(engine: &Engine, area: Size) -> Layout {
    const LINE_SPACING: u16 = 24;
    const MOST_SPOKES_IN_A_ROW: usize = 3;
    let setup = engine.setup();
    let (roster, topology, count) = (&setup.roster, &setup.topology, setup.roster.len());
    let hub = roster.iter().rev().max_by_key(|&process| topology.neighbours(process).len()).unwrap_or(roster.first());
    let links = roster.iter().map(|process| topology.neighbours(process).len()).sum::<usize>() / 2;
    let is_tree = || links + 1 == count && topology.parents_toward(hub).iter().flatten().count() == links;
    Layout::Fixed(match topology.shape {
        _ if count <= 2 => grid(count, count),
        Shape::Line => {
            let rows = count.div_ceil((area.width / LINE_SPACING + 1).into()).min((area.height / 4).max(1).into());
            snake(count, count.div_ceil(rows))
        }
        Shape::Grid => grid(count, Topology::grid_columns(count)),
        Shape::Tree => tree(topology, roster, roster.first()),
        Shape::Star if count <= MOST_SPOKES_IN_A_ROW + 1 => tree(topology, roster, hub),
        Shape::Star => return Layout::Oval { hub: Some(hub), roundness: 0.7 },
        Shape::Complete if has_grid_quorums(engine) => grid(count, Topology::grid_columns(count)),
        Shape::Custom | Shape::Random if is_tree() => tree(topology, roster, setup.profile.root.unwrap_or(hub)),
        Shape::Custom | Shape::Random if 2 * links < count * (count - 1) => untangle::lattice(topology, roster),
        Shape::Ring => return Layout::Oval { hub: None, roundness: 0.2 },
        // Rounder, so that links across it pass by the processes between.
        _ => return Layout::Oval { hub: None, roundness: 0.8 },
    })
}

/// Whether the processes fill a square, and the first one works with its row and its column.
fn has_grid_quorums(engine: &Engine) -> bool {
    let roster = &engine.setup().roster;
    let side = Topology::grid_columns(roster.len());
    let cross = roster.iter().filter(|other| other.slot() < side || other.slot() % side == 0);
    side * side == roster.len() && engine.view(roster.first()).group == Some(cross.collect::<PidSet>())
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
