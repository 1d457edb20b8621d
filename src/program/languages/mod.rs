//! Works out from a program's file how to start it.

mod copy;
mod files;
mod java;
mod java_sources;
pub mod other;
mod python;

use std::io;
use std::path::{Path, PathBuf};

use super::Limits;
use super::child::Launch;
use super::sandbox::Confinement;
pub(super) use copy::{sources, write_out};
use files::source;
pub use files::{KITS, NotReady};
pub(super) use files::{unprepared, unreadable};
pub use java::Compiler;
pub use java_sources::java_files_of;

pub(super) fn prepare(
    path: &Path,
    limits: Limits,
    confinement: &Confinement,
    compiler: &mut Compiler,
) -> Result<Launch, NotReady> {
    let file =
        dunce::canonicalize(path).and_then(regular).map_err(|error| NotReady::Missing(unreadable(path, &error)))?;
    let own_folder = match confinement {
        Confinement::Off => file.parent(),
        Confinement::ToFile => None,
        Confinement::ToFolder(folder) => Some(folder.as_path()),
    };
    let (own_folder, is_confined) =
        (own_folder.map(dunce::canonicalize).transpose()?, *confinement != Confinement::Off);
    let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let mut launch = Launch::new(name, file.clone(), limits, is_confined)?;
    launch.readable.extend(own_folder.clone());
    match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
        Some("py") => python::prepare(&mut launch, &source(path)?, own_folder.and(file.parent()))?,
        Some("java") => {
            java::prepare(&mut launch, &file, source(path)?, own_folder.filter(|_| is_confined).as_deref(), compiler)?
        }
        _ => {}
    }
    Ok(launch)
}

fn regular(path: PathBuf) -> io::Result<PathBuf> {
    if path.is_file() { Ok(path) } else { Err(io::Error::other("it is not a file")) }
}
