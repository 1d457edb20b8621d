//! How to start a program.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, io};

use crate::program::Limits;
use crate::program::sandbox::PrivateFolder;

pub struct Launch {
    /// The name of the program's file, without its folder.
    pub name: String,
    pub executable: PathBuf,
    pub arguments: Vec<OsString>,
    pub environment: Vec<(&'static str, &'static str)>,
    /// What it may read when confined, besides the system.
    pub readable: Vec<PathBuf>,
    pub limits: Limits,
    pub is_confined: bool,
    /// Holds the kit and a copy of the source, so that every child runs the same text.
    pub folder: PrivateFolder,
}

impl Launch {
    pub fn new(name: String, executable: PathBuf, limits: Limits, is_confined: bool) -> io::Result<Launch> {
        let folder = PrivateFolder::new()?;
        let readable = vec![executable.clone(), folder.path().to_owned()];
        Ok(Launch {
            name,
            executable,
            arguments: Vec::new(),
            environment: Vec::new(),
            readable,
            limits,
            is_confined,
            folder,
        })
    }

    /// `scratch` is the only folder in which a confined program may write.
    pub fn command(&self, scratch: Option<&Path>) -> Command {
        let mut command = Command::new(&self.executable);
        if let Some(scratch) = scratch {
            command.current_dir(scratch).env_clear().env("HOME", scratch).env("TMPDIR", scratch);
            command.env("PATH", "/usr/local/bin:/usr/bin:/bin").env("LANG", "C.UTF-8");
            if cfg!(windows) {
                // Nothing starts without the first. The Store's Python is installed under the second.
                command.envs(
                    ["SYSTEMROOT", "LOCALAPPDATA"].into_iter().filter_map(|name| Some((name, env::var_os(name)?))),
                );
                command.env("TEMP", scratch).env("TMP", scratch);
            }
        }
        command.args(&self.arguments).envs(self.environment.iter().copied());
        // Java announces these on standard error.
        command.env_remove("JAVA_TOOL_OPTIONS").env_remove("_JAVA_OPTIONS").env_remove("JDK_JAVA_OPTIONS");
        command
    }
}
