//! Gathers a program with the files that it imports, and writes such a copy out again.

use std::path::{Path, PathBuf};
use std::{fs, io};

use itertools::Itertools;

use super::files::source;
use super::java_sources::{decoded, java_files_of};
use crate::program::Sources;
use crate::program::sandbox::{Confinement, PrivateFolder};

/// A lesson that carries them must still open.
const MOST_BYTES: usize = 2 << 20;

/// Only the files that the confinement lets it read. `None` if it cannot be read, or is too large.
pub fn sources(path: &Path, confinement: &Confinement) -> Option<Sources> {
    let file = dunce::canonicalize(path).ok().filter(|file| file.is_file())?;
    let within =
        if let Confinement::ToFolder(folder) = confinement { Some(dunce::canonicalize(folder).ok()?) } else { None };
    let may_read = |other: &Path| {
        let is_within = |real: PathBuf| real.is_file() && within.as_ref().is_none_or(|folder| real.starts_with(folder));
        *confinement != Confinement::ToFile && dunce::canonicalize(other).is_ok_and(is_within)
    };
    let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
    let (root, files) = match extension.to_str() {
        Some("java") => java_files_of(&file)?,
        Some("py") => (file.parent()?.to_owned(), python_files_of(&file, &may_read)),
        // A lesson must not get hold of a private text by calling it a program.
        _ if is_executable(&file) => (file.parent()?.to_owned(), vec![file.clone()]),
        _ => return None,
    };
    let name = |file: &Path| Some(file.strip_prefix(&root).ok()?.iter().map(|part| part.to_string_lossy()).join("/"));
    let text =
        |file: &Path| source(file).ok().map(|bytes| if extension == "java" { decoded(&bytes).into() } else { bytes });
    let main = name(&file.with_file_name(path.file_name()?))?;
    let others = files.iter().skip(1).filter(|other| may_read(other));
    // An empty `__init__.py` counts too.
    let others = others.filter_map(|other| Some((name(other)?, text(other).unwrap_or_default())));
    let sources = Sources { files: others.chain([(main.clone(), text(&file)?)]).collect(), main };
    let is_small = sources.files.values().map(Vec::len).sum::<usize>() <= MOST_BYTES;
    (is_small && sources.files.len() <= Sources::MOST_FILES).then_some(sources)
}

#[cfg(unix)]
fn is_executable(file: &Path) -> bool {
    use std::os::unix::fs::PermissionsExt;
    file.metadata().is_ok_and(|metadata| metadata.permissions().mode() & 0o111 != 0)
}

#[cfg(not(unix))]
fn is_executable(_: &Path) -> bool {
    false
}

/// The file, and then those that its import lines may lead to.
fn python_files_of(file: &Path, may_read: &dyn Fn(&Path) -> bool) -> Vec<PathBuf> {
    let (root, mut files) = (file.parent().unwrap_or(file), vec![file.to_owned()]);
    for next in 0..Sources::MOST_FILES {
        let Some(importer) = files.get(next).cloned() else { break };
        let text = String::from_utf8_lossy(&source(&importer).unwrap_or_default()).into_owned();
        let mut folders =
            Vec::from_iter(importer.ancestors().skip(1).take_while(|one| one.starts_with(root)).map(PathBuf::from));
        for name in imported_names(&text).unique() {
            for module in folders.clone().into_iter().map(|folder| folder.join(name)) {
                let found = [module.with_extension("py"), module.join("__init__.py")].into_iter();
                files.extend(found.filter(|other| may_read(other) && !files.contains(other)).collect_vec());
                folders.extend((module.is_dir() && folders.len() < Sources::MOST_FILES).then_some(module));
            }
        }
    }
    files
}

/// The words of each statement that has `import` in it.
fn imported_names(text: &str) -> impl Iterator<Item = &str> {
    let names = |line| str::split(line, |c: char| !c.is_alphanumeric() && c != '_').filter(|name| !name.is_empty());
    let (mut is_import, mut is_open) = (false, false);
    let statements = text.lines().filter_map(|line| line.split('#').next()).filter(move |line| {
        let is_continued = is_import && is_open;
        is_import = is_continued || names(*line).any(|name| name == "import");
        is_open = line.ends_with('\\') || (is_continued || line.contains('(')) && !line.contains(')');
        is_import
    });
    statements.flat_map(names)
}

pub fn write_out(sources: &Sources) -> io::Result<PrivateFolder> {
    let folder = PrivateFolder::new()?;
    for (name, bytes) in &sources.files {
        let file = folder.path().join(name);
        file.parent().map(fs::create_dir_all).transpose()?;
        fs::write(file, bytes)?;
    }
    #[cfg(unix)]
    fs::set_permissions(folder.path().join(&sources.main), std::os::unix::fs::PermissionsExt::from_mode(0o755))?;
    Ok(folder)
}
