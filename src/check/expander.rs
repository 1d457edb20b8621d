//! Finds the successors of a packed state from the tables alone. Nearly all of a search is spent here.

use std::cell::Cell;

use super::choice::{Choice, Standing};
use super::layout::Layout;
use super::shortcuts::{Shortcuts, Vacancy};
use super::store::Packed;
use super::tables::Tables;
use super::visited::{Batch, tag, with_width};
use super::world::{Channels, Scene, Spot};

pub struct Expander<'a> {
    tables: &'a Tables,
    layout: &'a Layout,
    /// Made for the same layout.
    pub shortcuts: Option<&'a mut Shortcuts>,
    scratch: Vec<u64>,
    choices: Vec<Choice>,
}

impl<'a> Expander<'a> {
    pub fn new(tables: &'a Tables, layout: &'a Layout) -> Expander<'a> {
        Expander { tables, layout, shortcuts: None, scratch: vec![0; layout.words], choices: Vec::new() }
    }

    /// Adds the state's successors to the batch, or adds none and returns `None` if the tables fall short.
    pub fn expand(&mut self, state: &[u64], batch: &mut Batch) -> Option<Standing> {
        let first = batch.tags.len();
        let standing = with_width!(state.len(), |width| self.expand_at_width(&state[..width], batch));
        if standing.is_none() {
            batch.tags.truncate(first);
            batch.words.truncate(first * state.len());
        }
        standing
    }

    #[inline(always)]
    fn expand_at_width(&mut self, state: &[u64], batch: &mut Batch) -> Option<Standing> {
        let (tables, layout, width) = (self.tables, self.layout, state.len());
        self.scratch[..width].copy_from_slice(state);
        let mut scene = scene(tables, layout, &mut self.scratch[..width], None);
        let standing = scene.survey(&mut self.choices);
        let mut is_void = scene.store.is_void;
        for choice in &self.choices {
            let end = batch.words.len();
            batch.words.extend_from_slice(state);
            let next = &mut batch.words[end..][..width];
            match (choice, self.shortcuts.as_deref_mut()) {
                (&Choice::Deliver(spot), Some(shortcuts)) => {
                    if let Err(vacancy) = shortcuts.follow(spot, next) {
                        is_void |= deliver(tables, layout, spot, (state, next), shortcuts, vacancy).is_none();
                    }
                }
                _ => is_void |= take(tables, layout, *choice, next, None).is_none(),
            }
            batch.tags.push(tag(next));
        }
        (!is_void).then_some(standing)
    }
}

#[inline(always)]
fn scene<'a>(
    tables: &'a Tables,
    layout: &'a Layout,
    words: &'a mut [u64],
    fence: Option<&'a [u64]>,
) -> Scene<Packed<'a>> {
    Scene::new(
        Packed { tables, layout, words, is_void: false, fence, has_strayed: Cell::new(false) },
        Channels::Canonical,
    )
}

/// Returns whether the move touched anything outside the fence, or `None` if the tables fall short.
#[inline(never)]
fn take(tables: &Tables, layout: &Layout, choice: Choice, words: &mut [u64], fence: Option<&[u64]>) -> Option<bool> {
    let mut scene = scene(tables, layout, words, fence);
    scene.take(choice);
    (!scene.store.is_void).then_some(scene.store.has_strayed.get())
}

#[inline(never)]
fn deliver(
    tables: &Tables,
    layout: &Layout,
    spot: Spot,
    (state, next): (&[u64], &mut [u64]),
    shortcuts: &mut Shortcuts,
    vacancy: Vacancy,
) -> Option<()> {
    if !take(tables, layout, Choice::Deliver(spot), next, Some(shortcuts.fence(spot.link, state.len())))? {
        shortcuts.fill(vacancy, spot.link, state, next);
    }
    Some(())
}
