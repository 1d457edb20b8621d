//! The engine without time or history: what a search needs, with states and messages as small numbers.

use std::sync::Arc;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

pub use super::dice::Dice;
pub use super::health::{Health, HealthChange, Loss};
use super::process::Process;
pub use super::process::Stimulus;
pub use super::step::{Move, World, step};
use super::{Engine, Envelope};
use crate::model::{Algorithm, Datum, Effect, Mask, Message, Pid, Stamp, Surroundings};
use crate::properties::Phase;

/// Numbers each process's states, from 0 for the one that it has now, and the bodies of messages.
pub trait Repertoire: Send + Sync {
    /// Returns the process's next state, and the body of a `tell` if the event is a local one.
    fn react(
        &mut self,
        around: Surroundings,
        machine: u32,
        stimulus: Stimulus<u32>,
        effects: &mut Vec<Effect<u32>>,
    ) -> (u32, u32);
    /// The field that a traitor would change.
    fn claim(&self, body: u32) -> Option<&str>;
    /// The same body if it cannot carry that value.
    fn forge(&mut self, body: u32, value: &Datum) -> u32;
    /// How many states and bodies it holds.
    fn len(&self) -> usize;
}

/// The present moment of a run, as far as the engine does not show it otherwise.
pub struct Moment {
    pub repertoire: Box<dyn Repertoire>,
    /// By slot, the waiting requests that happened before each process's present.
    pub news: Vec<Mask>,
    /// Each channel's oldest first.
    pub messages: Vec<Flight>,
}

pub struct Flight {
    pub from: Pid,
    pub to: Pid,
    pub body: u32,
    pub news: Mask,
}

impl Engine {
    /// Moves the clock without running what falls due, for a naive search to test the real one against.
    #[cfg(test)]
    pub fn jump_to(&mut self, time: crate::model::Ticks) {
        self.now = time;
    }

    pub fn untimed(&self) -> Moment {
        let roster = &self.setup.roster;
        let envelopes: Vec<&Envelope> =
            self.between(|_, _| true).into_iter().map(|ticket| self.network.get(ticket)).collect();
        let (repertoire, bodies) = self.machines.repertoire(self.setup.profile.reads_clock, &envelopes);
        let news = |vector: &[u32]| {
            let waiting = roster.iter().filter(|&process| self.judge.phase(process) == Some(Phase::Wanting));
            waiting.filter(|&process| self.vectors.covers_request(vector, process)).collect()
        };
        let flight = |(envelope, body): (&&Envelope, u32)| {
            let news = news(self.vectors.carried(envelope.vector));
            Flight { from: envelope.ticket.from, to: envelope.ticket.to, body, news }
        };
        let messages = envelopes.iter().zip(bodies).map(flight).collect();
        Moment { repertoire, news: roster.iter().map(|process| news(self.vector(process))).collect(), messages }
    }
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
    pub fn new(algorithm: A, keeps_clocks: bool, processes: &[Process<A::State>]) -> Numbered<A> {
        let states = vec![IndexSet::default(); processes.len()];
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

impl<A: Algorithm> Repertoire for Numbered<A> {
    fn react(
        &mut self,
        around: Surroundings,
        machine: u32,
        stimulus: Stimulus<u32>,
        effects: &mut Vec<Effect<u32>>,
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
        let stamp = process.react(&self.algorithm, around, stimulus, &mut typed, None).unwrap_or(0);
        effects.extend(typed.into_iter().map(|effect| effect.map(|message| self.body(Some(message), stamp))));
        (self.state(slot, process), if is_local { self.body(None, stamp) } else { 0 })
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

    fn len(&self) -> usize {
        self.bodies.len() + self.states.iter().map(IndexSet::len).sum::<usize>()
    }
}
