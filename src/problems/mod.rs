//! One module for each problem: its operations, outputs, workload, properties and judge.

pub mod agreement;
pub mod atomic_broadcast;
pub mod clocks;
pub mod commit;
pub mod consensus;
pub mod custom;
pub mod election;
pub mod generals;
pub mod mutex;
pub mod register;

use itertools::Itertools;

use crate::model::{Operation, OutputKind, Pid, ProblemSpec, Task, words};

/// Every problem, in the order that a course meets them.
pub const ALL: &[&ProblemSpec] = &[
    &clocks::SPEC,
    &mutex::SPEC,
    &election::SPEC,
    &consensus::SPEC,
    &generals::SPEC,
    &commit::SPEC,
    &atomic_broadcast::SPEC,
    &register::SPEC,
    &custom::SPEC,
];

pub fn find(name: &str) -> Result<&'static ProblemSpec, words::Mistake> {
    words::pick("problem", name, ALL.iter().copied(), |problem| problem.name)
}

/// Those of every problem, one of each name.
pub fn operations() -> impl Iterator<Item = &'static Operation> + Clone {
    ALL.iter().flat_map(|problem| problem.operations).copied().unique()
}

/// Those of every problem, one of each name.
pub fn outputs() -> impl Iterator<Item = &'static OutputKind> + Clone {
    ALL.iter().flat_map(|problem| problem.outputs).copied().unique()
}

pub fn tasks() -> impl Iterator<Item = &'static Task> + Clone {
    ALL.iter().flat_map(|problem| problem.tasks)
}

/// Those that came to the same thing, together: "p6 for p1 and p2; none for p3".
fn grouped_by_result(
    processes: impl Iterator<Item = Pid>,
    result: impl Fn(Pid) -> String,
    clause: impl Fn(String, String) -> String,
) -> String {
    let groups = processes.sorted().into_group_map_by(|&process| result(process));
    let groups = groups.into_iter().sorted_by_key(|(_, group)| group[0]);
    let text = groups.map(|(result, group)| clause(result, words::processes(group))).join("; ");
    if text.is_empty() { "none".to_string() } else { text }
}
