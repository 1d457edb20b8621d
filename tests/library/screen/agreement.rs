//! Rounds, trees, a traitor played by hand, and the view from one seat.

use std::time::{Duration, Instant};

use insta::assert_snapshot;

use super::driver::Screen;
use crate::support;
use jeton::tui::{Event, Glyphs, KeyCode, Theme};

const BY_HAND: &str = "algorithm = 'oral-messages'\nprocess.p3.traitor = 'manual'";
const FLIPPER: &str = "algorithm = 'oral-messages'\nprocess.p3.traitor = 'flip'";

#[test]
fn brackets_step_by_round_both_ways() {
    let mut screen = Screen::sandbox("oral-messages", 4);
    let first = screen.shows("round 1  t=0").text();
    let second = screen.press("]").shows("round 2  t=1").shows("9 sent, 6 in flight").text();
    screen.press("]").shows("after round 2").shows_in("Processes", "p4 decided attack");
    assert_eq!(screen.press("[").text(), second);
    assert_eq!(screen.press("right right [").text(), second);
    assert_eq!(screen.press("[").text(), first);
    assert_eq!(screen.press("right*5 ]").text(), second);
    Screen::play("lamport").press("]").shows("does not run in rounds").press("t").shows("keeps no tree");
}

#[test]
fn too_few_generals_bring_a_warning() {
    Screen::sandbox("oral-messages", 3).shows_in("Sandbox", "Warning: it takes 4 processes").shows("! warning");
    Screen::sandbox("oral-messages", 4).lacks("arning");
}

#[test]
fn the_table_shows_a_value_spread_through_a_crash() {
    let mut screen = Screen::play("flooding");
    screen.act("crash p1 reaching p2").press("end w");
    screen.shows_in("Held", "p1 {1} – – down p2 {2} {1,2,3} {1,2,3} ⇒ 1 p3 {3} {2,3} {1,2,3} ⇒ 1");
}

#[test]
fn values_closing_in() {
    let lesson = "algorithm = 'approximate'\noptions.epsilon = 1\ntopology.processes = 4
        process = { p1.input = 0, p2.input = 4, p3.input = 8, p4.traitor = 'split' }";
    assert_snapshot!(Screen::of_text(lesson).press("end w").pane_rows("Values").join("\n"));
}

#[test]
fn a_tree_of_seven_generals_fits_the_smallest_screen() {
    let lesson = "algorithm = 'oral-messages'\noptions.m = 2\ntopology.processes = 7
        process = { p3.traitor = 'flip', p7.traitor = 'silent' }";
    let mut screen = Screen::of_text(lesson);
    assert_snapshot!(screen.press("end t").lacks("more").pane_rows("Tree of p2").join("\n"));
    screen.press("t").shows("Tree of p3, a traitor").press("esc down*4 t").shows("Tree of p4");
}

#[test]
fn a_lie_and_the_decisions_in_ascii() {
    let mut screen = Screen::new(Some(support::lesson(FLIPPER)), Theme::plain(Glyphs::Ascii));
    assert_snapshot!(screen.resize(100, 36).press("end").text());
    assert!(["t", "w", "?"].iter().all(|key| screen.press(key).text().is_ascii()));
}

#[test]
fn the_run_pauses_on_each_message_of_a_traitor_played_by_hand() {
    let mut screen = Screen::of_text(BY_HAND);
    screen.press("end").shows("You are p3: what do you tell p2?").shows("would send ORDER 3:1:attack");
    screen
        .press("esc right")
        .shows("tell p2?")
        .click("retreat")
        .shows("tell p4?")
        .click("nothing")
        .press("end")
        .shows("at rest");
    screen.press("t").shows_in("Tree of p2", "├ 3:1:retreat").press("t t").shows_in("Tree of p4", "└ 3:1:?");
    screen.press("home end").lacks("You are").shows_in("Tree of p4", "└ 3:1:?");
}

#[test]
fn playing_pauses_too_and_the_rest_can_be_left_true() {
    let mut screen = Screen::of_text(BY_HAND);
    screen.press("space").wait(Duration::from_secs(60)).shows("tell p2?").click("truth from now on");
    screen.wait(Duration::from_secs(60)).shows("p2 and p4 decided attack").press("home enter").shows("tell p2?");
}

#[test]
fn a_message_that_was_lied_in_at_the_prompt_is_not_asked_about() {
    let mut screen = Screen::of_text(BY_HAND);
    screen.press("end esc :").write("lie p3->p2 value=retreat").press("enter end").shows("what do you tell p4?");
}

#[test]
fn a_script_that_lies_speaks_for_the_traitor() {
    let lesson = format!("{BY_HAND}\n[[step]]\ndo = ['round', 'lie p3->p2 value=retreat', 'settle']");
    Screen::of_text(&lesson).press("end").lacks("You are").shows("at rest");
}

#[test]
fn the_lesson_of_the_traitor_can_be_followed_to_the_letter() {
    let mut screen = Screen::play("generals-you-are-the-traitor");
    screen.press("enter*3 3 enter*2").shows("step 4 of 4").press("enter enter down enter down down enter");
    screen.shows("p2, p3 and p4 decided ⊥").press("backspace enter").shows("You are p1: what do you tell p2?");
}

/// p2 hears the same whether p3 lies, or the commander does.
#[test]
fn from_a_seat_no_pane_tells_apart_two_runs_that_the_process_cannot() {
    let commander = "algorithm = 'oral-messages'\nprocess.p1.traitor = 'manual'";
    let pictures = |lesson: &str, lie: Option<&str>| {
        let mut screen = Screen::of_text(lesson);
        lie.into_iter().for_each(|lie| _ = screen.act(lie));
        screen.resize(140, 45).press("h down enter");
        let keys = ["right", "right", "right", "right", "end", "left", "t", "w", "p", "d", "up up", "esc esc f"];
        keys.map(|keys| screen.press(keys).text())
    };
    let (lieutenant, commander) = (pictures(FLIPPER, None), pictures(commander, Some("lie p1->p3 value=retreat")));
    lieutenant.iter().zip(&commander).for_each(|(one, other)| assert!(one == other, "{one}\n{other}"));
    assert!(lieutenant[4].contains("p2 ← p3  ORDER 3:1:retreat"));
}

#[test]
fn a_seat_hides_a_crash_until_it_is_left() {
    let mut screen = Screen::play("lamport");
    screen.act("crash p3").press("end down h").lacks("✗").lacks("down").lacks("stuck").shows("Only what p1 can know");
    screen.press("h").shows("p3  ✗ down").shows("stuck");
}

#[test]
fn the_prompt_completes_strategies_and_lies() {
    let mut screen = Screen::play("oral-messages");
    screen.press(":").write("traitor p1 ma").press("tab enter").shows("p1 traitor");
    screen.press(":").write("lie m2 value=r").press("tab enter").shows_in("In flight", "p1→p3 ORDER 1:retr");
}

#[test]
fn a_key_stops_a_long_jump() {
    let mut screen = Screen::of_text("algorithm = 'lamport'\nworkload.requests = 1000000");
    screen.app.handle(Event::Key(KeyCode::End.into()), Instant::now());
    screen.draw().shows("running").shows("any key stop here").press("x").shows("Stopped on the way").shows("paused");
    assert!(screen.is_idle());
}

#[test]
fn a_lesson_can_open_in_a_seat() {
    let mut screen = Screen::play("generals-spot-the-traitor");
    screen.lacks("p1 traitor").press("end").lacks("p1 traitor").shows("⇒ retreat").press("h").shows("p1 traitor");
    let wordless = format!("seat = 2\n{BY_HAND}\n[[step]]\ndo = ['round', 'lie p3->p2 value=retreat']");
    Screen::of_text(&wordless).press("enter").lacks("lie").press("h").shows("lie p3->p2");
}
