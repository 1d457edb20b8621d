//! The folder of `--out`: for each student, a folder that can be handed back as it is.
//!
//! A file that cannot be written does not stop the marking. The first such failure is kept for the end.

use std::collections::HashSet;
use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use super::records::Record;
use super::{data, text};
use crate::grade::assessment::{Assessment, Digest, Mark, Secrecy};
use crate::grade::intake::item::{STAMP, file_name, has_extension, is_feedback};
use crate::grade::intake::submission::{HIDDEN_FOLDER, Submission, slug};
use crate::grade::intake::workspace::Workspace;
use crate::lesson::write::save::{self, IfExists};
use crate::model::words::{self, Mistake};
use crate::program::languages::java_files_of;

const FEEDBACK: &str = "feedback.txt";
const PROGRAM: &str = "program";
const SUMMARY: &str = "summary.txt";
const TABLE: &str = "marks.csv";
const SOURCES: &str = "_sources";

pub struct Feedback {
    folder: PathBuf,
    secrecy: Secrecy,
    task: Digest,
    /// The last marking wrote no summary.
    was_interrupted: bool,
    failure: OnceLock<Mistake>,
}

/// The part of it that is one student's.
pub struct StudentFolder<'a> {
    feedback: &'a Feedback,
    open: PathBuf,
    hidden: Option<PathBuf>,
}

impl Feedback {
    /// Whether the marking that wrote it looked for copies.
    pub fn has_sources(folder: &Path) -> bool {
        folder.join(SOURCES).exists()
    }

    /// Refuses a folder that holds anything but earlier feedback, as it would write over a student's own files.
    pub fn create(folder: &Path, secrecy: Secrecy, task: Digest) -> Result<Feedback, Mistake> {
        if !is_feedback(folder) && entries(folder).next().is_some() {
            let cause = format!("{} holds files that `jeton grade` did not write", folder.display());
            return Err(Mistake::new(cause, "give --out a new or empty folder"));
        }
        let (stamp, was_interrupted) = (folder.join(STAMP), !folder.join(SUMMARY).exists());
        let feedback = Feedback { folder: folder.to_owned(), secrecy, task, was_interrupted, failure: OnceLock::new() };
        match write(&stamp, "") {
            Err(error) if !is_full(&error) => return Err(failure(&stamp, &error)),
            outcome => _ = feedback.note(&stamp, outcome),
        }
        _ = fs::remove_file(folder.join(SUMMARY));
        _ = fs::remove_dir_all(folder.join(SOURCES));
        Ok(feedback)
    }

    /// What an interrupted marking gave the same work, by the same tests.
    pub fn resume(&self, slug: &str, work: Digest) -> Option<Assessment> {
        let record = self.was_interrupted.then(|| Record::read(&self.folder, slug))??;
        let is_same = (record.task, record.secrecy, record.assessment.work) == (self.task, self.secrecy, work);
        is_same.then_some(record.assessment)
    }

    pub fn folder_of(&self, slug: &str) -> PathBuf {
        self.folder.join(slug)
    }

    pub fn program_folder(&self, slug: &str) -> PathBuf {
        self.folder_of(slug).join(PROGRAM)
    }

    pub fn keep_source(&self, path: &[&str], text: &str) {
        let file = self.folder.join(SOURCES).join(PathBuf::from_iter(path));
        self.note(&file, make_parent(&file).and_then(|()| fs::write(&file, text)));
    }

    /// Writes the student's `feedback.txt`, whose paths start from their own folder, and then the record of the marks.
    pub fn keep_assessment(&self, assessment: &Assessment) {
        let (home, mut shown) = (self.folder_of(&assessment.slug), assessment.clone());
        shown.conceal();
        shown.move_paths(|path| path.strip_prefix(&home).unwrap_or(path).to_owned());
        self.keep(&home.join(FEEDBACK), &text::report(&[shown]));
        // Work whose feedback may be incomplete must be marked again.
        let record =
            self.failure.get().is_none().then(|| Record::new(&self.folder, self.task, self.secrecy, assessment));
        if let Some(json) = record.and_then(|record| serde_json::to_string(&record).ok()) {
            self.keep(&Record::path(&self.folder, &assessment.slug), &json);
        }
    }

    /// It starts empty of an earlier marking, which may no longer be true.
    pub fn student_folder(&self, slug: &str) -> StudentFolder<'_> {
        self.clear(slug);
        let hidden = (self.secrecy == Secrecy::Lifted).then(|| self.folder.join(HIDDEN_FOLDER).join(slug));
        StudentFolder { feedback: self, open: self.folder.join(slug), hidden }
    }

    /// Takes away the feedback of those who are not in this class, and returns how many they were.
    /// One student who is marked again is no class.
    pub fn forget_others(&self, class: &[Submission]) -> usize {
        if matches!(class, [only] if !only.is_from_class) {
            return 0;
        }
        let present: HashSet<&str> = class.iter().map(|one| one.slug.as_str()).chain([HIDDEN_FOLDER]).collect();
        let folders =
            entries(&self.folder).chain(entries(&self.folder.join(HIDDEN_FOLDER))).filter(|path| is_folder(path));
        let mut others: HashSet<String> = folders.map(|folder| file_name(&folder)).collect();
        others.retain(|slug| !present.contains(slug.as_str()));
        let marked = others.iter().filter(|slug| self.folder.join(slug).join(FEEDBACK).exists()).count();
        others.iter().for_each(|slug| self.clear(slug));
        marked
    }

    /// Writes the marks of the class and its summary. An error is the first file of all that could not be written.
    pub fn finish(&self, class: &[Assessment], appendix: &str) -> Result<(), Mistake> {
        _ = fs::remove_dir(self.folder.join(HIDDEN_FOLDER));
        let (file, mut table) = (self.folder.join(TABLE), Vec::new());
        self.note(&file, data::csv(class, &mut table).and_then(|()| save::write(&file, &table, IfExists::Replace)));
        self.keep(&self.folder.join(SUMMARY), &(text::summary(class) + appendix));
        self.failure.get().cloned().map_or(Ok(()), Err)
    }

    /// Leaves what a teacher has added.
    fn clear(&self, slug: &str) {
        _ = fs::remove_file(Record::path(&self.folder, slug));
        for folder in [self.folder.join(slug), self.folder.join(HIDDEN_FOLDER).join(slug)] {
            for path in entries(&folder) {
                match file_name(&path).as_str() {
                    PROGRAM => self.note(&path, fs::remove_dir_all(&path)),
                    name if name == FEEDBACK || is_replay(name) => self.note(&path, fs::remove_file(&path)),
                    _ => None,
                };
            }
            _ = fs::remove_dir(folder);
        }
    }

    fn keep(&self, file: &Path, text: &str) -> Option<()> {
        self.note(file, write(file, text))
    }

    fn note<T>(&self, file: &Path, outcome: io::Result<T>) -> Option<T> {
        outcome.map_err(|error| self.failure.get_or_init(|| failure(file, &error))).ok()
    }
}

fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path())
}

/// A link to one is not.
fn is_folder(path: &Path) -> bool {
    path.symlink_metadata().is_ok_and(|metadata| metadata.is_dir())
}

fn is_replay(name: &str) -> bool {
    name.starts_with("test-") && has_extension(name, &["toml"])
}

impl StudentFolder<'_> {
    pub fn keep_replay(&self, number: usize, mark: &Mark, text: impl FnOnce() -> Option<String>) -> Option<PathBuf> {
        let folder = if mark.is_hidden() { self.hidden.as_ref()? } else { &self.open };
        let file = folder.join(format!("test-{number:02}-{}.toml", slug(&mark.name).to_lowercase()));
        self.feedback.keep(&file, &text()?).map(|()| file)
    }

    /// Copies the program with those of these files that lie beside or under it, or in its Java packages. Returns where it is.
    pub fn keep_program(&self, workspace: &Workspace, program: &Path, needed: &[PathBuf]) -> Option<PathBuf> {
        let java = java_files_of(&workspace.path().join(program));
        let depth = java.and_then(|(root, files)| Some(files[0].strip_prefix(root).ok()?.iter().count()));
        let (home, copies) = (program.ancestors().nth(depth.unwrap_or(1))?, self.open.join(PROGRAM));
        // Under a name that can be printed, and so typed.
        let copy_of = |file: &Path| {
            let parts = file
                .strip_prefix(home)
                .ok()?
                .iter()
                .map(|part| words::clean(&part.to_string_lossy().replace(['\r', '\n'], " ")));
            Some(copies.join(PathBuf::from_iter(parts)))
        };
        for (file, copy) in needed.iter().filter_map(|file| Some((file, copy_of(file)?))) {
            let outcome = make_parent(&copy).and_then(|()| fs::copy(workspace.path().join(file), &copy));
            if self.feedback.note(&copy, outcome).is_none() {
                // Half a program would fail for a reason that is not the student's.
                _ = fs::remove_dir_all(&copies);
                return None;
            }
        }
        copy_of(program)
    }
}

fn make_parent(file: &Path) -> io::Result<()> {
    file.parent().map_or(Ok(()), fs::create_dir_all)
}

fn write(file: &Path, text: &str) -> io::Result<()> {
    make_parent(file).and_then(|()| save::write(file, text, IfExists::Replace))
}

fn is_full(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::StorageFull | ErrorKind::QuotaExceeded)
}

fn failure(file: &Path, error: &io::Error) -> Mistake {
    if is_full(error) {
        let cause = format!("the feedback is incomplete, as there is no room for {}", file.display());
        return Mistake::new(cause, "the marks are right; make room, and mark again to get the feedback");
    }
    save::explain_failure(file, error, "give --out a new or empty folder")
}
