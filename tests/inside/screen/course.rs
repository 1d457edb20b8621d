//! Every built-in lesson can be read in full on the smallest screen that we promise.

use super::driver::{Screen, flowed};
use crate::lesson::catalogue;

#[test]
fn enter_alone_shows_every_word_of_every_lesson_at_80_by_24() {
    for listing in catalogue::listings() {
        let lesson = listing.open().unwrap();
        let mut screen = Screen::of(lesson.clone());
        screen.shows(&lesson.title).shows_in("Lesson", &lesson.summary);
        for (number, step) in (1..).zip(&lesson.steps) {
            let pane = format!("Lesson: step {number} of");
            screen.press("enter").shows_in(&pane, step.say.as_deref().unwrap_or_default());
            if let Some(question) = &step.question {
                screen.shows_in(&pane, &question.with_choices()).lacks("Answer:");
                screen.press("enter").shows_in(&pane, question.explain.as_deref().unwrap_or_default());
            }
        }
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
