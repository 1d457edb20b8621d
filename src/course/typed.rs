//! Holds what someone typed against a value from the simulation.

use std::collections::BTreeSet;

use itertools::Itertools;
use serde_json::Value;

use crate::lesson::Sort;
use crate::model::words::{self, Mistake};
use crate::model::{Datum, Pid, Roster};

const NOTHING: [&str; 9] = ["none", "nobody", "no one", "nothing", "null", "⊥", "no majority", "neither", "empty"];
const NOBODY: [&str; 3] = ["none", "nobody", "no one"];
const YES: [&str; 3] = ["yes", "y", "true"];
const NO: [&str; 3] = ["no", "n", "false"];
/// Other words for how a property stands.
const STANDINGS: [(&str, &[&str]); 2] =
    [("holds", &["hold", "held", "kept"]), ("violated", &["broken", "breaks", "fails"])];
const LINKS: [&str; 2] = ["and", "then"];
/// Words that people put round the name of a process.
const FILLERS: [&str; 7] = ["only", "just", "process", "alone", "enters", "does", "first"];
const NUMERALS: [&str; 13] =
    ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve"];

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Judgement {
    Right,
    Wrong,
    /// It is not the kind of thing that was asked for.
    Unreadable(Mistake),
}

impl From<bool> for Judgement {
    fn from(is_right: bool) -> Judgement {
        if is_right { Judgement::Right } else { Judgement::Wrong }
    }
}

/// What an answer was taken to mean.
#[derive(Clone)]
pub struct Reading {
    /// The same for `0`, `P0` and `Alice`. Right and wrong answers are worded alike, or it would show.
    pub wording: String,
    pub is_right: bool,
}

fn reading(wording: impl ToString, is_right: bool) -> Reading {
    Reading { wording: wording.to_string(), is_right }
}

/// Without the quotes, brackets and full stop that people put round an answer.
pub fn bare(typed: &str) -> &str {
    let is_wrapping = |c: char| c.is_whitespace() || "\"'`“”‘’«»[](){}<>⟨⟩".contains(c);
    typed.trim().trim_end_matches(['.', '!']).trim_matches(is_wrapping)
}

pub fn read(typed: &str, value: &Value, sort: Sort, roster: &Roster) -> Result<Reading, Mistake> {
    match value {
        Value::Array(_) => read_list(bare(typed), value, sort, roster),
        _ => read_item(bare(typed), value, sort, roster),
    }
}

pub fn judge(typed: &str, value: &Value, sort: Sort, roster: &Roster) -> Judgement {
    read(typed, value, sort, roster).map_or_else(Judgement::Unreadable, |reading| reading.is_right.into())
}

fn is_among(typed: &str, known: &[&str]) -> bool {
    known.iter().any(|word| words::same(word, typed))
}

fn unreadable(typed: &str, what: &str, remedy: &str) -> Mistake {
    Mistake::new(format!("`{}` is not {what}", words::shorten(typed, 30)), remedy)
}

fn read_item(typed: &str, value: &Value, sort: Sort, roster: &Roster) -> Result<Reading, Mistake> {
    Ok(match value {
        Value::String(text) => {
            let word = STANDINGS.iter().find(|(_, others)| is_among(typed, others)).map_or(typed, |(word, _)| word);
            reading(word.to_lowercase(), is_among(bare(text), &[typed, word]))
        }
        _ if is_among(typed, &NOTHING) => reading(NOTHING[0], value.is_null()),
        _ if sort != Sort::Plain => {
            let process = process(typed, roster)?;
            reading(process, value.as_u64() == Some(process.id().0.into()))
        }
        Value::Bool(flag) if is_among(typed, &YES) => reading(YES[0], *flag),
        Value::Bool(flag) if is_among(typed, &NO) => reading(NO[0], !flag),
        Value::Bool(_) => return Err(unreadable(typed, "yes or no", "type one of them")),
        Value::Number(number) => read_number(typed, number.as_f64().unwrap_or(f64::NAN))
            .ok_or_else(|| unreadable(typed, "a number", "use digits"))?,
        Value::Object(_) => {
            reading(typed, serde_json::from_str::<Value>(&format!("{{{typed}}}")).is_ok_and(|read| read == *value))
        }
        _ => reading(figure(typed).to_lowercase(), false),
    })
}

fn process(typed: &str, roster: &Roster) -> Result<Pid, Mistake> {
    let name = typed.split(' ').filter(|word| !is_among(word, &FILLERS)).join(" ");
    roster.resolve(&name).or_else(|_| roster.resolve(typed))
}

/// Whether two texts name the same processes, in any order, or both name none. A bare number is not taken for one.
pub fn name_the_same(texts: [&str; 2], roster: &Roster) -> bool {
    let named = |text: &str| -> Option<BTreeSet<Pid>> {
        let one = |name: &str| process(name, roster).ok().filter(|_| name.parse::<u64>().is_err());
        let names = text.split([',', ';', ' ']).filter(|name| !name.is_empty() && !words::same(name, "and"));
        match one(text) {
            _ if is_among(text, &NOBODY) => Some(BTreeSet::new()),
            Some(process) => Some([process].into()),
            None => names.map(one).collect::<Option<BTreeSet<Pid>>>().filter(|named| !named.is_empty()),
        }
    };
    matches!(texts.map(bare).map(named), [Some(one), Some(other)] if one == other)
}

/// Reads a [`figure`], `0.5`, `0,5` and `1/2`. A fraction may be rounded to two decimals or more.
fn read_number(typed: &str, right: f64) -> Option<Reading> {
    const TOLERANCE: f64 = 1e-9;
    let digits = figure(typed).replace(',', ".").replace('−', "-");
    let real = |text: &str| text.trim().parse().ok().filter(|number: &f64| number.is_finite());
    let number = match digits.split_once('/') {
        Some((above, below)) => real(above)? / real(below)?,
        None => real(&digits)?,
    };
    let slack = match digits.split_once('.').map_or(0, |(_, decimals)| decimals.len()) {
        decimals @ 2..=8 => 0.5 / 10f64.powi(decimals as i32),
        _ => 0.0,
    };
    Some(reading(Datum::number(number), (number - right).abs() <= slack + TOLERANCE))
}

/// `12` for `twelve`, `12 messages`, `t=12` and `at 12`. What holds no number comes back as it is.
fn figure(typed: &str) -> String {
    let is_word = |text: &str| text.trim().chars().all(char::is_alphabetic);
    let rest = typed.split_once(' ').filter(|(word, _)| words::same(word, "at")).map_or(typed, |(_, rest)| rest);
    let rest = rest.split_once(['=', ':']).filter(|(label, _)| is_word(label)).map_or(rest, |(_, rest)| rest.trim());
    let number = rest.split_once(' ').filter(|(_, unit)| is_word(unit)).map_or(rest, |(number, _)| number);
    match NUMERALS.iter().position(|numeral| words::same(numeral, number)) {
        Some(numeral) => numeral.to_string(),
        None if number.ends_with(|c: char| c.is_ascii_digit()) => number.to_string(),
        None => typed.to_string(),
    }
}

fn leaves(value: &Value) -> Vec<&Value> {
    value.as_array().map_or_else(|| vec![value], |items| items.iter().flat_map(leaves).collect())
}

/// A name may hold a space and a number a comma, so the text is cut in each way that could be meant.
fn read_list(typed: &str, value: &Value, sort: Sort, roster: &Roster) -> Result<Reading, Mistake> {
    let right = leaves(value);
    if typed.is_empty() || is_among(typed, &NOTHING) {
        return Ok(reading(NOTHING[0], right.is_empty()));
    }
    let is_run_together = typed.len() == right.len() && typed.bytes().all(|byte| byte.is_ascii_digit());
    let typed = if is_run_together { typed.chars().join(" ") } else { typed.to_string() };
    let typed = typed.replace("->", ";").replace(['→', '<', '>'], ";");
    let readings = [&[';', ',', ' '][..], &[';', ','], &[';', ' ']].map(|gaps| {
        let items = typed.split(gaps).map(bare).filter(|item| !item.is_empty() && !is_among(item, &LINKS));
        let items = items.filter(|item| sort == Sort::Plain || !is_among(item, &FILLERS));
        read_each(&items.collect_vec(), &right, sort, roster)
    });
    let [usual, ..] = readings.clone();
    readings.into_iter().flatten().min_by_key(|reading| !reading.is_right).map_or(usual, Ok)
}

fn read_each(items: &[&str], right: &[&Value], sort: Sort, roster: &Roster) -> Result<Reading, Mistake> {
    let is_complete = !items.is_empty() && items.len() == right.len();
    if sort == Sort::Plain {
        let values = right.iter().copied().chain(std::iter::repeat(&Value::Null));
        let read: Vec<Reading> =
            items.iter().zip(values).map(|(item, value)| read_item(item, value, sort, roster)).try_collect()?;
        let wording = format!("[{}]", read.iter().map(|item| &item.wording).join(","));
        return Ok(reading(wording, is_complete && read.iter().all(|item| item.is_right)));
    }
    let mut named: Vec<_> = items.iter().map(|item| roster.resolve(item)).try_collect()?;
    if sort == Sort::SetOfProcesses {
        named.sort();
    }
    let is_same = named.iter().zip(right).all(|(process, id)| id.as_u64() == Some(process.id().0.into()));
    Ok(reading(named.iter().join(", "), is_complete && is_same))
}
