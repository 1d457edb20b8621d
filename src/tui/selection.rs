//! What the user has picked out, and moving the choice with the arrow keys.

use super::keys::Direction;
use super::layout::Pane;
use super::player::Outlook;
use crate::engine::Timeline;
use crate::model::Pid;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Selection {
    Process(Pid),
    /// By number.
    Message(u64),
    /// By place in the log.
    Record(usize),
}

impl Selection {
    pub fn exists_in(self, timeline: &Timeline) -> bool {
        match self {
            Selection::Process(_) => true,
            Selection::Message(number) => timeline.engine().in_flight().any(|message| message.ticket.number == number),
            Selection::Record(index) => index < timeline.records().len(),
        }
    }

    pub fn has_menu(self) -> bool {
        !matches!(self, Selection::Record(_))
    }

    /// The next thing in the pane. `None` if it has nothing to select.
    pub fn moved(outlook: &Outlook, way: Direction, timeline: &Timeline) -> Option<Selection> {
        let engine = timeline.engine();
        let things: Vec<Selection> = match outlook.focus {
            Pane::Processes | Pane::Network => engine.setup().roster.iter().map(Selection::Process).collect(),
            Pane::Flight => engine
                .in_flight()
                .filter(|message| outlook.seat.sees_in_flight(message))
                .map(|message| Selection::Message(message.ticket.number))
                .collect(),
            Pane::Log | Pane::Diagram => return next_record(outlook, way, timeline),
            _ => return None,
        };
        let place = things.iter().position(|&thing| Some(thing) == outlook.selection);
        way.cycle(place, things.len()).map(|place| things[place])
    }
}

/// Starts from the latest record, and stops at either end.
fn next_record(outlook: &Outlook, way: Direction, timeline: &Timeline) -> Option<Selection> {
    let records = timeline.records();
    let is_shown = |&index: &usize| outlook.logs(&records[index]);
    let next = match (outlook.selection, way) {
        (Some(Selection::Record(index)), Direction::Forward) => {
            (index + 1..records.len()).find(is_shown).or(Some(index))
        }
        (Some(Selection::Record(index)), Direction::Back) => (0..index).rfind(is_shown).or(Some(index)),
        _ => (0..records.len()).rfind(is_shown),
    };
    next.map(Selection::Record)
}
