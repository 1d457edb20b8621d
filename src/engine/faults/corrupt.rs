//! Rewriting a field of a message in flight: as a user asks, or by chance.

use serde_json::Value;

use crate::engine::random::SeededRng;
use crate::engine::semantics::step::World;
use crate::engine::{Engine, MAX_NUMBER, MessageKey};
use crate::model::words::{self, Mistake};
use crate::model::{Datum, Fact, Id};

/// How a message came to be changed, in the words of the log.
#[derive(Clone, Copy, PartialEq, Eq, strum::Display)]
pub(crate) enum Forgery {
    #[strum(serialize = "is corrupted")]
    Corruption,
    #[strum(serialize = "is a lie")]
    Lie,
}

/// Changes one message in flight.
pub(crate) struct Forger<'a> {
    pub message: MessageKey,
    pub forgery: Forgery,
    pub engine: &'a mut Engine,
}

impl Forger<'_> {
    pub(crate) fn rewrite_as_typed(&mut self, field: &str, text: &str) -> Result<(), Mistake> {
        let envelope = self.engine.network.get(self.message);
        let (kind, fields) = (self.engine.kind(envelope).to_string(), self.engine.fields(envelope));
        if fields.is_empty() {
            return Err(Mistake::new(format!("{kind} has no field to change"), "`drop` or `duplicate` it instead"));
        }
        let (field, old) = words::pick("field", field, &fields, |(name, _)| name.clone())?;
        let takes_text = old.is_string() && Id::parse(text).is_some() && text.starts_with(char::is_alphabetic);
        let literal = takes_text.then(|| Value::from(text));
        if literal.into_iter().chain(readings(text)).any(|value| self.rewrite(field, &value)) {
            return Ok(());
        }
        let cause = format!("`{text}` does not suit the field `{field}` of {kind}");
        Err(Mistake::new(cause, format!("give a value like the present one, {old}, with no number above {MAX_NUMBER}")))
    }

    pub(crate) fn lie(&mut self, field: &str, text: &str) -> Result<(), Mistake> {
        let listed = self.engine.setup.problem.values().iter().find(|value| words::same(&value.to_string(), text));
        let Some((field, _)) = self.engine.claim(self.message).filter(|(claimed, _)| words::same(claimed, field))
        else {
            self.rewrite_as_typed(field, text)?;
            let message = self.engine.contents(&self.engine.body(self.message));
            self.engine.observe(Fact::Forged { from: self.message.from, message });
            return Ok(());
        };
        match listed.map(Datum::to_json) {
            Some(value) if self.rewrite(&field, &value) => Ok(()),
            _ => self.rewrite_as_typed(&field, text),
        }
    }

    /// Changes one field a little. A message with no field to change stays whole.
    pub(crate) fn garble(&mut self) {
        let fields = self.engine.fields(self.engine.network.get(self.message));
        let changeable: Vec<_> = fields.iter().filter(|(_, value)| !value.is_null()).collect();
        if !changeable.is_empty() {
            let (field, old) = changeable[self.engine.rng.below(changeable.len() as u64) as usize];
            let new = nudged(old, &mut self.engine.rng);
            self.rewrite(field, &new);
        }
    }

    /// Returns whether the value suited the field.
    pub(crate) fn rewrite(&mut self, field: &str, new: &Value) -> bool {
        let (message, forgery) = (self.message, self.forgery);
        let body = self.engine.network.get(self.message).body;
        let (before, label) = (
            self.engine.machines.body_fingerprint(body),
            self.engine.trace.narrates.then(|| self.engine.machines.label(body)),
        );
        let suits = is_modest(new) && self.engine.machines.rewrite(body, field, new.clone());
        if self.engine.machines.body_fingerprint(body) != before {
            let lie = (forgery == Forgery::Lie).then_some(message);
            self.engine.log(|engine| {
                engine.fault_on(message, format!("{forgery}: it was {}", label.unwrap_or_default()), lie)
            });
            self.engine.observe(Fact::Disturbed);
        }
        suits
    }
}

/// What a typed value may mean, the likeliest first.
pub(crate) fn readings(text: &str) -> impl Iterator<Item = Value> {
    // An escape could bring back a control character that was cleaned out of the action.
    let json = serde_json::from_str(text).ok().filter(|_| !text.contains('\\'));
    let id = Id::parse(text).map(|id| Value::from(id.0));
    let nothing = words::same(text, "none").then_some(Value::Null);
    [json, id, nothing, Some(Value::from(text))].into_iter().flatten()
}

pub fn is_modest(value: &Value) -> bool {
    match value {
        Value::Number(number) => number.as_f64().is_some_and(|number| number.abs() <= MAX_NUMBER as f64),
        Value::Array(items) => items.iter().all(is_modest),
        Value::Object(fields) => fields.values().all(is_modest),
        _ => true,
    }
}

fn nudged(value: &Value, rng: &mut SeededRng) -> Value {
    match value {
        Value::Bool(flag) => Value::Bool(!flag),
        // Flipping a low bit keeps a count from going negative.
        Value::Number(number) => match number.as_i64() {
            Some(whole) => (whole ^ 1 << rng.below(3)).into(),
            None => number.as_f64().map(|real| real + 1.0).into(),
        },
        Value::String(text) => format!("{text}?").into(),
        Value::Array(items) if !items.is_empty() => {
            let mut items = items.clone();
            let place = rng.below(items.len() as u64) as usize;
            items[place] = nudged(&items[place], rng);
            items.into()
        }
        other => other.clone(),
    }
}
