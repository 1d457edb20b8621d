//! The sequence chart, the space-time diagram and the figures.

use itertools::Itertools;

use crate::screen::driver::Screen;
use crate::support;
use jeton::tui::{Glyphs, Theme};

const MISHAPS: &str = "algorithm = 'lamport'
network.order = 'any'
topology.processes = 3
breaks = ['progress']
[[step]]
do = ['request p1', 'request p2', 'deliver m3', 'deliver m5', 'drop m2', 'crash p3']";

const RELAY: &str = "algorithm = 'clocks'
process.p3.name = 'Zoé'
[[step]]
do = ['tell p1->p2 as A', 'event p3 as X', 'deliver p1->p2 as B', 'tell p2->p3 as C', 'step as D']";

fn played(lesson: &str, keys: &str) -> Screen {
    let mut screen = Screen::of_text(lesson);
    screen.resize(140, 40).press("enter").press(keys);
    screen
}

fn row_with(rows: &[String], text: &str) -> usize {
    rows.iter().position(|row| row.contains(text)).unwrap_or_else(|| panic!("no `{text}` in:\n{}", rows.join("\n")))
}

fn column_of(row: &str, text: &str) -> usize {
    row[..row.find(text).unwrap_or_else(|| panic!("no `{text}` in `{row}`"))].chars().count()
}

fn cell(rows: &[String], row: usize, column: usize) -> char {
    rows[row].chars().nth(column).unwrap()
}

#[test]
fn an_arrow_of_the_sequence_chart_runs_from_the_event_that_sent_it_to_its_arrival() {
    let rows = played(RELAY, "m z").pane_rows("Sequence chart");
    for (sender, sending, arrival, recipient) in [("p1", "(A)", "(B)", "p2"), ("p2", "(C)", "(D)", "Zoé")] {
        let (top, bottom) = (row_with(&rows, sending), row_with(&rows, arrival));
        let track = column_of(&rows[top], "╮");
        assert!(track.abs_diff(column_of(&rows[0], sender)) <= 3 && top < bottom, "{}", rows.join("\n"));
        assert!((top + 1..bottom).all(|row| cell(&rows, row, track) == '│'), "{}", rows.join("\n"));
        assert_eq!(cell(&rows, bottom, track), '╰');
        assert!(column_of(&rows[bottom], "▶●").abs_diff(column_of(&rows[0], recipient)) <= 1);
        assert!(rows[bottom].contains(" TELL "));
    }
}

#[test]
fn the_sequence_chart_shows_overtaking_a_loss_a_crash_and_what_is_in_flight() {
    let mut screen = played(MISHAPS, "m z");
    screen.shows_in("Sequence", "(overtakes REQUEST 1)").shows_in("Sequence", "is lost").shows("p3 crashes");
    let chart = screen.pane("Sequence");
    // Of four requests and an acknowledgement, two have arrived and one is lost. The crash may lose another.
    assert_eq!(chart.matches("overtakes").count(), 1);
    assert_eq!(chart.matches("in flight").count() + chart.matches("is lost").count(), 3, "{}", screen.text());
}

#[test]
fn nothing_is_said_to_overtake_on_channels_that_keep_their_order() {
    let mut screen = Screen::of_text("algorithm = 'lamport'\nnetwork.delay = [1, 9]\nworkload.requests = 2");
    screen.resize(140, 60).press("m z");
    (0..25).for_each(|_| _ = screen.press("right").shows("Sequence chart").lacks("overtakes"));
}

#[test]
fn the_sequence_chart_scrolls_to_the_selected_event() {
    let mut screen = Screen::of_text("algorithm = 'lamport'\nworkload.requests = 3");
    screen.resize(100, 20).press("end m z");
    let first_time = |screen: &Screen| screen.pane_rows("Sequence")[1].split_whitespace().next().map(str::to_string);
    assert_ne!(first_time(&screen).as_deref(), Some("0"));
    screen.press("up*90").shows("0 before");
    assert_eq!(first_time(&screen).as_deref(), Some("0"));
}

#[test]
fn from_a_seat_the_chart_tells_nothing_of_what_became_of_a_message() {
    let chart = |fate: &str| {
        let lesson = format!("algorithm = 'clocks'\nseat = 'p1'\n[[step]]\ndo = ['tell p1->p2', '{fate}', 'event p1']");
        played(&lesson, "m z").pane("Sequence")
    };
    assert!(chart("drop m1").contains("TELL"));
    assert_eq!([chart("deliver m1"), chart("event p3")], [chart("drop m1"), chart("drop m1")]);
}

#[test]
fn a_hidden_kind_is_in_neither_picture() {
    let lesson = "algorithm = 'lamport'\nhide = ['release']\nworkload.requests = 1\n[[step]]\ndo = ['settle']";
    for (keys, title) in [("m z", "Sequence"), ("d z", "Space-time")] {
        let picture = played(lesson, keys).pane(title);
        assert!(picture.contains("REQ") && picture.matches("REL").count() <= 2, "{picture}");
    }
}

#[test]
fn the_diagram_fills_its_pane_and_has_arrowheads_labels_and_vectors() {
    let mut screen = played(RELAY, "d z");
    let rows = screen.pane_rows("Space-time");
    let (width, last) = (rows[0].chars().count(), row_with(&rows, "D:4"));
    assert!(column_of(&rows[last], "D:4") > width * 2 / 3 && last > rows.len() * 2 / 3, "{}", screen.text());
    let picture = rows.join("\n");
    assert_eq!([picture.matches('▼').count(), picture.matches("TELL").count()], [2, 2], "{picture}");
    for vector in ["[1,0,0]", "[0,0,1]", "[1,1,0]", "[1,2,0]", "[1,2,2]"] {
        screen.shows_in("Space-time", vector);
    }
    assert!(!played(&format!("vectors = false\n{RELAY}"), "d z").pane("Space-time").contains("[1,"));
}

#[test]
fn the_diagram_drops_idle_lanes_first() {
    let lesson = "algorithm = 'clocks'\ntopology.processes = 40\n[[step]]\ndo = ['tell p39->p17', 'step', 'event p30']";
    let rows = played(lesson, "d z").pane_rows("Space-time");
    let lanes = rows.iter().filter_map(|row| row.split(' ').next().filter(|name| name.starts_with('p'))).collect_vec();
    assert!(lanes.len() < 40 && ["p17", "p30", "p39"].iter().all(|name| lanes.contains(name)), "{lanes:?}");
}

#[test]
fn both_pictures_can_be_drawn_at_any_size_and_in_ascii() {
    let mut screen = Screen::new(Some(support::lesson(MISHAPS)), Theme::plain(Glyphs::Ascii));
    screen.press("enter");
    for keys in ["m", "z", "esc d", "z", "up*3"] {
        screen.press(keys);
        for (columns, rows) in [1, 9, 14, 31, 80, 200].into_iter().cartesian_product([1, 4, 5, 6, 9, 24]) {
            assert!(screen.resize(columns, rows).text().is_ascii(), "{}", screen.text());
        }
    }
}
