//! A child on Windows: in a job object, with a thread for each pipe, since there is no `poll`.

use std::io::{self, Read, Write};
use std::path::Path;
use std::process::{Child, Command, ExitStatus};
use std::sync::mpsc::{self, Receiver, Sender, SyncSender};
use std::thread;
use std::time::Duration;

use super::job::Job;
use super::meter::Sample;
use super::{Launch, Received};

const MOST_WAITING_CHUNKS: usize = 16;

/// An empty chunk means that the pipe has closed.
enum Chunk {
    Out(Vec<u8>),
    Printed(Vec<u8>),
}

pub struct Process {
    child: Child,
    job: Job,
    requests: Sender<Vec<u8>>,
    chunks: Receiver<Chunk>,
    /// Keeps the channel open, so that waiting on it always takes time.
    _sender: SyncSender<Chunk>,
}

impl Process {
    pub fn spawn(mut command: Command, launch: &Launch, _: Option<&Path>) -> io::Result<Process> {
        let (job, mut child) = (Job::new(launch.limits.memory_bytes)?, command.spawn()?);
        // At once, since only what it starts from now on is in the job too.
        job.add(&child).inspect_err(|_| _ = child.kill())?;
        let (requests, unwritten) = mpsc::channel::<Vec<u8>>();
        let (sender, chunks) = mpsc::sync_channel(MOST_WAITING_CHUNKS);
        if let Some(mut stdin) = child.stdin.take() {
            thread::spawn(move || unwritten.iter().try_for_each(|request| stdin.write_all(&request)));
        }
        relay(child.stdout.take(), Chunk::Out, sender.clone());
        relay(child.stderr.take(), Chunk::Printed, sender.clone());
        Ok(Process { child, job, requests, chunks, _sender: sender })
    }

    pub fn sample(&self) -> Sample {
        self.job.sample()
    }

    pub fn status(&mut self) -> Option<ExitStatus> {
        self.child.try_wait().ok().flatten()
    }

    /// Hands over the request, waits at most that long for news, and reads it.
    pub fn transfer(&mut self, unsent: &mut &[u8], received: &mut Received, timeout: Duration) {
        if !unsent.is_empty() {
            _ = self.requests.send(std::mem::take(unsent).to_vec());
        }
        let first = self.chunks.recv_timeout(timeout).ok();
        for chunk in first.into_iter().chain(self.chunks.try_iter().take(MOST_WAITING_CHUNKS)) {
            match chunk {
                Chunk::Out(bytes) if bytes.is_empty() => received.is_closed = true,
                Chunk::Out(bytes) => received.out.extend(bytes),
                Chunk::Printed(bytes) => received.print(&bytes),
            }
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

fn relay(pipe: Option<impl Read + Send + 'static>, wrap: fn(Vec<u8>) -> Chunk, sender: SyncSender<Chunk>) {
    let Some(mut pipe) = pipe else { return };
    thread::spawn(move || {
        let mut chunk = [0; 4096];
        loop {
            let count = pipe.read(&mut chunk).unwrap_or(0);
            if sender.send(wrap(chunk[..count].to_vec())).is_err() || count == 0 {
                return;
            }
        }
    });
}
