//! What the user has selected.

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
            Selection::Message(number) => timeline.engine().in_flight().any(|message| message.key.number == number),
            Selection::Record(index) => index < timeline.records().len(),
        }
    }

    pub fn has_menu(self) -> bool {
        !matches!(self, Selection::Record(_))
    }
}
