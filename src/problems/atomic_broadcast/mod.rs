//! Atomic broadcast: every correct process delivers the same values, in the same order.

mod judge;

use std::sync::Arc;

use crate::model::*;

pub const TOTAL_ORDER: Property =
    Property::new("total-order", "Correct processes deliver any two values in the same order.");
pub const INTEGRITY: Property = Property::new("integrity", "Only what was broadcast is delivered, once.");
pub const DELIVERY: Property = Property::new("delivery", "A correct sender's values reach every correct process.");

const VALUE: Parameter = Parameter { name: "value", kind: ParameterKind::Value };

const BROADCAST: Operation = Operation {
    name: "broadcast",
    parameters: &[VALUE],
    begins: None,
    about: "P submits a value for everyone to deliver",
    offer: "submit a value for all to deliver",
    handler_doc: "This process submits a value.",
    in_log: "broadcasts {value}",
    in_diagram: "broadcasts {value}",
    in_prose: "broadcasts {value}",
    in_past: "broadcast {value}",
};

const DELIVER: OutputKind = OutputKind {
    name: "deliver",
    form: OutputForm::Values,
    role: OutputRole::Result,
    begins: None,
    in_log: |delivery| format!("delivers {}", delivery.value),
    in_diagram: Output::in_log,
    kit_call: "deliver(value)",
};

pub const SPEC: ProblemSpec = ProblemSpec {
    name: "atomic-broadcast",
    properties: &[TOTAL_ORDER, INTEGRITY, DELIVERY],
    operations: &[&BROADCAST],
    outputs: &[&DELIVER],
    tasks: &[Task {
        operation: &BROADCAST,
        group_key: "requesters",
        repetition: Repetition::Counted("broadcasts"),
        values: Task::distinct_value,
        bound: "{each} may broadcast {times}",
    }],
    legend: &["■ delivers"],
    costing: Some(Costing {
        unit: "broadcast",
        light: "The last process broadcasts one value.",
        heavy: "Everyone broadcasts one value at once.",
        reverses_ring: false,
    }),
    starter: Starter {
        process: "",
        workload: "",
        steps: r#"[[step]]
say = "p1 and p2 broadcast at the same moment."
do = ["broadcast p1 a", "broadcast p2 b"]

[[step]]
ask = "Which value does p3 deliver first?"
do = ["settle"]
answer = "processes.p3.delivered.0"
expect = { "properties.delivery" = "holds" }
"#,
        handlers: &["init", "broadcast", "message"],
    },
    pose: |_| Ok(Arc::new(TotalOrder)),
    ..ProblemSpec::EMPTY
};

pub struct TotalOrder;

impl BuiltInProblem for TotalOrder {
    type Input = Input;
    const SPEC: &'static ProblemSpec = &SPEC;
}

impl Problem for TotalOrder {
    fn judge(&self, roster: &Roster) -> Box<dyn Judge> {
        Box::new(judge::BroadcastJudge::new(roster))
    }
}

pub type Event<M> = crate::model::Event<Input, M>;

pub enum Input {
    Broadcast(Datum),
}

impl From<Invocation> for Input {
    fn from(invocation: Invocation) -> Input {
        Input::Broadcast(invocation.value(&VALUE))
    }
}

impl<M: Clone> Node<'_, M> {
    /// Hands a broadcast value to the application.
    pub fn deliver(&mut self, value: Datum) {
        self.output(&DELIVER, value);
    }
}
