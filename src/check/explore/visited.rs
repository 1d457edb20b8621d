//! The states met so far, in the order met, with a flat hash table to find them by.

use std::hint::select_unpredictable;
use std::ops::{Deref, DerefMut, Range};

use memmap2::MmapMut;

use crate::check::state::layout::Layout;

/// Look-ups are made this many at a time, so that their waits for memory overlap.
const STRIDE: usize = 64;

/// Compiles the body once more for each narrow width, where its loops over words unroll.
macro_rules! with_width {
    ($words:expr, |$width:ident| $body:expr) => {
        match $words {
            $width @ 1 => $body,
            $width @ 2 => $body,
            $width @ 3 => $body,
            $width => $body,
        }
    };
}
pub(crate) use with_width;

/// Zeroed words on huge pages, where the system has them: a look-up then seldom misses the cache of addresses.
struct Slots(MmapMut);

impl Slots {
    fn new(len: usize) -> Slots {
        let memory = MmapMut::map_anon(len * size_of::<u64>()).expect("memory for the table of states");
        #[cfg(target_os = "linux")]
        let _only_a_hint = memory.advise(memmap2::Advice::HugePage);
        Slots(memory)
    }
}

impl Deref for Slots {
    type Target = [u64];

    #[inline(always)]
    fn deref(&self) -> &[u64] {
        bytemuck::cast_slice(&self.0)
    }
}

impl DerefMut for Slots {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [u64] {
        bytemuck::cast_slice_mut(&mut self.0)
    }
}

/// Successors on their way into the set.
#[derive(Default)]
pub struct Batch {
    pub words: Vec<u64>,
    /// For each state, its [`tag`].
    pub tags: Vec<u32>,
}

impl Batch {
    pub fn clear(&mut self) {
        self.words.clear();
        self.tags.clear();
    }
}

/// The bits of a state's hash that place it in the table.
#[inline(always)]
pub fn tag(state: &[u64]) -> u32 {
    let fold = |hash: u64, &word: &u64| {
        let product = u128::from(hash ^ word) * 0x9e37_79b9_7f4a_7c15;
        (product >> 64) as u64 ^ product as u64
    };
    (state.iter().fold(0x243f_6a88_85a3_08d3, fold).wrapping_mul(0xbf58_476d_1ce4_e5b9) >> 32) as u32
}

pub struct Visited {
    width: usize,
    words: Vec<u64>,
    len: usize,
    /// A tag above an index plus 1, or 0 if empty. A tag's top bits are its first slot.
    slots: Slots,
    most: usize,
    /// Whether a new state was turned away.
    pub is_overfull: bool,
    /// Whether some move has led to a state no deeper than its own. If none has, there is no cycle.
    pub has_gone_back: bool,
}

impl Visited {
    /// An index must fit in half a slot, and a tag must have a bit for each doubling of the table.
    pub const MOST: usize = 1 << 30;

    pub fn new(first: Vec<u64>, most: usize) -> Visited {
        let mut visited = Visited {
            width: first.len(),
            words: first,
            len: 1,
            slots: Slots::new(1 << 10),
            most,
            is_overfull: false,
            has_gone_back: false,
        };
        visited.rehash();
        visited
    }

    pub fn len(&self) -> usize {
        self.len
    }

    /// With the table at its emptiest, just after it has doubled.
    pub fn bytes(&self) -> usize {
        self.len * (8 * self.width + 32)
    }

    pub fn states(&self, range: Range<usize>) -> &[u64] {
        &self.words[range.start * self.width..range.end * self.width]
    }

    #[inline(always)]
    pub fn state(&self, index: usize) -> &[u64] {
        &self.words[index * self.width..][..self.width]
    }

    /// Keeps the same states in another layout.
    pub fn repack(&mut self, old: &Layout, new: &Layout) {
        old.repack(&mut self.words, new);
        self.width = new.words;
        self.rehash();
    }

    fn rehash(&mut self) {
        self.slots.fill(0);
        for index in 0..self.len {
            let entry = u64::from(tag(self.state(index))) << 32 | (index as u64 + 1);
            place(&mut self.slots, entry);
        }
    }

    /// `tag` is the state's.
    pub fn find(&self, state: &[u64], tag: u32) -> Option<usize> {
        probe(&self.slots, &self.words, state, tag).ok()
    }

    /// Adds the new ones in order. The states that they come from lie before `level_end`.
    pub fn absorb(&mut self, batch: &Batch, level_end: usize) {
        with_width!(self.width, |width| self.absorb_at_width(batch, level_end, width));
    }

    #[inline(always)]
    fn absorb_at_width(&mut self, batch: &Batch, level_end: usize, width: usize) {
        for (tags, words) in batch.tags.chunks(STRIDE).zip(batch.words.chunks(STRIDE * width)) {
            if 4 * (self.len + STRIDE) > 3 * self.slots.len() {
                self.grow();
            }
            let mut doubtful = self.sift(tags, words, level_end, width);
            let slots = &mut *self.slots;
            while doubtful != 0 {
                let place = doubtful.trailing_zeros() as usize;
                doubtful &= doubtful - 1;
                let (tag, state) = (tags[place], &words[place * width..][..width]);
                match probe(slots, &self.words, state, tag) {
                    Ok(index) => self.has_gone_back |= index < level_end,
                    Err(_) if self.len == self.most => self.is_overfull = true,
                    Err(slot) => {
                        self.len += 1;
                        slots[slot] = u64::from(tag) << 32 | self.len as u64;
                        self.words.extend_from_slice(state);
                    }
                }
            }
        }
    }

    /// Most states were met before on their own level, and are in their first slot. This finds them without a branch, so
    /// that the waits for memory overlap, and returns a bit for each of the others.
    #[inline(always)]
    fn sift(&self, tags: &[u32], words: &[u64], level_end: usize, width: usize) -> u64 {
        let (slots, mut suspects, mut doubtful) = (&*self.slots, [0; STRIDE], 0);
        for (suspect, &tag) in suspects.iter_mut().zip(tags) {
            let entry = slots[home(slots, tag)];
            *suspect = select_unpredictable((entry >> 32) as u32 == tag, (entry as u32).saturating_sub(1), 0) as usize;
        }
        for (place, (state, &suspect)) in words.chunks_exact(width).zip(&suspects).enumerate() {
            let difference =
                self.words[suspect * width..][..width].iter().zip(state).fold(0, |bits, (a, b)| bits | a ^ b);
            doubtful |= u64::from((difference != 0) | (suspect < level_end)) << place;
        }
        doubtful
    }

    /// Slots are nearly in the order of their tags, so this reads and writes memory in order.
    fn grow(&mut self) {
        let doubled = Slots::new(2 * self.slots.len());
        let old = std::mem::replace(&mut self.slots, doubled);
        let slots = &mut *self.slots;
        old.iter().copied().filter(|&entry| entry != 0).for_each(|entry| place(slots, entry));
    }
}

#[inline(always)]
fn home(slots: &[u64], tag: u32) -> usize {
    ((u64::from(tag) * slots.len() as u64) >> 32) as usize
}

#[inline(always)]
fn place(slots: &mut [u64], entry: u64) {
    let mut slot = home(slots, (entry >> 32) as u32);
    while slots[slot] != 0 {
        slot = (slot + 1) & (slots.len() - 1);
    }
    slots[slot] = entry;
}

/// The state's index, or else the slot where it belongs.
#[inline(always)]
fn probe(slots: &[u64], words: &[u64], state: &[u64], tag: u32) -> Result<usize, usize> {
    let mut slot = home(slots, tag);
    loop {
        let entry = slots[slot];
        let index = (entry as u32 as usize).checked_sub(1).ok_or(slot)?;
        if (entry >> 32) as u32 == tag && words[index * state.len()..][..state.len()] == *state {
            return Ok(index);
        }
        slot = (slot + 1) & (slots.len() - 1);
    }
}
