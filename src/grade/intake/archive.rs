//! Lists what a zip or a tar archive holds.

use std::collections::HashSet;
use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::{Component, Path};
use std::sync::{Arc, Mutex, PoisonError};

use flate2::read::MultiGzDecoder;
use tar::EntryType;
use zip::ZipArchive;

use super::item::{Content, Item, NOT_PLAIN, STAMP, has_extension, is_ignored};
use crate::model::words;

const MOST_PATH_BYTES: usize = 1024;
const DEEPEST_FOLDER: usize = 32;

/// Canvas numbers `lab.tar.gz` as `lab.tar-1.gz`, so the last extension alone decides.
pub fn is_archive(name: &str) -> bool {
    has_extension(name, &["zip", "tar", "tgz", "gz"])
}

/// A tar archive has no index, so listing it unpacks it, and uses up `bytes_left`.
/// The feedback of an earlier marking is listed as an empty folder.
pub fn list(name: &str, file: File, bytes_left: &mut u64) -> io::Result<Vec<Item>> {
    let mut listing = Listing::default();
    let (kind, outcome) = if has_extension(name, &["zip"]) {
        ("zip", listing.add_zip(file))
    } else if has_extension(name, &["tar"]) {
        ("tar archive", listing.add_tar(BufReader::new(file), bytes_left))
    } else {
        ("tar.gz archive", listing.add_tar(MultiGzDecoder::new(file), bytes_left))
    };
    outcome.map_err(|error| {
        let why = words::shorten(&words::clean_line(&error.to_string()), 100);
        io::Error::new(error.kind(), format!("it cannot be read as a {kind} ({why})"))
    })?;
    let Listing { mut items, feedback } = listing;
    let is_in_feedback = |path: &[String]| (1..path.len()).any(|depth| feedback.contains(&path[..depth]));
    items.retain(|item| !item.path.is_empty() && !is_in_feedback(&item.path));
    Ok(items)
}

#[derive(Default)]
struct Listing {
    items: Vec<Item>,
    /// The folders that `--out` wrote.
    feedback: HashSet<Vec<String>>,
}

impl Listing {
    fn add_zip(&mut self, file: File) -> io::Result<()> {
        let shared = Arc::new(Mutex::new(ZipArchive::new(file)?));
        let mut zip = shared.lock().unwrap_or_else(PoisonError::into_inner);
        for index in 0..zip.len() {
            let entry = zip.by_index_raw(index)?;
            let content = match entry.is_symlink() {
                true => Content::Refused(NOT_PLAIN.to_string()),
                false if entry.is_dir() => Content::Folder,
                false => Content::Zipped(shared.clone(), index),
            };
            self.add(&entry.name()?, content);
        }
        Ok(())
    }

    /// What comes before the limit is kept, so that a video cannot cost a student the work that precedes it.
    fn add_tar(&mut self, stream: impl Read, bytes_left: &mut u64) -> io::Result<()> {
        let mut archive = tar::Archive::new(stream.take(*bytes_left));
        let outcome = self.unpack(&mut archive);
        *bytes_left = archive.into_inner().limit();
        if *bytes_left > 0 {
            return outcome;
        }
        self.add("the rest of the archive", Content::Refused("it unpacks to more than the limit".to_string()));
        Ok(())
    }

    fn unpack(&mut self, archive: &mut tar::Archive<impl Read>) -> io::Result<()> {
        let (shared, mut end) = (Arc::new(Mutex::new(tempfile::tempfile()?)), 0);
        let mut unpacked = shared.lock().unwrap_or_else(PoisonError::into_inner);
        for entry in archive.entries()? {
            let mut entry = entry?;
            let content = match entry.header().entry_type() {
                EntryType::XGlobalHeader => continue,
                EntryType::Directory => Content::Folder,
                EntryType::Regular | EntryType::Continuous => {
                    let start = end;
                    end += io::copy(&mut entry, &mut *unpacked)?;
                    if end - start < entry.size() {
                        return Err(io::ErrorKind::UnexpectedEof.into());
                    }
                    Content::Unpacked(shared.clone(), start..end)
                }
                _ => Content::Refused(NOT_PLAIN.to_string()),
            };
            let name = entry.path_bytes();
            self.add(&String::from_utf8_lossy(&name[..name.len().min(MOST_PATH_BYTES + 1)]), content);
        }
        Ok(())
    }

    fn add(&mut self, name: &str, content: Content) {
        let name = name.replace('\\', "/");
        let parts = name.split('/').filter(|part| !["", "."].contains(part));
        let path: Vec<String> = parts.take(DEEPEST_FOLDER + 1).map(String::from).collect();
        let is_plain = |part: &String| Path::new(part).components().all(|part| matches!(part, Component::Normal(_)));
        let item = if name.starts_with('/') || !path.iter().all(is_plain) {
            Item { path: vec![name], content: Content::Refused("it would leave its folder".to_string()) }
        } else if let Some(ignored) = path.iter().position(|part| is_ignored(part)) {
            self.feedback.extend((path[ignored] == STAMP).then(|| path[..ignored].to_vec()));
            // Its folder may be all that shows a student who handed in nothing else.
            Item { path: path[..ignored].to_vec(), content: Content::Folder }
        } else if name.len() > MOST_PATH_BYTES || path.len() > DEEPEST_FOLDER {
            Item { path, content: Content::Refused("its path is too long".to_string()) }
        } else {
            Item { path, content }
        };
        self.items.push(item);
    }
}
