//! A teacher's own folder of lessons. Each folder inside it is a chapter.

use std::path::{Path, PathBuf};

use itertools::Itertools;

use crate::lesson::parse::limits;
use crate::lesson::{Diagnostic, FileKind, Lesson, Source};
use crate::model::words::{self, Mistake};

pub struct Shelved {
    pub chapter: String,
    pub path: PathBuf,
    pub lesson: Result<Lesson, Diagnostic>,
}

pub fn read(folder: &Path) -> Result<Vec<Shelved>, Mistake> {
    let remedy = "give a folder with .toml files in it, or in the folders inside it";
    let inside =
        children(folder).map_err(|error| Mistake::new(format!("cannot read {}: {error}", folder.display()), remedy))?;
    let chapters = inside.iter().filter_map(|chapter| Some((chapter.clone(), children(chapter).ok()?))).collect_vec();
    let own = (folder.canonicalize().unwrap_or(folder.to_owned()), inside);
    let is_lesson =
        |path: &PathBuf| path.is_file() && path.extension().is_some_and(|end| end.eq_ignore_ascii_case("toml"));
    let files = [own].into_iter().chain(chapters).flat_map(|(chapter, files)| {
        files.into_iter().filter(is_lesson).map(move |path| (chapter_title(&chapter), path))
    });
    let mut room = FileKind::Lesson.most_memory();
    let shelved = files.map(|(chapter, path)| Shelved { chapter, lesson: open(&path, &mut room), path });
    let shelved = shelved.collect_vec();
    if shelved.is_empty() {
        return Err(Mistake::new(format!("{} holds no lesson", folder.display()), remedy));
    }
    Ok(shelved)
}

/// A folder's lessons are all kept, so together they have the memory of one file.
fn open(path: &Path, room: &mut usize) -> Result<Lesson, Diagnostic> {
    let source = Source::read(path)?;
    *room = room.checked_sub(limits::memory_to_read(&source.text)).ok_or_else(|| {
        let most = FileKind::Lesson.most_memory() >> 20;
        let cause = format!("with {}, this folder would take over {most} MiB to read, which is the limit", name(path));
        Mistake::new(cause, "open that file by itself")
    })?;
    Lesson::parse(source)
}

pub fn name(path: &Path) -> String {
    words::clean_line(&path.file_name().unwrap_or_default().to_string_lossy())
}

/// Those that are not hidden. `2-b` comes before `10-a`.
fn children(folder: &Path) -> std::io::Result<Vec<PathBuf>> {
    let paths = folder.read_dir()?.flatten().map(|entry| entry.path()).filter(|path| !name(path).starts_with('.'));
    let rank = |path: &PathBuf| {
        let name = name(path).to_lowercase();
        let (word, rest) = name.split_at(name.find(|c: char| c.is_ascii_digit()).unwrap_or(name.len()));
        let number = rest.split(|c: char| !c.is_ascii_digit()).next().and_then(|digits| digits.parse::<u64>().ok());
        (word.to_string(), number, name)
    };
    Ok(paths.sorted_by_cached_key(rank).collect())
}

/// `02-passing-a-token` reads "Passing a token".
pub(crate) fn chapter_title(folder: &Path) -> String {
    let name = name(folder).replace(['-', '_'], " ");
    let unnumbered = name.split_once(' ').filter(|(number, _)| number.parse::<u32>().is_ok());
    words::capitalised(unnumbered.map_or(name.as_str(), |(_, title)| title))
}
