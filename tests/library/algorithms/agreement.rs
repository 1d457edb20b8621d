//! Consensus, generals, commit and atomic broadcast.

mod binary;
mod bounds;
mod commit;
mod formulas;
mod generals;
mod impossibility;
mod inputs;
mod judges;
mod sentences;
mod versions;

use itertools::Itertools;
use serde_json::Value;

use crate::search::exhaust;
use crate::support::{Trial, lesson};
use jeton::check::Verdict;
use jeton::lesson::{Lesson, Source};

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

/// The properties that a search of every schedule finds broken, with spaces between them.
#[track_caller]
fn broken_by_search(algorithm: &str, processes: usize, settings: &str) -> String {
    match exhaust(&lesson(&format!("algorithm = '{algorithm}'\ntopology.processes = {processes}\n{settings}"))).verdict
    {
        Verdict::Holds => String::new(),
        Verdict::Violated(found) => found.properties().join(" "),
        Verdict::Incomplete(_) => panic!("no verdict on {algorithm} with {settings}"),
    }
}

#[track_caller]
fn assert_refused(text: &str, words: &str) {
    let error = Lesson::parse(Source::new("test", text)).err().unwrap().to_string();
    assert!(error.contains(words), "{error}");
}
