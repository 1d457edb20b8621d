//! A problem's own illustration: a grid, intervals or bars, with one sentence under it.

mod bars;
mod grid;
mod intervals;

use itertools::Itertools;
use ratatui::layout::Rect;
use ratatui::text::Span;

use crate::engine::Report;
use crate::model::{Figure, FigureBody, Pid, RowLabel};
use crate::tui::canvas::{Pane, Surface, padded, split_bottom, wrapped};
use crate::tui::panes::RunView;

/// More than any screen has, across or down.
const MOST_CELLS: usize = 10_000;

/// The width and height inside its frame at which the whole of it shows. `None` if there is no figure to show.
pub fn size(run: &RunView) -> Option<(u16, u16)> {
    let figure = figure(run)?;
    let (width, height) = match &figure.body {
        FigureBody::Grid { headings, rows } => grid::wanted_size(run, headings, rows),
        FigureBody::Intervals(stretches) => intervals::wanted_size(run, stretches),
        FigureBody::Bars(bars) => bars::wanted_size(bars),
    };
    let height = height + usize::from(figure.caption.is_some());
    let cells = |count: usize| count.min(MOST_CELLS) as u16;
    Some((cells(width.max(figure.title.chars().count()) + 2), cells(height)))
}

pub fn draw(run: &RunView, area: Rect, surface: &mut Surface) {
    match figure(run) {
        Some(figure) => draw_figure(&figure, run, area, surface),
        None => run.text_pane(Pane::Figure, "Figure", area, surface, |width| {
            (wrapped("There is no figure to show from here.", width, ratatui::style::Style::new()), 0)
        }),
    }
}

pub fn draw_figure(figure: &Figure, run: &RunView, area: Rect, surface: &mut Surface) {
    let inside = padded(run.frame(Pane::Figure, &figure.title, area, surface));
    let caption =
        figure.caption.as_ref().map(|(text, tone)| wrapped(&run.named(text), inside.width, surface.theme.tone(*tone)));
    let caption = caption.unwrap_or_default();
    let (body, foot) = split_bottom(inside, caption.len().min(usize::from(inside.height).div_ceil(4)) as u16);
    let note = match &figure.body {
        _ if body.is_empty() => None,
        FigureBody::Grid { headings, rows } => grid::draw(run, headings, rows, body, surface),
        FigureBody::Intervals(stretches) => intervals::draw(run, stretches, body, surface),
        FigureBody::Bars(bars) => bars::draw(bars, body, surface),
    };
    let is_cut = caption.len() > usize::from(foot.height);
    for (row, mut line) in caption.into_iter().enumerate() {
        line.extend((is_cut && row + 1 == usize::from(foot.height)).then(|| Span::raw(" …")));
        surface.line(foot, row, line);
    }
    note.inspect(|note| surface.footnote(inside, note, surface.theme.faint));
}

fn figure(run: &RunView) -> Option<Figure> {
    let report = run.timeline.report();
    let Some(seated) = run.seat().process() else {
        return report.figure().map(|figure| if run.is_asking() { figure.unjudged() } else { figure });
    };
    let own = report.outcomes.iter().filter(|outcome| outcome.process == seated).cloned().collect_vec();
    known_to(seated, Report { outcomes: &own, ..report }.figure()?.unjudged())
}

/// Its own row or lane. Bars compare processes, so it knows none.
fn known_to(process: Pid, mut figure: Figure) -> Option<Figure> {
    match &mut figure.body {
        FigureBody::Grid { headings, rows } => {
            rows.retain(|row| row.label == RowLabel::Process(process));
            let cells = &mut rows.first_mut()?.cells;
            while cells.pop_if(|cell| cell.text.is_empty()).is_some() {}
            headings.truncate(cells.len());
        }
        FigureBody::Intervals(stretches) => stretches.retain(|stretch| stretch.process == process),
        FigureBody::Bars(_) => return None,
    }
    Some(figure)
}

/// How many lines each of so many rows may have, up to `most`, and the line on which the first then starts.
fn spread(rows: usize, height: usize, most: usize) -> (usize, usize) {
    let pitch = ((height + 1) / rows.max(1)).clamp(1, most);
    (pitch, height.saturating_sub(rows.saturating_sub(1) * pitch + 1) / 2)
}
