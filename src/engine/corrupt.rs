//! Rewriting a field of a message in flight: as a user asks, or by chance.

use serde_json::Value;

use super::dice::Dice;
use super::step::World;
use super::{Engine, MAX_NUMBER, Ticket};
use crate::model::words::{self, Mistake};
use crate::model::{Fact, Id};

/// How a message came to be changed, in the words of the log.
#[derive(Clone, Copy, PartialEq, Eq, strum::Display)]
pub(super) enum Forgery {
    #[strum(serialize = "is corrupted")]
    Corruption,
    #[strum(serialize = "is a lie")]
    Lie,
}

impl Engine {
    pub(super) fn rewrite_as_typed(
        &mut self,
        message: Ticket,
        field: &str,
        text: &str,
        forgery: Forgery,
    ) -> Result<(), Mistake> {
        let envelope = self.network.get(message);
        let (kind, fields) = (self.kind(envelope).to_string(), self.fields(envelope));
        if fields.is_empty() {
            return Err(Mistake::new(format!("{kind} has no field to change"), "`drop` or `duplicate` it instead"));
        }
        let (field, old) = words::pick("field", field, &fields, |(name, _)| name.clone())?;
        let takes_text = old.is_string() && Id::parse(text).is_some() && text.starts_with(char::is_alphabetic);
        let literal = takes_text.then(|| Value::from(text));
        if literal.into_iter().chain(readings(text)).any(|value| self.rewrite(message, field, &value, forgery)) {
            return Ok(());
        }
        let cause = format!("`{text}` does not suit the field `{field}` of {kind}");
        Err(Mistake::new(cause, format!("give a value like the present one, {old}, with no number above {MAX_NUMBER}")))
    }

    /// Changes one field a little. A message with no field to change stays whole.
    pub(super) fn garble(&mut self, message: Ticket) {
        let fields = self.fields(self.network.get(message));
        let changeable: Vec<_> = fields.iter().filter(|(_, value)| !value.is_null()).collect();
        if !changeable.is_empty() {
            let (field, old) = changeable[self.dice.below(changeable.len() as u64) as usize];
            let new = nudged(old, &mut self.dice);
            self.rewrite(message, field, &new, Forgery::Corruption);
        }
    }

    /// Returns whether the value suited the field.
    pub(super) fn rewrite(&mut self, message: Ticket, field: &str, new: &Value, forgery: Forgery) -> bool {
        let body = self.network.get(message).body;
        let (before, label) =
            (self.machines.body_fingerprint(body), self.trail.narrates.then(|| self.machines.label(body)));
        let suits = is_modest(new) && self.machines.rewrite(body, field, new.clone());
        if self.machines.body_fingerprint(body) != before {
            let lie = (forgery == Forgery::Lie).then_some(message);
            self.log(|engine| {
                engine.fault_on(message, format!("{forgery}: it was {}", label.unwrap_or_default()), lie)
            });
            self.observe(Fact::Disturbed);
        }
        suits
    }
}

/// What a typed value may mean, the likeliest first.
pub(super) fn readings(text: &str) -> impl Iterator<Item = Value> {
    // An escape could bring back a control character that was cleaned out of the action.
    let json = serde_json::from_str(text).ok().filter(|_| !text.contains('\\'));
    let id = Id::parse(text).map(|id| Value::from(id.0));
    let nothing = words::same(text, "none").then_some(Value::Null);
    [json, id, nothing, Some(Value::from(text))].into_iter().flatten()
}

fn is_modest(value: &Value) -> bool {
    match value {
        Value::Number(number) => number.as_f64().is_some_and(|number| number.abs() <= MAX_NUMBER as f64),
        Value::Array(items) => items.iter().all(is_modest),
        Value::Object(fields) => fields.values().all(is_modest),
        _ => true,
    }
}

fn nudged(value: &Value, dice: &mut Dice) -> Value {
    match value {
        Value::Bool(flag) => Value::Bool(!flag),
        // Flipping a low bit keeps a count from going negative.
        Value::Number(number) => match number.as_i64() {
            Some(whole) => (whole ^ 1 << dice.below(3)).into(),
            None => number.as_f64().map(|real| real + 1.0).into(),
        },
        Value::String(text) => format!("{text}?").into(),
        Value::Array(items) if !items.is_empty() => {
            let mut items = items.clone();
            let place = dice.below(items.len() as u64) as usize;
            items[place] = nudged(&items[place], dice);
            items.into()
        }
        other => other.clone(),
    }
}
