//! What the panes tell.

use std::path::Path;

use ratatui::style::Color;

use super::driver::Screen;
use crate::support;
use jeton::algorithms;
use jeton::lesson::Overrides;
use jeton::lesson::library::catalogue;
use jeton::tui::{Glyphs, Theme};

const RELAY: &str = "algorithm = 'clocks'
[[step]]
do = ['tell p1->p2 as A', 'event p3 as X', 'deliver p1->p2 as B', 'event p1 as Y', 'tell p2->p3 as C', 'step as D']";

#[test]
fn a_selected_event_sorts_the_others_into_before_concurrent_and_after() {
    let mut screen = Screen::of_text(RELAY);
    screen.resize(140, 60).press("end d").click("(B)");
    let rows = screen.pane_rows("Log");
    let mark = |name| rows.iter().find(|row| row.contains(&format!("({name})"))).unwrap().chars().next().unwrap();
    assert_eq!(String::from_iter("AXBYCD".chars().map(mark)), "◀○◉○▶▶");
    assert_eq!(["◀", "○", "◉", "▶"].map(|mark| screen.pane("Space-time").matches(mark).count()), [1, 2, 1, 2]);
}

#[test]
fn the_diagram_puts_every_effect_to_the_right_of_its_cause() {
    let mut screen = Screen::of_text(RELAY);
    screen.press("end d z");
    let columns = ["A:1", "B:2", "C:3", "D:4"].map(|label| screen.find(label).0);
    assert!(columns.is_sorted_by(|a, b| a < b), "{}", screen.text());
}

#[test]
fn the_log_can_be_narrowed_to_one_process() {
    let mut screen = Screen::of_text(RELAY);
    screen.press("end l").shows("Log of p1 only").shows("(A)").shows("(Y)").lacks("(X)").lacks("(D)");
    screen.press("l l").shows("(X)").shows("(D)").lacks("(Y)").press("esc").lacks("only");
}

#[test]
fn the_rule_that_fired_is_lit_and_the_rest_can_be_scrolled_to() {
    let mut screen = Screen::play("maekawa");
    screen.press("r right").shows("▶ To enter").press("e").shows("▶ With every vote");
    screen.press("end").press("up*30").shows("To enter").press("down*30").shows("Cost:");
}

#[test]
fn timers_count_down_and_each_process_names_its_leader() {
    let mut screen =
        Screen::of_text("algorithm = 'bully'\noptions.timeout = 5\nprocess.p3.down = true\nworkload.initiators = []");
    screen.act("elect p2").shows_in("Processes", "answer in 5").act("wait 2").shows_in("Processes", "answer in 3");
    screen.press("end").shows("p2 ★ leader").shows_in("Network", "names p2").shows_in("Processes", "p1 names p2");
}

#[test]
fn a_circling_token_is_always_in_sight_and_never_twice() {
    for processes in [1, 3, 8, 16] {
        let mut screen = Screen::sandbox("le-lann", processes);
        for _ in 0..4 * processes + 4 {
            assert_eq!(screen.press("right").pane("Network").matches('◆').count(), 1, "{}", screen.text());
        }
    }
}

#[test]
fn the_picture_names_every_process_up_to_16() {
    for (algorithm, processes) in itertools::iproduct!(["le-lann", "central", "raymond", "lamport"], 1..=16) {
        let screen = Screen::sandbox(algorithm, processes);
        let picture = screen.pane("Network");
        let ids: Vec<u16> = picture.split(|c: char| !c.is_ascii_digit()).flat_map(str::parse).collect();
        assert!((1..=processes).all(|id| ids.contains(&id)), "{}", screen.text());
    }
}

#[test]
fn eight_processes_all_show_at_80_by_24_and_tab_brings_their_messages() {
    let mut screen = Screen::sandbox("lamport", 8);
    screen.press("right").shows_in("Processes", "p1 wanting").shows_in("Processes", "p8 idle").shows("7 in flight");
    screen.press("tab tab up").shows_in("In flight", "›m7 p1→p8");
}

#[test]
fn a_deadlock_is_told_as_a_cycle() {
    let mut screen = Screen::play("maekawa-deadlock");
    screen.press("end").shows_in("Log", "p1 → p2 → p3 → p1").press("p").shows("p3 awaits GRANT from p1");
}

#[test]
fn plain_ascii_screens_have_no_colour_and_no_other_character() {
    for entry in algorithms::all() {
        let lesson = catalogue::find(Path::new(entry.spec.id), None).ok();
        let mut screen = Screen::new(lesson, Theme::plain(Glyphs::Ascii));
        screen.resize(140, 45).press("right*6").act("cut p1->p2").act("crash p3");
        for keys in ["down", "end d up up", "f enter", "esc ?", "esc c"] {
            assert!(screen.press(keys).text().is_ascii(), "{}", screen.text());
            assert!(screen.buffer().content.iter().all(|cell| (cell.fg, cell.bg) == (Color::Reset, Color::Reset)));
        }
    }
}

#[test]
fn on_a_tiny_screen_tab_brings_each_pane_in_turn() {
    let mut screen = Screen::play("lamport");
    screen.resize(44, 14).shows("┏ Network").shows("┌ Sandbox");
    for title in
        ["Sequence", "Space-time", "Processes", "In flight", "Log", "Sandbox", "Rules", "Properties", "Network"]
    {
        screen.press("tab").shows(&format!("┏ {title}"));
    }
}

#[test]
fn a_run_that_waits_for_a_manual_release_says_so() {
    let mut screen = Screen::of_text("algorithm = 'lamport'\nworkload.hold = 'manual'");
    screen.press("end").shows_in("Sandbox", "p1 stays inside until you release it");
}

#[test]
fn a_storm_stops_at_the_limit_and_can_still_be_rewound() {
    let mut lesson = support::lesson("algorithm = 'le-lann'\nnetwork.duplication = 1");
    lesson.apply(Overrides { max_events: Some(10), ..Overrides::default() });
    Screen::of(lesson).press("end").shows("stopped").shows_in("Sandbox", "limit").press("left").lacks("topped");
}
