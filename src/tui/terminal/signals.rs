//! Ways out that must not wait for the main thread, which may be busy.

use std::{io, process};

#[cfg(unix)]
pub fn watch(before_exit: impl Fn() + Clone + Send + 'static) -> io::Result<()> {
    use std::thread;

    use rustix::event::{PollFd, PollFlags, poll};
    use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};
    use signal_hook::iterator::Signals;

    let mut signals = Signals::new([SIGHUP, SIGINT, SIGQUIT, SIGTERM])?;
    let on_signal = before_exit.clone();
    thread::spawn(move || signals.forever().next().map(|signal| leave(signal, on_signal)));
    // A terminal can go with no SIGHUP, and crossterm then spins for ever. Asking for no event
    // still reports a hang-up.
    thread::spawn(move || {
        let stdin = io::stdin();
        let mut terminal = [PollFd::new(&stdin, PollFlags::empty())];
        while poll(&mut terminal, None) == Err(rustix::io::Errno::INTR) {}
        if terminal[0].revents().intersects(PollFlags::HUP | PollFlags::ERR) {
            leave(SIGHUP, before_exit);
        }
    });
    Ok(())
}

/// When its window is closed, a process lives until this handler returns, for five seconds at most.
#[cfg(windows)]
pub fn watch(before_exit: impl Fn() + Send + 'static) -> io::Result<()> {
    use std::sync::{Mutex, PoisonError};

    const HANG_UP: i32 = 1;
    static BEFORE_EXIT: Mutex<Option<Box<dyn Fn() + Send>>> = Mutex::new(None);
    extern "system" fn handle(_: u32) -> i32 {
        leave(HANG_UP, || BEFORE_EXIT.lock().unwrap_or_else(PoisonError::into_inner).iter().for_each(|call| call()))
    }
    *BEFORE_EXIT.lock().unwrap_or_else(PoisonError::into_inner) = Some(Box::new(before_exit));
    // SAFETY: the handler is a plain function, which any thread may call.
    let outcome = unsafe { windows_sys::Win32::System::Console::SetConsoleCtrlHandler(Some(handle), 1) };
    if outcome == 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}

fn leave(signal: i32, before_exit: impl Fn()) -> ! {
    // Held until the exit, so that no frame is drawn on the restored terminal.
    let _stdout = io::stdout().lock();
    super::restore();
    before_exit();
    process::exit(128 + signal);
}
