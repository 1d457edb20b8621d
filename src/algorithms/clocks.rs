//! No algorithm at all: processes that only `tell` and have `event`s, to study the clocks.

use crate::model::*;
use crate::problems::clocks;

// There are none: the engine carries a `tell` itself.
messages! {}

impl Algorithm for Clocks {
    type Input = Invocation;
    type State = ();
    type Message = Message;

    fn handle(&self, _: &mut (), _: Event<Invocation, Message>, _: &mut Node<Message>) {}

    fn view(&self, _: &(), _: Surroundings) -> View {
        View::default()
    }
}

options! {
    pub struct Clocks {}
}

impl BuiltIn for Clocks {
    type Problem = clocks::Clocks;
    const ID: &str = "clocks";
    const NAME: &str = "Logical clocks";
    const SUMMARY: &str = "No algorithm: local events and plain messages, to watch Lamport and vector clocks.";
    const ASSUMES: &str = "Any delays, and no common clock.";
    const SOURCE: &str = "Lamport (1978); Fidge (1988) and Mattern (1989) for vectors";

    fn problem(&self) -> clocks::Clocks {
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
