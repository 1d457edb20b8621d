//! Breadth-first search. The threads expand a block of states together, and then store its successors together.
//! States are numbered as one thread would number them.

use std::ops::{ControlFlow, Range, RangeInclusive};
use std::sync::{Mutex, MutexGuard};

use rayon::prelude::*;

use super::batch::Batch;
use super::cache::DeliveryCache;
use super::commuting::Moves;
use super::space::{Learnt, Space};
use crate::check::state::choice::Soundness;
use crate::check::{Cutoff, Progress, Watcher};

const MOST_BLOCK: usize = 16_384;
/// States that are wide, or have many successors, come in smaller blocks.
const BLOCK_WORDS: usize = 1 << 19;
/// A block has up to 32 chunks, for the threads to share.
const CHUNK: RangeInclusive<usize> = 16..=MOST_BLOCK / 32;

/// The first state of each bad kind.
#[derive(Clone, Copy, Debug, Default)]
pub struct FirstBad {
    pub broken: Option<usize>,
    pub stuck: Option<usize>,
}

impl FirstBad {
    #[inline]
    fn note(&mut self, index: usize, standing: Soundness) {
        let first = match standing {
            Soundness::Sound => return,
            Soundness::Broken => &mut self.broken,
            Soundness::Stuck => &mut self.stuck,
        };
        *first = Some(first.map_or(index, |first| first.min(index)));
    }
}

struct Expansion {
    batch: Batch,
    unsound: Vec<(usize, Soundness)>,
    /// The states that need something not yet in the tables, each with the place of its successors in the batch.
    novel: Vec<(usize, usize)>,
}

pub struct Explorer<'a> {
    pub space: &'a mut Space,
    pub first_bad: FirstBad,
    most_bytes: usize,
    watcher: Watcher<'a>,
    level: Range<usize>,
    /// The moves that each state of this level may skip, and each of the next.
    skips: [Vec<Moves>; 2],
    spares: Mutex<Spares>,
}

/// A thread borrows one of each to expand a chunk. Memory that is given back to the system would hold up every thread.
#[derive(Default)]
struct Spares {
    caches: Vec<DeliveryCache>,
    batches: Vec<Batch>,
}

fn lock(spares: &Mutex<Spares>) -> MutexGuard<'_, Spares> {
    spares.lock().expect("no thread has panicked")
}

impl<'a> Explorer<'a> {
    pub fn new(space: &'a mut Space, most_bytes: usize, watcher: Watcher<'a>) -> Explorer<'a> {
        let (first_bad, skips) = (FirstBad::default(), [Vec::new(), vec![0]]);
        Explorer { space, first_bad, most_bytes, watcher, level: 0..0, skips, spares: Mutex::default() }
    }

    /// Goes on to the end, or to the first broken state or refuted symmetry. Being stuck ranks below those.
    pub fn explore(&mut self) -> Result<(), Cutoff> {
        let mut size = 1;
        // The tables may have learnt before it began.
        self.verify()?;
        while self.level.end < self.space.visited.len() && !self.space.tables.has_refuted_symmetry() {
            self.level = self.level.end..self.space.visited.len();
            self.space.levels.push(self.level.clone());
            self.skips.swap(0, 1);
            self.skips[1].clear();
            let mut start = self.level.start;
            while start < self.level.end {
                let block = start..self.level.end.min(start + size);
                let batches = self.expand(block.clone())?;
                if self.first_bad.broken.is_some() || self.space.tables.has_refuted_symmetry() {
                    return Ok(());
                }
                if let Some(batches) = batches {
                    self.space.visited.absorb(&batches, self.level.end, &mut self.skips[1]);
                    let words = batches.iter().map(|batch| batch.words.len()).sum::<usize>() / block.len();
                    (start, size) = (block.end, (BLOCK_WORDS / words.max(1)).clamp(1, MOST_BLOCK.min(4 * size)));
                    lock(&self.spares).batches = batches;
                }
                self.check_limits()?;
            }
        }
        Ok(())
    }

    fn check_limits(&mut self) -> Result<(), Cutoff> {
        let visited = &self.space.visited;
        let progress = Progress { states: visited.len(), depth: self.space.levels.len().saturating_sub(1) };
        match (self.watcher)(progress) {
            ControlFlow::Break(()) => Err(Cutoff::Interrupted),
            _ if visited.is_overfull => Err(Cutoff::States),
            _ if visited.bytes() + self.space.tables.bytes() > self.most_bytes => Err(Cutoff::Memory),
            _ => Ok(()),
        }
    }

    /// Tests the symmetries against what the tables have learnt, within the limits.
    fn verify(&mut self) -> Result<(), Cutoff> {
        self.check_limits()?;
        while !self.space.tables.is_verified() && !self.space.tables.has_refuted_symmetry() {
            self.space.tables.verify_some(self.space.visited.len());
            self.check_limits()?;
        }
        Ok(())
    }

    /// The successors in order. `None` if the layout or a symmetry has given way, so that the block must be expanded again.
    fn expand(&mut self, block: Range<usize>) -> Result<Option<Vec<Batch>>, Cutoff> {
        let (space, spares, skips) =
            (&*self.space, &self.spares, &self.skips[0][block.start - self.level.start..][..block.len()]);
        let size = (block.len() * CHUNK.end() / MOST_BLOCK).max(*CHUNK.start());
        let expand = |(chunk, skips)| expand_chunk(space, spares, block.start + chunk * size, skips);
        let expansions: Vec<Expansion> = skips.par_chunks(size).enumerate().with_max_len(1).map(expand).collect();
        let unsound = expansions.iter().flat_map(|expansion| &expansion.unsound);
        let mut first_bad = self.first_bad;
        unsound.for_each(|&(index, standing)| first_bad.note(index, standing));
        let mut batches = Vec::new();
        for expansion in expansions {
            let Some(batch) = self.complete(expansion, &mut first_bad)? else {
                // Both speak of the old layout.
                lock(&self.spares).caches.clear();
                self.skips.iter_mut().for_each(|skips| skips.fill(0));
                return Ok(None);
            };
            batches.push(batch);
        }
        self.first_bad = first_bad;
        Ok(Some(batches))
    }

    /// Puts in the successors of the novel states: one at a time, as each may teach the tables what the next lacks.
    fn complete(
        &mut self,
        Expansion { batch, novel, .. }: Expansion,
        first_bad: &mut FirstBad,
    ) -> Result<Option<Batch>, Cutoff> {
        if novel.is_empty() {
            return Ok(Some(batch));
        }
        let (width, mut copied, mut novel) = (self.space.layout.words, 0, &novel[..]);
        let mut whole = Batch::with_room(2 * batch.len(), width);
        loop {
            let mut expander = self.space.expander();
            while let Some((&(index, place), rest)) = novel.split_first() {
                whole.copy_from(&batch, std::mem::replace(&mut copied, place)..place, width);
                let skipped = self.skips[0][index - self.level.start];
                let Some(standing) = expander.expand(self.space.visited.state(index), skipped, &mut whole) else {
                    break;
                };
                first_bad.note(index, standing);
                novel = rest;
            }
            // A state after a broken one cannot matter, and a program that fails is slow to ask.
            let matters = |&&(index, _): &&(usize, usize)| first_bad.broken.is_none_or(|broken| index < broken);
            let Some(&(index, _)) = novel.first().filter(matters) else { break };
            let learnt = self.space.learn(index);
            self.verify().inspect_err(|_| self.first_bad = *first_bad)?;
            if learnt == Learnt::WithWiderLayout || self.space.tables.has_refuted_symmetry() {
                return Ok(None);
            }
        }
        whole.copy_from(&batch, copied..batch.len(), width);
        Ok(Some(whole))
    }
}

/// Of the states from `first` on, one for each of `skips`.
fn expand_chunk(space: &Space, spares: &Mutex<Spares>, first: usize, skips: &[Moves]) -> Expansion {
    let (width, borrowed) = (space.layout.words, lock(spares).caches.pop());
    let mut batch = lock(spares).batches.pop().unwrap_or_else(|| Batch::with_room(3 * skips.len(), width));
    batch.clear();
    let mut cache = borrowed
        .or_else(|| (skips.len() > *CHUNK.start() * 8).then(|| DeliveryCache::new(&space.tables, &space.layout))?);
    let mut expander = space.expander();
    expander.cache = cache.as_mut();
    let mut expansion = Expansion { batch, unsound: Vec::new(), novel: Vec::new() };
    let states = space.visited.states(first..first + skips.len()).chunks_exact(width);
    for ((index, state), &skipped) in (first..).zip(states).zip(skips) {
        match expander.expand(state, skipped, &mut expansion.batch) {
            Some(Soundness::Sound) => {}
            Some(standing) => expansion.unsound.push((index, standing)),
            None => expansion.novel.push((index, expansion.batch.len())),
        }
    }
    lock(spares).caches.extend(cache);
    expansion
}
