//! Labs that say how another language is built and run.

use super::{LAB, assert_says, scores};
use crate::support::{Folder, jeton};

const LANGUAGES: &str = r#"
[language.c]
build = "cc -O1 -o program *.c"
run = "./program"

[language.js]
run = 'node "$PROGRAM"'
"#;
const C: &str = include_str!("../../programs/central.c");
const JAVASCRIPT: &str = include_str!("../../programs/central.js");

#[test]
fn c_and_javascript_are_marked_and_replayed() {
    let folder = Folder::with("lab.toml", format!("{LAB}{LANGUAGES}"));
    folder.write("class/ann/solution.c", C);
    folder.write("class/bob/it's $(mine).js", JAVASCRIPT.split_once('\n').unwrap().1);
    folder.write("class/cy/solution.c", C.replace("busy = 1", "busy = 0"));
    folder.write("class/di/solution.c", C.replace("return 0;", "return 0"));
    let cards = folder.marks(&["lab.toml", "class", "--out", "out", "--trust"]);
    assert_eq!(scores(&cards), [("ann", 8), ("bob", 8), ("cy", 1), ("di", 0)]);
    assert_says(&cards[3]["remarks"], "does not build: solution.c");
    let [replay, program] = [&cards[2]["tests"][1]["replay"], &cards[2]["program"]].map(|path| path.as_str().unwrap());
    folder.jeton(&["run", replay, "--program", program]).prints(&["mutual exclusion", "is violated"]);
}

#[cfg(target_os = "linux")]
#[test]
fn a_build_cannot_read_the_lab() {
    let folder = Folder::with("lab.toml", format!("{LAB}{LANGUAGES}"));
    folder.write("solution.c", format!("#include \"{}\"\n", folder.path("lab.toml").display()));
    let ended = folder.jeton(&["grade", "lab.toml", "solution.c"]);
    assert!(ended.stdout.contains("denied") || ended.stderr.contains("cannot be confined"), "{ended:?}");
}

#[test]
fn a_missing_compiler_stops_the_marking_and_costs_nobody_marks() {
    for language in ["build = 'nosuchcc'\nrun = './program'", "run = 'nosuchnode x'"] {
        let folder = Folder::with("lab.toml", format!("{LAB}[language.c]\n{language}"));
        folder.write("solution.c", C);
        folder.jeton(&["grade", "lab.toml", "solution.c", "--trust"]).exits(2).complains(&["is missing", "nosuch"]);
    }
}

#[test]
fn the_schema_of_labs_has_their_keys_and_those_of_lessons() {
    let schema = jeton(&["schema", "lab"]).json();
    let lab: toml::Table = format!("{LAB}{LANGUAGES}").parse().unwrap();
    lab.keys().for_each(|key| assert!(schema["properties"][key].is_object(), "{key}"));
    assert_eq!(schema["properties"]["test"]["items"]["required"], serde_json::json!(["name"]));
    assert!(schema["definitions"]["lesson"]["properties"]["topology"].is_object());
}
