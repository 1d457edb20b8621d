//! The lifelines of the sequence chart, and the arrows between them.

use ratatui::layout::Rect;
use ratatui::style::Style;
use unicode_width::UnicodeWidthStr;

use super::EDGE;
use super::rows::{Row, Subject};
use super::tracks::{self, Track};
use crate::engine::{LoggedMessage, Record, RecordKind};
use crate::export::annotations;
use crate::model::Pid;
use crate::tui::canvas::sketch::{Point, Sketch};
use crate::tui::canvas::{Surface, Theme, fitted};
use crate::tui::panes::kinds::Kinds;
use crate::tui::panes::time::lanes::{self, Condition};
use crate::tui::panes::{RunView, facts};
use crate::tui::selection::Selection;

pub struct Chart<'a> {
    pub run: &'a RunView<'a>,
    pub theme: Theme,
    pub kinds: &'a Kinds,
    pub rows: &'a [Row],
    /// Those that have a lifeline.
    pub processes: &'a [Pid],
    pub gap: usize,
}

fn at(x: isize, line: usize) -> Point {
    Point::new(x as f64, line as f64)
}

/// The columns between two, without either.
fn between(one: isize, other: isize) -> std::ops::Range<isize> {
    one.min(other) + 1..one.max(other)
}

/// Here the past is above and the future below, and the marks for them must not pass for arrowheads.
pub fn upright(mark: char) -> char {
    match mark {
        '◀' => '▲',
        '▶' => '▼',
        other => other,
    }
}

impl Chart<'_> {
    fn x(&self, process: Pid) -> Option<isize> {
        self.processes.iter().position(|&other| other == process).map(|place| (EDGE + place * self.gap) as isize)
    }

    /// How many tracks each side of a lifeline has.
    fn depth(&self) -> isize {
        (self.gap / 4).clamp(1, EDGE - usize::from(self.gap < 16)) as isize
    }

    pub fn names(&self, area: Rect, surface: &mut Surface) {
        let mut sketch = Sketch::new(area, surface);
        for (process, x) in self.processes.iter().filter_map(|&process| Some((process, self.x(process)?))) {
            let (name, this) = (lanes::name(self.run, process), Selection::Process(process));
            let name = if name.width() < self.gap { name } else { process.to_string() };
            let style = facts::style(self.run, process, self.theme).bold();
            sketch.label(
                at(x, 0),
                &name,
                if self.run.is_selected(this) { style.reversed() } else { style },
                Some(this),
            );
        }
    }

    pub fn draw(&self, area: Rect, surface: &mut Surface) {
        let (mut sketch, height) = (Sketch::new(area, surface), usize::from(area.height));
        let tracks = tracks::lay(self.run, self.rows, self.depth());
        self.lifelines(height, &mut sketch);
        tracks.values().for_each(|track| self.track(track, height, &mut sketch));
        for row in self.rows {
            if let Some(message) = &row.message {
                self.arrow(row, message, tracks.get(&message.origin), &mut sketch);
            }
            if let Some(index) = row.record() {
                self.record(index, row.line, area.width, &mut sketch);
            }
        }
    }

    fn lifelines(&self, height: usize, sketch: &mut Sketch) {
        let mut rows = self.rows.iter().peekable();
        let mut passed = self.rows.iter().find_map(Row::record).unwrap_or(self.run.timeline.records().len());
        for line in 0..height {
            passed = rows.next_if(|row| row.line == line).and_then(Row::record).map_or(passed, |index| index + 1);
            for (process, x) in self.processes.iter().filter_map(|&process| Some((process, self.x(process)?))) {
                let (glyph, style) = match lanes::condition(self.run, process, passed) {
                    Condition::Up => ('│', self.theme.faint),
                    Condition::Waiting => ('╎', self.theme.waiting.bold()),
                    Condition::Inside => ('█', self.theme.good),
                    Condition::Down => ('·', self.theme.bad.not_bold()),
                };
                sketch.put(at(x, line), glyph, style);
            }
        }
    }

    fn track(&self, track: &Track, height: usize, sketch: &mut Sketch) {
        let Some(lifeline) = self.x(track.sender) else { return };
        let (x, style) = (lifeline + track.offset, self.kinds.style(&track.label));
        (track.top.unwrap_or(0)..track.bottom.unwrap_or(height)).for_each(|line| sketch.put(at(x, line), '│', style));
        if let Some(top) = track.top {
            between(lifeline, x).for_each(|x| sketch.put(at(x, top), '─', style));
            sketch.put(at(x, top), if track.offset > 0 { '╮' } else { '╭' }, style);
        }
    }

    fn arrow(&self, row: &Row, message: &LoggedMessage, track: Option<&Track>, sketch: &mut Sketch) {
        let (Some(from), Some(to)) = (self.x(message.from), self.x(message.to)) else {
            let text = format!("{} → {} {}", message.from, message.to, message.label);
            return sketch.label(at(0, row.line), &text, self.kinds.style(&message.label), None);
        };
        let start = from + track.map_or(0, |track| track.offset);
        let way = if start == to { -1 } else { (to - start).signum() };
        let is_lost = row.record().is_some_and(|index| self.run.timeline.records()[index].call().is_none());
        let style = self.kinds.style(&message.label);
        let (shaft, head, head_style) = match (row.subject, way) {
            _ if is_lost => ('╌', '✗', self.theme.bad),
            (Subject::Record(_), 1) => ('─', '▶', style),
            (Subject::Record(_), _) => ('─', '◀', style),
            (_, 1) => ('╌', '▷', style),
            _ => ('╌', '◁', style),
        };
        // What has not arrived stops short, where its cross cannot pass for a crash.
        let short = if shaft == '─' || message.from == message.to { 1 } else { self.depth() + 1 };
        let end = to - way * short.min((to - start).abs() - 1).max(1);
        between(start, end).for_each(|x| sketch.put(at(x, row.line), shaft, style));
        let corner = match (track.is_some_and(|track| track.bottom == Some(row.line)), way) {
            (true, 1) => '╰',
            (true, _) => '╯',
            (false, 1) => '├',
            (false, _) => '┤',
        };
        sketch.put(at(start, row.line), corner, style);
        sketch.put(at(end, row.line), head, head_style);
        self.label(row, message, (start, end), sketch);
    }

    /// On the arrow, near its head and clear of the lifelines if it can be.
    fn label(&self, row: &Row, message: &LoggedMessage, (start, end): (isize, isize), sketch: &mut Sketch) {
        let (way, lifeline) = ((end - start).signum(), self.x(message.to).unwrap_or(end));
        let style = self.kinds.style(&message.label).bold();
        let style =
            if row.selection().is_some_and(|this| self.run.is_selected(this)) { style.reversed() } else { style };
        if message.from == message.to {
            let text = format!("↺ {}", self.kinds.fitting(&message.label, self.gap.saturating_sub(2 * EDGE)));
            return self.beside(lifeline, row.line, &text, style, sketch);
        }
        let room = between(start, end).len();
        let text = self.kinds.fitting(&message.label, room.saturating_sub(1));
        let text = if text.width() + 4 <= room { format!(" {text} ") } else { fitted(&text, room).trim_end().into() };
        let half = (text.width() as f64 + 1.0) / 2.0;
        let (nearest, farthest) = (half, (room as f64 + 1.0 - half).max(half));
        let in_last_gap = (self.gap as f64 / 2.0 - (lifeline - end).abs() as f64).max(nearest + 1.0);
        let back = if room < self.gap + EDGE { nearest.midpoint(farthest) } else { in_last_gap.min(farthest) };
        sketch.label(Point::new(end as f64 - way as f64 * back, row.line as f64), &text, style, None);
    }

    /// To the right of a lifeline, or to the left of the last.
    fn beside(&self, lifeline: isize, line: usize, text: &str, style: Style, sketch: &mut Sketch) {
        let is_last =
            self.processes.len() > 1 && self.processes.last().and_then(|&last| self.x(last)) == Some(lifeline);
        let reach = (self.depth() + 1) as f64 + (text.width() as f64 - 1.0) / 2.0;
        sketch.label(at(lifeline, line).shifted(if is_last { -reach } else { reach }, 0.0), text, style, None);
    }

    fn record(&self, index: usize, line: usize, width: u16, sketch: &mut Sketch) {
        let (record, theme) = (&self.run.timeline.records()[index], self.theme);
        let (process, (glyph, style), words) = match &record.what {
            RecordKind::Call(call) => {
                let deeds = call.name.iter().map(|name| name.to_string()).chain(annotations(call)).collect::<Vec<_>>();
                (call.process, lanes::mark(self.run, index, call, theme), self.run.named(&deeds.join(", ")))
            }
            RecordKind::Crash(process) => (*process, ('✗', theme.bad.reversed()), "crashes".to_string()),
            RecordKind::Aside(process, _) => (*process, ('·', theme.faint), String::new()),
            RecordKind::Lost(..) => return,
            _ if let Some(liar) = record.liar() => (liar, ('!', theme.token), "lies".to_string()),
            RecordKind::Fault { .. } => return self.across(record, line, '┄', theme.token.not_bold(), width, sketch),
            RecordKind::Violation(..) => return self.across(record, line, '━', theme.bad, width, sketch),
        };
        let Some(x) = self.x(process) else { return };
        let is_selected = self.run.is_selected(Selection::Record(index));
        sketch.put(at(x, line), upright(glyph), if is_selected { style.reversed() } else { style });
        let sender = record.message().and_then(|message| self.x(message.from));
        self.deeds(&words, at(x, line), sender, style.not_reversed(), width, sketch);
    }

    /// What the process does, on the side that no arrow has come from, if there is room.
    fn deeds(&self, words: &str, event: Point, sender: Option<isize>, style: Style, width: u16, sketch: &mut Sketch) {
        let reach = (self.depth() + 1) as f64;
        let rooms = [(1.0, f64::from(width) - event.x - reach), (-1.0, event.x + 1.0 - reach)];
        let is_clear = |side: f64| sender.is_none_or(|sender| side * (sender as f64 - event.x) < 0.0);
        let fits = |&&(side, room): &&(f64, f64)| is_clear(side) && room >= words.width().min(self.gap) as f64;
        if let Some(&(side, room)) = rooms.iter().find(fits).filter(|_| !words.is_empty()) {
            let text = fitted(words, room as usize);
            let half = (text.trim_end().width() as f64 - 1.0) / 2.0;
            sketch.label(event.shifted(side * (reach + half), 0.0), text.trim_end(), style, None);
        }
    }

    /// A rule over all the lifelines, with the record's headline on it.
    fn across(&self, record: &Record, line: usize, glyph: char, style: Style, width: u16, sketch: &mut Sketch) {
        (1..width as isize - 1).for_each(|x| sketch.put(at(x, line), glyph, style));
        let text = fitted(&self.run.named(&record.headline()), usize::from(width).saturating_sub(6));
        sketch.label(at(width as isize / 2, line), &format!(" {} ", text.trim_end()), style, None);
    }
}
