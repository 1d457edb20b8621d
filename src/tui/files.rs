//! All that the screen does with the file system.

use std::io;
use std::path::{Path, PathBuf};

use itertools::Itertools;

use super::player::Player;
use crate::lesson::save::{self, IfExists};
use crate::lesson::{Diagnostic, Lesson, Overrides, Source};
use crate::model::words::{self, Mistake};

/// A lesson that will play to its end, and those of its expectations that fail.
pub fn open(path: &Path, overrides: Overrides) -> Result<(Lesson, Vec<Diagnostic>), Diagnostic> {
    let mut lesson = Lesson::parse(Source::read(path)?)?;
    lesson.apply(overrides);
    lesson.rehearse().map(|failures| (lesson, failures))
}

pub enum NotSaved {
    Exists,
    Failed(Mistake),
}

pub fn save(player: &Player, path: &Path, if_exists: IfExists) -> Result<(), NotSaved> {
    let text = save::run_text(&player.lesson, &player.timeline.plan_to_save());
    let text = text.map_err(|error| NotSaved::Failed(Mistake::new("this run would not replay", error.to_string())))?;
    save::write(path, &text, if_exists).map_err(|error| match error.kind() {
        io::ErrorKind::AlreadyExists => NotSaved::Exists,
        _ => NotSaved::Failed(save::explain_failure(path, &error, "")),
    })
}

/// A name in the present folder that no file has.
pub fn free_name(lesson: &Lesson) -> String {
    let mut names = (1..).map(|number| format!("{}-run-{number}.toml", lesson.setup.spec.id));
    names.find(|name| !Path::new(name).exists()).unwrap_or_default()
}

/// The path as a shell would read it: `~` is the home folder.
pub fn path(typed: &str) -> PathBuf {
    match (typed.strip_prefix("~/"), std::env::home_dir()) {
        (Some(rest), Some(home)) => home.join(rest),
        _ => PathBuf::from(typed),
    }
}

/// The lesson files and the folders in a folder.
pub fn names_in(folder: &str) -> Vec<String> {
    const MOST_ENTRIES: usize = 2000;
    let entries = Path::new(".").join(path(folder)).read_dir().into_iter().flatten().flatten().take(MOST_ENTRIES);
    let names = entries.filter_map(|entry| match words::clean_line(entry.file_name().to_str()?) {
        name if name.starts_with('.') => None,
        name if entry.path().is_dir() => Some(name + "/"),
        name => name.ends_with(".toml").then_some(name),
    });
    names.sorted().collect()
}
