//! What a lesson puts forward on the screen, and what it leaves out.

use std::collections::BTreeSet;

use crate::engine::{Record, RecordKind};
use crate::model::Spec;
use crate::model::words::{self, Mistake};

/// What leads the screen.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::VariantArray)]
#[strum(serialize_all = "kebab-case")]
pub enum Lead {
    Network,
    Sequence,
    SpaceTime,
    Figure,
    Rules,
    Properties,
    Projector,
}

/// The kinds of message that are left out of the pictures and the log. The run itself is the same.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Hidden(BTreeSet<String>);

impl Hidden {
    /// Adds a kind as a user spells it. A program has no `spec` that says which kinds it sends.
    pub fn add(&mut self, word: &str, spec: Option<&Spec>) -> Result<(), Mistake> {
        let kind = match spec {
            Some(spec) => {
                let known = spec.messages.iter().map(|message| message.kind).chain(["TELL"]);
                words::pick("kind of message", word, known, |kind| *kind)?.to_string()
            }
            None => words::clean_line(word),
        };
        self.0.insert(kind);
        Ok(())
    }

    pub fn extend(&mut self, more: &Hidden) {
        self.0.extend(more.0.iter().cloned());
    }

    pub fn toggle(&mut self, kind: &str) {
        match self.has(kind) {
            true => self.0.retain(|hidden| !words::same(hidden, kind)),
            false => _ = self.0.insert(kind.to_string()),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn kinds(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(String::as_str)
    }

    pub fn has(&self, kind: &str) -> bool {
        self.kinds().any(|hidden| words::same(hidden, kind))
    }

    /// A label is the kind, and then the fields.
    pub fn has_label(&self, label: &str) -> bool {
        self.has(label.split(' ').next().unwrap_or(label))
    }

    /// Whether it tells only of a hidden message. An arrival that brings an output is news in itself.
    pub fn has_record(&self, record: &Record) -> bool {
        let is_news = matches!(&record.what, RecordKind::Call(call) if !call.outputs.is_empty());
        !is_news && record.message().is_some_and(|message| self.has_label(&message.label))
    }
}
