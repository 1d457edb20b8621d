//! A lab file as it is written.

use std::collections::BTreeMap;
use std::ops::Range;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use toml::de::{DeTable, DeValue};
use toml::{Spanned, Table, Value};

use crate::lesson::write::schema;
use crate::lesson::{ContactsFile, Diagnostic, Flaw, Source};
use crate::model::words::{self, Mistake};

const FORMAT: i64 = 1;

/// A lab for Jeton.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct LabFile {
    #[serde(rename = "format")]
    #[schemars(with = "Option<u32>", extend("const" = FORMAT))]
    _format: Option<IgnoredAny>,
    pub title: Option<String>,
    pub summary: Option<String>,
    /// The task, as students read it.
    pub handout: Option<String>,
    /// When Gradescope shows the hidden tests.
    #[serde(default)]
    pub hidden_visibility: Visibility,
    /// In the students' copy, what the tests that were left out are worth.
    pub hidden_points: Option<Count>,
    /// Languages besides Python and Java, each under the extension of its files.
    #[serde(default)]
    #[schemars(with = "BTreeMap<String, OtherLanguage>")]
    pub language: BTreeMap<Spanned<String>, OtherLanguage>,
    /// What the lessons of all tests share.
    #[serde(default)]
    #[schemars(schema_with = "lesson")]
    pub lesson: Table,
    #[serde(default)]
    pub test: Vec<TestFile>,
}

#[derive(Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a table")]
pub struct OtherLanguage {
    /// A shell command that is run once, in the program's folder. `$PROGRAM` is its file.
    pub build: Option<String>,
    /// A shell command that starts the program.
    pub run: String,
    /// The Ubuntu packages that Gradescope is to install for it.
    #[serde(default)]
    pub packages: Vec<String>,
}

fn lesson(_: &mut SchemaGenerator) -> Schema {
    json_schema!({ "$ref": "#/definitions/lesson" })
}

fn messages(_: &mut SchemaGenerator) -> Schema {
    json_schema!({ "type": ["integer", "array"], "items": { "type": "integer" }, "minItems": 2, "maxItems": 2 })
}

/// A whole number from 1.
#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "Value")]
pub struct Count<const MOST: u32 = { u32::MAX }>(pub u32);

pub type Points = Count<{ u16::MAX as u32 }>;

impl<const MOST: u32> JsonSchema for Count<MOST> {
    fn schema_name() -> std::borrow::Cow<'static, str> {
        format!("CountTo{MOST}").into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "type": "integer", "minimum": 1, "maximum": MOST })
    }
}

impl<const MOST: u32> TryFrom<Value> for Count<MOST> {
    type Error = String;

    fn try_from(value: Value) -> Result<Self, String> {
        let whole = value.as_integer().and_then(|whole| u32::try_from(whole).ok());
        let count = whole.filter(|whole| (1..=MOST).contains(whole));
        count.map(Count).ok_or_else(|| format!("expected a whole number from 1 to {}", words::grouped(MOST as usize)))
    }
}

/// When Gradescope shows a test to a student, under its names.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Visibility {
    #[serde(skip_deserializing)]
    Visible,
    #[default]
    Hidden,
    AfterDueDate,
    AfterPublished,
}

impl Visibility {
    pub fn visible() -> Visibility {
        Visibility::Visible
    }

    pub fn is_visible(&self) -> bool {
        *self == Visibility::Visible
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case", expecting = "a table")]
pub struct TestFile {
    #[schemars(with = "String")]
    pub name: Spanned<String>,
    pub points: Option<Points>,
    /// Students see only its name and its score.
    #[serde(default)]
    pub hidden: bool,
    /// How many times each case is played.
    pub seeds: Option<Count>,
    /// Whether every schedule is tried too.
    #[serde(default)]
    pub search: bool,
    /// How many random schedules are tried too.
    pub random: Option<Count>,
    pub max_events: Option<Count>,
    pub max_states: Option<Count>,
    pub max_replies: Option<Count>,
    /// Follows the reason for a lost mark.
    pub hint: Option<String>,
    /// The causes that the hint fits.
    #[schemars(with = "Option<Vec<String>>")]
    pub hint_for: Option<Vec<Spanned<String>>>,
    /// Merged over the lesson above it.
    #[serde(default)]
    #[schemars(schema_with = "lesson")]
    pub lesson: Table,
    /// How many the run sends, or [least, most].
    #[serde(default)]
    #[schemars(schema_with = "messages")]
    pub messages: Option<Spanned<Value>>,
    /// Whom each process sends to.
    #[serde(default)]
    #[schemars(with = "BTreeMap<String, Vec<u32>>")]
    pub contacts: ContactsFile,
    /// Variants, all of which must pass.
    #[serde(default)]
    pub case: Vec<CaseFile>,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case", expecting = "a table")]
pub struct CaseFile {
    /// Follows the reason for a lost mark.
    pub hint: Option<String>,
    /// The causes that the hint fits.
    #[schemars(with = "Option<Vec<String>>")]
    pub hint_for: Option<Vec<Spanned<String>>>,
    /// Merged over the lesson above it.
    #[serde(default)]
    #[schemars(schema_with = "lesson")]
    pub lesson: Table,
    /// How many the run sends, or [least, most].
    #[serde(default)]
    #[schemars(schema_with = "messages")]
    pub messages: Option<Spanned<Value>>,
    /// Whom each process sends to.
    #[serde(default)]
    #[schemars(with = "BTreeMap<String, Vec<u32>>")]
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

/// The JSON Schema of lab files.
pub fn schema() -> String {
    let mut schema = schema::of::<LabFile>();
    let mut lesson = schema::of_lessons();
    // Each layer of a lab has only part of a lesson.
    ["$schema", "required"].iter().for_each(|key| _ = lesson.remove(*key));
    schema.insert("definitions".into(), serde_json::json!({ "lesson": lesson }));
    schema::text(&schema)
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
