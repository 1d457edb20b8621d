//! Challenges: their format, and the judging of attempts.

use crate::support::lesson;
use jeton::engine::Command;
use jeton::lesson::library::catalogue;
use jeton::lesson::{Attempt, Lesson, Source};

pub const OVERTAKE: &str = "algorithm = 'lamport'\ntopology.processes = 2\nnetwork.order = 'any'
[[step]]\nsay = 'Get both inside.'\ndo = ['request p1', 'request p2']
[challenge]\ngoal = { 'properties.mutual-exclusion' = 'violated' }\nallow = ['deliver']\npar = 2\nhint = 'Overtake.'\n";
pub const SOLUTION: [&str; 2] = ["deliver p2->p1 REQUEST", "deliver p1->p2 REPLY"];

fn attempt(lesson: &Lesson, actions: &[&str]) -> Attempt {
    let commands = Vec::from_iter(actions.iter().map(|action| Command::parse(action, &lesson.setup).unwrap()));
    lesson.challenge.as_ref().unwrap().attempt_to_rest(lesson, &commands)
}

#[test]
fn only_actions_count_and_only_until_the_goal_is_met() {
    let lesson = lesson(OVERTAKE);
    assert_eq!(attempt(&lesson, &SOLUTION), Attempt::Met(2));
    assert_eq!(attempt(&lesson, &["wait 0", SOLUTION[0], SOLUTION[1], "step 2", "crash p1"]), Attempt::Met(2));
    assert_eq!(attempt(&lesson, &[SOLUTION[0], SOLUTION[1], "deliver p1->p2 REQUEST"]), Attempt::Met(3));
    assert_eq!(attempt(&lesson, &SOLUTION[..1]), Attempt::Unmet(1));
    for refused in ["crash p1", "settle 0", "deliver m9"] {
        assert!(matches!(attempt(&lesson, &[SOLUTION[0], refused]), Attempt::Refused(1, _)), "{refused}");
    }
}

#[test]
fn a_run_that_never_rests_ends_the_attempt_unmet() {
    let text = "algorithm = 'le-lann'\n[challenge]\ngoal = { entries = [1] }\nallow = ['request']\npar = 1";
    assert_eq!(attempt(&lesson(text), &["wait 999999"]), Attempt::Unmet(0));
    assert_eq!(attempt(&lesson(text), &["request p1"]), Attempt::Met(1));
}

#[test]
fn a_mistake_in_a_challenge_is_named() {
    for (from, to, complaint) in [
        ("par = 2", "", "no `par`"),
        ("par = 2", "par = 0", "whole number"),
        ("'deliver'", "'delivr'", "did you mean `deliver`"),
        ("'deliver'", "", "no `allow`"),
        ("properties.", "propertys.", "did you mean `properties`"),
        ("par = 2", "par = 2\nsolution = ['crash p1']", "does not allow `crash`"),
    ] {
        let error = Lesson::parse(Source::new("test", &OVERTAKE.replace(from, to))).err().unwrap().to_string();
        assert!(error.contains(complaint), "{error}");
    }
    let failures =
        |text: &str, solution: &[&str]| lesson(&format!("{text}solution = {solution:?}")).rehearse().unwrap();
    assert!(failures(OVERTAKE, &SOLUTION).is_empty());
    assert!(failures(OVERTAKE, &SOLUTION[..1])[0].to_string().contains("does not meet the goal"));
    assert!(failures(&OVERTAKE.replace("par = 2", "par = 1"), &SOLUTION)[0].to_string().contains("takes 2 actions"));
}

#[test]
fn every_built_in_challenge_is_met_at_par_and_not_by_waiting() {
    for lesson in catalogue::listings().iter().map(|listing| listing.open().unwrap()) {
        let Some(challenge) = &lesson.challenge else { continue };
        let (solution, _) = challenge.solution.as_ref().unwrap_or_else(|| panic!("{} has no solution", lesson.id()));
        assert_eq!(challenge.attempt_to_rest(&lesson, solution), Attempt::Met(challenge.par), "{}", lesson.id());
        assert_eq!(attempt(&lesson, &[]), Attempt::Unmet(0), "{}", lesson.id());
    }
}
