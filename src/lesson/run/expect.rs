//! Paths into the report, and the values that a lesson expects to find there.

use serde_json::Value as Json;
use toml::Value;

use crate::engine::{Author, Report};
use crate::lesson::parse::file::{Any, Text};
use crate::lesson::parse::source::{At, Flaw, Span};
use crate::lesson::parse::values;
use crate::model::words::{self, Mistake};
use crate::model::{Id, OutputForm, Rows, Variable};
use crate::problems;

pub const STEP_THROUGH: &str = "`jeton play` with the same --program steps through the run";

const MOST_SHARED_PATH: usize = 200;

/// The report writes a process as a bare number, like any other.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sort {
    Plain,
    /// One process, or several in an order that matters.
    Processes,
    SetOfProcesses,
}

#[derive(Clone, Debug)]
pub struct Path {
    section: &'static str,
    keys: Vec<String>,
}

impl Path {
    pub fn parse(text: &str) -> Result<Path, Mistake> {
        let mut keys = text.split('.').map(words::clean_line);
        let section =
            words::pick("part of the report", &keys.next().unwrap_or_default(), Report::sections(), |name| *name)?;
        Ok(Path { section, keys: keys.collect() })
    }

    pub fn reads_history(&self) -> bool {
        Report::is_history(self.section)
    }

    pub fn is_property(&self) -> bool {
        self.section == "properties"
    }

    /// Whether it leads to a number of messages or rounds.
    pub fn is_count(&self) -> bool {
        matches!(self.section, "messages" | "rounds") || self.ends_at("sent") || self.ends_at("received")
    }

    pub fn is_vector(&self) -> bool {
        self.ends_at("vector")
    }

    /// Whether it leads to that field of a process or of an event.
    fn ends_at(&self, field: &str) -> bool {
        matches!(self.keys.as_slice(), [_, last] if words::same(last, field))
    }

    /// Whether it leads into what a process keeps.
    pub fn is_variable(&self) -> bool {
        let is_kept = |key: &String| words::same(key, "state") || words::same(key, "queue");
        self.section == "processes" && self.keys.get(1).is_some_and(is_kept)
    }

    /// What the numbers that it leads to stand for.
    pub fn sort(&self, report: Report) -> Sort {
        let is = |place: usize, name: &str| self.keys.get(place).is_some_and(|key| words::same(key, name));
        let has_output = |endings: &[&str]| {
            let is_named = |name| endings.iter().any(|ending| is(1, &format!("{name}{ending}")));
            problems::outputs().any(|kind| kind.form == OutputForm::Process && is_named(kind.name))
        };
        // A field such as `suspects` gathers the outputs of that name.
        let (names_process, lists_processes) = (has_output(&[""]), has_output(&["s", "es"]));
        match self.section {
            own if matches!(report.rows(own), Some(Rows::Grants { .. })) => Sort::Processes,
            "outputs" if is(1, "process") || names_process => Sort::Processes,
            "processes" if is(1, "queue") || names_process => Sort::Processes,
            "processes" if lists_processes => Sort::SetOfProcesses,
            "processes" if is(1, "state") => {
                let process = report.engine.setup().roster.resolve(&self.keys[0]);
                let variables = process.map(|process| report.engine.view(process).variables).unwrap_or_default();
                match variables.into_iter().find(|(name, _)| is(2, name)) {
                    Some((_, Variable::Process(_))) => Sort::Processes,
                    Some((_, Variable::Processes(_))) => Sort::SetOfProcesses,
                    _ => Sort::Plain,
                }
            }
            _ => Sort::Plain,
        }
    }

    /// The value there, or why there is none.
    pub fn follow(&self, report: Report) -> Result<Json, Mistake> {
        if let Some(value) = report.find(self.section, &self.keys) {
            return Ok(value);
        }
        let mut value = match report.section(self.section) {
            Some(section) => section,
            None if self.section == "events" && !self.keys.is_empty() => Json::Null,
            None => return Err(Mistake::new(format!("this run has no `{}`", self.section), "take this path out")),
        };
        for (depth, key) in self.keys.iter().enumerate() {
            value = match Report::child(&value, key) {
                Some(child) => child.clone(),
                None if depth == 1 && self.counts_kind_of(report, key) => 0.into(),
                None => return Err(self.unset(report, depth, &value).unwrap_or_else(|| dead_end(&value, key))),
            };
        }
        Ok(value)
    }

    /// Why `parent` lacks the key at `depth`, if that is a field which the report has only once it is set.
    fn unset(&self, report: Report, depth: usize, parent: &Json) -> Option<Mistake> {
        const LATER: &str = "look at it in a later step, or expect \"absent\"";
        let (setup, owner, key) = (report.engine.setup(), &self.keys[0], &self.keys[depth]);
        let is = |place: usize, name| words::same(&self.keys[place], name);
        let cause = match (self.section, depth) {
            ("processes", 1) if let Some(why) = report.engine.judge().absence(owner, key) => why,
            ("processes", 1) if is(1, "queue") && setup.author == Author::User => {
                let remedy = format!("name one of its variables, as in `processes.{owner}.state.queue`");
                return Some(Mistake::new("this program shows only its variables, and no `queue`", remedy));
            }
            ("processes", 2) if is(1, "state") => format!("{owner} has no variable `{key}` at this point"),
            ("messages", 1) if is(0, "by_kind") => format!("no message of the kind `{key}` has been sent"),
            ("events", 0) => format!("no event has been named `{key}` so far"),
            _ => return None,
        };
        let names = parent.as_object().into_iter().flat_map(|fields| fields.keys().map(String::as_str));
        let slip = words::closest(key, names).filter(|_| report.engine.judge().absence(owner, key).is_none());
        Some(Mistake::new(cause, slip.map_or(LATER.to_string(), |name| format!("did you mean `{name}`?"))))
    }

    /// A kind that was never sent is not in the report, though its count is plainly 0.
    fn counts_kind_of(&self, report: Report, kind: &str) -> bool {
        let is_own_program =
            report.engine.setup().author == Author::User && report.engine.setup().spec.messages.is_empty();
        let mut kinds = report.engine.setup().spec.messages.iter().map(|message| message.kind).chain(["TELL"]);
        self.section == "messages"
            && words::same(&self.keys[0], "by_kind")
            && (is_own_program || kinds.any(|known| words::same(known, kind)))
    }
}

impl std::fmt::Display for Path {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(self.section)?;
        self.keys.iter().try_for_each(|key| write!(f, ".{key}"))
    }
}

fn dead_end(parent: &Json, key: &str) -> Mistake {
    match parent {
        Json::Object(fields) if !fields.is_empty() => {
            let remedy = Mistake::unknown("field", key, fields.keys()).remedy;
            Mistake::new(format!("the report has no field `{key}` there"), remedy)
        }
        Json::Array(items) => {
            Mistake::new(format!("the list has {} so far", words::count(items.len(), "item")), "count them from 0")
        }
        _ => Mistake::new(format!("there is no `{key}` in {parent}"), "shorten the path"),
    }
}

#[derive(Clone, Debug)]
pub struct Expectation {
    pub path: Path,
    value: Value,
    span: Span,
}

impl Expectation {
    /// A table stands for a path to each of its fields, which is how TOML reads unquoted dots.
    pub fn read(path: &Text, value: &Any) -> Result<Vec<Expectation>, Flaw> {
        let mut pending = vec![(path.get_ref().clone(), value.get_ref())];
        let mut expectations = Vec::new();
        while let Some((text, leaf)) = pending.pop() {
            match leaf {
                // Each field gets a copy of the path.
                Value::Table(_) if text.len() > MOST_SHARED_PATH => {
                    let cause = format!("the path to a table is over the limit of {MOST_SHARED_PATH} bytes");
                    return Err(Flaw::new(path, cause, "use shorter names"));
                }
                Value::Table(fields) if !fields.is_empty() => {
                    pending.extend(fields.iter().rev().map(|(key, value)| (format!("{text}.{key}"), value)));
                }
                _ => expectations.push(Expectation {
                    path: Path::parse(&text).at(path)?,
                    value: leaf.clone(),
                    span: value.span(),
                }),
            }
        }
        Ok(expectations)
    }

    /// As in "progress violated". A path that has no words of its own is written out.
    pub fn in_words(&self) -> String {
        let value = words::clean_line(&self.value.to_string().replace('"', ""));
        let keys: Vec<&str> = self.path.keys.iter().map(String::as_str).collect();
        let own = problems::all().flat_map(|problem| &problem.section).find(|own| own.name == self.path.section);
        if let (Some(Rows::Grants { none, listed }), []) = (own.map(|own| own.rows), keys.as_slice()) {
            return if value == "[]" { none.to_string() } else { format!("{listed} {value}") };
        }
        match (self.path.section, keys.as_slice(), value.as_str()) {
            ("properties", [name], _) => format!("{} {value}", name.replace('-', " ")),
            ("messages", ["by_kind", kind], _) => format!("{value} {kind} sent"),
            ("processes", [process, "up"], "true") => format!("{process} up"),
            ("processes", [process, "up"], "false") => format!("{process} down"),
            ("processes", [process, .., name], "absent") if !name.starts_with(char::is_numeric) => {
                format!("{process} with no {name}")
            }
            ("processes", [process, name] | [process, "state", name], _) => format!("{process} with {name} {value}"),
            _ => format!("{} = {value}", self.path),
        }
    }

    pub fn check(&self, report: Report) -> Result<(), Flaw> {
        if is_word(&self.value, "absent") && report.find(self.path.section, &self.path.keys).is_none() {
            return Ok(());
        }
        let found = self.path.follow(report);
        let (instead, remedy) = match found {
            Ok(found) if matches(&self.value, &found) => return Ok(()),
            Ok(found) => {
                let has_program = report.engine.setup().author == Author::User;
                let remedy =
                    if has_program { STEP_THROUGH } else { "correct the lesson, or `jeton play` it to see why" };
                (format!("found {}", words::shorten(&found.to_string(), 200)), remedy.to_string())
            }
            Err(why) => (why.cause, why.remedy),
        };
        let expected = words::shorten(&self.value.to_string(), 200);
        let cause = format!("expected `{}` to be {expected}, but {instead}", self.path);
        Err(Flaw { span: self.span.clone(), mistake: Mistake::new(cause, remedy) })
    }
}

fn is_word(value: &Value, word: &str) -> bool {
    value.as_str().is_some_and(|text| words::same(text, word))
}

fn matches(expected: &Value, found: &Json) -> bool {
    const TOLERANCE: f64 = 1e-9;
    match (expected, found) {
        (_, Json::Null) => is_word(expected, "none"),
        (_, Json::String(text)) => is_word(expected, text),
        (Value::Boolean(expected), Json::Bool(found)) => expected == found,
        (Value::String(process), Json::Number(id)) => {
            Id::parse(process).is_some_and(|named| id.as_u64() == Some(named.0.into()))
        }
        (Value::Integer(expected), Json::Number(found)) if found.is_i64() => found.as_i64() == Some(*expected),
        (_, Json::Number(found)) => {
            values::real(expected).zip(found.as_f64()).is_some_and(|(a, b)| (a - b).abs() <= TOLERANCE)
        }
        (Value::Array(expected), Json::Array(found)) => {
            expected.len() == found.len()
                && expected.iter().zip(found).all(|(expected, found)| matches(expected, found))
        }
        (Value::Table(expected), Json::Object(fields)) => {
            expected.len() == fields.len()
                && expected
                    .iter()
                    .all(|(key, expected)| Report::child(found, key).is_some_and(|found| matches(expected, found)))
        }
        _ => false,
    }
}
