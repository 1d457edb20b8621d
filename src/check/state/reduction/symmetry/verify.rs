//! Tests that the image of each new event has the image of its outcome.

use std::collections::VecDeque;

use itertools::Itertools;

use super::Symmetry;
use crate::check::state::parts::JudgeChange;
use crate::check::state::reaction::Reaction;
use crate::check::state::tables::{JUDGE, Tables};
use crate::model::machine::Stimulus;
use crate::model::{Effect, Fact, Pid};

/// A process that remembers an order of k others has k! images. So the swaps are given up after so many tests, and so many more
/// for each state: they would cost more than they save.
const MOST_TESTS: usize = 1 << 21;
const MOST_TESTS_PER_STATE: usize = 16;
/// Between two looks at the search's limits.
const EVENTS_AT_ONCE: usize = 64;

/// Something that the tables have had the algorithm work out.
pub enum Call {
    Handler(Pid, u32, Stimulus<u32>),
    /// A body, and the number of a traitor's value.
    Forgery(u32, usize),
}

impl Tables {
    pub fn is_verified(&self) -> bool {
        self.unverified.as_ref().is_none_or(VecDeque::is_empty)
            && self.judge_states.journal.as_ref().is_none_or(VecDeque::is_empty)
    }

    /// The images are new events too, so all is verified only once every order of the swaps is covered.
    /// The judge's come last, as they need the images of the outputs.
    pub fn verify_some(&mut self, states: usize) {
        let mut symmetries = std::mem::take(&mut self.symmetries);
        for _ in 0..EVENTS_AT_ONCE {
            if let Some(call) = self.unverified.as_mut().and_then(VecDeque::pop_front) {
                self.test_each(&mut symmetries, |symmetry, tables| symmetry.verify_call(tables, &call));
            } else if let Some((judge, change)) = self.judge_states.journal.as_mut().and_then(VecDeque::pop_front) {
                self.test_each(&mut symmetries, |symmetry, tables| symmetry.verify_judge(tables, judge, &change));
            }
        }
        if symmetries.iter().map(|symmetry| symmetry.tests).sum::<usize>() > MOST_TESTS + MOST_TESTS_PER_STATE * states
        {
            symmetries.iter_mut().for_each(|symmetry| symmetry.is_refuted = true);
        }
        self.symmetries = symmetries;
    }

    fn test_each(&mut self, symmetries: &mut [Symmetry], test: impl Fn(&mut Symmetry, &mut Tables) -> Option<bool>) {
        for symmetry in symmetries.iter_mut().filter(|symmetry| !symmetry.is_refuted) {
            symmetry.is_refuted = test(symmetry, self) != Some(true);
            symmetry.tests += 1;
        }
    }
}

impl Symmetry {
    fn verify_call(&mut self, tables: &mut Tables, call: &Call) -> Option<bool> {
        Some(match *call {
            Call::Handler(process, machine, ref stimulus) => {
                let one = tables.learn_reaction(process, machine, stimulus.clone());
                let machine = self.image(tables.machine_field(process), machine)?;
                let other =
                    tables.learn_reaction(self.swap.of(process), machine, self.stimulus_image(process, stimulus)?);
                let branches =
                    |reaction: &Reaction| reaction.branches.clone().map(|at| &tables.branches[at as usize].0);
                let mut outcomes = branches(&one).zip(branches(&other)).chain([(&one, &other)]);
                (one.branches.len() == other.branches.len())
                    && outcomes.all(|(one, other)| self.pair_outcomes(tables, process, one, other))
                    && (*stimulus != Stimulus::Local || self.pair_bodies(tables, one.tell, other.tell))
            }
            Call::Forgery(body, value) => {
                let [one, other] = [body, self.bodies.image(&body)?].map(|body| tables.learn_forgery(body, value));
                self.pair_bodies(tables, one, other)
            }
        })
    }

    fn stimulus_image(&self, process: Pid, stimulus: &Stimulus<u32>) -> Option<Stimulus<u32>> {
        Some(match *stimulus {
            Stimulus::Receive { from, stamp, message } => {
                Stimulus::Receive { from: self.swap.of(from), stamp, message: Some(self.bodies.image(&message?)?) }
            }
            Stimulus::Input(ref invocation) => {
                Stimulus::Input(self.invocations.image(&(process, invocation.clone()))?.1)
            }
            _ => stimulus.clone(),
        })
    }

    /// Sends to different processes may come in any order.
    fn pair_outcomes(&mut self, tables: &Tables, process: Pid, one: &Reaction, other: &Reaction) -> bool {
        let (swap, fields) = (self.swap, [process, self.swap.of(process)].map(|owner| tables.machine_field(owner)));
        let recipient = |effect: &Effect<u32>| if let Effect::Send { to, .. } = *effect { Some(to) } else { None };
        let effects = |reaction: &Reaction| reaction.effects.clone().map(|place| &tables.effects[place as usize]);
        let ours = effects(one).sorted_by_key(|effect| recipient(effect).map(|to| swap.of(to)));
        let theirs = effects(other).sorted_by_key(|effect| recipient(effect));
        (one.passes_bound, ours.len()) == (other.passes_bound, theirs.len())
            && self.try_image(fields[0], one.machine, other.machine)
            && self.try_image(fields[1], other.machine, one.machine)
            && ours.zip(theirs).all(|pair| self.pair_effects(tables, process, pair))
    }

    fn pair_effects(&mut self, tables: &Tables, process: Pid, pair: (&Effect<u32>, &Effect<u32>)) -> bool {
        match pair {
            (&Effect::Send { to, message: one }, &Effect::Send { to: image, message: other }) => {
                self.swap.of(to) == image && self.pair_bodies(tables, one, other)
            }
            (Effect::Output(one), Effect::Output(other)) => {
                self.outputs.try_add((process, one.clone()), (self.swap.of(process), other.clone()))
            }
            (Effect::Fail(_), Effect::Fail(_)) => true,
            (one, other) => one == other,
        }
    }

    fn verify_judge(&mut self, tables: &mut Tables, judge: u32, change: &JudgeChange) -> Option<bool> {
        let image = match change {
            JudgeChange::Fact(fact) => JudgeChange::Fact(self.fact_image(fact)?),
            JudgeChange::Failure | JudgeChange::Reach(_) => change.clone(),
        };
        let one = tables.judge_states.learn(judge, change.clone());
        let other = tables.judge_states.learn(self.image(JUDGE, judge)?, image);
        Some(
            self.try_image(JUDGE, one, other)
                && self.try_image(JUDGE, other, one)
                && self.judges_agree(tables, one, other),
        )
    }

    fn fact_image(&self, fact: &Fact) -> Option<Fact> {
        Some(match *fact {
            Fact::Invoked { process, ref invocation, after } => {
                let (process, invocation) = self.invocations.image(&(process, invocation.clone()))?;
                Fact::Invoked { process, invocation, after: self.swap.of_mask(after) }
            }
            Fact::Output { process, ref output } => {
                let (process, output) = self.outputs.image(&(process, output.clone()))?;
                Fact::Output { process, output }
            }
            Fact::Crashed(process) => Fact::Crashed(self.swap.of(process)),
            Fact::Recovered(process) => Fact::Recovered(self.swap.of(process)),
            Fact::Omits(process) => Fact::Omits(self.swap.of(process)),
            Fact::Betrays(process) => Fact::Betrays(self.swap.of(process)),
            Fact::Disturbed | Fact::TimedOut | Fact::Rest => fact.clone(),
            Fact::Forged { .. } | Fact::Sent { .. } | Fact::Received { .. } | Fact::Handled { .. } => return None,
        })
    }

    /// On all that the search reads of them.
    pub(super) fn judges_agree(&self, tables: &Tables, one: u32, other: u32) -> bool {
        let [one, other] = [one, other].map(|judge| tables.judge_states.value(judge));
        let holders = one.holders.iter().map(|&holder| self.swap.of(holder)).sorted_by_key(|holder| holder.slot());
        (&one.broken, one.has_failed, one.is_owed) == (&other.broken, other.has_failed, other.is_owed)
            && self.inputs.iter().zip(&one.readiness).all(|(&image, own)| other.readiness[image].2 == own.2)
            && holders.eq(other.holders.iter().copied())
    }
}
