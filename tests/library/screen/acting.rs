//! Breaking a run: menus, the prompt, branches and the way back.

use super::driver::Screen;
use jeton::engine::Verb;

/// p0 and p2 have asked, and their four requests are in flight.
fn race() -> Screen {
    let mut screen = Screen::play("ricart-agrawala-race");
    screen.press("enter enter");
    screen
}

#[test]
fn a_crash_leaves_the_script_stops_everything_and_can_be_undone() {
    let mut screen = race();
    let scripted = screen.text();
    screen.press("f down enter c enter").shows("p1  ✗ down").shows_in("Off the script", "Backspace returns");
    screen.press("enter").shows("stuck").shows("✗ progress");
    screen.shows_in("Off the script", "p0 and p2 await OK from p1, which crashed at t=0");
    screen.press("backspace").shows("branch 1/2");
    assert_eq!(screen.rows()[1..], scripted.lines().collect::<Vec<_>>()[1..]);
}

#[test]
fn acting_in_the_past_keeps_the_old_branch() {
    let mut screen = Screen::play("lamport");
    screen.press("end").shows("18 sent").press("home right").act("crash p3").press("end").shows("stuck");
    screen.press("b").shows("from t=0: crash p3").press("up enter end").shows("18 sent").lacks("✗");
    screen.press("b down enter").shows("stuck");
}

#[test]
fn a_click_opens_the_menu_of_a_message_or_a_process() {
    let mut screen = race();
    screen.click("m2 ").click("drop m2").shows_in("Log", "p0 → p2 REQUEST 8 is lost").shows("1 lost");
    screen.click("p1 idle ─").click("crash p1").click("✗ down").click("recover p1").lacks("✗ down");
}

#[test]
fn the_keys_reach_the_same_menus() {
    race().press("down down enter").shows("crash p1").press("esc tab tab down down enter").shows("drop m2");
}

#[test]
fn the_menus_offer_every_action_that_does_more_than_pass_time() {
    let mut election = Screen::play("bully");
    election.act("elect p1").act("cut p1->p2").act("crash p3");
    let mut inside = Screen::play("ricart-agrawala-race");
    inside.press("e");
    let menus = [
        election.press("f enter").text(),
        election.press("esc f down down enter").text(),
        inside.press("f enter").text(),
        inside.press("esc f down enter").text(),
        race().click("m1 ").text(),
        Screen::play("abd").press("end f enter").text(),
        Screen::play("paxos").press("f enter").text(),
        Screen::play("chandy-lamport").press("f enter").text(),
        Screen::play("safra").press("f enter").text(),
        Screen::play("chandy-misra-haas").press("f enter").text(),
        Screen::play("chandy-misra-haas").act("block p1 p2").press("f enter").text(),
        Screen::play("atomic-broadcast").press("f enter").text(),
        Screen::play("oral-messages").act("traitor p1").click("m1 ").text(),
        Screen::play("oral-messages").act("traitor p1").press("f enter").text(),
    ];
    let for_programs = ["choose", "invoke"];
    for verb in Verb::all()
        .filter(|&verb| !verb.only_passes_time() && verb != Verb::Loop && !for_programs.contains(&verb.name()))
    {
        let items = [format!("│   {verb} "), format!("│ › {verb} ")];
        assert!(menus.iter().any(|menu| items.iter().any(|item| menu.contains(item))), "no menu offers {verb}");
    }
}

#[test]
fn an_action_that_needs_a_value_goes_on_at_the_prompt() {
    let mut screen = race();
    screen.click("m1 ").press("c enter enter").shows(": corrupt m1 stamp=").write("99").press("enter");
    screen.shows_in("In flight", "m1 p0→p1 REQUEST 99");
}

#[test]
fn the_prompt_completes_and_remembers() {
    let mut screen = race();
    screen
        .press(":")
        .write("cra")
        .press("tab")
        .shows_in("Action", "p0 p1 p2")
        .press("tab tab enter")
        .shows("p1  ✗ down");
    screen.act("drop m2").press(": up").shows(": drop m2").press("up").shows(": crash p1");
    screen.press("down down").lacks(": drop");
}

#[test]
fn a_mistake_at_the_prompt_keeps_the_line_and_changes_nothing() {
    let mut screen = race();
    let before = screen.text();
    screen.act("crahs p1").shows("did you mean `crash`?").shows(": crahs p1");
    screen.press("ctrl-u").write("recover p1").press("enter").shows_in("Action", "✗ p1");
    assert_eq!(screen.press("esc").text(), before);
}

#[test]
fn the_first_lesson_can_be_followed_to_the_letter() {
    let mut screen = Screen::play("first-steps");
    screen.press("enter right right left enter*3 3 enter*2").shows("step 5 of");
    screen.press("tab*3 up up").shows("◀ 2 before  ○ 1 concurrent").press("esc enter").shows("step 6 of");
    screen.press("f m enter").click("drop m2").shows("Off the script").press("backspace").shows("step 6 of");
    screen.press("enter").act("crash p3").press("backspace enter").shows("step 8 of");
    screen.press("d").shows("Space-time").press("r z").lacks("┌ Log").press("esc").shows("Network").shows("Log");
}

#[test]
fn one_key_crashes_the_leader_and_another_splits_and_heals_the_network() {
    let mut screen = Screen::sandbox("bully", 5);
    screen.press("k").shows("Nobody leads").press("end").shows("k crash the leader");
    screen.press("|").shows("p1 and p5 on one side, p2, p3 and p4 on the other");
    screen.act("elect p2").press("end k").shows("Crash which leader?").click("crash p4").shows_in("Log", "p4 crashes");
    screen.press("|").shows("whole again").press("k").shows_in("Log", "p5 crashes");
    Screen::sandbox("lamport", 1).press("|").shows("cannot be split");
}
