//! The real binary in a pseudo-terminal: how soon it answers, and how much it writes.

mod support;

use std::ffi::OsStr;
use std::io::{Read, Write};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::{Duration, Instant};

use portable_pty::{Child, CommandBuilder, MasterPty, PtySize};
use support::*;

const COLUMNS: u16 = 120;
const ROWS: u16 = 35;
/// Of the names in the report.
const WIDTH: usize = 36;
const LAUNCHES: usize = 11;
const EVENTS: u64 = 1_000_000;
/// More than lie between two checkpoints, so that the longest replay is among them.
const STEPS: usize = 700;
const IDLE: Duration = Duration::from_secs(2);
const PLAYING: Duration = Duration::from_secs(6);
/// A silence this long ends a frame.
const SILENCE: Duration = Duration::from_millis(20);
const PATIENCE: Duration = Duration::from_secs(30);

const MOST_STEP: Duration = Duration::from_millis(16);
const MOST_KIBIBYTES: u64 = 300_000_000 / 1024;
const MOST_BYTES_A_SECOND: usize = 50_000;

/// Each with the key that brings it. The first is there from the start.
const PICTURES: [(&str, &str); 3] = [("network", ""), ("sequence chart", "m"), ("space-time diagram", "d")];

const LEFT: &str = "\x1b[D";
const RIGHT: &str = "\x1b[C";
const END: &str = "\x1b[F";
const WHERE_IS_THE_CURSOR: &[u8] = b"\x1b[6n";

fn main() -> Result<()> {
    if is_benchmarking() {
        println!("First frame at {COLUMNS}x{ROWS}, from launch ({LAUNCHES} launches)");
        first_frame(&[])?;
        first_frame(&["play", "ricart-agrawala-race"])?;
        println!("Playing at {COLUMNS}x{ROWS}, for {PLAYING:?} each");
        playing(&["play", "raft"])?;
        playing(&["play", "maekawa", "--processes", "9"])?;
        long_history()?;
    }
    Ok(())
}

fn first_frame(arguments: &[&str]) -> Result<()> {
    let mut frames = Vec::new();
    for _ in 0..LAUNCHES {
        let (session, frame) = Session::open(arguments)?;
        frames.push(frame);
        session.quit()?;
    }
    report(&format!("jeton {}", arguments.join(" ")), &frames);
    Ok(())
}

fn long_history() -> Result<()> {
    // An entry's other two events are the request and the release.
    let lesson = lesson(EVENTS.div_ceil(DELIVERIES_PER_ENTRY + 2))?;
    let summary = output_of(&mut run_quietly(&lesson))?;
    let (end, events) = (number_between(&summary, "t=", ",")?, number_between(&summary, " ", " events")?);
    let is_at_end = |screen: &vt100::Screen| time_on(screen) == Some(end);

    let arguments = [OsStr::new("play"), lesson.as_os_str(), OsStr::new("--max-events=100000000")];
    let (mut session, _) = Session::open(&arguments)?;
    println!("With {events} events of history ({STEPS} steps each way)");
    println!("  {:WIDTH$}{:.1?}", "run to the end", session.press(END, is_at_end)?.latency);
    let mut slowest = Duration::ZERO;
    for (picture, key) in PICTURES {
        session.bring(key)?;
        let back = session.step(LEFT)?;
        let has_gone_back = time_on(session.terminal.screen()).is_some_and(|time| time < end);
        let forward = session.step(RIGHT)?;
        if !has_gone_back || !is_at_end(session.terminal.screen()) {
            return Err("the steps did not go back from the end and return to it".into());
        }
        report(&format!("step back, {picture}"), &back);
        report(&format!("step forward, {picture}"), &forward);
        slowest = back.iter().chain(&forward).map(|frame| frame.latency).fold(slowest, Duration::max);
    }
    println!("  {:WIDTH$}{slowest:.1?}{}", "slowest step", remark(slowest <= MOST_STEP));
    let peak = session.child.process_id().and_then(peak_kibibytes);
    println!("  {:WIDTH$}{}{}", "peak memory", megabytes(peak), remark(peak <= Some(MOST_KIBIBYTES)));
    idle(&session);
    session.quit()
}

/// The bytes in the mean second and in the busiest one, with each picture in turn.
fn playing(arguments: &[&str]) -> Result<()> {
    for (picture, key) in PICTURES {
        let (mut session, _) = Session::open(arguments)?;
        session.bring(key)?;
        let start = Instant::now();
        session.keyboard.write_all(b" ")?;
        thread::sleep(PLAYING);
        let mut seconds = vec![0; PLAYING.as_secs() as usize];
        for (arrival, bytes) in session.output.try_iter() {
            seconds.get_mut((arrival - start).as_secs() as usize).into_iter().for_each(|sum| *sum += bytes.len());
        }
        let (mean, most) = (seconds.iter().sum::<usize>() / seconds.len(), seconds.into_iter().max().unwrap_or(0));
        let what = format!("{}, {picture}", arguments[1]);
        println!("  {what:WIDTH$}mean {mean} bytes a second, most {most}{}", remark(most <= MOST_BYTES_A_SECOND));
        // It may have stopped at a question, where `q` would be an answer.
        session.child.kill()?;
        session.child.wait()?;
    }
    Ok(())
}

fn idle(session: &Session) {
    let spent = cpu_time_during(session.child.process_id(), || thread::sleep(IDLE));
    let bytes: usize = session.output.try_iter().map(|(_, bytes)| bytes.len()).sum();
    println!("  {:WIDTH$}{bytes} bytes, CPU time {spent}{}", format!("paused for {IDLE:?}"), remark(bytes == 0));
}

fn remark(is_within_target: bool) -> &'static str {
    if is_within_target { "" } else { "  MISSES ITS TARGET" }
}

fn report(what: &str, frames: &[Frame]) {
    let (latencies, sizes) = (frames.iter().map(|frame| frame.latency), frames.iter().map(|frame| frame.bytes));
    let (slowest, largest) = (latencies.clone().max().unwrap_or_default(), sizes.clone().max().unwrap_or_default());
    let (latency, size) = (median(latencies), median(sizes));
    println!("  {what:WIDTH$}median {latency:.1?}, worst {slowest:.1?}; median {size} bytes, worst {largest}");
}

fn time_on(screen: &vt100::Screen) -> Option<u64> {
    number_between(&screen.rows(0, COLUMNS).next()?, "t=", "").ok()
}

fn has_footer(screen: &vt100::Screen) -> bool {
    screen.rows(0, COLUMNS).last().is_some_and(|row| row.contains("? help"))
}

/// All that the binary writes in answer to a launch or a key.
#[derive(Default)]
struct Frame {
    /// Until its last byte.
    latency: Duration,
    bytes: usize,
}

struct Session {
    child: Box<dyn Child + Send + Sync>,
    keyboard: Box<dyn Write + Send>,
    /// Each piece with the moment of its arrival, so that the time taken to parse it is not counted.
    output: Receiver<(Instant, Vec<u8>)>,
    terminal: vt100::Parser,
    /// Closing it would hang up on the child.
    _master: Box<dyn MasterPty + Send>,
}

impl Session {
    fn open(arguments: &[impl AsRef<OsStr>]) -> Result<(Session, Frame)> {
        let pty =
            portable_pty::native_pty_system().openpty(PtySize { rows: ROWS, cols: COLUMNS, ..PtySize::default() })?;
        let (output, keyboard) = (listen(pty.master.try_clone_reader()?), pty.master.take_writer()?);
        let terminal = vt100::Parser::new(ROWS.try_into()?, COLUMNS.try_into()?, 0);
        let mut command = CommandBuilder::new(JETON);
        command.args(arguments);
        command.cwd(SCRATCH);
        command.env("JETON_DATA", env!("CARGO_TARGET_TMPDIR"));
        command.env("TERM", "xterm-256color");
        command.env_remove("NO_COLOR");

        let start = Instant::now();
        let child = pty.slave.spawn_command(command)?;
        drop(pty.slave);
        let mut session = Session { child, keyboard, output, terminal, _master: pty.master };
        let frame = session.frame(start, has_footer)?;
        Ok((session, frame))
    }

    fn bring(&mut self, key: &str) -> Result<()> {
        if key.is_empty() { Ok(()) } else { self.press(key, has_footer).map(drop) }
    }

    fn step(&mut self, key: &str) -> Result<Vec<Frame>> {
        (0..STEPS).map(|_| self.press(key, has_footer)).collect()
    }

    fn press(&mut self, key: &str, is_ready: impl Fn(&vt100::Screen) -> bool) -> Result<Frame> {
        let start = Instant::now();
        self.keyboard.write_all(key.as_bytes())?;
        self.frame(start, is_ready)
    }

    /// Reads until something has been written, the screen is ready, and there is silence.
    fn frame(&mut self, start: Instant, is_ready: impl Fn(&vt100::Screen) -> bool) -> Result<Frame> {
        let mut frame = Frame::default();
        while start.elapsed() < PATIENCE {
            match self.output.recv_timeout(SILENCE) {
                Ok((arrival, bytes)) => {
                    frame = Frame { latency: arrival - start, bytes: frame.bytes + bytes.len() };
                    self.show(&bytes)?;
                }
                Err(mpsc::RecvTimeoutError::Disconnected) => break,
                Err(_) if frame.bytes > 0 && is_ready(self.terminal.screen()) => return Ok(frame),
                Err(_) => {}
            }
        }
        Err(format!("the frame never came, and the screen shows:\n{}", self.terminal.screen().contents()).into())
    }

    fn show(&mut self, bytes: &[u8]) -> Result<()> {
        self.terminal.process(bytes);
        if bytes.ends_with(WHERE_IS_THE_CURSOR) {
            let (row, column) = self.terminal.screen().cursor_position();
            self.keyboard.write_all(format!("\x1b[{};{}R", row + 1, column + 1).as_bytes())?;
        }
        Ok(())
    }

    fn quit(mut self) -> Result<()> {
        self.keyboard.write_all(b"q")?;
        let start = Instant::now();
        while start.elapsed() < PATIENCE {
            match self.child.try_wait()? {
                Some(status) if status.success() => return Ok(()),
                Some(status) => return Err(format!("jeton failed: {status}").into()),
                None => thread::sleep(SILENCE),
            }
        }
        Err("jeton did not quit on `q`".into())
    }
}

fn listen(mut reader: Box<dyn Read + Send>) -> Receiver<(Instant, Vec<u8>)> {
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || {
        let mut buffer = [0; 1 << 16];
        while let Ok(length @ 1..) = reader.read(&mut buffer) {
            _ = sender.send((Instant::now(), buffer[..length].to_vec()));
        }
    });
    receiver
}
