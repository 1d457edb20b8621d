//! The glossary and the summary agree with the course.

use itertools::Itertools;

use jeton::algorithms;
use jeton::course::{Summary, glossary};
use jeton::lesson::Lesson;
use jeton::lesson::library::catalogue;

fn place(id: &str) -> usize {
    catalogue::lessons().iter().position(|(_, lesson)| lesson.id() == id).unwrap_or_else(|| panic!("no lesson `{id}`"))
}

fn words_of(lesson: &Lesson) -> String {
    let questions = lesson.steps.iter().flat_map(|step| &step.question);
    let asked =
        questions.flat_map(|one| [&one.ask].into_iter().chain(&one.choices).chain(&one.hint).chain(&one.explain));
    lesson.steps.iter().flat_map(|step| &step.say).chain(asked).join(" ")
}

#[test]
fn a_term_goes_by_any_of_its_names() {
    let cases = [
        ("flp", "flp-either-way"),
        ("2PC", "commit-blocks"),
        ("Isis", "broadcast-sequencer"),
        ("LCR", "ring-one-initiator"),
        ("BYZANTINE", "generals-three-fail"),
        ("Vector-Clocks", "vector-clocks"),
        ("Le Lann", "le-lann-ring"),
        ("seat", "generals-spot-the-traitor"),
    ];
    for (name, lesson) in cases {
        assert!(glossary::explain(name, 200).unwrap().join("\n").contains(lesson), "{name}");
    }
    assert!(glossary::explain("quorom", 80).unwrap_err().remedy.contains("`quorum`"));
}

#[test]
fn the_lessons_that_it_names_exist_and_the_short_path_follows_the_course() {
    glossary::entries().iter().flat_map(|entry| &entry.lessons).for_each(|id| _ = place(id));
    assert!(glossary::short_path().iter().map(|id| place(id)).is_sorted());
}

#[test]
fn no_lesson_uses_a_term_before_the_one_that_teaches_it() {
    /// These also have an everyday sense.
    const PLAIN: [&str; 9] = ["cut", "term", "round", "deliver", "correct", "committed", "search", "rest", "branch"];
    let texts = catalogue::lessons().iter().map(|(_, lesson)| (lesson.id(), words_of(lesson))).collect_vec();
    let terms = glossary::terms().iter().filter(|term| !PLAIN.contains(&term.names[0].as_str()));
    let early = terms.filter_map(|term| {
        let (name, taught) = (&term.names[0], term.lessons.iter().map(|id| place(id)).min()?);
        texts[..taught].iter().find(|(_, text)| glossary::mentions(text, name)).map(|(id, _)| format!("{name} in {id}"))
    });
    assert_eq!(early.collect_vec(), [""; 0]);
}

#[test]
fn the_summary_has_each_algorithm_once_and_each_closing_rule() {
    let lines = Summary::of_course().unwrap().lines(10_000);
    for spec in algorithms::all().map(|entry| entry.spec) {
        let idea = lines.iter().positions(|line| line.ends_with(spec.summary)).exactly_one().unwrap();
        assert!(lines[idea - 1] == spec.name && lines[idea + 1].ends_with(spec.assumes), "{}", spec.id);
    }
    let ruled = catalogue::lessons().iter().filter(|(_, lesson)| words_of(lesson).contains("Remember:"));
    ruled.for_each(|(_, lesson)| assert!(lines.contains(&lesson.title), "{}", lesson.title));
}

#[test]
fn a_chapter_goes_by_its_number_or_words_of_its_title() {
    let first_line =
        |name| Summary::of_chapter(name).map(|summary| summary.lines(80).remove(0)).map_err(|error| error.to_string());
    ["7", "Elections", " elect"].into_iter().for_each(|name| assert_eq!(first_line(name).unwrap(), "ELECTIONS"));
    ["asking", "99", "zz"].into_iter().for_each(|name| assert!(first_line(name).unwrap_err().contains("7 Elections")));
}
