//! A run as a picture or a log that other tools read.

mod mermaid;
mod point;
mod shiviz;
mod svg;

use std::path::Path;

use strum::VariantArray;

pub use point::Point;

use crate::engine::{Call, Engine, LoggedMessage, Record, RecordKind, Setup, Trigger};
use crate::model::words::{self, Mistake};
use crate::model::{Output, Pid, Round};

const SHORTEN: &str = "use fewer processes or requests, or export only the start with --max-events N";

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::VariantArray)]
#[strum(serialize_all = "lowercase")]
pub enum Format {
    Svg,
    Mermaid,
    Shiviz,
}

/// A run up to some moment.
pub struct Story<'a> {
    title: &'a str,
    /// The run at that moment, for its setup and its messages in flight.
    engine: &'a Engine,
    /// From the very first, since a message names its origin by index.
    records: &'a [Record],
}

impl Format {
    pub fn extension(self) -> &'static str {
        match self {
            Format::Svg => "svg",
            Format::Mermaid => "mmd",
            Format::Shiviz => "log",
        }
    }

    pub fn of_file(path: &Path) -> Option<Format> {
        let extension = path.extension()?;
        Format::VARIANTS.iter().copied().find(|format| extension.eq_ignore_ascii_case(format.extension()))
    }

    /// Lines of the log and messages in flight, together.
    pub fn most_events(self) -> usize {
        match self {
            Format::Svg => 2_000,
            Format::Mermaid => 1_000,
            Format::Shiviz => 20_000,
        }
    }

    pub fn write(self, story: &Story) -> Result<String, Mistake> {
        let most = self.most_events();
        if story.records.len() + story.engine.in_flight_count() > most {
            let cause = format!("the run is too large: the limit for {self} is {most} events and messages in flight");
            return Err(Mistake::new(cause, SHORTEN));
        }
        match self {
            Format::Svg => Ok(svg::write(story)),
            Format::Mermaid => mermaid::write(story),
            Format::Shiviz => shiviz::write(story),
        }
    }
}

impl<'a> Story<'a> {
    pub fn new(title: &'a str, engine: &'a Engine, records: &'a [Record]) -> Story<'a> {
        Story { title, engine, records }
    }

    fn setup(&self) -> &Setup {
        self.engine.setup()
    }

    fn in_flight(&self) -> impl Iterator<Item = LoggedMessage> + '_ {
        self.engine.in_flight().map(|message| self.engine.letter(message))
    }

    /// Its id, and its name if it has one.
    fn name(&self, process: Pid) -> String {
        const MOST_CHARS: usize = 40;
        match self.setup().roster.name(process) {
            Some(name) => format!("{process} {}", words::shorten(name, MOST_CHARS)),
            None => process.to_string(),
        }
    }

    /// The handlers that decide run as one more round, which a textbook would not count.
    fn round_name(&self, round: Round) -> String {
        let is_in_round = |record: &Record| record.call().is_some_and(|call| call.trigger == Trigger::Round(round));
        let ended = self.records.iter().filter_map(Record::letter).map(|letter| letter.origin);
        let mut origins = ended.chain(self.engine.in_flight().map(|message| message.origin));
        let is_last = round > 1 && self.engine.round() == Some(round) && !self.engine.judge().awaits_round();
        if is_last && !origins.any(|origin| is_in_round(&self.records[origin])) {
            format!("after round {}", round - 1)
        } else {
            format!("round {round}")
        }
    }

    /// What sets the process apart before anything happens.
    fn initial_mark(&self, process: Pid) -> Option<&'static str> {
        let state = &self.setup().initial_states[process.slot()];
        state.down.then_some("down").or(state.traitor.map(|_| "traitor"))
    }
}

/// What an event means to the application, beyond its messages.
pub fn annotations(call: &Call) -> Vec<String> {
    let cause = match &call.trigger {
        Trigger::Restart => Some("recovers".to_string()),
        Trigger::Timeout(timer) => Some(format!("timer {}", timer.name)),
        Trigger::Input(invocation) => Some(invocation.fill(invocation.operation.in_diagram)),
        _ => None,
    };
    cause.into_iter().chain(call.outputs.iter().map(Output::in_diagram)).collect()
}

/// A record as one sentence. A message or a property is its subject.
pub fn sentence(record: &Record) -> String {
    let (headline, explanation) = (record.headline().replace("  ", " "), record.explanation());
    match &record.what {
        RecordKind::Violation(violation, _) => format!("{} {explanation}", violation.property.in_words()),
        RecordKind::Lost(..) | RecordKind::Fault { message: Some(_), .. } => format!("{headline} {explanation}"),
        _ => format!("{headline}: {explanation}"),
    }
}

/// One line, without the characters that XML forbids or that JavaScript takes for a line break.
fn plain(text: &str) -> String {
    words::clean_line(text).replace(['\u{2028}', '\u{2029}', '\u{feff}', '\u{fffe}', '\u{ffff}'], "\u{fffd}")
}
