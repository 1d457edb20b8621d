//! The log: every event with its reason, the latest at the bottom.

use itertools::Itertools;
use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use unicode_width::UnicodeWidthStr;

use super::RunView;
use crate::engine::{Record, RecordKind, Relation};
use crate::tui::canvas::{Pane, Surface, Target, Theme, fitted, hanging, row_of};
use crate::tui::selection::Selection;

const LEAST_HEADLINE_WIDTH: usize = 19;
/// In a narrower log, a reason goes under its headline.
const BESIDE_FROM_WIDTH: u16 = 60;

pub fn draw(run: &RunView, area: Rect, surface: &mut Surface) {
    let title = run
        .settings
        .filter
        .or(run.seat().process())
        .map_or("Log".to_string(), |process| format!("Log of {} only", run.name(process)));
    let inside = run.frame(Pane::Log, &title, area, surface);
    let lines = visible(run, inside, surface.theme);
    let is_cut = lines.len() > inside.height.into();
    for (row, (index, line)) in lines.into_iter().take(inside.height.into()).enumerate() {
        let this = Selection::Record(index);
        surface.line(inside, row, if run.is_selected(this) { line.style(surface.theme.selected) } else { line });
        surface.mark(row_of(inside, row), Target::Thing(this));
    }
    if !run.timeline.records().iter().any(|record| run.seat().sees(record)) {
        surface.line(inside, 0, Line::styled(" Nothing has happened yet.", surface.theme.faint));
    }
    match causal_note(run) {
        Some(note) => surface.footnote(inside, &note, surface.theme.strong),
        None if is_cut => surface.footnote(inside, "▼ more: tab here, then z", surface.theme.accent),
        None if run.seat().sees_all() => surface.footnote(inside, &tally(run), Style::new()),
        None => {}
    }
}

/// How many rows it has to show, as far as any screen could hold them.
pub fn rows(run: &RunView, width: u16, theme: Theme) -> usize {
    const MOST: u16 = 64;
    visible(run, Rect::new(0, 0, width, MOST), theme).len().max(1)
}

fn tally(run: &RunView) -> String {
    let (tally, in_flight) = (run.engine.counters(), run.engine.in_flight_count() as u64);
    let some = [(in_flight, "in flight"), (tally.lost, "lost")].into_iter().filter(|&(count, _)| count > 0);
    [(tally.sent(), "sent")].into_iter().chain(some).map(|(count, what)| format!("{count} {what}")).join(", ")
}

/// The selected event's clocks, and how many events stand in each relation to it.
pub fn causal_note(run: &RunView) -> Option<String> {
    const MOST_ENTRIES: usize = 8;
    let (causality, call) = (run.causality.as_ref()?, run.highlighted_call()?);
    let vector = &causality.vector;
    let vector = if run.shows_vectors() && vector.len() <= MOST_ENTRIES {
        format!(" [{}]", vector.iter().join(","))
    } else {
        String::new()
    };
    let [before, concurrent, after] =
        [Relation::Before, Relation::Concurrent, Relation::After].map(|relation| causality.count(relation));
    Some(format!("◉ clock {}{vector}  ◀ {before} before  ○ {concurrent} concurrent  ▶ {after} after", call.lamport))
}

/// The lines round the selected record, or else the last ones, each with its record's index.
/// They overflow only if that one record does.
fn visible(run: &RunView, inside: Rect, theme: Theme) -> Vec<(usize, Line<'static>)> {
    let (records, room) = (run.timeline.records(), usize::from(inside.height));
    let is_shown = |&index: &usize| run.settings.logs(&records[index]) && run.shows_record(&records[index]);
    let Some(anchor) = run.selected_record().or_else(|| (0..records.len()).rfind(is_shown)) else {
        return Vec::new();
    };
    let near = &records[anchor.saturating_sub(room.saturating_sub(1))..=anchor];
    let widest = near
        .iter()
        .filter(|record| record.call().is_some() && run.shows_record(record))
        .map(|record| run.named(&record.headline()).width())
        .max();
    let column = widest.unwrap_or(0).min(usize::from(inside.width) / 3).max(LEAST_HEADLINE_WIDTH);
    let lines_of = |index| lines(run, index, column, inside.width, theme).into_iter().map(move |line| (index, line));
    let own = lines_of(anchor).collect_vec();
    let spare = room.saturating_sub(own.len());
    let mut earlier =
        (0..anchor).rev().filter(is_shown).flat_map(|index| lines_of(index).rev()).take(spare).collect_vec();
    let later_room = (spare / 2).max(spare - earlier.len());
    let later = (anchor + 1..records.len()).filter(is_shown).flat_map(lines_of).take(later_room).collect_vec();
    earlier.truncate(spare - later.len());
    earlier.into_iter().rev().chain(own).chain(later).collect()
}

/// The reason starts after `column` cells, or later if the headline is longer.
fn lines(run: &RunView, index: usize, column: usize, width: u16, theme: Theme) -> Vec<Line<'static>> {
    let records = run.timeline.records();
    let record = &records[index];
    let is_fresh = index >= records.len() - run.timeline.fresh_records().len();
    let (mark, mark_style) = run.relation_mark(index, theme).unwrap_or((' ', Style::new()));
    let time_width = run.engine.now().to_string().len().max(2);
    let margin = vec![
        Span::styled(mark.to_string(), mark_style),
        Span::styled(format!("{:>time_width$}  ", record.time), theme.faint),
    ];
    let (headline, explanation) = (run.named(&record.headline()), run.named(&record.explanation()));
    let indented = |text: &str, style| hanging(vec![" ".repeat(time_width + 5).into()], text, width, style);
    if let RecordKind::Violation(_, waits) = &record.what {
        let mut lines = hanging(margin, &format!("{headline} {explanation}"), width, theme.bad);
        lines.extend(waits.iter().flat_map(|wait| indented(&run.named(wait), theme.strong)));
        return lines;
    }
    let style = style_of(record, theme);
    let headline_style = if is_fresh { style.bold() } else { style };
    if width < BESIDE_FROM_WIDTH {
        let reason = if explanation.is_empty() { Vec::new() } else { indented(&explanation, style) };
        return [hanging(margin, &headline, width, headline_style), reason].concat();
    }
    let headline = fitted(&headline, headline.width().clamp(column, column.max(usize::from(width) / 2)));
    hanging([margin, vec![Span::styled(headline + "  ", headline_style)]].concat(), &explanation, width, style)
}

fn style_of(record: &Record, theme: Theme) -> Style {
    match record.call() {
        Some(call) if call.outputs.is_empty() => Style::new(),
        Some(_) => theme.good,
        None if matches!(record.what, RecordKind::Aside(..)) => Style::new(),
        None => theme.bad.not_bold(),
    }
}
