//! Problems on a graph: a spanning tree, shortest paths and the minimum tree.

pub mod minimum_tree;
mod parents;
pub mod shortest_paths;
pub mod spanning_tree;
mod weighted;

pub use super::agreement::{Event, Input};
use super::agreement::{START, start_task};
use crate::model::*;

pub const ALL: &[&ProblemSpec] = &[&spanning_tree::SPEC, &shortest_paths::SPEC, &minimum_tree::SPEC];

/// Any value that a program gives with it is ignored.
const DECIDE: OutputKind = OutputKind {
    name: "decide",
    form: OutputForm::Any,
    role: OutputRole::Result,
    begins: None,
    in_log: |_| "decides that the tree is complete".into(),
    in_diagram: |_| "decides".into(),
    kit_call: "output(\"decide\", value)",
};

/// What the three have in common.
const SPEC: ProblemSpec = ProblemSpec {
    usual_size: 5,
    operations: &[&START],
    tasks: &[start_task(Urgency::Owed)],
    costing: Some(Costing {
        unit: "tree",
        light: "One process starts.",
        heavy: "Every process that may start does so at once.",
        reverses_ring: false,
    }),
    ..ProblemSpec::EMPTY
};

const HANDLERS: &[&str] = &["start", "message"];

impl<M: Clone> Node<'_, M> {
    /// Decides that the tree is complete.
    pub fn decide_complete(&mut self) {
        self.output(&DECIDE, Datum::Flag(true));
    }
}

/// For a judge that is given no graph.
fn complete(roster: &Roster) -> Topology {
    Topology::regular(Shape::Complete, roster, roster.first())
}
