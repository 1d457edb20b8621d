//! A replicated log: every process applies the same commands, in the same order, under one leader at a time.

mod figure;
mod judge;

use std::sync::Arc;

use super::election::LEADER;
use crate::model::*;

pub const TOTAL_ORDER: Property =
    Property::new("total-order", "Of two applied logs, one is a prefix of the other, even if its process has crashed.");
pub const INTEGRITY: Property =
    Property::new("integrity", "Only what was submitted is applied, once. A traitor may submit anything.");
pub const ONE_LEADER_PER_TERM: Property =
    Property::new("one-leader-per-term", "No two processes ever name themselves leader in the same term.");
pub const DELIVERY: Property =
    Property::new("delivery", "Every live process applies what a correct one has submitted, and what any has applied.");

const VALUE: Parameter = Parameter { name: "value", kind: ParameterKind::Value };

const SUBMIT: Operation = Operation {
    name: "broadcast",
    parameters: &[VALUE],
    begins: None,
    about: "P submits a command for everyone to apply",
    offer: "submit a command for all to apply",
    handler_doc: "This process submits a command.",
    in_log: "submits {value}",
    in_diagram: "submits {value}",
    in_prose: "submits {value}",
    in_past: "submitted {value}",
};

const APPLY: OutputKind = OutputKind {
    name: "deliver",
    form: OutputForm::Values,
    role: OutputRole::Result,
    begins: None,
    in_log: |applied| format!("applies {}", applied.value),
    in_diagram: Output::in_log,
    kit_call: "deliver(value)",
};

const TERM: OutputKind = OutputKind {
    name: "term",
    form: OutputForm::Value,
    role: OutputRole::Notice,
    begins: None,
    in_log: |entered| format!("enters term {}", entered.value),
    in_diagram: |entered| format!("term {}", entered.value),
    kit_call: "output(\"term\", 2)",
};

pub const SPEC: ProblemSpec = ProblemSpec {
    name: "replicated-log",
    properties: &[TOTAL_ORDER, INTEGRITY, ONE_LEADER_PER_TERM, DELIVERY],
    operations: &[&SUBMIT],
    outputs: &[&APPLY, &LEADER, &TERM],
    tasks: &[Task {
        operation: &SUBMIT,
        group_key: "requesters",
        repetition: Repetition::Counted("broadcasts"),
        values: Task::distinct_value,
        bound: "{each} may submit a command {times}",
    }],
    legend: &["■ applies"],
    costing: Some(Costing {
        unit: "command",
        light: "The first process submits one command as the run begins.",
        heavy: "Everyone submits one command as the run begins.",
        reverses_ring: false,
    }),
    starter: Starter {
        process: "",
        workload: "",
        steps: r#"[[step]]
say = "p1 and p2 each submit a command."
do = ["broadcast p1 a", "broadcast p2 b"]

[[step]]
ask = "Which command does p3 apply first?"
do = ["settle"]
answer = "processes.p3.delivered.0"
expect = { "properties.delivery" = "holds" }
"#,
        handlers: &["init", "broadcast", "message", "timeout", "recover"],
    },
    options: &[TERMS],
    pose: |posing| Ok(Arc::new(ReplicatedLog::new(TERM.name, posing.option(&TERMS).unwrap_or_default()))),
    ..ProblemSpec::EMPTY
};

const TERMS: OptionSpec = OptionSpec {
    name: "terms",
    kind: OptionKind::Count { least: 1, most: 1000, default: Some(2) },
    about: "the highest term that a search follows; a run has no limit",
};

pub struct ReplicatedLog {
    bound: Bound,
    /// What a traitor puts in place of a command.
    values: [Datum; 2],
}

impl ReplicatedLog {
    /// `word` is what the algorithm calls a term, and `most` the highest that a search follows.
    pub fn new(word: &'static str, most: u64) -> ReplicatedLog {
        ReplicatedLog { bound: Bound { name: word, most }, values: ["x", "y"].map(Datum::text) }
    }
}

impl BuiltInProblem for ReplicatedLog {
    type Input = Input;
    const SPEC: &'static ProblemSpec = &SPEC;
}

impl Problem for ReplicatedLog {
    fn judge(&self, roster: &Roster) -> Box<dyn Judge> {
        Box::new(judge::LogJudge::new(roster, self.bound.name))
    }

    fn soloist(&self, performers: &PidSet) -> Option<Pid> {
        performers.iter().next()
    }

    fn values(&self) -> &[Datum] {
        &self.values
    }

    /// The truth and one lie are enough to tell two processes different things.
    fn lies(&self) -> Vec<Datum> {
        self.values[..1].to_vec()
    }

    fn bound(&self) -> Option<Bound> {
        Some(self.bound)
    }
}

pub type Event<M> = crate::model::Event<Input, M>;

pub enum Input {
    Submit(Datum),
}

impl From<Invocation> for Input {
    fn from(invocation: Invocation) -> Input {
        Input::Submit(invocation.value(&VALUE))
    }
}

/// Whom a process takes for leader, and in which term.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Leadership {
    pub term: u64,
    pub leader: Option<Pid>,
}

impl<M: Clone> Node<'_, M> {
    /// Hands the next committed command to the application.
    pub fn apply(&mut self, command: Datum) {
        self.output(&APPLY, command);
    }

    /// Tells the application what has changed.
    pub fn report_leadership(&mut self, before: Leadership, now: Leadership) {
        if now.term != before.term {
            self.output(&TERM, Datum::number(now.term as f64));
        }
        if now != before && now.leader.or(before.leader).is_some() {
            self.name_leader(now.leader.map(Pid::id));
        }
    }
}
