//! Reads what the processes run: `algorithm`, or else `problem` and `timing`, and any `program`.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use serde_json::Value as Json;
use toml::Value;

use super::file::{Any, LessonFile, Text};
use super::source::{At, Flaw, Span};
use super::{options, values};
use crate::algorithms::{self, Built, Entry};
use crate::model::words::{self, Mistake};
use crate::model::{BadOption, Datum, OptionValue, Options, Posing, Profile, Setting, Spec, Timing, Wiring};
use crate::problems;
use crate::program::{NoProgram, Sources};

const MOST_OPTIONS: usize = 256;

/// The program that a lesson comes with. Reading the lesson neither opens nor runs it.
#[derive(Clone, Debug)]
pub struct NamedProgram {
    pub path: String,
    pub span: Span,
    /// Its files, if the lesson carries them.
    pub sources: Option<Arc<Sources>>,
}

impl NamedProgram {
    pub fn read(file: &LessonFile) -> Result<Option<NamedProgram>, Flaw> {
        let Some(name) = &file.program else {
            let orphan = |path| Flaw::new(path, "this lesson has sources, and names no program", "add `program`");
            return file.sources.keys().next().map_or(Ok(None), |path| Err(orphan(path)));
        };
        file.sources.keys().chain([name]).try_for_each(|path| Sources::check_path(path.get_ref()).at(path))?;
        if let Some(extra) = file.sources.keys().nth(Sources::MOST_FILES) {
            return Err(Flaw::new(
                extra,
                format!("a lesson carries at most {} files", Sources::MOST_FILES),
                "merge some",
            ));
        }
        let files = file.sources.iter().map(|(path, text)| (path.get_ref().clone(), text.clone().into_bytes()));
        let sources = Sources { main: name.get_ref().clone(), files: files.collect() };
        if !sources.files.is_empty() && !sources.files.contains_key(&sources.main) {
            return Err(Flaw::new(name, "this is not among the [sources]", "name one of them, or remove that table"));
        }
        let (path, sources) = (sources.main.clone(), (!sources.files.is_empty()).then(|| Arc::new(sources)));
        Ok(Some(NamedProgram { path, span: name.span(), sources }))
    }
}

pub enum Basis {
    Algorithm(&'static Entry),
    /// A program is an algorithm in its own right.
    Problem(&'static Spec, Timing),
}

impl Basis {
    /// With the key's value, at which to show what does not suit it.
    pub fn read(file: &LessonFile) -> Result<(Basis, &Text), Flaw> {
        match (&file.algorithm, &file.problem, &file.timing) {
            (Some(_), Some(problem), _) => {
                Err(Flaw::new(problem, "a lesson has an `algorithm` or a `problem`, not both", "remove one"))
            }
            (Some(_), None, Some(timing)) => {
                Err(Flaw::new(timing, "an algorithm has its own timing", "remove it: `timing` goes with `problem`"))
            }
            (Some(name), None, None) => Ok((Basis::Algorithm(algorithms::find(name.get_ref()).at(name)?), name)),
            (None, Some(name), timing) => {
                let problem = problems::find(name.get_ref()).at(name)?;
                let timing = timing.as_ref().map(|timing| values::named("timing", timing)).transpose()?;
                let id = file.program.as_ref().map_or(problem.name, |path| id_of(Path::new(path.get_ref())));
                let spec = Spec {
                    id,
                    name: id,
                    summary: "",
                    assumes: "",
                    source: "",
                    problem,
                    options: problem.options,
                    messages: &[],
                    timers: &[],
                    sandbox_size: None,
                    usual_size: problem.usual_size,
                };
                Ok((Basis::Problem(spec.intern(Vec::new()), timing.unwrap_or_default()), name))
            }
            (None, None, _) => Err(match &file.program {
                Some(program) => Flaw::new(
                    program,
                    "this lesson does not say what its program solves",
                    "add `problem = \"custom\"`, or another problem from `jeton list`",
                ),
                None => Flaw {
                    span: 0..0,
                    mistake: Mistake::new(
                        "this lesson names no algorithm",
                        "add a first line such as `algorithm = \"lamport\"`",
                    ),
                },
            }),
        }
    }

    pub fn spec(&self) -> &'static Spec {
        match self {
            Basis::Algorithm(entry) => entry.spec,
            Basis::Problem(spec, _) => spec,
        }
    }

    pub fn options(&self, table: &BTreeMap<Text, Any>, setting: &Setting) -> Result<Options, Flaw> {
        let Basis::Problem(spec, _) = self else { return options::read(table, self.spec(), setting) };
        if let Some(extra) = table.keys().nth(MOST_OPTIONS) {
            return Err(Flaw::new(extra, format!("a lesson has at most {MOST_OPTIONS} options"), "put some in a list"));
        }
        let is_declared = |(name, _): &(Text, Any)| spec.options.iter().any(|option| option.name == name.get_ref());
        let (declared, free): (BTreeMap<_, _>, BTreeMap<_, _>) = table.clone().into_iter().partition(is_declared);
        let mut options = options::read(&declared, spec, setting)?;
        let unset = [None, Some(OptionValue::Value(Datum::Nothing)), Some(OptionValue::Values(Vec::new()))];
        options.retain(|(_, value)| !unset.contains(value));
        for (name, value) in free {
            options.push((words::intern(name.get_ref()), Some(OptionValue::Free(json(value.get_ref()).at(&value)?))));
        }
        Ok(options)
    }

    pub fn build(&self, options: &Options, setting: &Setting) -> Result<Built, BadOption> {
        let (problem, timing) = match *self {
            Basis::Algorithm(entry) => return (entry.build)(options, setting),
            Basis::Problem(spec, timing) => (spec.problem, timing),
        };
        let profile = Profile { wiring: Wiring::Any, timing, unpromised: problem.unpromised, ..Profile::default() };
        Ok(Built { code: Arc::new(NoProgram), problem: (problem.pose)(&Posing { setting, options, timing })?, profile })
    }
}

/// A program's file name, without its extension.
pub fn id_of(path: &Path) -> &'static str {
    words::intern(&words::shorten(&words::clean_line(&path.file_stem().unwrap_or_default().to_string_lossy()), 64))
}

fn json(value: &Value) -> Result<Json, Mistake> {
    Ok(match value {
        Value::Boolean(flag) => (*flag).into(),
        Value::String(text) => text.as_str().into(),
        Value::Datetime(date) => date.to_string().into(),
        Value::Integer(_) | Value::Float(_) => values::input(value)?,
        Value::Array(items) => items.iter().map(json).collect::<Result<_, _>>()?,
        Value::Table(fields) => {
            fields.iter().map(|(name, value)| Ok((name.clone(), json(value)?))).collect::<Result<_, Mistake>>()?
        }
    })
}
