//! The trait that an algorithm implements.

use std::fmt::Debug;
use std::hash::Hash;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::{Datum, Event, Evidence, Invocation, Node, Pid, Stamp, Surroundings, View};

/// Whether the message, from that sender, is sure to be ignored in this state and in every later one, restarts included,
/// whatever value a traitor puts into it.
pub type Obsolescence<S, M> = fn(&S, Pid, &M) -> bool;

/// A pure state machine, run by every process: (state, event) → effects.
pub trait Algorithm: Clone + Send + Sync + 'static {
    /// An invocation in the problem's own terms.
    type Input: From<Invocation>;
    type State: Clone + Debug + Default + Eq + Hash + Send + Sync;
    type Message: Message;

    /// A blank state. What must exist only once, such as a token, is made on [`Event::Init`].
    fn initial(&self, _around: Surroundings) -> Self::State {
        Self::State::default()
    }

    /// The state that a process restarts with after crashing in `_before`.
    fn stored(&self, _before: &Self::State, around: Surroundings) -> Self::State {
        self.initial(around)
    }

    /// Must cope with any event in any state: faults bring messages that no one expects.
    fn handle(&self, state: &mut Self::State, event: Event<Self::Input, Self::Message>, node: &mut Node<Self::Message>);

    fn view(&self, state: &Self::State, around: Surroundings) -> View;

    /// Spares a search the many moments at which a message that no longer matters could arrive.
    fn obsolescence(&self) -> Option<Obsolescence<Self::State, Self::Message>> {
        None
    }

    /// What the process has heard and what it makes of it, where that is a tree.
    fn evidence(&self, _state: &Self::State, _around: Surroundings) -> Option<Evidence> {
        None
    }

    /// A message as people read it.
    fn label(&self, message: &Self::Message) -> String {
        label(message)
    }

    /// The counter that stamps requests, where that is not the engine's Lamport clock.
    fn own_clock(&self, _state: &Self::State) -> Option<Stamp> {
        None
    }

    /// Whether a handler may call [`Node::clock`]. The clock is then part of the state that a search keeps.
    fn reads_clock(&self) -> bool {
        false
    }
}

/// An enum whose serde form is `{"kind": "REQUEST", …fields}` and whose `as_ref` is that kind.
/// The serde form is how messages are shown, matched and corrupted without knowing their type.
pub trait Message: Clone + Debug + Eq + Hash + Send + Sync + Serialize + DeserializeOwned + AsRef<str> {
    fn kind(&self) -> &str {
        self.as_ref()
    }

    fn fields(&self) -> Vec<(String, Value)> {
        match serde_json::to_value(self) {
            Ok(Value::Object(map)) => map.into_iter().filter(|(name, _)| name != "kind").collect(),
            _ => Vec::new(),
        }
    }

    /// The field that a traitor changes, and what it says: `value`, or the first of `values`.
    fn claim(&self) -> Option<(String, Datum)> {
        self.fields().into_iter().find_map(|(name, value)| {
            let said = match name.as_str() {
                "value" => value,
                "values" => value.get(0)?.clone(),
                _ => return None,
            };
            Some((name, said.try_into().unwrap_or_default()))
        })
    }

    /// This message with one field rewritten, if the value is of the right type.
    /// For `values`, one value stands for a list of one.
    fn with_field(&self, name: &str, value: Value) -> Option<Self> {
        let mut whole = serde_json::to_value(self).ok()?;
        *whole.get_mut(name)? = if name == "values" && !value.is_array() { vec![value].into() } else { value };
        serde_json::from_value(whole).ok()
    }
}

impl<M> Message for M where M: Clone + Debug + Eq + Hash + Send + Sync + Serialize + DeserializeOwned + AsRef<str> {}

/// The kind and then the fields, as in "REQUEST 8". A flag shows by its name, and only when set.
fn label(message: &impl Message) -> String {
    const MOST_CHARS: usize = 40;
    let mut label = message.kind().to_string();
    for (name, value) in message.fields() {
        let shown = match value {
            Value::Null | Value::Bool(false) => continue,
            Value::Bool(true) => name,
            Value::String(text) => text,
            other => other.to_string(),
        };
        label.push(' ');
        label.push_str(&super::words::shorten(&shown, MOST_CHARS));
    }
    label
}
