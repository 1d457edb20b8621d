//! Numbers for the values of one part of a state, and a memory of how each value changes.

use std::collections::VecDeque;
use std::hash::Hash;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

/// A part of the state that has few values, however many states there are.
pub trait Part: Clone + Eq + Hash + Sized {
    type Change: Clone + Eq + Hash;

    /// How many of each value's changes are kept in a plain array, which is quicker than a hash table.
    const COMMON: usize = 0;

    /// The change's column in that array.
    #[inline(always)]
    fn column(_change: &Self::Change) -> usize {
        usize::MAX
    }

    fn apply(&mut self, change: Self::Change);
}

const UNKNOWN: u32 = u32::MAX;

pub struct Table<P: Part> {
    values: IndexSet<P, FxBuildHasher>,
    /// A row for each value.
    common: Vec<u32>,
    changes: FxHashMap<(u32, P::Change), u32>,
    /// If anyone reads it, the changes that are new since they last did.
    pub journal: Option<VecDeque<(u32, P::Change)>>,
}

impl<P: Part> Table<P> {
    /// `first` gets the number 0.
    pub fn new(first: P) -> Table<P> {
        Table {
            values: IndexSet::from_iter([first]),
            common: vec![UNKNOWN; P::COMMON],
            changes: FxHashMap::default(),
            journal: None,
        }
    }

    pub fn number(&mut self, value: P) -> u32 {
        let number = self.values.insert_full(value).0;
        self.common.resize(self.values.len() * P::COMMON, UNKNOWN);
        number as u32
    }

    #[inline(always)]
    pub fn value(&self, number: u32) -> &P {
        &self.values[number as usize]
    }

    #[inline(always)]
    pub fn recall(&self, number: u32, change: P::Change) -> Option<u32> {
        match P::column(&change) {
            column if column < P::COMMON => {
                Some(self.common[number as usize * P::COMMON + column]).filter(|&next| next != UNKNOWN)
            }
            _ => self.recall_rare(number, change),
        }
    }

    #[inline(never)]
    fn recall_rare(&self, number: u32, change: P::Change) -> Option<u32> {
        self.changes.get(&(number, change)).copied()
    }

    pub fn learn(&mut self, number: u32, change: P::Change) -> u32 {
        self.recall(number, change.clone()).unwrap_or_else(|| {
            let mut value = self.value(number).clone();
            value.apply(change.clone());
            let next = self.number(value);
            self.journal.iter_mut().for_each(|journal| journal.push_back((number, change.clone())));
            match P::column(&change) {
                column if column < P::COMMON => self.common[number as usize * P::COMMON + column] = next,
                _ => _ = self.changes.insert((number, change), next),
            }
            next
        })
    }

    /// Its size, given how much a value keeps on the heap. A hash table may be half empty.
    pub fn bytes(&self, heap_per_value: usize) -> usize {
        let changes = self.changes.len() * 2 * size_of::<((u32, P::Change), u32)>();
        self.values.len() * (2 * size_of::<P>() + 8 * P::COMMON + heap_per_value) + changes
    }
}
