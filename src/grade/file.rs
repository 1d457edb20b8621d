//! A lab file as it is written.

use std::collections::BTreeMap;
use std::num::{NonZeroU16, NonZeroU32};
use std::ops::Range;

use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use toml::{Spanned, Table, Value};

use crate::lesson::{Diagnostic, Flaw, Source};
use crate::model::words::Mistake;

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
    /// What the lessons of all tests share.
    #[serde(default)]
    pub lesson: Table,
    #[serde(default)]
    pub test: Vec<TestFile>,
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
    pub points: Option<NonZeroU16>,
    #[serde(default)]
    pub hidden: bool,
    pub hint: Option<String>,
    pub seeds: Option<NonZeroU32>,
    #[serde(default)]
    pub search: bool,
    pub random: Option<NonZeroU32>,
    pub max_events: Option<NonZeroU32>,
    pub max_states: Option<NonZeroU32>,
    pub max_replies: Option<NonZeroU32>,
    #[serde(default)]
    pub lesson: Table,
    pub messages: Option<Spanned<Value>>,
    #[serde(default)]
    pub contacts: BTreeMap<Spanned<String>, Vec<u32>>,
    #[serde(default)]
    pub case: Vec<CaseFile>,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table")]
pub struct CaseFile {
    #[serde(default)]
    pub lesson: Table,
    pub messages: Option<Spanned<Value>>,
    #[serde(default)]
    pub contacts: BTreeMap<Spanned<String>, Vec<u32>>,
}

/// Read before the rest, so that a newer file is not blamed for its new keys.
#[derive(Deserialize)]
struct Header {
    format: Option<Spanned<i64>>,
}

impl LabFile {
    pub fn parse(source: &Source) -> Result<LabFile, Diagnostic> {
        let explain = |error: toml::de::Error| {
            let remedy = "a lesson's own keys go under `lesson`; `jeton new lab LAB DIR --teacher` writes an example";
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
}

pub fn flaw(source: &Source, span: Range<usize>, mistake: Mistake) -> Diagnostic {
    source.diagnose(&Flaw { span, mistake })
}
