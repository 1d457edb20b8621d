//! The engine without time or history: what a search needs.

pub use super::random::SeededRng;
pub use super::semantics::health::{Health, HealthChange, Loss};
pub use super::semantics::step::{Move, World, step};
use super::{Engine, Envelope};
use crate::model::machine::Interner;
use crate::model::{Mask, Phase, Pid};

/// The present moment of a run, as far as the engine does not show it otherwise.
pub struct Snapshot {
    pub interner: Box<dyn Interner>,
    /// By slot, the waiting requests that happened before each process's present.
    pub predecessors: Vec<Mask>,
    /// Each channel's oldest first.
    pub messages: Vec<InFlight>,
}

pub struct InFlight {
    pub from: Pid,
    pub to: Pid,
    pub body: u32,
    pub predecessors: Mask,
}

impl Engine {
    /// Moves the clock without running what falls due, for a naive search to test the real one against.
    pub fn jump_to(&mut self, time: crate::model::Ticks) {
        self.now = time;
    }

    pub fn untimed(&self) -> Snapshot {
        let roster = &self.setup.roster;
        let envelopes: Vec<&Envelope> =
            self.between(|_, _| true).into_iter().map(|key| self.network.get(key)).collect();
        let (interner, bodies) =
            self.machines.interner(&Vec::from_iter(envelopes.iter().map(|sent| (sent.body, sent.stamp))));
        let predecessors = |vector: &[u32]| {
            let waiting = roster.iter().filter(|&process| self.phase(process) == Phase::Waiting);
            waiting.filter(|&process| self.vectors.covers_request(vector, process)).collect()
        };
        let flight = |(envelope, body): (&&Envelope, u32)| {
            let predecessors = predecessors(self.vectors.carried(envelope.vector));
            InFlight { from: envelope.key.from, to: envelope.key.to, body, predecessors }
        };
        let messages = envelopes.iter().zip(bodies).map(flight).collect();
        Snapshot {
            interner,
            predecessors: roster.iter().map(|process| predecessors(self.vector(process))).collect(),
            messages,
        }
    }
}
