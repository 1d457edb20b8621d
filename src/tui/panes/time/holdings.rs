//! What each process holds after each round: a table, or a plot where values must come within an epsilon.

use std::collections::BTreeMap;

use itertools::Itertools;
use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use unicode_width::UnicodeWidthStr;

use crate::engine::Trigger;
use crate::model::{Pid, Round, Status, Variable};
use crate::tui::canvas::sketch::{Point, Sketch};
use crate::tui::canvas::{Pane, Surface, Theme, fitted, padded, split_bottom, split_right, wrapped};
use crate::tui::panes::{RunView, facts};

const GAP: usize = 2;
const LEAST_PLOT_HEIGHT: u16 = 7;

/// By the number of rounds that are over.
type Holdings<'a> = BTreeMap<Round, BTreeMap<Pid, &'a Variable>>;

pub fn draw(run: &RunView, area: Rect, surface: &mut Surface) {
    let (holdings, theme) = (holdings(run), surface.theme);
    match run.lesson.setup.problem.epsilon() {
        Some(epsilon) if area.height >= LEAST_PLOT_HEIGHT && !holdings.is_empty() => {
            let title = format!("Values after each round: they must end within {}", brief(epsilon));
            let inside = padded(run.frame(Pane::Holdings, &title, area, surface));
            plot(run, &holdings, epsilon, inside, surface);
        }
        _ => run.text_pane(Pane::Holdings, "Held after each round", area, surface, |width| {
            (table(run, &holdings, width, theme), 0)
        }),
    }
}

fn holdings<'a>(run: &RunView<'a>) -> Holdings<'a> {
    let mut holdings = Holdings::new();
    for call in run.timeline.records().iter().filter_map(|record| record.call()) {
        if let (Trigger::Round(round), Some(held)) = (&call.trigger, call.reason.holding.as_deref())
            && run.seat().sees_into(call.process)
        {
            holdings.entry(round - 1).or_default().insert(call.process, held);
        }
    }
    holdings
}

fn heading(round: Round) -> String {
    if round == 0 { "start".to_string() } else { format!("after {round}") }
}

/// The latest rounds that fit. What has changed since the round before is lit.
fn table(run: &RunView, holdings: &Holdings, width: u16, theme: Theme) -> Vec<Line<'static>> {
    if holdings.is_empty() {
        return wrapped("This algorithm carries no value from round to round.", width, theme.faint);
    }
    let processes = run.lesson.setup.roster.iter().filter(|&process| run.seat().sees_into(process)).collect_vec();
    let name_width = run.lesson.setup.roster.highest().to_string().len() + GAP;
    let outcome_width = processes.iter().map(|&process| outcome(run, process).width()).max().unwrap_or(0);
    let columns = columns(holdings, usize::from(width).saturating_sub(name_width + outcome_width));
    let headings: String = columns.iter().map(|&(round, width)| fitted(&heading(round), width + GAP)).collect();
    let row = |&process: &Pid| {
        let held = |round: Round| holdings.get(&round)?.get(&process);
        let cells = columns.iter().map(|&(round, width)| {
            let text = held(round).map_or("–".to_string(), |held| held.to_string());
            let is_new = round > 0 && held(round).is_some() && held(round) != held(round - 1);
            Span::styled(
                fitted(&text, width) + &" ".repeat(GAP),
                if is_new { theme.accent.bold() } else { Style::new() },
            )
        });
        let name = Span::styled(fitted(&process.to_string(), name_width), theme.strong);
        let outcome = Span::styled(outcome(run, process), facts::style(run, process, theme));
        Line::from_iter([name].into_iter().chain(cells).chain([outcome]))
    };
    let headings = Line::styled(" ".repeat(name_width) + &headings, theme.faint);
    [headings].into_iter().chain(processes.iter().map(row)).collect()
}

/// Each round that is shown, and its width.
fn columns(holdings: &Holdings, mut room: usize) -> Vec<(Round, usize)> {
    let mut columns = Vec::new();
    for (&round, held) in holdings.iter().rev() {
        let wanted = held.values().map(|held| held.to_string().width()).fold(heading(round).len(), usize::max);
        if wanted + GAP > room && !columns.is_empty() {
            break;
        }
        columns.insert(0, (round, wanted.min(room.saturating_sub(GAP))));
        room = room.saturating_sub(wanted + GAP);
    }
    columns
}

fn outcome(run: &RunView, process: Pid) -> String {
    let judge = run.engine.judge();
    let counts = judge.status(process) == Status::Decided && run.seat().sees_into(process) && !run.is_traitor(process);
    match judge.fields(process).pop().map(|(_, decision)| decision).filter(|_| counts) {
        Some(decision) if run.is_down(process) => format!("⇒ {decision}, down"),
        Some(decision) => format!("⇒ {decision}"),
        None if run.is_down(process) || run.is_traitor(process) => facts::state(run, process),
        None => String::new(),
    }
}

/// Four significant digits.
pub(super) fn brief(number: f64) -> String {
    let rounded: f64 = format!("{number:.3e}").parse().unwrap_or(number);
    if rounded == 0.0 || (1e-4..1e7).contains(&rounded.abs()) { rounded.to_string() } else { format!("{rounded:e}") }
}

/// A line for each loyal process, over the rounds and how far apart the values are after each.
fn plot(run: &RunView, holdings: &Holdings, epsilon: f64, inside: Rect, surface: &mut Surface) {
    const AXIS_WIDTH: u16 = 9;
    const MOST_STRIDE: f64 = 16.0;
    let theme = surface.theme;
    let value = |round: Round, process: Pid| match holdings.get(&round)?.get(&process)? {
        Variable::Datum(datum) if !run.is_traitor(process) => datum.as_number(),
        _ => None,
    };
    let values =
        |round| run.lesson.setup.roster.iter().filter_map(move |process| Some((process, value(round, process)?)));
    let bounds = |round| values(round).map(|(_, value)| value).minmax().into_option();
    let all = holdings.keys().filter_map(|&round| bounds(round));
    let (least, most) = all.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).unwrap_or_default();
    let (axis, chart) = split_right(inside, inside.width.saturating_sub(AXIS_WIDTH));
    let (lines, footer) = split_bottom(chart, 2);
    let last_row = usize::from(lines.height) - 1;
    let labels =
        [(0, brief(most)), (last_row, brief(least)), (last_row + 1, "round".into()), (last_row + 2, "spread".into())];
    for (row, label) in labels.into_iter().take(3 + usize::from(run.seat().sees_all())) {
        surface.line(axis, row, Line::styled(label, theme.faint));
    }
    let rounds = holdings.keys().next_back().map_or(1, |&last| last.max(1));
    let x =
        |round: Round| 5.0 + round as f64 * ((f64::from(lines.width) - 9.0) / rounds as f64).clamp(0.0, MOST_STRIDE);
    let height = |value: f64| if most > least { (most - value) / (most - least) } else { 0.5 };
    let point = |round, value| Point::new(x(round), height(value) * last_row as f64);
    let mut sketch = Sketch::new(lines, surface);
    for (&round, (process, now)) in holdings.keys().flat_map(|round| values(*round).map(move |held| (round, held))) {
        if let Some(next) = value(round + 1, process) {
            sketch.line(point(round, now), point(round + 1, next), theme.accent);
        }
    }
    for &round in holdings.keys() {
        values(round).for_each(|(_, value)| sketch.put(point(round, value), '●', theme.strong));
    }
    for (process, input) in values(0) {
        sketch.squeeze(&[point(0, input).shifted(-3.0, 0.0)], &[process.to_string()], theme.strong, None);
    }
    let mut sketch = Sketch::new(footer, surface);
    for &round in holdings.keys().rev() {
        sketch.squeeze(&[Point::new(x(round), 0.0)], &[heading(round), round.to_string()], theme.faint, None);
        if let Some((least, most)) = bounds(round).filter(|_| run.seat().sees_all()) {
            let (mark, style) = if most - least <= epsilon { ("✓", theme.good) } else { ("", Style::new()) };
            sketch.squeeze(&[Point::new(x(round), 1.0)], &[format!("{mark}{}", brief(most - least))], style, None);
        }
    }
}
