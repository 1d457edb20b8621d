//! Two runs side by side.

use insta::assert_snapshot;

use super::driver::Screen;
use crate::support;
use jeton::engine::Command;
use jeton::lesson::write::save;
use jeton::lesson::{Run, Verdict};

/// p2 hears the same in both runs. p3 does not.
const TWINS: &str = "algorithm = 'oral-messages'
topology.processes = 3
process.p3.traitor = 'manual'
breaks = ['obedience']
[beside]
captions = ['p3 lies', 'p1 lies']
watch = 'p2'
process.p1.traitor = 'manual'
breaks = []
[[step]]
say = 'The orders go out.'
beside.do = ['lie p1->p3 value=retreat']
[[step]]
do = ['round', 'lie p3->p2 value=retreat']
beside.do = ['round']
[[step]]
say = 'The reports arrive.'
do = ['step 2']
beside.expect = { 'messages.delivered' = 4 }";

#[test]
fn the_same_view_in_both_runs() {
    assert_snapshot!(Screen::of_text(TWINS).press("end").text());
}

#[test]
fn the_first_difference_is_marked() {
    let mut screen = Screen::of_text(&TWINS.replace("watch = 'p2'", "watch = 3"));
    screen.press("enter").lacks("≠").press("enter").shows("= p3 round 1");
    screen.shows("≠ p3 ← p1  ORDER 1:attack").shows("≠ p3 ← p1  ORDER 1:retreat");
    let other_rule = TWINS.replace("breaks = []", "options.default = 'attack'");
    Screen::of_text(&other_rule)
        .press("end")
        .shows("≠ p2 after round 2, decides ⊥")
        .shows("≠ p2 after round 2, decides attack");
}

#[test]
fn the_runs_step_together_both_ways() {
    let mut screen = Screen::of_text(TWINS);
    let mut pictures = vec![screen.text()];
    pictures.extend((0..10).map(|_| screen.press("right").text()));
    assert!(pictures.iter().all(|picture| picture.matches("p2 ← p1").count() != 1));
    pictures.iter().rev().skip(1).for_each(|picture| assert_eq!(&screen.press("left").text(), picture));
}

#[test]
fn any_pane_is_shown_for_both_runs() {
    let mut screen = Screen::of_text(TWINS);
    for (keys, title) in [("end t", "Tree of p2"), ("d", "Space-time"), ("esc tab tab", "In flight")] {
        assert_eq!(screen.press(keys).text().matches(title).count(), 2, "{}", screen.text());
    }
}

#[test]
fn saving_keeps_the_second_run_whatever_is_done_to_the_first() {
    let lesson = support::lesson(TWINS);
    for position in 0..10 {
        let mut timeline = lesson.timeline();
        timeline.seek(position);
        timeline.act(Command::parse("crash p3", &lesson.setup).unwrap()).unwrap();
        let saved = support::lesson(&save::run_text(&lesson, &timeline.plan_to_save()).unwrap());
        let (first, second) = (Run::of(&saved, 0, None).unwrap(), &saved.beside.as_ref().unwrap().lesson);
        let second = Run::of(second, usize::MAX, None).unwrap();
        let original = Run::of(&lesson.beside.as_ref().unwrap().lesson, usize::MAX, None).unwrap();
        assert_eq!(second.report().whole(), original.report().whole());
        assert_eq!([first.verdict(), second.verdict()], [Verdict::AsTheLessonSays; 2]);
    }
}

#[test]
fn a_view_that_is_only_ahead_is_not_called_the_same() {
    let text = "algorithm = 'lamport'\n[beside]\ncaptions = ['a', 'b']\nwatch = 'p1'
        [[step]]\ndo = ['request p1']\nbeside.do = []\n[[step]]\ndo = ['request p2']";
    let mut screen = Screen::of_text(text);
    screen.press("enter").shows("this run is ahead").lacks("the same").shows("t=0, 2 sent").shows("t=0, 0 sent");
}
