//! The table for one load: a block of rows for each algorithm.

use itertools::Itertools;

use super::{Comparison, Measure, Point, Series, measure, measures_of, rounded};
use crate::model::Load;

pub fn lines(comparison: &Comparison, series: &[Series], width: usize) -> Vec<String> {
    let measures = measures_of(series);
    let load = series[0].load;
    let key = measures.iter().map(|measure| format!("{}: {}.", heading(*measure), meaning(*measure)));
    let mut lines = vec![format!("{} LOAD", load.to_string().to_uppercase())];
    for text in [conditions(comparison, load)].into_iter().chain(key) {
        lines.extend(textwrap::wrap(&text, width).into_iter().map(String::from));
    }
    let headings = ["n", "messages", "formula"].into_iter().chain(measures.iter().copied().map(heading)).collect_vec();
    let row = |cells: Vec<String>| {
        let padded = cells.iter().zip(&headings).map(|(cell, heading)| format!("{cell:>0$}", heading.len().max(3)));
        padded.collect_vec().join("  ")
    };
    for series in series {
        lines.extend([String::new(), caption(comparison.costing.unit, series)]);
        lines.push(row(headings.iter().map(ToString::to_string).collect()));
        lines.extend(series.points.iter().map(|point| row(cells(point, &measures))));
    }
    lines
}

fn caption(unit: &str, series: &Series) -> String {
    // The smallest sizes can be special cases: a ring of three is complete.
    match series.points.last().and_then(|point| point.prediction) {
        Some(formula) => {
            format!("{}: messages per {}, {} {}", series.name, unit, formula.fit, formula.text)
        }
        None => format!("{}: messages per {}", series.name, unit),
    }
}

fn cells(point: &Point, measures: &[Measure]) -> Vec<String> {
    let figure = |value: Option<f64>| value.map_or("-".to_string(), |value| rounded(value, 2).to_string());
    let others = measures.iter().map(|&measure| match (measure, point.get(measure)) {
        (Measure::BusiestShare, Some(share)) => format!("{:.0}%", 100.0 * share),
        (_, value) => figure(value),
    });
    let formula = point.prediction.map(|formula| formula.messages);
    [point.processes.to_string(), figure(Some(point.messages)), figure(formula)].into_iter().chain(others).collect()
}

fn conditions(Comparison { problem, costing, .. }: &Comparison, load: Load) -> String {
    let work = if load == Load::Light { costing.light } else { costing.heavy };
    match problem.closing().filter(|_| problem.measured_actions.is_none()) {
        Some(_) => format!("{work} Nothing fails. A message takes 1 tick, and a stay inside {}.", measure::HOLD),
        None => format!("{work} Nothing fails. A message takes 1 tick."),
    }
}

fn heading(measure: Measure) -> &'static str {
    match measure {
        Measure::BeforeEntry => "before entry",
        Measure::OnExit => "on exit",
        Measure::Waiting => "waiting",
        Measure::HandOver => "hand-over",
        Measure::Rounds => "rounds",
        Measure::Ticks => "ticks",
        Measure::BusiestShare => "busiest",
    }
}

fn meaning(measure: Measure) -> &'static str {
    match measure {
        Measure::BeforeEntry => "messages sent between a request and its entry",
        Measure::OnExit => "messages sent after that",
        Measure::Waiting => "ticks from a request to its entry",
        Measure::HandOver => "ticks from one exit to the next entry",
        Measure::Rounds => "rounds in which someone sends",
        Measure::Ticks => "time until the last process has its result",
        Measure::BusiestShare => "the busiest process's share of all sends and receipts",
    }
}
