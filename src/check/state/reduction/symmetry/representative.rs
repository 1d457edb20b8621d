//! Picks the state that a search stores for all those that its swaps lead to.
//!
//! It makes swaps for as long as one makes the state less. That does not always end at the least, so a few states that are
//! alike may each be stored. None is ever lost.

use crate::check::state::choice::for_each_branch;
use crate::check::state::store::Store;
use crate::check::state::tables::{Field, Tables};
use crate::check::state::world::{Channels, SearchWorld};

/// `note` hears the place of each symmetry that is applied.
#[inline(always)]
pub fn represent(store: &mut impl Store, mut note: impl FnMut(usize)) {
    let count = store.tables().symmetries.len();
    let (mut symmetry, mut untried) = (0, count);
    while untried > 0 && !store.is_void() {
        if is_image_less(store, symmetry) {
            apply(store, symmetry);
            note(symmetry);
            untried = count;
        }
        (symmetry, untried) = (if symmetry + 1 < count { symmetry + 1 } else { 0 }, untried - 1);
    }
}

#[inline(always)]
fn field_pair(store: &impl Store, symmetry: usize, place: usize) -> Option<(Field, Field)> {
    store.tables().symmetries[symmetry].fields.get(place).copied()
}

#[inline(always)]
fn is_image_less(store: &mut impl Store, symmetry: usize) -> bool {
    let mut place = 0;
    while let Some((field, source)) = field_pair(store, symmetry, place) {
        let (image, own) = (store.image(symmetry, source), store.get(field));
        if image != own {
            return image < own;
        }
        place += 1;
    }
    false
}

#[inline(always)]
fn apply(store: &mut impl Store, symmetry: usize) {
    let mut place = 0;
    while let Some((field, source)) = field_pair(store, symmetry, place) {
        if field <= source {
            let images = (store.image(symmetry, source), store.image(symmetry, field));
            store.set(field, images.0);
            store.set(source, images.1);
        }
        place += 1;
    }
}

impl Tables {
    /// Turns a path of stored states into one that a run can take. No swap changes the start, so each that was made
    /// on the way can be made on all that came before it.
    pub fn unswapped(&mut self, mut path: Vec<Vec<u32>>) -> Vec<Vec<u32>> {
        for end in 1..path.len() {
            for symmetry in self.swaps_between(&path[end - 1], &path[end]) {
                for state in &mut path[..end] {
                    let mut store = SearchWorld::learning(self, state, Channels::Canonical).store;
                    apply(&mut store, symmetry);
                    *state = store.state;
                }
            }
        }
        path
    }

    fn swaps_between(&mut self, state: &[u32], next: &[u32]) -> Vec<usize> {
        if self.symmetries.is_empty() {
            return Vec::new();
        }
        let (mut world, mut choices, mut found) =
            (SearchWorld::learning(self, state, Channels::Canonical), vec![], None);
        world.list_choices(&mut choices);
        world.hurry(&mut choices);
        for choice in choices {
            for_each_branch(self, state, choice, Channels::Canonical, |_, mut successor| {
                let mut swaps = Vec::new();
                represent(&mut successor, |symmetry| swaps.push(symmetry));
                found = found.take().or((successor.state == next).then_some(swaps));
            });
        }
        found.unwrap_or_default()
    }
}
