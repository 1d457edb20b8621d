//! Traitors: what each strategy makes of a message.

use super::corrupt::{Forger, Forgery};
use crate::engine::semantics::health::Loss;
use crate::engine::semantics::step::{self, Move, World};
use crate::engine::{Engine, MessageKey, Strategy};
use crate::model::{Datum, Pid};

impl Engine {
    /// The value that a message asserts, and that a traitor may change.
    pub fn claim(&self, message: MessageKey) -> Option<(String, Datum)> {
        self.machines.claim(self.network.get(message).body)
    }

    /// As with `omit`, the messages that it already has in flight are not spared.
    pub(crate) fn turn_traitor(&mut self, process: Pid, strategy: Strategy) {
        step::step(self, Move::Betray(process, strategy));
        for message in self.between(|from, _| from == process) {
            self.apply_strategy(message, strategy);
        }
    }

    pub(crate) fn apply_strategy(&mut self, message: MessageKey, strategy: Strategy) {
        if strategy == Strategy::Silent {
            return step::lose(self, message, Loss::Withheld);
        }
        let (values, Some((field, truth))) = (self.setup.problem.values(), self.claim(message)) else { return };
        let place = match strategy {
            Strategy::Manual | Strategy::Silent => return,
            Strategy::Flip => values.iter().position(|value| *value == truth).map_or(0, |place| place + 1),
            Strategy::Split => usize::from(message.to.id().0.is_multiple_of(2)),
            Strategy::Random => self.rng.below(values.len() as u64) as usize,
        };
        let lie = values[place % values.len()].clone();
        // A message that cannot carry that value stays true.
        _ = Forger { message, forgery: Forgery::Lie, engine: self }.rewrite(&field, &lie.to_json());
    }
}
