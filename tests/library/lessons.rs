//! The shape that every built-in lesson keeps to, so that a student can work through it alone.

use itertools::Itertools;

use jeton::lesson::library::catalogue;
use jeton::lesson::{Attempt, Lesson};
use jeton::model::Load;

/// These are guided play, on the keys and on a traitor's choices, and a proof.
const FREE_FORM: [&str; 3] = ["first-steps", "generals-you-are-the-traitor", "generals-two-worlds"];

fn assert_all(what: &str, is_kept: impl Fn(&Lesson) -> bool) {
    let listings = catalogue::listings().into_iter().filter(|listing| !FREE_FORM.contains(&listing.id));
    let lapses = listings.filter(|listing| !is_kept(&listing.open().unwrap())).map(|listing| listing.id).collect_vec();
    assert!(lapses.is_empty(), "{lapses:?} should {what}");
}

#[test]
fn a_lesson_opens_with_its_goal_and_closes_with_a_rule_or_a_task() {
    assert_all("open with a goal", |lesson| lesson.steps[0].say.as_ref().is_some_and(|say| say.contains("The goal:")));
    assert_all("close with a rule or a task", |lesson| {
        let opening = if lesson.challenge.is_some() { "Your task:" } else { "Remember:" };
        lesson.steps.last().and_then(|step| step.say.as_ref()).is_some_and(|say| say.starts_with(opening))
    });
}

#[test]
fn a_lesson_asks_questions_with_hints_and_explanations() {
    assert_all("ask, hint and explain", |lesson| {
        let questions = lesson.steps.iter().filter_map(|step| step.question.as_ref()).collect_vec();
        !questions.is_empty() && questions.iter().all(|question| question.hint.is_some() && question.explain.is_some())
    });
}

#[test]
fn a_challenge_has_a_solution_and_is_not_met_by_waiting() {
    assert_all("need an action, and have a solution and a reason", |lesson| {
        lesson.challenge.as_ref().is_none_or(|challenge| {
            challenge.solution.is_some()
                && challenge.explain.is_some()
                && challenge.attempt_to_rest(lesson, &[]) == Attempt::Unmet(0)
        })
    });
}

#[test]
fn the_lessons_on_raymond_quote_the_formula_that_compare_measures() {
    for id in ["raymond-two-leaves", "raymond-on-a-line"] {
        let lesson = catalogue::find(id.as_ref(), None).unwrap();
        let formula = lesson.setup.profile.formula.as_ref().unwrap().at(7, 6, Load::Light).text;
        let rule = lesson.steps.last().unwrap().say.clone().unwrap();
        assert!(rule.contains(formula) && lesson.setup.profile.cost.contains(formula), "{id}");
    }
}

#[test]
fn no_lesson_gives_an_input_that_is_ignored() {
    assert_all("drop the input", |lesson| !lesson.setup.warnings().iter().any(|warning| warning.contains("ignores")));
}
