//! The files of release 1 still open, and give what they gave.

use std::path::Path;
use std::process::Command;

use serde_json::Value;

use crate::support::{Ended, JETON};

/// The paths at which `today` has lost or changed something. It may have more fields.
fn differences(path: &str, released: &Value, today: Option<&Value>) -> Vec<String> {
    match (released, today) {
        (Value::String(any), Some(_)) if any == "*" => Vec::new(),
        (Value::Object(fields), Some(Value::Object(today))) => fields
            .iter()
            .flat_map(|(key, field)| differences(&format!("{path}.{key}"), field, today.get(key)))
            .collect(),
        (Value::Array(items), Some(Value::Array(today))) if items.len() == today.len() => {
            (0..items.len()).flat_map(|n| differences(&format!("{path}.{n}"), &items[n], today.get(n))).collect()
        }
        _ if Some(released) == today => Vec::new(),
        _ => vec![format!("{path} was {released}, and is {}", today.map_or("absent".into(), Value::to_string))],
    }
}

fn assert_as_released(verb: &str) {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/released");
    let mut compared = 0;
    for line in include_str!("../released/results.jsonl").lines() {
        let released: Value = serde_json::from_str(line).unwrap();
        let command = released["command"].as_str().unwrap();
        if command.starts_with(verb) {
            let ended = Ended::of(Command::new(JETON).current_dir(&folder).args(command.split(' ')));
            assert_eq!(Value::from(ended.status), released["status"], "jeton {command}\n{}", ended.stderr);
            let changed = differences("", &released["json"], serde_json::from_str(&ended.stdout).ok().as_ref());
            assert!(changed.is_empty(), "jeton {command}\n{}", changed.join("\n"));
            compared += 1;
        }
    }
    assert!(compared > 0);
}

#[test]
fn lessons_saved_runs_and_programs_run_as_they_did() {
    assert_as_released("run");
}

#[test]
fn searches_end_as_they_did() {
    assert_as_released("check");
}

#[test]
fn solutions_and_answers_earn_what_they_did() {
    assert_as_released("grade");
}
