//! Consensus, generals, commit and atomic broadcast.

mod bounds;
mod formulas;
mod inputs;
mod judges;
mod sentences;

use serde_json::Value;

use crate::support::Trial;

/// `settings` are more lines of the lesson.
fn trial(algorithm: &str, processes: usize, settings: &str) -> Trial {
    Trial::new(&format!("algorithm = '{algorithm}'\ntopology.processes = {processes}\n{settings}"))
}

/// The lines that give p1, p2 and so on these inputs, each written as TOML.
fn inputs(values: impl IntoIterator<Item = impl std::fmt::Display>) -> String {
    (1..).zip(values).map(|(id, value)| format!("process.p{id}.input = {value}\n")).collect()
}

fn decision(report: &Value, id: usize) -> &Value {
    &report["processes"][format!("p{id}")]["decision"]
}
