//! What a comparison comes to, on one screen.

use itertools::Itertools;

use super::{Comparison, Point, Series, rounded};
use crate::model::words;

/// For each load, a row for each algorithm at the largest size, the cheapest first.
pub fn lines(comparison: &Comparison, width: usize) -> Vec<String> {
    let by_load = comparison.series.chunk_by(|a, b| a.load == b.load).collect_vec();
    let lines = by_load.iter().map(|series| of_load(comparison.costing.unit, series, by_load.len() > 1, width));
    lines.collect_vec().join(&String::new())
}

fn of_load(unit: &str, series: &[Series], names_load: bool, width: usize) -> Vec<String> {
    let ends = series.iter().filter_map(|one| Some((one.name.as_str(), one.points.last()?)));
    let ends = ends.sorted_by(|a, b| a.1.messages.total_cmp(&b.1.messages)).collect_vec();
    let load = if names_load { format!("Under {} load, m", series[0].load) } else { "M".to_string() };
    let size = ends.iter().map(|(_, point)| point.processes).all_equal_value().ok();
    let heading = match (size, ends.as_slice()) {
        (Some(size), [(_, least), _, ..]) => {
            let cheapest = ends.iter().filter(|(_, point)| point.messages == least.messages).map(|&(name, _)| name);
            format!("{load}essages per {unit} with {size} processes. Fewest: {}.", words::list(cheapest))
        }
        (Some(size), _) => format!("{load}essages per {unit} with {size} processes:"),
        (None, _) => format!("{load}essages per {unit}, each at its own size:"),
    };
    let name_width = ends.iter().map(|(name, _)| name.chars().count()).max().unwrap_or(0);
    let row = |&(name, point): &(&str, &Point)| {
        let formula = point.prediction.map_or(String::new(), |formula| format!("{} {}", formula.fit, formula.text));
        let own_size = if size.is_none() { format!("(n = {}) ", point.processes) } else { String::new() };
        format!("  {name:name_width$} {:>9}  {own_size}{formula}", rounded(point.messages, 1)).trim_end().to_string()
    };
    words::wrap(&heading, "", "", width).into_iter().chain(ends.iter().map(row)).collect()
}
