//! The engine without time or history: what a search needs.

pub use super::dice::Dice;
pub use super::health::{Health, HealthChange, Loss};
pub use super::step::{Move, World, step};
use super::{Engine, Envelope};
use crate::model::machine::Repertoire;
use crate::model::{Mask, Phase, Pid};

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
        let (repertoire, bodies) =
            self.machines.repertoire(&Vec::from_iter(envelopes.iter().map(|sent| (sent.body, sent.stamp))));
        let news = |vector: &[u32]| {
            let waiting = roster.iter().filter(|&process| self.phase(process) == Phase::Waiting);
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
