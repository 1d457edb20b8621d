//! What a replicated log is made of.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::model::*;

/// Who submitted a command, and how many it had submitted by then. A command that is sent again is known by it.
pub type Tag = (Id, u64);

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Command {
    pub tag: Tag,
    pub value: Datum,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Entry {
    pub term: u64,
    /// A blank entry has none, and nothing is applied for it.
    pub command: Option<Command>,
}

impl Entry {
    pub fn value(&self) -> Datum {
        self.command.as_ref().map(|command| command.value.clone()).unwrap_or_default()
    }

    pub fn tag(&self) -> Option<Tag> {
        self.command.as_ref().map(|command| command.tag)
    }
}

impl fmt::Display for Entry {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&words::shorten(&self.value().to_string(), 40))
    }
}

pub fn holds<'a>(entries: impl IntoIterator<Item = &'a Entry>, tag: Tag) -> bool {
    entries.into_iter().any(|entry| entry.tag() == Some(tag))
}

/// The variables from which the figure of the logs is drawn.
pub fn variables<'a>(entries: impl Iterator<Item = &'a Entry> + Clone, commit: usize) -> [(&'static str, Variable); 3] {
    [
        ("commit", Variable::Number(commit as u64)),
        ("log", Variable::Data(entries.clone().map(Entry::value).collect())),
        ("terms", Variable::Numbers(entries.map(|entry| entry.term).collect())),
    ]
}
