//! A lesson file as it is written. Nothing here is checked beyond its keys and their types.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde::de::IgnoredAny;
use toml::{Spanned, Value};

use super::beside::{BesideFile, BesideStepFile};
use super::source::Flaw;
use crate::model::words::Mistake;

/// The newest format that this release reads, and the one that it writes.
pub const FORMAT: i64 = 1;

pub type Text = Spanned<String>;
/// A value that may take several forms, and so is read by hand.
pub type Any = Spanned<Value>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LessonFile {
    #[serde(rename = "format")]
    _format: Option<IgnoredAny>,
    pub title: Option<String>,
    pub summary: Option<String>,
    pub algorithm: Option<Text>,
    pub seed: Option<Any>,
    pub seat: Option<Any>,
    pub properties: Option<Vec<Text>>,
    #[serde(default)]
    pub breaks: Vec<Text>,
    #[serde(default)]
    pub options: BTreeMap<Text, Any>,
    #[serde(default)]
    pub topology: TopologyFile,
    #[serde(default)]
    pub process: BTreeMap<Text, ProcessFile>,
    #[serde(default)]
    pub network: NetworkFile,
    #[serde(default)]
    pub workload: WorkloadFile,
    #[serde(default)]
    pub faults: FaultsFile,
    #[serde(default)]
    pub check: CheckFile,
    pub challenge: Option<Spanned<ChallengeFile>>,
    pub beside: Option<BesideFile>,
    #[serde(default)]
    pub step: Vec<StepFile>,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table")]
pub struct TopologyFile {
    pub shape: Option<Text>,
    pub processes: Option<Any>,
    pub edges: Option<Spanned<Vec<Any>>>,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table")]
pub struct ProcessFile {
    pub name: Option<Text>,
    pub clock: Option<Any>,
    pub input: Option<Any>,
    #[serde(default)]
    pub down: bool,
    pub suspects: Option<Any>,
    pub traitor: Option<Text>,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table")]
pub struct NetworkFile {
    pub order: Option<Text>,
    pub delay: Option<Any>,
    pub loss: Option<Any>,
    pub duplication: Option<Any>,
    pub corruption: Option<Any>,
    #[serde(default)]
    pub links: Vec<LinkFile>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table")]
pub struct LinkFile {
    pub between: Any,
    pub delay: Any,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table")]
pub struct WorkloadFile {
    pub requests: Option<Any>,
    pub requesters: Option<Any>,
    pub hold: Option<Any>,
    pub think: Option<Any>,
    pub initiators: Option<Any>,
    pub broadcasts: Option<Any>,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case", expecting = "a table")]
pub struct FaultsFile {
    pub crashes: Option<Any>,
    pub recoveries: Option<Any>,
    pub drops: Option<Any>,
    pub duplicates: Option<Any>,
    pub omitters: Option<Any>,
    pub traitors: Option<Any>,
    pub early_timeouts: Option<Any>,
    pub tells: Option<Any>,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table")]
pub struct CheckFile {
    pub breaks: Option<Vec<Text>>,
    pub skip: Option<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table")]
pub struct ChallengeFile {
    #[serde(default)]
    pub goal: BTreeMap<Text, Any>,
    #[serde(default)]
    pub allow: Vec<Text>,
    pub par: Option<Any>,
    pub hint: Option<String>,
    pub solution: Option<Spanned<Vec<Text>>>,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table")]
pub struct StepFile {
    pub say: Option<String>,
    #[serde(default, rename = "do")]
    pub actions: Vec<Text>,
    #[serde(default)]
    pub expect: BTreeMap<Text, Any>,
    pub ask: Option<Text>,
    pub answer: Option<Text>,
    #[serde(default)]
    pub choices: Vec<Text>,
    pub correct: Option<Any>,
    pub hint: Option<Text>,
    pub explain: Option<Text>,
    pub beside: Option<BesideStepFile>,
}

/// Read before the rest, so that a newer file is not blamed for its new keys.
#[derive(Deserialize)]
struct Header {
    format: Option<Any>,
}

impl LessonFile {
    pub fn parse(text: &str) -> Result<LessonFile, Flaw> {
        let document = toml::de::DeTable::parse(text).map_err(|error| flaw(&error, syntax_mistake(error.message())))?;
        let typed = |error: toml::de::Error| flaw(&error, shape_mistake(error.message()));
        let header = Header::deserialize(toml::de::Deserializer::from(document.clone())).map_err(typed)?;
        if let Some(format) = header.format.filter(|format| format.get_ref().as_integer() != Some(FORMAT)) {
            let cause = format!("this release reads format {FORMAT}, not {}", format.get_ref());
            return Err(Flaw::new(&format, cause, format!("install a newer jeton, or write `format = {FORMAT}`")));
        }
        LessonFile::deserialize(toml::de::Deserializer::from(document)).map_err(typed)
    }
}

fn flaw(error: &toml::de::Error, mistake: Mistake) -> Flaw {
    Flaw { span: error.span().unwrap_or_default(), mistake }
}

fn syntax_mistake(message: &str) -> Mistake {
    let remedy = if message.contains("duplicate") {
        "keep one of them; each step starts with its own [[step]] line"
    } else {
        "write TOML: `key = \"text in straight quotes\"`, `key = 3` or `key = [1, 2]`"
    };
    Mistake::new(message, remedy)
}

/// serde words its complaints as "unknown field `x`, expected one of `a`, `b`" and
/// "invalid type: string "x", expected a sequence".
fn shape_mistake(message: &str) -> Mistake {
    if let Some((key, known)) = message.strip_prefix("unknown field `").and_then(|rest| rest.rsplit_once("`, expected"))
    {
        return Mistake::unknown("key", key, known.split('`').skip(1).step_by(2));
    }
    let remedy = match message.rsplit_once("expected ").map(|(_, wanted)| wanted) {
        Some("a sequence") => "write a list, as in [\"a\", \"b\"]; a step starts with [[step]], in double brackets",
        Some("a string") => "put it in quotes",
        Some("a boolean") => "write true or false, with no quotes",
        Some("a table" | "a map") => "write a table, as in { key = value }",
        _ => "see the file that `jeton new lesson` writes for an example",
    };
    Mistake::new(message.replace("a sequence", "a list"), remedy)
}
