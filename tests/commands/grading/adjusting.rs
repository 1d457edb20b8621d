//! Marks that change after the first marking.

use std::fs;

use serde_json::{Value, json};

use super::{RIGHT, assert_says, careless, rows, with_downloads};
use crate::support::Folder;

fn scores(cards: &[Value]) -> Value {
    cards.iter().map(|card| card["score"].clone()).collect()
}

fn kept_scores(folder: &Folder) -> Vec<String> {
    rows(&folder.read("out/marks.csv"))[1..].iter().map(|row| row[2].clone()).collect()
}

#[test]
fn a_penalty_and_adjustments_apply_in_order_and_give_their_reasons() {
    let folder = with_downloads();
    let table = "\u{feff}Lab 3, changes;;\r\n\r\n Reason ;STUDENT;Score\r\nOral, passed;chloe MARAIS;6,5\r\n;;\r\n\
                 A bonus;11;'+1\r\nNo report;Reed, Bob;−10 %\r\n";
    folder.write("adjust.csv", table);
    let cards = folder.marks(&["lab.toml", "canvas", "--adjust", "adjust.csv", "--late-penalty", "25", "--out", "out"]);
    // Chloé is set; Ann is at the maximum; Bob has 4, less 25% of 8, less 10% of 8.
    assert_eq!(scores(&cards), json!([6.5, 8, 1.2]));
    assert_says(&cards[0]["remarks"], "Adjusted from 1 to 6.5: Oral, passed.");
    let feedback = folder.read("out/reedbob-12/feedback.txt");
    for line in ["reedbob: 1.2/8", "from 4 to 2: late work loses 25%", "from 2 to 1.2: No report."] {
        assert!(feedback.contains(line), "{feedback}");
    }
}

#[test]
fn a_wrong_adjustment_stops_the_marking_at_its_row() {
    let folder = with_downloads();
    folder.write("moodle/Ann Quill_14_assignsubmission_file/solution.py", RIGHT);
    for (row, cause) in [
        ("Bob Read,+1,Why", "did you mean `Bob Reed`?"),
        ("Ann Quill,+1,Why", "Ann Quill (11) and Ann Quill (14)"),
        ("12,lots,Why", "`lots` is not a score"),
        ("12,17,Why", "worth, which is 8"),
        ("12,7,5,Why", "more cells"),
        ("12,7,", "no reason"),
    ] {
        folder.write("adjust.csv", format!("student,score,reason\n\n{row}\n"));
        let ended = folder.jeton(&["grade", "lab.toml", "moodle", "--adjust", "adjust.csv", "--out", "out"]);
        ended.exits(2).complains(&["adjust.csv, row 3", cause]);
        assert!(!folder.path("out").exists());
    }
}

#[test]
fn marking_one_student_again_keeps_the_rest() {
    let folder = with_downloads();
    folder.write("adjust.csv", "student,score,reason\n12,+1,A bonus\n13,-2,No report\n");
    folder.marks(&["lab.toml", "moodle", "--out", "out", "--adjust", "adjust.csv"]);
    assert_eq!(kept_scores(&folder), ["8", "5", "0"]);
    folder.write("mailed.py", RIGHT);
    let cards = folder.marks(&["lab.toml", "mailed.py", "--student", "Chloé Marais", "--out", "out"]);
    assert_eq!((scores(&cards), &cards[0]["id"]), (json!([6]), &json!("13")));
    assert_eq!(kept_scores(&folder), ["8", "5", "6"]);

    folder.write("moodle/Ann Quill_11_assignsubmission_file/solution.py", careless());
    folder.write(
        "book.csv",
        "Identifier,Name,Grade,Maximum\nParticipant 11,Ann Quill,,8\nParticipant 13,Chloé Marais,,8\n",
    );
    let again = ["grade", "lab.toml", "moodle", "--student", "11", "--out", "out"];
    folder.jeton(&[&again[..], &["--gradebook", "book.csv"]].concat()).exits(0).prints(&["Quill,1,8", "Marais,6,8"]);
    folder.jeton(&[&again[..], &["--test", "Alone"]].concat()).exits(0).complains(&["leave out 2 earlier submissions"]);
}

#[test]
fn an_interrupted_marking_goes_on_with_what_is_left_or_has_changed() {
    let folder = with_downloads();
    let mark = || folder.marks(&["lab.toml", "moodle", "--out", "out"]);
    let whole = mark();
    let interrupt = || {
        ["summary.txt", "_marks/Chloé-Marais-13.json"]
            .iter()
            .for_each(|file| fs::remove_file(folder.path("out").join(file)).unwrap());
        folder.write("out/Ann-Quill-11/feedback.txt", "untouched");
    };
    interrupt();
    assert_eq!((mark(), folder.read("out/Ann-Quill-11/feedback.txt").as_str()), (whole, "untouched"));
    interrupt();
    folder.write("moodle/Ann Quill_11_assignsubmission_file/solution.py", careless());
    assert_eq!(scores(&mark()), json!([1, 4, 1]));
}
