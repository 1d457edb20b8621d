//! The table of processes. Columns that do not fit are named on its frame.

use itertools::Itertools;
use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use unicode_width::UnicodeWidthStr;

use super::facts::{Fact, Weight};
use super::{RunView, facts};
use crate::model::{Pid, words};
use crate::tui::canvas::{Arrangement, Pane, Surface, Target, first_visible, fitted, row_of};
use crate::tui::selection::Selection;

const GAP: usize = 1;
/// A column wider than this may be cut to make room for another.
const FAIR_WIDTH: usize = 17;
/// The least for the first column: states come and go, and a changing width would shake the table.
const STATE_WIDTH: usize = 7;

struct Column {
    heading: &'static str,
    weight: Weight,
    wanted: usize,
    /// 0 if there is no room for it.
    width: usize,
}

pub fn draw(run: &RunView, area: Rect, surface: &mut Surface) {
    let inside = run.frame(Pane::Processes, "Processes", area, surface);
    let roster = &run.lesson.setup.roster;
    let room = usize::from(inside.height).saturating_sub(1);
    let first = first_visible(run.highlighted_process().map_or(0, Pid::slot), roster.len(), room);
    let rows = roster.iter().skip(first).take(room).map(|process| (process, facts::of(run, process))).collect_vec();
    let name_width = roster.iter().map(|process| facts::full_name(run, process).width()).max().unwrap_or(0) + 1;
    let (columns, gap) = columns(&rows, usize::from(inside.width).saturating_sub(name_width));
    let shown = || columns.iter().filter(|column| column.width > 0);
    let cell = |text: &str, column: &Column| " ".repeat(gap) + &fitted(text, column.width);
    let headings: String = shown().map(|column| cell(column.heading, column)).collect();
    surface.line(inside, 0, Line::styled(" ".repeat(name_width) + &headings, surface.theme.faint));
    for (row, (process, known)) in (1..).zip(&rows) {
        let state_style = facts::style(run, *process, surface.theme);
        let (pointer, name_style) = match run.highlighted_process() == Some(*process) {
            _ if run.is_looked_at(*process) => ('▶', surface.theme.accent.bold()),
            true => ('›', surface.theme.strong),
            false => (' ', surface.theme.strong),
        };
        let mut line = Line::from(Span::styled(
            fitted(&format!("{pointer}{}", facts::full_name(run, *process)), name_width),
            name_style,
        ));
        for (place, column) in shown().enumerate() {
            let text = known.iter().find(|fact| fact.heading == column.heading).map_or("", |fact| &fact.text);
            line.push_span(Span::styled(cell(text, column), if place == 0 { state_style } else { Style::new() }));
        }
        let this = Selection::Process(*process);
        surface.line(inside, row, if run.is_selected(this) { line.style(surface.theme.selected) } else { line });
        surface.mark(row_of(inside, row), Target::Thing(this));
    }
    let hidden_rows = (roster.len() > rows.len()).then(|| words::count(roster.len() - rows.len(), "row"));
    let is_missed = |column: &&Column| column.width == 0 && column.weight != Weight::Bulky;
    let hidden = hidden_rows
        .into_iter()
        .chain(columns.iter().filter(is_missed).map(|column| column.heading.to_string()))
        .join(", ");
    if !hidden.is_empty() {
        let is_zoomable = run.settings.focus == Pane::Processes && run.settings.arrangement == Arrangement::Usual;
        let lead = if is_zoomable { "z for more" } else { "no room" };
        surface.footnote(inside, &format!("{lead}: {hidden}"), surface.theme.faint);
    }
}

/// Shares out the room, and returns the gap to leave before each column.
fn columns(rows: &[(Pid, Vec<Fact>)], mut room: usize) -> (Vec<Column>, usize) {
    let all = || rows.iter().flat_map(|(_, facts)| facts);
    let column = |(place, fact): (usize, &Fact)| {
        let cells = || all().filter(|other| other.heading == fact.heading);
        let (widest, weight) = (cells().map(|cell| cell.text.width()).max()?, cells().map(|cell| cell.weight).min()?);
        // A text of several words needs a wider gap, or the next column reads as part of it.
        let widest = widest + usize::from(cells().any(|cell| cell.text.contains(' ')));
        let wanted = widest.max(if place == 0 { STATE_WIDTH } else { fact.heading.width() });
        (widest > 0 || fact.weight == Weight::Essential).then_some(Column {
            heading: fact.heading,
            weight: if widest == 0 { Weight::Spare } else { weight },
            wanted,
            width: 0,
        })
    };
    let mut columns = all().unique_by(|fact| fact.heading).enumerate().filter_map(column).collect_vec();
    let by_weight = (0..columns.len()).sorted_by_key(|&place| columns[place].weight).collect_vec();
    for &place in &by_weight {
        let column = &mut columns[place];
        let least = if column.weight == Weight::Bulky { column.wanted } else { column.wanted.min(FAIR_WIDTH) };
        if least + GAP <= room {
            (column.width, room) = (least, room - least - GAP);
        }
    }
    for &place in &by_weight {
        let column = &mut columns[place];
        let more = if column.width > 0 { (column.wanted - column.width).min(room) } else { 0 };
        (column.width, room) = (column.width + more, room - more);
    }
    let gap = if room >= columns.len() { GAP + 1 } else { GAP };
    (columns, gap)
}
