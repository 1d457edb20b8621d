//! A run as a picture or a log that other tools read.

mod mermaid;
mod point;
mod shiviz;
mod svg;

use std::path::Path;

use itertools::Itertools;
use rustc_hash::FxHashSet;
use strum::VariantArray;

pub use point::Point;

use crate::engine::{Call, Engine, LoggedMessage, Record, RecordKind, Setup, Trigger, vector_clocks};
use crate::lesson::Hidden;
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
    hidden: Hidden,
    /// The records of the events that sent a message which is shown.
    senders: FxHashSet<usize>,
    /// By record. Empty unless they are shown.
    vectors: Vec<Vec<u32>>,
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
        Story { title, engine, records, hidden: Hidden::default(), senders: FxHashSet::default(), vectors: Vec::new() }
    }

    /// For the diagrams. A log keeps every event, and its vector.
    pub fn focused(self, hidden: &Hidden, shows_vectors: bool) -> Story<'a> {
        let story = Story { hidden: hidden.clone(), ..self };
        // A longer run is refused.
        let records = &story.records[..story.records.len().min(Format::Svg.most_events())];
        let ended = records.iter().filter_map(Record::letter).filter(|letter| story.shows(letter));
        let senders = ended.map(|letter| letter.origin).chain(story.in_flight().map(|letter| letter.origin)).collect();
        let vectors = if shows_vectors { vector_clocks(records, story.setup().roster.len()) } else { Vec::new() };
        Story { senders, vectors, ..story }
    }

    fn shows(&self, letter: &LoggedMessage) -> bool {
        !self.hidden.has_label(&letter.label)
    }

    /// The arrival of a hidden message stays if it has a name, or if something that is shown comes of it.
    fn shows_record(&self, index: usize) -> bool {
        let record = &self.records[index];
        let is_named = record.call().is_some_and(|call| call.name.is_some());
        !self.hidden.has_record(record) || is_named || self.senders.contains(&index)
    }

    /// What a reader must know of the hidden kinds, if there are any.
    fn omission(&self) -> Option<String> {
        (!self.hidden.is_empty()).then(|| format!("Messages left out: {}.", self.hidden.kinds().join(", ")))
    }

    fn vector(&self, record: usize) -> Option<String> {
        vector_text(self.vectors.get(record)?)
    }

    /// With names in place of ids.
    fn named(&self, text: &str) -> String {
        self.setup().roster.named(text)
    }

    fn sentence(&self, record: &Record) -> String {
        self.named(&sentence(record))
    }

    fn annotations(&self, call: &Call) -> Vec<String> {
        annotations(call).iter().map(|text| self.named(text)).collect()
    }

    fn setup(&self) -> &Setup {
        self.engine.setup()
    }

    fn in_flight(&self) -> impl Iterator<Item = LoggedMessage> + '_ {
        self.engine.in_flight().map(|message| self.engine.letter(message)).filter(|letter| self.shows(letter))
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

/// The cuts of a run, if its problem has such: by slot, the record of each process's first cutting output, then of
/// its second, and so on.
pub fn cuts(setup: &Setup, records: &[Record]) -> Vec<Vec<Option<usize>>> {
    let Some(kind) = setup.spec.problem.cut else { return Vec::new() };
    let (mut cuts, mut counts) = (Vec::new(), vec![0; setup.roster.len()]);
    for (index, call) in records.iter().enumerate().filter_map(|(index, record)| Some((index, record.call()?))) {
        if call.outputs.iter().any(|output| output.kind.name == kind.name) {
            let slot = call.process.slot();
            cuts.resize(cuts.len().max(counts[slot] + 1), vec![None; counts.len()]);
            cuts[counts[slot]][slot] = Some(index);
            counts[slot] += 1;
        }
    }
    cuts
}

/// `None` for one that is too long to stand in a diagram, and for what is no event.
pub fn vector_text(vector: &[u32]) -> Option<String> {
    const MOST_ENTRIES: usize = 8;
    (1..=MOST_ENTRIES).contains(&vector.len()).then(|| format!("[{}]", vector.iter().join(",")))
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
