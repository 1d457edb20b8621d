//! Marks and feedback, on their way back into Moodle and Canvas.

use std::fs::File;
use std::io::Read;

use super::with_downloads;
use crate::support::{Ended, Folder};

/// Out of 20, so Ann's 8/8 is 20 and Chloé's 1/8 is 2.5. Bob is not enrolled, and Dan has an earlier mark.
const FRENCH: &str =
    "\u{feff}Identifiant;\"Nom complet\";Groupe;Note;\"Note maximale\";\"Dernière modification (note)\"\r
Participant13;\"Chloé Marais\";3;<2,5>;20,00;lundi 2 mars 2026, 10:15\r
Participant14;\"Dan \"\"D\"\" Roux\";3;7,50;20,00;-\r
\r
Participant11;Ann Quill;3;\"<20>\";20,00;-\r
";

const CANVAS: &str = "Student,ID,SIS User ID,Section,Lab 1 (501),Lab 2 (502),Current Score
,,,,Manual Posting,,
    Points Possible,,,,5.00,10.00,(read only)
\"Quill, Ann\",11,s12,A,4.00,<10>,80.00
\"Reed, Bob\",12,s11,A,EX,<5>,
\"Marais, Chloé\",13,,B,,<1.25>,";

/// The cells in angle brackets are empty before, and hold what is in them after.
fn before_and_after(template: &str) -> (String, String) {
    (template.split(['<', '>']).step_by(2).collect(), template.replace(['<', '>'], ""))
}

fn fill(folder: &Folder, download: &str, gradebook: impl AsRef<[u8]>, flags: &[&str]) -> Ended {
    folder.write("book.csv", gradebook);
    folder.jeton(&[&["grade", "lab.toml", download, "--gradebook", "book.csv"], flags].concat())
}

#[test]
fn only_the_marks_of_a_worksheet_change() {
    let english =
        "Lab 3\n\nIdentifier,Full name,Grade,Maximum Grade\nParticipant 13,Chloe\u{301} Marais,<12.5>,100.00\n";
    let greek = "Αναγνωριστικό,Όνομα,Βαθμός,Μέγιστος βαθμός\nΣυμμετέχων 13,MARAIS CHLOE,<\"1,25\">,\"10,00\"\n";
    let folder = with_downloads();
    for template in [FRENCH, english, greek] {
        let (before, after) = before_and_after(template);
        let ended = fill(&folder, "moodle", &before, &["--format", "csv"]).exits(0);
        assert_eq!((&ended.stdout, folder.read("book.csv")), (&after, before));
        let dan = if template == FRENCH { "as they were:\n  Dan \"D\" Roux (14)" } else { "" };
        ended.complains(&[dan, "not in the gradebook:", "Bob Reed (12)"]);
    }
}

#[test]
fn an_export_with_several_assignments_needs_a_column() {
    let (folder, (before, after)) = (with_downloads(), before_and_after(CANVAS));
    fill(&folder, "canvas", &before, &[]).exits(2).complains(&["--column", "\"Lab 1 (501)\" and \"Lab 2 (502)\""]);
    fill(&folder, "canvas", &before, &["--column", "Current Score"]).exits(2).complains(&["no column of marks"]);
    assert_eq!(fill(&folder, "canvas", &before, &["--column", "lab 2"]).exits(0).stdout, after);
}

#[test]
fn the_worksheet_of_another_assignment_marks_nobody_wrongly() {
    let (folder, headings) = (with_downloads(), "Identifier,Full name,Grade,Maximum Grade\n");
    let (before, after) =
        before_and_after(&format!("{headings}Participant 11,Bob Reed,,8\nParticipant 13,Chloé Marais,<1>,8\n"));
    let ended = fill(&folder, "moodle", before, &[]).exits(0).complains(&["Bob Reed (11) has the id of Ann Quill"]);
    assert_eq!(ended.stdout, after);
    fill(&folder, "moodle", format!("{headings}Participant 99,Ann Quill,,8\n"), &[])
        .exits(2)
        .complains(&["nobody in book.csv"]);
}

#[test]
fn a_file_that_cannot_take_marks_is_refused_with_its_cause() {
    let cases: [(&[u8], &str); 4] = [
        (b"", "is empty"),
        (b"Identifier,Name,Grade\nParticipant 13,Chlo\xe9,\n", "not UTF-8"),
        (b"name,mark\nAnn,\n", "neither a Moodle worksheet nor a Canvas export"),
        (
            b"Title\r\n\r\nIdentifier,Name,Grade,Scale\r\nParticipant 11,Ann Quill,,\"Bad\nGood\"\r\n",
            "row 3: no column takes marks",
        ),
    ];
    let folder = with_downloads();
    cases.iter().for_each(|(bytes, cause)| _ = fill(&folder, "moodle", bytes, &[]).exits(2).complains(&[cause]));
}

#[test]
fn feedback_is_zipped_under_moodles_names_and_keeps_hidden_tests_hidden() {
    let folder = with_downloads();
    let zip_to = |name| folder.jeton(&["grade", "lab.toml", "moodle", "--reveal", "--feedback-zip", name]);
    for _ in 0..2 {
        assert!(!zip_to("back.zip").exits(0).stdout.contains("jeton play"), "its temporary folder is gone");
    }
    let (mut zip, mut text) =
        (zip::ZipArchive::new(File::open(folder.path("back.zip")).unwrap()).unwrap(), String::new());
    zip.by_name("Bob Reed_12_assignsubmission_file/feedback.txt").unwrap().read_to_string(&mut text).unwrap();
    assert!(text.starts_with("Bob Reed: 4/8") && !text.contains("71"), "{text}");
    assert!(zip.by_name("Chloé Marais_13_assignsubmission_file/test-02-every-schedule.toml").is_ok());
    assert!(zip.by_name("Bob Reed_12_assignsubmission_file/test-03-in-turn.toml").is_err());
    zip_to("lab.toml").exits(2).complains(&["lab.toml already exists"]);
}

#[test]
fn someone_who_had_handed_nothing_in_is_marked_from_the_gradebook_and_the_search_for_copies_stays() {
    let folder = with_downloads();
    let book = "Identifier,Full name,Grade,Maximum Grade\nParticipant 11,Ann Quill,,8\nParticipant 14,Dan Roux,,8\n";
    fill(&folder, "moodle", book, &["--out", "out", "--similar"]).exits(0).prints(&["Dan Roux,,8"]);
    folder.write("mailed.py", super::RIGHT);
    fill(&folder, "mailed.py", book, &["--out", "out", "--student", "dan roux"])
        .exits(0)
        .prints(&["Ann Quill,8,8", "Dan Roux,8,8"]);
    assert!(
        folder.read("out/summary.txt").contains("alike")
            && folder.path("out/_sources/submissions/Dan-Roux-14").exists()
    );
}
