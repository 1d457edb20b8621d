//! A list of values in which equal ones are told apart by counting.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::model::Datum;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Tally {
    pub values: Arc<Vec<Datum>>,
    /// By place, how often that value has come so far, itself included.
    occurrences: Vec<usize>,
    counts: BTreeMap<Datum, usize>,
}

impl Tally {
    pub fn push(&mut self, value: Datum) {
        let count = self.counts.entry(value.clone()).or_default();
        *count += 1;
        self.occurrences.push(*count);
        Arc::make_mut(&mut self.values).push(value);
    }

    pub fn len(&self) -> usize {
        self.values.len()
    }

    pub fn count(&self, value: &Datum) -> usize {
        self.counts.get(value).copied().unwrap_or(0)
    }

    /// Each value, with which of its occurrences it is.
    pub fn numbered(&self) -> impl Iterator<Item = (&Datum, usize)> + Clone {
        self.values.iter().zip(self.occurrences.iter().copied())
    }

    /// How many of the first values of `other` are all here too. That is known to be at least `known`.
    pub fn covers(&self, other: &Tally, known: usize) -> usize {
        let is_missing = |&place: &usize| self.count(&other.values[place]) < other.occurrences[place];
        (known..other.len()).find(is_missing).unwrap_or(other.len())
    }
}
