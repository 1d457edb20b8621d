//! Every lesson that comes with Jeton does what it says.

use std::path::{Path, PathBuf};

use itertools::Itertools;

use crate::support::{Folder, jeton};

fn ids(section: &str) -> Vec<String> {
    let list = jeton(&["list", "--json"]).json();
    let ids = list[section].as_array().unwrap().iter().map(|item| item["id"].as_str().unwrap().to_string());
    ids.collect()
}

fn children(folder: impl AsRef<Path>) -> impl Iterator<Item = PathBuf> {
    folder.as_ref().read_dir().unwrap().map(|entry| entry.unwrap().path())
}

fn assert_all_pass(lessons: &[String]) {
    assert!(!lessons.is_empty());
    let runs = lessons.iter().map(|lesson| (lesson, jeton(&["run", lesson])));
    let failures = runs.filter(|(_, ended)| ended.status != Some(0) || ended.stderr.contains("error"));
    let failures = failures.map(|(lesson, ended)| format!("{lesson}: {}", ended.stderr)).join("\n");
    assert!(failures.is_empty(), "{failures}");
}

#[test]
fn every_built_in_lesson_passes() {
    assert_all_pass(&ids("lessons"));
}

#[test]
fn every_lesson_file_is_listed_under_an_id_of_its_own() {
    let files = children(concat!(env!("CARGO_MANIFEST_DIR"), "/lessons")).filter(|path| path.is_dir());
    assert_eq!(ids("lessons").len(), files.flat_map(children).count());
    let twice = ids("lessons").into_iter().chain(ids("algorithms")).duplicates().collect_vec();
    assert!(twice.is_empty(), "{twice:?}");
    jeton(&["list"]).exits(0).prints(&ids("lessons").iter().map(String::as_str).collect_vec());
}

#[test]
fn every_case_passes() {
    let folders = children(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cases"));
    let cases = folders.filter(|folder| folder.is_dir() && !folder.ends_with("check")).flat_map(children);
    assert_all_pass(&cases.map(|path| path.display().to_string()).collect_vec());
}

#[test]
fn every_sandbox_passes_at_any_size() {
    for (algorithm, size) in ids("algorithms").iter().cartesian_product(["1", "2", "9"]) {
        let report = jeton(&["run", algorithm, "--processes", size, "--json"]).json();
        assert_eq!(report["processes"].as_object().unwrap().len().to_string(), size);
    }
}

#[test]
fn every_starter_passes_and_each_of_its_commented_options_is_accepted() {
    for algorithm in jeton(&["list", "--json"]).json()["algorithms"].as_array().unwrap() {
        let folder = Folder::new();
        folder.jeton(&["new", "lesson", algorithm["id"].as_str().unwrap(), "mine.toml"]).exits(0);
        folder.jeton(&["run", "mine.toml"]).exits(0).prints(&["Answer: "]);
        for option in algorithm["options"].as_array().unwrap() {
            let setting = format!("{} = ", option["name"].as_str().unwrap());
            let edited = folder.read("mine.toml").replacen(&format!("\n# {setting}"), &format!("\n{setting}"), 1);
            assert_ne!(edited, folder.read("mine.toml"));
            folder.write("edited.toml", edited);
            // An option may break a promise, or need another, but it is never unknown or of the wrong type.
            let complaint = folder.jeton(&["run", "edited.toml"]).stderr;
            assert!(!complaint.contains("error: unknown") && !complaint.contains("error: expected a"), "{complaint}");
        }
    }
}

#[test]
fn completions_offer_the_commands_and_the_ids() {
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        jeton(&["completions", shell]).exits(0).prints(&["jeton", "play", "max-events"]);
    }
    jeton(&["completions", "bash"]).prints(&["ricart-agrawala", &ids("lessons")[0]]);
}

#[test]
fn help_shows_examples() {
    for command in [&[][..], &["play"], &["run"], &["new", "lesson"]] {
        jeton(&[command, &["--help"]].concat()).exits(0).prints(&["Example"]);
    }
}
