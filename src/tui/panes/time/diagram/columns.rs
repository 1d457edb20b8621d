//! Which column of the space-time diagram each record of the log stands in.

use std::ops::Range;

use crate::engine::Record;
use crate::tui::panes::RunView;
use crate::tui::view::navigation;

/// How far from the highlighted record the diagram can reach.
const MOST_RECORDS: usize = 1500;

/// Records keep the order of the log. They share a column if they come at one time, in different lanes,
/// and neither is the cause of the other.
pub struct Columns {
    start: usize,
    /// By record from `start` on.
    numbers: Vec<usize>,
}

impl Columns {
    pub fn around(anchor: usize, run: &RunView) -> Columns {
        let (records, start) = (run.timeline.records(), anchor.saturating_sub(MOST_RECORDS));
        let (mut numbers, mut number, mut opener) = (Vec::new(), 0, start);
        // A lie is marked beside its sender's event, and a gap would reveal what a seat hides.
        let takes_room = |record: &Record| run.shows_record(record) && record.liar().is_none();
        for index in start..records.len().min(anchor + MOST_RECORDS) {
            let record = &records[index];
            let clashes = |other: &Record| {
                let opens_round = navigation::round_of(record) != navigation::round_of(other);
                takes_room(other)
                    && (opens_round || other.process().zip(record.process()).is_none_or(|(theirs, own)| theirs == own))
            };
            let is_caused = record.message().is_some_and(|message| message.origin >= opener);
            let is_later = record.time != records[opener].time || is_caused;
            if index > start && takes_room(record) && (is_later || records[opener..index].iter().any(clashes)) {
                (number, opener) = (number + 1, index);
            }
            numbers.push(number);
        }
        Columns { start, numbers }
    }

    pub fn count(&self) -> usize {
        self.numbers.last().map_or(0, |last| last + 1)
    }

    /// A record out of reach is in the first column, or after the last.
    pub fn of(&self, record: usize) -> usize {
        self.numbers.get(record.saturating_sub(self.start)).copied().unwrap_or(self.count())
    }

    pub fn records_in(&self, columns: Range<usize>) -> Range<usize> {
        let first_of = |column| self.start + self.numbers.partition_point(|&number| number < column);
        first_of(columns.start)..first_of(columns.end)
    }
}
