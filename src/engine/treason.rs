//! Traitors: what each strategy makes of a message, and lies told by hand.

use super::corrupt::Forgery;
use super::health::Loss;
use super::step::{self, Move, World};
use super::{Engine, Ticket};
use crate::model::words::{self, Mistake};
use crate::model::{Datum, Pid};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::Display, strum::VariantArray)]
#[strum(serialize_all = "lowercase")]
pub enum Strategy {
    Manual,
    Silent,
    Flip,
    Split,
    Random,
}

impl Strategy {
    /// What such a traitor does.
    pub fn meaning(self) -> &'static str {
        match self {
            Strategy::Manual => "says what you tell it to",
            Strategy::Silent => "sends nothing",
            Strategy::Flip => "changes every value to the next",
            Strategy::Split => "tells odd ids one value and even ids another",
            Strategy::Random => "says any of the values",
        }
    }

    /// `values` are those that a traitor chooses from.
    pub fn check(self, values: &[Datum]) -> Result<Strategy, Mistake> {
        if values.is_empty() && !matches!(self, Strategy::Manual | Strategy::Silent) {
            return Err(Mistake::new(format!("there are no values here to {self} with"), "use manual or silent"));
        }
        Ok(self)
    }
}

impl Engine {
    /// The value that a message asserts, and that a traitor may change.
    pub fn claim(&self, message: Ticket) -> Option<(String, Datum)> {
        self.machines.claim(self.network.get(message).body)
    }

    /// As with `omit`, the messages that it already has in flight are not spared.
    pub(super) fn turn_traitor(&mut self, process: Pid, strategy: Strategy) {
        step::step(self, Move::Betray(process, strategy));
        for message in self.between(|from, _| from == process) {
            self.apply_strategy(message, strategy);
        }
    }

    pub(super) fn apply_strategy(&mut self, message: Ticket, strategy: Strategy) {
        if strategy == Strategy::Silent {
            return step::lose(self, message, Loss::Withheld);
        }
        let (values, Some((field, truth))) = (self.setup.problem.values(), self.claim(message)) else { return };
        let place = match strategy {
            Strategy::Manual | Strategy::Silent => return,
            Strategy::Flip => values.iter().position(|value| *value == truth).map_or(0, |place| place + 1),
            Strategy::Split => usize::from(message.to.id().0.is_multiple_of(2)),
            Strategy::Random => self.dice.below(values.len() as u64) as usize,
        };
        let lie = values[place % values.len()].clone();
        // A message that cannot carry that value stays true.
        _ = self.rewrite(message, &field, &lie.to_json(), Forgery::Lie);
    }

    pub(super) fn lie(&mut self, message: Ticket, field: &str, text: &str) -> Result<(), Mistake> {
        let listed = self.setup.problem.values().iter().find(|value| words::same(&value.to_string(), text));
        let claim = self.claim(message).filter(|(claimed, _)| words::same(claimed, field));
        match listed.map(Datum::to_json).zip(claim) {
            Some((value, (field, _))) if self.rewrite(message, &field, &value, Forgery::Lie) => Ok(()),
            _ => self.rewrite_as_typed(message, field, text, Forgery::Lie),
        }
    }

    pub(super) fn traitors_message(&self, message: Ticket) -> Result<Ticket, Mistake> {
        let sender = message.from;
        let loyal =
            || Mistake::new(format!("{sender} is loyal, and does not lie"), format!("`traitor {sender}` first"));
        self.health.strategy(sender).map(|_| message).ok_or_else(loyal)
    }
}
