//! A user's program on screen.

use std::fs;

use tempfile::TempDir;

use super::driver::Screen;
use crate::lesson::{Lesson, Overrides, Source};
use crate::program::{Confinement, Limits, Runner};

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
