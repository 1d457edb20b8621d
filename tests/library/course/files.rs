//! Answer files and their marks, and the schema of lesson files.

use std::path::Path;

use super::challenges::{OVERTAKE, SOLUTION};
use crate::support::lesson;
use jeton::course::{Answers, Assignment, Marks, Paper};
use jeton::lesson::Source;
use jeton::lesson::write::schema;

const THREE: &str = "algorithm = 'ricart-agrawala'
[[step]]\nask = 'Who?'\ndo = ['request p2', 'settle']\nanswer = 'entries.0'
[[step]]\nask = 'Think.'
[[step]]\nask = 'How many?'\nanswer = 'messages.sent'
[[step]]\nask = 'Fair?'\nchoices = ['No', 'Yes']\ncorrect = 2";

fn marked(assignment: &Assignment, file: &str) -> Result<Marks, String> {
    assignment.mark(&Source::new("answers.toml", file)).map_err(|error| error.to_string())
}

fn scores(lesson_text: &str, file: &str) -> Result<Vec<u32>, String> {
    let marks = marked(&Assignment::Paper(Paper::of(lesson(lesson_text))), file)?;
    Ok(marks.marks.iter().map(|mark| mark.score).collect())
}

#[test]
fn a_file_gets_the_same_marks_however_it_was_typed() {
    for file in [
        "format = 1\n[answers]\n1 = 'p2'\n2 = '4'\n3 = 'no'",
        "\u{feff}Student = 'Ζωή'\r\n\r\n[Answers]\r\nQ1 = 2\r\nq2 = 4.0\r\n3 = 1\r\n",
        "student = Zoé D'Arc\n[answers]\n1 = P2  # surely\n2 = “4”\n3 =\n",
        "1 = \"p2\n2 = 4,0\n",
    ] {
        assert_eq!(scores(THREE, file), Ok(vec![1, 1, 0]), "{file}");
    }
}

#[test]
fn an_answer_of_another_kind_gets_a_remark_and_a_wrong_one_does_not() {
    let marks = marked(&Assignment::Paper(Paper::of(lesson(THREE))), "1 = 'p3'\n2 = 'many'\n3 = 'oui'").unwrap();
    assert_eq!(Vec::from_iter(marks.marks.iter().map(|mark| mark.score)), [0, 0, 1]);
    assert_eq!(marks.remarks, ["Question 2 was not read: `many` is not a number."]);
}

#[test]
fn a_remark_quotes_an_answer_with_its_brackets_and_lists_the_values() {
    let commit = "algorithm = 'two-phase-commit'
        [[step]]\ndo = ['start p1', 'settle']\nask = 'How many?'\nanswer = 'messages.sent'
        [[step]]\nask = 'What?'\nanswer = 'processes.p2.decision'";
    let assignment = Assignment::Paper(Paper::of(lesson(commit)));
    let remarks = |file: &str| marked(&assignment, file).unwrap().remarks;
    for typed in ["3(n-1)", "(n-1)*3", "(n-1)(n+1)", "f(g[n])", "about «six»", "some \"six\""] {
        let remark = format!("Question 1 was not read: `{typed}` is not a number.");
        assert_eq!(remarks(&format!("1 = '{typed}'")), [remark.as_str()]);
        assert_eq!(remarks(&format!("1 = '[{typed}].'")), [remark]);
    }
    let remark = "Question 2 was not read: `comit` is not one of the values (abort, commit or none).";
    assert_eq!(remarks("2 = 'comit'"), [remark]);
}

#[test]
fn a_file_that_cannot_be_marked_says_why() {
    for (file, complaint) in [
        ("format = 2\nnovelty = 1", "newer jeton"),
        ("score = 3", "unknown key `score`"),
        ("algorithm = 'clocks'", "unknown key `algorithm`"),
        ("1 = 2\nq1 = 3", "answered twice"),
        ("my answers are", "answers.toml:1"),
    ] {
        assert!(scores(THREE, file).unwrap_err().contains(complaint), "{file}");
    }
}

#[test]
fn a_challenge_is_marked_by_replaying_its_actions() {
    let score = |actions: &[&str]| scores(OVERTAKE, &format!("actions = {actions:?}")).unwrap()[0];
    assert_eq!(score(&SOLUTION), 2);
    assert_eq!(score(&[SOLUTION[0], SOLUTION[1], "deliver p1->p2 REQUEST"]), 1);
    assert_eq!([score(&[]), score(&SOLUTION[..1]), score(&["crash p1"]), score(&["dance"])], [0; 4]);
    assert_eq!(scores(OVERTAKE, &format!("actions = [\n“{}”,\n“{}”,\n]", SOLUTION[0], SOLUTION[1])), Ok(vec![2]));
    assert_eq!(scores(OVERTAKE, &format!("actions = [\n  {:?}\n  {:?}\n]", SOLUTION[0], SOLUTION[1])), Ok(vec![2]));
}

#[test]
fn an_own_sheet_is_made_from_the_name_and_not_from_the_files_lesson() {
    let assignment = Assignment::find(Path::new("practice:clocks"), Default::default()).unwrap();
    let sheet = assignment.paper_for("Ada Lovelace").unwrap();
    let mut answers = Answers::blank(&sheet, "ADA  lovelace");
    answers.answers.extend(sheet.questions().map(|(_, item)| (item.number, item.right_answer())));
    let text = answers.text(&sheet);
    assert_eq!(Answers::read(&Source::new("file", &text)).unwrap(), answers);
    let total = |marks: &Marks| marks.marks.iter().map(|mark| mark.score).sum::<u32>();
    let own = marked(&assignment, &text).unwrap();
    assert_eq!((total(&own), own.astray), (5, None));
    let copied = marked(&assignment, &text.replace("ADA  lovelace", "Bob")).unwrap();
    assert!(total(&copied) < 3, "{copied:?}");
    assert!(copied.astray.unwrap().contains("marked as `practice:clocks:bob`"));
    assert!(marked(&assignment, "1 = 2").unwrap_err().contains("no student"));
    assert_eq!(assignment.blank().unwrap().marks.len(), 5);
}

#[test]
fn an_exam_is_marked_from_an_answer_file() {
    let assignment = Assignment::find(Path::new("practice:exam"), Default::default()).unwrap();
    let paper = assignment.paper_for("Ζωή").unwrap();
    let mut answers = Answers::blank(&paper, "Ζωή");
    answers.answers.extend(paper.questions().skip(3).map(|(_, item)| (item.number, item.right_answer())));
    let scores = marked(&assignment, &answers.text(&paper)).unwrap().marks.into_iter().map(|mark| mark.score);
    assert_eq!(Vec::from_iter(scores), [vec![0; 3], vec![1; 10]].concat());
}

#[test]
fn the_schema_says_of_every_table_whether_it_is_open_since_tombi_presumes_not() {
    fn check(schema: &serde_json::Value) {
        assert!(schema["type"] != "object" || !schema["additionalProperties"].is_null(), "{schema}");
        schema.as_object().into_iter().flat_map(|fields| fields.values()).for_each(check);
        schema.as_array().into_iter().flatten().for_each(check);
    }
    check(&schema::text(&schema::of_lessons()).parse().unwrap());
}

#[test]
fn the_shipped_schema_is_current() {
    let shipped = include_str!("../../../docs/lesson.schema.json").replace("\r\n", "\n");
    assert!(shipped == schema::text(&schema::of_lessons()), "run `jeton schema > docs/lesson.schema.json`");
}
