//! Where messages run while they are on their way: down a track beside their sender's lifeline.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::rows::{REACH, Row, is_listed};
use crate::engine::LoggedMessage;
use crate::model::Pid;
use crate::tui::panes::RunView;

/// All that one event sent shares a track.
pub struct Track {
    pub sender: Pid,
    /// That of the first message, for its colour.
    pub label: String,
    /// From the lifeline, in cells. It is negative to the left.
    pub offset: isize,
    /// The line of the event, or `None` if that is above the chart.
    pub top: Option<usize>,
    /// The line of the last arrival, or `None` if that is below the chart.
    pub bottom: Option<usize>,
}

/// By the record of the event. An event that finds no free track has none, and its arrows leave from the lifeline.
pub fn lay(run: &RunView, rows: &[Row], depth: isize) -> BTreeMap<usize, Track> {
    let mut tracks = BTreeMap::<usize, Track>::new();
    let first = rows.iter().find_map(Row::record).unwrap_or(usize::MAX);
    let beyond = beyond(run, rows);
    let ends = rows.iter().filter_map(|row| Some((row.message.as_ref()?, Some(row.line))));
    let ends = ends.chain(beyond.iter().map(|message| (message, None)));
    let groups =
        ends.filter(|(message, _)| run.seat().sees_into(message.from)).into_group_map_by(|(one, _)| one.origin);
    for (origin, ends) in groups.into_iter().sorted_by_key(|&(origin, _)| origin) {
        let row = rows.iter().find(|row| row.record() == Some(origin));
        let (Some(&(message, _)), Some(&(_, bottom))) = (ends.first(), ends.last()) else { continue };
        // One that only passes through would take a track from those that can be followed.
        if row.is_none() && (origin >= first || ends.iter().all(|(_, line)| line.is_none())) {
            continue;
        }
        let top = row.map(|row| row.line);
        let is_free = |&offset: &isize| {
            let mut same = tracks.values().filter(|other| other.sender == message.from && other.offset == offset);
            same.all(|other| other.bottom.zip(top).is_some_and(|(bottom, top)| bottom < top))
        };
        let sides = sides(message, row.and_then(|row| row.message.as_ref()));
        let mut offsets = sides.into_iter().flat_map(|side| (1..=depth).map(move |cells| side * cells));
        if let Some(offset) = offsets.find(is_free) {
            tracks.insert(origin, Track { sender: message.from, label: message.label.clone(), offset, top, bottom });
        }
    }
    tracks
}

/// The best first. The side on which a message has just come in is taken by its arrow.
fn sides(outgoing: &LoggedMessage, incoming: Option<&LoggedMessage>) -> Vec<isize> {
    let side = |other: Pid| if other.slot() < outgoing.from.slot() { -1 } else { 1 };
    match incoming {
        Some(incoming) => vec![-side(incoming.from)],
        None => vec![side(outgoing.to), -side(outgoing.to)],
    }
}

/// The messages that end below the chart, or have not ended and have no row.
fn beyond(run: &RunView, rows: &[Row]) -> Vec<LoggedMessage> {
    let Some(last) = rows.iter().rev().find_map(Row::record).filter(|_| run.seat().sees_all()) else {
        return Vec::new();
    };
    let later = run.timeline.records()[last + 1..].iter().take(REACH).filter(|record| is_listed(run, record));
    let ended = later.filter_map(|record| record.message()).filter(|message| message.origin <= last).cloned();
    let has_row = |number| rows.iter().any(|row| row.message.as_ref().is_some_and(|message| message.number == number));
    let flying = run.in_flight().take(REACH).filter(|message| message.origin <= last && !has_row(message.key.number));
    ended.chain(flying.map(|message| run.engine.logged(message))).collect()
}
