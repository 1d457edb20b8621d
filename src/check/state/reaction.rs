//! Calls a handler once for each state and stimulus, and keeps what it came to.

use std::ops::Range;

use super::reduction::symmetry::Call;
use super::tables::{Link, Tables};
use crate::lesson::Reduction;
use crate::model::machine::Stimulus;
use crate::model::{Bound, Effect, Pid, View};

/// The most ways in which the choices of one move can go.
pub const MOST_BRANCHES: u32 = 4096;

/// What one call of a handler came to.
#[derive(Clone, Debug, Default)]
pub struct Reaction {
    pub machine: u32,
    /// The body of a `tell` that this event sends.
    pub tell: u32,
    /// Its places in [`Tables::effects`].
    pub effects: Range<u32>,
    /// For a handler that makes choices, its outcomes' places in [`Tables::branches`]. The rest is then the first's.
    pub branches: Range<u32>,
    pub passes_bound: bool,
    /// For a receipt, whether the process is taken to ignore that message from now on.
    pub is_obsolete: bool,
}

impl Tables {
    pub fn learn_reaction(&mut self, process: Pid, machine: u32, stimulus: Stimulus<u32>) -> Reaction {
        if let Stimulus::Receive { from, message: Some(body), .. } = stimulus {
            return self.learn_receipt(self.link(from, process), machine, body);
        }
        let key = (process, machine, stimulus);
        self.reactions.get(&key).cloned().unwrap_or_else(|| {
            let reaction = self.react(process, machine, key.2.clone());
            self.note(Call::Handler(process, machine, key.2.clone()));
            self.reactions.insert(key, reaction.clone());
            reaction
        })
    }

    pub fn learn_receipt(&mut self, link: Link, machine: u32, body: u32) -> Reaction {
        let key = receipt_key(link, machine, body);
        self.receipts.get(&key).cloned().unwrap_or_else(|| {
            let mut reaction = self.react(link.to, machine, receipt(link, body));
            reaction.is_obsolete = self.reduction != Reduction::Off && reaction.does_nothing_to(machine);
            self.note(Call::Handler(link.to, machine, receipt(link, body)));
            self.receipts.insert(key, reaction.clone());
            reaction
        })
    }

    pub fn learn_forgery(&mut self, body: u32, value: usize) -> u32 {
        self.forgeries.get(&(body, value)).copied().unwrap_or_else(|| {
            let forged = self.interner.forge(body, &self.lies[value]);
            self.note(Call::Forgery(body, value));
            self.forgeries.insert((body, value), forged);
            forged
        })
    }

    fn note(&mut self, call: Call) {
        if let Some(unverified) = &mut self.unverified {
            unverified.push_back(call);
        }
    }

    /// Calls the handler, once for each way in which its choices can go.
    pub fn react(&mut self, process: Pid, machine: u32, stimulus: Stimulus<u32>) -> Reaction {
        let (first, mut picks) = (self.branches.len(), Vec::new());
        loop {
            let (start, mut counts) = (self.effects.len() as u32, Vec::new());
            let chooser = &mut |count| {
                counts.push(count);
                Some(picks.get(counts.len() - 1).copied().unwrap_or(0))
            };
            let (around, effects) = (self.setup.around(process), &mut self.effects);
            let (machine, tell) = self.interner.react(around, machine, stimulus.clone(), effects, chooser);
            let (effects, passes_bound) =
                (start..self.effects.len() as u32, self.passes_bound(process, machine, start));
            let reaction = Reaction { machine, tell, effects, branches: 0..0, passes_bound, is_obsolete: false };
            if counts.is_empty() {
                return reaction;
            }
            picks.resize(counts.len(), 0);
            self.branches.push((reaction, picks.clone()));
            // The last pick that can go up does, and those after it start again.
            let next = (0..picks.len()).rfind(|&place| picks[place] + 1 < counts[place]);
            let Some(place) = next.filter(|_| self.branches.len() - first <= MOST_BRANCHES as usize) else {
                return Reaction {
                    branches: first as u32..self.branches.len() as u32,
                    ..self.branches[first].0.clone()
                };
            };
            picks.truncate(place + 1);
            picks[place] += 1;
        }
    }

    /// Whether a handler that ended in this state, with the effects from `first_effect` on, took the count too far.
    fn passes_bound(&self, process: Pid, machine: u32, first_effect: u32) -> bool {
        let Some(bound) = self.bound else { return false };
        let given = self.effects[first_effect as usize..].iter().filter_map(|effect| match effect {
            Effect::Output(output) if output.kind.name == bound.name => Some(output.value.as_number()? as u64),
            _ => None,
        });
        let held = count_in(&self.interner.view(self.setup.around(process), machine), bound);
        given.chain(held).any(|count| count > bound.most)
    }
}

/// The body's number stands for its stamp too.
pub(super) fn receipt(link: Link, body: u32) -> Stimulus<u32> {
    Stimulus::Receive { from: link.from, stamp: 0, message: Some(body) }
}

#[derive(PartialEq, Eq, Hash)]
pub struct ReceiptKey {
    machine_and_body: u64,
    pub field: u32,
}

impl ReceiptKey {
    pub fn machine(&self) -> u32 {
        (self.machine_and_body >> 32) as u32
    }

    pub fn body(&self) -> u32 {
        self.machine_and_body as u32
    }
}

#[inline(always)]
pub fn receipt_key(link: Link, machine: u32, body: u32) -> ReceiptKey {
    ReceiptKey { machine_and_body: u64::from(machine) << 32 | u64::from(body), field: link.field }
}

pub(super) fn count_in(view: &View, bound: Bound) -> Option<u64> {
    view.variables.iter().find(|(name, _)| *name == bound.name)?.1.to_json().as_u64()
}
