//! A child on Unix: in a process group that dies with Jeton, behind pipes that never block.

use std::io::{self, ErrorKind, Read, Write};
use std::os::fd::AsFd;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, ChildStderr, ChildStdin, ChildStdout, Command, ExitStatus};
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::fs::{OFlags, fcntl_setfl};
use rustix::process::{Resource, Rlimit, setrlimit};

use super::meter::{self, Sample};
use super::{Launch, Received};
use crate::program::sandbox::account;
use crate::program::sandbox::cleanup::CleanupShell;

const MOST_FILE_BYTES: u64 = 16 << 20;
/// A pipe holds no more than this many chunks, so a writer that never stops cannot hold up its reader.
const CHUNKS_AT_ONCE: usize = 16;

pub struct Process {
    child: Child,
    cleanup: CleanupShell,
    stdin: Option<ChildStdin>,
    stdout: Option<ChildStdout>,
    stderr: Option<ChildStderr>,
    #[cfg(target_os = "linux")]
    affinity: super::affinity::Affinity,
}

impl Process {
    pub fn spawn(mut command: Command, launch: &Launch, scratch: Option<&Path>) -> io::Result<Process> {
        let cleanup = CleanupShell::of_group()?;
        command.process_group(cleanup.group() as i32);
        restrict(&mut command, launch, scratch)?;
        let mut child = command.spawn()?;
        let (stdin, stdout, stderr) = (child.stdin.take(), child.stdout.take(), child.stderr.take());
        let process = Process {
            child,
            cleanup,
            stdin,
            stdout,
            stderr,
            #[cfg(target_os = "linux")]
            affinity: Default::default(),
        };
        let pipes = [process.stdin.as_ref().map(AsFd::as_fd), process.stdout.as_ref().map(AsFd::as_fd)];
        for pipe in pipes.into_iter().chain([process.stderr.as_ref().map(AsFd::as_fd)]).flatten() {
            fcntl_setfl(pipe, OFlags::NONBLOCK)?;
        }
        Ok(process)
    }

    pub fn sample(&self) -> Sample {
        meter::sample(self.cleanup.group())
    }

    pub fn status(&mut self) -> Option<ExitStatus> {
        self.child.try_wait().ok().flatten()
    }

    /// Writes what it can, waits at most that long for news, and reads it.
    pub fn transfer(&mut self, unsent: &mut &[u8], received: &mut Received, timeout: Duration) {
        #[cfg(target_os = "linux")]
        let _saved = (!unsent.is_empty()).then(|| self.affinity.pin(&self.child));
        if !unsent.is_empty() {
            match self.stdin.as_mut().map(|stdin| stdin.write(unsent)) {
                Some(Ok(written)) => *unsent = &unsent[written..],
                Some(Err(error)) if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted) => {}
                _ => *unsent = &[],
            }
        }
        let pipes = [
            self.stdout.as_ref().map(|stdout| PollFd::new(stdout, PollFlags::IN)),
            self.stderr.as_ref().map(|stderr| PollFd::new(stderr, PollFlags::IN)),
            self.stdin.as_ref().filter(|_| !unsent.is_empty()).map(|stdin| PollFd::new(stdin, PollFlags::OUT)),
        ];
        _ = poll(&mut Vec::from_iter(pipes.into_iter().flatten()), Timespec::try_from(timeout).ok().as_ref());
        // In this order, all that was printed before a reply is read with it.
        drain(&mut self.stdout, |bytes| received.out.extend(bytes));
        drain(&mut self.stderr, |bytes| received.print(bytes));
        received.is_closed = self.stdout.is_none();
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.cleanup.kill_group();
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

/// Reads what is there, and forgets a pipe that has closed.
fn drain(pipe: &mut Option<impl Read>, mut keep: impl FnMut(&[u8])) {
    let mut chunk = [0; 4096];
    for _ in 0..CHUNKS_AT_ONCE {
        match pipe.as_mut().map(|pipe| pipe.read(&mut chunk)) {
            Some(Ok(0)) => *pipe = None,
            Some(Ok(count)) if count == chunk.len() => keep(&chunk),
            Some(Ok(count)) => return keep(&chunk[..count]),
            _ => return,
        }
    }
}

fn restrict(command: &mut Command, launch: &Launch, scratch: Option<&Path>) -> io::Result<()> {
    let (memory, is_confined) = (launch.limits.memory_bytes as u64, scratch.is_some());
    if let Some((scratch, id)) = scratch.zip(account::id()) {
        std::os::unix::fs::chown(scratch, Some(id), Some(id))?;
        command.uid(id).gid(id);
    }
    #[cfg(target_os = "linux")]
    let mut restrictions = crate::program::sandbox::linux::Restrictions::new(&launch.readable, scratch)?;
    let before_exec = move || {
        // These fail only where a lower limit already holds, or the system has no such limit.
        let limit = |resource, most| _ = setrlimit(resource, Rlimit { current: Some(most), maximum: Some(most) });
        if cfg!(target_os = "linux") {
            limit(Resource::Data, memory);
        }
        limit(Resource::Core, 0);
        if is_confined {
            limit(Resource::Fsize, MOST_FILE_BYTES);
        }
        #[cfg(target_os = "linux")]
        restrictions.apply()?;
        Ok(())
    };
    // SAFETY: between fork and exec the closure only makes system calls. It takes no lock and allocates nothing.
    unsafe { command.pre_exec(before_exec) };
    Ok(())
}
