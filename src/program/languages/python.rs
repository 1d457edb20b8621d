//! Finds Python, and has it run a program with the kit at hand.

use std::ffi::OsString;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::OnceLock;

use itertools::Itertools;

use super::files::{NotReady, unpack};
use crate::model::words::Mistake;
use crate::program::child::Launch;
use crate::program::sandbox::PrivateFolder;

/// Asked once, because `python3` is often a slow script that chooses the real one.
static PYTHON: OnceLock<Option<Python>> = OnceLock::new();

/// Says where Python is, and compiles the files that it is given.
const SURVEY: &str = "\
import os, py_compile, sys
assert sys.version_info >= (3, 9)
print(sys.executable, sys.base_prefix, sep='\\n')
for file in sys.argv[1:]:
    py_compile.compile(file, file + 'c', f'<{os.path.basename(file)}>')";

struct Python {
    executable: PathBuf,
    prefix: PathBuf,
    /// The kit's files, compiled. Each child would otherwise spend half of its start on that.
    kit: Vec<(OsString, Vec<u8>)>,
}

impl Python {
    fn find() -> io::Result<Option<&'static Python>> {
        if let Some(found) = PYTHON.get() {
            return Ok(found.as_ref());
        }
        let folder = PrivateFolder::new()?;
        let kit = unpack("python", folder.path())?;
        let found = ["python3", "python", "py"].into_iter().find_map(|name| survey(name, &kit));
        let compiled = |source: &PathBuf| {
            let file = source.with_extension("pyc");
            fs::read(&file).map(|code| (file.file_name().unwrap_or_default().into(), code))
        };
        let python = found.map(|(executable, prefix)| {
            kit.iter().map(compiled).try_collect().map(|kit| Python { executable, prefix, kit })
        });
        python.transpose().map(|python| PYTHON.get_or_init(|| python).as_ref())
    }
}

/// Its executable and its prefix.
fn survey(name: &str, kit: &[PathBuf]) -> Option<(PathBuf, PathBuf)> {
    let output =
        Command::new(name).args(["-IS", "-Xutf8", "-c", SURVEY]).args(kit).stdin(Stdio::null()).output().ok()?;
    let mut lines = str::from_utf8(&output.stdout).ok()?.lines().map(PathBuf::from);
    let (executable, prefix) = (lines.next()?, lines.next()?);
    // The Microsoft Store's is an alias, which can be run but not resolved.
    Some((dunce::canonicalize(&executable).unwrap_or(executable), prefix))
}

/// `imports` is the folder from which it may import modules of its own.
pub fn prepare(launch: &mut Launch, source: &[u8], imports: Option<&Path>) -> Result<(), NotReady> {
    let missing = || {
        Mistake::new(
            "python3 is missing, or older than 3.9",
            "install Python, and put `python3`, `python` or `py` on the PATH",
        )
    };
    let python = Python::find()?.ok_or_else(|| NotReady::Missing(missing()))?;
    let folder = launch.folder.path();
    python.kit.iter().try_for_each(|(name, code)| fs::write(folder.join(name), code))?;
    fs::write(folder.join("source"), source)?;
    launch.executable = python.executable.clone();
    // No installed packages, so that a program runs for its marker as it does for its author.
    launch.arguments = vec!["-SB".into(), "-Xutf8".into(), folder.join("jeton_launch.pyc").into()];
    launch.arguments.extend([folder.join("source").into(), launch.name.clone().into()]);
    launch.arguments.extend(imports.map(Into::into));
    // A fixed seed keeps a set of texts in the same order in every child.
    launch.environment = vec![("PYTHONHASHSEED", "0"), ("PYTHONPATH", ""), ("PYTHONSAFEPATH", "")];
    launch.readable.extend([python.executable.clone(), python.prefix.join("lib"), python.prefix.join("lib64")]);
    Ok(())
}
