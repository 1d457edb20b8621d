//! Finds out which processes differ only in their ids, for any algorithm or program.
//!
//! A search assumes that any two which start alike can be swapped. It knows no part of a state by its contents, so the
//! image of a part is whatever the images of the same events lead to. Each time that a process or the judge does something
//! new, its image is made to do the same. If they differ, the search is made again without that swap.

mod image;
pub mod representative;
mod verify;

use std::collections::VecDeque;
use std::hash::Hash;

use itertools::{Itertools, iproduct};
use rustc_hash::FxHashMap;

use crate::check::state::parts::Channel;
use crate::check::state::tables::{ENVIRONMENT, Field, JUDGE, TIMERS, Tables};
use crate::model::{Invocation, Output, Pid, PidSet, Swap};
pub use verify::Call;

/// Each pair is tried on every state, and the tables must hold the parts of all the states that are left out.
const MOST_PROCESSES: usize = 12;
/// For one task of one process.
const MOST_INVOCATIONS: u64 = 1024;

/// What one swap makes of each part of a state.
pub struct Symmetry {
    swap: Swap,
    /// Each field with the one whose image it gets, in the order in which states are compared.
    fields: Vec<(Field, Field)>,
    /// By field, the image of each number; the last list serves every channel. The image of 0 is 0.
    numbers: Vec<Vec<u32>>,
    /// By the places of [`Tables::inputs`].
    inputs: Vec<usize>,
    bodies: Pairs<u32>,
    invocations: Pairs<(Pid, Invocation)>,
    outputs: Pairs<(Pid, Output)>,
    tests: usize,
    is_refuted: bool,
}

/// Things that are each other's images.
struct Pairs<T>(FxHashMap<T, T>);

impl<T: Clone + Eq + Hash> Pairs<T> {
    fn new() -> Pairs<T> {
        Pairs(FxHashMap::default())
    }

    /// Returns whether neither had another image.
    fn try_add(&mut self, one: T, other: T) -> bool {
        *self.0.entry(one.clone()).or_insert_with(|| other.clone()) == other
            && *self.0.entry(other).or_insert_with(|| one.clone()) == one
    }

    fn image(&self, one: &T) -> Option<T> {
        self.0.get(one).cloned()
    }
}

impl Tables {
    /// Assumes each swap that leaves the start as it is.
    pub fn assume_symmetries(&mut self, start: &[u32]) {
        if !self.is_small_enough_to_swap() {
            return;
        }
        let pairs = self.setup.roster.by_id().iter().array_combinations().collect_vec();
        self.symmetries = pairs.into_iter().filter_map(|[a, b]| Symmetry::of_start(self, Swap(a, b), start)).collect();
        (self.unverified, self.judge_states.journal) = (Some(VecDeque::new()), Some(VecDeque::new()));
        self.withdraw_refuted_symmetries();
    }

    fn is_small_enough_to_swap(&self) -> bool {
        self.processes <= MOST_PROCESSES
            && self.inputs.iter().all(|input| input.times.saturating_mul(input.ways.into()) <= MOST_INVOCATIONS)
    }

    /// The groups of processes that can take each other's places.
    pub fn interchangeable(&self) -> Vec<PidSet> {
        let swaps = || self.symmetries.iter().map(|symmetry| symmetry.swap);
        let group = |process| swaps().map(|swap| swap.of(process)).chain([process]).collect::<PidSet>();
        self.setup.roster.by_id().iter().map(group).filter(|group| group.len() > 1).unique().collect()
    }

    pub fn has_refuted_symmetry(&self) -> bool {
        self.symmetries.iter().any(|symmetry| symmetry.is_refuted)
    }

    pub fn withdraw_refuted_symmetries(&mut self) {
        let mut kept = std::mem::take(&mut self.symmetries);
        kept.retain(|symmetry| !symmetry.is_refuted);
        let moved = kept.iter().flat_map(|symmetry| [symmetry.swap.0, symmetry.swap.1]).collect_vec();
        kept.iter_mut().for_each(|symmetry| symmetry.fields = self.fields_under(symmetry.swap, &moved));
        if kept.is_empty() {
            (self.unverified, self.judge_states.journal) = (None, None);
        }
        self.symmetries = kept;
    }

    /// What belongs to one process comes first. Swaps that make a state less then sort the processes, whatever their order was.
    fn fields_under(&self, swap: Swap, moved: &[Pid]) -> Vec<(Field, Field)> {
        let (moved, fixed): (Vec<Pid>, Vec<Pid>) =
            self.setup.roster.by_id().iter().partition(|one| moved.contains(one));
        let machine = |process| (self.machine_field(process), self.machine_field(swap.of(process)));
        let channels = self.links.iter().map(|&link| (link.field as Field, self.link_under(swap, link).field as Field));
        let shared = [TIMERS, ENVIRONMENT, JUDGE].map(|field| (field, field));
        moved.into_iter().map(machine).chain(channels).chain(fixed.into_iter().map(machine)).chain(shared).collect()
    }
}

impl Symmetry {
    fn of_start(tables: &Tables, swap: Swap, start: &[u32]) -> Option<Symmetry> {
        let input_image = |place: usize| {
            let one = &tables.inputs[place];
            tables.inputs.iter().position(|other| {
                (other.process, other.times, other.ways) == (swap.of(one.process), one.times, one.ways)
                    && other.quota == one.quota
            })
        };
        let mut symmetry = Symmetry {
            swap,
            fields: Vec::new(),
            numbers: vec![vec![0]; tables.first_channel_field() + 1],
            inputs: (0..tables.inputs.len()).map(input_image).collect::<Option<_>>()?,
            bodies: Pairs::new(),
            invocations: Pairs::new(),
            outputs: Pairs::new(),
            tests: 0,
            is_refuted: false,
        };
        let is_start_kept = symmetry.pair_invocations(tables)
            && symmetry.pair_messages(tables, start)
            && symmetry.judges_agree(tables, 0, 0)
            && symmetry.environment_image(tables.environments.value(0)) == *tables.environments.value(0)
            && symmetry.timers_image(tables.timers.value(start[TIMERS])) == *tables.timers.value(start[TIMERS]);
        is_start_kept.then_some(symmetry)
    }

    fn pair_invocations(&mut self, tables: &Tables) -> bool {
        let invoke = |place: usize, serial, way| (tables.inputs[place].process, tables.invocation(place, serial, way));
        let given = tables.inputs.iter().zip(&self.inputs).enumerate().flat_map(|(place, (input, &image))| {
            iproduct!(1..=input.times, 0..input.ways)
                .map(move |(n, way)| (invoke(place, n, way), invoke(image, n, way)))
        });
        let closings = iproduct!(tables.setup.roster.iter(), tables.setup.spec.problem.closing().map(Invocation::bare));
        let closings =
            closings.map(|(process, closing)| ((process, closing.clone()), (self.swap.of(process), closing)));
        given.chain(closings).all(|(one, other)| self.invocations.try_add(one, other))
    }

    fn pair_messages(&mut self, tables: &Tables, start: &[u32]) -> bool {
        tables.links.iter().all(|&link| {
            let [Channel(one), Channel(other)] = [link, tables.link_under(self.swap, link)]
                .map(|link| tables.channels.value(start[link.field as usize]));
            one.len() == other.len() && one.iter().zip(other).all(|(a, b)| self.pair_bodies(tables, a.body, b.body))
        })
    }

    /// Their kinds and claims are all that the search itself reads.
    fn pair_bodies(&mut self, tables: &Tables, one: u32, other: u32) -> bool {
        let outside = |body| (tables.interner.kind(body), tables.interner.claim(body));
        outside(one) == outside(other) && self.bodies.try_add(one, other)
    }

    pub fn bytes(&self) -> usize {
        8 * self.numbers.iter().map(Vec::len).sum::<usize>() + 32 * self.bodies.0.len()
    }
}
