//! Holds what someone typed against a value from the simulation.

use std::collections::BTreeSet;

use itertools::Itertools;
use serde_json::Value;

use crate::lesson::Sort;
use crate::model::words::{self, Mistake};
use crate::model::{Pid, Roster};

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

/// Without the quotes, brackets and full stop that people put round an answer.
pub fn bare(typed: &str) -> &str {
    let is_wrapping = |c: char| c.is_whitespace() || "\"'`“”‘’«»[](){}<>⟨⟩".contains(c);
    typed.trim().trim_end_matches(['.', '!']).trim_matches(is_wrapping)
}

pub fn judge(typed: &str, value: &Value, sort: Sort, roster: &Roster) -> Judgement {
    let verdict = match value {
        Value::Array(_) => is_list(bare(typed), value, sort, roster),
        _ => is_item(bare(typed), value, sort, roster),
    };
    verdict.map_or_else(Judgement::Unreadable, Judgement::from)
}

fn is_among(typed: &str, known: &[&str]) -> bool {
    known.iter().any(|word| words::same(word, typed))
}

fn unreadable(typed: &str, what: &str, remedy: &str) -> Mistake {
    Mistake::new(format!("`{}` is not {what}", words::shorten(typed, 30)), remedy)
}

fn is_item(typed: &str, value: &Value, sort: Sort, roster: &Roster) -> Result<bool, Mistake> {
    match value {
        Value::String(text) => {
            let is_synonym = |(word, others): &(&str, &[&str])| word == text && is_among(typed, others);
            Ok(words::same(bare(text), typed) || STANDINGS.iter().any(is_synonym))
        }
        _ if is_among(typed, &NOTHING) => Ok(value.is_null()),
        _ if sort != Sort::Plain => Ok(value.as_u64() == Some(process(typed, roster)?.id().0.into())),
        Value::Bool(flag) if is_among(typed, &YES) || is_among(typed, &NO) => Ok(is_among(typed, &YES) == *flag),
        Value::Bool(_) => Err(unreadable(typed, "yes or no", "type one of them")),
        Value::Number(number) => is_number(typed, number.as_f64().unwrap_or(f64::NAN))
            .ok_or_else(|| unreadable(typed, "a number", "use digits")),
        Value::Object(_) => Ok(serde_json::from_str::<Value>(&format!("{{{typed}}}")).is_ok_and(|read| read == *value)),
        _ => Ok(false),
    }
}

pub fn process(typed: &str, roster: &Roster) -> Result<Pid, Mistake> {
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
fn is_number(typed: &str, right: f64) -> Option<bool> {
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
    Some((number - right).abs() <= slack + TOLERANCE)
}

/// `12` for `twelve`, `12 messages`, `t=12` and `at 12`. What holds no number comes back as it is.
pub fn figure(typed: &str) -> String {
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

pub fn is_link(word: &str) -> bool {
    is_among(word, &LINKS)
}

fn leaves(value: &Value) -> Vec<&Value> {
    value.as_array().map_or_else(|| vec![value], |items| items.iter().flat_map(leaves).collect())
}

/// A name may hold a space and a number a comma, so the text is cut in each way that could be meant.
fn is_list(typed: &str, value: &Value, sort: Sort, roster: &Roster) -> Result<bool, Mistake> {
    let right = leaves(value);
    if right.is_empty() || is_among(typed, &NOTHING) {
        return Ok(right.is_empty() && (typed.is_empty() || is_among(typed, &NOTHING)));
    }
    let is_run_together = typed.len() == right.len() && typed.bytes().all(|byte| byte.is_ascii_digit());
    let typed = if is_run_together { typed.chars().join(" ") } else { typed.to_string() };
    let typed = typed.replace("->", ";").replace(['→', '<', '>'], ";");
    let readings = [&[';', ',', ' '][..], &[';', ','], &[';', ' ']].map(|gaps| {
        let items = typed.split(gaps).map(bare).filter(|item| !item.is_empty() && !is_link(item));
        let items = items.filter(|item| sort == Sort::Plain || !is_among(item, &FILLERS));
        is_each(&items.collect_vec(), &right, sort, roster)
    });
    let [usual, ..] = readings.clone();
    readings.into_iter().flatten().max().map_or(usual, Ok)
}

fn is_each(items: &[&str], right: &[&Value], sort: Sort, roster: &Roster) -> Result<bool, Mistake> {
    if sort == Sort::Plain {
        let verdicts: Vec<bool> =
            items.iter().zip(right).map(|(item, value)| is_item(item, value, sort, roster)).try_collect()?;
        return Ok(items.len() == right.len() && !verdicts.contains(&false));
    }
    let mut named: Vec<_> = items.iter().map(|item| roster.resolve(item)).try_collect()?;
    if sort == Sort::SetOfProcesses {
        named.sort();
    }
    Ok(named.iter().map(|process| Some(u64::from(process.id().0))).eq(right.iter().map(|id| id.as_u64())))
}
