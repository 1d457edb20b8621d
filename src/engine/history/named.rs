//! The events that a run has named with `as`.

use indexmap::IndexMap;

use crate::model::{Stamp, words};

#[derive(Clone, Debug)]
pub struct NamedEvent {
    pub name: String,
    pub lamport: Stamp,
    pub vector: Vec<u32>,
}

/// By folded name: `a` and `A` are two events, but a path may spell either in any case.
#[derive(Clone, Debug, Default)]
pub struct NamedEvents(IndexMap<String, Vec<NamedEvent>>);

impl NamedEvents {
    pub fn add(&mut self, event: NamedEvent) {
        self.0.entry(words::folded(&event.name).collect()).or_insert_with(|| Vec::with_capacity(1)).push(event);
    }

    /// The event with that name, or else the first that spells it another way.
    pub fn find(&self, name: &str) -> Option<&NamedEvent> {
        let alike = self.0.get(&words::folded(name).collect::<String>())?;
        alike.iter().find(|event| event.name == name).or(alike.first())
    }

    pub fn has(&self, name: &str) -> bool {
        self.find(name).is_some_and(|event| event.name == name)
    }

    pub fn iter(&self) -> impl Iterator<Item = &NamedEvent> {
        self.0.values().flatten()
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }
}
