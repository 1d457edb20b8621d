//! Where a handler's choices come from: the picks that were queued for its process, and then the seed.

use std::collections::{BTreeMap, VecDeque};

use super::Setup;
use super::random::SeededRng;
use crate::model::Pid;

#[derive(Clone, Debug)]
pub struct Choices {
    queued: BTreeMap<Pid, VecDeque<usize>>,
    /// Who first drew from the seed, and among how many items.
    pub first_draw: Option<(Pid, usize)>,
}

impl Choices {
    pub fn new(setup: &Setup) -> Choices {
        let given = setup.roster.iter().zip(&setup.initial_states).filter(|(_, state)| !state.choices.is_empty());
        let queued = given.map(|(process, state)| (process, state.choices.iter().copied().collect()));
        Choices { queued: queued.collect(), first_draw: None }
    }

    pub fn queue(&mut self, process: Pid, pick: usize) {
        self.queued.entry(process).or_default().push_back(pick);
    }

    /// A process with a pick that it has not used.
    pub fn waiting(&self) -> Option<Pid> {
        self.queued.iter().find(|(_, picks)| !picks.is_empty()).map(|(process, _)| *process)
    }

    /// `None` if the pick that was queued is not below `count`.
    pub fn next(&mut self, process: Pid, count: usize, rng: &mut SeededRng) -> Option<usize> {
        let pick = self.queued.get_mut(&process).and_then(VecDeque::pop_front).unwrap_or_else(|| {
            self.first_draw.get_or_insert((process, count));
            rng.below(count as u64) as usize
        });
        (pick < count).then_some(pick)
    }
}
