//! Lists what a folder or a zip holds, without unpacking it.

use std::collections::HashSet;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use walkdir::{DirEntry, WalkDir};
use zip::ZipArchive;

use super::feedback::{STAMP, is_feedback};

/// What systems and tools leave about, besides all that starts with a dot.
const LITTER: [&str; 6] = ["__MACOSX", "__pycache__", "Thumbs.db", "desktop.ini", "node_modules", "venv"];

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

    /// Copies at most that many bytes, and returns how many there were.
    pub fn copy_to(&self, target: &mut File, most_bytes: u64) -> io::Result<u64> {
        match &self.content {
            Content::Folder => Ok(0),
            Content::File(path) => io::copy(&mut File::open(path)?.take(most_bytes), target),
            Content::Zipped(zip, index) => {
                let mut zip = zip.lock().unwrap_or_else(PoisonError::into_inner);
                io::copy(&mut zip.by_index(*index)?.take(most_bytes), target)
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

fn is_litter(name: &str) -> bool {
    name.starts_with('.') || LITTER.contains(&name)
}

/// Leaves out the lab file, whose path is canonical, and the feedback of an earlier marking.
pub fn of_folder(folder: &Path, lab: Option<&Path>) -> io::Result<Vec<Item>> {
    let root = folder.canonicalize()?;
    root.read_dir()?;
    let is_wanted = |entry: &DirEntry| {
        let path = entry.path();
        !is_litter(&entry.file_name().to_string_lossy()) && !is_feedback(path) && Some(path) != lab
    };
    let parts = |path: &Path| -> Vec<String> {
        path.strip_prefix(&root).unwrap_or(path).iter().map(|part| part.to_string_lossy().into_owned()).collect()
    };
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

const NOT_PLAIN: &str = "it is a link or a device, not a file";

/// The feedback of an earlier marking is listed as an empty folder.
pub fn of_zip(file: File) -> io::Result<Vec<Item>> {
    let shared = Arc::new(Mutex::new(ZipArchive::new(file)?));
    let mut zip = shared.lock().unwrap_or_else(PoisonError::into_inner);
    let (mut items, mut feedback) = (Vec::new(), HashSet::new());
    for index in 0..zip.len() {
        let entry = zip.by_index_raw(index)?;
        let name = entry.name()?.replace('\\', "/");
        let path: Vec<String> = name.split('/').filter(|part| !["", "."].contains(part)).map(String::from).collect();
        let is_plain = |part: &String| Path::new(part).components().all(|part| matches!(part, Component::Normal(_)));
        if name.starts_with('/') || !path.iter().all(is_plain) {
            items.push(Item { path: vec![name], content: Content::Refused("it would leave its folder".to_string()) });
        } else if let Some(litter) = path.iter().position(|part| is_litter(part)) {
            feedback.extend((path[litter] == STAMP).then(|| path[..litter].to_vec()));
            // Its folder may be all that shows a student who handed in nothing else.
            items.push(Item { path: path[..litter].to_vec(), content: Content::Folder });
        } else {
            let content = match entry.is_symlink() {
                true => Content::Refused(NOT_PLAIN.to_string()),
                false if entry.is_dir() => Content::Folder,
                false => Content::Zipped(shared.clone(), index),
            };
            items.push(Item { path, content });
        }
    }
    let is_in_feedback = |path: &[String]| (1..path.len()).any(|depth| feedback.contains(&path[..depth]));
    items.retain(|item| !item.path.is_empty() && !is_in_feedback(&item.path));
    Ok(items)
}
