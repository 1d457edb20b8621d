//! A shell that tidies up once its input closes. The kernel closes that however Jeton ends.

use std::io;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};

use rustix::process::{Pid, Signal, kill_process_group};

/// It leads a process group of its own. Dropping it kills that group, and the tidying is not done.
pub struct Warden(Child);

impl Warden {
    /// It kills every process that has joined its group.
    pub fn of_group() -> io::Result<Warden> {
        Warden::start("kill -s KILL 0", None)
    }

    /// It removes the folder.
    pub fn of_folder(folder: &Path) -> io::Result<Warden> {
        Warden::start(r#"command -p rm -rf -- "$0""#, Some(folder))
    }

    fn start(tidying: &str, argument: Option<&Path>) -> io::Result<Warden> {
        let mut shell = Command::new("/bin/sh");
        shell.args(["-c", &format!("trap '' HUP INT TERM; read line; {tidying}")]).args(argument);
        shell.env_clear().process_group(0).stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
        shell.spawn().map(Warden)
    }

    pub fn group(&self) -> u32 {
        self.0.id()
    }

    pub fn kill_group(&self) {
        _ = kill_process_group(Pid::from_child(&self.0), Signal::KILL);
    }
}

impl Drop for Warden {
    fn drop(&mut self) {
        self.kill_group();
        _ = self.0.wait();
    }
}
