//! The graph of states: what is known of it, and the successors of each state.

use std::ops::Range;

use super::expander::Expander;
use super::visited::{Batch, Visited};
use crate::check::state::layout::Layout;
use crate::check::state::parts::JudgeState;
use crate::check::state::tables::{JUDGE, Tables};
use crate::check::state::truths::Truths;
use crate::check::state::world::{Channels, SearchWorld};

pub struct Space {
    pub tables: Tables,
    pub layout: Layout,
    pub visited: Visited,
    /// The indices of the states at each depth.
    pub levels: Vec<Range<usize>>,
    /// By field, the largest value met.
    largest: Vec<u32>,
}

impl Space {
    pub fn new(mut tables: Tables, start: &[u32], most_states: usize) -> Space {
        let start = tables.canonical(start.to_vec());
        let layout = Layout::new(&start, &tables.links);
        let visited = Visited::new(layout.pack(&start), most_states);
        Space { tables, layout, visited, levels: Vec::new(), largest: start }
    }

    pub fn expander(&self) -> Expander<'_> {
        Expander::new(&self.tables, &self.layout)
    }

    pub fn state(&self, index: usize) -> Vec<u32> {
        self.layout.unpack(self.visited.state(index))
    }

    /// Teaches the tables all that they need to expand this state.
    pub fn learn(&mut self, index: usize) {
        let (state, mut choices) = (self.state(index), Vec::new());
        let mut world = SearchWorld::learning(&mut self.tables, &state, Channels::Canonical);
        world.list_choices(&mut choices);
        for choice in choices {
            let (mut branch, mut branches) = (0, 1);
            while branch < branches {
                branches = branches.max(world.take(choice, branch));
                branch += 1;
                for (field, value) in world.store.written.drain(..) {
                    self.largest[field] = self.largest[field].max(value);
                    world.store.state[field] = state[field];
                }
            }
        }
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

    /// Returns whether the layout has room for all that has been learnt.
    pub fn admit(&mut self) -> bool {
        self.layout.admit(&self.largest)
    }

    pub fn widen(&mut self) {
        let wider = Layout::new(&self.largest, &self.tables.links);
        self.visited.repack(&self.layout, &wider);
        self.layout = wider;
    }

    /// The states on a shortest way to this one, from the first. No state keeps its parent, to save
    /// memory, so each level is expanded again until one turns up.
    pub fn path_to(&self, goal: usize) -> Vec<usize> {
        let (mut path, mut expander, mut batch) = (vec![goal], self.expander(), Batch::default());
        for level in self.levels.iter().rev().skip_while(|level| level.end > goal) {
            let child = self.visited.state(path[path.len() - 1]);
            let parent = level.clone().find(|&index| {
                batch.clear();
                expander.expand(self.visited.state(index), &mut batch);
                batch.words.chunks_exact(child.len()).any(|successor| successor == child)
            });
            path.push(parent.expect("a state has a parent on the level above"));
        }
        path.reverse();
        path
    }
}
