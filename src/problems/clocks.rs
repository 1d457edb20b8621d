//! No problem at all: there is nothing to invoke or to judge, and only the clocks to watch.

use std::sync::Arc;

use crate::model::*;

pub const SPEC: ProblemSpec = ProblemSpec {
    name: "clocks",
    starter: Starter {
        steps: r#"[[step]]
say = "p1 sends a message to p2."
do = ["tell p1->p2 as sent"]

[[step]]
ask = "What will p2's Lamport clock be when it arrives?"
do = ["deliver p1->p2 as received"]
answer = "events.received.lamport"
expect = { "messages.delivered" = 1 }
"#,
        ..ProblemSpec::EMPTY.starter
    },
    pose: |_| Ok(Arc::new(Clocks)),
    ..ProblemSpec::EMPTY
};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Clocks;

impl BuiltInProblem for Clocks {
    type Input = crate::model::Invocation;
    const SPEC: &'static ProblemSpec = &SPEC;
}

impl Problem for Clocks {
    fn judge(&self, _: &Roster) -> Box<dyn Judge> {
        Box::new(Clocks)
    }
}

impl Judge for Clocks {
    fn observe(&mut self, _: &Fact, _: &mut Vec<Violation>) {}

    fn debts(&self) -> Vec<Violation> {
        Vec::new()
    }

    fn is_owed(&self) -> bool {
        false
    }
}

impl Results for Clocks {}
