//! Reads a program's reply, and says what is wrong with it.

use std::sync::Arc;

use itertools::Itertools;
use serde_json::{Map, Value};

use super::message::{Message, canonical};
use super::names::{self, Names};
use crate::model::words::{self, Mistake};
use crate::model::{Datum, Id, Output, OutputForm, OutputKind, Ticks};
use crate::problems;
use crate::program::Limits;

const MOST_TICKS: Ticks = 1_000_000_000;
const MOST_REMARK_CHARS: usize = 400;
/// The `error` with which a kit says that it has run out of memory.
const OUT_OF_MEMORY: &str = "out of memory";

pub type Outcome = Result<Arc<Reply>, Arc<Fault>>;

/// Why a request has no reply.
#[derive(Clone, Debug)]
pub enum Fault {
    /// The program failed over this request.
    Failed(Mistake),
    /// The check for purity names the event that it asked about, which may be an earlier one.
    Impure(Mistake),
    /// Its slow replies have used up their time, so it was not asked.
    OutOfTime(Mistake),
}

impl From<Mistake> for Fault {
    fn from(mistake: Mistake) -> Fault {
        Fault::Failed(mistake)
    }
}

#[derive(Debug)]
pub struct Reply {
    pub state: Arc<str>,
    /// `None` keeps what was stored before.
    pub store: Option<Arc<str>>,
    pub sends: Vec<(Id, Message)>,
    /// `None` cancels the timer.
    pub timers: Vec<(&'static str, Option<Ticks>)>,
    pub outputs: Vec<Output>,
    /// Its note, and what it printed.
    pub remark: String,
    /// About how much memory it takes.
    pub bytes: usize,
}

/// What reading a reply needs besides the reply.
pub struct Reader {
    limits: Limits,
    names: Names,
}

impl Reader {
    pub fn new(limits: Limits) -> Reader {
        Reader { limits, names: Names::default() }
    }

    pub fn read(&mut self, line: &[u8], printed: &str) -> Result<Reply, Mistake> {
        let mut fields = match serde_json::from_slice(line) {
            Ok(Value::Object(fields)) => fields,
            Err(error) if line.starts_with(b"{\"") => return Err(not_json(line, &error)),
            _ => return Err(stray(line)),
        };
        if let Some(error) = given(&mut fields, "error") {
            return Err(self.reported(&error, printed));
        }
        check_keys(&fields, "reply field", &["state", "send", "timers", "output", "store", "note"])?;
        let no_state = || Mistake::new("the reply has no `state`", "every reply needs one, even if it has not changed");
        let state = fields.get_mut("state").ok_or_else(no_state)?.take();
        let remark = remark(given(&mut fields, "note"), printed);
        Ok(Reply {
            state: self.bounded(state, "the state")?,
            store: given(&mut fields, "store").map(|store| self.bounded(store, "what is stored")).transpose()?,
            sends: list(given(&mut fields, "send"), "send")?.into_iter().map(|send| self.send(send)).try_collect()?,
            timers: self.timers(object(given(&mut fields, "timers"), "timers")?)?,
            outputs: outputs(object(given(&mut fields, "output"), "output")?)?,
            bytes: 2 * line.len() + remark.len(),
            remark,
        })
    }

    fn reported(&self, error: &Value, printed: &str) -> Mistake {
        if error == OUT_OF_MEMORY {
            return self.limits.past_memory();
        }
        let remedy = match last_printed(printed) {
            Some(last) => format!("correct the program. It last printed: {last}"),
            None => "correct the program, and run it again".to_string(),
        };
        Mistake::new(words::shorten(&text(error), MOST_REMARK_CHARS), remedy)
    }

    fn bounded(&self, value: Value, what: &str) -> Result<Arc<str>, Mistake> {
        let text = canonical(value);
        if text.len() > self.limits.state_bytes { Err(self.limits.past_state(what)) } else { Ok(text) }
    }

    fn send(&mut self, send: Value) -> Result<(Id, Message), Mistake> {
        let mut fields = object(Some(send), "each item of send")?;
        check_keys(&fields, "message field", &["to", "kind", "body"])?;
        let to = id(fields.get("to").unwrap_or(&Value::Null), "a message's recipient")?;
        let kind = match fields.get("kind").unwrap_or(&Value::Null) {
            Value::String(kind) => self.name(kind, "a message's kind")?.into(),
            other => return Err(wrong("a message's kind", other, "a text, such as \"OK\"")),
        };
        let body = self.bounded(object(given(&mut fields, "body"), "a message's body")?.into(), "a message")?;
        Ok((to, Message { kind, body }))
    }

    fn timers(&mut self, timers: Map<String, Value>) -> Result<Vec<(&'static str, Option<Ticks>)>, Mistake> {
        let timer = |(name, after): (String, Value)| {
            let is_time = |ticks: &f64| ticks.fract() == 0.0 && (0.0..=MOST_TICKS as f64).contains(ticks);
            let ticks = after.as_f64().filter(is_time).map(|ticks| ticks as Ticks);
            if ticks.is_none() && !after.is_null() {
                return Err(wrong("a timer's length", &after, &format!("a whole number from 0 to {MOST_TICKS}")));
            }
            Ok((self.name(&name, "a timer's name")?, ticks))
        };
        timers.into_iter().map(timer).collect()
    }

    fn name(&mut self, name: &str, what: &str) -> Result<&'static str, Mistake> {
        if !(1..=names::MOST_CHARS).contains(&name.chars().count()) || words::clean_line(name) != name {
            return Err(wrong(what, &name.into(), &format!("a word of at most {} letters", names::MOST_CHARS)));
        }
        self.names.add(name).ok_or_else(|| {
            let cause = format!("the program has made up more than {} kinds of message and timers", Names::MOST);
            Mistake::new(cause, "use a few fixed names, and put numbers in a message's fields")
        })
    }
}

/// The last line of what a program printed.
pub fn last_printed(printed: &str) -> Option<String> {
    printed.lines().rfind(|line| !line.trim().is_empty()).map(|line| words::shorten(line, 200))
}

fn remark(note: Option<Value>, printed: &str) -> String {
    let printed = printed.lines().filter(|line| !line.trim().is_empty()).join(" | ");
    let printed = (!printed.is_empty()).then(|| format!("prints: {printed}"));
    let parts = note.as_ref().map(text).into_iter().chain(printed);
    parts.map(|part| words::clean_line(&words::shorten(&part, MOST_REMARK_CHARS))).join("; ")
}

fn outputs(fields: Map<String, Value>) -> Result<Vec<Output>, Mistake> {
    let mut outputs = Vec::new();
    for (name, value) in fields {
        match problems::outputs().find(|kind| kind.name == name) {
            Some(kind) => outputs.extend(values(kind, value)?.into_iter().map(|value| Output { kind, value })),
            None if value.is_null() => {}
            None => return Err(Mistake::unknown("output", &name, problems::outputs().map(|kind| kind.name))),
        }
    }
    Ok(outputs)
}

/// One for each time that the output is given.
fn values(kind: &OutputKind, value: Value) -> Result<Vec<Datum>, Mistake> {
    let what = format!("the output `{kind}`");
    Ok(match (kind.form, value) {
        (OutputForm::Flag, Value::Bool(true)) => vec![Datum::Flag(true)],
        (OutputForm::Flag, Value::Bool(false)) | (OutputForm::Flag | OutputForm::Values, Value::Null) => vec![],
        (OutputForm::Flag, other) => return Err(wrong(&what, &other, "true")),
        (OutputForm::Process, Value::Null) => vec![Datum::Nothing],
        (OutputForm::Process, process) => vec![Datum::Process(id(&process, &what)?)],
        (OutputForm::Value, value) => vec![datum(value, &what)?],
        (OutputForm::Values, all) => list(Some(all), &what)?.into_iter().map(|one| datum(one, &what)).try_collect()?,
    })
}

fn datum(value: Value, what: &str) -> Result<Datum, Mistake> {
    match Datum::try_from(value.clone()) {
        Ok(Datum::Text(text)) => Ok(Datum::text(&words::clean(&text))),
        Ok(datum) => Ok(datum),
        Err(_) => Err(wrong(what, &value, "a text, or a number of at most 15 digits")),
    }
}

fn id(value: &Value, what: &str) -> Result<Id, Mistake> {
    let id = value.as_u64().filter(|&id| id <= Id::MAX.into());
    id.map(|id| Id(id as u32)).ok_or_else(|| wrong(what, value, "a process's id, such as 2"))
}

/// A field that is null counts as left out.
fn given(fields: &mut Map<String, Value>, name: &str) -> Option<Value> {
    fields.get_mut(name).map(Value::take).filter(|value| !value.is_null())
}

fn list(value: Option<Value>, what: &str) -> Result<Vec<Value>, Mistake> {
    match value {
        None => Ok(Vec::new()),
        Some(Value::Array(items)) => Ok(items),
        Some(other) => Err(wrong(what, &other, "a list")),
    }
}

fn object(value: Option<Value>, what: &str) -> Result<Map<String, Value>, Mistake> {
    match value {
        None => Ok(Map::new()),
        Some(Value::Object(fields)) => Ok(fields),
        Some(other) => Err(wrong(what, &other, "a JSON object")),
    }
}

fn check_keys(fields: &Map<String, Value>, what: &str, known: &[&str]) -> Result<(), Mistake> {
    let unknown = fields.iter().find(|(name, value)| !known.contains(&name.as_str()) && !value.is_null());
    unknown.map_or(Ok(()), |(name, _)| Err(Mistake::unknown(what, name, known)))
}

fn text(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_string)
}

fn wrong(what: &str, found: &Value, wanted: &str) -> Mistake {
    Mistake::new(format!("{what} is {}", words::shorten(&found.to_string(), 60)), format!("it must be {wanted}"))
}

fn excerpt(line: &[u8]) -> String {
    words::shorten(String::from_utf8_lossy(line).trim(), 60)
}

fn not_json(line: &[u8], error: &serde_json::Error) -> Mistake {
    Mistake::new(format!("the reply `{}` is not JSON: {error}", excerpt(line)), "write one JSON object, on one line")
}

fn stray(line: &[u8]) -> Mistake {
    Mistake::new(
        format!("the program wrote `{}` on its standard output, where a reply was due", excerpt(line)),
        "write only one JSON object there for each request, and print anything else to standard error",
    )
}
