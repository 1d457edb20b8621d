//! The screen of the real binary, in a pseudo-terminal.
#![cfg(unix)]

use std::io::{Read, Write};
use std::os::fd::BorrowedFd;
use std::time::{Duration, Instant};
use std::{fs, thread};

use portable_pty::{Child, CommandBuilder, MasterPty, PtySize};
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::process::{Pid, Signal, kill_process};
use vt100::{Color, MouseProtocolMode};

use crate::support::{Folder, JETON, jeton};

const PATIENCE: Duration = Duration::from_secs(30);
const GLANCE: Duration = Duration::from_millis(20);
const RACE: [&str; 2] = ["play", "ricart-agrawala-race"];

struct Process(Box<dyn Child + Send + Sync>);

impl Process {
    fn signal(&self, signal: Signal) {
        kill_process(Pid::from_raw(self.0.process_id().unwrap() as i32).unwrap(), signal).unwrap();
    }

    #[track_caller]
    fn status(&mut self) -> u32 {
        let start = Instant::now();
        while start.elapsed() < PATIENCE {
            match self.0.try_wait().unwrap() {
                Some(status) => return status.exit_code(),
                None => thread::sleep(GLANCE),
            }
        }
        panic!("jeton is still running");
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        if self.0.try_wait().is_ok_and(|status| status.is_none()) {
            self.signal(Signal::KILL);
        }
    }
}

/// Dropping it hangs up.
struct Terminal {
    master: Box<dyn MasterPty + Send>,
    output: Box<dyn Read + Send>,
    keyboard: Box<dyn Write + Send>,
    parser: vt100::Parser,
    /// Its line settings before the binary started.
    settings: String,
}

fn command(arguments: &[&str]) -> CommandBuilder {
    let mut command = CommandBuilder::new(JETON);
    command.env("JETON_DATA", format!("{}/data-{}", env!("CARGO_TARGET_TMPDIR"), std::process::id()));
    command.args(arguments);
    command.env_remove("NO_COLOR");
    command
}

/// Returns once the first frame is there.
fn launch(command: CommandBuilder) -> (Terminal, Process) {
    let pty = portable_pty::native_pty_system().openpty(PtySize { rows: 24, cols: 80, ..PtySize::default() }).unwrap();
    let mut terminal = Terminal {
        output: pty.master.try_clone_reader().unwrap(),
        keyboard: pty.master.take_writer().unwrap(),
        parser: vt100::Parser::new(24.try_into().unwrap(), 80.try_into().unwrap(), 0),
        settings: settings(&*pty.master),
        master: pty.master,
    };
    let process = Process(pty.slave.spawn_command(command).unwrap());
    terminal.awaits("? help");
    (terminal, process)
}

fn settings(master: &dyn MasterPty) -> String {
    format!("{:?}", master.get_termios().unwrap())
}

impl Terminal {
    /// Takes in what comes until there is silence for that long, and returns how many bytes it was.
    fn listen(&mut self, silence: Duration) -> usize {
        // SAFETY: `master` keeps the descriptor open for longer than this call.
        let descriptor = unsafe { BorrowedFd::borrow_raw(self.master.as_raw_fd().unwrap()) };
        let (silence, mut bytes, mut total) = (Timespec::try_from(silence).unwrap(), [0; 4096], 0);
        while poll(&mut [PollFd::new(&descriptor, PollFlags::IN)], Some(&silence)) == Ok(1)
            && let Ok(length @ 1..) = self.output.read(&mut bytes)
        {
            self.parser.process(&bytes[..length]);
            total += length;
        }
        total
    }

    #[track_caller]
    fn awaits(&mut self, text: &str) -> &mut Terminal {
        let start = Instant::now();
        while !self.parser.screen().contents().contains(text) {
            assert!(start.elapsed() < PATIENCE, "no `{text}` in:\n{}", self.parser.screen().contents());
            self.listen(GLANCE);
        }
        self
    }

    fn press(&mut self, keys: &str) -> &mut Terminal {
        self.keyboard.write_all(keys.as_bytes()).unwrap();
        self
    }

    /// Whether the other screen, the hidden cursor, the mouse and raw mode are on.
    fn modes(&mut self) -> [bool; 4] {
        self.listen(GLANCE);
        let screen = self.parser.screen();
        let has_mouse = screen.mouse_protocol_mode() != MouseProtocolMode::None;
        [screen.alternate_screen(), screen.hide_cursor(), has_mouse, settings(&*self.master) != self.settings]
    }

    fn cells(&self) -> impl Iterator<Item = &vt100::Cell> {
        (0..24).flat_map(move |row| (0..80).filter_map(move |column| self.parser.screen().cell(row, column)))
    }
}

#[test]
fn a_student_picks_a_lesson_crashes_a_process_and_quits() {
    let (mut terminal, mut process) = launch(command(&[]));
    terminal.press("\r").awaits("Processes").press(":crash p2\r").awaits("p2 crashes");
    assert_eq!(terminal.modes(), [true; 4]);
    terminal.press("q");
    assert_eq!(process.status(), 0);
    assert_eq!(terminal.modes(), [false; 4]);
}

#[test]
fn a_signal_restores_the_terminal() {
    for signal in [Signal::TERM, Signal::HUP, Signal::INT] {
        let (mut terminal, mut process) = launch(command(&RACE));
        process.signal(signal);
        assert_eq!(process.status(), 128 + signal.as_raw() as u32);
        assert_eq!(terminal.modes(), [false; 4]);
    }
}

#[test]
fn a_lost_terminal_ends_the_process_even_with_no_sighup() {
    for is_controlling in [true, false] {
        let mut command = command(&RACE);
        command.set_controlling_tty(is_controlling);
        let (terminal, mut process) = launch(command);
        drop(terminal);
        assert!(![0, 101].contains(&process.status()), "neither success nor a panic");
    }
}

#[test]
fn a_paused_screen_writes_nothing_even_when_the_mouse_moves() {
    let (mut terminal, _process) = launch(command(&RACE));
    terminal.press("\r\r").awaits("p2 requests").listen(10 * GLANCE);
    assert_eq!(terminal.press("\x1b[<35;10;10M").listen(Duration::from_secs(1)), 0);
}

#[test]
fn no_color_and_ascii_still_show_the_selection() {
    let mut command = command(&["play", "le-lann", "--ascii"]);
    command.env("NO_COLOR", "1");
    let (mut terminal, _process) = launch(command);
    terminal.press("\x1b[B").awaits("act on it");
    assert!(terminal.parser.screen().contents().is_ascii());
    assert!(terminal.cells().all(|cell| cell.fgcolor() == Color::Default));
    assert!(terminal.cells().any(vt100::Cell::inverse));
}

#[test]
fn a_file_is_reloaded_however_the_editor_saves_it() {
    let folder = Folder::new();
    folder.write("mine.toml", "algorithm = 'lamport'\ntitle = 'First draft'");
    let (mut terminal, _process) = launch(command(&["play", folder.path("mine.toml").to_str().unwrap()]));
    folder.write("mine.toml", "algorithm = 'lamprot'");
    terminal.awaits("did you mean `lamport`?");
    folder.write("mine.swap", "algorithm = 'lamport'\ntitle = 'Second draft'");
    fs::rename(folder.path("mine.swap"), folder.path("mine.toml")).unwrap();
    terminal.awaits("Second draft");
}

#[test]
fn with_no_terminal_it_points_to_run() {
    jeton(&RACE).exits(2).complains(&["needs a terminal", "jeton run ricart-agrawala-race"]);
    jeton(&[]).exits(2).complains(&["needs a terminal", "jeton run LESSON"]);
}
