//! `jeton run` plays and judges both runs of a lesson that has two.

use crate::support::{Folder, jeton};

const PAIR: &str = "algorithm = 'lamport'\n[beside]\nalgorithm = 'ricart-agrawala'\nwatch = 1\n[[step]]\ndo = ['request p1', 'settle']\n";

fn folder_with(lesson: &str) -> Folder {
    Folder::with("pair.toml", lesson)
}

#[test]
fn the_report_gains_a_field_for_the_second_run() {
    let report = folder_with(PAIR).jeton(&["run", "pair.toml", "--json"]).json();
    // 3(n-1) against 2(n-1).
    assert_eq!([&report["messages"]["sent"], &report["beside"]["messages"]["sent"]], [6, 4]);
}

#[test]
fn the_log_tells_both_runs_and_compares_the_views() {
    jeton(&["run", "generals-two-worlds"]).exits(0).prints(&["The commander is the traitor", "p2's view is the same"]);
    folder_with(PAIR).jeton(&["run", "pair.toml"]).exits(0).prints(&["p1's views first differ", "REPLY", "OK"]);
}

#[test]
fn the_second_run_is_judged_and_its_mistakes_are_placed() {
    let cases = [
        (format!("{PAIR}beside.expect = {{ 'messages.sent' = 6 }}"), 1, "pair.toml:7"),
        (PAIR.replace("watch = 1", "breaks = ['progress']"), 1, "Second run: progress is in `breaks`"),
        (format!("{PAIR}beside.do = ['release p1']"), 2, "not inside"),
        (PAIR.replace("watch = 1", "watch = 9"), 2, "pair.toml:4"),
        (PAIR.replace("watch = 1", "captions = ['one']"), 2, "two captions"),
        ("algorithm = 'lamport'\n[[step]]\nbeside.do = ['step']".to_string(), 2, "add a [beside] table"),
    ];
    for (lesson, status, complaint) in cases {
        let ended = folder_with(&lesson).jeton(&["run", "pair.toml"]);
        assert!(ended.status == Some(status) && ended.stderr.contains(complaint), "{lesson}\n{}", ended.stderr);
    }
}

#[test]
fn a_saved_pair_replays_both() {
    let folder = folder_with(&PAIR.replace("[beside]", "network.delay = [1, 9]\n[beside]\nseed = 3"));
    let first = folder.jeton(&["run", "pair.toml", "--json", "--seed", "7", "--save", "saved.toml"]).json();
    assert_eq!(folder.jeton(&["run", "saved.toml", "--json"]).json(), first);
}
