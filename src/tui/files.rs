//! All that the screen does with the file system. An app that is given no [`Disk`] can do none of it.

use std::io;
use std::path::{Path, PathBuf};

use itertools::Itertools;

use crate::course::{Progress, ProgressFile, data_folder};
use crate::lesson::write::save::{self, IfExists};
use crate::lesson::{Diagnostic, Lesson, Overrides, Source};
use crate::model::words::{self, Mistake};
use crate::program::{Runner, Trust};

pub struct Disk {
    /// What the command line set, for the lesson when it is read again.
    pub(super) overrides: Overrides,
    trust: Trust,
    /// The lesson whose program the user has agreed to run unconfined.
    pub(super) trusted_file: Option<PathBuf>,
    progress: Option<ProgressFile>,
    /// What the user has been told about the progress file.
    last_trouble: Option<Mistake>,
}

/// A file that is ready to be written.
#[derive(Clone, Debug)]
pub struct OutputFile {
    pub path: PathBuf,
    pub text: String,
    /// What the user may do with it.
    pub advice: &'static str,
}

pub enum NotSaved {
    Exists,
    Failed(Mistake),
}

impl Disk {
    pub fn new(overrides: Overrides, progress: Option<ProgressFile>) -> Disk {
        Disk { overrides, trust: Trust::default(), trusted_file: None, progress, last_trouble: None }
    }

    pub fn trusting(self, trust: Trust) -> Disk {
        Disk { trust, ..self }
    }

    pub fn with_overrides(self, overrides: Overrides) -> Disk {
        Disk { overrides, ..self }
    }

    pub(super) fn trust_in(&self, path: &Path) -> Trust {
        if self.trusted_file.as_deref() == Some(path) { Trust::Given } else { self.trust }
    }

    /// A lesson that will play to its end, and those of its expectations that fail.
    pub(super) fn start(
        &self,
        mut lesson: Lesson,
        overrides: Overrides,
    ) -> Result<(Lesson, Vec<Diagnostic>), Diagnostic> {
        let trust = lesson.source.path.as_deref().map_or(self.trust, |path| self.trust_in(path));
        lesson.start(overrides, trust)?;
        lesson.rehearse().map(|failures| (lesson, failures))
    }

    /// The lesson as its file now has it. A program that is still the same keeps running.
    pub(super) fn reopen(&self, path: &Path, old: &Lesson) -> Result<(Lesson, Vec<Diagnostic>), Diagnostic> {
        let lesson = Lesson::parse(Source::read(path)?)?;
        let running = old.runner().filter(|_| lesson.names_same_program(old)).cloned();
        let program = self.overrides.program.clone().or(running);
        self.start(lesson, Overrides { program, ..self.overrides.clone() })
    }

    /// The lesson with the new version of its program, if there is one.
    pub(super) fn reopen_program(&mut self, lesson: &Lesson) -> Option<Result<Lesson, Mistake>> {
        Some(lesson.runner().and_then(Runner::reopen_if_changed)?.map(|runner| {
            self.overrides.program.iter_mut().for_each(|given| *given = runner.clone());
            let mut lesson = lesson.clone();
            lesson.apply(Overrides { program: Some(runner), ..self.overrides.clone() });
            lesson
        }))
    }

    pub(super) fn write(&self, file: &OutputFile, if_exists: IfExists) -> Result<(), NotSaved> {
        save::write(&file.path, &file.text, if_exists).map_err(|error| match error.kind() {
            io::ErrorKind::AlreadyExists => NotSaved::Exists,
            _ => NotSaved::Failed(save::explain_failure(&file.path, &error, "")),
        })
    }

    /// Returns what went wrong, unless the user has just been told so.
    pub(super) fn sync(&mut self, progress: &mut Progress) -> Option<Mistake> {
        let trouble = self.progress.as_ref()?.sync(progress).err();
        let told = std::mem::replace(&mut self.last_trouble, trouble.clone());
        trouble.filter(|trouble| told.as_ref() != Some(trouble))
    }

    /// A name in the present folder that no file has.
    pub(super) fn free_name(&self, stem: &str, extension: &str) -> String {
        save::free_name(Path::new(""), stem, extension)
    }

    /// Saves with nobody to ask: in the present folder, or else in the data folder. Returns where.
    pub(super) fn rescue(&self, stem: &str, extension: &str, text: &str) -> Option<PathBuf> {
        let folders = std::env::current_dir().into_iter().chain(data_folder());
        let mut paths = folders.map(|folder| folder.join(save::free_name(&folder, stem, extension)));
        paths.find(|path| save::write(path, text, IfExists::Refuse).is_ok())
    }

    /// The lesson files and the folders in a folder.
    pub(super) fn names_in(&self, folder: &str) -> Vec<String> {
        const MOST_ENTRIES: usize = 2000;
        let entries = Path::new(".").join(path(folder)).read_dir().into_iter().flatten().flatten().take(MOST_ENTRIES);
        let names = entries.filter_map(|entry| match words::clean_line(entry.file_name().to_str()?) {
            name if name.starts_with('.') => None,
            name if entry.path().is_dir() => Some(name + "/"),
            name => name.ends_with(".toml").then_some(name),
        });
        names.sorted().collect()
    }
}

/// The path as a shell would read it: `~` is the home folder.
pub fn path(typed: &str) -> PathBuf {
    match (typed.strip_prefix("~/"), std::env::home_dir()) {
        (Some(rest), Some(home)) => home.join(rest),
        _ => PathBuf::from(typed),
    }
}
