//! A run as a picture or a log that other tools read.

pub mod html;
mod mermaid;
mod point;
pub mod positions;
mod shiviz;
mod svg;

use std::path::Path;

use itertools::Itertools;
use rustc_hash::FxHashSet;
use strum::VariantArray;

pub use point::Point;

use crate::engine::{Call, Engine, LoggedMessage, Record, RecordKind, Report, Setup, Timeline, Trigger, vector_clocks};
use crate::lesson::Lesson;
use crate::model::words::{self, Mistake};
use crate::model::{Outcome, Output, Pid, Round};

const SHORTEN: &str = "use fewer processes or requests, or export only the start with --max-events N";

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::VariantArray)]
#[strum(serialize_all = "lowercase")]
pub enum Format {
    Svg,
    Html,
    Mermaid,
    Shiviz,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::VariantArray)]
#[strum(serialize_all = "kebab-case")]
pub enum Picture {
    SpaceTime,
    Network,
    Figure,
}

/// How much a picture tells, the least first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Detail {
    /// For an exam: who sent which kind of message to whom, and the faults.
    Blank,
    /// As while a question is open: all but the verdicts.
    Unjudged,
    Full,
}

/// A run up to some moment.
pub struct Story<'a> {
    pub title: &'a str,
    pub detail: Detail,
    pub(crate) lesson: &'a Lesson,
    pub(crate) outcomes: &'a [Outcome],
    /// The run at that moment, for its setup and its messages in flight.
    pub(crate) engine: &'a Engine,
    /// From the very first, since a message names its origin by index.
    pub(crate) records: &'a [Record],
    /// The records of the events that sent a message which is shown.
    pub(crate) senders: FxHashSet<usize>,
    /// By record. Empty unless they are shown.
    pub(crate) vectors: Vec<Vec<u32>>,
}

impl Format {
    pub fn extension(self) -> &'static str {
        match self {
            Format::Svg => "svg",
            Format::Html => "html",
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
            Format::Svg | Format::Html => 2_000,
            Format::Mermaid => 1_000,
            Format::Shiviz => 20_000,
        }
    }

    pub fn check_size(self, story: &Story) -> Result<(), Mistake> {
        let most = self.most_events();
        let cause = format!("the run is too large: the limit for {self} is {most} events and messages in flight");
        if story.records.len() + story.engine.in_flight_count() > most {
            Err(Mistake::new(cause, SHORTEN))
        } else {
            Ok(())
        }
    }

    pub fn write(self, story: &Story) -> Result<String, Mistake> {
        self.check_size(story)?;
        match self {
            Format::Svg => Picture::SpaceTime.draw(story),
            Format::Html => html::slides::write(story.lesson, story.detail),
            Format::Mermaid => mermaid::write(story),
            Format::Shiviz => shiviz::write(story),
        }
    }
}

impl Picture {
    /// As SVG.
    pub fn draw(self, story: &Story) -> Result<String, Mistake> {
        Format::Svg.check_size(story)?;
        match self {
            Picture::SpaceTime => Ok(svg::space_time::write(story)),
            Picture::Network => Ok(svg::network::write(story)),
            Picture::Figure => match (Report { engine: story.engine, outcomes: story.outcomes }).figure() {
                Some(_) if story.detail == Detail::Blank => Err(Mistake::new(
                    "a figure is all outcomes, so it has no blank form",
                    "use --step to stop before them",
                )),
                Some(figure) => Ok(svg::figure::write(story, figure)),
                None => Err(Mistake::new(
                    format!("{} has no figure of its own", story.setup().spec.id),
                    "use --picture network",
                )),
            },
        }
    }
}

impl<'a> Story<'a> {
    pub fn of(lesson: &'a Lesson, timeline: &'a Timeline) -> Story<'a> {
        Story::new(lesson, timeline.report(), timeline.records())
    }

    pub fn new(lesson: &'a Lesson, Report { engine, outcomes }: Report<'a>, records: &'a [Record]) -> Story<'a> {
        let (title, senders, vectors) = (&lesson.title, FxHashSet::default(), Vec::new());
        let story = Story { title, detail: Detail::Full, lesson, outcomes, engine, records, senders, vectors };
        // A longer run is refused as a diagram. A log keeps every event, and works out its own vectors.
        let records = &records[..records.len().min(Format::Svg.most_events())];
        let ended = records.iter().filter_map(Record::message).filter(|message| story.shows(message));
        let senders =
            ended.map(|message| message.origin).chain(story.in_flight().map(|message| message.origin)).collect();
        let vectors =
            if lesson.shows_vectors { vector_clocks(records, story.setup().roster.len()) } else { Vec::new() };
        Story { senders, vectors, ..story }
    }

    /// A message's fields hold clocks and outcomes, so a blank picture has only its kind.
    fn label(&self, message: &LoggedMessage) -> String {
        message.label.split(' ').take(if self.detail == Detail::Blank { 1 } else { usize::MAX }).join(" ")
    }

    fn is_shown_violation(&self, record: &Record) -> bool {
        self.detail == Detail::Full && matches!(record.what, RecordKind::Violation(..))
    }

    fn shows(&self, message: &LoggedMessage) -> bool {
        !self.lesson.hidden.has_label(&message.label)
    }

    /// The arrival of a hidden message stays if it has a name, or if something that is shown comes of it.
    fn shows_record(&self, index: usize) -> bool {
        let record = &self.records[index];
        let is_named = record.call().is_some_and(|call| call.name.is_some());
        if matches!(record.what, RecordKind::Violation(..)) {
            return self.is_shown_violation(record);
        }
        !self.lesson.hidden.has_record(record) || is_named || self.senders.contains(&index)
    }

    /// What a reader must know of the hidden kinds, if there are any.
    fn omission(&self) -> Option<String> {
        (!self.lesson.hidden.is_empty())
            .then(|| format!("Messages left out: {}.", self.lesson.hidden.kinds().join(", ")))
    }

    fn vector(&self, record: usize) -> Option<String> {
        vector_text(self.vectors.get(record).filter(|_| self.detail != Detail::Blank)?)
    }

    /// With names in place of ids.
    fn named(&self, text: &str) -> String {
        self.setup().roster.named(text)
    }

    fn sentence(&self, record: &Record) -> String {
        self.named(&sentence(record))
    }

    fn annotations(&self, call: &Call) -> Vec<String> {
        let all = annotations(call);
        let outputs = if self.detail == Detail::Blank { call.outputs.len() } else { 0 };
        // The closing of a stay would tell when it began.
        let is_closing = matches!(&call.trigger, Trigger::Input(invocation) if invocation.operation.is_closing());
        let shown = if is_closing && self.detail == Detail::Blank { 0 } else { all.len() - outputs };
        all[..shown].iter().map(|text| self.named(text)).collect()
    }

    fn setup(&self) -> &Setup {
        self.engine.setup()
    }

    fn in_flight(&self) -> impl Iterator<Item = LoggedMessage> + '_ {
        self.engine.in_flight().map(|message| self.engine.logged(message)).filter(|logged| self.shows(logged))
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
        let ended = self.records.iter().filter_map(Record::message).map(|logged| logged.origin);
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
