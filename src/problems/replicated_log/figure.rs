//! The processes' logs as a grid, coloured by term.

use itertools::Itertools;

use crate::model::*;

const MOST_CHARS: usize = 8;

/// It reads the variables `log`, `terms` and `commit`. A process with no `log` shows what it has applied.
pub fn logs<'a>(scene: &Scene, word: &str, applied: impl Fn(Pid) -> &'a [Datum]) -> Figure {
    let row = |process: Pid| GridRow {
        label: RowLabel::Process(process),
        cells: cells(&scene.views[process.slot()].state(), applied(process)),
    };
    let rows: Vec<GridRow> = scene.roster.iter().map(row).collect();
    let longest = rows.iter().map(|row| row.cells.len()).max().unwrap_or(0);
    let committed = rows.iter().map(|row| row.cells.iter().filter(|cell| cell.is_final).count()).max().unwrap_or(0);
    let is_disputed = |&index: &usize| {
        let cells = rows.iter().filter_map(|row| row.cells.get(index)).filter(|cell| cell.is_final);
        !cells.map(|cell| &cell.text).all_equal()
    };
    let disputed = (0..committed).find(is_disputed);
    let caption = match (longest, committed) {
        _ if let Some(index) = disputed => format!("Different entries are committed at index {}.", index + 1),
        (0, _) => "Every log is empty.".to_string(),
        (_, 0) => "Nothing is committed.".to_string(),
        _ => format!("Committed up to index {committed}."),
    };
    Figure {
        title: format!("Logs, as command:{word}"),
        body: FigureBody::Grid { headings: (1..=longest).map(|index| index.to_string()).collect(), rows },
        caption: Some((caption, if disputed.is_some() { Tone::Bad } else { Tone::Plain })),
    }
}

fn cells(state: &Datum, applied: &[Datum]) -> Vec<GridCell> {
    let list = |name| if let Some(Datum::List(items)) = state.field(name) { Some(items.as_slice()) } else { None };
    let commit = state.field("commit").and_then(Datum::as_number).map_or(applied.len(), |commit| commit as usize);
    let cell = |(place, entry): (usize, &Datum)| {
        let (term, command) = match entry {
            // A program's entry may be a list that starts with its term and its command.
            Datum::List(parts) if let [term, command, ..] = parts.as_slice() => (Some(term), command),
            _ => (list("terms").and_then(|terms| terms.get(place)), entry),
        };
        let (command, is_final) = (words::shorten(&command.to_string(), MOST_CHARS), place < commit);
        match term.and_then(Datum::as_number) {
            Some(term) => GridCell { text: format!("{command}:{term}"), tone: Tone::Series(term as usize), is_final },
            None => GridCell { text: command, tone: Tone::Plain, is_final },
        }
    };
    list("log").unwrap_or(applied).iter().enumerate().map(cell).collect()
}
