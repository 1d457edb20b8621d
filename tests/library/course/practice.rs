//! Practice sheets hold for any seed, and never change.

use itertools::Itertools;
use strum::VariantArray;

use jeton::course::Quiz;
use jeton::lesson::library::practice::Kind;
use jeton::lesson::{Run, Verdict};

#[test]
fn every_sheet_plays_as_it_says_and_has_as_many_questions_as_the_others() {
    for &kind in Kind::VARIANTS {
        let sheets = (0..60).map(|seed| kind.sheet(&seed.to_string()).unwrap_or_else(|error| panic!("{error}")));
        let answers = sheets.map(|sheet| {
            let run = Run::of(&sheet, 0, None).unwrap_or_else(|error| panic!("{error}"));
            assert_eq!(run.verdict(), Verdict::AsTheLessonSays, "{}", sheet.source.text);
            Quiz::of(&sheet).items.iter().map(|item| item.right_answer()).collect_vec()
        });
        let answers = answers.collect_vec();
        assert!(answers.iter().map(Vec::len).all_equal() && answers[0].len() >= 4, "{kind}");
        assert!(answers.iter().unique().count() > 50, "{kind}");
    }
}

#[test]
fn a_sheet_on_messages_agrees_with_the_formulas() {
    for seed in 0..30 {
        let sheet = Kind::Messages.sheet(&seed.to_string()).unwrap();
        let others = sheet.setup.roster.len() - 1;
        let cost = match sheet.setup.spec.id {
            "central" => 3,
            "lamport" => 3 * others,
            _ => 2 * others,
        };
        let entries = sheet.steps[1].commands.len() - 1;
        assert_eq!(Quiz::of(&sheet).items[0].right_answer(), (cost * entries).to_string());
    }
}

#[test]
fn a_name_gives_one_sheet_however_it_is_written() {
    assert_eq!(Kind::Clocks.text("Νίκος  O'Neil \"Jr\""), Kind::Clocks.text(" ΝΊΚΟΣ_o'neil-\"jr\""));
    Kind::Clocks.sheet("\"\x1b[2J\n'''#").unwrap();
}

/// A change here changes the sheets that students were given.
#[test]
fn the_questions_of_a_seed_stay_the_same() {
    let questions = Kind::VARIANTS.iter().map(|kind| {
        let sheet = kind.sheet("ada").unwrap();
        let said = sheet.steps.iter().filter_map(|step| step.say.clone()).dedup();
        let quiz = Quiz::of(&sheet).items.into_iter();
        said.chain(quiz.map(|item| format!("{} => {}", item.question.ask, item.right_answer()))).join("\n")
    });
    insta::assert_snapshot!(questions.collect_vec().join("\n\n"));
}
