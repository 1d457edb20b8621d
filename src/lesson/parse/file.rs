//! A lesson file as it is written. Nothing here is checked beyond its keys and their types.
//! The comments on the fields are also the descriptions in the JSON Schema.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use toml::{Spanned, Value};

use super::forms;
use super::forms::FORMAT;
use super::source::Flaw;
use crate::model::words::Mistake;

pub type Text = Spanned<String>;
/// A value that may take several forms, and so is read by hand.
pub type Any = Spanned<Value>;
/// Its keys depend on the problem.
pub type WorkloadFile = BTreeMap<Text, Any>;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(title = "Jeton lesson", extend("required" = [], "anyOf" = [{ "required": ["algorithm"] }, { "required": ["problem"] }]))]
pub struct LessonFile {
    /// The version of this file format.
    #[serde(rename = "format")]
    #[schemars(schema_with = "forms::version")]
    _format: Option<IgnoredAny>,
    /// Shown at the top of the screen.
    #[schemars(schema_with = "forms::string")]
    pub title: Option<String>,
    /// One line, shown in the catalogue.
    #[schemars(schema_with = "forms::string")]
    pub summary: Option<String>,
    /// An id from `jeton list`.
    #[schemars(schema_with = "forms::algorithm")]
    pub algorithm: Option<Text>,
    /// In place of `algorithm`: what the program solves.
    #[schemars(schema_with = "forms::problem")]
    pub problem: Option<Text>,
    /// A .py file, a .java file or an executable, in the lesson's folder.
    #[schemars(schema_with = "forms::string")]
    pub program: Option<Text>,
    /// With `problem`: "rounds" for lock-step rounds.
    #[schemars(schema_with = "forms::timing")]
    pub timing: Option<Text>,
    /// In a saved run, the text of each of the program's files.
    #[serde(default)]
    #[schemars(with = "BTreeMap<String, String>")]
    pub sources: BTreeMap<Text, String>,
    /// The same seed always gives the same run.
    #[schemars(schema_with = "forms::count")]
    pub seed: Option<Any>,
    /// The process from whose seat the screen opens.
    #[schemars(schema_with = "forms::process")]
    pub seat: Option<Any>,
    /// Kinds of message that the screen and the log leave out, such as "HEARTBEAT".
    #[serde(default)]
    #[schemars(schema_with = "forms::strings")]
    pub hide: Vec<Text>,
    /// Whether vector clocks are shown. By default, only where the lesson is about clocks or causal order.
    #[schemars(schema_with = "forms::flag")]
    pub vectors: Option<bool>,
    /// What is judged. By default, all that the algorithm promises.
    #[schemars(schema_with = "forms::properties")]
    pub properties: Option<Vec<Text>>,
    /// The properties that this lesson means to break.
    #[serde(default)]
    #[schemars(schema_with = "forms::properties")]
    pub breaks: Vec<Text>,
    /// The algorithm's options. With `problem`, any.
    #[serde(default)]
    #[schemars(schema_with = "forms::table")]
    pub options: BTreeMap<Text, Any>,
    #[serde(default)]
    pub topology: TopologyFile,
    /// How each process begins, as in [process.p1].
    #[serde(default)]
    #[schemars(with = "BTreeMap<String, ProcessFile>")]
    pub process: BTreeMap<Text, ProcessFile>,
    #[serde(default)]
    pub network: NetworkFile,
    /// What happens unprompted.
    #[serde(default)]
    #[schemars(schema_with = "forms::workload")]
    pub workload: WorkloadFile,
    /// The lesson's own properties, as in [property.one-token].
    #[serde(default)]
    #[schemars(with = "BTreeMap<String, PropertyFile>")]
    pub property: IndexMap<Text, PropertyFile>,
    /// Budgets for `jeton check`.
    #[serde(default)]
    pub faults: FaultsFile,
    #[serde(default)]
    pub check: CheckFile,
    /// A goal for the student to reach after the steps.
    #[schemars(with = "ChallengeFile")]
    pub challenge: Option<Spanned<ChallengeFile>>,
    /// A second run, shown beside this one.
    #[schemars(schema_with = "forms::table")]
    pub beside: Option<BesideFile>,
    /// In the replay of a lost mark, what its test asked for.
    #[schemars(schema_with = "forms::table")]
    pub marking: Option<MarkingFile>,
    #[serde(default)]
    pub step: Vec<StepFile>,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a table")]
#[schemars(extend("required" = []))]
pub struct TopologyFile {
    /// By default, the algorithm's own.
    #[schemars(schema_with = "forms::shape")]
    pub shape: Option<Text>,
    /// A count, or ids in ring order.
    #[schemars(schema_with = "forms::roster")]
    pub processes: Option<Any>,
    /// For a tree or a custom shape. A third number is a weight.
    #[schemars(schema_with = "forms::edges")]
    pub edges: Option<Spanned<Vec<Any>>>,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a table")]
#[schemars(extend("required" = []))]
pub struct ProcessFile {
    /// Shown on screen, and accepted in actions and answers.
    #[schemars(schema_with = "forms::string")]
    pub name: Option<Text>,
    /// Its Lamport clock at the start.
    #[schemars(schema_with = "forms::count")]
    pub clock: Option<Any>,
    /// A proposal, an order or a vote.
    #[schemars(schema_with = "forms::input")]
    pub input: Option<Any>,
    /// Crashed from the start.
    #[serde(default)]
    pub down: bool,
    /// Believed dead from the start.
    #[schemars(schema_with = "forms::processes")]
    pub suspects: Option<Any>,
    /// Byzantine from the start.
    #[schemars(schema_with = "forms::strategy")]
    pub traitor: Option<Text>,
    /// Its first choices, each counted from 0.
    #[serde(default)]
    pub choose: Vec<u32>,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a table")]
#[schemars(extend("required" = []))]
pub struct NetworkFile {
    /// With "any", one message may overtake another.
    #[schemars(schema_with = "forms::order")]
    pub order: Option<Text>,
    /// Ticks, or [least, most].
    #[schemars(schema_with = "forms::interval")]
    pub delay: Option<Any>,
    #[schemars(schema_with = "forms::probability")]
    pub loss: Option<Any>,
    #[schemars(schema_with = "forms::probability")]
    pub duplication: Option<Any>,
    #[schemars(schema_with = "forms::probability")]
    pub corruption: Option<Any>,
    /// Delays of single links.
    #[serde(default)]
    pub links: Vec<LinkFile>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a table")]
#[schemars(extend("required" = ["between", "delay"]))]
pub struct LinkFile {
    #[schemars(schema_with = "forms::pair")]
    pub between: Any,
    #[schemars(schema_with = "forms::interval")]
    pub delay: Any,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case", expecting = "a table")]
#[schemars(extend("required" = []))]
pub struct FaultsFile {
    #[schemars(schema_with = "forms::count")]
    pub crashes: Option<Any>,
    #[schemars(schema_with = "forms::count")]
    pub recoveries: Option<Any>,
    #[schemars(schema_with = "forms::count")]
    pub drops: Option<Any>,
    #[schemars(schema_with = "forms::count")]
    pub duplicates: Option<Any>,
    #[schemars(schema_with = "forms::count")]
    pub omitters: Option<Any>,
    #[schemars(schema_with = "forms::count")]
    pub traitors: Option<Any>,
    #[schemars(schema_with = "forms::count")]
    pub early_timeouts: Option<Any>,
    #[schemars(schema_with = "forms::count")]
    pub tells: Option<Any>,
    #[schemars(schema_with = "forms::count")]
    pub partitions: Option<Any>,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a table")]
#[schemars(extend("required" = []))]
pub struct PropertyFile {
    /// One sentence, shown beside its verdict.
    #[schemars(schema_with = "forms::string")]
    pub means: Option<String>,
    /// A CEL expression that is true after every event.
    #[schemars(schema_with = "forms::string")]
    pub always: Option<Text>,
    /// One that is true at rest.
    #[schemars(schema_with = "forms::string")]
    pub finally: Option<Text>,
    /// One that is true at least once.
    #[schemars(schema_with = "forms::string")]
    pub sometimes: Option<Text>,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a table")]
#[schemars(extend("required" = []))]
pub struct CheckFile {
    /// With "steps", the search goes on from where the lesson's steps end.
    #[schemars(schema_with = "forms::origin")]
    pub from: Option<Text>,
    /// The search tries every way to give these inputs to the processes.
    #[schemars(schema_with = "forms::inputs")]
    pub inputs: Option<Spanned<Vec<Any>>>,
    /// Replaces the lesson's `breaks` for `jeton check`.
    #[schemars(schema_with = "forms::properties")]
    pub breaks: Option<Vec<Text>>,
    /// Whether the search leaves out the schedules that differ only in an order that cannot matter, or in which of some interchangeable processes did what.
    #[schemars(schema_with = "forms::flag")]
    pub reduce: Option<bool>,
    /// Why this lesson is not searched.
    #[schemars(schema_with = "forms::string")]
    pub skip: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a table")]
#[schemars(extend("required" = ["goal", "allow", "par"]))]
pub struct ChallengeFile {
    /// Paths into the report, and the values to bring about.
    #[serde(default)]
    #[schemars(schema_with = "forms::table")]
    pub goal: BTreeMap<Text, Any>,
    /// The actions that the student may use. Passing time is free.
    #[serde(default)]
    #[schemars(schema_with = "forms::verbs")]
    pub allow: Vec<Text>,
    /// How many actions a good attempt takes.
    #[schemars(schema_with = "forms::positive")]
    pub par: Option<Any>,
    #[schemars(schema_with = "forms::string")]
    pub hint: Option<String>,
    /// Why it worked. It is shown once the goal is met.
    #[schemars(schema_with = "forms::string")]
    pub explain: Option<String>,
    /// Actions that meet the goal at par. Never shown.
    #[schemars(schema_with = "forms::strings")]
    pub solution: Option<Spanned<Vec<Text>>>,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a table")]
#[schemars(extend("required" = []))]
pub struct StepFile {
    #[schemars(schema_with = "forms::string")]
    pub say: Option<String>,
    /// Actions, such as "request p1".
    #[serde(default, rename = "do")]
    #[schemars(schema_with = "forms::strings")]
    pub actions: Vec<Text>,
    /// Paths into the report, and their values after the actions.
    #[serde(default)]
    #[schemars(schema_with = "forms::table")]
    pub expect: BTreeMap<Text, Any>,
    /// Asked before the actions run.
    #[schemars(schema_with = "forms::string")]
    pub ask: Option<Text>,
    /// The path into the report that gives the right answer.
    #[schemars(schema_with = "forms::string")]
    pub answer: Option<Text>,
    #[serde(default)]
    #[schemars(schema_with = "forms::strings")]
    pub choices: Vec<Text>,
    /// The right choice, counted from 1.
    #[schemars(schema_with = "forms::positive")]
    pub correct: Option<Any>,
    /// Shown after a wrong answer.
    #[schemars(schema_with = "forms::string")]
    pub hint: Option<Text>,
    /// Shown with the right answer.
    #[schemars(schema_with = "forms::string")]
    pub explain: Option<Text>,
    /// What leads the screen, from this step on.
    #[schemars(schema_with = "forms::view")]
    pub view: Option<Text>,
    /// The process to look at in this step, or a list of them.
    #[schemars(schema_with = "forms::some_processes")]
    pub look: Option<Any>,
    /// What the second run does and expects in this step.
    #[schemars(schema_with = "forms::table")]
    pub beside: Option<BesideStepFile>,
}

/// Each setting that is given replaces the lesson's whole.
#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table")]
pub struct BesideFile {
    pub captions: Option<toml::Spanned<Vec<String>>>,
    pub watch: Option<Any>,
    pub algorithm: Option<Text>,
    pub seed: Option<Any>,
    pub properties: Option<Vec<Text>>,
    pub breaks: Option<Vec<Text>>,
    pub options: Option<BTreeMap<Text, Any>>,
    pub topology: Option<TopologyFile>,
    pub process: Option<BTreeMap<Text, ProcessFile>>,
    pub network: Option<NetworkFile>,
    pub workload: Option<WorkloadFile>,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table")]
pub struct BesideStepFile {
    #[serde(rename = "do")]
    pub actions: Option<Vec<Text>>,
    #[serde(default)]
    pub expect: BTreeMap<Text, Any>,
}

pub type ContactsFile = BTreeMap<Spanned<String>, Vec<u32>>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case", expecting = "a table")]
pub struct MarkingFile {
    pub max_events: u32,
    pub messages: Option<Spanned<Value>>,
    #[serde(default)]
    pub contacts: ContactsFile,
    #[serde(default)]
    pub schedule: Schedule,
}

/// Where a test's steps come from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Schedule {
    /// The test has them, and every right program can follow them.
    #[default]
    Scripted,
    /// A search found them for one program. Another need not follow them.
    Searched,
}

impl LessonFile {
    pub fn parse(text: &str) -> Result<LessonFile, Flaw> {
        let document = toml::de::DeTable::parse(text).map_err(|error| flaw(&error, syntax_mistake(&error, text)))?;
        let typed = |error: toml::de::Error| flaw(&error, shape_mistake(error.message()));
        // Read before the rest, so that a newer file is not blamed for its new keys.
        let format = document.get_ref().get("format").cloned().map(toml::de::ValueDeserializer::from);
        let format = format.map(Any::deserialize).transpose().map_err(typed)?;
        if let Some(format) = format.filter(|format| format.get_ref().as_integer() != Some(FORMAT)) {
            if !format.get_ref().is_integer() {
                return Err(Flaw::new(
                    &format,
                    "`format` is a whole number",
                    format!("write `format = {FORMAT}`, with no quotes"),
                ));
            }
            let cause = format!("this release reads format {FORMAT}, not {}", format.get_ref());
            return Err(Flaw::new(&format, cause, format!("install a newer jeton, or write `format = {FORMAT}`")));
        }
        LessonFile::deserialize(toml::de::Deserializer::from(document)).map_err(typed)
    }
}

fn flaw(error: &toml::de::Error, mistake: Mistake) -> Flaw {
    Flaw { span: error.span().unwrap_or_default(), mistake }
}

fn syntax_mistake(error: &toml::de::Error, text: &str) -> Mistake {
    let (message, place) = (error.message(), error.span().unwrap_or_default().start);
    let line = text.lines().nth(text.bytes().take(place).filter(|&byte| byte == b'\n').count()).unwrap_or_default();
    if line.split('"').step_by(2).any(|unquoted| unquoted.contains('\u{a0}')) {
        return Mistake::new("this line has a no-break space, as copied from a web page", "type its spaces again");
    }
    if line.starts_with("```") {
        return Mistake::new("this line is Markdown, not TOML", "remove the lines that start with ```");
    }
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
