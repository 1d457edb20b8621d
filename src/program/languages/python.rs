//! Finds Python, and has it run a program with the kit at hand.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::LazyLock;

use super::files::{NotReady, unpack};
use crate::model::words::Mistake;
use crate::program::child::Launch;

/// Asked once, because `python3` is often a slow script that chooses the real one.
static PYTHON: LazyLock<Option<Python>> =
    LazyLock::new(|| ["python3", "python", "py"].into_iter().find_map(Python::called));

const WHEREABOUTS: &str =
    "import sys; assert sys.version_info >= (3, 9); print(sys.executable, sys.base_prefix, sep='\\n')";

struct Python {
    executable: PathBuf,
    prefix: PathBuf,
}

impl Python {
    fn called(name: &str) -> Option<Python> {
        let output =
            Command::new(name).args(["-IS", "-Xutf8", "-c", WHEREABOUTS]).stdin(Stdio::null()).output().ok()?;
        let mut lines = str::from_utf8(&output.stdout).ok()?.lines().map(PathBuf::from);
        let (executable, prefix) = (lines.next()?, lines.next()?);
        // The Microsoft Store's is an alias, which can be run but not resolved.
        Some(Python { executable: dunce::canonicalize(&executable).unwrap_or(executable), prefix })
    }
}

/// `imports` is the folder from which it may import modules of its own.
pub fn prepare(launch: &mut Launch, source: &[u8], imports: Option<&Path>) -> Result<(), NotReady> {
    let missing = || {
        Mistake::new(
            "python3 is missing, or older than 3.9",
            "install Python, and put `python3`, `python` or `py` on the PATH",
        )
    };
    let python = PYTHON.as_ref().ok_or_else(|| NotReady::Missing(missing()))?;
    let folder = launch.folder.path();
    unpack("python", folder)?;
    fs::write(folder.join("source"), source)?;
    launch.executable = python.executable.clone();
    // No installed packages, so that a program runs for its marker as it does for its author.
    launch.arguments = vec!["-SB".into(), "-Xutf8".into(), folder.join("jeton_launch.py").into()];
    launch.arguments.extend([folder.join("source").into(), launch.name.clone().into()]);
    launch.arguments.extend(imports.map(Into::into));
    // A fixed seed keeps a set of texts in the same order in every child.
    launch.environment = vec![("PYTHONHASHSEED", "0"), ("PYTHONPATH", ""), ("PYTHONSAFEPATH", "")];
    launch.readable.extend([python.executable.clone(), python.prefix.join("lib"), python.prefix.join("lib64")]);
    Ok(())
}
