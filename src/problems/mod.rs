//! One module for each problem: its operations, outputs, workload, properties and judge.

pub mod agreement;
pub mod atomic_broadcast;
pub mod broadcast;
pub mod clocks;
pub mod commit;
pub mod consensus;
pub mod custom;
pub mod election;
pub mod generals;
pub mod global;
pub mod graph;
pub mod mutex;
pub mod register;
pub mod replicated_log;
pub mod timing;

use itertools::Itertools;

use crate::model::{Operation, OutputKind, Pid, ProblemSpec, Task, words};

/// Every problem, in the order that a course meets them.
pub fn all() -> impl Iterator<Item = &'static ProblemSpec> + Clone {
    const FAMILIES: &[&[&ProblemSpec]] = &[
        &[
            &clocks::SPEC,
            &mutex::SPEC,
            &election::SPEC,
            &consensus::SPEC,
            &generals::SPEC,
            &commit::SPEC,
            &atomic_broadcast::SPEC,
        ],
        graph::ALL,
        global::ALL,
        timing::ALL,
        &[&broadcast::SPEC, &register::SPEC, &replicated_log::SPEC, &custom::SPEC],
    ];
    FAMILIES.iter().copied().flatten().copied()
}

pub fn find(name: &str) -> Result<&'static ProblemSpec, words::Mistake> {
    words::pick("problem", name, all(), |problem| problem.name)
}

/// Those of every problem, one of each name.
pub fn operations() -> impl Iterator<Item = &'static Operation> + Clone {
    all().flat_map(|problem| problem.operations).copied().unique()
}

/// Those of every problem, one of each name.
pub fn outputs() -> impl Iterator<Item = &'static OutputKind> + Clone {
    all().flat_map(|problem| problem.outputs).copied().unique()
}

pub fn tasks() -> impl Iterator<Item = &'static Task> + Clone {
    all().flat_map(|problem| problem.tasks)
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
