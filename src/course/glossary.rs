//! The field's terms and Jeton's own, under all their names. Algorithms and properties describe themselves.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use itertools::Itertools;
use serde::Deserialize;

use crate::lesson::Lesson;
use crate::lesson::library::catalogue;
use crate::model::words::{self, Mistake};
use crate::model::{Property, Spec};
use crate::{algorithms, problems};

const MOST_LESSONS_SHOWN: usize = 5;

/// `course.toml`
#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
struct CourseFile {
    short_path: Vec<String>,
    /// By algorithm.
    other_names: BTreeMap<String, Vec<String>>,
    term: Vec<Entry>,
}

static FILE: LazyLock<CourseFile> =
    LazyLock::new(|| toml::from_str(include_str!("../../course.toml")).expect("the file is tested"));

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Entry {
    /// The usual one first.
    pub names: Vec<String>,
    pub means: String,
    /// The ids of those that teach it, in the order of the course.
    pub lessons: Vec<String>,
}

/// The ids of the lessons that cover the two lectures on mutual exclusion, elections and consensus.
pub fn short_path() -> &'static [String] {
    &FILE.short_path
}

/// Those that are written out, and not drawn from an algorithm or a property.
pub fn terms() -> &'static [Entry] {
    &FILE.term
}

pub fn entries() -> &'static [Entry] {
    static ENTRIES: LazyLock<Vec<Entry>> = LazyLock::new(|| {
        let lessons = catalogue::lessons().iter().map(|(_, lesson)| lesson).collect_vec();
        let of_algorithms = algorithms::all().map(|entry| of_algorithm(entry.spec, &lessons));
        let properties =
            problems::all().flat_map(|problem| problem.properties).unique_by(|one| (one.name, one.meaning));
        let of_properties = properties.map(|property| of_property(property, &lessons));
        terms().iter().cloned().chain(of_algorithms).chain(of_properties).collect()
    });
    &ENTRIES
}

fn of_algorithm(spec: &Spec, lessons: &[&Lesson]) -> Entry {
    let others = FILE.other_names.get(spec.id).into_iter().flatten().cloned();
    Entry {
        names: [spec.name, spec.id].map(String::from).into_iter().chain(others).unique_by(|name| key(name)).collect(),
        means: format!("{}\nAssumes: {}\nSource: {}.", spec.summary, spec.assumes, spec.source),
        lessons: lessons.iter().filter(|lesson| lesson.setup.spec.id == spec.id).map(|lesson| lesson.id()).collect(),
    }
}

fn of_property(property: &Property, lessons: &[&Lesson]) -> Entry {
    let has_it = |properties: &[Property]| {
        properties.iter().any(|one| (one.name, one.meaning) == (property.name, property.meaning))
    };
    let owners = problems::all().filter(|problem| has_it(problem.properties)).map(|problem| problem.name);
    Entry {
        names: vec![property.in_words()],
        means: format!("As a property of {}: {}", words::list(owners), property.meaning),
        lessons: lessons.iter().filter(|lesson| has_it(&lesson.breaks)).map(|lesson| lesson.id()).collect(),
    }
}

/// The same whatever the letter case, the accents, the separators and a plural's s.
fn key(name: &str) -> String {
    let plain: String = words::unaccented(name).chars().filter(|c| c.is_alphanumeric()).collect();
    plain.trim_end_matches('s').to_string()
}

/// Those that have this name.
pub fn named(term: &str) -> impl Iterator<Item = &'static Entry> + use<> {
    let wanted = key(term);
    entries().iter().filter(move |entry| entry.names.iter().any(|name| key(name) == wanted))
}

/// What the glossary says of a term, in that many columns.
pub fn explain(term: &str, width: usize) -> Result<Vec<String>, Mistake> {
    let found = named(term).map(|entry| entry.lines(width)).collect_vec();
    if !found.is_empty() {
        return Ok(found.join(&String::new()));
    }
    let near = words::closest(term, entries().iter().flat_map(|entry| &entry.names).map(String::as_str));
    let remedy = near.map_or("`jeton explain` lists them all".to_string(), |name| format!("did you mean `{name}`?"));
    Err(Mistake::new(format!("the glossary has no `{}`", words::shorten(term, 60)), remedy))
}

/// The usual name of each entry, in the order of the alphabet.
pub fn index() -> Vec<&'static str> {
    entries()
        .iter()
        .map(|entry| entry.names[0].as_str())
        .unique_by(|name| key(name))
        .sorted_by_key(|name| key(name))
        .collect()
}

/// Whether the text has the name, as whole words.
pub fn mentions(text: &str, name: &str) -> bool {
    let split =
        |text: &str| text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).map(key).collect_vec();
    let wanted = split(name);
    !wanted.is_empty() && split(text).windows(wanted.len()).any(|window| window == wanted)
}

impl Entry {
    fn lines(&self, width: usize) -> Vec<String> {
        let heading = match &self.names[1..] {
            [] => self.names[0].clone(),
            others => format!("{} (also: {})", self.names[0], others.join(", ")),
        };
        let taught = (!self.lessons.is_empty())
            .then(|| format!("Lessons: {}", self.lessons.iter().take(MOST_LESSONS_SHOWN).join(", ")));
        let body = self.means.lines().chain(taught.as_deref()).flat_map(|text| words::wrap(text, "  ", "  ", width));
        words::wrap(&heading, "", "    ", width).into_iter().chain(body).collect()
    }
}
