//! What is printed, and what `--out` writes.

use std::collections::BTreeMap;
use std::fs;

use serde_json::json;

use super::*;

fn printed(folder: &Folder, submission: &str, format: &str) -> String {
    folder.jeton(&["grade", "lab.toml", submission, "--format", format]).exits(0).stdout
}

#[test]
fn text_gives_each_lost_mark_a_reason_and_sums_up_the_class() {
    let text = printed(&with_class(), "class", "text");
    let places = ["Ann.py: 8/8", "bob: 4/8", "Chloé.py: 1/8", "✗ 0/3  Every schedule", "mutual exclusion", "Grant one"];
    assert!(places.map(|part| text.find(part).expect(&text)).is_sorted(), "{text}");
    // (8 + 4 + 1) / 24
    let summary =
        "3 submissions: mean 54.2%, 1 with full marks, 0 with none.\nMost failed:\n     2  In turn\n     1  Every";
    assert!(text.contains(summary), "{text}");
}

#[test]
fn json_has_every_test_of_every_submission() {
    let cards = with_class().marks(&["lab.toml", "class"]);
    assert_eq!(scores(&cards), [("Ann.py", 8), ("bob", 4), ("Chloé.py", 1)]);
    assert_eq!(cards[2]["max_score"], 8);
    assert_eq!(cards[2]["tests"][0], json!({"name": "Alone", "score": 1, "max_score": 1, "message": "Passed."}));
    assert_says(&cards[2]["tests"][1]["message"], "mutual exclusion");
}

#[test]
fn csv_has_a_row_for_each_student_and_a_column_for_each_test() {
    let expected = [
        ["name", "id", "score", "max_score", "percent", "Alone", "Every schedule", "In turn", "remarks"],
        ["Ann.py", "", "8", "8", "100.0", "1", "3", "4", ""],
        ["bob", "", "4", "8", "50.0", "1", "3", "0", ""],
        ["Chloé.py", "", "1", "8", "12.5", "1", "0", "0", ""],
    ];
    assert_eq!(rows(&printed(&with_class(), "class", "csv")), expected);
}

#[test]
fn junit_has_a_suite_for_each_student() {
    let report = printed(&with_class(), "class", "junit");
    let (cases, document) = (cases(&report), roxmltree::Document::parse(&report).unwrap());
    let failed = Vec::from_iter(cases.iter().filter(|case| !case.2).map(|case| (&*case.0, &*case.1)));
    assert_eq!(failed, [("bob", "In turn"), ("Chloé.py", "Every schedule"), ("Chloé.py", "In turn")]);
    assert_eq!(["tests", "failures"].map(|key| document.root_element().attribute(key).unwrap()), ["9", "3"]);
    let mut failures = document.descendants().filter(|node| node.has_tag_name("failure"));
    assert!(failures.all(|failure| failure.has_attribute("message") && failure.text().is_some()));
}

#[test]
fn gradescope_is_told_everything_and_what_to_hide() {
    let folder = with_class();
    let results: Value = serde_json::from_str(&printed(&folder, "class/bob", "gradescope")).unwrap();
    assert_eq!((&results["score"], &results["output_format"]), (&json!(4), &json!("text")));
    let column = |key| Value::from_iter(results["tests"].as_array().unwrap().iter().map(|test| test[key].clone()));
    assert_eq!(column("status"), json!(["passed", "passed", "failed"]));
    assert_eq!(column("visibility"), json!(["visible", "visible", "hidden"]));
    assert_says(&results["tests"][2]["output"], "71");
    let two = ["grade", "lab.toml", "class/bob", "class/Ann.py", "--format", "gradescope"];
    folder.jeton(&two).exits(2).complains(&["one student"]);
}

#[test]
fn fail_under_is_a_gate_that_still_prints_the_marks() {
    let folder = with_class();
    let gate = |percent| folder.jeton(&["grade", "lab.toml", "class/bob", "class/Ann.py", "--fail-under", percent]);
    gate("50").exits(0);
    gate("50.1%").exits(1).prints(&["bob: 4/8"]).complains(&["1 submission scored under 50.1%"]);
    gate("101").exits(2).complains(&["from 0 to 100"]);
}

#[test]
fn any_number_of_jobs_gives_the_same_bytes() {
    let folder = with_class();
    folder.write("class/Dan.py", RIGHT.replace("pop(0)", "pop(9)"));
    folder.write("class/Eve.py", include_str!("../../labs/central/other.py"));
    // Eve's tickets never repeat, so where this search stops must not depend on time.
    let endless = "[[test]]\nname = 'Long'\nsearch = true\nmax-replies = 100\nlesson.workload.requests = 9";
    folder.write("lab.toml", format!("{LAB}{endless}"));
    let marked = |jobs| {
        let arguments = ["grade", "lab.toml", "class", "--format", "json", "--out", "out", "--reveal", "--jobs", jobs];
        let marks = folder.jeton(&arguments).exits(0).prints(&["used up its budget"]).stdout;
        let files = walkdir::WalkDir::new(folder.path("out")).into_iter().map(|file| file.unwrap().into_path());
        let files = BTreeMap::from_iter(files.map(|file| (file.clone(), fs::read_to_string(file).ok())));
        fs::remove_dir_all(folder.path("out")).unwrap();
        (marks, files)
    };
    assert_eq!(marked("1"), marked("5"));
}

#[test]
fn each_lost_mark_has_a_replay_that_shows_it() {
    let folder = with_class();
    let cards = folder.marks(&["lab.toml", "class", "--out", "out", "--reveal"]);
    let replay = |card: &Value, test: usize, program: &str| {
        folder.jeton(&["run", card["tests"][test]["replay"].as_str().unwrap(), "--program", program])
    };
    let (bob, chloe) = (&cards[1], &cards[2]);
    replay(chloe, 1, chloe["program"].as_str().unwrap()).prints(&["mutual exclusion", "is violated"]);
    replay(bob, 2, bob["program"].as_str().unwrap()).exits(1).complains(&["[71, 72, 73]"]);
    replay(bob, 2, "class/Ann.py").exits(0);
    assert!(folder.read("out/summary.txt").starts_with("3 submissions"));
    let command = "jeton play test-02-every-schedule.toml --program program/Chloé.py";
    assert!(folder.read("out/Chloé-py/feedback.txt").contains(command));
}

#[test]
fn out_forgets_what_was_mended_and_spares_other_folders() {
    let folder = with_lab();
    for (program, is_replayed) in [(careless(), true), (RIGHT.to_string(), false)] {
        folder.write("solution.py", program);
        assert_eq!(folder.marks(&["lab.toml", ".", "--out", "out"]).len(), 1);
        let files = walkdir::WalkDir::new(folder.path("out")).into_iter().flatten();
        assert_eq!(files.filter(|file| file.file_name() == "test-02-every-schedule.toml").count() == 1, is_replayed);
    }
    folder.jeton(&["grade", "lab.toml", "solution.py", "--out", "."]).exits(2).complains(&["did not write"]);
}

#[cfg(unix)]
#[test]
fn a_students_text_stays_text() {
    let (folder, name) = (with_lab(), "=1+1,\"<b>&'\u{1b}[2J\n.py");
    let shout = r"raise ValueError('\x1b[2J\x00 ]]> </failure> \ufffe \u202e')";
    folder.write(&format!("class/{name}"), RIGHT.replace("self.enter()", shout));
    let shown = "=1+1,\"<b>&'\u{fffd}[2J .py";
    assert_eq!(rows(&printed(&folder, "class", "csv"))[1][0], format!("'{shown}"));
    assert_eq!(cases(&printed(&folder, "class", "junit"))[0].0, shown);
    let text = folder.jeton(&["grade", "lab.toml", "class", "--out", "out"]).exits(0).prints(&["</failure>"]).stdout;
    assert!(!text.contains(['\u{1b}', '\0', '\u{202e}']), "{text:?}");
    let command = text.lines().find_map(|line| line.trim().strip_prefix("jeton play")).unwrap();
    let mut shell = std::process::Command::new("sh");
    shell.args(["-c", &format!("\"$0\" run {command}"), crate::support::JETON]).current_dir(folder.path(""));
    let complaint = String::from_utf8(shell.output().unwrap().stderr).unwrap();
    assert!(complaint.contains("ValueError"), "{complaint}");
}

fn files_under(folder: &Folder, name: &str) -> Vec<String> {
    let all = walkdir::WalkDir::new(folder.path(name)).min_depth(1).sort_by_file_name().into_iter().flatten();
    all.map(|file| file.path().strip_prefix(folder.path(name)).unwrap().display().to_string()).collect()
}

#[test]
fn marking_a_class_again_leaves_what_a_first_marking_would() {
    let folder = with_class();
    folder.write("class/Dan/one.py", careless());
    folder.jeton(&["grade", "lab.toml", "class", "--out", "out", "--reveal"]).exits(0);
    fs::remove_file(folder.path("class/Chloé.py")).unwrap();
    fs::remove_file(folder.path("class/Dan/one.py")).unwrap();
    fs::rename(folder.path("class/bob/lab 1/mine.py"), folder.path("class/bob/lab 1/new.py")).unwrap();
    folder.jeton(&["grade", "lab.toml", "class", "--out", "out"]).exits(0).complains(&["of 1 earlier submission"]);
    folder.jeton(&["grade", "lab.toml", "class", "--out", "fresh"]).exits(0);
    assert_eq!(files_under(&folder, "out"), files_under(&folder, "fresh"));

    folder.write("out/bob/notes.txt", "A teacher's own.");
    folder.write("smaller/Ann.py", RIGHT);
    folder.jeton(&["grade", "lab.toml", "smaller", "--out", "out"]).exits(0);
    assert_eq!(files_under(&folder, "out/bob"), ["notes.txt"]);
}

#[test]
fn the_marks_are_printed_though_the_feedback_cannot_be_written() {
    let folder = with_class();
    folder.write("out/.jeton-feedback", "");
    folder.write("out/Chloé-py", "in the way");
    let ended = folder.jeton(&["grade", "lab.toml", "class", "--out", "out"]).exits(2).complains(&["Chloé-py"]);
    let marks = ended.prints(&["Ann.py: 8/8", "bob: 4/8", "Chloé.py: 1/8"]).stdout;
    assert!(!marks.contains("jeton play"), "{marks}");
}

#[test]
fn the_copy_of_a_program_has_all_its_source_files() {
    let folder = with_lab();
    folder.write("ann/Solution.java", "class Solution extends jeton.Node {}");
    folder.write("ann/Request.java", "record Request(int from) {}");
    folder.write("ann/report.pdf", "%PDF");
    folder.jeton(&["grade", "lab.toml", "ann", "--single", "--test", "Alone", "--out", "out"]).exits(0);
    assert_eq!(files_under(&folder, "out/ann/program"), ["Request.java", "Solution.java"]);
}

/// The attributes are among those of `junit-10.xsd`, in Jenkins's xUnit plugin.
#[test]
fn junit_keeps_to_the_schema_of_jenkins() {
    let folder = with_class();
    folder.write("class/Dan.pdf", "%PDF");
    let report = printed(&folder, "class", "junit");
    for node in roxmltree::Document::parse(&report).unwrap().descendants().filter(|node| node.is_element()) {
        let allowed: &[&str] = match node.tag_name().name() {
            "testsuites" => &["name", "time", "tests", "failures", "errors"],
            "testsuite" => &["name", "time", "tests", "failures", "errors", "skipped"],
            "testcase" => &["name", "time", "classname"],
            "failure" => &["type", "message"],
            "property" => &["name", "value"],
            "properties" | "system-out" => &[],
            other => panic!("{other}"),
        };
        assert!(node.attributes().all(|attribute| allowed.contains(&attribute.name())), "{node:?}");
    }
}
