//! No algorithm at all: processes that only `tell` and have `event`s, to study the clocks.

use serde::{Deserialize, Serialize};

use crate::model::*;

#[derive(Clone)]
pub struct Clocks;

/// There are none: the engine carries a `tell` itself.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Message {}

impl AsRef<str> for Message {
    fn as_ref(&self) -> &str {
        match *self {}
    }
}

impl Algorithm for Clocks {
    type State = ();
    type Message = Message;

    const SPEC: &'static Spec = &Spec {
        id: "clocks",
        name: "Logical clocks",
        summary: "No algorithm: local events and plain messages, to watch Lamport and vector clocks.",
        problem: Problem::Clocks,
        options: &[],
        messages: &[],
        timers: &[],
    };

    fn build(_: &Setting) -> Result<Self, BadOption> {
        Ok(Clocks)
    }

    fn profile(&self) -> Profile {
        Profile {
            wiring: Wiring::Any,
            rules: Rule::CLOCKS.to_vec(),
            cost: "one message per tell",
            ..Profile::default()
        }
    }

    fn initial(&self, _: Surroundings) {}

    fn handle(&self, _: &mut (), _: Event<Message>, _: &mut Node<Message>) {}

    fn view(&self, _: &(), _: Surroundings) -> View {
        View::default()
    }
}
