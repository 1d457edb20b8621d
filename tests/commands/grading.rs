//! `jeton grade`, on a small lab whose marks can be worked out by hand.

mod adjusting;
mod answers;
#[cfg(target_os = "linux")]
mod confinement;
mod doubts;
mod downloads;
mod formats;
mod gradebooks;
mod intake;
#[cfg(unix)]
mod languages;
mod misbehaviour;
mod similar;
mod teaching;

use serde_json::Value;

use crate::support::Folder;

const LAB: &str = r#"
title = "A coordinator"
handout = "Serve those who wait in turn."
lesson = { algorithm = "central", topology.processes = 4 }

[[test]]
name = "Alone"
messages = 3
lesson.step = [{ do = ["request p2", "settle"], expect.entries = [2] }]

[[test]]
name = "Every schedule"
points = 3
hint = "Grant one at a time."
search = true

# A secret comment.
[[test]]
name = "In turn"
points = 4
hidden = true
lesson.topology.processes = [71, 72, 73, 74]
lesson.step = [{ do = ["request p71", "request p72", "request p73", "settle"], expect.entries = [71, 72, 73] }]
"#;

/// Earns 1 + 3 + 4.
const RIGHT: &str = include_str!("../labs/central/reference.py");

/// Earns 1 + 3: only the hidden test looks at the order.
fn unfair() -> String {
    RIGHT.replace("pop(0)", "pop()")
}

/// Earns 1: it grants every request at once.
fn careless() -> String {
    RIGHT.replace("self.busy = True", "pass")
}

fn with_lab() -> Folder {
    let folder = Folder::new();
    folder.write("lab.toml", LAB);
    folder
}

/// In `class`, Ann has 8 points of 8, bob 4 and Chloé 1.
fn with_class() -> Folder {
    let folder = with_lab();
    folder.write("class/Chloé.py", careless());
    folder.write("class/bob/lab 1/mine.py", unfair());
    folder.write("class/Ann.py", RIGHT);
    folder
}

/// In `moodle` and in `canvas`, Ann (11) has 8 points of 8, Bob (12) 4 and Chloé (13) 1. In `canvas`, Bob is late.
fn with_downloads() -> Folder {
    let folder = with_lab();
    let moodle = ["Ann Quill_11", "Bob Reed_12", "Chloé Marais_13"];
    let canvas = ["quillann_11", "reedbob_LATE_12", "maraischloé_13"];
    for (place, program) in [RIGHT.to_string(), unfair(), careless()].iter().enumerate() {
        folder.write(&format!("moodle/{}_assignsubmission_file/solution.py", moodle[place]), program);
        folder.write(&format!("canvas/{}_90{place}_solution.py", canvas[place]), program);
    }
    folder
}

/// Each submission's name and score.
fn scores(cards: &[Value]) -> Vec<(&str, u64)> {
    cards.iter().map(|card| (card["name"].as_str().unwrap(), card["score"].as_u64().unwrap())).collect()
}

#[track_caller]
fn assert_says(told: &Value, words: &str) {
    assert!(told.to_string().contains(words), "no `{words}` in {told:#}");
}

fn rows(table: &str) -> Vec<Vec<String>> {
    let reader = csv::ReaderBuilder::new().has_headers(false).from_reader(table.as_bytes());
    reader.into_records().map(|row| row.unwrap().iter().map(String::from).collect()).collect()
}

/// Each test case of a JUnit report: whose it is, its name, and whether it passed.
fn cases(report: &str) -> Vec<(String, String, bool)> {
    let document = roxmltree::Document::parse(report).unwrap();
    let case = |node: roxmltree::Node| {
        let [owner, name] = ["classname", "name"].map(|key| node.attribute(key).unwrap().to_string());
        (owner, name, !node.children().any(|child| child.has_tag_name("failure")))
    };
    document.descendants().filter(|node| node.has_tag_name("testcase")).map(case).collect()
}
