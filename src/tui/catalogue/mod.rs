//! The first screen: lessons by chapter, then revision, practice, comparisons and sandboxes; or a teacher's folder.

mod draw;

use std::path::PathBuf;
use std::sync::{Arc, LazyLock};

use itertools::Itertools;
use tui_input::Input;

use super::input::{Direction, Intent, Key, KeyCode, line};
use crate::algorithms;
use crate::course::{Achievement, Progress, glossary};
use crate::lesson::library::folder::Shelved;
use crate::lesson::library::practice::Kind;
use crate::lesson::library::{catalogue, folder, practice};
use crate::lesson::{Diagnostic, Lesson};
use crate::model::Spec;

#[derive(Clone)]
pub enum Content {
    Lesson(Box<Lesson>),
    /// With what it held when last read.
    File(PathBuf, Result<Box<Lesson>, Diagnostic>),
    Practice(Kind),
    Comparison(Vec<&'static Spec>),
    Review,
    Summary,
    Glossary,
}

#[derive(Clone)]
struct Entry {
    chapter: String,
    content: Content,
}

#[derive(Clone)]
pub struct Catalogue {
    entries: Arc<[Entry]>,
    pub cursor: usize,
    /// `None` unless the user is searching.
    search: Option<Input>,
    extent: Extent,
}

#[derive(Clone, Copy, PartialEq)]
enum Extent {
    Course,
    ShortPath,
    Folder,
}

/// What a missed question is kept under. A sheet goes by its kind, so that it can come back with other numbers.
pub fn review_key(lesson: &Lesson) -> String {
    match practice::parse_id(&lesson.source.name).filter(|_| lesson.source.path.is_none()) {
        Some(Ok((kind, _))) => kind.id(""),
        _ => progress_key(lesson),
    }
}

/// A file goes by its whole path, since two teachers may give theirs the same name.
pub fn progress_key(lesson: &Lesson) -> String {
    let path = lesson.source.path.as_ref().and_then(|path| std::path::absolute(path).ok());
    path.map_or_else(|| lesson.source.name.clone(), |path| path.display().to_string())
}

/// The first numbered sheet that is not done.
pub fn next_seed(kind: Kind, progress: &Progress) -> String {
    (1u32..).map(|seed| seed.to_string()).find(|seed| progress.of(&kind.id(seed)).is_none()).unwrap_or_default()
}

impl Entry {
    fn lesson(&self) -> Option<&Lesson> {
        match &self.content {
            Content::Lesson(lesson) | Content::File(_, Ok(lesson)) => Some(lesson),
            _ => None,
        }
    }

    /// A sandbox has no end to reach.
    fn can_be_finished(&self) -> bool {
        self.lesson().is_some_and(|lesson| !lesson.steps.is_empty() || lesson.challenge.is_some())
    }

    fn achievement(&self, progress: &Progress) -> Option<Achievement> {
        progress.of(&progress_key(self.lesson()?))
    }

    fn title(&self) -> String {
        match &self.content {
            Content::Lesson(lesson) | Content::File(_, Ok(lesson)) => lesson.title.clone(),
            Content::File(path, Err(_)) => folder::name(path),
            Content::Practice(kind) => kind.about().0.to_string(),
            Content::Comparison(specs) => format!("Costs of {}", specs[0].problem),
            Content::Review => "Review what you missed".to_string(),
            Content::Summary => "Summary of the course".to_string(),
            Content::Glossary => "Glossary".to_string(),
        }
    }

    fn is_on_short_path(&self) -> bool {
        matches!(&self.content, Content::Lesson(lesson) if glossary::short_path().contains(&lesson.source.name))
    }

    fn has_words(&self, search: &str) -> bool {
        let about = self.lesson().map(|lesson| {
            let kind = if lesson.challenge.is_some() { "challenge" } else { "" };
            format!("{} {} {} {kind}", lesson.id(), lesson.summary, lesson.setup.spec.name)
        });
        let text = format!("{} {} {}", self.chapter, self.title(), about.unwrap_or_default()).to_lowercase();
        search.to_lowercase().split_whitespace().all(|word| text.contains(word))
    }
}

impl Catalogue {
    /// Read once, for all the viewers of a classroom.
    pub fn built_in() -> Catalogue {
        static BUILT_IN: LazyLock<Catalogue> = LazyLock::new(Catalogue::read_built_in);
        BUILT_IN.clone()
    }

    fn read_built_in() -> Catalogue {
        let entry = |chapter: &str, content| Entry { chapter: chapter.to_string(), content };
        let specs = || algorithms::all().map(|entry| entry.spec);
        let lessons = catalogue::lessons()
            .iter()
            .map(|(chapter, lesson)| entry(chapter, Content::Lesson(Box::new(lesson.clone()))));
        let revision = [Content::Review, Content::Summary, Content::Glossary, Content::Practice(Kind::Exam)]
            .map(|content| entry("Revision", content));
        let practice = Kind::offered().map(|kind| entry("Endless practice", Content::Practice(kind)));
        let problems = specs().map(|spec| spec.problem).unique_by(ToString::to_string);
        let rivals = problems.map(|problem| specs().filter(|spec| spec.problem == problem).collect_vec());
        let comparisons =
            rivals.filter(|specs| specs.len() > 1).map(|specs| entry("Compare", Content::Comparison(specs)));
        let sandbox = |spec| Content::Lesson(Box::new(catalogue::sandbox(spec, None).expect("sandboxes are tested")));
        let sandboxes = specs().map(|spec| entry("Sandboxes", sandbox(spec)));
        let entries = lessons.chain(revision).chain(practice).chain(comparisons).chain(sandboxes).collect();
        Catalogue { entries, cursor: 0, search: None, extent: Extent::Course }
    }

    pub fn is_built_in(&self) -> bool {
        self.extent != Extent::Folder
    }

    pub fn toggle_short_path(&mut self, progress: &Progress) {
        self.extent = if self.extent == Extent::Course { Extent::ShortPath } else { Extent::Course };
        if !self.shown().contains(&self.cursor) {
            self.cursor = self.upcoming(progress).unwrap_or(0);
        }
    }

    /// That of the chosen row.
    pub fn chapter(&self) -> &str {
        &self.entries[self.cursor].chapter
    }

    pub fn hints(&self) -> Vec<(&'static str, &'static str)> {
        match self.extent {
            Extent::Course => vec![("p", "short path"), ("r", "review"), ("s", "summary")],
            Extent::ShortPath => vec![("p", "whole course"), ("r", "review"), ("s", "summary")],
            Extent::Folder => vec![("r", "review")],
        }
    }

    /// The places of those that are listed when there is no search.
    fn listed(&self) -> impl Iterator<Item = usize> {
        self.entries.iter().positions(|entry| self.extent != Extent::ShortPath || entry.is_on_short_path())
    }

    pub fn of_folder(shelf: Vec<Shelved>) -> Catalogue {
        let entry =
            |Shelved { chapter, path, lesson }| Entry { chapter, content: Content::File(path, lesson.map(Box::new)) };
        Catalogue { entries: shelf.into_iter().map(entry).collect(), cursor: 0, search: None, extent: Extent::Folder }
    }

    /// `None` if the search finds nothing.
    pub fn chosen(&self) -> Option<&Content> {
        self.shown().contains(&self.cursor).then(|| &self.entries[self.cursor].content)
    }

    /// The chosen file has been read again.
    pub fn renew(&mut self, lesson: Lesson) {
        if let Content::File(_, known) = &mut Arc::make_mut(&mut self.entries)[self.cursor].content {
            *known = Ok(Box::new(lesson));
        }
    }

    pub fn title(&self, place: usize) -> String {
        self.entries[place].title()
    }

    fn place_of(&self, lesson: &Lesson) -> Option<usize> {
        let kind = practice::parse_id(&lesson.source.name).and_then(Result::ok).map(|(kind, _)| kind);
        self.entries.iter().position(|entry| match &entry.content {
            Content::Lesson(own) => lesson.source.path.is_none() && own.source.name == lesson.source.name,
            Content::File(path, _) => lesson.source.path.as_ref() == Some(path),
            Content::Practice(own) => kind == Some(*own),
            _ => false,
        })
    }

    pub fn point_at(&mut self, lesson: &Lesson) {
        (self.cursor, self.search) = (self.place_of(lesson).unwrap_or(self.cursor), None);
    }

    pub fn after(&self, lesson: &Lesson) -> Option<usize> {
        let own = self.place_of(lesson)?;
        self.listed().find(|&next| next > own)
    }

    /// The first lesson that is not done.
    pub fn upcoming(&self, progress: &Progress) -> Option<usize> {
        self.listed()
            .find(|&place| self.entries[place].can_be_finished() && self.entries[place].achievement(progress).is_none())
    }

    /// A search covers the whole course, and also finds what the glossary lists under that name.
    fn shown(&self) -> Vec<usize> {
        let Some(search) = self.search.as_ref().map(Input::value) else { return self.listed().collect() };
        let taught = glossary::named(search).flat_map(|entry| &entry.lessons).collect_vec();
        let teaches = |entry: &Entry| entry.lesson().is_some_and(|lesson| taught.contains(&&lesson.source.name));
        self.entries.iter().positions(|entry| entry.has_words(search) || teaches(entry)).collect()
    }

    pub fn is_searching(&self) -> bool {
        self.search.is_some()
    }

    /// Returns whether the key was for the search.
    pub fn on_search_key(&mut self, key: Key) -> bool {
        match (&mut self.search, key.code) {
            (None, KeyCode::Char('/')) if !key.is_chord() => self.search = Some(Input::default()),
            (Some(_), KeyCode::Esc) => self.search = None,
            (Some(search), _) => {
                let before = search.value().to_string();
                let is_taken = line::edit_among_keys(search, key);
                if search.value() != before {
                    self.cursor = self.shown().first().copied().unwrap_or(self.cursor);
                }
                return is_taken;
            }
            _ => return false,
        }
        true
    }

    pub fn perform(&mut self, intent: Intent) {
        let shown = self.shown();
        let openers = shown.iter().copied().dedup_by(|&a, &b| self.entries[a].chapter == self.entries[b].chapter);
        let beyond = |places: &[usize], way| match way {
            Direction::Forward => places.iter().copied().find(|&place| place > self.cursor),
            Direction::Back => places.iter().copied().rfind(|&place| place < self.cursor),
        };
        let found = match intent {
            Intent::Select(way) => beyond(&shown, way),
            Intent::Scene(way) | Intent::Step(way) | Intent::Focus(way) => beyond(&openers.collect_vec(), way),
            Intent::Extreme(Direction::Back) => shown.first().copied(),
            Intent::Extreme(Direction::Forward) => shown.last().copied(),
            _ => None,
        };
        self.cursor = found.unwrap_or(self.cursor);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_title_is_in_the_catalogue_twice() {
        let repeated = Catalogue::built_in().entries.iter().map(Entry::title).duplicates().collect_vec();
        assert!(repeated.is_empty(), "{repeated:?}");
    }
}
