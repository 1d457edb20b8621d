//! No algorithm at all: processes that only `tell` and have `event`s, to study the clocks.

use serde::{Deserialize, Serialize};

use crate::model::*;
use crate::problems::clocks;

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
    type Input = Invocation;
    type State = ();
    type Message = Message;

    fn initial(&self, _: Surroundings) {}

    fn handle(&self, _: &mut (), _: Event<Invocation, Message>, _: &mut Node<Message>) {}

    fn view(&self, _: &(), _: Surroundings) -> View {
        View::default()
    }
}

impl BuiltIn for Clocks {
    const SPEC: &'static Spec = &Spec {
        id: "clocks",
        name: "Logical clocks",
        summary: "No algorithm: local events and plain messages, to watch Lamport and vector clocks.",
        problem: &clocks::SPEC,
        options: &[],
        messages: &[],
        timers: &[],
    };

    fn build(_: &Setting) -> Result<Self, BadOption> {
        Ok(Clocks)
    }

    fn problem(&self) -> impl Problem + 'static {
        clocks::Clocks
    }

    fn profile(&self) -> Profile {
        Profile {
            wiring: Wiring::Any,
            rules: Rule::CLOCKS.to_vec(),
            cost: "one message per tell",
            ..Profile::default()
        }
    }
}
