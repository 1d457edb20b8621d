//! States and messages as small numbers, for a search.

use std::sync::Arc;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::process::{Process, Stimulus};
use crate::model::{Algorithm, Chooser, Datum, Effect, Message, Pid, Stamp, Surroundings, View};

/// Numbers each process's states, from 0 for the one that it has now, and the bodies of messages.
pub trait Interner: Send + Sync {
    /// Returns the process's next state, and the body of a `tell` if the event is a local one.
    fn react(
        &mut self,
        around: Surroundings,
        machine: u32,
        stimulus: Stimulus<u32>,
        effects: &mut Vec<Effect<u32>>,
        chooser: Chooser,
    ) -> (u32, u32);
    fn view(&self, around: Surroundings, machine: u32) -> View;
    /// `None` for a `tell`.
    fn kind(&self, body: u32) -> Option<&str>;
    /// A record of its kind and its fields.
    fn contents(&self, body: u32) -> Datum;
    /// The field that a traitor would change.
    fn claim(&self, body: u32) -> Option<&str>;
    /// The same body if it cannot carry that value.
    fn forge(&mut self, body: u32, value: &Datum) -> u32;
    /// Whether [`Interner::is_obsolete`] can ever be true.
    fn knows_obsolescence(&self) -> bool;
    /// Whether receiving it can never again change anything.
    fn is_obsolete(&self, from: Pid, to: Pid, machine: u32, body: u32) -> bool;
    /// How many states and bodies it holds.
    fn count(&self) -> usize;
}

/// A `tell` has no message.
type Contents<M> = (Option<M>, Stamp);

pub(super) struct Numbered<A: Algorithm> {
    algorithm: A,
    /// Clocks that no handler reads would only tell equal states apart.
    keeps_clocks: bool,
    /// By slot.
    states: Vec<IndexSet<Process<A::State>, FxBuildHasher>>,
    bodies: IndexSet<Contents<A::Message>, FxBuildHasher>,
    /// By body.
    claims: Vec<Option<Arc<str>>>,
}

impl<A: Algorithm> Numbered<A> {
    pub fn new(algorithm: A, processes: &[Process<A::State>]) -> Numbered<A> {
        let (states, keeps_clocks) = (vec![IndexSet::default(); processes.len()], algorithm.reads_clock());
        let mut numbered =
            Numbered { algorithm, keeps_clocks, states, bodies: IndexSet::default(), claims: Vec::new() };
        processes.iter().enumerate().for_each(|(slot, process)| _ = numbered.state(slot, process.clone()));
        numbered
    }

    fn state(&mut self, slot: usize, process: Process<A::State>) -> u32 {
        let lamport = if self.keeps_clocks { process.lamport } else { 0 };
        self.states[slot].insert_full(Process { lamport, ..process }).0 as u32
    }

    pub fn body(&mut self, message: Option<A::Message>, stamp: Stamp) -> u32 {
        let (number, is_new) = self.bodies.insert_full((message, if self.keeps_clocks { stamp } else { 0 }));
        if is_new {
            self.claims.push(self.bodies[number].0.as_ref().and_then(Message::claim).map(|(field, _)| field.into()));
        }
        number as u32
    }
}

impl<A: Algorithm> Interner for Numbered<A> {
    fn react(
        &mut self,
        around: Surroundings,
        machine: u32,
        stimulus: Stimulus<u32>,
        effects: &mut Vec<Effect<u32>>,
        chooser: Chooser,
    ) -> (u32, u32) {
        let (slot, is_local) = (around.me.slot(), stimulus == Stimulus::Local);
        let stimulus = match stimulus {
            Stimulus::Receive { from, message: Some(body), .. } => {
                let (message, stamp) = self.bodies[body as usize].clone();
                Stimulus::Receive { from, stamp, message }
            }
            other => other.map(|_| None),
        };
        let (mut process, mut typed) = (self.states[slot][machine as usize].clone(), Vec::new());
        let stamp = process.react(&self.algorithm, around, stimulus, &mut typed, None, chooser).unwrap_or(0);
        effects.extend(typed.into_iter().map(|effect| effect.map(|message| self.body(Some(message), stamp))));
        (self.state(slot, process), if is_local { self.body(None, stamp) } else { 0 })
    }

    fn view(&self, around: Surroundings, machine: u32) -> View {
        self.algorithm.view(&self.states[around.me.slot()][machine as usize].state, around)
    }

    fn kind(&self, body: u32) -> Option<&str> {
        self.bodies[body as usize].0.as_ref().map(Message::kind)
    }

    fn contents(&self, body: u32) -> Datum {
        super::contents(self.bodies.get_index(body as usize).and_then(|(message, _)| message.as_ref()))
    }

    fn claim(&self, body: u32) -> Option<&str> {
        self.claims[body as usize].as_deref()
    }

    fn forge(&mut self, body: u32, value: &Datum) -> u32 {
        let (message, stamp) = &self.bodies[body as usize];
        let forged = message
            .as_ref()
            .zip(self.claim(body))
            .and_then(|(message, field)| message.with_field(field, value.to_json()));
        let stamp = *stamp;
        forged.map_or(body, |message| self.body(Some(message), stamp))
    }

    fn knows_obsolescence(&self) -> bool {
        !self.keeps_clocks && self.algorithm.obsolescence().is_some()
    }

    fn is_obsolete(&self, from: Pid, to: Pid, machine: u32, body: u32) -> bool {
        let (process, (message, _)) = (&self.states[to.slot()][machine as usize], &self.bodies[body as usize]);
        let test = self.algorithm.obsolescence().zip(message.as_ref());
        // Any message ends a suspicion of its sender.
        !process.suspects.contains(from) && test.is_some_and(|(test, message)| test(&process.state, from, message))
    }

    fn count(&self) -> usize {
        self.bodies.len() + self.states.iter().map(IndexSet::len).sum::<usize>()
    }
}
