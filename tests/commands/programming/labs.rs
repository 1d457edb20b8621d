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

/// With a list kept for debugging, no state repeats, and a search uses up its budget.
fn with_log(source: &str) -> String {
    let opening = "message: jeton.Message) -> None:\n";
    assert!(source.contains(opening));
    source.replace(
        opening,
        &format!("{opening}        self.log = [*vars(self).get('log', []), (sender, message.kind)]\n"),
    )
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
        let (source, is_search) = (edited(lab, &wrong.edits), wrong.fails.starts_with("Every"));
        folder.write("wrong.py", if is_search { with_log(&source) } else { source });
        let test = folder.marks(&[lab, "wrong.py", "--test", &wrong.fails, "--out", "out"])[0]["tests"][0].take();
        assert!(
            test["score"] == 0 && test["message"].as_str().unwrap().contains(&wrong.says),
            "{}: {test:#}",
            wrong.name
        );
        let replay = folder.jeton(&["run", test["replay"].as_str().unwrap(), "--program", "wrong.py", "--quiet"]);
        assert!(replay.status == Some(1) && replay.stderr.contains(&wrong.says), "{}: {replay:?}", wrong.name);
        let right = home(lab).join("reference.py").display().to_string();
        let mended = folder.jeton(&["run", test["replay"].as_str().unwrap(), "--program", &right, "--quiet"]);
        assert_eq!(mended.status, Some(0), "{}: {mended:?}", wrong.name);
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

labs!(
    central,
    lamport,
    ricart_agrawala,
    le_lann,
    chandy,
    raymond,
    bully,
    chang_roberts,
    flooding,
    oral_messages,
    suzuki_kasami,
    echo,
    chandy_lamport,
    reliable_broadcast,
    causal_broadcast,
    abd,
    two_phase_commit,
    paxos,
    raft
);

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

#[test]
fn subtle_mistakes_lose_the_marks_of_the_tests_that_are_about_them() {
    let mistakes = [
        ("lamport", "lamport_release_sets_clock_back.py", vec!["Slow requests"]),
        ("oral-messages", "om_skips_null.py", vec!["No majority, or no order"]),
        (
            "chang-roberts",
            "cr_winner_silent.py",
            vec!["The highest calls", "A second election", "Random delays, more processes", "Every schedule"],
        ),
    ];
    for (lab, file, lost) in mistakes {
        let program = home("../mutants/known").join(file).display().to_string();
        let card = Folder::new().marks(&[lab, &program]).remove(0);
        let failed = card["tests"].as_array().unwrap().iter().filter(|test| test["score"] == 0);
        assert_eq!(Vec::from_iter(failed.map(|test| test["name"].as_str().unwrap())), lost);
    }
}

/// A run shows what went wrong, and never why.
#[test]
fn every_hint_is_worded_as_something_to_check() {
    for file in Path::new(env!("CARGO_MANIFEST_DIR")).join("labs").read_dir().unwrap() {
        let lab = fs::read_to_string(file.unwrap().path()).unwrap();
        let hints = Vec::from_iter(lab.split("hint = \"").skip(1));
        assert!(!hints.is_empty());
        hints.iter().for_each(|hint| assert!(hint.starts_with("Check "), "{:?}", hint.lines().next()));
    }
}

#[test]
fn a_program_with_right_clocks_is_not_sent_to_them_alone() {
    let reason = |test: &str, edits: &[(&str, &str)]| {
        let edits = Vec::from_iter(edits.iter().map(|&(old, new)| (old.to_string(), new.to_string())));
        let folder = Folder::with("wrong.py", edited("ricart-agrawala", &edits));
        folder.marks(&["ricart-agrawala", "wrong.py", "--test", test])[0]["tests"][0]["message"].to_string()
    };
    let hasty = reason("The earlier request goes first", &[("if not self.awaited:", "if len(self.awaited) == 1:")]);
    assert!(hasty.contains("`mutual exclusion` is violated") && !hasty.contains("stamp"), "{hasty}");
    let never_cleared = [("self.mine, self.deferred = None, set()", "self.mine = None"), (".remove", ".discard")];
    let stale = reason("Slow requests", &never_cleared);
    assert!(stale.contains("sent only once"), "{stale}");
}

#[test]
fn a_slip_in_the_last_thing_that_a_process_does_leaves_some_marks() {
    let slips = [
        ("central", r#"self.send(self.options["coordinator"], "RELEASE")"#, "pass", "One client enters"),
        ("lamport", r#"self.send_each(self.others, "RELEASE")"#, "pass", "One request"),
        ("ricart-agrawala", "self.send_each(self.deferred", "self.send_each(self.defered", "One request"),
        ("le-lann", "self.wanting = False\n        self.pass_on()", "self.pas_on()", "The token goes round"),
        ("chandy", "self.inside = False\n        self.serve()", "self.srve()", "One request"),
        ("raymond", "self.inside = False\n        self.serve()", "self.srve()", "One request"),
        ("bully", "self.name_leader(leader)", "leader == self.id or self.name_leader(leader)", "The highest is dead"),
        ("flooding", "self.decide(min(self.known))", "pass", "Message cost"),
        ("oral-messages", "self.worth(root)", "None", "Message cost"),
    ];
    for (lab, right, wrong, kept) in slips {
        let folder = Folder::with("nearly.py", edited(lab, &[(right.into(), wrong.into())]));
        let card = folder.marks(&[lab, "nearly.py"]).remove(0);
        let is_kept = |test: &serde_json::Value| test["name"] == kept && test["score"] == test["max_score"];
        assert!(
            card["tests"].as_array().unwrap().iter().any(is_kept) && card["score"] != card["max_score"],
            "{card:#}"
        );
    }
}

#[test]
fn a_right_solution_with_a_log_loses_nothing_to_the_search() {
    let folder = Folder::new();
    folder.write("right.py", with_log(&edited("le-lann", &[])));
    folder.jeton(&["grade", "le-lann", "right.py"]).prints(&["11/11", "used up its budget"]);
}

#[test]
fn a_searched_replay_ends_with_its_schedule_and_says_when_a_program_has_left_it() {
    let (folder, lab) = (Folder::new(), "ricart-agrawala");
    folder.write("right.py", edited(lab, &[]));
    folder.write("wrong.py", edited(lab, &[("self.clock = max(self.clock, message.stamp)".into(), "pass".into())]));
    let test = folder.marks(&[lab, "wrong.py", "--test", "Every schedule", "--out", "out"])[0]["tests"][0].take();
    let replay = test["replay"].as_str().unwrap();
    let log = folder.jeton(&["run", replay, "--program", "wrong.py"]).exits(1).stdout;
    assert_eq!(log.matches(" requests ").count(), folder.read(replay).matches("\"request p").count(), "{log}");
    let mended = folder.jeton(&["run", replay, "--program", "right.py"]);
    mended.exits(0).prints(&["does not follow this schedule", "this run passes"]);
}

#[test]
fn a_scripted_replay_gives_no_advice_meant_for_authors() {
    let (folder, lab, test) = (Folder::new(), "chandy", "First come, first served");
    folder.write("wrong.py", edited(lab, &[("pop(0)".into(), "pop()".into())]));
    let test = folder.marks(&[lab, "wrong.py", "--test", test, "--out", "out"])[0]["tests"][0].take();
    let ended = folder.jeton(&["run", test["replay"].as_str().unwrap(), "--program", "wrong.py"]).exits(1);
    let ended = ended.complains(&["expected `entries`", "steps through the run"]);
    assert!(!ended.stderr.contains("lesson") && !ended.stderr.contains("`release`"), "{ended:?}");
}

#[test]
fn a_handout_shows_the_calls_that_its_lab_needs() {
    let handout = |lab, language| {
        let folder = Folder::new();
        folder.jeton(&["new", "lab", lab, ".", "--language", language]).exits(0);
        folder.read("README.md")
    };
    let (bully, ring) = (handout("bully", "java"), handout("le-lann", "python"));
    assert!(["optionInt(\"timeout\")", "setTimer", "nameLeader"].iter().all(|call| bully.contains(call)), "{bully}");
    assert!(!bully.contains("holder") && !bully.contains("enter()"), "{bully}");
    assert!(
        ring.contains("self.options[\"holder\"]") && ring.contains("self.enter()") && !ring.contains("timer"),
        "{ring}"
    );
}

const OWN_LAB: &str = "lesson.algorithm = 'central'
[[test]]
name = 'Open'
[[test]]
name = 'Secret'
hidden = true
points = 2
lesson.topology.processes = 3
[[test.case]]
lesson.step = [{ do = ['request p2'] }]
";

#[test]
fn the_students_copy_says_what_the_hidden_tests_are_worth() {
    let folder = Folder::new();
    folder.write("own.toml", OWN_LAB);
    folder.jeton(&["new", "lab", "own.toml", "mine"]).exits(0);
    folder.jeton(&["grade", "mine/lab.toml", "mine/solution.py"]).prints(&["0/1", "hidden tests, worth 2 more points"]);
    assert!(!folder.jeton(&["grade", "own.toml", "mine/solution.py"]).stdout.contains("more points"));
}

#[test]
fn a_slip_in_a_lab_is_shown_where_it_was_written() {
    let slips = [
        ("'central'", "'centrl'", "own.toml:1:20", "centrl"),
        ("points = 2", "points = 1.5", "own.toml:7:10", "a whole number from 1"),
        ("topology.processes", "topology.proceses", "own.toml:8:17", "in the test `Secret`"),
        ("request p2", "request p9", "own.toml:10:24", "in the test `Secret`"),
        ("lesson.algorithm = 'central'", "", "own.toml:3:8", "algorithm"),
    ];
    for (right, wrong, place, words) in slips {
        let folder = Folder::new();
        folder.write("own.toml", OWN_LAB.replace(right, wrong));
        folder.jeton(&["new", "lab", "own.toml", "mine"]).exits(2).complains(&[place, words]);
    }
}
