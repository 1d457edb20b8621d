//! Sheets, answer files and the schema, from the command line.

use crate::support::{Folder, jeton};

#[test]
fn a_sheet_in_a_file_runs_as_it_does_by_its_id() {
    let folder = Folder::new();
    folder.jeton(&["new", "sheet", "Entry_Order", "sheet.toml", "--seed", "A. Lovelace"]).exits(0);
    let by_id = folder.jeton(&["run", "practice:entry-order:a. lovelace"]).exits(0).prints(&["Answer: p"]);
    assert_eq!(folder.jeton(&["run", "sheet.toml"]).exits(0).stdout, by_id.stdout);
    jeton(&["run", "practice:clock:1"]).exits(2).complains(&["did you mean `clocks`?"]);
}

#[test]
fn a_file_to_fill_in_has_the_questions_and_none_of_the_answers() {
    let folder = Folder::new();
    let new = |arguments: &[&str]| folder.jeton(&[&["new", "answers"], arguments].concat());
    new(&["practice:clocks", "a.toml"]).exits(2).complains(&["--student"]);
    new(&["lamport", "a.toml"]).exits(2).complains(&["no question"]);
    new(&["practice:clocks", "a.toml", "--student", "Ζωή"]).exits(0);
    let text = folder.read("a.toml");
    assert!(text.contains("lesson = \"practice:clocks:ζωή\"") && text.contains("What is the vector of"), "{text}");
    assert_eq!(text.matches(" = \"\"").count(), 5);
    new(&["practice:clocks:1", "a.toml"]).exits(2).complains(&["already exists"]);
}

#[test]
fn a_challenge_to_fill_in_states_the_task_and_how_to_write_an_action() {
    let folder = Folder::new();
    folder.jeton(&["new", "answers", "challenge-two-inside", "a.toml"]).exits(0);
    let text = folder.read("a.toml");
    for part in ["Your task: get both inside", "Lamport", "deliver MSG", "REPLY"] {
        assert!(text.contains(part), "no `{part}` in {text}");
    }
}

#[test]
fn the_schema_lists_the_algorithms() {
    let ids = jeton(&["list", "--json"]).json()["algorithms"].as_array().unwrap().len();
    assert_eq!(jeton(&["schema"]).json()["properties"]["algorithm"]["enum"].as_array().unwrap().len(), ids);
}

#[test]
fn a_folder_with_no_lesson_is_refused() {
    jeton(&["play", "."]).exits(2).complains(&["holds no lesson"]);
    jeton(&["play", ".", "--seed", "2"]).exits(2).complains(&["for one lesson"]);
}
