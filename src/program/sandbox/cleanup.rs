//! A shell that cleans up once its input closes. The kernel closes that however Jeton ends.

use std::io;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};

use rustix::process::{Pid, Signal, kill_process_group};

/// It leads a process group of its own. Dropping it kills that group, and its script does not run.
pub struct CleanupShell(Child);

impl CleanupShell {
    /// It kills every process that has joined its group.
    pub fn of_group() -> io::Result<CleanupShell> {
        CleanupShell::start("kill -s KILL 0", None)
    }

    /// It removes the folder.
    pub fn of_folder(folder: &Path) -> io::Result<CleanupShell> {
        CleanupShell::start(r#"command -p rm -rf -- "$0""#, Some(folder))
    }

    fn start(script: &str, argument: Option<&Path>) -> io::Result<CleanupShell> {
        let mut shell = Command::new("/bin/sh");
        shell.args(["-c", &format!("trap '' HUP INT TERM; read line; {script}")]).args(argument);
        shell.env_clear().process_group(0).stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
        shell.spawn().map(CleanupShell)
    }

    pub fn group(&self) -> u32 {
        self.0.id()
    }

    pub fn kill_group(&self) {
        _ = kill_process_group(Pid::from_child(&self.0), Signal::KILL);
    }
}

impl Drop for CleanupShell {
    fn drop(&mut self) {
        self.kill_group();
        _ = self.0.wait();
    }
}
