//! `jeton check`

use std::path::Path;

use serde_json::json;

use crate::support::{Folder, jeton};

const OVERTAKING: &str = "algorithm = 'lamport'\ntopology.processes = 2\nnetwork.order = 'any'";

fn folder_with(lesson: &str) -> Folder {
    Folder::with("lesson.toml", lesson)
}

#[test]
fn every_case_passes() {
    let cases = Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cases/check")).read_dir().unwrap();
    let passed = cases.map(|case| jeton(&["check", case.unwrap().path().to_str().unwrap()]).exits(0));
    assert!(passed.count() >= 14);
}

#[test]
fn holding_comes_with_its_bounds() {
    let folder = folder_with("algorithm = 'bully'\nworkload.initiators = [1]\nfaults.crashes = 1");
    let bounds = ["3 processes; p1 may call an election", "up to 1 crash", "FIFO", "until nothing is in flight"];
    folder.jeton(&["check", "lesson.toml"]).exits(0).prints(&["No schedule breaks"]).prints(&bounds);
}

#[test]
fn a_reduced_search_names_the_processes_that_are_interchangeable() {
    let folder = folder_with("algorithm = 'two-phase-commit'\ntopology.processes = 4\noptions.coordinator = 2");
    folder.jeton(&["check", "lesson.toml", "--reduce"]).exits(0).prints(&["p1, p3 and p4 are interchangeable"]);
}

#[test]
fn a_counterexample_is_told_and_saved_and_replays() {
    let folder = folder_with(OVERTAKING);
    folder.jeton(&["check", "lesson.toml", "--save", "found.toml"]).exits(1).prints(&[
        "6 actions",
        "gets REPLY from",
        "enters while",
    ]);
    let report = folder.jeton(&["run", "found.toml", "--json"]).json();
    assert_eq!(report["properties"]["mutual-exclusion"], "violated");
    folder.jeton(&["check", "found.toml"]).exits(0);
    folder.jeton(&["check", "lesson.toml", "--save", "found.toml"]).exits(2).complains(&["already exists"]);
}

#[test]
fn starvation_on_a_fair_cycle_is_found_and_replays_as_a_loop() {
    let (folder, program) = (Folder::new(), concat!(env!("CARGO_MANIFEST_DIR"), "/tests/programs/selfish_ring.py"));
    let told = folder.jeton(&["check", "le-lann", "--program", program, "--save", "found.toml"]).exits(1);
    told.prints(&["1. request p2", "2. loop", "5. deliver p3->p1 TOKEN", "progress is violated"]);
    folder.jeton(&["run", "found.toml", "--program", program]).exits(0).prints(&["for ever", "progress is violated"]);
    folder.jeton(&["run", "found.toml", "--trust"]).exits(0).prints(&["selfish_ring.py in place of le-lann"]);
}

#[test]
fn a_loop_that_does_not_come_back_is_refused() {
    let folder = folder_with("algorithm = 'le-lann'\n[[step]]\ndo = ['loop', 'deliver p1->p2']");
    folder.jeton(&["run", "lesson.toml"]).exits(2).complains(&["does not come back"]);
}

#[test]
fn a_lesson_that_means_to_break_what_holds_fails() {
    let folder = folder_with("algorithm = 'central'\ncheck.breaks = ['progress']");
    folder.jeton(&["check", "lesson.toml"]).exits(1).complains(&["no schedule does"]);
    folder.jeton(&["run", "lesson.toml"]).exits(0);
}

#[test]
fn a_limit_or_a_random_search_never_says_holds() {
    for flags in [["--max-states", "100"], ["--random", "5"]] {
        let ended = jeton(&[&["check", "lamport", "--json"], &flags[..]].concat()).exits(3);
        assert_eq!(serde_json::from_str::<serde_json::Value>(&ended.stdout).unwrap()["verdict"], json!("incomplete"));
    }
    jeton(&["check", "lamport", "--max-states", "100"]).exits(3).prints(&["No verdict", "100 states"]);
}

#[test]
fn a_wrong_budget_is_explained() {
    folder_with("algorithm = 'bully'\nfaults.crash = 1")
        .jeton(&["check", "lesson.toml"])
        .exits(2)
        .complains(&["`crashes`"]);
    folder_with("algorithm = 'bully'\nfaults.drops = -1")
        .jeton(&["check", "lesson.toml"])
        .exits(2)
        .complains(&["from 0"]);
}

#[cfg(target_os = "linux")]
#[test]
fn ctrl_c_says_how_far_it_got() {
    use std::process::{Command, Stdio};

    use rustix::process::{Pid, Signal, kill_process};

    let arguments = ["check", "lamport", "--processes", "6", "--threads", "1"];
    let child = Command::new(crate::support::JETON).args(arguments).stdout(Stdio::piped()).spawn().unwrap();
    // The search has its own thread, which starts once Ctrl-C is caught.
    while std::fs::read_dir(format!("/proc/{}/task", child.id())).unwrap().count() < 2 {
        std::thread::sleep(std::time::Duration::from_millis(5));
    }
    kill_process(Pid::from_child(&child), Signal::INT).unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!(output.status.code(), Some(3));
    assert!(String::from_utf8(output.stdout).unwrap().contains("the search was stopped at"));
}

#[test]
fn a_deadlock_found_before_the_limit_does_not_vouch_for_safety() {
    let folder =
        folder_with("algorithm = 'le-lann'\nbreaks = ['progress']\noptions.acknowledge = true\nfaults.crashes = 1");
    folder.jeton(&["check", "lesson.toml"]).exits(1).prints(&["mutual exclusion is violated"]);
    let cut_short = folder.jeton(&["check", "lesson.toml", "--max-states", "1000"]);
    cut_short.exits(3).prints(&["progress is violated", "reached its limit at 1,000 states"]);
}

#[test]
fn a_loop_in_which_something_is_put_off_for_ever_is_refused() {
    for (algorithm, before, put_off) in [
        ("central", "'request p1'", "m1 never arrives"),
        ("bully", "'crash p3', 'elect p2', 'wait 1'", "never fires"),
        ("central", "'request p1', 'wait 2'", "p1 never leaves"),
    ] {
        let folder = folder_with(&format!("algorithm = '{algorithm}'\n[[step]]\ndo = [{before}, 'loop', 'event p2']"));
        folder.jeton(&["run", "lesson.toml"]).exits(2).complains(&[put_off]);
    }
}

#[test]
fn too_many_processes_to_exhaust_are_refused_at_once() {
    Folder::new().jeton(&["check", "gather", "--processes", "65"]).exits(2).complains(&["at most 64", "--random"]);
}
