//! Broadcast: what one process sends, the others deliver, with promises on who does and in which order.

mod judge;
mod spread;
mod tally;

use std::sync::{Arc, LazyLock};

use super::atomic_broadcast;
pub use super::atomic_broadcast::{DELIVERY, Event, INTEGRITY, Input};
use crate::model::*;

pub const AGREEMENT: Property = Property::new("agreement", "What a correct process delivers, every correct one does.");
pub const UNIFORM_AGREEMENT: Property =
    Property::new("uniform-agreement", "What any process but a traitor delivers, every correct one does.");
pub const FIFO_ORDER: Property = Property::new("fifo-order", "One sender's values are delivered in the order sent.");
pub const CAUSAL_ORDER: Property =
    Property::new("causal-order", "A value is delivered after all that its sender had broadcast or delivered.");
pub const CONSISTENCY: Property =
    Property::new("consistency", "Correct processes never deliver different values for one broadcast.");

pub const SPEC: ProblemSpec = ProblemSpec {
    name: "broadcast",
    properties: &[INTEGRITY, DELIVERY, AGREEMENT, UNIFORM_AGREEMENT, FIFO_ORDER, CAUSAL_ORDER, CONSISTENCY],
    costing: Some(Costing {
        unit: "broadcast",
        light: "One process broadcasts one value.",
        heavy: "Every process that broadcasts by default does so at once.",
        reverses_ring: false,
    }),
    starter: Starter {
        process: "",
        workload: "",
        steps: r#"[[step]]
say = "p1 broadcasts two values."
do = ["broadcast p1 a", "broadcast p1 b"]

[[step]]
ask = "Which value does p3 deliver first?"
do = ["settle"]
answer = "processes.p3.delivered.0"
expect = { "properties.agreement" = "holds" }
"#,
        handlers: &["init", "broadcast", "message"],
    },
    unpromised: &[CAUSAL_ORDER],
    pose: |_| Ok(Arc::new(Broadcast::default())),
    // The same action, output and workload.
    ..atomic_broadcast::SPEC
};

#[derive(Default)]
pub struct Broadcast {
    pub senders: Senders,
    pub chart: Chart,
}

/// Who broadcasts unless the lesson says.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Senders {
    #[default]
    Everyone,
    First,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Chart {
    #[default]
    None,
    /// How many have the latest value after each round.
    Spread,
}

impl BuiltInProblem for Broadcast {
    type Input = Input;
    const SPEC: &'static ProblemSpec = &SPEC;
}

impl Problem for Broadcast {
    fn judge(&self, roster: &Roster) -> Box<dyn Judge> {
        Box::new(judge::DeliveryJudge::new(roster, self.chart))
    }

    fn performers(&self, _: &Task, roster: &Roster) -> Option<PidSet> {
        Some(roster.iter().filter(|&process| self.senders == Senders::Everyone || process == roster.first()).collect())
    }

    fn values(&self) -> &[Datum] {
        static FALSEHOODS: LazyLock<[Datum; 2]> = LazyLock::new(|| ["fake", "bogus"].map(Datum::text));
        &*FALSEHOODS
    }

    /// The truth and one lie are enough to tell two processes different things.
    fn lies(&self) -> Vec<Datum> {
        self.values()[..1].to_vec()
    }
}
