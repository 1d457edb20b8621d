//! A Mermaid sequence diagram. Its arrows are level, so each stands where its message arrives, and gives both times.

use super::{SHORTEN, Story, plain};
use crate::engine::{Call, LoggedMessage, Record, RecordKind, Trigger};
use crate::model::words::Mistake;
use crate::model::{Mask, Phase, Pid, Round};

/// Mermaid's own default limit.
const MOST_CHARS: usize = 50_000;

struct Diagram<'a> {
    story: &'a Story<'a>,
    lines: Vec<String>,
    /// Mermaid refuses to end a bar that was not begun.
    inside: Mask,
    round: Round,
}

pub fn write(story: &Story) -> Result<String, Mistake> {
    let mut diagram = Diagram { story, lines: vec!["sequenceDiagram".to_string()], inside: Mask::default(), round: 0 };
    diagram.participants();
    story.omission().iter().for_each(|text| diagram.note(&[], text));
    story.records.iter().for_each(|record| diagram.record(record));
    story.in_flight().for_each(|message| diagram.arrow(&message, "--)", ", in flight"));
    story.setup().roster.iter().for_each(|process| diagram.leave(process));
    let text = diagram.lines.join("\n  ") + "\n";
    if text.encode_utf16().count() > MOST_CHARS {
        let cause = format!("the run is too large: the limit for mermaid is {MOST_CHARS} characters");
        return Err(Mistake::new(cause, SHORTEN));
    }
    Ok(text)
}

impl Diagram<'_> {
    fn participants(&mut self) {
        let (story, title) = (self.story, escaped(self.story.title));
        let roster = &story.setup().roster;
        self.lines.extend((!title.is_empty()).then(|| format!("title {title}")));
        self.lines
            .extend(roster.iter().map(|process| format!("participant {process} as {}", escaped(&story.name(process)))));
        for process in roster.iter() {
            story.initial_mark(process).into_iter().for_each(|text| self.note(&[process], text));
        }
    }

    fn record(&mut self, record: &Record) {
        match &record.what {
            RecordKind::Call(call) => self.call(call, record),
            RecordKind::Lost(message, _) => self.arrow(message, "--x", &format!(", lost at {}", record.time)),
            RecordKind::Crash(process) => {
                self.note(&[*process], "crashes");
                self.leave(*process);
            }
            RecordKind::Aside(process, _) => self.note(&[*process], &self.story.sentence(record)),
            RecordKind::Fault { touches, .. } => self.note(touches, &self.story.sentence(record)),
            RecordKind::Violation(..) => self.note(&[], &self.story.sentence(record)),
        }
    }

    fn call(&mut self, call: &Call, record: &Record) {
        let mut remarks = Vec::from_iter(call.name.as_deref().map(String::from));
        match &call.trigger {
            Trigger::Receipt(message) => self.arrow(message, "->>", &format!(" to {}", record.time)),
            Trigger::Round(round) if *round > self.round => {
                self.round = *round;
                self.note(&[], &self.story.round_name(*round));
            }
            Trigger::Local => remarks.push("local event".to_string()),
            Trigger::Tell(told) => remarks.push(format!("tells {}", self.story.named(told))),
            Trigger::Input(invocation) if invocation.operation.is_closing() => self.leave(call.process),
            _ => {}
        }
        remarks.extend(self.story.annotations(call));
        if !remarks.is_empty() {
            self.note(&[call.process], &format!("{} (clock {})", remarks.join(", "), call.lamport));
        }
        if call.phase() == Some(Phase::Holding) && !self.inside.contains(call.process) {
            self.inside.insert(call.process);
            self.lines.push(format!("activate {}", call.process));
        }
    }

    fn leave(&mut self, process: Pid) {
        if self.inside.contains(process) {
            self.inside.remove(process);
            self.lines.push(format!("deactivate {process}"));
        }
    }

    fn arrow(&mut self, message: &LoggedMessage, shape: &str, fate: &str) {
        let (label, sent) = (escaped(&message.label), self.story.records[message.origin].time);
        if self.story.shows(message) {
            self.lines.push(format!("{}{shape}{}: {label} (t={sent}{fate})", message.from, message.to));
        }
    }

    /// With no processes, it spans them all.
    fn note(&mut self, over: &[Pid], text: &str) {
        let roster = &self.story.setup().roster;
        let place = match over {
            [] => format!("{},{}", roster.first(), roster.at(roster.len() - 1)),
            [only] => only.to_string(),
            [first, .., last] => format!("{first},{last}"),
        };
        self.lines.push(format!("Note over {place}: {}", escaped(text)));
    }
}

/// Writes as an entity whatever could end a line, or begin a comment, a directive, a tag or a formula.
/// `°` and `¶` are how Mermaid marks entities inside.
fn escaped(text: &str) -> String {
    let is_special = |c: char| "#;:%<>&\"`$\\{}@°¶".contains(c);
    plain(text).chars().map(|c| if is_special(c) { format!("#{};", u32::from(c)) } else { c.to_string() }).collect()
}
