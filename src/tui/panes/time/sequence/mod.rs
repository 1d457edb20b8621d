//! The sequence chart: time runs down, and each message is one labelled arrow with its reason beside it.
//!
//! An arrow leaves the event that sent it, runs down beside that lifeline while the message is on its way, and
//! crosses over on the line of its arrival. So one that overtakes another is seen to pass it.

mod chart;
mod rows;
mod tracks;

use itertools::Itertools;
use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::{Line, Span};

use super::lanes;
use crate::model::Pid;
use crate::tui::canvas::{Pane, Surface, Target, row_of, split_bottom, split_right, wrapped};
use crate::tui::panes::kinds::Kinds;
use crate::tui::panes::{RunView, log};
use crate::tui::selection::Selection;
use chart::Chart;
use rows::Row;

/// Between two lifelines.
const LEAST_GAP: usize = 4;
const LABELLED_GAP: usize = 10;
const EASY_GAP: usize = 18;
const MOST_GAP: usize = 30;
/// Beside the outer lifelines, for the messages on their way.
const EDGE: usize = 3;
const LEAST_REASON_WIDTH: usize = 26;
const EASY_REASON_WIDTH: usize = 60;

/// How the width is shared out. It depends on the pane and on the roster, so the chart keeps still as the run goes.
struct Widths {
    time: usize,
    lanes: usize,
    gap: usize,
    /// 0 if there is no room for reasons.
    reason: usize,
}

impl Widths {
    fn new(run: &RunView, width: usize) -> Widths {
        let time = 2 * run.engine.now().to_string().len().max(2) + 1;
        let room = width.saturating_sub(time + 2 * EDGE + 1);
        let lanes = run.lesson.setup.roster.len().min(room / LEAST_GAP + 1);
        let gaps = lanes.saturating_sub(1).max(1);
        let gap_beside = |reason: usize| room.saturating_sub(reason) / gaps;
        if gap_beside(LEAST_REASON_WIDTH) < LABELLED_GAP {
            return Widths { time, lanes, gap: gap_beside(0).min(MOST_GAP), reason: 0 };
        }
        let gap = gap_beside(room / 2).min(EASY_GAP).max(gap_beside(EASY_REASON_WIDTH)).clamp(LABELLED_GAP, MOST_GAP);
        Widths { time, lanes, gap, reason: room - gap * gaps }
    }
}

pub fn draw(run: &RunView, area: Rect, surface: &mut Surface) {
    let (theme, count) = (surface.theme, run.lesson.setup.roster.len());
    let widths = Widths::new(run, usize::from(area.width).saturating_sub(2));
    let part = if widths.lanes < count { format!(": {} of {count} processes", widths.lanes) } else { String::new() };
    let inside = run.frame(Pane::Sequence, &format!("Sequence chart{part}"), area, surface);
    let (header, body) = split_bottom(inside, inside.height.saturating_sub(1));
    let rows = rows::in_sight(run, body.height.into(), widths.reason);
    let records = rows.iter().rev().filter_map(|row| Some(&run.timeline.records()[row.record()?]));
    let processes = lanes::chosen(run, &lanes::active(run, records), widths.lanes);
    let (left, reasons) = split_right(body, widths.reason as u16);
    let (times, lifelines) = split_right(left, left.width.saturating_sub(widths.time as u16));
    let kinds = Kinds::of(run.engine, theme);
    let chart = Chart { run, theme, kinds: &kinds, rows: &rows, processes: &processes, gap: widths.gap };
    surface.line(header, 0, Line::styled(format!("{:>1$}", "t", widths.time), theme.faint));
    chart.names(Rect { y: header.y, height: header.height, ..lifelines }, surface);
    chart.draw(lifelines, surface);
    for row in &rows {
        surface.line(times, row.line, Line::styled(format!("{:>1$}", row.time(run), widths.time), theme.faint));
        reason(run, row, &processes, reasons, surface);
        let lines = Rect { height: row.height as u16, ..row_of(body, row.line) }.intersection(body);
        row.selection().inspect(|&thing| surface.mark(lines, Target::Thing(thing)));
    }
    if rows.is_empty() {
        surface.line(body, 0, Line::styled(" Nothing has happened yet.", theme.faint));
    }
    footnote(run, &rows, &kinds, inside, surface);
}

fn reason(run: &RunView, row: &Row, processes: &[Pid], area: Rect, surface: &mut Surface) {
    let theme = surface.theme;
    let style = match row.selection() {
        Some(thing) if run.is_selected(thing) => theme.selected,
        _ => row.style(run, theme),
    };
    let is_drawn = row.message.as_ref().is_none_or(|one| processes.contains(&one.from) && processes.contains(&one.to));
    let lines = wrapped(&row.reason, area.width, if is_drawn { style } else { style.dim() });
    let is_cut = lines.len() > row.height;
    for (place, mut line) in lines.into_iter().take(row.height).enumerate() {
        line.extend((is_cut && place + 1 == row.height).then(|| Span::styled(" …", style)));
        surface.line(area, row.line + place, line);
    }
}

/// How the selected event stands to the others, or else the names of the kinds in sight.
fn footnote(run: &RunView, rows: &[Row], kinds: &Kinds, inside: Rect, surface: &mut Surface) {
    if let Some(note) = log::causal_note(run) {
        return surface.footnote(inside, &String::from_iter(note.chars().map(chart::upright)), surface.theme.strong);
    }
    let unlisted = run.in_flight_count().saturating_sub(rows.iter().filter(|row| row.record().is_none()).count());
    let is_at_end = !matches!(run.settings.selection, Some(Selection::Record(_))) && run.seat().sees_all();
    let more = (unlisted > 0 && is_at_end).then(|| format!("▼ {unlisted} more in flight"));
    more.iter().for_each(|more| surface.footnote(inside, more, Style::new()));
    let room = usize::from(inside.width).saturating_sub(more.map_or(0, |more| more.len()) + 2);
    let labels = rows.iter().filter_map(|row| Some(row.message.as_ref()?.label.as_str())).collect_vec();
    lanes::legend(kinds.legend(labels, room, surface.theme), inside, surface);
}
