//! A register: reads and writes may overlap, yet each must seem to take effect at one moment while it is open.

mod access;
mod figure;
mod judge;
mod linearizability;
mod order;

use std::sync::Arc;

use crate::model::*;

pub const LINEARIZABLE: Property = Property::new(
    "linearizable",
    "Each read and write seems to take effect at one moment between its start and its end.",
);
pub const TERMINATION: Property =
    Property::new("termination", "Every read and write of a live process returns, omitters and traitors aside.");

const VALUE: Parameter = Parameter { name: "value", kind: ParameterKind::Value };

const WRITE: Operation = Operation {
    name: "write",
    parameters: &[VALUE],
    begins: Some(Phase::Waiting),
    about: "P writes a value to the register",
    offer: "write a value to the register",
    handler_doc: "This process is to write the value. Return it once it is written.",
    in_log: "writes {value}",
    in_diagram: "write {value}",
    in_prose: "writes {value}",
    in_past: "began to write {value}",
};

const READ: Operation = Operation {
    name: "read",
    parameters: &[],
    begins: Some(Phase::Waiting),
    about: "P reads the register",
    offer: "read the register",
    handler_doc: "This process is to read. Return the value once it is known.",
    in_log: "reads",
    in_diagram: "read",
    in_prose: "reads",
    in_past: "began to read",
};

const RETURN: OutputKind = OutputKind {
    name: "return",
    form: OutputForm::Value,
    role: OutputRole::Result,
    begins: Some(Phase::Idle),
    in_log: |returned| format!("returns {}", returned.value),
    in_diagram: Output::in_log,
    kit_call: "output(\"return\", value)",
};

pub const SPEC: ProblemSpec = ProblemSpec {
    name: "register",
    properties: &[LINEARIZABLE, TERMINATION],
    operations: &[&WRITE, &READ],
    outputs: &[&RETURN],
    tasks: &[
        Task {
            operation: &WRITE,
            group_key: "writers",
            repetition: Repetition::Counted("writes"),
            values: Task::distinct_value,
            bound: "{each} may write {times}",
        },
        Task {
            operation: &READ,
            group_key: "readers",
            repetition: Repetition::Counted("reads"),
            values: |_, _| Vec::new(),
            bound: "{each} may read {times}",
        },
    ],
    section: Some(Section { name: "operations", rows: Rows::FromHistory(access::rows) }),
    legend: &["╌ open", "■ returns"],
    costing: Some(Costing {
        unit: "operation",
        light: "The first process writes once, while the last reads once.",
        heavy: "The first process writes once, while all the others read once.",
        reverses_ring: false,
    }),
    starter: Starter {
        process: "",
        workload: r#"
[workload]
# writes = 1  # values that each of the `writers` writes unprompted
# reads = 1   # and likewise for the `readers`
"#,
        steps: r#"[[step]]
say = "p1 writes 5."
do = ["write p1 5", "settle"]

[[step]]
ask = "What does p2 read?"
do = ["read p2", "settle"]
answer = "operations.1.value"
expect = { "properties.linearizable" = "holds" }
"#,
        handlers: &["init", "write", "read", "message"],
    },
    pose: |_| Ok(Arc::new(Register)),
    ..ProblemSpec::EMPTY
};

pub struct Register;

impl Problem for Register {
    fn judge(&self, roster: &Roster) -> Box<dyn Judge> {
        Box::new(judge::RegisterJudge::new(roster))
    }

    /// The first process writes, and the rest read.
    fn performers(&self, task: &Task, roster: &Roster) -> Option<PidSet> {
        Some(roster.iter().filter(|&process| (process == roster.first()) == (*task.operation == WRITE)).collect())
    }
}

impl BuiltInProblem for Register {
    type Input = Input;
    const SPEC: &'static ProblemSpec = &SPEC;
}

pub type Event<M> = crate::model::Event<Input, M>;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Input {
    Write(Datum),
    Read,
}

impl From<Invocation> for Input {
    fn from(invocation: Invocation) -> Input {
        if *invocation.operation == WRITE { Input::Write(invocation.value(&VALUE)) } else { Input::Read }
    }
}

impl<M: Clone> Node<'_, M> {
    /// Ends the open operation, with the value that it read or wrote.
    pub fn respond(&mut self, value: Datum) {
        self.output(&RETURN, value);
    }
}
