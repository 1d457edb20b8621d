//! A teacher's own lab, from its file to Gradescope.

use super::*;

#[test]
fn students_get_the_lab_without_its_hidden_tests() {
    let folder = with_class();
    folder.jeton(&["new", "lab", "lab.toml", "handout"]).exits(0).prints(&["jeton grade lab.toml solution.py"]);
    let (lab, handout) = (folder.read("handout/lab.toml"), folder.read("handout/README.md"));
    assert!(!lab.contains("71") && !lab.contains("secret"), "{lab}");
    assert!(handout.contains("Serve those who wait") && handout.contains("| 4 | In turn (hidden) |"), "{handout}");
    let cards = folder.marks(&["handout/lab.toml", "class/bob", "handout/solution.py"]);
    assert_eq!((scores(&cards), &cards[0]["max_score"]), (vec![("bob", 4), ("solution.py", 0)], &4.into()));
    folder.jeton(&["new", "lab", "lab.toml", "handout"]).exits(2).complains(&["never overwrites"]);
}

#[test]
fn a_hidden_test_is_explained_only_to_a_teacher_who_asks() {
    let folder = with_class();
    for format in ["text", "json", "junit"] {
        let marks = folder.jeton(&["grade", "lab.toml", "class", "--format", format, "--out", "out"]).exits(0);
        assert!(!marks.prints(&["This test is hidden."]).stdout.contains("71"));
    }
    assert!(!folder.path("out/hidden").exists());
    folder.jeton(&["grade", "lab.toml", "class", "--out", "out", "--reveal"]).prints(&["71", "out/hidden/bob"]);
    for file in walkdir::WalkDir::new(folder.path("out/bob")).into_iter().flatten() {
        assert!(!std::fs::read_to_string(file.path()).unwrap_or_default().contains("71"), "{file:?}");
    }
}

#[test]
fn a_program_cannot_carry_a_hidden_test_into_an_open_one() {
    let folder = Folder::new();
    folder.write("lab.toml", format!("{LAB}[[test]]\nname = 'Last'\nlesson.topology.processes = 5"));
    let telltale = "seen.add(self.id); assert len(self.processes) < 5, sorted(seen); self.enter()";
    folder.write("tells.py", RIGHT.replace("self.enter()", telltale) + "seen = set()");
    let told = folder.marks(&["lab.toml", "tells.py"])[0]["tests"][3]["message"].to_string();
    assert!(told.contains("AssertionError: [1") && !told.contains("71"), "{told}");
}

#[test]
fn a_built_in_lab_can_be_copied_and_saved_by_any_editor() {
    let folder = Folder::new();
    folder.jeton(&["new", "lab", "central", ".", "--teacher"]).exits(0);
    folder.write("lab.toml", format!("\u{feff}{}", folder.read("lab.toml").replace('\n', "\r\n")));
    folder.write("mine.py", unfair());
    assert_eq!(folder.marks(&["lab.toml", "mine.py"]), folder.marks(&["central", "mine.py"]));
}

#[test]
fn a_mistake_in_a_lab_is_shown_before_anyone_is_marked() {
    let mistakes = [
        ("points = 3", "point = 3", "lab.toml:13"),
        ("points = 3", "points = 0", "lab.toml:13"),
        ("messages = 3", "messages = [4, 3]", "no number of messages"),
        ("\"In turn\"", "\"Alone\"", "two tests have this name"),
        ("request p2", "request p9", "the test `Alone`"),
        ("expect.entries = [2]", "expect.entrys = [2]", "did you mean `entries`?"),
        ("title", "format = 2\ntitle", "format 1, not 2"),
    ];
    let folder = with_class();
    for (right, wrong, words) in mistakes {
        folder.write("lab.toml", LAB.replace(right, wrong));
        folder.jeton(&["grade", "lab.toml", "class"]).exits(2).complains(&[words]);
    }
    folder.jeton(&["grade", "centrl", "class"]).exits(2).complains(&["did you mean `central`?"]);
    folder.jeton(&["grade", "central", "class", "--test", "Message cots"]).exits(2).complains(&["`Message cost`?"]);
}

#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
#[test]
fn the_autograder_marks_a_submission_where_gradescope_puts_it() {
    let folder = with_lab();
    folder.write("lab.toml", format!("hidden-visibility = 'after_due_date'{LAB}"));
    folder.jeton(&["new", "autograder", "lab.toml", "autograder.zip", "--language", "python"]).exits(0);
    let zip = std::fs::File::open(folder.path("autograder.zip")).unwrap();
    zip::ZipArchive::new(zip).unwrap().extract(folder.path("source")).unwrap();
    let setup = folder.read("source/setup.sh");
    assert!(setup.contains("python3") && !setup.contains("jdk"), "{setup}");
    folder.write("submission/mine.py", unfair());
    folder.write("submission/report.pdf", "%PDF");
    let mut script = std::process::Command::new("bash");
    script.arg(folder.path("source/run_autograder")).env("AUTOGRADER", folder.path(""));
    crate::support::Ended::of(&mut script).exits(0);
    let results: Value = serde_json::from_str(&folder.read("results/results.json")).unwrap();
    assert_eq!((&results["score"], &results["tests"][2]["visibility"]), (&4.into(), &"after_due_date".into()));
}
