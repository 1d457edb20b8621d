//! What the pictures over time share about a process's lane: its name, its condition, and the marks of its events.

use itertools::Itertools;
use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::Line;
use unicode_width::UnicodeWidthStr;

use crate::engine::{Call, Record};
use crate::model::{Datum, OutputRole, Pid};
use crate::tui::canvas::{Surface, Theme};
use crate::tui::panes::{RunView, facts};

pub use crate::engine::Condition;

pub fn name(run: &RunView, process: Pid) -> String {
    let name = facts::short_name(run, process).unwrap_or_else(|| process.to_string());
    if run.is_traitor(process) { name + "!" } else { name }
}

pub fn name_width(run: &RunView, processes: &[Pid]) -> usize {
    processes.iter().map(|&process| name(run, process).width()).max().unwrap_or(0)
}

/// Just before that record, as far as the seat knows.
pub fn condition(run: &RunView, process: Pid, record: usize) -> Condition {
    if run.seat().sees_into(process) { run.timeline.condition(process, record) } else { Condition::Up }
}

/// Those that have a part in these records, in that order, after the one that is looked at.
/// Then come the recipients of the next messages.
pub fn active<'r>(run: &RunView, records: impl Iterator<Item = &'r Record>) -> Vec<Pid> {
    const MOST_AWAITED: usize = 8;
    let acting = records.flat_map(|record| [record.process(), record.message().map(|logged| logged.from)]).flatten();
    let awaiting = run.in_flight().take(MOST_AWAITED).flat_map(|message| [message.key.from, message.key.to]);
    run.highlighted_process().into_iter().chain(acting).chain(awaiting).unique().collect()
}

/// As many as there is room for, in the roster's order. The idle ones are the first to be left out.
pub fn chosen(run: &RunView, active: &[Pid], room: usize) -> Vec<Pid> {
    let wanted = active.iter().copied().chain(run.lesson.setup.roster.iter());
    wanted.unique().take(room).sorted_by_key(|process| process.slot()).collect()
}

/// What the event decides or delivers. A traitor's does not count.
pub fn result<'c>(run: &RunView, call: &'c Call) -> Option<&'c Datum> {
    let output = call.outputs.last().filter(|_| !run.is_traitor(call.process))?;
    (output.kind.role != OutputRole::Notice).then_some(&output.value)
}

/// Of the event in that record. While one is selected, it tells how the two are related.
pub fn mark(run: &RunView, record: usize, call: &Call, theme: Theme) -> (char, Style) {
    run.relation_mark(record, theme).unwrap_or_else(|| match call.outputs.last() {
        Some(output) if output.value == Datum::Process(call.process.id()) => ('★', theme.good.bold()),
        _ if result(run, call).is_some() => ('■', theme.good.bold()),
        Some(_) => ('●', theme.good),
        None => ('●', Style::new()),
    })
}

/// Writes on the bottom border of the frame round `inside`, to the left.
pub fn legend(mut line: Line, inside: Rect, surface: &mut Surface) {
    if line.width() > 0 {
        line.spans.insert(0, " ".into());
        line.push_span(" ");
        let area = Rect::new(inside.x, inside.bottom(), inside.width.min(line.width() as u16), 1);
        surface.line(area, 0, line.style(Style::reset()));
    }
}
