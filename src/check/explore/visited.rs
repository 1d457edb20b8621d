//! The states met so far, in the order met, with a flat hash table to find them by.
//!
//! Every thread adds to the one table. Each successor first claims a slot under a provisional number, and of equal
//! ones the earliest keeps it. Those that remain are then numbered in order. So the threads leave no trace in the numbers.

use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};

use rayon::prelude::*;

use super::batch::{Batch, are_equal, tag, with_width};
use super::commuting::Moves;
use super::slots::Slots;
use crate::check::state::layout::Layout;

/// A slot is fetched this many look-ups ahead, so that the waits for memory overlap.
const AHEAD: usize = 16;
const LEAST_SHARE: usize = 4096;

pub struct Visited {
    width: usize,
    words: Vec<u64>,
    slots: Slots,
    most: usize,
    /// Whether a new state was turned away.
    pub is_overfull: bool,
    /// Whether some move has led to a state no deeper than its own. If none has, there is no cycle.
    pub has_gone_back: bool,
}

/// Batches on their way in.
struct Claims<'a> {
    visited: &'a Visited,
    batches: &'a [Batch],
    numbers: Provisional,
    /// For each batch, how many slots it holds.
    held: Vec<AtomicUsize>,
    level_end: usize,
    has_gone_back: AtomicBool,
}

/// The numbers of successors before they are stored. Each batch has as many, so a number tells its batch at once.
#[derive(Clone, Copy)]
struct Provisional {
    first: usize,
    place_bits: u32,
}

impl Provisional {
    #[inline(always)]
    fn of(self, batch: usize, place: usize) -> usize {
        self.first + (batch << self.place_bits) + place
    }

    /// The batch, and the place in it.
    #[inline(always)]
    fn split(self, number: usize) -> (usize, usize) {
        ((number - self.first) >> self.place_bits, (number - self.first) & ((1 << self.place_bits) - 1))
    }
}

/// A slot that the state at this place in a batch has held, and may have lost since.
struct Claim {
    place: u32,
    slot: u32,
}

impl Visited {
    /// A number must fit in a slot, with those of a block's successors.
    pub const MOST: usize = 1 << 30;

    pub fn new(first: Vec<u64>, most: usize) -> Visited {
        let (width, slots) = (first.len(), Slots::new());
        let mut visited = Visited { width, words: first, slots, most, is_overfull: false, has_gone_back: false };
        visited.rehash(0);
        visited
    }

    pub fn len(&self) -> usize {
        self.words.len() / self.width
    }

    /// With the table at its emptiest, and room to look for cycles.
    pub fn bytes(&self) -> usize {
        self.len() * (8 * self.width + 16)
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
        self.rehash(0);
    }

    /// With room for so many more.
    fn rehash(&mut self, more: usize) {
        self.slots.reset(self.len() + more);
        self.words.par_chunks(LEAST_SHARE * self.width).enumerate().for_each(|(share, words)| {
            let tags: Vec<u32> = with_width!(self.width, |width| words.chunks_exact(width).map(tag).collect());
            for (place, tag) in self.prefetched(&tags) {
                self.slots.find_or_add(tag, share * LEAST_SHARE + place, |_| false);
            }
        });
    }

    /// Each with its place.
    #[inline(always)]
    fn prefetched<'a>(&'a self, tags: &'a [u32]) -> impl Iterator<Item = (usize, u32)> + 'a {
        tags.iter().take(AHEAD).for_each(|&tag| self.slots.prefetch(tag));
        tags.iter()
            .copied()
            .enumerate()
            .inspect(|&(place, _)| self.slots.prefetch(*tags.get(place + AHEAD).unwrap_or(&0)))
    }

    /// `tag` is the state's.
    pub fn find(&self, state: &[u64], tag: u32) -> Option<usize> {
        self.slots.find(tag, |index| self.state(index) == state)
    }

    /// Adds the new ones in order, and the moves that each may skip to `skips`. They follow from states before `level_end`.
    pub fn absorb(&mut self, batches: &[Batch], level_end: usize, skips: &mut Vec<Moves>) {
        let place_bits = batches.iter().map(Batch::len).max().unwrap_or(0).next_power_of_two().ilog2();
        let numbers = Provisional { first: self.len(), place_bits };
        if !self.slots.has_room_for(numbers.of(batches.len(), 0)) {
            self.rehash(batches.len() << place_bits);
        }
        let held = batches.iter().map(|_| 0.into()).collect();
        let claims = Claims { visited: self, batches, numbers, held, level_end, has_gone_back: false.into() };
        let claim = |batch| with_width!(self.width, |width| claims.claim_all(batch, width));
        let made: Vec<Vec<Claim>> = (0..batches.len()).into_par_iter().with_max_len(1).map(claim).collect();
        let Claims { held, has_gone_back, .. } = claims;
        self.has_gone_back |= has_gone_back.into_inner();
        self.store(batches, made, numbers, &Vec::from_iter(held.into_iter().map(AtomicUsize::into_inner)), skips);
    }

    /// Gives those that have kept their slots their numbers for good. `held` says how many each batch has.
    fn store(
        &mut self,
        batches: &[Batch],
        made: Vec<Vec<Claim>>,
        numbers: Provisional,
        held: &[usize],
        skips: &mut Vec<Moves>,
    ) {
        let firsts = held.iter().scan(self.len(), |total, count| Some(std::mem::replace(total, *total + count)));
        let (firsts, width) = (Vec::from_iter(firsts), self.width);
        let shares = (made, firsts, extended(&mut self.words, held, width), extended(skips, held, 1));
        shares.into_par_iter().enumerate().with_max_len(1).for_each(|(own, (made, first, words, skips))| {
            let is_kept = |claim: &&Claim| self.slots.number_at(claim.slot) == numbers.of(own, claim.place as usize);
            for (count, &Claim { place, slot }) in made.iter().filter(is_kept).enumerate() {
                let (batch, place) = (&batches[own], place as usize);
                self.slots.renumber(slot, first + count);
                with_width!(width, |width| words[count * width..][..width].copy_from_slice(batch.state(place, width)));
                skips[count] = batch.skips[place];
            }
        });
        self.is_overfull |= self.len() > self.most;
        self.words.truncate(self.most.saturating_mul(width));
    }
}

impl Claims<'_> {
    #[inline(always)]
    fn claim_all(&self, own: usize, width: usize) -> Vec<Claim> {
        let (batch, slots, mut made) =
            (&self.batches[own], &self.visited.slots, Vec::with_capacity(self.batches[own].len()));
        for (place, tag) in self.visited.prefetched(&batch.tags) {
            let (state, number) = (batch.state(place, width), self.numbers.of(own, place));
            match slots.find_or_add(tag, number, |other| are_equal(self.state(other, width), state)) {
                (_, Some(other)) if other < self.level_end => self.has_gone_back.store(true, Relaxed),
                (_, Some(other)) if other < number => {}
                (slot, later) => {
                    later.map(|later| self.held[self.numbers.split(later).0].fetch_sub(1, Relaxed));
                    made.push(Claim { place: place as u32, slot });
                }
            }
        }
        self.held[own].fetch_add(made.len(), Relaxed);
        made
    }

    #[inline(always)]
    fn state(&self, number: usize, width: usize) -> &[u64] {
        if number < self.numbers.first {
            return &self.visited.words[number * width..][..width];
        }
        let (batch, place) = self.numbers.split(number);
        self.batches[batch].state(place, width)
    }
}

/// Makes room at the end for so many items of that width, and returns each count's share of it.
fn extended<'a>(all: &'a mut Vec<u64>, counts: &[usize], width: usize) -> Vec<&'a mut [u64]> {
    let start = all.len();
    all.par_extend(rayon::iter::repeat_n(0, width * counts.iter().sum::<usize>()).with_min_len(LEAST_SHARE));
    let mut rest = &mut all[start..];
    counts.iter().filter_map(|count| rest.split_off_mut(..count * width)).collect()
}
