//! The trait that an algorithm implements.

use std::fmt::Debug;
use std::hash::Hash;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::{BadOption, Event, Node, Options, Profile, Roster, Spec, Stamp, Surroundings, Ticks, View};

/// A pure state machine, run by every process: (state, event) → effects.
pub trait Algorithm: Clone + Send + Sync + 'static {
    type State: Clone + Debug + Eq + Hash + Send + Sync;
    type Message: Message;

    const SPEC: &'static Spec;

    fn build(setting: &Setting) -> Result<Self, BadOption>;

    /// What the algorithm assumes, promises and costs with the options it was built with.
    fn profile(&self) -> Profile;

    /// A blank state. What must exist only once, such as a token, is made on [`Event::Init`].
    fn initial(&self, around: Surroundings) -> Self::State;

    /// The state that a process restarts with after crashing in `_before`.
    fn stored(&self, _before: &Self::State, around: Surroundings) -> Self::State {
        self.initial(around)
    }

    /// Must cope with any event in any state: faults bring messages that no one expects.
    fn handle(&self, state: &mut Self::State, event: Event<Self::Message>, node: &mut Node<Self::Message>);

    fn view(&self, state: &Self::State, around: Surroundings) -> View;

    /// The counter that stamps requests, where that is not the engine's Lamport clock.
    fn own_clock(&self, _state: &Self::State) -> Option<Stamp> {
        None
    }
}

/// All that an algorithm may depend on when it is built.
pub struct Setting<'a> {
    pub options: &'a Options,
    pub roster: &'a Roster,
    /// The longest that a message takes when nothing goes wrong.
    pub longest_delay: Ticks,
    /// Each process's `input`, by slot.
    pub inputs: &'a [Option<Value>],
}

impl Setting<'_> {
    /// The longest that an answer from a live process takes.
    pub fn round_trip(&self) -> Ticks {
        2 * self.longest_delay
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

    /// This message with one field rewritten, if the value is of the right type.
    fn with_field(&self, name: &str, value: Value) -> Option<Self> {
        let mut whole = serde_json::to_value(self).ok()?;
        *whole.get_mut(name)? = value;
        serde_json::from_value(whole).ok()
    }
}

impl<M> Message for M where M: Clone + Debug + Eq + Hash + Send + Sync + Serialize + DeserializeOwned + AsRef<str> {}

/// A message as people read it: "REQUEST 8". A flag shows by its name, and only when set.
pub fn label(message: &impl Message) -> String {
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
