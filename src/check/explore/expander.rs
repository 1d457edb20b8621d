//! Finds the successors of a packed state from the tables alone. Nearly all of a search is spent here.

use std::cell::Cell;

use super::batch::{Batch, tag, with_width};
use super::cache::{CacheMiss, DeliveryCache};
use super::commuting::{Commuting, Earlier, Moves};
use crate::check::state::choice::{Choice, Soundness};
use crate::check::state::layout::Layout;
use crate::check::state::reduction::symmetry::representative::represent;
use crate::check::state::store::Packed;
use crate::check::state::tables::Tables;
use crate::check::state::world::{Channels, Position, Reach, SearchWorld};

pub struct Expander<'a> {
    tables: &'a Tables,
    layout: &'a Layout,
    /// Made for the same layout.
    pub cache: Option<&'a mut DeliveryCache>,
    scratch: Vec<u64>,
    choices: Vec<Choice>,
    commuting: &'a Commuting,
    hurries: bool,
    swaps: bool,
}

impl<'a> Expander<'a> {
    pub fn new(tables: &'a Tables, layout: &'a Layout, commuting: &'a Commuting) -> Expander<'a> {
        let (scratch, hurries) = (vec![0; layout.words], tables.hurries());
        let swaps = !tables.symmetries.is_empty();
        Expander { tables, layout, cache: None, scratch, choices: Vec::new(), commuting, hurries, swaps }
    }

    /// Adds the successors by all but the `skipped` moves, or adds none and returns `None` if the tables fall short.
    pub fn expand(&mut self, state: &[u64], skipped: Moves, batch: &mut Batch) -> Option<Soundness> {
        let first = batch.len();
        let standing = with_width!(state.len(), |width| self.expand_at_width(&state[..width], skipped, batch));
        if standing.is_none() {
            batch.truncate(first, state.len());
        }
        standing
    }

    #[inline(always)]
    fn expand_at_width(&mut self, state: &[u64], skipped: Moves, batch: &mut Batch) -> Option<Soundness> {
        let (tables, layout, width, commuting) = (self.tables, self.layout, state.len(), self.commuting);
        self.scratch[..width].copy_from_slice(state);
        let mut world = world(tables, layout, &mut self.scratch[..width], None);
        let standing = world.list_choices_but(skipped & commuting.all_deliveries, &mut self.choices);
        if self.hurries {
            world.hurry(&mut self.choices);
        }
        if world.store.is_void {
            return None;
        }
        let mut earlier = Earlier::new(skipped);
        for &choice in self.choices.iter().filter(|&&choice| !commuting.is_skipped_input(choice, skipped)) {
            let end = batch.words.len();
            batch.words.extend_from_slice(state);
            let next = &mut batch.words[end..][..width];
            let Taken { branches, reach, .. } = match (choice, self.cache.as_deref_mut()) {
                (Choice::Deliver(position), Some(cache)) => match cache.follow(position, next) {
                    Ok(()) => Taken::CACHED,
                    Err(miss) => deliver(tables, layout, position, (state, next), cache, miss)?,
                },
                _ => take(tables, layout, (choice, 0), next, None)?,
            };
            if self.swaps {
                to_representative(tables, layout, next)?;
            }
            batch.tags.push(tag(next));
            batch.skips.push(commuting.after(choice, reach, &mut earlier));
            if branches != 1 {
                add_branches(tables, layout, state, choice, branches, batch)?;
            }
        }
        Some(standing)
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

#[derive(Clone, Copy, PartialEq, Eq)]
struct Taken {
    branches: u32,
    reach: Reach,
    /// Whether the move touched anything outside the footprint.
    has_strayed: bool,
}

impl Taken {
    /// The only kind of delivery that the cache holds.
    const CACHED: Taken = Taken { branches: 1, reach: Reach::Process, has_strayed: false };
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
    (!world.store.is_void).then_some(Taken { branches, reach: world.reach, has_strayed: world.store.has_strayed.get() })
}

#[inline(never)]
fn to_representative(tables: &Tables, layout: &Layout, words: &mut [u64]) -> Option<()> {
    let mut store = world(tables, layout, words, None).store;
    represent(&mut store, |_| ());
    (!store.is_void).then_some(())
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
        to_representative(tables, layout, &mut next)?;
        batch.tags.push(tag(&next));
        batch.skips.push(0);
        batch.words.extend(next);
        branch += 1;
    }
    Some(())
}

#[inline(never)]
fn deliver(
    tables: &Tables,
    layout: &Layout,
    position: Position,
    (state, next): (&[u64], &mut [u64]),
    cache: &mut DeliveryCache,
    miss: CacheMiss,
) -> Option<Taken> {
    let footprint = cache.footprint(position.link, state.len());
    let taken = take(tables, layout, (Choice::Deliver(position), 0), next, Some(footprint))?;
    if taken == Taken::CACHED {
        cache.fill(miss, position.link, state, next);
    }
    Some(taken)
}
