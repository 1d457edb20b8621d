//! The built-in lessons, and finding the lesson that a user means.

use std::path::Path;
use std::sync::LazyLock;

use include_dir::{Dir, include_dir};
use itertools::Itertools;

use super::{folder, practice};
use crate::algorithms;
use crate::lesson::{Diagnostic, Lesson, Source};
use crate::model::Spec;
use crate::model::words::{self, Mistake};

/// Laid out as `NN-chapter/NN-id.toml`: the numbers give the order, and no more.
static LESSONS: Dir = include_dir!("$CARGO_MANIFEST_DIR/lessons");

pub struct Listing {
    pub id: &'static str,
    pub chapter: String,
    text: &'static str,
}

impl Listing {
    pub fn open(&self) -> Result<Lesson, Diagnostic> {
        Lesson::parse(Source::new(self.id, self.text))
    }
}

/// In the order of the course.
pub fn listings() -> Vec<Listing> {
    let files = LESSONS.dirs().flat_map(Dir::files).sorted_by_key(|file| file.path());
    let lessons = files.filter(|file| file.path().extension().is_some_and(|extension| extension == "toml"));
    let listing = |file: &'static include_dir::File| {
        let chapter = folder::chapter_title(file.path().parent()?);
        Some(Listing { id: unnumbered(file.path())?, chapter, text: file.contents_utf8()? })
    };
    lessons.filter_map(listing).collect()
}

/// Each with its chapter, read once.
pub fn lessons() -> &'static [(String, Lesson)] {
    static LESSONS: LazyLock<Vec<(String, Lesson)>> = LazyLock::new(|| {
        let opened = |listing: Listing| (listing.chapter.clone(), listing.open().expect("built-in lessons are tested"));
        listings().into_iter().map(opened).collect()
    });
    &LESSONS
}

fn unnumbered(path: &Path) -> Option<&str> {
    path.file_stem()?.to_str()?.split_once('-').map(|(_, name)| name)
}

/// An algorithm with no script, to play with.
pub fn sandbox(spec: &Spec, processes: Option<u16>) -> Result<Lesson, Diagnostic> {
    let topology =
        processes.or(spec.sandbox_size).map(|count| format!("[topology]\nprocesses = {count}\n")).unwrap_or_default();
    let text = format!("title = \"{}: sandbox\"\nalgorithm = \"{}\"\n{topology}", spec.name, spec.id);
    Lesson::parse(Source::new(spec.id, &text))
}

/// A file if there is one by that name; otherwise a built-in lesson, a practice sheet, or an algorithm's sandbox.
pub fn find(name: &Path, processes: Option<u16>) -> Result<Lesson, Diagnostic> {
    let (text, listings) = (name.to_string_lossy(), listings());
    let is_path = name.is_file() || name.extension().is_some() || text.contains(std::path::is_separator);
    if let (false, Ok(entry)) = (is_path, algorithms::find(&text)) {
        return sandbox(entry.spec, processes);
    }
    let lesson = match listings.iter().find(|listing| words::same(listing.id, &text)) {
        _ if let Some((kind, seed)) = practice::parse_id(&text).filter(|_| !name.is_file()).transpose()? => {
            kind.sheet(seed.unwrap_or(practice::FIRST_SEED))?
        }
        _ if is_path => Lesson::parse(Source::read(name)?)?,
        Some(listing) => listing.open()?,
        None => return Err(unknown(&text, &listings).into()),
    };
    match processes {
        None => Ok(lesson),
        Some(_) if lesson.takes_program() => {
            Err(Mistake::new("--processes is for an algorithm's sandbox", "set `processes` under [topology]").into())
        }
        Some(_) => {
            let remedy = format!("a lesson fixes its own processes: try `{}` in its place", lesson.setup.spec.id);
            Err(Mistake::new("--processes is for an algorithm's sandbox", remedy).into())
        }
    }
}

fn unknown(name: &str, listings: &[Listing]) -> Mistake {
    let ids = algorithms::all().map(|entry| entry.spec.id).chain(listings.iter().map(|listing| listing.id));
    let guess = words::closest(name, ids).map(|id| format!("did you mean `{id}`? ")).unwrap_or_default();
    Mistake::new(
        format!("there is no lesson, algorithm or file called `{name}`"),
        format!("{guess}`jeton list` shows them all"),
    )
}
