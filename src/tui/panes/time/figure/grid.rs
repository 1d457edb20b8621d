//! Rows of cells under headings. A final cell is filled, and any other stands in brackets.

use itertools::Itertools;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};
use unicode_width::UnicodeWidthStr;

use super::spread;
use crate::model::{GridCell, GridRow, RowLabel};
use crate::tui::canvas::{Surface, Target, Theme, first_visible, fitted, row_of};
use crate::tui::panes::time::lanes;
use crate::tui::panes::{RunView, facts};
use crate::tui::selection::Selection;

const MOST_TEXT: usize = 24;
/// The brackets round a cell, and the gap after it.
const TRIM: usize = 3;
/// No screen shows more columns, so the earlier ones are not even measured.
const MOST_COLUMNS: usize = 200;

pub fn wanted_size(run: &RunView, headings: &[String], rows: &[GridRow]) -> (usize, usize) {
    let cells: usize = columns(headings, rows, usize::MAX).iter().map(|(_, width)| width + TRIM).sum();
    (label_width(run, rows) + cells, rows.len() + 1)
}

/// Returns a note on what is left out.
pub fn draw(run: &RunView, headings: &[String], rows: &[GridRow], area: Rect, surface: &mut Surface) -> Option<String> {
    let (theme, room) = (surface.theme, usize::from(area.height) - 1);
    let margin = label_width(run, rows).min(usize::from(area.width) / 3);
    let columns = columns(headings, rows, usize::from(area.width) + 1 - margin);
    let is_looked_at = |row: &GridRow| run.highlighted_process().map(RowLabel::Process).as_ref() == Some(&row.label);
    let first = first_visible(rows.iter().position(is_looked_at).unwrap_or(0), rows.len(), room);
    let (pitch, top) = spread(rows.len(), room, 2);
    let heading = |&(column, width): &(usize, usize)| {
        format!(" {}  ", centred(headings.get(column).map_or("", String::as_str), width))
    };
    let headings = " ".repeat(margin) + &columns.iter().map(heading).join("");
    surface.line(area, top, Line::styled(headings.trim_end().to_string(), theme.faint));
    for (row, line) in rows.iter().skip(first).take(room).zip((top + 1..).step_by(pitch)) {
        let mut spans = vec![Span::raw(fitted(&label(run, row), margin.saturating_sub(1)))];
        if let RowLabel::Process(process) = row.label {
            spans[0].style = facts::style(run, process, theme).bold();
            surface.mark(row_of(area, line), Target::Thing(Selection::Process(process)));
        }
        spans.extend(
            columns.iter().flat_map(|&(column, width)| [" ".into(), cell(row.cells.get(column), width, theme)]),
        );
        surface.line(area, line, Line::from(spans));
    }
    let earlier = columns.first().map_or(0, |&(column, _)| column);
    let notes = [
        (earlier > 0).then(|| format!("◀ {earlier} more")),
        (rows.len() > room).then(|| format!("{room} of {} rows", rows.len())),
    ];
    Some(notes.into_iter().flatten().join("  ")).filter(|note| !note.is_empty())
}

fn label(run: &RunView, row: &GridRow) -> String {
    match &row.label {
        RowLabel::Process(process) if run.is_down(*process) => format!("{} ✗", lanes::name(run, *process)),
        RowLabel::Process(process) => lanes::name(run, *process),
        RowLabel::Text(text) => text.clone(),
    }
}

fn label_width(run: &RunView, rows: &[GridRow]) -> usize {
    rows.iter().map(|row| label(run, row).width()).max().unwrap_or(0) + 2
}

/// The last ones that fit, each with the width of its text.
fn columns(headings: &[String], rows: &[GridRow], mut room: usize) -> Vec<(usize, usize)> {
    let count = rows.iter().map(|row| row.cells.len()).fold(headings.len(), usize::max);
    let mut columns = Vec::new();
    for column in (0..count).rev().take(MOST_COLUMNS) {
        let texts = rows.iter().filter_map(|row| Some(&row.cells.get(column)?.text)).chain(headings.get(column));
        let width = texts.map(|text| text.width()).max().unwrap_or(0).clamp(1, MOST_TEXT);
        if width + TRIM > room && !columns.is_empty() {
            break;
        }
        columns.insert(0, (column, width.min(room.saturating_sub(TRIM))));
        room = room.saturating_sub(width + TRIM);
    }
    columns
}

fn cell(cell: Option<&GridCell>, width: usize, theme: Theme) -> Span<'static> {
    let Some(cell) = cell.filter(|cell| !cell.text.is_empty()) else { return " ".repeat(width + 2).into() };
    let (text, style) = (centred(&cell.text, width), theme.tone(cell.tone));
    match cell.is_final {
        true => Span::styled(format!(" {text} "), theme.filled(style)),
        false => Span::styled(format!("[{text}]"), style),
    }
}

fn centred(text: &str, width: usize) -> String {
    fitted(&(" ".repeat(width.saturating_sub(text.width()) / 2) + text), width)
}
