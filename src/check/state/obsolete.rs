//! A message that can no longer matter is delivered at once, rather than at every moment at which it could be.

use super::choice::Choice;
use super::store::Store;
use super::tables::Tables;
use super::world::SearchWorld;

impl Tables {
    /// Not if anything but the algorithm can tell when a message arrived.
    pub fn hurries_obsolete(&self) -> bool {
        self.interner.knows_obsolescence() && !(self.has_assertions || self.shows_internals || self.tracks_causality)
    }
}

impl<S: Store> SearchWorld<S> {
    /// If a choice delivers such a message, leaves only that one. All the others are still open after it.
    #[inline(never)]
    pub fn hurry_obsolete(&self, choices: &mut Vec<Choice>) {
        let tables = self.store.tables();
        let is_obsolete = |choice: &&Choice| {
            let Choice::Deliver(position) = **choice else { return false };
            let (from, to) = (position.link.from, position.link.to);
            // The state of a process that is down may have been forgotten.
            self.environment().health.is_up(to)
                && tables.interner.is_obsolete(
                    from,
                    to,
                    self.store.get(tables.machine_field(to)),
                    self.item(position).body,
                )
        };
        if let Some(&only) = choices.iter().find(is_obsolete) {
            choices.clear();
            choices.push(only);
        }
    }
}
