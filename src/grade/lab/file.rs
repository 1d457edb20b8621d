//! A lab file as it is written.

use std::ops::Range;

use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use toml::de::{DeTable, DeValue};
use toml::{Spanned, Table, Value};

use crate::lesson::{ContactsFile, Diagnostic, Flaw, Source};
use crate::model::words::{self, Mistake};

const FORMAT: i64 = 1;

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct LabFile {
    #[serde(rename = "format")]
    _format: Option<IgnoredAny>,
    pub title: Option<String>,
    pub summary: Option<String>,
    pub handout: Option<String>,
    #[serde(default)]
    pub hidden_visibility: Visibility,
    /// In the students' copy, what the tests that were left out are worth.
    pub hidden_points: Option<Count>,
    /// What the lessons of all tests share.
    #[serde(default)]
    pub lesson: Table,
    #[serde(default)]
    pub test: Vec<TestFile>,
}

/// A whole number from 1.
#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "Value")]
pub struct Count<const MOST: u32 = { u32::MAX }>(pub u32);

pub type Points = Count<{ u16::MAX as u32 }>;

impl<const MOST: u32> TryFrom<Value> for Count<MOST> {
    type Error = String;

    fn try_from(value: Value) -> Result<Self, String> {
        let whole = value.as_integer().and_then(|whole| u32::try_from(whole).ok());
        let count = whole.filter(|whole| (1..=MOST).contains(whole));
        count.map(Count).ok_or_else(|| format!("expected a whole number from 1 to {}", words::grouped(MOST as usize)))
    }
}

/// When Gradescope shows a test to a student, under its names.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Visibility {
    #[serde(skip_deserializing)]
    Visible,
    #[default]
    Hidden,
    AfterDueDate,
    AfterPublished,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case", expecting = "a table")]
pub struct TestFile {
    pub name: Spanned<String>,
    pub points: Option<Points>,
    #[serde(default)]
    pub hidden: bool,
    pub hint: Option<String>,
    pub hint_for: Option<Vec<Spanned<String>>>,
    pub seeds: Option<Count>,
    #[serde(default)]
    pub search: bool,
    pub random: Option<Count>,
    pub max_events: Option<Count>,
    pub max_states: Option<Count>,
    pub max_replies: Option<Count>,
    #[serde(default)]
    pub lesson: Table,
    pub messages: Option<Spanned<Value>>,
    #[serde(default)]
    pub contacts: ContactsFile,
    #[serde(default)]
    pub case: Vec<CaseFile>,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case", expecting = "a table")]
pub struct CaseFile {
    pub hint: Option<String>,
    pub hint_for: Option<Vec<Spanned<String>>>,
    #[serde(default)]
    pub lesson: Table,
    pub messages: Option<Spanned<Value>>,
    #[serde(default)]
    pub contacts: ContactsFile,
}

/// Read before the rest, so that a newer file is not blamed for its new keys.
#[derive(Deserialize)]
struct Header {
    format: Option<Spanned<i64>>,
}

impl LabFile {
    pub fn parse(source: &Source) -> Result<LabFile, Diagnostic> {
        let explain = |error: toml::de::Error| {
            let is_stray = error.message().starts_with("unknown field");
            let lead = if is_stray { "a lesson's own keys go under `lesson`; " } else { "" };
            let remedy = format!("{lead}`jeton new lab LAB DIR --teacher` writes an example");
            flaw(source, error.span().unwrap_or_default(), Mistake::new(error.message(), remedy))
        };
        let header: Header = toml::from_str(&source.text).map_err(explain)?;
        if let Some(format) = header.format.filter(|format| *format.get_ref() != FORMAT) {
            let cause = format!("this release reads labs of format {FORMAT}, not {}", format.get_ref());
            let remedy = format!("install a newer jeton, or write `format = {FORMAT}`");
            return Err(flaw(source, format.span(), Mistake::new(cause, remedy)));
        }
        toml::from_str(&source.text).map_err(explain)
    }

    /// Each case gets its own copy of the lessons above it, so a short file can stand for a great deal.
    pub fn check_size(&self, source: &Source) -> Result<(), Mistake> {
        const MOST_CASES: usize = 2_000;
        const MOST_MIB: usize = 8;
        let (shared, cases) = (self.lesson.to_string().len(), |test: &TestFile| test.case.len().max(1));
        let copied: usize = self.test.iter().map(|test| cases(test) * (shared + test.lesson.to_string().len())).sum();
        if self.test.iter().map(cases).sum::<usize>() <= MOST_CASES && copied <= MOST_MIB << 20 {
            return Ok(());
        }
        let cause =
            format!("{} is over the limit of {MOST_CASES} cases, or of {MOST_MIB} MiB of lessons in them", source.name);
        Err(Mistake::new(cause, "shorten it: `seeds` and `random` can stand for many cases"))
    }
}

pub fn flaw(source: &Source, span: Range<usize>, mistake: Mistake) -> Diagnostic {
    source.diagnose(&Flaw { span, mistake })
}

/// Where a lab has the key or value that is at `span` in a case's whole lesson. `layers` are the paths of the tables
/// that make up that lesson, the uppermost first.
pub fn origin(lab: &str, layers: &[String], lesson: &str, span: &Range<usize>) -> Option<Range<usize>> {
    let holds = |place: &Place| !span.is_empty() && place.span.start <= span.start && span.end <= place.span.end;
    let wanted = places(lesson).into_iter().filter(holds).min_by_key(|place| place.span.len())?;
    let written = places(lab);
    layers.iter().find_map(|layer| {
        let path = format!("{layer}{}", wanted.path);
        written.iter().find(|place| place.path == path && place.is_key == wanted.is_key).map(|place| place.span.clone())
    })
}

struct Place {
    /// As in `/test/0/name`.
    path: String,
    is_key: bool,
    span: Range<usize>,
}

/// Every key and value in a TOML text.
fn places(text: &str) -> Vec<Place> {
    let root = DeValue::Table(DeTable::parse_recoverable(text).0.into_inner());
    let (mut places, mut pending) = (Vec::new(), vec![(String::new(), &root)]);
    while let Some((parent, value)) = pending.pop() {
        let fields = value.as_table().into_iter().flatten();
        let fields = fields.map(|(key, value)| (key.get_ref().to_string(), Some(key.span()), value));
        let items = value.as_array().into_iter().flatten().enumerate();
        for (name, key, child) in fields.chain(items.map(|(index, item)| (index.to_string(), None, item))) {
            let path = format!("{parent}/{name}");
            places.extend(key.map(|span| Place { path: path.clone(), is_key: true, span }));
            places.push(Place { path: path.clone(), is_key: false, span: child.span() });
            pending.push((path, child.get_ref()));
        }
    }
    places
}
