//! Going along a run: stepping, jumping and playing.

use std::time::{Duration, Instant};

use super::driver::{Screen, key};
use jeton::tui::{Event, KEY_GROUPS, Reaction};

const RACE: &str = "ricart-agrawala-race";

#[test]
fn stepping_back_shows_each_screen_again() {
    let mut screen = Screen::play(RACE);
    let before_each: Vec<String> = (0..15).map(|_| (screen.text(), screen.press("right")).0).collect();
    for text in before_each.iter().rev() {
        assert_eq!(screen.press("left").text(), *text);
    }
}

#[test]
fn jumps_reach_the_start_the_end_and_each_step() {
    let mut screen = Screen::play(RACE);
    let start = screen.text();
    // Two entries at 2(n-1) messages each.
    screen.press("end").shows("step 7 of 7").shows("8 sent").shows("n next lesson");
    screen.press("pgup*2").shows("step 5 of 7").press("pgdn").shows("step 6 of 7");
    screen.press("end enter").shows("That is the end");
    assert_eq!(screen.press("home").text(), start);
}

#[test]
fn e_goes_from_entry_to_entry_and_then_stays() {
    let mut screen = Screen::play(RACE);
    screen.press("e").shows("p0  inside").press("e").shows("p2  inside").lacks("p0  inside");
    screen.press("e").shows("No entry").shows("p2  inside");
}

#[test]
fn v_stops_on_the_very_event_that_breaks_a_property() {
    let mut screen = Screen::play("bully-partition");
    screen.press("v").shows("✗ one leader at t=3").shows_in("Log", "one leader is violated");
    screen.press("left").lacks("one leader is violated");
    Screen::play(RACE).press("v").shows("No violation lies ahead");
}

#[test]
fn playing_stops_at_a_question_and_then_needs_no_frames() {
    let mut screen = Screen::play(RACE);
    assert!(screen.is_idle() && !screen.press("space").shows("playing").is_idle());
    screen.wait(Duration::from_secs(600)).shows("Which?").lacks("Answer").shows("paused");
    assert!(screen.is_idle());
}

#[test]
fn faster_playing_gets_further_and_pausing_holds_still() {
    let sent_after = |keys| {
        let mut screen = Screen::play("le-lann");
        let paused = screen.press(keys).wait(Duration::from_secs(20)).press("space").text();
        assert_eq!(screen.wait(Duration::from_secs(20)).text(), paused);
        paused.split(" sent").next().unwrap().rsplit(' ').next().unwrap().parse::<u32>().unwrap()
    };
    assert!(sent_after("- space") < sent_after("space") && sent_after("space") < sent_after("+ space"));
}

#[test]
fn a_message_moves_along_its_link_while_playing() {
    let mut screen =
        Screen::of_text("algorithm = 'clocks'\ntopology.processes = 2\n[[step]]\ndo = ['tell p1->p2', 'settle']");
    let (start, _) = screen.resize(120, 35).press("- - space").find("p1→p2 TELL");
    let (later, _) = screen.wait(Duration::from_secs(5)).find("p1→p2 TELL");
    assert!(start < later && later < screen.find("╭ p2").0);
}

#[test]
fn the_catalogue_leads_to_lessons_and_back_to_the_run_that_was_left() {
    let mut screen = Screen::catalogue();
    screen.press("down enter").shows(" Lamport clocks").press("n").shows(" Vector clocks").lacks("Lessons");
    let run = screen.act("crash p1").text();
    assert_eq!(screen.press("c").shows("› Vector clocks").press("esc").text(), run);
    screen
        .press("c right")
        .shows("› Mutual exclusion: the problem")
        .click("Is the coordinator")
        .click("› Is the coordinator")
        .shows("Processes");
}

#[test]
fn only_q_and_ctrl_c_quit() {
    assert!(!Screen::play(RACE).press("esc*3 ctrl-q : q").has_quit);
    for keys in ["q", "Q", "f q", "? q", "ctrl-c", ": ctrl-c"] {
        assert!(Screen::play(RACE).press(keys).has_quit, "{keys}");
    }
}

#[test]
fn the_manual_and_the_help_list_the_table_of_keys() {
    let bindings = KEY_GROUPS.iter().flat_map(|(_, bindings)| *bindings);
    let table: String = bindings
        .clone()
        .map(|binding| format!("| `{}` | {} |\n", binding.label.replace('|', "\\|"), binding.help))
        .collect();
    let manual = include_str!("../../../docs/reference/keys.md").replace('\r', "");
    assert!(manual.contains(&format!("|---|---|\n{table}\n")), "docs/reference/keys.md should hold:\n{table}");
    let mut screen = Screen::play(RACE);
    screen.press("?");
    bindings.for_each(|binding| _ = screen.shows_in("Keys", &format!("{} {}", binding.label, binding.help)));
}

const LONG: &str = "algorithm = 'lamport'\nworkload.requests = 1000000";

/// Unlike `press`, it does not wait for a jump to end.
fn strike(screen: &mut Screen, name: &str) {
    screen.app.handle(Event::Key(key(name)), Instant::now());
    screen.draw();
}

#[test]
fn a_key_stops_a_typed_settle_and_the_run_can_go_on_from_there() {
    let mut screen = Screen::of_text(LONG);
    strike(screen.press(":").write("settle"), "enter");
    screen.shows("running").shows("any key stop here").press("x").shows("Stopped on the way");
    assert!(screen.is_idle());
    screen.act("crash p1").shows("p1 crashes").press("left").lacks("p1 crashes");
}

#[test]
fn a_key_stops_a_change_of_branch_and_the_branch_is_kept() {
    let mut screen = Screen::of_text(LONG);
    strike(&mut screen, "end");
    // Ten slices of a jump take more than one to replay.
    (0..10).for_each(|_| screen.app.tick(Instant::now()));
    screen.press("x home").act("crash p1").shows("branch 2/2");
    strike(&mut screen, "backspace");
    screen.shows("running").press("x").shows("branch 1/2").shows("Stopped on the way");
    screen.act("crash p2").shows("branch 3/3");
}

#[test]
fn ctrl_l_repaints_and_changes_nothing() {
    for keys in ["", ": x", "f", "pgdn*4 1", "c / x"] {
        let mut screen = Screen::play(RACE);
        let before = screen.press(keys).text();
        assert_eq!(screen.app.handle(Event::Key(key("ctrl-l")), Instant::now()), Reaction::Repaint);
        assert_eq!(screen.draw().text(), before);
    }
}

#[test]
fn the_keys_of_a_shell_edit_the_prompt_an_answer_and_the_catalogues_search() {
    for keys in [":", "pgdn*4", "c /"] {
        let mut screen = Screen::play(RACE);
        screen.press(keys).write("one two three").press("ctrl-w alt-b ctrl-k").write("four");
        screen.press("ctrl-a ctrl-d delete").write("on").press("end left x ctrl-e y").shows("one fouxry");
        screen.press("ctrl-u").lacks("fouxry");
    }
}
