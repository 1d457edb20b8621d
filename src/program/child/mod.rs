//! A running program: one line in, one line out, within its limits.

#[cfg(target_os = "linux")]
pub mod affinity;
#[cfg(windows)]
mod job;
mod launch;
mod meter;
pub mod purity;
#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

use std::io;
use std::path::Path;
use std::process::{ExitStatus, Stdio};
use std::time::{Duration, Instant};

use super::Limits;
use super::protocol::reply::{Reader, Reply, last_printed};
use super::sandbox::PrivateFolder;
use crate::model::words::Mistake;
pub use launch::Launch;
use meter::{Meter, TICK};
#[cfg(unix)]
use unix::Process;
#[cfg(windows)]
use windows::Process;

const BUSY_ATTEMPTS: usize = 100;
/// Of what it prints for one request, this much of the start and of the end is kept.
const PRINTED_BYTES: usize = 2048;

pub struct Child {
    process: Process,
    received: Received,
    limits: Limits,
    /// How long it slept over its last request, or computed if that was long, as far as the meter saw.
    pub slow_time: Duration,
    _scratch: Option<PrivateFolder>,
}

/// What a program has written and nobody has yet read.
#[derive(Default)]
struct Received {
    out: Vec<u8>,
    printed: Vec<u8>,
    /// It has closed its standard output.
    is_closed: bool,
}

impl Received {
    fn print(&mut self, bytes: &[u8]) {
        self.printed.extend(bytes);
        if self.printed.len() > 2 * PRINTED_BYTES {
            self.printed.drain(PRINTED_BYTES..self.printed.len() - PRINTED_BYTES);
        }
    }

    fn take_printed(&mut self) -> String {
        String::from_utf8_lossy(&std::mem::take(&mut self.printed)).into_owned()
    }
}

impl Child {
    pub fn start(launch: &Launch, seed: u64) -> Result<Child, Mistake> {
        // A file that was just written stays busy while another thread's child, not yet started, still has it open.
        let is_busy = |error: &io::Error| error.kind() == io::ErrorKind::ExecutableFileBusy;
        let (mut attempt, mut retries) = (Child::spawn(launch, seed, None), 0..BUSY_ATTEMPTS);
        while attempt.as_ref().is_err_and(is_busy) && retries.next().is_some() {
            std::thread::sleep(TICK);
            attempt = Child::spawn(launch, seed, None);
        }
        attempt.map_err(|error| {
            Mistake::new(
                format!("cannot start {}: {error}", launch.name),
                "give a .py file, a .java file or an executable; a script needs `chmod +x`, and a first line \
                 such as `#!/bin/sh` that names an installed interpreter",
            )
        })
    }

    /// A confined child may write in `writable`, or else in a folder that ends with it.
    pub fn spawn(launch: &Launch, seed: u64, writable: Option<&Path>) -> io::Result<Child> {
        let scratch = (launch.is_confined && writable.is_none()).then(PrivateFolder::new).transpose()?;
        let scratch_path = writable.or(scratch.as_ref().map(PrivateFolder::path));
        let mut command = launch.command(scratch_path);
        command.env("JETON_SEED", seed.to_string()).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let process = Process::spawn(command, launch, scratch_path)?;
        Ok(Child {
            process,
            received: Received::default(),
            limits: launch.limits,
            slow_time: Duration::ZERO,
            _scratch: scratch,
        })
    }

    /// After an error the child is of no more use.
    pub fn ask(&mut self, request: &str, reader: &mut Reader) -> Result<Reply, Mistake> {
        let mut meter = Meter::default();
        let end = self.await_line(request.as_bytes(), &mut meter);
        self.slow_time = meter.slow_time();
        let end = end?;
        let printed = self.received.take_printed();
        let reply = reader.read(&self.received.out[..end], &printed);
        self.received.out.drain(..end);
        reply
    }

    /// Lets it run to its end, within the limits of one reply. Returns what it printed on standard error.
    pub fn finish(mut self) -> Result<(ExitStatus, String), Mistake> {
        let (mut meter, mut looked) = (Meter::default(), Instant::now());
        loop {
            let status = self.process.status();
            self.process.transfer(&mut &[][..], &mut self.received, Duration::from_millis(5));
            self.received.out.clear();
            if let Some(status) = status {
                return Ok((status, self.received.take_printed()));
            }
            if looked.elapsed() >= TICK {
                looked = Instant::now();
                meter.check(self.process.sample(), &self.limits)?;
            }
        }
    }

    /// Returns the length of the line.
    fn await_line(&mut self, mut unsent: &[u8], meter: &mut Meter) -> Result<usize, Mistake> {
        let (mut looked, mut searched) = (Instant::now(), 0);
        loop {
            let end =
                self.received.out[searched..].iter().position(|&byte| byte == b'\n').map(|place| searched + place);
            searched = end.unwrap_or(self.received.out.len());
            if searched > self.limits.reply_bytes {
                return Err(self.limits.past_reply());
            }
            if let Some(end) = end.filter(|_| unsent.is_empty()) {
                return Ok(end + 1);
            }
            if self.received.out.len() > 2 * self.limits.reply_bytes {
                return Err(self.limits.past_reply());
            }
            let is_due = looked.elapsed() >= TICK;
            if let Some(status) = (is_due || self.received.is_closed).then(|| self.process.status()).flatten() {
                return self.last_line().ok_or_else(|| self.ended(status));
            }
            if is_due {
                looked = Instant::now();
                meter.check(self.process.sample(), &self.limits)?;
            }
            self.process.transfer(&mut unsent, &mut self.received, TICK);
        }
    }

    /// What a program wrote just before it ended counts, even with no newline.
    fn last_line(&mut self) -> Option<usize> {
        self.process.transfer(&mut &[][..], &mut self.received, Duration::ZERO);
        let end =
            self.received.out.iter().position(|&byte| byte == b'\n').map_or(self.received.out.len(), |end| end + 1);
        (end > 0).then_some(end)
    }

    fn ended(&mut self, status: ExitStatus) -> Mistake {
        let last = last_printed(&self.received.take_printed()).map(|last| format!(", after printing: {last}"));
        let (how, remedy) = match status.code() {
            Some(code) => {
                (format!("exited with status {code}"), "never call exit: reply to every request until the input ends")
            }
            #[cfg(target_os = "linux")]
            None if std::os::unix::process::ExitStatusExt::signal(&status) == Some(libc::SIGSYS) => {
                ("was killed for a 32-bit system call".to_string(), "build it as a 64-bit program")
            }
            None => {
                (format!("was killed ({status})"), "look for a crash, or for memory or a file that grows without end")
            }
        };
        Mistake::new(format!("the program {how} instead of replying{}", last.unwrap_or_default()), remedy)
    }
}
