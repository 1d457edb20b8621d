//! Problems about the global state: a snapshot, termination and deadlock.

pub mod deadlock;
pub mod snapshot;
pub mod termination;

use crate::model::*;

pub const ALL: &[&ProblemSpec] = &[&snapshot::SPEC, &termination::SPEC, &deadlock::SPEC];

const TO: Parameter = Parameter { name: "to", kind: ParameterKind::Recipient };

/// The neighbour that an invocation names after its arrow.
fn recipient(invocation: &Invocation) -> Id {
    invocation.processes().next().expect("the parser and the workload always name one")
}

const DETECT: OutputKind = OutputKind {
    name: "detect",
    form: OutputForm::Flag,
    role: OutputRole::Result,
    begins: None,
    in_log: |_| "announces it".into(),
    in_diagram: |_| "detects".into(),
    kit_call: "output(\"detect\", value)",
};

impl<M: Clone> Node<'_, M> {
    /// Announces that the work is over, or that this process is deadlocked.
    pub fn detect(&mut self) {
        self.output(&DETECT, Datum::Flag(true));
    }
}

/// `start` for the first process under light load, and for all under heavy.
fn starts(roster: &Roster, load: Load) -> impl Iterator<Item = String> {
    roster.iter().take(if load == Load::Light { 1 } else { roster.len() }).map(|process| format!("start {process}"))
}
