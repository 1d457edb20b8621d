//! A running program: one line in, one line out, within its limits.

#[cfg(target_os = "linux")]
pub(super) mod filter;
#[cfg(target_os = "linux")]
mod huddle;
mod meter;
#[cfg_attr(unix, path = "child/unix.rs")]
#[cfg_attr(not(unix), path = "child/portable.rs")]
mod system;

use std::io;
use std::process::{ExitStatus, Stdio};
use std::time::{Duration, Instant};

use super::launch::Launch;
use super::reply::{Reader, Reply, last_words};
use super::{Limits, PrivateFolder};
use crate::model::words::Mistake;
use meter::Meter;
use system::Process;

/// How often a program that has not replied is looked at.
const TICK: Duration = Duration::from_millis(50);
const BUSY_ATTEMPTS: usize = 100;
/// Of what it prints for one request, this much of the start and of the end is kept.
const PRINTED_BYTES: usize = 2048;

pub struct Child {
    process: Process,
    heard: Heard,
    limits: Limits,
    /// How long it slept over its last request, or computed if that was long, as far as the meter saw.
    pub wasted: Duration,
    _scratch: Option<PrivateFolder>,
}

/// What a program has written and nobody has yet read.
#[derive(Default)]
struct Heard {
    out: Vec<u8>,
    printed: Vec<u8>,
    /// It has closed its standard output.
    is_over: bool,
}

impl Heard {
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
        let (mut attempt, mut retries) = (Child::spawn(launch, seed), 0..BUSY_ATTEMPTS);
        while attempt.as_ref().is_err_and(is_busy) && retries.next().is_some() {
            std::thread::sleep(TICK);
            attempt = Child::spawn(launch, seed);
        }
        attempt.map_err(|error| {
            Mistake::new(
                format!("cannot start {}: {error}", launch.name),
                "give a .py file, a .java file or an executable; a script needs `chmod +x`, and a first line \
                 such as `#!/bin/sh` that names an installed interpreter",
            )
        })
    }

    fn spawn(launch: &Launch, seed: u64) -> io::Result<Child> {
        let scratch = launch.is_confined.then(PrivateFolder::new).transpose()?;
        let scratch_path = scratch.as_ref().map(PrivateFolder::path);
        let mut command = launch.command(scratch_path);
        command.env("JETON_SEED", seed.to_string()).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let process = Process::spawn(command, launch, scratch_path)?;
        Ok(Child { process, heard: Heard::default(), limits: launch.limits, wasted: Duration::ZERO, _scratch: scratch })
    }

    /// After an error the child is of no more use.
    pub fn ask(&mut self, request: &str, reader: &mut Reader) -> Result<Reply, Mistake> {
        let mut meter = Meter::default();
        let end = self.await_line(request.as_bytes(), &mut meter);
        self.wasted = meter.wasted();
        let end = end?;
        let printed = self.heard.take_printed();
        let reply = reader.read(&self.heard.out[..end], &printed);
        self.heard.out.drain(..end);
        reply
    }

    /// Returns the length of the line.
    fn await_line(&mut self, mut unsent: &[u8], meter: &mut Meter) -> Result<usize, Mistake> {
        let (mut looked, mut searched) = (Instant::now(), 0);
        loop {
            let end = self.heard.out[searched..].iter().position(|&byte| byte == b'\n').map(|place| searched + place);
            searched = end.unwrap_or(self.heard.out.len());
            if searched > self.limits.reply_bytes {
                return Err(self.limits.past_reply());
            }
            if let Some(end) = end.filter(|_| unsent.is_empty()) {
                return Ok(end + 1);
            }
            if self.heard.out.len() > 2 * self.limits.reply_bytes {
                return Err(self.limits.past_reply());
            }
            let is_due = looked.elapsed() >= TICK;
            if let Some(status) = (is_due || self.heard.is_over).then(|| self.process.status()).flatten() {
                return self.last_line().ok_or_else(|| self.ended(status));
            }
            if is_due {
                looked = Instant::now();
                meter.check(self.process.group(), &self.limits)?;
            }
            self.process.pump(&mut unsent, &mut self.heard, TICK);
        }
    }

    /// What a program wrote just before it ended counts, even with no newline.
    fn last_line(&mut self) -> Option<usize> {
        self.process.pump(&mut &[][..], &mut self.heard, Duration::ZERO);
        let end = self.heard.out.iter().position(|&byte| byte == b'\n').map_or(self.heard.out.len(), |end| end + 1);
        (end > 0).then_some(end)
    }

    fn ended(&mut self, status: ExitStatus) -> Mistake {
        let last = last_words(&self.heard.take_printed()).map(|last| format!(", after printing: {last}"));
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
