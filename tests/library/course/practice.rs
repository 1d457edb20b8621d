//! Practice sheets hold for any seed, and never change.

use itertools::Itertools;
use strum::VariantArray;

use jeton::course::{Paper, Quiz};
use jeton::lesson::library::practice::Kind;
use jeton::lesson::{Run, Verdict};

/// Each question's `expect` holds the run to the answer that its explanation works out.
#[test]
fn every_sheet_plays_as_it_says_and_has_as_many_questions_as_the_others() {
    for &kind in Kind::VARIANTS {
        let seeds = if kind == Kind::Exam { 4 } else { 40 };
        let answers = (0..seeds).map(|seed| {
            let paper = Paper::of_kind(kind, &seed.to_string()).unwrap_or_else(|error| panic!("{error}"));
            for (lesson, _) in &paper.parts {
                let run = Run::of(lesson, 0, None).unwrap_or_else(|error| panic!("{error}"));
                assert_eq!(run.verdict(), Verdict::AsTheLessonSays, "{}", lesson.source.text);
            }
            paper.questions().map(|(_, item)| item.right_answer()).collect_vec()
        });
        let answers = answers.collect_vec();
        assert!(answers.iter().map(Vec::len).all_equal() && answers[0].len() >= 4, "{kind}");
        assert!(3 * answers.iter().unique().count() > seeds, "{kind}");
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
    let text = |name| Kind::Clocks.sheet(name).unwrap().source.text;
    assert_eq!(text("Νίκος  O'Neil \"Jr\""), text(" ΝΊΚΟΣ_o'neil-\"jr\""));
    Kind::Clocks.sheet("\"\x1b[2J\n'''#").unwrap();
}

/// A change here changes the sheets that students were given.
#[test]
fn the_questions_of_a_seed_stay_the_same() {
    let released = [Kind::Clocks, Kind::Concurrency, Kind::EntryOrder, Kind::Messages, Kind::Majorities];
    insta::assert_snapshot!(released.into_iter().map(questions).join("\n\n"));
    let later = Kind::VARIANTS.iter().copied().filter(|kind| !released.contains(kind));
    insta::assert_snapshot!("later_kinds", later.map(questions).join("\n\n"));
}

fn questions(kind: Kind) -> String {
    let paper = Paper::of_kind(kind, "ada").unwrap();
    let said = paper.parts.iter().flat_map(|(sheet, _)| &sheet.steps).filter_map(|step| step.say.clone()).dedup();
    said.chain(paper.questions().map(|(_, item)| format!("{} => {}", item.question.ask, item.right_answer())))
        .join("\n")
}
