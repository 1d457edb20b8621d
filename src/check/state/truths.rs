//! Remembers which of a lesson's own properties are true, by the parts of a state that they read.
//!
//! Each value of a part gets a class, which it shares with the values that no expression can tell from it. The classes of a
//! state lead down a trie to its truths. So an expression is evaluated once for each combination of classes.

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::layout::{Field, Link};
use crate::expression::{Assertions, Bits, Mode};
use crate::model::{Datum, Property};

#[derive(Clone, Copy, Debug, Default)]
pub struct Truths {
    /// The judged properties of each mode that are false.
    pub broken: Bits,
    pub unmet: Bits,
    /// The `sometimes` properties that are true.
    pub reached: Bits,
    pub has_failed: bool,
}

#[derive(Default)]
pub struct TruthTable {
    /// The fields that are read, channels aside.
    fields: Vec<Field>,
    pub(super) reads_channels: bool,
    /// The judged properties of each mode.
    pub(super) modes: [Bits; 3],
    pub(super) class_of: FxHashMap<(u32, u32), u32>,
    pub(super) classes: IndexSet<Datum, FxBuildHasher>,
    /// From a node and a class to the next node. The root is 0.
    pub(super) trie: FxHashMap<(u32, u32), u32>,
    pub(super) leaves: FxHashMap<u32, Truths>,
}

impl TruthTable {
    pub fn new(assertions: &Assertions, judged: &[Property], fields: Vec<Field>) -> TruthTable {
        let judged_in = |mode| assertions.bits(|one| one.mode == mode && judged.contains(&one.property));
        TruthTable {
            fields,
            reads_channels: assertions.reads.has_messages(),
            modes: [Mode::Always, Mode::Finally, Mode::Sometimes].map(judged_in),
            ..TruthTable::default()
        }
    }

    /// The judged `finally` properties.
    pub fn finally(&self) -> Bits {
        self.modes[1]
    }

    /// The `sometimes` properties that were true in any state so far.
    pub fn ever_reached(&self) -> Bits {
        self.leaves.values().fold(0, |all, truths| all | truths.reached)
    }

    /// Each field that is read, with its value. `links` has at least the busy channels.
    pub(super) fn parts(&self, links: &[Link], get: impl Fn(Field) -> u32 + Copy) -> impl Iterator<Item = (u32, u32)> {
        let channels = links.iter().take(if self.reads_channels { usize::MAX } else { 0 });
        let channels = channels.map(move |link| (link.field, get(link.field as usize))).filter(|part| part.1 != 0);
        self.fields.iter().map(move |&field| (field as u32, get(field))).chain(channels)
    }

    pub fn recall(&self, links: &[Link], get: impl Fn(Field) -> u32 + Copy) -> Option<Truths> {
        let next = |node, part| self.trie.get(&(node, *self.class_of.get(&part)?)).copied();
        self.leaves.get(&self.parts(links, get).try_fold(0, next)?).copied()
    }

    pub fn bytes(&self) -> usize {
        32 * (self.class_of.len() + self.trie.len() + self.leaves.len()) + 256 * self.classes.len()
    }
}
