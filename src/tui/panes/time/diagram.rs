//! The space-time diagram: a lane for each process, with time running to the right.

use std::ops::Range;

use itertools::Itertools;
use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::Line;

use super::columns::Columns;
use crate::engine::{Call, LoggedMessage, Record, RecordKind, Relation};
use crate::model::{Datum, OutputRole, Phase, Pid, Round};
use crate::tui::canvas::sketch::{Point, Sketch};
use crate::tui::canvas::{Pane, Surface, Theme, first_visible, split_bottom, split_right};
use crate::tui::panes::{RunView, facts, log};
use crate::tui::selection::Selection;
use crate::tui::view::navigation;

/// Columns kept free at the right for the messages in flight.
const FUTURE_COLUMNS: usize = 1;
/// How many records past the window, or messages in flight, may still draw a line into it.
const MOST_BEYOND: usize = 200;
/// Lines longer in all than this share of the cells would run together.
const MOST_INK: f64 = 0.6;
/// Of more messages in flight than this, only the latest are drawn.
const MOST_IN_FLIGHT: usize = 24;

#[derive(Clone, Copy, PartialEq)]
enum Lane {
    Plain,
    Wanting,
    Inside,
    Down,
}

struct Diagram<'a> {
    run: &'a RunView<'a>,
    theme: Theme,
    records: &'a [Record],
    columns: Columns,
    /// The columns in sight, and their records.
    shown: Range<usize>,
    window: Range<usize>,
    column_width: usize,
    first_lane: usize,
    lane_height: usize,
    height: f64,
    cells: f64,
}

pub fn draw(run: &RunView, area: Rect, surface: &mut Surface) {
    let roster = &run.lesson.setup.roster;
    let room = usize::from(area.height).saturating_sub(3);
    let part = if room < roster.len() { format!(": {room} of {} processes", roster.len()) } else { String::new() };
    let inside = run.frame(Pane::Diagram, &format!("Space-time diagram{part}"), area, surface);
    let (names, chart) =
        split_right(inside, inside.width.saturating_sub(roster.highest().to_string().len() as u16 + 1));
    let (lanes, axis) = split_bottom(chart, 1);
    let diagram = Diagram::new(run, surface.theme, lanes);
    for process in roster.iter() {
        let row = diagram.y(process);
        if (0.0..diagram.height).contains(&row) {
            let (mark, style) =
                if run.is_traitor(process) { ("!", surface.theme.token) } else { ("", surface.theme.strong) };
            surface.line(names, row as usize, Line::styled(format!("{process}{mark}"), style));
        }
    }
    diagram.times(&mut Sketch::new(axis, surface));
    let mut sketch = Sketch::new(lanes, surface);
    diagram.lanes(&mut sketch, |_| true);
    diagram
        .openings()
        .for_each(|(index, _)| diagram.upright(diagram.x(index) - 2.0, '│', diagram.theme.faint, &mut sketch));
    diagram.messages(&mut sketch);
    diagram.lanes(&mut sketch, |lane| lane == Lane::Inside);
    diagram.in_sight().for_each(|index| diagram.mark(index, &mut sketch));
    diagram.in_sight().for_each(|index| diagram.annotate(index, &mut sketch));
    match log::causal_note(run) {
        Some(note) => surface.footnote(inside, &note, surface.theme.strong),
        None => surface.footnote(inside, &diagram.legend(), surface.theme.faint),
    }
}

impl<'a> Diagram<'a> {
    fn new(run: &'a RunView<'a>, theme: Theme, area: Rect) -> Diagram<'a> {
        let (records, processes) = (run.timeline.records(), run.lesson.setup.roster.len());
        let (width, height) = (usize::from(area.width), usize::from(area.height));
        let lane_height = (height.saturating_sub(2) / processes.saturating_sub(1).max(1)).clamp(1, 8);
        let column_width = (width / 12).clamp(4, 3 + 2 * lane_height);
        let room = (width.saturating_sub(2) / column_width).saturating_sub(FUTURE_COLUMNS).max(1);
        let anchor = run.selected_record().unwrap_or(records.len());
        let columns = Columns::around(anchor, records, run.seat());
        let first = first_visible(columns.of(anchor), columns.count(), room);
        let shown = first..columns.count().min(first + room);
        Diagram {
            run,
            theme,
            records,
            window: columns.records_in(shown.clone()),
            columns,
            shown,
            column_width,
            first_lane: first_visible(run.highlighted_process().map_or(0, Pid::slot), processes, height),
            lane_height,
            height: height as f64,
            cells: (width * height) as f64,
        }
    }

    fn legend(&self) -> String {
        let is_crowded =
            self.letters().count() > self.legible_letters().len() || self.run.in_flight_count() > MOST_IN_FLIGHT;
        let event = if is_crowded {
            "some lines left out  ● event"
        } else if self.lane_height > 1 {
            "● event, under its Lamport time"
        } else {
            "● event"
        };
        let marks: String = self.run.lesson.setup.spec.problem.legend.iter().map(|mark| format!("  {mark}")).collect();
        format!("{event}  ✗ lost, crash{marks}")
    }

    fn in_sight(&self) -> impl Iterator<Item = usize> {
        self.window.clone().filter(|&index| self.run.seat().sees(&self.records[index]))
    }

    /// The first turn in sight of each round.
    fn openings(&self) -> impl Iterator<Item = (usize, Round)> {
        let turns = self.in_sight().filter_map(|index| Some((index, navigation::round_of(&self.records[index])?)));
        turns.dedup_by(|a, b| a.1 == b.1)
    }

    /// A sender cannot tell whether its message arrived.
    fn shows_loss(&self, record: usize) -> bool {
        self.records[record].call().is_none() && self.run.seat().sees_all()
    }

    /// A column far to the left is drawn nearer, so that a line from it still slants into view.
    fn column_x(&self, column: usize) -> f64 {
        (column as f64 - self.shown.start as f64).max(-8.0) * self.column_width as f64 + 2.0
    }

    fn x(&self, record: usize) -> f64 {
        self.column_x(self.columns.of(record))
    }

    fn y(&self, process: Pid) -> f64 {
        let has_headroom = self.height > self.run.lesson.setup.roster.len() as f64;
        (process.slot() as f64 - self.first_lane as f64) * self.lane_height as f64 + f64::from(has_headroom)
    }

    fn point(&self, record: usize, process: Pid) -> Point {
        Point::new(self.x(record), self.y(process))
    }

    /// A lost message stops short of the lane, where its cross would pass for a crash.
    fn end_of(&self, record: usize, letter: &LoggedMessage) -> Point {
        let is_short = self.shows_loss(record) && self.lane_height > 1;
        let toward_sender = if self.y(letter.from) > self.y(letter.to) { 1.0 } else { -1.0 };
        self.point(record, letter.to).shifted(0.0, if is_short { toward_sender } else { 0.0 })
    }

    fn times(&self, sketch: &mut Sketch) {
        let engine = self.run.engine;
        for (index, round) in self.openings() {
            let texts = match Some(round) == engine.round() && facts::is_past_last_round(engine) {
                true => vec!["end".to_string()],
                false => vec![format!("round {round}"), format!("r{round}")],
            };
            sketch.squeeze(&[Point::new(self.x(index), 0.0)], &texts, self.theme.accent.bold(), None);
        }
        for index in self.window.clone() {
            let time = self.records[index].time;
            if index == self.window.start || self.records[index - 1].time != time {
                let text = format!("t={time}");
                sketch.squeeze(&[Point::new(self.x(index), 0.0)], &[text], self.theme.faint, None);
            }
        }
    }

    fn lanes(&self, sketch: &mut Sketch, is_wanted: fn(Lane) -> bool) {
        let setup = &self.run.lesson.setup;
        let mut lanes: Vec<Lane> =
            setup.initial_states.iter().map(|start| if start.down { Lane::Down } else { Lane::Plain }).collect();
        let known = |lanes: &[Lane], process: Pid| {
            if self.run.seat().sees_into(process) { lanes[process.slot()] } else { Lane::Plain }
        };
        self.records[..self.window.start].iter().for_each(|record| follow(&mut lanes, record));
        let mut x = 0.0;
        for column in self.shown.start..=self.shown.end {
            while x < self.column_x(column) + if column == self.shown.end { self.column_width as f64 } else { 0.0 } {
                for process in setup.roster.iter().filter(|process| is_wanted(known(&lanes, *process))) {
                    let (glyph, style) = match known(&lanes, process) {
                        Lane::Plain => ('─', self.theme.faint),
                        Lane::Wanting => ('╌', self.theme.waiting),
                        Lane::Inside => ('█', self.theme.good),
                        Lane::Down => (if x % 2.0 == 0.0 { '·' } else { ' ' }, self.theme.bad.not_bold()),
                    };
                    sketch.put(Point::new(x, self.y(process)), glyph, style);
                }
                x += 1.0;
            }
            let passed = self.columns.records_in(column..self.shown.end.min(column + 1));
            self.records[passed].iter().for_each(|record| follow(&mut lanes, record));
        }
    }

    /// The messages that arrived or were lost, and whose lines come into sight, each with its record.
    fn letters(&self) -> impl Iterator<Item = (usize, &LoggedMessage)> {
        let ends = self.window.start..self.records.len().min(self.window.end + MOST_BEYOND);
        let letters = ends.filter_map(|index| Some((index, self.records[index].letter()?)));
        let is_in_sight = |process| (0.0..self.height).contains(&self.y(process));
        letters.filter(move |&(index, letter)| {
            let is_known = self.run.seat().sees(&self.records[index]) || self.run.seat().sees_into(letter.from);
            is_known && letter.origin < self.window.end && (is_in_sight(letter.from) || is_in_sight(letter.to))
        })
    }

    /// As many as stay distinct, from the selected or the latest event outward.
    fn legible_letters(&self) -> Vec<(usize, &LoggedMessage)> {
        let (anchor, mut ink) = (self.run.selected_record().unwrap_or(self.records.len()), 0.0);
        let has_room = |&(index, letter): &(usize, &LoggedMessage)| {
            let (start, end) = (self.point(letter.origin, letter.from), self.point(index, letter.to));
            ink += end.x - start.x.max(0.0) + (end.y - start.y).abs().min(self.height);
            ink <= MOST_INK * self.cells
        };
        self.letters().sorted_by_key(|(index, _)| index.abs_diff(anchor)).take_while(has_room).collect()
    }

    fn messages(&self, sketch: &mut Sketch) {
        let mut trace = |from: Point, to: Point, style| {
            // A message to oneself would lie along the lane, so it hops over it.
            let bend = from.toward(to, 0.5).shifted(0.0, if from.y == to.y { -0.9 } else { 0.0 });
            sketch.line(from, bend, style);
            sketch.line(bend, to, style);
        };
        let in_flight = self.run.in_flight().take(MOST_BEYOND);
        let latest = in_flight.sorted_by_key(|message| message.origin).rev().take(MOST_IN_FLIGHT);
        for message in latest.filter(|message| message.origin < self.window.end) {
            let start = self.point(message.origin, message.key.from);
            let end = Point::new(self.column_x(self.columns.count() + FUTURE_COLUMNS), self.y(message.key.to));
            trace(start, start.toward(end, 0.75), self.theme.faint);
        }
        for (index, letter) in self.legible_letters().into_iter().rev() {
            let style = match self.shows_loss(index) {
                false if self.is_aside(index, letter.origin) => self.theme.faint,
                false => self.theme.accent,
                true => self.theme.bad.not_bold(),
            };
            trace(self.point(letter.origin, letter.from), self.end_of(index, letter), style);
        }
    }

    /// Whether the message neither leads to the selected event nor follows from it.
    fn is_aside(&self, receipt: usize, origin: usize) -> bool {
        self.run.causality.as_ref().is_some_and(|causality| {
            !matches!(causality.relation(receipt), Some(Relation::Before | Relation::Itself))
                && !matches!(causality.relation(origin), Some(Relation::After | Relation::Itself))
        })
    }

    fn mark(&self, index: usize, sketch: &mut Sketch) {
        let this = Selection::Record(index);
        let (point, glyph, style) = match &self.records[index].what {
            RecordKind::Call(call) => {
                let (glyph, style) = self.run.relation_mark(index, self.theme).unwrap_or_else(|| self.event_mark(call));
                (self.point(index, call.process), glyph, style)
            }
            RecordKind::Lost(letter, _) => (self.end_of(index, letter), '✗', self.theme.bad),
            RecordKind::Crash(process) => (self.point(index, *process), '✗', self.theme.bad.reversed()),
            RecordKind::Aside(process, _) => (self.point(index, *process), '·', self.theme.faint),
            _ if let Some(liar) = self.records[index].liar() => {
                (self.point(index, liar).shifted(1.0, 0.0), '!', self.theme.token)
            }
            RecordKind::Fault { .. } => return self.upright(self.x(index), '┆', self.theme.token.not_bold(), sketch),
            RecordKind::Violation(..) => return self.upright(self.x(index), '┃', self.theme.bad, sketch),
        };
        let style = if self.run.is_selected(this) { style.reversed() } else { style };
        sketch.label(point, &glyph.to_string(), style, Some(this));
    }

    /// What the event decides or delivers. A traitor's does not count.
    fn result<'c>(&self, call: &'c Call) -> Option<&'c Datum> {
        let output = call.outputs.last().filter(|_| !self.run.is_traitor(call.process))?;
        (output.kind.role != OutputRole::Notice).then_some(&output.value)
    }

    fn event_mark(&self, call: &Call) -> (char, Style) {
        match call.outputs.last() {
            Some(output) if output.value == Datum::Process(call.process.id()) => ('★', self.theme.good.bold()),
            _ if self.result(call).is_some() => ('■', self.theme.good.bold()),
            Some(_) => ('●', self.theme.good),
            None => ('●', Style::new()),
        }
    }

    fn upright(&self, x: f64, glyph: char, style: Style, sketch: &mut Sketch) {
        (0..self.height as u32).for_each(|y| sketch.put(Point::new(x, y.into()), glyph, style));
    }

    /// An event's name and Lamport time above it, where the lanes leave room; a fault's name at the top.
    fn annotate(&self, index: usize, sketch: &mut Sketch) {
        let record = &self.records[index];
        let top = Point::new(self.x(index), 0.0);
        match &record.what {
            RecordKind::Call(call) if let Some(value) = self.result(call) => {
                let (event, text) = (self.point(index, call.process), value.to_string());
                let after = event.shifted(2.0 + (text.chars().count() / 2) as f64, 0.0);
                let above = (self.lane_height > 1).then(|| event.shifted(0.0, -1.0));
                sketch.squeeze(
                    &Vec::from_iter(above.into_iter().chain([after])),
                    &[text],
                    self.theme.good.bold(),
                    None,
                );
            }
            RecordKind::Call(call) if self.lane_height > 1 => {
                let named = call.name.iter().map(|name| format!("{name}:{}", call.lamport));
                let texts: Vec<String> = named.chain([call.lamport.to_string()]).collect();
                sketch.squeeze(&[self.point(index, call.process).shifted(0.0, -1.0)], &texts, Style::new(), None);
            }
            RecordKind::Violation(..) => sketch.squeeze(
                &beside(top, &record.headline()),
                &[record.headline(), "✗".to_string()],
                self.theme.bad,
                None,
            ),
            RecordKind::Fault { what, .. } if record.liar().is_none() => {
                sketch.squeeze(&beside(top, what), std::slice::from_ref(what), self.theme.token.not_bold(), None)
            }
            _ => {}
        }
    }
}

/// Places for a text: over the point, starting at it, and ending at it.
fn beside(point: Point, text: &str) -> [Point; 3] {
    [0.0, 1.0, -1.0].map(|side| point.shifted(side * (text.chars().count() / 2) as f64, 0.0))
}

fn follow(lanes: &mut [Lane], record: &Record) {
    match &record.what {
        RecordKind::Crash(process) => lanes[process.slot()] = Lane::Down,
        RecordKind::Call(call) => {
            let lane = &mut lanes[call.process.slot()];
            *lane = call.phase().map_or(*lane, |phase| match phase {
                Phase::Idle => Lane::Plain,
                Phase::Waiting => Lane::Wanting,
                Phase::Holding => Lane::Inside,
            });
        }
        _ => {}
    }
}
