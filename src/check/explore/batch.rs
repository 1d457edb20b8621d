//! Packed states on their way into the set of those visited.

use std::ops::Range;

use super::commuting::Moves;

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

#[derive(Default)]
pub struct Batch {
    pub words: Vec<u64>,
    /// For each state, its [`tag`], and the moves that it may skip if it is new.
    pub tags: Vec<u32>,
    pub skips: Vec<Moves>,
}

impl Batch {
    pub fn with_room(states: usize, width: usize) -> Batch {
        let (tags, skips) = (Vec::with_capacity(states), Vec::with_capacity(states));
        Batch { words: Vec::with_capacity(states * width), tags, skips }
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.tags.len()
    }

    #[inline(always)]
    pub fn state(&self, place: usize, width: usize) -> &[u64] {
        &self.words[place * width..][..width]
    }

    pub fn truncate(&mut self, len: usize, width: usize) {
        self.words.truncate(len * width);
        self.tags.truncate(len);
        self.skips.truncate(len);
    }

    pub fn clear(&mut self) {
        self.truncate(0, 0);
    }

    pub fn copy_from(&mut self, other: &Batch, places: Range<usize>, width: usize) {
        self.words.extend_from_slice(&other.words[places.start * width..places.end * width]);
        self.tags.extend_from_slice(&other.tags[places.clone()]);
        self.skips.extend_from_slice(&other.skips[places]);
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

/// Quicker than `==`, which calls a library for so few words.
#[inline(always)]
pub fn are_equal(one: &[u64], other: &[u64]) -> bool {
    one.iter().zip(other).fold(0, |bits, (one, other)| bits | one ^ other) == 0
}
