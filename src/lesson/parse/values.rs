//! Readers for the values that recur in a lesson file.

use std::ops::RangeInclusive;

use strum::VariantArray;
use toml::Value;

use super::file::{Any, Text};
use super::source::{At, Flaw};
use crate::engine::{Interval, MAX_NUMBER, MAX_TICKS};
use crate::model::words::{self, Mistake};
use crate::model::{Pid, PidSet, Roster, Ticks};

pub fn expected(what: &str, found: &Value, remedy: impl AsRef<str>) -> Mistake {
    Mistake::new(format!("expected {what}, but found {}", words::shorten(&found.to_string(), 40)), remedy)
}

/// Reads a value that may be left out.
pub fn optional<T>(value: &Option<Any>, read: impl FnOnce(&Value) -> Result<T, Mistake>) -> Result<Option<T>, Flaw> {
    value.as_ref().map(|value| read(value.get_ref()).at(value)).transpose()
}

/// The variant of an enum that bears this name.
pub fn named<T: VariantArray + Copy + ToString>(what: &str, name: &Text) -> Result<T, Flaw> {
    words::pick(what, name.get_ref(), T::VARIANTS.iter().copied(), T::to_string).at(name)
}

pub fn whole(value: &Value, range: RangeInclusive<u64>) -> Result<u64, Mistake> {
    let number = value.as_integer().and_then(|number| u64::try_from(number).ok());
    let remedy = || format!("write one from {} to {}, with no quotes", range.start(), range.end());
    number.filter(|number| range.contains(number)).ok_or_else(|| expected("a whole number in range", value, remedy()))
}

pub fn count(value: &Value) -> Result<u64, Mistake> {
    whole(value, 0..=MAX_NUMBER)
}

pub fn real(value: &Value) -> Option<f64> {
    value.as_float().or(value.as_integer().map(|whole| whole as f64))
}

pub fn probability(value: &Value) -> Result<f64, Mistake> {
    let probability = real(value).filter(|number| (0.0..=1.0).contains(number));
    probability.ok_or_else(|| expected("a probability", value, "write a number from 0 to 1, such as 0.1"))
}

/// A number of ticks, or `[least, most]`.
pub fn interval(value: &Value, shortest: Ticks) -> Result<Interval, Mistake> {
    let ticks = |value| whole(value, shortest..=MAX_TICKS);
    match value.as_array().map(Vec::as_slice) {
        None => ticks(value).map(Interval::fixed),
        Some([least, most]) => match (ticks(least)?, ticks(most)?) {
            (least, most) if least <= most => Ok(Interval { least, most }),
            (most, least) => Err(Mistake::new("this range is the wrong way round", format!("write [{least}, {most}]"))),
        },
        Some(_) => Err(expected("a range of two numbers", value, "write [least, most], such as [1, 5]")),
    }
}

pub fn process(value: &Value, roster: &Roster) -> Result<Pid, Mistake> {
    match value {
        Value::Integer(id) => roster.resolve(&id.to_string()),
        Value::String(name) => roster.resolve(name),
        _ => Err(expected("a process", value, format!("write its id, such as {}", roster.first().id().0))),
    }
}

pub fn processes(value: &Value, roster: &Roster) -> Result<PidSet, Mistake> {
    let list = value.as_array().ok_or_else(|| expected("a list of processes", value, "write ids, such as [1, 2]"))?;
    list.iter().map(|value| process(value, roster)).collect()
}

pub fn pair(value: &Value, roster: &Roster) -> Result<(Pid, Pid), Mistake> {
    match value.as_array().map(Vec::as_slice) {
        Some([a, b]) => Ok((process(a, roster)?, process(b, roster)?)),
        _ => Err(expected("two processes", value, "write a pair of ids, such as [1, 2]")),
    }
}

/// What a process proposes, or is judged on.
pub fn input(value: &Value) -> Result<serde_json::Value, Mistake> {
    match value {
        Value::Integer(number) => Ok((*number).into()),
        Value::Float(number) if number.is_finite() => Ok((*number).into()),
        Value::String(text) => Ok(words::clean_line(text).into()),
        _ => Err(expected("a finite number or a text", value, "write one, such as 3 or \"yes\"")),
    }
}
