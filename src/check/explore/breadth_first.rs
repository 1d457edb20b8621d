//! Breadth-first search. Threads expand one block of states while the block before is being stored,
//! and states are numbered in an order that does not depend on the threads.

use std::ops::{ControlFlow, Range};
use std::sync::Mutex;

use rayon::prelude::*;

use super::cache::DeliveryCache;
use super::expander::Expander;
use super::space::Space;
use super::visited::Batch;
use crate::check::state::choice::Soundness;
use crate::check::{Cutoff, Progress, Watcher};

const BLOCK: usize = 8192;
const CHUNK: usize = 512;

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

#[derive(Default)]
struct Expansion {
    batch: Batch,
    unsound: Vec<(usize, Soundness)>,
    /// Those that need something not yet in the tables.
    novel: Vec<usize>,
}

pub struct Explorer<'a> {
    pub space: &'a mut Space,
    pub first_bad: FirstBad,
    most_bytes: usize,
    watcher: Watcher<'a>,
    /// Successors not yet stored.
    waiting: Vec<Batch>,
    level_end: usize,
    /// Each thread borrows one while it expands a chunk.
    cache: Mutex<Vec<DeliveryCache>>,
}

impl<'a> Explorer<'a> {
    pub fn new(space: &'a mut Space, most_bytes: usize, watcher: Watcher<'a>) -> Explorer<'a> {
        Explorer {
            space,
            first_bad: FirstBad::default(),
            most_bytes,
            watcher,
            waiting: Vec::new(),
            level_end: 0,
            cache: Mutex::default(),
        }
    }

    /// Goes on to the end, or to the first broken state. Being stuck ranks below that.
    pub fn explore(&mut self) -> Result<(), Cutoff> {
        while self.level_end < self.space.visited.len() {
            let level = self.level_end..self.space.visited.len();
            self.level_end = level.end;
            self.space.levels.push(level.clone());
            // Wide states come in smaller blocks, so that their successors take little room.
            let block = (BLOCK >> (2 * self.space.layout.words.div_ceil(4).ilog2()).min(BLOCK.ilog2())).max(1);
            for start in level.clone().step_by(block) {
                self.expand(start..level.end.min(start + block))?;
                if self.first_bad.broken.is_some() {
                    return Ok(());
                }
            }
            self.store_waiting();
            self.check_limits()?;
        }
        Ok(())
    }

    fn check_limits(&mut self) -> Result<(), Cutoff> {
        let visited = &self.space.visited;
        let progress = Progress { states: visited.len(), depth: self.space.levels.len() - 1 };
        match (self.watcher)(progress) {
            ControlFlow::Break(()) => Err(Cutoff::Interrupted),
            _ if visited.is_overfull => Err(Cutoff::States),
            _ if visited.bytes() + self.space.tables.bytes() > self.most_bytes => Err(Cutoff::Memory),
            _ => Ok(()),
        }
    }

    fn expand(&mut self, block: Range<usize>) -> Result<(), Cutoff> {
        let Space { tables, layout, visited, .. } = &mut *self.space;
        let states = visited.states(block.clone()).to_vec();
        let chunks = states.par_chunks(CHUNK * layout.words).enumerate().with_max_len(1);
        let (waiting, level_end) = (std::mem::take(&mut self.waiting), self.level_end);
        let spare = || self.cache.lock().expect("no thread has panicked");
        let expand_chunk = |(chunk, states): (usize, &[u64])| {
            let borrowed = spare().pop();
            let mut cache = borrowed
                .or_else(|| (states.len() == CHUNK * layout.words).then(|| DeliveryCache::new(tables, layout))?);
            let mut expander = Expander::new(tables, layout);
            expander.cache = cache.as_mut();
            let expansion = expand_all(expander, block.start + chunk * CHUNK, states.chunks_exact(layout.words));
            spare().extend(cache);
            expansion
        };
        let ((), expansions): ((), Vec<Expansion>) = rayon::join(
            || waiting.iter().for_each(|batch| visited.absorb(batch, level_end)),
            || chunks.map(expand_chunk).collect(),
        );
        let mut novel = Vec::new();
        for expansion in expansions {
            expansion.unsound.into_iter().for_each(|(index, standing)| self.first_bad.note(index, standing));
            novel.extend(expansion.novel);
            self.waiting.push(expansion.batch);
        }
        self.expand_novel(&novel)?;
        if self.first_bad.broken.is_some() { Ok(()) } else { self.check_limits() }
    }

    /// One at a time, as each may teach the tables what the next lacks.
    fn expand_novel(&mut self, mut novel: &[usize]) -> Result<(), Cutoff> {
        let mut batch = Batch::default();
        while !novel.is_empty() {
            let mut expander = self.space.expander();
            while let Some((&index, rest)) = novel.split_first()
                && let Some(standing) = expander.expand(self.space.visited.state(index), &mut batch)
            {
                self.first_bad.note(index, standing);
                novel = rest;
            }
            // A state after a broken one cannot matter, and a program that fails is slow to ask.
            let Some(&index) =
                novel.first().filter(|&&index| self.first_bad.broken.is_none_or(|broken| index < broken))
            else {
                break;
            };
            self.space.learn(index);
            if !self.space.admit() {
                self.waiting.push(std::mem::take(&mut batch));
                self.store_waiting();
                self.space.widen();
                self.cache = Mutex::default();
            }
            self.check_limits()?;
        }
        self.waiting.push(batch);
        Ok(())
    }

    fn store_waiting(&mut self) {
        self.waiting.drain(..).for_each(|batch| self.space.visited.absorb(&batch, self.level_end));
    }
}

fn expand_all<'a>(mut expander: Expander, first: usize, states: impl Iterator<Item = &'a [u64]>) -> Expansion {
    let batch = Batch { words: Vec::with_capacity(16 * CHUNK), tags: Vec::with_capacity(8 * CHUNK) };
    let mut expansion = Expansion { batch, ..Expansion::default() };
    for (index, state) in (first..).zip(states) {
        match expander.expand(state, &mut expansion.batch) {
            Some(Soundness::Sound) => {}
            Some(standing) => expansion.unsound.push((index, standing)),
            None => expansion.novel.push(index),
        }
    }
    expansion
}
