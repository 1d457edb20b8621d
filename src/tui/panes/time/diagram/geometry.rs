//! Where things stand in the space-time diagram. The columns and the lanes spread out to fill it.

use std::ops::Range;

use itertools::Itertools;
use ratatui::style::Style;

use super::columns::Columns;
use crate::engine::Record;
use crate::model::Pid;
use crate::tui::canvas::first_visible;
use crate::tui::canvas::sketch::{Point, Sketch};
use crate::tui::panes::RunView;
use crate::tui::panes::time::lanes;

/// The diagram is laid out for at least this many columns, so that its first events do not leap about.
const LEAST_COLUMNS: usize = 4;
/// A column far to the left is drawn this near, so that a line from it still slants into view.
const MOST_COLUMNS_BEFORE: f64 = 8.0;
/// From one lane to the next, if there is to be a line between them for labels.
const EASY_LANE_HEIGHT: usize = 2;

pub struct Geometry<'a> {
    pub run: &'a RunView<'a>,
    pub records: &'a [Record],
    /// Those that have a lane.
    pub processes: Vec<Pid>,
    /// The records of the columns in sight.
    pub window: Range<usize>,
    pub width: usize,
    pub height: usize,
    columns: Columns,
    shown: Range<usize>,
    column_width: f64,
    /// Of the first column.
    left: f64,
}

impl<'a> Geometry<'a> {
    /// Each column is wide enough for a text of `stamp_width`.
    pub fn new(run: &'a RunView<'a>, width: usize, height: usize, stamp_width: usize) -> Geometry<'a> {
        let records = run.timeline.records();
        let anchor = run.selected_record().unwrap_or(records.len());
        let columns = Columns::around(anchor, run);
        let left = (stamp_width / 2).max(3);
        let length = width.saturating_sub(left + 1);
        let room = (length / (width / 14).clamp(5, 10).max(stamp_width + 1)).max(1);
        let first = first_visible(columns.of(anchor), columns.count(), room);
        let shown = first..columns.count().min(first + room);
        let window = columns.records_in(shown.clone());
        let column_width = length as f64 / shown.len().max(LEAST_COLUMNS.min(room)) as f64;
        let processes = choose_lanes(run, &records[window.clone()], height);
        Geometry { run, records, processes, window, width, height, columns, shown, column_width, left: left as f64 }
    }

    pub fn in_sight(&self) -> impl DoubleEndedIterator<Item = usize> {
        self.window.clone().filter(|&index| self.run.shows_record(&self.records[index]))
    }

    pub fn lanes(&self) -> impl Iterator<Item = (Pid, f64)> {
        self.processes.iter().filter_map(|&process| Some((process, self.y(process)?)))
    }

    /// The cells from each column to the next, each with the first record that is still to come there.
    pub fn spans(&self) -> impl Iterator<Item = (Range<usize>, usize)> {
        let starts = self.shown.clone().map(|column| self.column_x(column) as usize);
        let edges = [0].into_iter().chain(starts).chain([self.width]).tuple_windows().map(|(from, to)| from..to);
        edges.zip((self.shown.start..).map(|column| self.columns.records_in(column..column).start))
    }

    fn column_x(&self, column: usize) -> f64 {
        ((column as f64 - self.shown.start as f64).max(-MOST_COLUMNS_BEFORE) * self.column_width).round() + self.left
    }

    pub fn x(&self, record: usize) -> f64 {
        self.column_x(self.columns.of(record))
    }

    /// Where the next event will stand.
    pub fn future_x(&self) -> f64 {
        self.column_x(self.columns.count())
    }

    /// The lines from one lane to the next.
    pub fn lane_height(&self) -> usize {
        let gaps = self.processes.len().saturating_sub(1).max(1);
        let with_margins = self.height.saturating_sub(3) / gaps;
        if with_margins >= EASY_LANE_HEIGHT { with_margins } else { (self.height.saturating_sub(1) / gaps).max(1) }
    }

    pub fn y(&self, process: Pid) -> Option<f64> {
        let place = self.processes.iter().position(|&other| other == process)?;
        let spare = self.height.saturating_sub((self.processes.len() - 1) * self.lane_height() + 1);
        Some((spare.div_ceil(2) + place * self.lane_height()) as f64)
    }

    /// `None` if the process has no lane.
    pub fn point(&self, record: usize, process: Pid) -> Option<Point> {
        Some(Point::new(self.x(record), self.y(process)?))
    }

    pub fn upright(&self, x: f64, glyph: char, style: Style, sketch: &mut Sketch) {
        (0..self.height).for_each(|y| sketch.put(Point::new(x, y as f64), glyph, style));
    }
}

/// Everyone, if that leaves room for labels. Otherwise the idle lanes go first, and then those that acted longest ago.
fn choose_lanes(run: &RunView, window: &[Record], height: usize) -> Vec<Pid> {
    let active = lanes::active(run, window.iter().rev().filter(|record| run.shows_record(record)));
    lanes::chosen(run, &active, active.len().clamp(height.div_ceil(EASY_LANE_HEIGHT), height))
}
