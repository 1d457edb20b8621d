//! Builds a program with a lab's own commands, and writes a script that starts it.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::files::NotReady;
use crate::model::words::{self, Mistake};
use crate::program::Limits;
use crate::program::child::{Child, Launch};

const SCRIPT: &str = "run-program";
const SHELL: &str = "/bin/sh";
const HEADERS: [&str; 2] = ["/usr/include", "/usr/local/include"];
/// The shell's status for a command that it cannot find.
const NOT_FOUND: i32 = 127;
/// Larger files are reports and recordings, which a copy of the program can do without.
const MOST_NEEDED_BYTES: u64 = 16 << 20;

/// Its paths are relative to the folder that it was built in.
pub struct Built {
    pub script: PathBuf,
    pub files: Vec<PathBuf>,
}

/// Both commands run where `file` lies, with its name in `$PROGRAM`. The build may write only in that folder.
pub fn build(root: &Path, file: &Path, build: Option<&str>, run: &str) -> Result<Built, NotReady> {
    let (script, name) = (file.with_file_name(SCRIPT), file.file_name().unwrap_or_default().to_string_lossy());
    let folder = root.join(file.parent().unwrap_or(Path::new("")));
    // With `./`, no name can pass for an option.
    let setting = format!("PROGRAM='./{}'", name.replace('\'', r"'\''"));
    let interpreter = run.split_whitespace().next().filter(|word| word.chars().all(char::is_alphanumeric));
    let check = interpreter
        .map(|word| format!("command -v {word} >/dev/null || {{ echo '{word}: not found'; exit {NOT_FOUND}; }}"));
    execute(&folder, &format!("exec >&2\n{}\n{setting}\n{}", check.unwrap_or_default(), build.unwrap_or_default()))?;
    // The build may have left a link under this name.
    _ = fs::remove_file(root.join(&script));
    let written = File::create_new(root.join(&script))
        .and_then(|mut out| writeln!(out, "#!{SHELL}\ncd \"${{0%/*}}\" || exit\n{setting}\n{run}"));
    written.map_err(|error| {
        NotReady::Faulty(Mistake::new(format!("{SCRIPT} cannot be written: {error}"), "hand in nothing of that name"))
    })?;
    let is_needed = |file: &walkdir::DirEntry| {
        file.metadata().is_ok_and(|about| about.is_file() && about.len() <= MOST_NEEDED_BYTES)
    };
    let files = WalkDir::new(&folder).into_iter().flatten().filter(is_needed);
    Ok(Built {
        script,
        files: files.filter_map(|file| Some(file.path().strip_prefix(root).ok()?.to_owned())).collect(),
    })
}

fn execute(folder: &Path, commands: &str) -> Result<(), NotReady> {
    let limits = Limits { cpu: 6 * Limits::default().cpu, ..Limits::default() };
    let mut launch = Launch::new("the lab's build".to_string(), SHELL.into(), limits, true)?;
    launch.arguments = vec!["-ec".into(), commands.into()];
    launch.readable.extend(HEADERS.map(PathBuf::from));
    let missing = |error| Mistake::new(format!("cannot start {SHELL}: {error}"), "mark this lab on Linux or macOS");
    let child = Child::spawn(&launch, 0, Some(folder)).map_err(|error| NotReady::Missing(missing(error)))?;
    let (status, printed) = child.finish().map_err(NotReady::Faulty)?;
    let printed = words::shorten(&printed.split_whitespace().collect::<Vec<_>>().join(" "), 600);
    match status.code() {
        Some(0) => Ok(()),
        Some(NOT_FOUND) => Err(NotReady::Missing(Mistake::new(
            format!("a command under [language] is missing: {printed}"),
            "install it in /usr/bin or /usr/local/bin",
        ))),
        _ => Err(NotReady::Faulty(Mistake::new(
            format!("the program does not build: {printed}"),
            "mend the first error",
        ))),
    }
}
