//! The folder of `--out`: for each student, a folder that can be handed back as it is.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use super::card::{Card, Mark, Secrecy};
use super::inventory::{file_name, has_extension};
use super::roll::slug;
use super::stage::Stage;
use super::text;
use crate::lesson::save::{self, IfExists};
use crate::model::words::{self, Mistake};

const FEEDBACK: &str = "feedback.txt";
/// Holds the replays of hidden tests, apart from what students get.
pub const HIDDEN: &str = "hidden";
/// Marks a folder as one that may be rewritten, and as nobody's submission.
pub const STAMP: &str = ".jeton-feedback";

pub struct Feedback {
    folder: PathBuf,
    secrecy: Secrecy,
}

/// The part of it that is one student's.
pub struct Shelf {
    open: PathBuf,
    hidden: Option<PathBuf>,
}

pub fn is_feedback(folder: &Path) -> bool {
    folder.join(STAMP).is_file()
}

impl Feedback {
    /// Refuses a folder that holds anything but earlier feedback, as it would write over a student's own files.
    pub fn create(folder: &Path, secrecy: Secrecy) -> Result<Feedback, Mistake> {
        if !is_feedback(folder) && folder.read_dir().is_ok_and(|mut entries| entries.next().is_some()) {
            let cause = format!("{} holds files that `jeton grade` did not write", folder.display());
            return Err(Mistake::new(cause, "give --out a new or empty folder"));
        }
        write(&folder.join(STAMP), "")?;
        Ok(Feedback { folder: folder.to_owned(), secrecy })
    }

    /// Takes away the replays of an earlier marking, which may no longer be true.
    pub(super) fn shelf(&self, slug: &str) -> Result<Shelf, Mistake> {
        let (open, hidden) = (self.folder.join(slug), self.folder.join(HIDDEN).join(slug));
        let earlier = [&open, &hidden].into_iter().flat_map(|folder| folder.read_dir().into_iter().flatten().flatten());
        for file in earlier.map(|entry| entry.path()).filter(|file| is_replay(&file_name(file))) {
            fs::remove_file(&file).map_err(|error| failure(&file, &error))?;
        }
        Ok(Shelf { open, hidden: Some(hidden).filter(|_| self.secrecy == Secrecy::Lifted) })
    }

    pub fn keep_summary(&self, cards: &[Card]) -> Result<(), Mistake> {
        write(&self.folder.join("summary.txt"), &text::summary(cards))
    }
}

fn is_replay(name: &str) -> bool {
    name.starts_with("test-") && has_extension(name, &["toml"])
}

impl Shelf {
    pub fn keep_replay(
        &self,
        number: usize,
        mark: &Mark,
        text: impl FnOnce() -> Option<String>,
    ) -> Result<Option<PathBuf>, Mistake> {
        let folder = if mark.is_hidden() { self.hidden.as_ref() } else { Some(&self.open) };
        let Some((folder, text)) = folder.and_then(|folder| Some((folder, text()?))) else { return Ok(None) };
        let file = folder.join(format!("test-{number:02}-{}.toml", slug(&mark.name).to_lowercase()));
        write(&file, &text).map(|()| Some(file))
    }

    /// Copies the program with the modules that it may import, and returns where it is.
    pub fn keep_program(&self, stage: &Stage, program: &Path) -> Result<PathBuf, Mistake> {
        let (home, copies) = (program.parent().unwrap_or(program), self.open.join("program"));
        // Under a name that can be printed, and so typed.
        let copy_of = |file: &Path| {
            let parts = file
                .strip_prefix(home)
                .ok()?
                .iter()
                .map(|part| words::clean(&part.to_string_lossy().replace(['\r', '\n'], " ")));
            Some(copies.join(PathBuf::from_iter(parts)))
        };
        let needed = stage.files.iter().filter(|file| *file == program || has_extension(&file_name(file), &["py"]));
        for (file, copy) in needed.filter_map(|file| Some((file, copy_of(file)?))) {
            make_parent(&copy)
                .and_then(|()| fs::copy(stage.path().join(file), &copy))
                .map_err(|error| failure(&copy, &error))?;
        }
        Ok(copy_of(program).unwrap_or_default())
    }

    /// Its paths start from the student's own folder.
    pub fn keep_card(&self, card: &Card) -> Result<(), Mistake> {
        let mut card = card.clone();
        card.conceal();
        for path in card.marks.iter_mut().filter_map(|mark| mark.replay.as_mut()).chain(&mut card.program) {
            *path = path.strip_prefix(&self.open).unwrap_or(path).to_owned();
        }
        write(&self.open.join(FEEDBACK), &text::report(&[card]))
    }
}

fn make_parent(file: &Path) -> io::Result<()> {
    file.parent().map_or(Ok(()), fs::create_dir_all)
}

fn write(file: &Path, text: &str) -> Result<(), Mistake> {
    make_parent(file).and_then(|()| save::write(file, text, IfExists::Replace)).map_err(|error| failure(file, &error))
}

fn failure(file: &Path, error: &io::Error) -> Mistake {
    save::explain_failure(file, error, "give --out a new or empty folder")
}
