//! The folders in `examples`, and the tutorial that builds one of them.

use serde_json::json;

use crate::support::Folder;

const TUTORIAL: &str = include_str!("../../../docs/tutorial.md");
const PROGRAM: &str = include_str!("../../../examples/suzuki-kasami/algorithm.py");
const LESSON: &str = include_str!("../../../examples/suzuki-kasami/lesson.toml");
const LAB: &str = include_str!("../../../examples/suzuki-kasami/lab.toml");
const ROUTE_PROGRAM: &str = include_str!("../../../examples/random-route/Algorithm.java");
const ROUTE_LESSON: &str = include_str!("../../../examples/random-route/lesson.toml");

/// The tutorial's code blocks in that language.
fn blocks(language: &str) -> Vec<&'static str> {
    let fenced = TUTORIAL.split("```").skip(1).step_by(2);
    fenced.filter_map(|block| block.strip_prefix(language)?.strip_prefix('\n')).collect()
}

/// The program after the tutorial's edit.
fn planted_bug() -> String {
    let line = |sign| blocks("diff")[0].lines().find_map(|line| line.strip_prefix(sign)).unwrap();
    assert_eq!(PROGRAM.matches(line('-')).count(), 1);
    PROGRAM.replace(line('-'), line('+'))
}

fn suzuki_kasami() -> Folder {
    let folder = Folder::with("algorithm.py", PROGRAM);
    folder.write("lesson.toml", LESSON);
    folder.write("lab.toml", LAB);
    folder.write("bug.py", planted_bug());
    folder
}

fn random_route() -> Folder {
    let folder = Folder::with("Algorithm.java", ROUTE_PROGRAM);
    folder.write("lesson.toml", ROUTE_LESSON);
    folder
}

#[test]
fn the_tutorial_shows_the_files_of_the_example() {
    assert_eq!(blocks("python"), [PROGRAM]);
    assert_eq!(blocks("toml"), [LESSON, LAB]);
}

#[test]
fn suzuki_kasami_keeps_one_token_on_every_schedule() {
    let folder = suzuki_kasami();
    let report = folder.jeton(&["run", "lesson.toml", "--json"]).json();
    assert_eq!(report["entries"], json!([2, 3]));
    assert_eq!(report["properties"]["one-token"], "holds");
    assert_eq!(folder.jeton(&["check", "lesson.toml", "--json"]).json()["verdict"], "holds");
}

#[test]
fn an_entry_costs_n_messages_under_either_load() {
    let costs = suzuki_kasami().jeton(&["compare", "lesson.toml", "--processes", "3,5", "--format", "json"]).json();
    let rows = costs["rows"].as_array().unwrap();
    assert_eq!(rows.len(), 4);
    for row in rows {
        let n = row["processes"].as_f64().unwrap();
        assert_eq!(row["formula"], "n");
        assert_eq!([row["messages"].as_f64(), row["predicted"].as_f64()], [Some(n); 2], "{row}");
    }
}

#[test]
fn the_planted_bug_is_found_and_its_counterexample_replays_alone() {
    let folder = suzuki_kasami();
    let check = folder.jeton(&["check", "lesson.toml", "--program", "bug.py", "--save", "broken.toml"]);
    check.exits(1).prints(&["A schedule of 2 actions", "one token is violated"]);
    let elsewhere = Folder::with("broken.toml", folder.read("broken.toml"));
    // Only Linux can confine the program that the file carries.
    let trust: &[&str] = if cfg!(target_os = "linux") { &[] } else { &["--trust"] };
    let report = elsewhere.jeton(&[&["run", "broken.toml", "--json"], trust].concat()).json();
    assert_eq!(report["properties"]["one-token"], "violated");
}

#[test]
fn only_the_hidden_test_of_the_lab_catches_the_bug() {
    let folder = suzuki_kasami();
    let score = |program| folder.marks(&["lab.toml", program])[0]["score"].as_f64();
    assert_eq!(score("algorithm.py"), Some(5.0));
    assert_eq!(score("bug.py"), Some(2.0));
    folder.jeton(&["new", "lab", "lab.toml", "students"]).exits(0);
    folder.jeton(&["grade", "students/lab.toml", "bug.py", "--fail-under", "100"]).exits(0);
}

#[cfg(unix)]
#[test]
fn two_viewers_follow_the_lesson() {
    use crate::classroom::rig::{CODE, SMALL, present};

    let folder = suzuki_kasami();
    let (mut presenter, address) = present(&folder, &["lesson.toml"]);
    let mut viewers = [address.join(CODE, SMALL), address.join(CODE, SMALL)];
    presenter.awaits("2 viewers").press("\r");
    for viewer in &mut viewers {
        viewer.awaits("Suzuki-Kasami").awaits("p1 has the token.").awaits("asks everyone").awaits("one token");
    }
}

#[test]
fn the_search_tries_every_route_of_the_parcel() {
    let folder = random_route();
    let report = folder.jeton(&["run", "lesson.toml", "--json"]).json();
    assert_eq!(report["processes"]["p4"]["outputs"]["cost"], 1 + 1 + 1);
    let search = folder.jeton(&["check", "lesson.toml", "--json"]).json();
    assert_eq!(search["verdict"], "holds");
    assert!(search["reached"]["cheapest-route"].is_array(), "{search}");

    // The dearest route, by p3 and then p2, costs 4 + 1 + 5.
    folder.write("lesson.toml", ROUTE_LESSON.replace("<= 10", "<= 9"));
    folder.jeton(&["check", "lesson.toml"]).exits(1).prints(&["bounded cost is violated"]);
}
