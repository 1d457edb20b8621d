//! Reads the parts of a reply, and says what is wrong with one.

use serde_json::{Map, Value};

use crate::model::Id;
use crate::model::words::{self, Mistake};

pub fn id(value: &Value, what: &str) -> Result<Id, Mistake> {
    let id = value.as_u64().filter(|&id| id <= Id::MAX.into());
    id.map(|id| Id(id as u32)).ok_or_else(|| wrong(what, value, "a process's id, such as 2"))
}

/// A field that is null counts as left out.
pub fn given(fields: &mut Map<String, Value>, name: &str) -> Option<Value> {
    fields.get_mut(name).map(Value::take).filter(|value| !value.is_null())
}

pub fn list(value: Option<Value>, what: &str) -> Result<Vec<Value>, Mistake> {
    match value {
        None => Ok(Vec::new()),
        Some(Value::Array(items)) => Ok(items),
        Some(other) => Err(wrong(what, &other, "a list")),
    }
}

pub fn object(value: Option<Value>, what: &str) -> Result<Map<String, Value>, Mistake> {
    match value {
        None => Ok(Map::new()),
        Some(Value::Object(fields)) => Ok(fields),
        Some(other) => Err(wrong(what, &other, "a JSON object")),
    }
}

pub fn check_keys(fields: &Map<String, Value>, what: &str, known: &[&str]) -> Result<(), Mistake> {
    let unknown = fields.iter().find(|(name, value)| !known.contains(&name.as_str()) && !value.is_null());
    unknown.map_or(Ok(()), |(name, _)| Err(Mistake::unknown(what, name, known)))
}

pub fn text(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_string)
}

pub fn wrong(what: &str, found: &Value, wanted: &str) -> Mistake {
    Mistake::new(format!("{what} is {}", words::shorten(&found.to_string(), 60)), format!("it must be {wanted}"))
}

/// By part of a reply, such as `send.0`, the line of the program that made it.
#[derive(Debug, Default)]
pub struct Lines(pub Map<String, Value>);

impl Lines {
    /// Gives a mistake in that part its line.
    pub fn locate<T>(&self, part: std::fmt::Arguments, outcome: Result<T, Mistake>) -> Result<T, Mistake> {
        outcome.map_err(|mistake| match self.0.get(&part.to_string()).and_then(Value::as_str) {
            Some(line) => Mistake::new(format!("{}: {}", words::shorten(line, 100), mistake.cause), mistake.remedy),
            None => mistake,
        })
    }
}
