//! Messages against n in characters: a letter for each algorithm, and a bar for its largest size.

use itertools::Itertools;

use super::{Point, Series, rounded};

/// Rows above the one for zero.
const ROWS: usize = 16;
const ROWS_PER_LABEL: usize = 4;
const MARGIN: usize = 7;
const SHARED: char = '*';

pub fn lines(unit: &str, series: &[Series], width: usize) -> Vec<String> {
    let mut lines = vec![format!("Messages per {}, under {} load", unit, series[0].load)];
    if series[0].points.len() > 1 {
        lines.extend(plot(series, width));
    }
    lines.extend(bars(series, width));
    lines
}

fn lettered(series: &[Series]) -> impl Iterator<Item = (char, &Series)> {
    ('a'..).zip(series)
}

fn plot(series: &[Series], width: usize) -> Vec<String> {
    let sizes = series[0].points.iter().map(|point| point.processes).collect_vec();
    let (first, span) = (sizes[0], sizes[sizes.len() - 1] - sizes[0]);
    let room = width.saturating_sub(MARGIN + 8).max(1);
    // Whole columns for each step of n, where they fit, keep a straight line straight.
    let columns = if room >= span { room / span * span } else { room };
    let column = |size: usize| 1 + (size - first) * columns / span;
    let most = series.iter().flat_map(|series| &series.points).map(|point| point.messages).fold(1.0, f64::max);
    let top = round_up(most);
    let mut grid = vec![vec![' '; columns + 2]; ROWS + 1];
    for (letter, series) in lettered(series) {
        for point in &series.points {
            let cell = &mut grid[(point.messages / top * ROWS as f64).round() as usize][column(point.processes)];
            *cell = if [' ', letter].contains(cell) { letter } else { SHARED };
        }
    }
    let rows = grid.iter().enumerate().rev().map(|(row, cells)| {
        let axis = match row % ROWS_PER_LABEL {
            0 => format!("{:>MARGIN$} ┤", top * row as f64 / ROWS as f64),
            _ => format!("{:MARGIN$} │", ""),
        };
        (axis + &String::from_iter(cells)).trim_end().to_string()
    });
    let mut lines = rows.collect_vec();
    lines.push(format!("{:MARGIN$} └{}", "", "─".repeat(columns + 2)));
    lines.push(sizes.iter().fold(format!("{:>MARGIN$} ", "n"), |line, &size| {
        match (MARGIN + 2 + column(size)).saturating_sub(line.len()) {
            0 | 1 => line,
            gap => format!("{line}{:gap$}{size}", ""),
        }
    }));
    if grid.iter().flatten().contains(&SHARED) {
        lines.push(format!("{SHARED}  several algorithms in one place"));
    }
    lines
}

/// The top of an axis whose labels are round numbers.
fn round_up(most: f64) -> f64 {
    let labels = (ROWS / ROWS_PER_LABEL) as f64;
    let step = (most / labels).ceil();
    let grain = (10f64.powf(step.log10().floor()) / 2.0).max(1.0);
    (step / grain).ceil() * grain * labels
}

fn bars(series: &[Series], width: usize) -> Vec<String> {
    const OTHER_COLUMNS: usize = 25;
    let largest = series.iter().filter_map(|series| series.points.last()).collect_vec();
    let most = largest.iter().map(|point| point.messages).fold(1.0, f64::max);
    let names = series.iter().map(|series| series.name.chars().count()).max().unwrap_or(0);
    let room = width.saturating_sub(names + OTHER_COLUMNS) as f64;
    let bar = |((letter, series), point): ((char, &Series), &Point)| {
        let bar = "█".repeat((point.messages / most * room).ceil() as usize);
        format!("{letter}  {:names$}  {bar} {} at n = {}", series.name, rounded(point.messages, 2), point.processes)
    };
    lettered(series).zip(largest).map(bar).collect()
}
