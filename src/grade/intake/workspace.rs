//! A private copy of one submission, with its archives unpacked. It is all that the program may read.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use itertools::Itertools;

use super::archive::{self, is_archive};
use super::item::{Content, Item, has_extension};
use crate::model::words;
use crate::program::sandbox::PrivateFolder;

const MOST_MIB: u64 = 64;
const MOST_FILES: usize = 2000;
const DEEPEST_ARCHIVE: usize = 3;
/// Tar archives are read through, even past a file that is too large to keep.
const MOST_TAR_MIB: u64 = 4 * MOST_MIB;

pub struct Workspace {
    folder: PrivateFolder,
    /// Relative to the folder, and sorted.
    pub files: Vec<PathBuf>,
    /// A sentence on each thing that could not be copied.
    pub remarks: Vec<String>,
    bytes_left: u64,
    tar_bytes_left: u64,
    files_left: usize,
}

impl Workspace {
    /// An error is the machine's fault, not the student's.
    pub fn of(items: &[Item]) -> io::Result<Workspace> {
        let folder = PrivateFolder::new()?;
        let mut workspace = Workspace {
            folder,
            files: Vec::new(),
            remarks: Vec::new(),
            bytes_left: MOST_MIB << 20,
            tar_bytes_left: MOST_TAR_MIB << 20,
            files_left: MOST_FILES,
        };
        workspace.add_all(items, Path::new(""), 0)?;
        workspace.files.sort();
        Ok(workspace)
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }

    /// The name and then the bytes of each file.
    pub fn contents(&self) -> impl Iterator<Item = Vec<u8>> {
        let read = |file: &PathBuf| fs::read(self.path().join(file)).unwrap_or_default();
        self.files.iter().flat_map(move |file| [file.as_os_str().as_encoded_bytes().to_vec(), read(file)])
    }

    fn add_all(&mut self, items: &[Item], place: &Path, depth: usize) -> io::Result<()> {
        // The work goes first, so that a video beside it cannot crowd it out.
        let files = items.iter().filter(|item| !item.is_folder());
        for item in files.sorted_by_key(|item| !has_extension(item.name(), &["py", "java", "toml"])) {
            let Some(files_left) = self.files_left.checked_sub(1) else {
                self.remarks.push(format!("Only the first {MOST_FILES} files were read."));
                break;
            };
            self.files_left = files_left;
            let file = place.join(PathBuf::from_iter(&item.path));
            match self.add(item, &file, depth) {
                Err(error) if error.kind() == io::ErrorKind::StorageFull => return Err(error),
                Err(error) => self.remarks.push(format!("{} was left out: {error}.", shown(&file))),
                Ok(()) => {}
            }
        }
        Ok(())
    }

    fn add(&mut self, item: &Item, file: &Path, depth: usize) -> io::Result<()> {
        if let Content::Refused(why) = &item.content {
            return Err(io::Error::other(why.clone()));
        }
        if !is_archive(item.name()) {
            self.copy(item, &self.path().join(file))?;
            self.files.push(file.to_owned());
            return Ok(());
        }
        if depth == DEEPEST_ARCHIVE {
            return Err(io::Error::other(format!("archives may be nested only {DEEPEST_ARCHIVE} deep")));
        }
        let aside = PrivateFolder::new()?;
        let copy = aside.path().join("archive");
        self.copy(item, &copy)?;
        let items = archive::list(item.name(), File::open(copy)?, &mut self.tar_bytes_left)?;
        self.add_all(&items, file, depth + 1)
    }

    fn copy(&mut self, item: &Item, target: &Path) -> io::Result<()> {
        target.parent().map(fs::create_dir_all).transpose()?;
        let mut copy = File::create_new(target)?;
        let copied = item.copy_to(&mut copy, self.bytes_left + 1);
        // What is thrown away counts too, or many bombs would each be unpacked to the limit.
        let room = self.bytes_left;
        self.bytes_left = room.saturating_sub(copy.metadata()?.len());
        let too_large = || io::Error::other(format!("a submission may unpack to {MOST_MIB} MiB at most"));
        copied.and_then(|bytes| if bytes > room { Err(too_large()) } else { Ok(()) }).inspect_err(|_| {
            _ = fs::remove_file(target);
        })
    }

    /// The one file to mark among these, or a sentence on why there is none. `what` names such a file.
    pub fn only<'a>(&self, candidates: &[&'a PathBuf], what: &str) -> Result<&'a Path, String> {
        let trouble = self.remarks.first().map(|remark| format!(" {remark}")).unwrap_or_default();
        match candidates {
            [only] => Ok(only),
            [] if self.files.is_empty() => Err(format!("Nothing to mark: the submission holds no file.{trouble}")),
            [] => Err(format!("Nothing to mark: there is no {what}, only {}.{trouble}", listed(&self.files))),
            _ => Err(format!("Nothing was marked: there is more than one {what}, {}.", listed(candidates))),
        }
    }

    /// So that no file is passed over in silence.
    pub fn remark_on_choice(&self, chosen: &Path) -> Option<String> {
        let others = self.files.iter().filter(|file| *file != chosen).collect_vec();
        (!others.is_empty()).then(|| format!("Marked {}. Beside it: {}.", shown(chosen), listed(&others)))
    }
}

pub fn shown(file: &Path) -> String {
    words::shorten(&words::clean_line(&file.iter().map(|part| part.to_string_lossy()).join("/")), 100)
}

pub fn listed(files: &[impl AsRef<Path>]) -> String {
    const MOST_NAMED: usize = 5;
    let rest = files.len().checked_sub(MOST_NAMED).filter(|&rest| rest > 0).map(|rest| format!("{rest} more"));
    words::list(files.iter().take(MOST_NAMED).map(|file| shown(file.as_ref())).chain(rest))
}
