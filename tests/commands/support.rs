//! Runs the binary in a folder of its own.

use std::fs;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::Value;
use tempfile::TempDir;

pub const JETON: &str = env!("CARGO_BIN_EXE_jeton");

pub struct Folder(TempDir);

#[derive(Debug)]
pub struct Ended {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Folder {
    pub fn new() -> Folder {
        Folder(TempDir::new().unwrap())
    }

    pub fn with(name: &str, contents: impl AsRef<[u8]>) -> Folder {
        let folder = Folder::new();
        folder.write(name, contents);
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(JETON);
        command.current_dir(&self.0).args(arguments).stdin(Stdio::null()).env("JETON_DATA", self.path(".data"));
        command
    }

    pub fn jeton(&self, arguments: &[&str]) -> Ended {
        Ended::of(&mut self.command(arguments))
    }

    /// The submissions, as `jeton grade` reports them in JSON.
    #[track_caller]
    pub fn marks(&self, arguments: &[&str]) -> Vec<Value> {
        let marks = self.jeton(&[&["grade", "--format", "json"], arguments].concat()).json();
        marks["submissions"].as_array().unwrap().clone()
    }
}

#[track_caller]
pub fn eventually<T>(attempt: impl Fn() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        if let Some(found) = attempt() {
            return found;
        }
        assert!(start.elapsed() < Duration::from_secs(30));
        std::thread::sleep(Duration::from_millis(20));
    }
}

pub fn jeton(arguments: &[&str]) -> Ended {
    Folder::new().jeton(arguments)
}

/// `jeton run` on a file called `lesson.toml`.
pub fn run(lesson: impl AsRef<[u8]>, flags: &[&str]) -> Ended {
    Folder::with("lesson.toml", lesson).jeton(&[&["run", "lesson.toml"], flags].concat())
}

impl Ended {
    pub fn of(command: &mut Command) -> Ended {
        let (output, text) = (command.output().unwrap(), |bytes| String::from_utf8(bytes).unwrap());
        Ended { status: output.status.code(), stdout: text(output.stdout), stderr: text(output.stderr) }
    }

    #[track_caller]
    pub fn exits(self, status: i32) -> Ended {
        assert_eq!(self.status, Some(status), "\n{}\n{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn prints(self, parts: &[&str]) -> Ended {
        assert_holds(&self.stdout, parts);
        self
    }

    #[track_caller]
    pub fn complains(self, parts: &[&str]) -> Ended {
        assert_holds(&self.stderr, parts);
        self
    }

    #[track_caller]
    pub fn json(self) -> Value {
        serde_json::from_str(&self.exits(0).stdout).unwrap()
    }
}

#[track_caller]
fn assert_holds(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "no `{part}` in:\n{text}");
    }
}
