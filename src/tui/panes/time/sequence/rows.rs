//! The rows of the sequence chart: the records in sight, and then the messages that are still on their way.

use itertools::Itertools;
use ratatui::style::Style;

use crate::engine::{LoggedMessage, Record, RecordKind, Trigger};
use crate::tui::canvas::{Theme, wrapped};
use crate::tui::panes::RunView;
use crate::tui::selection::Selection;

/// How far the chart looks along the log, or among the messages in flight, for the other end of something.
pub const REACH: usize = 500;
/// The lines of a reason, unless it is the selected or the latest one.
const MOST_LINES: usize = 2;

pub struct Row {
    pub subject: Subject,
    pub message: Option<LoggedMessage>,
    pub reason: String,
    /// Its first line, and how many it has.
    pub line: usize,
    pub height: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Subject {
    Record(usize),
    InFlight(u64),
    /// From a seat, a message that has left. Its sender cannot tell what became of it.
    Sent,
}

/// Round the selected record, or else up to the present. With no width for reasons, each has one line.
pub fn in_sight(run: &RunView, height: usize, reason_width: usize) -> Vec<Row> {
    let records = run.timeline.records();
    let is_shown = |&index: &usize| is_listed(run, &records[index]);
    let anchor = run.selected_record().or_else(|| (0..records.len()).rfind(is_shown));
    let Some(anchor) = anchor else { return placed(in_flight(run).take(height)) };
    let rows_of = |index: usize| {
        let mut row = Row::of_record(run, index);
        let most = if index == anchor { height.div_ceil(2) } else { MOST_LINES };
        if reason_width > 0 {
            row.height = wrapped(&row.reason, reason_width as u16, Style::new()).len().min(most).max(1);
        }
        [row].into_iter().chain(sent_at(run, index))
    };
    let earlier = || (0..anchor).rev().filter(is_shown).flat_map(|index| rows_of(index).rev());
    let own = Row::filling(rows_of(anchor), height);
    let spare = height - lines(&own);
    let share = if run.selected_record().is_some() { spare / 2 } else { spare / 3 };
    let later = (anchor + 1..records.len()).filter(is_shown).flat_map(rows_of).chain(in_flight(run));
    let later = Row::filling(later, share.max(spare - lines(&Row::filling(earlier(), spare))));
    let earlier = Row::filling(earlier(), spare - lines(&later));
    placed(earlier.into_iter().rev().chain(own).chain(later))
}

pub fn is_listed(run: &RunView, record: &Record) -> bool {
    run.settings.logs(record) && run.shows_record(record)
}

fn lines(rows: &[Row]) -> usize {
    rows.iter().map(|row| row.height).sum()
}

fn placed(rows: impl Iterator<Item = Row>) -> Vec<Row> {
    rows.scan(0, |next, row| Some(Row { line: std::mem::replace(next, *next + row.height), ..row })).collect()
}

/// In the order sent, for that of their arrival is still to be seen.
fn in_flight(run: &RunView) -> impl Iterator<Item = Row> {
    let concerns = |from, to| run.settings.filter.is_none_or(|process| process == from || process == to);
    let messages = run.in_flight().take(if run.seat().sees_all() { REACH } else { 0 });
    let messages = messages.filter(|message| concerns(message.key.from, message.key.to));
    messages
        .sorted_by_key(|message| message.key.number)
        .map(|message| Row::of_message(Subject::InFlight(message.key.number), run.engine.logged(message), "in flight"))
}

/// From a seat, what the event in that record sent to others.
fn sent_at(run: &RunView, origin: usize) -> Vec<Row> {
    let Some(seated) = run.seat().process() else { return Vec::new() };
    let ended = run.timeline.records()[origin..].iter().take(REACH).filter_map(Record::message);
    let flying = run.in_flight().take(REACH).filter(|message| message.origin == origin);
    let messages =
        ended.filter(|message| message.origin == origin).cloned().chain(flying.map(|one| run.engine.logged(one)));
    // The network's copies follow their originals, and the sender knows nothing of them.
    let messages = messages
        .filter(|message| message.to != seated && !run.hidden().has_label(&message.label))
        .sorted_by_key(|message| message.number);
    let messages = messages.unique_by(|message| (message.to, message.label.clone()));
    messages.map(|message| Row::of_message(Subject::Sent, message, "sent")).collect()
}

/// The earliest message that left before this one on the same channel, and was still on its way when this arrived.
fn overtaken(run: &RunView, arrival: usize, message: &LoggedMessage) -> Option<String> {
    let is_passed = |origin: usize, number: u64| origin <= message.origin && number < message.number;
    let later = run.timeline.records()[arrival + 1..].iter().take(REACH).filter_map(Record::message);
    let mut later = later.filter(|other| (other.from, other.to) == (message.from, message.to));
    // A copy has a later number than messages that left with its original, but it passes none of them.
    let ended = later.find(|other| is_passed(other.origin, other.number) && other.label != message.label);
    let oldest =
        run.engine.channel(message.from, message.to).front().filter(|one| is_passed(one.origin, one.key.number));
    let flying = || oldest.map(|message| run.engine.logged(message).label).filter(|label| *label != message.label);
    ended.map(|other| other.label.clone()).or_else(flying)
}

impl Row {
    fn of_record(run: &RunView, index: usize) -> Row {
        let record = &run.timeline.records()[index];
        let reason = match &record.what {
            RecordKind::Call(call) if let Trigger::Receipt(message) = &call.trigger => {
                let passed = run.seat().sees_all().then(|| overtaken(run, index, message)).flatten();
                let remark = passed.map_or(String::new(), |label| format!("(overtakes {label}) "));
                let name = call.name.as_ref().map_or(String::new(), |name| format!(" ({name})"));
                format!("{remark}{}{name}: {}", call.process, record.explanation())
            }
            RecordKind::Lost(message, _) => format!("{} {}", message.label, record.explanation()),
            _ => crate::export::sentence(record),
        };
        let reason = run.named(&reason);
        Row { subject: Subject::Record(index), message: record.message().cloned(), reason, line: 0, height: 1 }
    }

    fn of_message(subject: Subject, message: LoggedMessage, reason: &str) -> Row {
        Row { subject, message: Some(message), reason: reason.to_string(), line: 0, height: 1 }
    }

    /// The first rows that fill so many lines. The last may be cut short.
    fn filling(rows: impl Iterator<Item = Row>, mut room: usize) -> Vec<Row> {
        let fit = |row: Row| {
            let height = Some(row.height.min(room)).filter(|&height| height > 0)?;
            room -= height;
            Some(Row { height, ..row })
        };
        rows.map_while(fit).collect()
    }

    pub fn record(&self) -> Option<usize> {
        if let Subject::Record(index) = self.subject { Some(index) } else { None }
    }

    pub fn selection(&self) -> Option<Selection> {
        match self.subject {
            Subject::Record(index) => Some(Selection::Record(index)),
            Subject::InFlight(number) => Some(Selection::Message(number)),
            Subject::Sent => None,
        }
    }

    /// When it happened or, for a message, when it left and when it arrived.
    pub fn time(&self, run: &RunView) -> String {
        let records = run.timeline.records();
        let known = self.message.as_ref().filter(|message| run.seat().sees_into(message.from));
        match (known.map(|message| records[message.origin].time), self.record().map(|index| records[index].time)) {
            (Some(sent), Some(time)) if sent < time => format!("{sent}→{time}"),
            (_, Some(time)) => time.to_string(),
            (Some(sent), None) => format!("{sent}→?"),
            (None, None) => String::new(),
        }
    }

    pub fn style(&self, run: &RunView, theme: Theme) -> Style {
        let Some(index) = self.record() else { return theme.faint };
        let records = run.timeline.records();
        let style = match &records[index].what {
            RecordKind::Call(call) if !call.outputs.is_empty() => theme.good,
            RecordKind::Call(_) | RecordKind::Aside(..) => Style::new(),
            _ => theme.bad.not_bold(),
        };
        if index + run.timeline.fresh_records().len() >= records.len() { style.bold() } else { style }
    }
}
