//! The whole course can be read and finished by its keys, on the smallest screen that we promise.

use crate::screen::driver::{Screen, flowed};
use jeton::course::{Item, Judgement, Quiz};
use jeton::lesson::Lesson;
use jeton::lesson::library::catalogue;
use jeton::lesson::library::practice::Kind;

pub fn wrong_answer(item: &Item) -> String {
    let labels = (0..item.question.choices.len()).map(|choice| item.question.label(choice));
    let mut guesses = labels.chain(["none", "p1", "77", "9,9,9", "yes", "no"].map(String::from));
    guesses.find(|guess| item.judge(guess) == Judgement::Wrong).unwrap()
}

/// A lesson may leave a traitor's words to the student, who here tells the truth.
fn continue_jump<'a>(screen: &'a mut Screen, typed: &str) -> &'a mut Screen {
    screen.write(typed).press("enter");
    while screen.text().contains("enter do it") {
        screen.press("enter");
    }
    screen
}

/// Answers each question wrongly that many times, and then rightly if it is still open.
fn walk(screen: &mut Screen, lesson: &Lesson, mistakes: usize) {
    let quiz = Quiz::of(lesson);
    screen.shows(&lesson.title);
    for (scene, step) in lesson.steps.iter().enumerate() {
        let is_brief = lesson.challenge.is_some() && scene + 1 == lesson.steps.len();
        let last_pane = if is_brief { "Challenge".to_string() } else { format!("Lesson: step {} of", scene + 1) };
        let pane = if step.question.is_some() { "Lesson" } else { &last_pane };
        continue_jump(screen, "").shows_in(pane, step.say.as_deref().unwrap_or_default());
        let Some(question) = &step.question else { continue };
        screen.shows_in(pane, &question.with_choices()).lacks("Answer:");
        match quiz.at(scene) {
            Some(item) => answer(screen, item, mistakes),
            None => _ = continue_jump(screen, ""),
        }
        screen.shows_in(&last_pane, question.explain.as_deref().unwrap_or_default());
    }
    if let Some(challenge) = &lesson.challenge {
        screen.press("i").shows_in("Challenge", &challenge.terms()).shows("Goal not met");
        screen.shows_in("Challenge", challenge.hint.as_deref().unwrap_or_default());
        challenge
            .solution
            .iter()
            .flat_map(|(commands, _)| commands)
            .for_each(|command| _ = screen.act(&command.to_string()));
        for _ in 0..3 {
            if !screen.text().contains("Goal met") {
                continue_jump(screen, "");
            }
        }
        screen.shows("✓ Goal met").lacks("over the par").shows_in("Challenge", challenge.explain.as_deref().unwrap());
    }
}

fn answer(screen: &mut Screen, item: &Item, mistakes: usize) {
    screen.shows("Your answer:").lacks("Hint:");
    if mistakes > 0 {
        continue_jump(screen, &wrong_answer(item)).shows("Try again:").lacks("Answer:");
        screen.shows_in("Lesson", item.question.hint.as_deref().unwrap_or_default());
    }
    match mistakes {
        0 | 1 => continue_jump(screen, &item.right_answer()).shows("✓ Right. Answer:"),
        _ => continue_jump(screen, &wrong_answer(item)).shows("✗ Not so. Answer:"),
    };
}

/// Returns the catalogue at the end.
fn walk_the_course(mistakes: usize) -> Screen {
    let (mut screen, listings) = (Screen::catalogue(), catalogue::listings());
    screen.press("enter");
    for listing in &listings {
        walk(&mut screen, &listing.open().unwrap(), mistakes);
        screen.shows("n next: ");
        if listing.id != listings[listings.len() - 1].id {
            screen.press("n");
        }
    }
    screen.press("c").shows(&format!("Lessons: {0} of {0} done", listings.len()));
    screen
}

#[test]
fn a_student_who_answers_rightly_finishes_the_course_with_every_point() {
    let mut screen = walk_the_course(0);
    assert!(!screen.press("home").pane("Lessons").contains('○'));
    screen.shows("✓› First steps");
}

#[test]
fn a_student_who_answers_wrongly_reads_every_hint_and_explanation() {
    walk_the_course(2).press("home").shows("○› First steps").shows("Done: 0 of");
}

#[test]
fn practice_sheets_follow_one_another() {
    for kind in Kind::offered().filter(|kind| kind.sheet("1").is_ok()) {
        let mut screen = Screen::catalogue();
        screen.press("/").write(&format!("endless {}", kind.about().0)).press("enter");
        for seed in ["1", "2", "3"] {
            walk(&mut screen, &kind.sheet(seed).unwrap(), 1);
            screen.shows("n another sheet").press("n");
        }
        screen.press("c").shows("Sheet 4 is next.");
    }
}

#[test]
fn the_catalogue_shows_every_title_and_summary_in_full() {
    let mut screen = Screen::catalogue();
    for listing in catalogue::listings() {
        let lesson = listing.open().unwrap();
        screen.shows_in("Lessons", &format!("› {}", lesson.title));
        assert!(screen.pane("About").contains(&flowed(&lesson.summary)), "{}", screen.text());
        screen.press("down");
    }
}
