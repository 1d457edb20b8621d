//! A user's program on screen.

use std::fs;

use tempfile::TempDir;

use super::driver::Screen;
use jeton::lesson::{Lesson, Overrides, Source};
use jeton::program::sandbox::{Confinement, Enforcement, Landlock};
use jeton::program::{Limits, Runner, Trust};
use jeton::tui::{App, Disk, Glyphs, Opening, Theme};

const PROGRAM: &str = "import jeton
class Mine(jeton.Node):
 def __init__(self): self.clock, self.state = 77, 'calm'
 def on_request(self): self.enter()";

fn play(actions: &str) -> Screen {
    let folder = TempDir::new().unwrap();
    let file = folder.path().join("mine.py");
    fs::write(&file, PROGRAM).unwrap();
    let text = format!("algorithm = 'lamport'\nstep = [{{ do = [{actions}] }}]");
    let mut lesson = Lesson::parse(Source::new("a replay", &text)).unwrap();
    let program = Runner::open(&file, Limits::default(), Confinement::Off).ok();
    lesson.apply(Overrides { program, ..Overrides::default() });
    lesson.rehearse().unwrap();
    Screen::of(lesson)
}

#[test]
fn the_table_shows_the_programs_own_clock_and_state() {
    let mut screen = play("'request p1'");
    screen.resize(120, 40).press("enter");
    screen.shows_in("Processes", "77").shows_in("Processes", "own state").shows_in("Processes", "calm");
    screen.shows_in("Processes", "inside");
}

#[test]
fn a_replay_leads_to_no_next_lesson() {
    play("'request p1'").press("enter enter").shows("The script has ended").lacks("next lesson");
}

#[test]
fn a_schedule_plays_as_far_as_the_program_follows_it() {
    play("'request p1', 'deliver p1->p2'").press("enter").shows("does not follow this schedule");
}

/// The built-in coordinator p3 serves p1: a request at t=0, a grant at t=1, and a release at t=4.
fn replay(marking: &str, expect: &str) -> Screen {
    let steps = format!("step = [{{ do = ['request p1', 'wait 2'], expect = {{ {expect} }} }}, {{ do = ['wait 9'] }}]");
    Screen::of_text(&format!("algorithm = 'central'\nmarking = {{ {marking} }}\n{steps}"))
}

#[test]
fn a_replay_shows_its_failure_where_it_happens() {
    let failures = [
        ("max-events = 99, messages = 2", "", "t=4 ", "costs 3 messages"),
        ("max-events = 99, messages = 4", "", "t=11 ", "costs 3 messages"),
        ("max-events = 99, contacts.p3 = []", "", "t=1 ", "p3 sends to p1"),
        ("max-events = 99", "entries = []", "t=2 ", "expected `entries`"),
        ("max-events = 2", "", "t=1 ", "never comes to an end"),
    ];
    for (marking, expect, time, words) in failures {
        let mut screen = replay(marking, expect);
        screen.shows_in("Lesson", "where the test fails").press("v").shows(time).shows_in("Lesson", words);
        screen.press("left").lacks("The test fails");
    }
    replay("max-events = 99, messages = 3", "").press("end").shows("This run passes");
}

#[test]
fn a_replay_leads_past_a_violation_that_its_test_does_not_judge() {
    // p2 asks after hearing from p1, and overtakes it.
    let text = "algorithm = 'central'\nnetwork.order = 'any'\nproperties = ['progress']\nmarking.max-events = 99
        [[step]]\ndo = ['request p1', 'delay p1->p3 9', 'tell p1->p2', 'wait 2', 'request p2', 'wait 30']
        expect.entries = []";
    Screen::of_text(&text.replace("marking.max-events = 99", "")).press("v").shows("violated").lacks("t=32 ");
    Screen::of_text(text).press("v").shows("t=32 ").shows_in("Lesson", "The test fails");
}

#[test]
fn a_replay_with_a_long_scenario_and_no_steps_shows_its_name_and_its_key() {
    let summary = "p1 asks to enter; ".repeat(80);
    let text = format!("algorithm = 'central'\nsummary = '{summary}'\nmarking = {{ max-events = 99, messages = 1 }}");
    Screen::of_text(&text).resize(80, 24).shows_in("Replay", "Press v").lacks("Sandbox");
}

fn own_lesson(folder: &TempDir, program: &str) -> std::path::PathBuf {
    let lesson = "program = 'mine.py'\nproblem = 'mutual-exclusion'\nstep = [{ do = ['request p2', 'step'] }]";
    fs::write(folder.path().join("mine.py"), program).unwrap();
    fs::write(folder.path().join("own.toml"), lesson).unwrap();
    folder.path().join("own.toml")
}

fn opened(opening: Opening) -> Screen {
    let disk = Disk::new(Overrides::default(), None).trusting(Trust::Given);
    let mut screen = Screen::of_app(App::new(opening, Some(disk), Theme::coloured(Glyphs::Unicode)));
    screen.resize(160, 50);
    screen
}

const SERVER: &str = include_str!("../../../kits/starters/mutual-exclusion.py");

#[test]
fn an_own_algorithm_shows_its_name_rules_and_queue_and_reloads() {
    let folder = TempDir::new().unwrap();
    let mut screen = opened(Opening::File(own_lesson(&folder, SERVER)));
    screen.press("enter r").shows("Rules: A server").shows("▶ As the server").shows("3 messages per entry");
    screen.shows("queues p2").shows_in("Processes", "awaits").lacks("[2]");
    fs::write(folder.path().join("mine.py"), SERVER.replace("A server", "A porter")).unwrap();
    screen.app.reload();
    screen.press("left").shows("Rules: A porter");
}

#[test]
fn the_menu_offers_to_invoke_a_custom_program_and_to_fix_its_coin() {
    let folder = TempDir::new().unwrap();
    let file = own_lesson(
        &folder,
        "import jeton\nclass Coin(jeton.Node):\n def on_init(self): self.side = self.choose([0, 1])",
    );
    fs::write(&file, "program = 'mine.py'\nproblem = 'custom'").unwrap();
    opened(Opening::File(file)).press("f enter").shows("invoke p1 ").shows("choose p1 ");
}

#[test]
fn a_catalogue_starts_no_program_until_its_lesson_is_opened() {
    let folder = TempDir::new().unwrap();
    own_lesson(&folder, SERVER);
    let listed = jeton::lesson::library::folder::read(folder.path()).unwrap();
    assert!(listed[0].lesson.as_ref().unwrap().runner().is_none());
    opened(Opening::Folder(listed)).lacks("A server").press("enter").shows("A server");
}

#[test]
fn without_whole_confinement_only_trust_lets_a_program_run() {
    for (files, has_filter) in [(Landlock::Absent, true), (Landlock::Old, true), (Landlock::Whole, false)] {
        let partial = Enforcement { files, has_filter };
        assert!(!partial.allows(Trust::OnlyConfined) && partial.allows(Trust::Given));
    }
}
