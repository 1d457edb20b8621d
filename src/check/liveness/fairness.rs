//! Starvation: a cycle that owes something, though every message arrives or is omitted, and every timer fires.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use itertools::Itertools;

use super::components::Debt;
use crate::check::explore::batch::tag;
use crate::check::explore::space::Space;
use crate::check::state::choice::{Choice, Injection, for_each_branch};
use crate::check::state::store::Learning;
use crate::check::state::tables::Link;
use crate::check::state::world::{Channels, SearchWorld};
use crate::check::{Cutoff, Watcher};
use crate::engine::untimed::World;
use crate::expression::Bits;
use crate::model::{Pid, Timer, Urgency};

/// Something that a fair run does not put off for ever.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Duty {
    /// The oldest message or, where one may overtake another, any with this body.
    Deliver(Link, Option<u32>),
    /// It counts while the timer runs, even if the timer is not yet due.
    Fire(Pid, Timer),
    /// To leave, or to start.
    Act(Pid),
    Round,
}

/// A state of a component, with its moves that stay inside and the duties that each meets.
struct Node {
    duties: BTreeSet<Duty>,
    edges: Vec<(usize, Vec<Duty>)>,
}

type Graph = BTreeMap<usize, Node>;

impl Space {
    /// The fair cycle that can be entered soonest, as states from a start that owes something and back to it.
    pub fn starving_cycle(&mut self, watcher: Watcher) -> Result<Option<Vec<usize>>, Cutoff> {
        let finally = (0..Bits::BITS).map(|place| 1 << place).filter(|bit| self.tables.truths.finally() & bit != 0);
        let debts = [Debt::Problem].into_iter().chain(finally.map(Debt::Finally)).collect_vec();
        debts.into_iter().find_map(|debt| self.cycle_owing(debt, watcher).transpose()).transpose()
    }

    fn cycle_owing(&mut self, debt: Debt, watcher: Watcher) -> Result<Option<Vec<usize>>, Cutoff> {
        if !(0..self.visited.len()).any(|index| self.is_owed(index, debt)) {
            return Ok(None);
        }
        self.learn_all(self.visited.len());
        let components = self.cyclic_components(debt, watcher)?.into_iter();
        let entry = |members: Vec<usize>| Some((*members.iter().find(|&&member| self.is_owed(member, debt))?, members));
        let candidates = components.filter_map(entry).sorted().collect_vec();
        Ok(candidates.into_iter().find_map(|(start, members)| {
            let graph = members.iter().map(|&member| (member, self.node(member, &members))).collect();
            fair_tour(&graph, start)
        }))
    }

    fn node(&mut self, index: usize, members: &[usize]) -> Node {
        let (state, mut choices) = (self.state(index), Vec::new());
        let mut world = SearchWorld::learning(&mut self.tables, &state, Channels::Canonical);
        world.list_choices(&mut choices);
        let running = world.timers().iter().map(|&(process, timer, _)| Duty::Fire(process, timer));
        let duties = choices.iter().filter_map(|&choice| duty_of(&world, choice)).chain(running).collect();
        if world.store.tables.hurries() {
            world.hurry(&mut choices);
        }
        let (met, mut edges) = (choices.iter().map(|&choice| duty_of(&world, choice)).collect_vec(), Vec::new());
        for (choice, duty) in choices.into_iter().zip(met) {
            for_each_branch(&mut self.tables, &state, choice, Channels::Canonical, |_, next| {
                let restarted = next.timers_set.iter().map(|&(process, timer)| Duty::Fire(process, timer));
                let words = self.layout.pack(&next.state);
                let target =
                    self.visited.find(&words, tag(&words)).filter(|target| members.binary_search(target).is_ok());
                edges.extend(target.map(|target| (target, restarted.chain(duty).collect())));
            });
        }
        Node { duties, edges }
    }
}

fn duty_of(world: &SearchWorld<Learning>, choice: Choice) -> Option<Duty> {
    match choice {
        // A traitor may hold a message back for as long as it likes, and an omitter may omit for ever.
        Choice::Deliver(position) | Choice::Fault(Injection::Miss(_, position)) => {
            world.health().strategy(position.link.from).is_none().then_some(Duty::Deliver(
                position.link,
                world.store.tables.allows_overtaking.then_some(world.item(position).body),
            ))
        }
        Choice::Timeout(timer) => world.timers().get(timer).map(|&(process, timer, _)| Duty::Fire(process, timer)),
        Choice::Release(process) => Some(Duty::Act(process)),
        Choice::Input(process, place, _) => {
            (world.store.tables.inputs[place as usize].task.urgency() >= Urgency::Owed).then_some(Duty::Act(process))
        }
        Choice::Round => Some(Duty::Round),
        Choice::Fault(_) => None,
    }
}

/// Goes round until each duty of the start has been met or has lapsed. `None` if one never is.
fn fair_tour(graph: &Graph, start: usize) -> Option<Vec<usize>> {
    let (mut tour, mut owed) = (vec![start], graph[&start].duties.clone());
    while let Some(&duty) = owed.first() {
        let ends_it = |target: usize, met: &[Duty]| met.contains(&duty) || !graph[&target].duties.contains(&duty);
        for (state, met) in way(graph, tour[tour.len() - 1], ends_it)? {
            owed.retain(|duty| !met.contains(duty) && graph[state].duties.contains(duty));
            tour.push(*state);
        }
    }
    if tour.len() == 1 || tour.last() != Some(&start) {
        let home = way(graph, tour[tour.len() - 1], |target, _| target == start)?;
        tour.extend(home.into_iter().map(|(state, _)| state));
    }
    Some(tour)
}

/// The shortest series of edges that ends with a wanted one.
fn way(graph: &Graph, from: usize, is_wanted: impl Fn(usize, &[Duty]) -> bool) -> Option<Vec<&(usize, Vec<Duty>)>> {
    let (mut frontier, mut arrivals) = (VecDeque::from([from]), BTreeMap::from([(from, None)]));
    while let Some(state) = frontier.pop_front() {
        for edge in &graph[&state].edges {
            if is_wanted(edge.0, &edge.1) {
                let back = std::iter::successors(Some((state, edge)), |(state, _)| arrivals[state]);
                return Some(back.map(|(_, edge)| edge).collect_vec().into_iter().rev().collect());
            }
            arrivals.entry(edge.0).or_insert_with(|| {
                frontier.push_back(edge.0);
                Some((state, edge))
            });
        }
    }
    None
}
