//! A lab: weighted tests, each of which is a lesson and a way to judge a program in it.

mod file;
pub mod hint;
pub mod starter;

use std::path::Path;

use include_dir::{Dir, include_dir};
use itertools::Itertools;
use toml::{Spanned, Table, Value};

use super::intake::item::{SOURCE_EXTENSIONS, file_name, has_extension};
use crate::lesson::{Diagnostic, FileKind, Flaw, Lesson, Marking, Overrides, Source};
use crate::model::words::{self, Mistake};
use file::{CaseFile, Count, LabFile, TestFile};
pub use file::{OtherLanguage, Visibility, schema};
use hint::Hint;

/// Laid out as `NN-id.toml`: the numbers give the order.
static LABS: Dir = include_dir!("$CARGO_MANIFEST_DIR/labs");

const DEFAULT_EVENTS: u32 = 2_000;
const DEFAULT_STATES: u32 = 100_000;
const DEFAULT_REPLIES: u32 = 5_000;

pub struct Lab {
    pub source: Source,
    pub title: String,
    pub summary: String,
    pub handout: String,
    /// Each with the extension of its files.
    pub languages: Vec<(String, OtherLanguage)>,
    /// What the tests that were left out of this copy are worth.
    pub withheld_points: u32,
    /// There is at least one.
    pub tests: Vec<Test>,
}

pub struct Test {
    pub name: String,
    pub points: u32,
    pub visibility: Visibility,
    /// There is at least one, and all must pass.
    pub cases: Vec<Case>,
    /// How many runs each case has, with seeds that count up from its own.
    pub seeds: u32,
    pub search: Option<Search>,
}

#[derive(Clone, Copy)]
pub struct Search {
    /// With none, it tries every schedule.
    pub random_runs: Option<u32>,
    pub most_states: u32,
    pub most_replies: u32,
}

pub struct Case {
    /// It has a marking.
    pub lesson: Lesson,
    pub hint: Option<Hint>,
}

/// The id and text of each built-in lab.
fn built_in() -> impl Iterator<Item = (&'static str, &'static str)> + Clone {
    let files = LABS.files().sorted_by_key(|file| file.path());
    files.filter_map(|file| Some((file.path().file_stem()?.to_str()?.split_once('-')?.1, file.contents_utf8()?)))
}

impl Lab {
    pub fn ids() -> impl Iterator<Item = &'static str> {
        built_in().map(|(id, _)| id)
    }

    /// A built-in lab, or else a file.
    pub fn find(name: &Path) -> Result<Lab, Diagnostic> {
        let text = name.to_string_lossy();
        match words::pick("lab", &text, built_in(), |(id, _)| *id) {
            Ok((id, text)) => Lab::parse(Source::new(id, text)),
            Err(unknown) if !name.is_file() && name.extension().is_none() => Err(unknown.into()),
            Err(_) => Lab::parse(Source::read_as(FileKind::Lab, name)?),
        }
    }

    /// Whether it is a built-in lab's id, or a file with tests in it.
    pub fn is_called(name: &Path) -> bool {
        let has_tests =
            |source: Source| toml::de::DeTable::parse_recoverable(&source.text).0.get_ref().contains_key("test");
        Lab::ids().any(|id| words::same(id, &name.to_string_lossy())) || Source::read(name).is_ok_and(has_tests)
    }

    fn parse(source: Source) -> Result<Lab, Diagnostic> {
        let file = LabFile::parse(&source)?;
        file.check_size(&source)?;
        let tests: Vec<Test> = (0..file.test.len()).map(|place| Test::read(place, &file, &source)).try_collect()?;
        let Some(first) = tests.first() else {
            let cause = format!("{} has no test", source.name);
            return Err(Mistake::new(cause, "add a [[test]] with a `name` and a `lesson`").into());
        };
        if let Some(twice) = file.test.iter().duplicates_by(|test| test.name.get_ref()).next() {
            let mistake = Mistake::new("two tests have this name", "give each its own");
            return Err(file::flaw(&source, twice.name.span(), mistake));
        }
        let spec = first.cases[0].lesson.setup.spec;
        Ok(Lab {
            title: words::clean_line(file.title.as_deref().unwrap_or(spec.name)),
            summary: words::clean_line(file.summary.as_deref().unwrap_or(spec.summary)),
            handout: words::clean(file.handout.as_deref().unwrap_or_default()),
            languages: file
                .language
                .iter()
                .map(|(key, language)| read_language(key, language, &source))
                .try_collect()?,
            withheld_points: file.hidden_points.map_or(0, |Count(points)| points),
            source,
            tests,
        })
    }

    /// A lesson that shows which problem the lab is about.
    pub fn sample(&self) -> &Lesson {
        &self.tests[0].cases[0].lesson
    }

    /// Those of the source files that it marks.
    pub fn extensions(&self) -> Vec<&str> {
        SOURCE_EXTENSIONS.into_iter().chain(self.languages.iter().map(|(extension, _)| extension.as_str())).collect()
    }

    pub fn language_of(&self, file: &Path) -> Option<&OtherLanguage> {
        let found = self.languages.iter().find(|(extension, _)| has_extension(&file_name(file), &[extension]));
        found.map(|(_, language)| language)
    }

    pub fn points(&self) -> u32 {
        self.tests.iter().map(|test| test.points).sum()
    }

    /// The lab without its hidden tests or its comments. `None` if that leaves no test.
    pub fn public_text(&self) -> Option<String> {
        let mut document: Table = self.source.text.parse().ok()?;
        document.get_mut("lesson").and_then(Value::as_table_mut).into_iter().for_each(remove_program);
        let tests = document.get_mut("test")?.as_array_mut()?;
        tests.retain(|test| test.get("hidden") != Some(&true.into()));
        tests.iter_mut().filter_map(|test| test.get_mut("lesson")?.as_table_mut()).for_each(remove_program);
        if tests.is_empty() {
            return None;
        }
        let hidden = self.tests.iter().filter(|test| test.visibility != Visibility::Visible);
        let withheld = hidden.fold(self.withheld_points, |sum, test| sum.saturating_add(test.points));
        document.extend((withheld > 0).then(|| ("hidden-points".to_string(), withheld.into())));
        Some(document.to_string())
    }
}

impl Test {
    fn read(place: usize, lab: &LabFile, source: &Source) -> Result<Test, Diagnostic> {
        let file = &lab.test[place];
        let only = [CaseFile::default()];
        let cases = if file.case.is_empty() { &only } else { file.case.as_slice() };
        let random_runs = file.random.map(|Count(runs)| runs);
        let or = |count: Option<Count>, default| count.map_or(default, |Count(count)| count);
        let read = |(number, case)| {
            let layers =
                [format!("/test/{place}/case/{number}/lesson"), format!("/test/{place}/lesson"), "/lesson".into()];
            Case::read(case, file, lab, source, &layers)
        };
        Ok(Test {
            name: words::clean_line(file.name.get_ref()),
            points: file.points.map_or(1, |Count(points)| points),
            visibility: if file.hidden { lab.hidden_visibility } else { Visibility::Visible },
            cases: cases.iter().enumerate().map(read).try_collect()?,
            seeds: or(file.seeds, 1),
            search: (file.search || random_runs.is_some()).then(|| Search {
                random_runs,
                most_states: or(file.max_states, DEFAULT_STATES),
                most_replies: or(file.max_replies, DEFAULT_REPLIES),
            }),
        })
    }
}

impl Case {
    fn read(
        file: &CaseFile,
        test: &TestFile,
        lab: &LabFile,
        source: &Source,
        layers: &[String],
    ) -> Result<Case, Diagnostic> {
        let mut table = lab.lesson.clone();
        overlay(&mut table, &test.lesson);
        overlay(&mut table, &file.lesson);
        remove_program(&mut table);
        // With a path, a lesson holds a program to all that it expects.
        let whole = Source { path: Some(source.name.clone().into()), ..Source::new(&source.name, &table.to_string()) };
        let mut lesson = Lesson::read(&whole).map_err(|Flaw { span, mistake }| {
            let span = file::origin(&source.text, layers, &whole.text, &span).unwrap_or(test.name.span());
            let cause = format!("in the test `{}`, {}", test.name.get_ref(), mistake.cause);
            file::flaw(source, span, Mistake { cause, ..mistake })
        })?;
        let most_events = test.max_events.map_or(DEFAULT_EVENTS, |Count(events)| events);
        let (messages, contacts) = (file.messages.as_ref().or(test.messages.as_ref()), test.contacts.iter());
        let marking = Marking::read(most_events, messages, contacts.chain(&file.contacts), &lesson.setup.roster);
        lesson.marking = Some(marking.map_err(|flaw| source.diagnose(&flaw))?);
        lesson.apply(Overrides { max_events: Some(most_events.into()), ..Overrides::default() });
        let topics = file.hint_for.as_deref().or(test.hint_for.as_deref());
        let hint = file.hint.as_ref().or(test.hint.as_ref()).map(|text| Hint::read(text, topics, &lesson));
        Ok(Case { hint: hint.transpose().map_err(|flaw| source.diagnose(&flaw))?, lesson })
    }
}

fn read_language(
    key: &Spanned<String>,
    language: &OtherLanguage,
    source: &Source,
) -> Result<(String, OtherLanguage), Diagnostic> {
    let extension = key.get_ref().trim_start_matches('.').to_lowercase();
    let is_package = |name: &String| {
        name.starts_with(char::is_alphanumeric) && name.chars().all(|c| c.is_ascii_alphanumeric() || "+-.".contains(c))
    };
    let (cause, remedy) = if extension.is_empty() || !extension.chars().all(char::is_alphanumeric) {
        ("this is not the extension of a file", "write it as in [language.c]")
    } else if SOURCE_EXTENSIONS.contains(&extension.as_str()) {
        ("Python and Java are built in", "remove this table")
    } else if !language.packages.iter().all(is_package) {
        ("one of its `packages` is not a package's name", "write them as in [\"gcc\", \"make\"]")
    } else {
        return Ok((extension, language.clone()));
    };
    Err(file::flaw(source, key.span(), Mistake::new(cause, remedy)))
}

/// A lab that was made from a lesson may still have the teacher's solution, whose place the student's takes.
fn remove_program(lesson: &mut Table) {
    lesson.retain(|key, _| !["program", "sources"].contains(&key));
}

/// Tables merge, and any other value replaces the one beneath it.
fn overlay(beneath: &mut Table, above: &Table) {
    for (key, value) in above {
        match (beneath.get_mut(key), value) {
            (Some(Value::Table(beneath)), Value::Table(above)) => overlay(beneath, above),
            _ => _ = beneath.insert(key.clone(), value.clone()),
        }
    }
}
