//! Each built-in lab gives full marks to right solutions, and takes them from wrong ones for the right reason.
//!
//! `tests/labs/LAB` has whole solutions, and in `edits.toml` the changes that turn `reference.py` into others.

use std::fs;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use crate::support::{Folder, jeton};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Edits {
    #[serde(default)]
    right: Vec<Right>,
    wrong: Vec<Wrong>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Right {
    name: String,
    edits: Vec<(String, String)>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
struct Wrong {
    name: String,
    edits: Vec<(String, String)>,
    /// A test that it fails, and words from the reason given.
    fails: String,
    says: String,
    /// Whether `jeton run` finds nothing wrong with it.
    #[serde(default)]
    passes_a_friendly_run: bool,
}

fn home(lab: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/labs").join(lab)
}

fn edits(lab: &str) -> Edits {
    toml::from_str(&fs::read_to_string(home(lab).join("edits.toml")).unwrap()).unwrap()
}

fn edited(lab: &str, edits: &[(String, String)]) -> String {
    edits.iter().fold(fs::read_to_string(home(lab).join("reference.py")).unwrap(), |source, (old, new)| {
        assert!(source.contains(old), "no `{old}` in the reference solution of {lab}");
        source.replace(old, new)
    })
}

fn right_solutions_get_full_marks(lab: &str) {
    let folder = Folder::new();
    for file in home(lab).read_dir().unwrap().map(Result::unwrap).filter(|file| file.file_name() != "edits.toml") {
        fs::copy(file.path(), folder.path("").join(file.file_name())).unwrap();
    }
    for right in edits(lab).right {
        folder.write(&format!("{}.py", right.name), edited(lab, &right.edits));
    }
    let cards = folder.marks(&[lab, "."]);
    assert!(cards.len() >= 2);
    cards.iter().for_each(|card| assert_eq!(card["score"], card["max_score"], "{card:#}"));
}

fn the_starter_runs_and_scores_nothing(lab: &str) {
    let folder = Folder::new();
    folder.jeton(&["new", "lab", lab, "."]).exits(0).prints(&[&format!("jeton grade {lab} solution.py")]);
    let card = folder.marks(&[lab, "solution.py"]).remove(0);
    assert_eq!(card["score"], 0, "{card:#}");
    for test in card["tests"].as_array().unwrap() {
        assert!(!test["message"].as_str().unwrap().contains("The program fails"), "{test:#}");
        assert!(folder.read("README.md").contains(test["name"].as_str().unwrap()));
    }
}

fn mistakes_lose_marks(lab: &str) {
    let mistakes = edits(lab).wrong;
    assert!(mistakes.len() >= 4 && mistakes.iter().any(|wrong| wrong.passes_a_friendly_run));
    for wrong in mistakes {
        let folder = Folder::new();
        folder.write("wrong.py", edited(lab, &wrong.edits));
        let test = folder.marks(&[lab, "wrong.py", "--test", &wrong.fails, "--out", "out"])[0]["tests"][0].take();
        assert!(
            test["score"] == 0 && test["message"].as_str().unwrap().contains(&wrong.says),
            "{}: {test:#}",
            wrong.name
        );
        let replay = folder.jeton(&["run", test["replay"].as_str().unwrap(), "--program", "wrong.py", "--quiet"]);
        // A run is not judged on its cost, nor on going on for long.
        let is_shown =
            !["this algorithm sends", "never comes to an end"].iter().any(|words| wrong.says.contains(words));
        assert!(replay.status == Some(1) || !is_shown && replay.status == Some(0), "{}: {replay:?}", wrong.name);
        if wrong.passes_a_friendly_run {
            let friendly = folder.jeton(&["run", lab, "--program", "wrong.py", "--quiet"]);
            assert_eq!(friendly.status, Some(0), "{}: {friendly:?}", wrong.name);
        }
    }
}

macro_rules! labs {
    ($($lab:ident),*) => {
        const LABS: &[&str] = &[$(stringify!($lab)),*];
        $(
            #[test]
            fn $lab() {
                let lab = stringify!($lab).replace('_', "-");
                right_solutions_get_full_marks(&lab);
                the_starter_runs_and_scores_nothing(&lab);
                mistakes_lose_marks(&lab);
            }
        )*
    };
}

labs!(central, lamport, ricart_agrawala, le_lann, chandy, raymond, bully, chang_roberts, flooding, oral_messages);

#[test]
fn those_are_all_the_labs() {
    let list = jeton(&["list", "--json"]).json();
    let ids = list["labs"].as_array().unwrap().iter().map(|lab| lab["id"].as_str().unwrap().replace('-', "_"));
    assert_eq!(Vec::from_iter(ids), LABS);
}

/// Between them, these have every handler that a built-in lab's starter has.
#[test]
fn a_java_starter_compiles_and_fails() {
    for (lab, test) in [("central", "One client enters"), ("bully", "The highest calls"), ("flooding", "No crash")] {
        let folder = Folder::new();
        folder.jeton(&["new", "lab", lab, ".", "--language", "java"]).exits(0);
        let test = folder.marks(&[lab, "Solution.java", "--test", test])[0]["tests"][0].take();
        assert!(test["score"] == 0 && !test["message"].as_str().unwrap().contains("The program fails"), "{test:#}");
    }
}

#[test]
fn another_algorithm_keeps_the_properties_and_still_loses_marks() {
    for (lab, solved) in [("lamport", "ricart-agrawala"), ("chandy", "ricart-agrawala")] {
        let program = home(solved).join("reference.py").display().to_string();
        let card = Folder::new().marks(&[lab, &program]).remove(0);
        assert!(card["score"].as_u64() < card["max_score"].as_u64(), "{card:#}");
    }
}
