//! Reads a program's source, and writes out the kits.

use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use include_dir::{Dir, include_dir};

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
        NotReady::Missing(unprepared(&error))
    }
}

pub fn unprepared(error: &io::Error) -> Mistake {
    let remedy = "check that the temporary folder (TMPDIR) exists and has room";
    Mistake::new(format!("cannot prepare the program: {error}"), remedy)
}

/// Copies the files of one kit into a folder, and returns their paths.
pub fn unpack(kit: &str, folder: &Path) -> io::Result<Vec<PathBuf>> {
    let write = |file: &include_dir::File| {
        let path = folder.join(file.path().file_name().unwrap_or_default());
        fs::write(&path, file.contents()).map(|()| path)
    };
    KITS.get_dir(kit).into_iter().flat_map(Dir::files).map(write).collect()
}

pub fn source(path: &Path) -> Result<Vec<u8>, NotReady> {
    let mut source = Vec::new();
    let read = fs::File::open(path).and_then(|file| file.take(MOST_SOURCE_BYTES + 1).read_to_end(&mut source));
    if read.map_err(|error| NotReady::Missing(unreadable(path, &error)))? as u64 > MOST_SOURCE_BYTES {
        return Err(NotReady::Faulty(Mistake::new("the program's file is larger than 1 MiB", "give only source code")));
    }
    if source.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&source).trim_ascii().is_empty() {
        return Err(NotReady::Faulty(Mistake::new("the file is empty", "save your program in it")));
    }
    Ok(source)
}

pub fn unreadable(path: &Path, error: &io::Error) -> Mistake {
    let cause = format!("cannot read the program {}: {error}", path.display());
    Mistake::new(cause, "give a .py file, a .java file or an executable")
}
