//! The local terminal: taking it over, feeding the app, and giving it back whatever happens.

mod events;
mod signals;

use std::io::{self, BufWriter, Write};
use std::panic::{self, AssertUnwindSafe};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Mutex, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use crossterm::event::{DisableMouseCapture, EnableMouseCapture};
use crossterm::terminal::{EnterAlternateScreen, LeaveAlternateScreen, disable_raw_mode, enable_raw_mode};
use crossterm::{cursor, execute};
use notify::{RecommendedWatcher, RecursiveMode, Watcher};
use ratatui::backend::CrosstermBackend;
use ratatui::buffer::Buffer;
use ratatui::layout::Position;
use ratatui::{Frame, Terminal};

use super::app::{App, Opening, Reaction};
use super::canvas::{Glyphs, Theme};
use super::input::Event;
use super::{Disk, crash};

/// An editor saves in several steps. The file is read once they have had time to finish.
const SAVE_TIME: Duration = Duration::from_millis(40);
/// Room for a whole frame, so that it reaches the terminal in one piece.
const FRAME_BYTES: usize = 1 << 18;

static IS_TAKEN: AtomicBool = AtomicBool::new(false);
/// Where and why some thread last panicked while the terminal was taken.
static LAST_PANIC: Mutex<String> = Mutex::new(String::new());

enum Wakeup {
    Input(io::Result<crossterm::event::Event>),
    FileChanged,
    /// Another thread has changed what the screen shows.
    Redraw,
}

/// What the terminal can show.
pub trait Screen {
    fn handle(&mut self, event: Event, now: Instant) -> Reaction;
    fn tick(&mut self, now: Instant);
    fn next_frame(&self, now: Instant) -> Option<Instant>;
    /// Those of the lesson and of the program, to watch for changes.
    fn files(&self) -> [Option<PathBuf>; 2];
    fn reload(&mut self);
    /// Returns where the cursor is, if it shows.
    fn draw(&mut self, buffer: &mut Buffer, now: Instant) -> Option<Position>;
}

pub struct Console {
    sender: Sender<Wakeup>,
    wakeups: Receiver<Wakeup>,
}

pub fn show(opening: Opening, disk: Disk, glyphs: Glyphs) -> io::Result<()> {
    Console::new().show(App::new(opening, Some(disk), Theme::local(glyphs)), || {})
}

impl Console {
    #[expect(clippy::new_without_default)]
    pub fn new() -> Console {
        let (sender, wakeups) = mpsc::channel();
        Console { sender, wakeups }
    }

    /// A way to have the screen drawn again.
    pub fn redraw_trigger(&self) -> impl Fn() + Send + 'static {
        let sender = self.sender.clone();
        move || _ = sender.send(Wakeup::Redraw)
    }

    /// `before_exit` is called if a signal or a hang-up ends the process, in which case this does not return.
    pub fn show(self, screen: impl Screen, before_exit: impl Fn() + Clone + Send + 'static) -> io::Result<()> {
        defer_panic_reports();
        signals::watch(before_exit)?;
        let result = panic::catch_unwind(AssertUnwindSafe(|| take_over().and_then(|()| run(screen, self))));
        restore();
        result.unwrap_or_else(|panic| {
            _ = writeln!(io::stderr(), "{}", LAST_PANIC.lock().unwrap_or_else(PoisonError::into_inner));
            panic::resume_unwind(panic)
        })
    }

    pub fn frame(screen: &mut impl Screen, frame: &mut Frame, now: Instant) {
        screen.draw(frame.buffer_mut(), now).inspect(|&cursor| frame.set_cursor_position(cursor));
    }
}

impl Screen for App {
    fn handle(&mut self, event: Event, now: Instant) -> Reaction {
        self.handle(event, now)
    }

    fn tick(&mut self, now: Instant) {
        self.tick(now);
    }

    fn next_frame(&self, now: Instant) -> Option<Instant> {
        self.next_frame(now)
    }

    fn files(&self) -> [Option<PathBuf>; 2] {
        self.files()
    }

    fn reload(&mut self) {
        self.reload();
    }

    fn draw(&mut self, buffer: &mut Buffer, now: Instant) -> Option<Position> {
        self.draw(buffer, now)
    }
}

/// A panic may end only a search or a viewer's copy, so its report must not be written over the screen.
fn defer_panic_reports() {
    let report = panic::take_hook();
    panic::set_hook(Box::new(move |panic| match IS_TAKEN.load(Ordering::SeqCst) {
        true => *LAST_PANIC.lock().unwrap_or_else(PoisonError::into_inner) = format!("jeton {panic}"),
        false => report(panic),
    }));
}

fn take_over() -> io::Result<()> {
    enable_raw_mode()?;
    IS_TAKEN.store(true, Ordering::SeqCst);
    execute!(io::stdout(), EnterAlternateScreen, EnableMouseCapture)
}

/// Does its work once, whichever way out comes first.
fn restore() {
    if IS_TAKEN.swap(false, Ordering::SeqCst) {
        _ = disable_raw_mode();
        _ = execute!(io::stdout(), DisableMouseCapture, LeaveAlternateScreen, cursor::Show);
    }
}

fn run(mut screen: impl Screen, Console { sender, wakeups }: Console) -> io::Result<()> {
    let keys = sender.clone();
    let read = || crash::contain(crossterm::event::read).map_err(|bug| io::Error::other(bug.to_string()))?;
    thread::spawn(move || while keys.send(Wakeup::Input(read())).is_ok() {});
    // Never dropped: its destructor would panic on a terminal that has gone.
    let terminal =
        Box::leak(Box::new(Terminal::new(CrosstermBackend::new(BufWriter::with_capacity(FRAME_BYTES, io::stdout())))?));
    let mut watches: [Watch; 2] = Default::default();
    loop {
        watches.iter_mut().zip(screen.files()).for_each(|(watch, file)| watch.follow(file.as_deref(), &sender));
        terminal.draw(|frame| Console::frame(&mut screen, frame, Instant::now()))?;
        terminal.backend_mut().flush()?;
        match await_change(&mut screen, &wakeups)? {
            Reaction::Quit => return Ok(()),
            // `clear` would ask the terminal where its cursor is, and the other thread would read the reply.
            Reaction::Repaint => terminal.resize(terminal.size()?.into())?,
            Reaction::None | Reaction::Redraw => {}
        }
    }
}

/// Sleeps until there is something new to draw. One input at a time, since a click refers to the last frame.
fn await_change(screen: &mut impl Screen, wakeups: &Receiver<Wakeup>) -> io::Result<Reaction> {
    let deadline = screen.next_frame(Instant::now());
    loop {
        let next = match deadline {
            Some(deadline) => wakeups.recv_timeout(deadline.saturating_duration_since(Instant::now())).ok(),
            None => wakeups.recv().ok(),
        };
        match next {
            Some(Wakeup::Input(event)) => {
                match events::translate(event?).map(|event| screen.handle(event, Instant::now())) {
                    None | Some(Reaction::None) => continue,
                    Some(reaction) => return Ok(reaction),
                }
            }
            Some(Wakeup::FileChanged) => screen.reload(),
            Some(Wakeup::Redraw) if deadline.is_none() => {}
            // Otherwise a stream of redraws would put the deadline off for ever.
            Some(Wakeup::Redraw) | None => screen.tick(Instant::now()),
        }
        return Ok(Reaction::Redraw);
    }
}

#[derive(Default)]
struct Watch {
    file: Option<PathBuf>,
    _watcher: Option<RecommendedWatcher>,
}

impl Watch {
    fn follow(&mut self, file: Option<&Path>, sender: &Sender<Wakeup>) {
        if self.file.as_deref() != file {
            *self =
                Watch { file: file.map(Path::to_owned), _watcher: file.and_then(|file| watcher(file, sender.clone())) };
        }
    }
}

/// Watches the folder, because many editors save by putting a new file in place of the old one.
fn watcher(file: &Path, sender: Sender<Wakeup>) -> Option<RecommendedWatcher> {
    let file = file.canonicalize().ok()?;
    let folder = file.parent()?.to_owned();
    let mut watcher = notify::recommended_watcher(move |change: notify::Result<notify::Event>| {
        if change.is_ok_and(|change| !change.kind.is_access() && change.paths.contains(&file)) {
            thread::sleep(SAVE_TIME);
            _ = sender.send(Wakeup::FileChanged);
        }
    })
    .ok()?;
    watcher.watch(&folder, RecursiveMode::NonRecursive).ok()?;
    Some(watcher)
}
