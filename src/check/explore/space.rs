//! The graph of states: what is known of it, and the successors of each state.

use std::ops::Range;

use rayon::prelude::*;

use super::batch::Batch;
use super::commuting::Commuting;
use super::expander::Expander;
use super::visited::Visited;
use crate::check::state::layout::Layout;
use crate::check::state::parts::JudgeState;
use crate::check::state::reduction::symmetry::representative::represent;
use crate::check::state::tables::{JUDGE, Tables};
use crate::check::state::truths::Truths;
use crate::check::state::world::{Channels, SearchWorld};

pub struct Space {
    pub tables: Tables,
    pub layout: Layout,
    commuting: Commuting,
    pub visited: Visited,
    /// The indices of the states at each depth.
    pub levels: Vec<Range<usize>>,
    /// By field, the largest value met.
    largest: Vec<u32>,
    /// The states before this one can be expanded with no move skipped.
    wholly_known: usize,
}

#[derive(PartialEq, Eq)]
pub enum Learnt {
    WithSameLayout,
    WithWiderLayout,
}

impl Space {
    pub fn new(mut tables: Tables, start: &[u32], most_states: usize) -> Space {
        let start = tables.canonical(start.to_vec());
        let layout = Layout::new(&start, &tables.links);
        let visited = Visited::new(layout.pack(&start), most_states);
        Space {
            commuting: Commuting::new(&tables, &layout),
            tables,
            layout,
            visited,
            levels: Vec::new(),
            largest: start,
            wholly_known: 0,
        }
    }

    pub fn expander(&self) -> Expander<'_> {
        Expander::new(&self.tables, &self.layout, &self.commuting)
    }

    pub fn state(&self, index: usize) -> Vec<u32> {
        self.layout.unpack(self.visited.state(index))
    }

    /// Teaches the tables all that they need to expand this state, but for images that they cannot know until they are verified.
    pub fn learn(&mut self, index: usize) -> Learnt {
        let (state, mut choices) = (self.state(index), Vec::new());
        let mut world = SearchWorld::learning(&mut self.tables, &state, Channels::Canonical);
        world.list_choices(&mut choices);
        if world.store.tables.hurries() {
            world.hurry(&mut choices);
        }
        for choice in choices {
            let (mut branch, mut branches) = (0, 1);
            while branch < branches {
                branches = branches.max(world.take(choice, branch));
                branch += 1;
                if world.store.tables.is_verified() {
                    represent(&mut world.store, |_| ());
                }
                for (field, value) in world.store.written.drain(..) {
                    self.largest[field] = self.largest[field].max(value);
                    world.store.state[field] = state[field];
                }
            }
        }
        if self.layout.admit(&self.largest) {
            return Learnt::WithSameLayout;
        }
        let wider = Layout::new(&self.largest, &self.tables.links);
        self.visited.repack(&self.layout, &wider);
        (self.commuting, self.layout) = (Commuting::new(&self.tables, &wider), wider);
        Learnt::WithWiderLayout
    }

    /// Teaches the tables the moves that the search skipped, in the states before `end`.
    pub fn learn_all(&mut self, end: usize) {
        for index in self.select(self.wholly_known.min(end)..end, |successors| successors.is_none()).collect::<Vec<_>>()
        {
            if self.expander().expand(self.visited.state(index), 0, &mut Batch::default()).is_none() {
                self.learn(index);
            }
        }
        self.wholly_known = self.wholly_known.max(end);
    }

    /// The states whose successors pass the test. They have none if the tables fall short.
    fn select(
        &self,
        states: Range<usize>,
        test: impl Fn(Option<&Batch>) -> bool + Send + Sync,
    ) -> impl ParallelIterator<Item = usize> {
        let tools = || (self.expander(), Batch::default());
        let selected = states.into_par_iter().with_min_len(512).map_init(tools, move |(expander, batch), index| {
            batch.clear();
            test(expander.expand(self.visited.state(index), 0, batch).map(|_| &*batch)).then_some(index)
        });
        selected.flatten_iter()
    }

    /// What the lesson's own properties make of a state. One that was never expanded may have no answer.
    pub fn truths(&self, index: usize) -> Truths {
        let get = |field| self.layout.get(self.visited.state(index), field);
        let truths = self.tables.truths.recall(&self.layout.links, get).unwrap_or_default();
        Truths { reached: truths.reached | self.judge_state(index).reached, ..truths }
    }

    pub fn judge_state(&self, index: usize) -> &JudgeState {
        self.tables.judge_states.value(self.layout.get(self.visited.state(index), JUDGE))
    }

    /// The states on a shortest way to this one, from the first. No state keeps its parent, to save
    /// memory, so each level is expanded again until one turns up.
    pub fn path_to(&mut self, goal: usize) -> Vec<usize> {
        let above = Vec::from_iter(self.levels.iter().take_while(|level| level.end <= goal).cloned());
        self.learn_all(above.last().map_or(0, |level| level.end));
        let mut path = vec![goal];
        for level in above.into_iter().rev() {
            let child = self.visited.state(path[path.len() - 1]);
            let has_child = |batch: &Batch| batch.words.chunks_exact(child.len()).any(|successor| successor == child);
            let parent = self.select(level, |successors| successors.is_some_and(has_child)).find_first(|_| true);
            path.push(parent.expect("a state has a parent on the level above"));
        }
        path.reverse();
        path
    }
}
