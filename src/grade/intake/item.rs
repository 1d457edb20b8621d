//! The files of a folder or an archive, as items that can be read later.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use walkdir::{DirEntry, WalkDir};
use zip::ZipArchive;

/// The name of a starter, without its extension. Of several programs in a submission, this one is marked.
pub const SOLUTION: &str = "solution";
pub const SOURCE_EXTENSIONS: [&str; 2] = ["py", "java"];
/// Marks a folder as feedback, which may be rewritten, and is nobody's submission.
pub const STAMP: &str = ".jeton-feedback";
pub const NOT_PLAIN: &str = "it is a link or a device, not a file";
/// What systems and tools leave about, besides all that starts with a dot.
const IGNORED: [&str; 6] = ["__MACOSX", "__pycache__", "Thumbs.db", "desktop.ini", "node_modules", "venv"];

#[derive(Clone)]
pub struct Item {
    /// Never empty. Unless it is refused, each part is a plain name.
    pub path: Vec<String>,
    pub content: Content,
}

#[derive(Clone)]
pub enum Content {
    Folder,
    File(PathBuf),
    Zipped(Arc<Mutex<ZipArchive<File>>>, usize),
    /// These bytes of the file into which a tar archive was unpacked.
    Unpacked(Arc<Mutex<File>>, Range<u64>),
    /// With the reason, which ends a sentence about it.
    Refused(String),
}

impl Item {
    pub fn of_file(path: &Path) -> Item {
        Item { path: vec![file_name(path)], content: Content::File(path.to_owned()) }
    }

    pub fn name(&self) -> &str {
        self.path.last().map_or("", String::as_str)
    }

    pub fn is_folder(&self) -> bool {
        matches!(self.content, Content::Folder)
    }

    /// It was refused, and lies in nobody's folder.
    pub fn is_stray(&self) -> bool {
        self.path.len() == 1 && matches!(self.content, Content::Refused(_))
    }

    /// The start of its text, as far as it can be read.
    pub fn head(&self) -> String {
        let mut bytes = Vec::new();
        _ = self.copy_to(&mut bytes, 64 << 10);
        String::from_utf8_lossy(&bytes).into_owned()
    }

    /// Copies at most that many bytes, and returns how many there were.
    pub fn copy_to(&self, target: &mut impl Write, most_bytes: u64) -> io::Result<u64> {
        match &self.content {
            Content::Folder => Ok(0),
            Content::File(path) => io::copy(&mut File::open(path)?.take(most_bytes), target),
            Content::Zipped(zip, index) => {
                let mut zip = zip.lock().unwrap_or_else(PoisonError::into_inner);
                io::copy(&mut zip.by_index(*index)?.take(most_bytes), target)
            }
            Content::Unpacked(file, range) => {
                let mut file = file.lock().unwrap_or_else(PoisonError::into_inner);
                file.seek(SeekFrom::Start(range.start))?;
                io::copy(&mut (&*file).take(most_bytes.min(range.end - range.start)), target)
            }
            Content::Refused(why) => Err(io::Error::other(why.clone())),
        }
    }
}

pub fn file_name(path: &Path) -> String {
    let whole = path.canonicalize().ok().filter(|_| path.file_name().is_none());
    whole.as_deref().unwrap_or(path).file_name().unwrap_or(path.as_os_str()).to_string_lossy().into_owned()
}

pub fn has_extension(name: &str, extensions: &[&str]) -> bool {
    name.rsplit_once('.').is_some_and(|(_, found)| extensions.iter().any(|wanted| wanted.eq_ignore_ascii_case(found)))
}

pub fn stem(name: &str) -> &str {
    name.rsplit_once('.').map_or(name, |(stem, _)| stem)
}

pub fn is_ignored(name: &str) -> bool {
    name.starts_with('.') || IGNORED.contains(&name)
}

/// Leaves out the lab file, whose path is canonical, and the feedback of an earlier marking.
pub fn of_folder(folder: &Path, lab: Option<&Path>) -> io::Result<Vec<Item>> {
    let root = folder.canonicalize()?;
    root.read_dir()?;
    let is_wanted = |entry: &DirEntry| {
        let path = entry.path();
        !is_ignored(&entry.file_name().to_string_lossy()) && !is_feedback(path) && Some(path) != lab
    };
    let parts = |path: &Path| parts(path, &root);
    let item = |entry: walkdir::Result<DirEntry>| match entry {
        Ok(entry) if entry.file_type().is_dir() => Item { path: parts(entry.path()), content: Content::Folder },
        Ok(entry) if entry.file_type().is_file() => Item { path: parts(entry.path()), ..Item::of_file(entry.path()) },
        // A link could lead to another's work.
        Ok(entry) => Item { path: parts(entry.path()), content: Content::Refused(NOT_PLAIN.to_string()) },
        Err(error) => {
            let why = error.io_error().map(ToString::to_string).unwrap_or_default();
            Item { path: error.path().map(parts).unwrap_or_default(), content: Content::Refused(why) }
        }
    };
    let entries = WalkDir::new(&root).min_depth(1).sort_by_file_name().into_iter().filter_entry(is_wanted);
    Ok(entries.map(item).filter(|item| !item.path.is_empty()).collect())
}

pub fn is_feedback(folder: &Path) -> bool {
    folder.join(STAMP).is_file()
}

/// The names that lead from `root` to `path`.
pub fn parts(path: &Path, root: &Path) -> Vec<String> {
    path.strip_prefix(root).unwrap_or(path).iter().map(|part| part.to_string_lossy().into_owned()).collect()
}
