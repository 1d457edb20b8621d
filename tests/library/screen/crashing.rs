//! A panic in a search or in a viewer's copy ends only that.

use std::io::{Read, Write};

use portable_pty::{CommandBuilder, PtySize};

use super::driver::Screen;
use crate::support;
use jeton::engine::{Hold, Interval};
use jeton::lesson::{Lesson, Overrides};
use jeton::tui::{self, Disk, Glyphs, Opening};

pub const BUG: &str = "a bug in Jeton";

/// It panics when a process enters: no file can give a range that is the wrong way round.
pub fn panicking_lesson() -> Lesson {
    let mut lesson = support::lesson("algorithm = 'lamport'\ntopology.processes = 2\nnetwork.order = 'any'");
    std::sync::Arc::make_mut(&mut lesson.setup).workload.hold = Hold::For(Interval { least: 2, most: 0 });
    lesson
}

#[test]
fn a_search_that_panics_gives_no_verdict_and_the_run_goes_on() {
    let mut screen = Screen::of(panicking_lesson());
    screen.press("/ enter").await_search().shows("No verdict").shows(BUG);
    screen.press("esc right").shows("p1 requests");
}

#[test]
#[ignore = "the next test runs it, in a terminal"]
fn show_the_panicking_lesson() {
    let opening = Opening::Lesson(Box::new(panicking_lesson()));
    tui::show(opening, Disk::new(Overrides::default(), None), Glyphs::Unicode).unwrap();
}

#[test]
fn the_terminal_is_given_back_only_by_a_panic_that_ends_the_screen() {
    let pty = portable_pty::native_pty_system().openpty(PtySize { rows: 24, cols: 80, ..PtySize::default() }).unwrap();
    let mut command = CommandBuilder::new(std::env::current_exe().unwrap());
    command.args(["show_the_panicking_lesson", "--ignored", "--nocapture"]);
    let mut child = pty.slave.spawn_command(command).unwrap();
    drop(pty.slave);
    let (mut output, mut keyboard) = (pty.master.try_clone_reader().unwrap(), pty.master.take_writer().unwrap());
    let mut parser = vt100::Parser::new(24.try_into().unwrap(), 80.try_into().unwrap(), 0);
    let mut press = |keys: &str, awaited: &[&str]| {
        keyboard.write_all(keys.as_bytes()).unwrap();
        let mut bytes = [0; 4096];
        while !awaited.iter().any(|text| parser.screen().contents().contains(text)) {
            let length = output.read(&mut bytes).unwrap();
            assert!(length > 0, "{}", parser.screen().contents());
            parser.process(&bytes[..length]);
        }
        (parser.screen().alternate_screen(), parser.screen().contents().contains("panicked"))
    };
    press("", &["? help"]);
    assert_eq!(press("/\r", &[BUG, "panicked"]), (true, false));
    assert_eq!(press("\r\x1b[F", &["panicked"]), (false, true));
    assert!(!child.wait().unwrap().success());
}
