//! The states met so far, in the order met, with a flat hash table to find them by.

use std::hint::black_box;
use std::ops::Range;

/// Look-ups are made this many at a time, so that their waits for memory overlap.
const STRIDE: usize = 32;

/// Successors on their way into the set.
#[derive(Default)]
pub struct Batch {
    pub words: Vec<u64>,
    /// For each state, its [`tag`], with the lowest bit set if a fault led to it.
    pub tags: Vec<u32>,
}

impl Batch {
    pub fn clear(&mut self) {
        self.words.clear();
        self.tags.clear();
    }
}

/// The bits of a state's hash that place it in the table. The lowest is always 0.
#[inline(always)]
pub fn tag(state: &[u64]) -> u32 {
    let fold = |hash: u64, &word: &u64| {
        let product = u128::from(hash ^ word) * 0x9e37_79b9_7f4a_7c15;
        (product >> 64) as u64 ^ product as u64
    };
    (state.iter().fold(0x243f_6a88_85a3_08d3, fold).wrapping_mul(0xbf58_476d_1ce4_e5b9) >> 32) as u32 & !1
}

pub struct Visited {
    width: usize,
    words: Vec<u64>,
    len: usize,
    /// A tag above an index plus 1, or 0 if empty. A tag's top bits are its first slot.
    slots: Vec<u64>,
    most: usize,
    /// Whether a new state was turned away.
    pub is_overfull: bool,
    /// Whether some move, not a fault, has led to a state no deeper than its own. If none has, there is no cycle.
    pub has_gone_back: bool,
}

impl Visited {
    /// An index must fit in half a slot, and a tag must have a bit for each doubling of the table.
    pub const MOST: usize = 1 << 30;

    pub fn new(first: Vec<u64>, most: usize) -> Visited {
        let mut visited = Visited {
            width: 0,
            words: vec![],
            len: 1,
            slots: vec![0; 1 << 10],
            most,
            is_overfull: false,
            has_gone_back: false,
        };
        visited.replace(first.len(), first);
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

    /// Takes the same states in another layout.
    pub fn replace(&mut self, width: usize, words: Vec<u64>) {
        (self.width, self.words) = (width, words);
        self.slots.fill(0);
        for index in 0..self.len {
            self.place(u64::from(tag(self.state(index))) << 32 | (index as u64 + 1));
        }
    }

    #[inline(always)]
    fn home(&self, tag: u32) -> usize {
        ((u64::from(tag) * self.slots.len() as u64) >> 32) as usize
    }

    #[inline(always)]
    fn place(&mut self, entry: u64) {
        let mut slot = self.home((entry >> 32) as u32);
        while self.slots[slot] != 0 {
            slot = (slot + 1) & (self.slots.len() - 1);
        }
        self.slots[slot] = entry;
    }

    /// The state's index, or else the slot where it belongs.
    #[inline(always)]
    pub fn find(&self, state: &[u64], tag: u32) -> Result<usize, usize> {
        let mut slot = self.home(tag);
        loop {
            let entry = self.slots[slot];
            let index = (entry as u32 as usize).checked_sub(1).ok_or(slot)?;
            // Comparing slices would call `memcmp`, which costs more than these few words.
            if (entry >> 32) as u32 == tag && self.state(index).iter().zip(state).all(|(a, b)| a == b) {
                return Ok(index);
            }
            slot = (slot + 1) & (self.slots.len() - 1);
        }
    }

    /// Adds the new ones in order. The states that they come from lie before `level_end`.
    pub fn absorb(&mut self, batch: &Batch, level_end: usize) {
        for (tags, words) in batch.tags.chunks(STRIDE).zip(batch.words.chunks(STRIDE * self.width)) {
            if 4 * (self.len + STRIDE) > 3 * self.slots.len() {
                self.grow();
            }
            black_box(tags.iter().fold(0, |sum, &tag| sum ^ self.slots[self.home(tag & !1)]));
            for (&tag, state) in tags.iter().zip(words.chunks_exact(self.width)) {
                match self.find(state, tag & !1) {
                    Ok(index) => self.has_gone_back |= index < level_end && tag & 1 == 0,
                    Err(_) if self.len == self.most => self.is_overfull = true,
                    Err(slot) => {
                        self.len += 1;
                        self.slots[slot] = u64::from(tag & !1) << 32 | self.len as u64;
                        self.words.extend_from_slice(state);
                    }
                }
            }
        }
    }

    /// Slots are nearly in the order of their tags, so this reads and writes memory in order.
    fn grow(&mut self) {
        let doubled = vec![0; 2 * self.slots.len()];
        let old = std::mem::replace(&mut self.slots, doubled);
        old.into_iter().filter(|&entry| entry != 0).for_each(|entry| self.place(entry));
    }
}
