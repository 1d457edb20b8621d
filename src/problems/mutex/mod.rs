//! Mutual exclusion: at most one process is inside the critical section, and each that asks gets in.

mod judge;

use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::election::LEADER;
use crate::model::words::Mistake;
use crate::model::*;

pub const MUTUAL_EXCLUSION: Property =
    Property::new("mutual-exclusion", "Never two processes inside for the same resource.");
pub const NO_SPURIOUS_ENTRY: Property = Property::new("no-spurious-entry", "A process enters only if it asked to.");
pub const PROGRESS: Property = Property::new("progress", "Every request of a live process is served.");
pub const CAUSAL_ORDER: Property = Property {
    needs_causality: true,
    ..Property::new("causal-order", "If one request happened before another, it is served first.")
};

const RESOURCE: Parameter = Parameter { name: "resource", kind: ParameterKind::Name };

const REQUEST: Operation = Operation {
    name: "request",
    parameters: &[Parameter { name: "stamp", kind: ParameterKind::Stamp }, RESOURCE],
    begins: Some(Phase::Waiting),
    about: "P asks for the critical section",
    offer: "ask for the critical section",
    handler_doc: "This process wants to enter. Call enter() once it may.",
    in_log: "requests[ {resource}]",
    in_diagram: "asks[ for {resource}]",
    in_prose: "asks to enter",
    in_past: "asked to enter",
};

const RELEASE: Operation = Operation {
    name: "release",
    parameters: &[],
    begins: Some(Phase::Idle),
    about: "P leaves the critical section",
    offer: "leave the critical section",
    handler_doc: "This process has left the critical section.",
    in_log: "releases",
    in_diagram: "leaves",
    in_prose: "leaves",
    in_past: "left the critical section",
};

const ENTER: OutputKind = OutputKind {
    name: "enter",
    form: OutputForm::Flag,
    role: OutputRole::Notice,
    begins: Some(Phase::Holding),
    in_log: |_| "enters".into(),
    in_diagram: |_| "enters".into(),
    kit_call: "enter()",
};

pub const SPEC: ProblemSpec = ProblemSpec {
    name: "mutual-exclusion",
    properties: &[MUTUAL_EXCLUSION, NO_SPURIOUS_ENTRY, PROGRESS, CAUSAL_ORDER],
    operations: &[&REQUEST, &RELEASE],
    // A program may replace a dead coordinator.
    outputs: &[&ENTER, &LEADER],
    tasks: &[Task {
        operation: &REQUEST,
        group_key: "requesters",
        repetition: Repetition::Counted("requests"),
        values: |_, _| Vec::new(),
        bound: "{each} may ask {times}",
    }],
    section: Some(Section {
        name: "entries",
        rows: Rows::Grants { none: "nobody enters", listed: "entries in the order" },
    }),
    legend: &["╌ wanting", "█ inside"],
    costing: Some(Costing {
        unit: "entry",
        light: "One request at a time, each as soon as the last is over.",
        heavy: "Everyone asks again on leaving.",
        reverses_ring: false,
    }),
    starter: Starter {
        process: "",
        workload: r#"
[workload]
hold = 2  # ticks inside, [least, most], or "manual" to stay until `release`
# requests = 1  # entries that each process makes unprompted
"#,
        steps: r#"[[step]]
say = "p1 and p2 ask at the same moment."
do = ["request p1", "request p2"]

[[step]]
ask = "Who enters first?"
do = ["settle"]
answer = "entries.0"
expect = { "properties.progress" = "holds" }
"#,
        handlers: &["init", "request", "message", "release"],
    },
    unpromised: &[CAUSAL_ORDER],
    pose: |_| Ok(Arc::new(MutualExclusion { has_resources: true, ..MutualExclusion::default() })),
    ..ProblemSpec::EMPTY
};

#[derive(Default)]
pub struct MutualExclusion {
    /// Processes that serve the others, and do not ask unless told to.
    pub servers: PidSet,
    /// Whether requests may name a resource.
    pub has_resources: bool,
}

impl BuiltInProblem for MutualExclusion {
    type Input = Input;
    const SPEC: &'static ProblemSpec = &SPEC;
}

impl Problem for MutualExclusion {
    fn judge(&self, roster: &Roster) -> Box<dyn Judge> {
        Box::new(judge::MutexJudge::new(roster))
    }

    fn performers(&self, _: &Task, roster: &Roster) -> Option<PidSet> {
        Some(roster.iter().filter(|&process| !self.servers.contains(process)).collect())
    }

    fn refusal(&self, parameter: &Parameter) -> Option<Mistake> {
        (*parameter == RESOURCE && !self.has_resources)
            .then(|| Mistake::new("this algorithm guards one resource only", "remove `resource=`"))
    }
}

pub type Event<M> = crate::model::Event<Input, M>;

#[derive(PartialEq)]
pub enum Input {
    Request { resource: Resource, stamp: Option<Stamp> },
    Release,
}

impl From<Invocation> for Input {
    fn from(invocation: Invocation) -> Input {
        match invocation.operation.is_closing() {
            true => Input::Release,
            false => Input::Request { resource: Resource::of(&invocation), stamp: invocation.stamp() },
        }
    }
}

impl<M: Clone> Node<'_, M> {
    /// Enters the critical section.
    pub fn enter(&mut self) {
        self.output(&ENTER, Datum::Flag(true));
    }
}

/// What a request is for. Most requests are for the one resource that has no name.
/// It is one word wide, to keep small the messages that carry it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Resource(Option<Arc<String>>);

impl Resource {
    fn of(request: &Invocation) -> Resource {
        Resource(if let Datum::Text(name) = request.value(&RESOURCE) { Some(name) } else { None })
    }

    pub fn name(&self) -> Option<&str> {
        self.0.as_deref().map(String::as_str)
    }
}

impl fmt::Display for Resource {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.name().unwrap_or("the critical section"))
    }
}
