//! Finds the successors of a packed state from the tables alone. Nearly all of a search is spent here.

use std::cell::Cell;

use super::cache::{CacheMiss, DeliveryCache};
use super::visited::{Batch, tag, with_width};
use crate::check::state::choice::{Choice, Soundness};
use crate::check::state::layout::Layout;
use crate::check::state::store::Packed;
use crate::check::state::tables::Tables;
use crate::check::state::world::{Channels, Position, SearchWorld};

pub struct Expander<'a> {
    tables: &'a Tables,
    layout: &'a Layout,
    /// Made for the same layout.
    pub cache: Option<&'a mut DeliveryCache>,
    scratch: Vec<u64>,
    choices: Vec<Choice>,
    is_reduced: bool,
}

impl<'a> Expander<'a> {
    pub fn new(tables: &'a Tables, layout: &'a Layout) -> Expander<'a> {
        let (scratch, is_reduced) = (vec![0; layout.words], tables.is_reduced());
        Expander { tables, layout, cache: None, scratch, choices: Vec::new(), is_reduced }
    }

    /// Adds the state's successors to the batch, or adds none and returns `None` if the tables fall short.
    pub fn expand(&mut self, state: &[u64], batch: &mut Batch) -> Option<Soundness> {
        let first = batch.tags.len();
        let standing = with_width!(state.len(), |width| self.expand_at_width(&state[..width], batch));
        if standing.is_none() {
            batch.tags.truncate(first);
            batch.words.truncate(first * state.len());
        }
        standing
    }

    #[inline(always)]
    fn expand_at_width(&mut self, state: &[u64], batch: &mut Batch) -> Option<Soundness> {
        let (tables, layout, width) = (self.tables, self.layout, state.len());
        self.scratch[..width].copy_from_slice(state);
        let mut world = world(tables, layout, &mut self.scratch[..width], None);
        let standing = world.list_choices(&mut self.choices);
        if self.is_reduced {
            world.hurry_obsolete(&mut self.choices);
        }
        let mut is_void = world.store.is_void;
        for choice in &self.choices {
            let end = batch.words.len();
            batch.words.extend_from_slice(state);
            let next = &mut batch.words[end..][..width];
            let taken = match (choice, self.cache.as_deref_mut()) {
                (&Choice::Deliver(position), Some(cache)) => match cache.follow(position, next) {
                    Ok(()) => Some(1),
                    Err(miss) => deliver(tables, layout, position, (state, next), cache, miss),
                },
                _ => take(tables, layout, (*choice, 0), next, None).map(|taken| taken.branches),
            };
            batch.tags.push(tag(next));
            if taken != Some(1) {
                is_void |=
                    taken.and_then(|branches| add_branches(tables, layout, state, *choice, branches, batch)).is_none();
            }
        }
        (!is_void).then_some(standing)
    }
}

#[inline(always)]
fn world<'a>(
    tables: &'a Tables,
    layout: &'a Layout,
    words: &'a mut [u64],
    footprint: Option<&'a [u64]>,
) -> SearchWorld<Packed<'a>> {
    SearchWorld::new(
        Packed { tables, layout, words, is_void: false, footprint, has_strayed: Cell::new(false) },
        Channels::Canonical,
    )
}

struct Taken {
    branches: u32,
    /// Whether the move touched anything outside the footprint.
    has_strayed: bool,
}

/// `None` if the tables fall short.
#[inline(never)]
fn take(
    tables: &Tables,
    layout: &Layout,
    (choice, branch): (Choice, u32),
    words: &mut [u64],
    footprint: Option<&[u64]>,
) -> Option<Taken> {
    let mut world = world(tables, layout, words, footprint);
    let branches = world.take(choice, branch);
    (!world.store.is_void).then_some(Taken { branches, has_strayed: world.store.has_strayed.get() })
}

/// Adds the successors of all but the first branch.
#[cold]
fn add_branches(
    tables: &Tables,
    layout: &Layout,
    state: &[u64],
    choice: Choice,
    mut branches: u32,
    batch: &mut Batch,
) -> Option<()> {
    let mut branch = 1;
    while branch < branches {
        let mut next = state.to_vec();
        branches = branches.max(take(tables, layout, (choice, branch), &mut next, None)?.branches);
        batch.tags.push(tag(&next));
        batch.words.extend(next);
        branch += 1;
    }
    Some(())
}

/// Returns the bound on its branches.
#[inline(never)]
fn deliver(
    tables: &Tables,
    layout: &Layout,
    position: Position,
    (state, next): (&[u64], &mut [u64]),
    cache: &mut DeliveryCache,
    miss: CacheMiss,
) -> Option<u32> {
    let footprint = cache.footprint(position.link, state.len());
    let taken = take(tables, layout, (Choice::Deliver(position), 0), next, Some(footprint))?;
    if !taken.has_strayed {
        cache.fill(miss, position.link, state, next);
    }
    Some(taken.branches)
}
