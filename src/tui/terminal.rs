//! The local terminal: taking it over, feeding the app, and giving it back whatever happens.

use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant};
use std::{env, panic, thread};

use crossterm::event::{DisableMouseCapture, EnableMouseCapture, Event};
use crossterm::terminal::{EnterAlternateScreen, LeaveAlternateScreen, disable_raw_mode, enable_raw_mode};
use crossterm::{cursor, execute};
use notify::{RecommendedWatcher, RecursiveMode, Watcher};
use ratatui::Terminal;
use ratatui::backend::CrosstermBackend;

use super::app::{App, Opening, Reaction};
use super::theme::Theme;
use super::{Disk, Glyphs};

/// An editor saves in several steps. The file is read once they have had time to finish.
const SAVE_TIME: Duration = Duration::from_millis(40);
/// Room for a whole frame, so that it reaches the terminal in one piece.
const FRAME_BYTES: usize = 1 << 18;

static IS_TAKEN: AtomicBool = AtomicBool::new(false);

enum News {
    Input(io::Result<Event>),
    FileChanged,
}

pub fn show(opening: Opening, disk: Disk, glyphs: Glyphs) -> io::Result<()> {
    let is_plain = env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty());
    let app = App::new(opening, Some(disk), if is_plain { Theme::plain(glyphs) } else { Theme::coloured(glyphs) });
    let report_panic = panic::take_hook();
    panic::set_hook(Box::new(move |panic| {
        restore();
        report_panic(panic);
    }));
    #[cfg(unix)]
    exits::watch()?;
    let result = take_over().and_then(|()| run(app));
    restore();
    result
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

fn run(mut app: App) -> io::Result<()> {
    let (sender, news) = mpsc::channel();
    let keys = sender.clone();
    thread::spawn(move || while keys.send(News::Input(crossterm::event::read())).is_ok() {});
    // Never dropped: its destructor would panic on a terminal that has gone.
    let terminal =
        Box::leak(Box::new(Terminal::new(CrosstermBackend::new(BufWriter::with_capacity(FRAME_BYTES, io::stdout())))?));
    let (mut watch, mut program_watch) = (Watch::default(), Watch::default());
    loop {
        watch.follow(app.file(), &sender);
        program_watch.follow(app.program_file(), &sender);
        terminal.draw(|frame| app.draw(frame, Instant::now()))?;
        terminal.backend_mut().flush()?;
        if await_change(&mut app, &news)? == Reaction::Quit {
            return Ok(());
        }
    }
}

/// Sleeps until there is something new to draw. One input at a time, since a click refers to the last frame.
fn await_change(app: &mut App, news: &Receiver<News>) -> io::Result<Reaction> {
    let deadline = app.next_frame(Instant::now());
    loop {
        let next = match deadline {
            Some(deadline) => news.recv_timeout(deadline.saturating_duration_since(Instant::now())).ok(),
            None => news.recv().ok(),
        };
        match next {
            Some(News::Input(event)) => match app.handle(event?, Instant::now()) {
                Reaction::None => continue,
                reaction => return Ok(reaction),
            },
            Some(News::FileChanged) => app.reload(),
            None => app.tick(Instant::now()),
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
    fn follow(&mut self, file: Option<&Path>, sender: &Sender<News>) {
        if self.file.as_deref() != file {
            *self =
                Watch { file: file.map(Path::to_owned), _watcher: file.and_then(|file| watcher(file, sender.clone())) };
        }
    }
}

/// Watches the folder, because many editors save by putting a new file in place of the old one.
fn watcher(file: &Path, sender: Sender<News>) -> Option<RecommendedWatcher> {
    let file = file.canonicalize().ok()?;
    let folder = file.parent()?.to_owned();
    let mut watcher = notify::recommended_watcher(move |change: notify::Result<notify::Event>| {
        if change.is_ok_and(|change| !change.kind.is_access() && change.paths.contains(&file)) {
            thread::sleep(SAVE_TIME);
            _ = sender.send(News::FileChanged);
        }
    })
    .ok()?;
    watcher.watch(&folder, RecursiveMode::NonRecursive).ok()?;
    Some(watcher)
}

/// Ways out that must not wait for the main thread, which may be busy.
#[cfg(unix)]
mod exits {
    use std::{io, process, thread};

    use rustix::event::{PollFd, PollFlags, poll};
    use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};
    use signal_hook::iterator::Signals;

    pub fn watch() -> io::Result<()> {
        let mut signals = Signals::new([SIGHUP, SIGINT, SIGQUIT, SIGTERM])?;
        thread::spawn(move || signals.forever().next().map(leave));
        // A terminal can go with no SIGHUP, and crossterm then spins for ever. Asking for no event
        // still reports a hang-up.
        thread::spawn(|| {
            let stdin = io::stdin();
            let mut terminal = [PollFd::new(&stdin, PollFlags::empty())];
            while poll(&mut terminal, None) == Err(rustix::io::Errno::INTR) {}
            if terminal[0].revents().intersects(PollFlags::HUP | PollFlags::ERR) {
                leave(SIGHUP);
            }
        });
        Ok(())
    }

    fn leave(signal: i32) {
        // Held until the exit, so that no frame is drawn on the restored terminal.
        let _stdout = io::stdout().lock();
        super::restore();
        process::exit(128 + signal);
    }
}
