//! How to start a program, worked out once from its file.

use std::ffi::OsString;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use include_dir::{Dir, include_dir};

use super::{Confinement, Limits, PrivateFolder, java, python};
use crate::model::words::Mistake;

pub static KITS: Dir = include_dir!("$CARGO_MANIFEST_DIR/kits");

const MOST_SOURCE_BYTES: u64 = 1 << 20;

pub enum NotReady {
    /// Something that the program needs is not on this machine.
    Missing(Mistake),
    /// The program's own text is at fault.
    Faulty(Mistake),
}

impl From<io::Error> for NotReady {
    fn from(error: io::Error) -> NotReady {
        let remedy = "check that the temporary folder (TMPDIR) exists and has room";
        NotReady::Missing(Mistake::new(format!("cannot prepare the program: {error}"), remedy))
    }
}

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
    pub fn prepare(path: &Path, limits: Limits, confinement: &Confinement) -> Result<Launch, NotReady> {
        let file = path.canonicalize().and_then(regular).map_err(|error| unreadable(path, &error))?;
        let own_folder = match confinement {
            Confinement::Off => file.parent(),
            Confinement::ToFile => None,
            Confinement::ToFolder(folder) => Some(folder.as_path()),
        };
        let own_folder = own_folder.map(Path::canonicalize).transpose()?;
        let (folder, is_confined) = (PrivateFolder::new()?, *confinement != Confinement::Off);
        let mut launch = Launch {
            name: path.file_name().unwrap_or_default().to_string_lossy().into_owned(),
            executable: file.clone(),
            arguments: Vec::new(),
            environment: Vec::new(),
            readable: own_folder.iter().cloned().chain([file.clone(), folder.path().to_owned()]).collect(),
            limits,
            is_confined,
            folder,
        };
        match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some("py") => python::prepare(&mut launch, &source(path)?, own_folder.and(file.parent()))?,
            Some("java") => {
                java::prepare(&mut launch, &file, source(path)?, own_folder.filter(|_| is_confined).as_deref())?
            }
            _ => {}
        }
        Ok(launch)
    }

    /// `scratch` is the only folder in which a confined program may write.
    pub fn command(&self, scratch: Option<&Path>) -> Command {
        let mut command = Command::new(&self.executable);
        if let Some(scratch) = scratch {
            command.current_dir(scratch).env_clear().env("HOME", scratch).env("TMPDIR", scratch);
            command.env("PATH", "/usr/local/bin:/usr/bin:/bin").env("LANG", "C.UTF-8");
            // Nothing starts on Windows without it.
            command.envs(env::var_os("SYSTEMROOT").map(|root| ("SYSTEMROOT", root)));
        }
        command.args(&self.arguments).envs(self.environment.iter().copied());
        // Java announces these on standard error.
        command.env_remove("JAVA_TOOL_OPTIONS").env_remove("_JAVA_OPTIONS").env_remove("JDK_JAVA_OPTIONS");
        command
    }
}

/// Copies the files of one kit into a folder, and returns their paths.
pub fn unpack(kit: &str, folder: &Path) -> io::Result<Vec<PathBuf>> {
    let write = |file: &include_dir::File| {
        let path = folder.join(file.path().file_name().unwrap_or_default());
        fs::write(&path, file.contents()).map(|()| path)
    };
    KITS.get_dir(kit).into_iter().flat_map(Dir::files).map(write).collect()
}

fn regular(path: PathBuf) -> io::Result<PathBuf> {
    if path.is_file() { Ok(path) } else { Err(io::Error::other("it is not a file")) }
}

pub fn source(path: &Path) -> Result<Vec<u8>, NotReady> {
    let mut source = Vec::new();
    let read = fs::File::open(path).and_then(|file| file.take(MOST_SOURCE_BYTES + 1).read_to_end(&mut source));
    if read.map_err(|error| unreadable(path, &error))? as u64 > MOST_SOURCE_BYTES {
        return Err(NotReady::Faulty(Mistake::new("the program's file is larger than 1 MiB", "give only source code")));
    }
    if source.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&source).trim_ascii().is_empty() {
        return Err(NotReady::Faulty(Mistake::new("the file is empty", "save your program in it")));
    }
    Ok(source)
}

fn unreadable(path: &Path, error: &io::Error) -> NotReady {
    let cause = format!("cannot read the program {}: {error}", path.display());
    NotReady::Missing(Mistake::new(cause, "give a .py file, a .java file or an executable"))
}
