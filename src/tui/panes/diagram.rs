//! The space-time diagram: a lane for each process, and a column for each record of the log.

use std::ops::Range;

use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::Line;

use super::sketch::{Point, Sketch};
use super::{Stage, log};
use crate::engine::{Call, Happening, Record, Relation, Trigger};
use crate::model::{Input, Output, Pid};
use crate::tui::layout::{Pane, split_bottom, split_right};
use crate::tui::selection::Selection;
use crate::tui::surface::{Surface, first_visible};
use crate::tui::theme::Theme;

/// Columns kept free at the right for the messages in flight.
const FUTURE_COLUMNS: usize = 2;
/// How many records past the window, or messages in flight, may still draw a line into it.
const MOST_BEYOND: usize = 200;

#[derive(Clone, Copy, PartialEq)]
enum Lane {
    Plain,
    Wanting,
    Inside,
    Down,
}

struct Diagram<'a> {
    stage: &'a Stage<'a>,
    theme: Theme,
    records: &'a [Record],
    window: Range<usize>,
    column_width: usize,
    first_lane: usize,
    lane_height: usize,
    height: f64,
}

pub fn draw(stage: &Stage, area: Rect, surface: &mut Surface) {
    let inside = stage.frame(Pane::Diagram, "Space-time diagram", area, surface);
    let roster = &stage.lesson.setup.roster;
    let (names, chart) =
        split_right(inside, inside.width.saturating_sub(roster.highest().to_string().len() as u16 + 1));
    let (lanes, axis) = split_bottom(chart, 1);
    let diagram = Diagram::new(stage, surface.theme, lanes);
    for process in roster.iter() {
        let row = diagram.y(process);
        if (0.0..diagram.height).contains(&row) {
            surface.line(names, row as usize, Line::styled(process.to_string(), surface.theme.strong));
        }
    }
    diagram.times(&mut Sketch::new(axis, surface));
    let mut sketch = Sketch::new(lanes, surface);
    diagram.lanes(&mut sketch);
    diagram.messages(&mut sketch);
    diagram.window.clone().for_each(|index| diagram.mark(index, &mut sketch));
    diagram.window.clone().for_each(|index| diagram.annotate(index, &mut sketch));
    let legend = "● event, with its Lamport time  ✗ lost, crash";
    match log::causal_note(stage) {
        Some(note) => surface.footnote(inside, &note, surface.theme.strong),
        None if stage.engine.judge().phase(roster.first()).is_some() => {
            surface.footnote(inside, &format!("{legend}  █ inside"), surface.theme.faint)
        }
        None => surface.footnote(inside, legend, surface.theme.faint),
    }
}

impl<'a> Diagram<'a> {
    fn new(stage: &'a Stage<'a>, theme: Theme, area: Rect) -> Diagram<'a> {
        let (records, processes) = (stage.timeline.records(), stage.lesson.setup.roster.len());
        let (width, height) = (usize::from(area.width), usize::from(area.height));
        let column_width = (width / 20).clamp(3, 6);
        let columns = (width / column_width).saturating_sub(FUTURE_COLUMNS).max(1);
        let start = first_visible(stage.selected_record().unwrap_or(records.len()), records.len(), columns);
        Diagram {
            stage,
            theme,
            records,
            window: start..records.len().min(start + columns),
            column_width,
            first_lane: first_visible(stage.spotlit_process().map_or(0, Pid::slot), processes, height),
            lane_height: (height.saturating_sub(2) / processes.saturating_sub(1).max(1)).clamp(1, 8),
            height: height as f64,
        }
    }

    /// An event far to the left is drawn nearer, so that its line still slants into view.
    fn x(&self, record: usize) -> f64 {
        (record as f64 - self.window.start as f64).max(-12.0) * self.column_width as f64 + 1.0
    }

    fn y(&self, process: Pid) -> f64 {
        let has_headroom = self.height > self.stage.lesson.setup.roster.len() as f64;
        (process.slot() as f64 - self.first_lane as f64) * self.lane_height as f64 + f64::from(has_headroom)
    }

    fn point(&self, record: usize, process: Pid) -> Point {
        Point::new(self.x(record), self.y(process))
    }

    fn times(&self, sketch: &mut Sketch) {
        for index in self.window.clone() {
            let time = self.records[index].time;
            if index == self.window.start || self.records[index - 1].time != time {
                let text = format!("t={time} ");
                let centre = Point::new(self.x(index) + (text.len() as f64 - 1.0) / 2.0, 0.0);
                sketch.squeeze(&[centre], &[text], self.theme.faint, None);
            }
        }
    }

    fn lanes(&self, sketch: &mut Sketch) {
        let setup = &self.stage.lesson.setup;
        let mut lanes: Vec<Lane> =
            setup.beginnings.iter().map(|start| if start.down { Lane::Down } else { Lane::Plain }).collect();
        self.records[..self.window.start].iter().for_each(|record| follow(&mut lanes, record));
        let mut x = 0.0;
        for index in self.window.start..=self.window.end {
            let end = self.x(if index == self.window.end { index + FUTURE_COLUMNS } else { index });
            while x < end {
                for process in setup.roster.iter() {
                    let (glyph, style) = match lanes[process.slot()] {
                        Lane::Plain => ('─', self.theme.faint),
                        Lane::Wanting => ('╌', self.theme.waiting),
                        Lane::Inside => ('█', self.theme.good),
                        Lane::Down => (if x % 2.0 == 0.0 { '·' } else { ' ' }, self.theme.bad.not_bold()),
                    };
                    sketch.put(Point::new(x, self.y(process)), glyph, style);
                }
                x += 1.0;
            }
            self.records[..self.window.end].get(index).inspect(|record| follow(&mut lanes, record));
        }
    }

    fn messages(&self, sketch: &mut Sketch) {
        let mut trace = |from: Point, to: Point, style| {
            // A message to oneself would lie along the lane, so it hops over it.
            let bend = from.toward(to, 0.5).shifted(0.0, if from.y == to.y { -0.9 } else { 0.0 });
            sketch.line(from, bend, style);
            sketch.line(bend, to, style);
        };
        for message in
            self.stage.engine.in_flight().take(MOST_BEYOND).filter(|message| message.origin < self.window.end)
        {
            let start = self.point(message.origin, message.ticket.from);
            trace(
                start,
                start.toward(self.point(self.records.len() + FUTURE_COLUMNS, message.ticket.to), 0.85),
                self.theme.faint,
            );
        }
        for index in self.window.start..self.records.len().min(self.window.end + MOST_BEYOND) {
            let Some(letter) = self.records[index].letter().filter(|letter| letter.origin < self.window.end) else {
                continue;
            };
            let start = self.point(letter.origin, letter.from);
            match self.records[index].call() {
                Some(_) if self.is_aside(index, letter.origin) => {
                    trace(start, self.point(index, letter.to), self.theme.faint)
                }
                Some(_) => trace(start, self.point(index, letter.to), self.theme.accent),
                None => trace(start, self.point(index, letter.to), self.theme.bad.not_bold()),
            }
        }
    }

    /// Whether the message neither leads to the selected event nor follows from it.
    fn is_aside(&self, receipt: usize, origin: usize) -> bool {
        self.stage.causality.as_ref().is_some_and(|causality| {
            !matches!(causality.relation(receipt), Some(Relation::Before | Relation::Itself))
                && !matches!(causality.relation(origin), Some(Relation::After | Relation::Itself))
        })
    }

    fn mark(&self, index: usize, sketch: &mut Sketch) {
        let this = Selection::Record(index);
        let (process, glyph, style) = match &self.records[index].what {
            Happening::Call(call) => {
                let (glyph, style) =
                    self.stage.relation_mark(index, self.theme).unwrap_or_else(|| self.event_mark(call));
                (call.process, glyph, style)
            }
            Happening::Lost(letter, _) => (letter.to, '✗', self.theme.bad),
            Happening::Crash(process) => (*process, '✗', self.theme.bad.reversed()),
            Happening::Fault { .. } => return self.upright(index, '┆', self.theme.token.not_bold(), sketch),
            Happening::Breach(..) => return self.upright(index, '┃', self.theme.bad, sketch),
        };
        let style = if self.stage.is_selected(this) { style.reversed() } else { style };
        sketch.label(self.point(index, process), &glyph.to_string(), style, Some(this));
    }

    fn event_mark(&self, call: &Call) -> (char, Style) {
        match call.outputs.last() {
            Some(Output::Leader(Some(leader))) if *leader == call.process.id() => ('★', self.theme.good.bold()),
            Some(_) => ('●', self.theme.good),
            None => ('●', Style::new()),
        }
    }

    fn upright(&self, index: usize, glyph: char, style: Style, sketch: &mut Sketch) {
        (0..self.height as u32).for_each(|y| sketch.put(Point::new(self.x(index), y.into()), glyph, style));
    }

    /// An event's name and Lamport time above it, where the lanes leave room; a fault's name at the top.
    fn annotate(&self, index: usize, sketch: &mut Sketch) {
        let record = &self.records[index];
        let top = [Point::new(self.x(index), 0.0)];
        match &record.what {
            Happening::Call(call) if self.lane_height > 1 => {
                let named = call.name.iter().map(|name| format!("{name}:{}", call.lamport));
                let texts: Vec<String> = named.chain([call.lamport.to_string()]).collect();
                sketch.squeeze(&[self.point(index, call.process).shifted(0.0, -1.0)], &texts, Style::new(), None);
            }
            Happening::Breach(..) => sketch.squeeze(&top, &[record.headline(), "✗".to_string()], self.theme.bad, None),
            Happening::Fault { what, .. } => {
                sketch.squeeze(&top, std::slice::from_ref(what), self.theme.token.not_bold(), None)
            }
            _ => {}
        }
    }
}

fn follow(lanes: &mut [Lane], record: &Record) {
    match &record.what {
        Happening::Crash(process) => lanes[process.slot()] = Lane::Down,
        Happening::Call(call) => {
            let lane = &mut lanes[call.process.slot()];
            *lane = match call.trigger {
                _ if call.outputs.contains(&Output::Enter) => Lane::Inside,
                Trigger::Input(Input::Request { .. }) => Lane::Wanting,
                Trigger::Input(Input::Release) | Trigger::Restart => Lane::Plain,
                _ => *lane,
            };
        }
        _ => {}
    }
}
