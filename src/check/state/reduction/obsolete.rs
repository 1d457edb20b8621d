//! Finds out which messages are obsolete, for any algorithm or program.
//!
//! A search assumes that a process which ignores a message now will ignore it for ever. When it ends, it knows every change
//! that each process can go through, and so can test that. If an assumption fails, the search is made again without it.

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::check::state::reaction::{Reaction, receipt, receipt_key};
use crate::check::state::tables::{Link, Tables};
use crate::lesson::Reduction;

/// From each state of one process, those that are one step away.
type Steps = FxHashMap<u32, Vec<u32>>;

impl Tables {
    /// Withdraws each assumption that does not hold, and returns whether there was one.
    pub fn withdraw_wrong_assumptions(&mut self) -> bool {
        if self.reduction == Reduction::Off {
            return false;
        }
        let links: FxHashMap<u32, Link> = self.links.iter().map(|&link| (link.field, link)).collect();
        let assumed = self.receipts.iter().filter(|(_, reaction)| reaction.is_obsolete);
        let assumed =
            assumed.map(|(key, _)| ((links[&key.field], key.body()), key.machine())).sorted().into_group_map();
        let (steps, mut was_wrong) = (self.steps(&links), false);
        for ((link, body), machines) in assumed.into_iter().sorted() {
            let [forward, back] = &steps[link.to.slot()];
            let later = reachable(forward, machines.iter().copied()).into_iter().sorted();
            let heeding = later.filter(|&machine| !self.ignores(link, machine, body)).collect_vec();
            let wrong = reachable(back, heeding.into_iter());
            for machine in machines.into_iter().filter(|machine| wrong.contains(machine)) {
                self.receipts
                    .entry(receipt_key(link, machine, body))
                    .and_modify(|reaction| reaction.is_obsolete = false);
                was_wrong = true;
            }
        }
        was_wrong
    }

    /// By slot, forward and back.
    fn steps(&self, links: &FxHashMap<u32, Link>) -> Vec<[Steps; 2]> {
        let receipts = self.receipts.iter().map(|(key, reaction)| (links[&key.field].to, key.machine(), reaction));
        let others = self.reactions.iter().map(|(&(process, machine, _), reaction)| (process, machine, reaction));
        let mut steps = vec![[Steps::default(), Steps::default()]; self.processes];
        for (process, before, reaction) in receipts.chain(others) {
            let [forward, back] = &mut steps[process.slot()];
            let branches = reaction.branches.clone().map(|branch| &self.branches[branch as usize].0);
            for after in branches.chain([reaction]).map(|outcome| outcome.machine).filter(|&after| after != before) {
                forward.entry(before).or_default().push(after);
                back.entry(after).or_default().push(before);
            }
        }
        steps
    }

    /// The message may never reach it in that state, so what it then does is not kept as one of its steps.
    fn ignores(&mut self, link: Link, machine: u32, body: u32) -> bool {
        let known = self.receipts.get(&receipt_key(link, machine, body)).cloned();
        known.unwrap_or_else(|| self.react(link.to, machine, receipt(link, body))).does_nothing_to(machine)
    }
}

impl Reaction {
    pub fn does_nothing_to(&self, machine: u32) -> bool {
        self.machine == machine && self.effects.is_empty() && self.branches.is_empty()
    }
}

fn reachable(steps: &Steps, from: impl Iterator<Item = u32>) -> FxHashSet<u32> {
    let (mut open, mut seen) = (from.collect_vec(), FxHashSet::default());
    while let Some(machine) = open.pop() {
        if seen.insert(machine) {
            open.extend(steps.get(&machine).into_iter().flatten());
        }
    }
    seen
}
