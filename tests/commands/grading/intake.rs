//! Who handed in what: folders, and the zips of Moodle and Canvas.

use std::io::{Cursor, Write};

use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::*;

/// With no entries for its folders, as Moodle writes them.
pub fn zipped(files: &[(&str, &dyn AsRef<[u8]>)]) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in files {
        zip.start_file(*name, SimpleFileOptions::default().compression_level(Some(1))).unwrap();
        zip.write_all(content.as_ref()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

fn marks_of(zip: Vec<u8>) -> Vec<Value> {
    let folder = with_lab();
    folder.write("class.ZIP", zip);
    folder.marks(&["lab.toml", "class.ZIP"])
}

#[test]
fn a_moodle_download_is_marked_by_student() {
    let from_a_mac = zipped(&[("tp/solution.py", &unfair()), ("__MACOSX/tp/._solution.py", &"\0"), (".DS_Store", &"")]);
    let cards = marks_of(zipped(&[
        ("Ζωή Παπαδοπούλου_301_assignsubmission_file_/εργασία/src/λύση.py", &RIGHT),
        ("Ζωή Παπαδοπούλου_301_assignsubmission_onlinetext_/onlinetext.html", &"Καλημέρα"),
        ("Léa Dupré_17_assignsubmission_file/tp.zip", &from_a_mac),
        ("Ann Lee_5_assignsubmission_file_my_work.py", &careless()),
        ("Ann Lee_6_assignsubmission_file_my_work.py", &RIGHT),
        ("__MACOSX/._Ann Lee_6_assignsubmission_file_my_work.py", &"\0"),
    ]));
    assert_eq!(scores(&cards), [("Ann Lee (5)", 1), ("Ann Lee (6)", 8), ("Léa Dupré", 4), ("Ζωή Παπαδοπούλου", 8)]);
    assert_eq!(cards[3]["id"], "301");
}

#[test]
fn a_canvas_download_is_marked_by_student() {
    let cards = marks_of(zipped(&[
        ("lovelaceada_LATE_42_9001_solution-2.py", &"from my_rules import *\nclass Mine(Central): pass"),
        ("lovelaceada_LATE_42_9002_my_rules-1.py", &RIGHT),
        ("núñezjosé_43_9003_lab.zip", &zipped(&[("lab\\solution.py", &unfair())])),
    ]));
    assert_eq!(scores(&cards), [("lovelaceada", 8), ("núñezjosé", 4)]);
    assert_says(&cards[0]["remarks"], "Handed in late.");
}

#[test]
fn a_download_may_be_wrapped_again() {
    let (ann, bob) = ("Ann_1_assignsubmission_file_/solution.py", "Bob_2_assignsubmission_file_/solution.py");
    let download = zipped(&[(ann, &RIGHT), (bob, &unfair())]);
    let wrappings = [
        zipped(&[(&format!("2026/lab 1/{ann}"), &RIGHT), (&format!("2026/lab 1/{bob}"), &unfair())]),
        zipped(&[(&format!("monday/{ann}"), &RIGHT), (&format!("friday/{bob}"), &unfair())]),
        zipped(&[("class/Ann/solution.py", &RIGHT), ("class/Bob/solution.py", &unfair())]),
        zipped(&[("download.zip", &download)]),
    ];
    for zip in wrappings {
        assert_eq!(scores(&marks_of(zip)), [("Ann", 8), ("Bob", 4)]);
    }
}

#[test]
fn nobody_is_passed_over_in_silence() {
    let cards = marks_of(zipped(&[
        ("a/report.pdf", &"%PDF"),
        ("b/one.py", &RIGHT),
        ("b/two.py", &unfair()),
        ("c/work.zip", &"cut short"),
        ("d/.DS_Store", &""),
        ("e.rar", &"Rar!"),
        ("f.py", &""),
        ("g/old.py", &unfair()),
        ("g/Solution.PY", &RIGHT),
    ]));
    assert_eq!(scores(&cards), [("a", 0), ("b", 0), ("c", 0), ("d", 0), ("e.rar", 0), ("f.py", 0), ("g", 8)]);
    let reasons = [
        "only report.pdf",
        "one.py and two.py",
        "cannot be read as a zip",
        "no file",
        "e.rar",
        "f.py is empty",
        "old.py",
    ];
    cards.iter().zip(reasons).for_each(|(card, reason)| assert_says(card, reason));
}

#[test]
fn a_submission_that_cannot_be_found_stops_the_marking() {
    let ended = with_class().jeton(&["grade", "lab.toml", "class", "late.py"]);
    assert_eq!(ended.exits(2).complains(&["cannot read late.py"]).stdout, "");
}

#[test]
fn a_zip_entry_cannot_leave_its_folder() {
    let folder = with_lab();
    let absolute = folder.path("escaped.py").display().to_string();
    let own = zipped(&[("../../../escaped.py", &RIGHT), (&absolute, &RIGHT), ("solution.py", &unfair())]);
    folder.write("class.zip", zipped(&[("all/ann.zip", &own), ("all/bob.py", &RIGHT), ("../escaped.py", &RIGHT)]));
    std::fs::create_dir(folder.path("tmp")).unwrap();
    let mut command = folder.command(&["grade", "lab.toml", "class.zip", "--format", "json", "--out", "out"]);
    let marks = crate::support::Ended::of(command.env("TMPDIR", folder.path("tmp"))).json();
    let cards = marks["submissions"].as_array().unwrap();
    assert_eq!(scores(cards), [("../escaped.py", 0), ("ann.zip", 4), ("bob.py", 8)]);
    cards[..2].iter().for_each(|card| assert_says(&card["remarks"], "would leave its folder"));
    assert!(walkdir::WalkDir::new(folder.path("")).into_iter().all(|file| file.unwrap().file_name() != "escaped.py"));
}

#[test]
fn a_zip_unpacks_only_so_far() {
    let nested = (0..4).fold(zipped(&[("solution.py", &RIGHT)]), |inner, _| zipped(&[("again.zip", &inner)]));
    let huge = vec![b' '; (64 << 20) + 1];
    let cards = marks_of(zipped(&[("a/film.mov", &huge), ("a/solution.py", &RIGHT), ("b.zip", &nested)]));
    assert_eq!(scores(&cards), [("a", 8), ("b.zip", 0)]);
    assert_says(&cards[0]["remarks"], "film.mov was left out: a submission may unpack to 64 MiB at most");
    assert_says(&cards[1]["remarks"], "nested only 3 deep");
}

#[cfg(unix)]
#[test]
fn a_link_to_anothers_work_earns_nothing() {
    let folder = with_class();
    std::os::unix::fs::symlink("Ann.py", folder.path("class/Dan.py")).unwrap();
    let cards = folder.marks(&["lab.toml", "class"]);
    assert_eq!(scores(&cards)[3], ("Dan.py", 0));
    assert_says(&cards[3]["remarks"], "it is a link");
}

#[test]
fn single_takes_a_folder_as_one_students_work() {
    let folder = with_lab();
    folder.write("ann/main.py", "import rules\nclass Mine(rules.Central): pass");
    folder.write("ann/rules.py", careless());
    let cards = folder.marks(&["lab.toml", "ann", "--single", "--out", "out"]);
    assert_eq!(scores(&cards), [("ann", 1)]);
    let [replay, program] = [&cards[0]["tests"][1]["replay"], &cards[0]["program"]].map(|path| path.as_str().unwrap());
    folder.jeton(&["run", replay, "--program", program]).prints(&["is violated"]);
}

#[test]
fn a_java_solution_takes_the_files_that_it_needs() {
    let folder = Folder::new();
    folder.write("lab.toml", "[[test]]\nname = 'All'\nlesson.algorithm = 'lamport'");
    folder.write("ada/Solution.java", include_str!("../../programs/right/lamport/java_two_files/Solution.java"));
    folder.write("ada/Req.java", include_str!("../../programs/right/lamport/java_two_files/Req.java"));
    assert_eq!(scores(&folder.marks(&["lab.toml", "ada/Solution.java"])), [("Solution.java", 1)]);
    assert_eq!(scores(&folder.marks(&["lab.toml", "ada"])), [("ada", 1)]);
}
