//! Holds what someone typed against a value from the simulation.

use std::collections::BTreeSet;

use itertools::Itertools;
use serde_json::Value;

use super::vocabulary::{self, NOBODY, Standing, is_among, is_nothing, yes_or_no};
use crate::model::words::{self, Mistake};
use crate::model::{Datum, Pid, Roster, arithmetic};

const NONE: &str = "none";
const OPENING: [char; 6] = ['(', '[', '{', '“', '«', '"'];
const CLOSING: [char; 6] = [')', ']', '}', '”', '»', '"'];
const LINKS: [&str; 2] = ["and", "then"];
/// Words that people put round the name of a process.
const FILLERS: [&str; 7] = ["only", "just", "process", "alone", "enters", "does", "first"];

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

/// The kind of thing that a question asks for, where the right value alone does not tell.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Wanted {
    /// One process, or several in an order that matters.
    Processes,
    SetOfProcesses,
    /// With what `yes` would mean.
    Standing(Option<Standing>),
    Count,
    Vector,
    /// With the texts that are proposed, decided or delivered in the run.
    Value(Vec<String>),
}

impl Wanted {
    fn is_processes(&self) -> bool {
        matches!(self, Wanted::Processes | Wanted::SetOfProcesses)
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

/// Without the quotes, brackets and full stop that people put round an answer. `3(n-1)` keeps its last bracket,
/// whose partner is inside.
pub fn bare(typed: &str) -> &str {
    let is_wrapping = |c: char| c.is_whitespace() || "\"'`“”‘’«»[](){}<>⟨⟩".contains(c);
    let typed = typed.trim().trim_end_matches(['.', '!']);
    let end = typed.trim_end_matches(is_wrapping).len();
    let start = end - typed[..end].trim_start_matches(is_wrapping).len();
    let (unopened, unclosed) = unpaired(&typed[start..end]);
    let opening = typed[..start].rmatch_indices(OPENING).take(unopened).last();
    let closing = typed[end..].match_indices(CLOSING).take(unclosed).last();
    &typed[opening.map_or(start, |(place, _)| place)..closing.map_or(end, |(place, mark)| end + place + mark.len())]
}

/// How many brackets and quotes close without having opened, and how many open and never close.
fn unpaired(text: &str) -> (usize, usize) {
    let (mut unopened, mut unclosed) = (0, 0);
    for (before, mark) in text.chars().tuple_windows() {
        let ends_quote = mark == '"' && before.is_alphanumeric();
        if OPENING.contains(&mark) && !ends_quote {
            unclosed += 1;
        } else if CLOSING.contains(&mark) && unclosed > 0 {
            unclosed -= 1;
        } else if CLOSING.contains(&mark) {
            unopened += 1;
        }
    }
    (unopened, unclosed)
}

pub fn read(typed: &str, value: &Value, wanted: &Wanted, roster: &Roster) -> Result<Reading, Mistake> {
    match value {
        Value::Array(_) => read_list(bare(typed), value, wanted, roster),
        _ => read_item(bare(typed), value, wanted, roster),
    }
}

pub fn judge(typed: &str, value: &Value, wanted: &Wanted, roster: &Roster) -> Judgement {
    read(typed, value, wanted, roster).map_or_else(Judgement::Unreadable, |reading| reading.is_right.into())
}

fn unreadable(typed: &str, what: &str, remedy: &str) -> Mistake {
    Mistake::new(format!("`{}` is not {what}", words::shorten(typed, 30)), remedy)
}

fn read_item(typed: &str, value: &Value, wanted: &Wanted, roster: &Roster) -> Result<Reading, Mistake> {
    let texts = if let Wanted::Value(texts) = wanted { texts.as_slice() } else { &[] };
    match (wanted, value) {
        (&Wanted::Standing(asked), Value::String(right)) => read_standing(typed, asked, right.parse().ok())
            .ok_or_else(|| unreadable(typed, "how a property stands (holds, violated or pending)", "type one of them")),
        (_, Value::String(right)) => read_text(typed, right, texts, roster),
        (_, Value::Bool(right)) => yes_or_no(typed)
            .map(|flag| reading(if flag { "yes" } else { "no" }, flag == *right))
            .ok_or_else(|| unreadable(typed, "yes or no", "type one of them")),
        (Wanted::Count, _) if is_nothing(typed) => Ok(reading(0, *value == 0)),
        _ if is_nothing(typed) => Ok(reading(NONE, value.is_null())),
        _ if wanted.is_processes() => {
            process(typed, roster).map(|process| reading(process, value.as_u64() == Some(process.id().0.into())))
        }
        (_, Value::Number(right)) => read_number(typed, right.as_f64().unwrap_or(f64::NAN))
            .ok_or_else(|| unreadable(typed, "a number", "use digits")),
        (_, Value::Object(_)) => serde_json::from_str::<Value>(&format!("{{{typed}}}"))
            .map(|read| reading(typed, read == *value))
            .map_err(|_| unreadable(typed, "a table", "write it as in {\"key\": 1}")),
        _ if !texts.is_empty() && figure(typed).parse::<f64>().is_err() => {
            one_of(typed, texts).map(|text| reading(text, false))
        }
        _ if has_digit(&figure(typed)) => Ok(reading(figure(typed).to_lowercase(), false)),
        _ => Err(unreadable(typed, "a value that fits here", "type another, or none")),
    }
}

fn has_digit(text: &str) -> bool {
    text.contains(|c: char| c.is_ascii_digit())
}

/// Reads `holds`, `it is broken` and `no, it does not hold`; and `yes` or `no` alone, as an answer to what was asked.
fn read_standing(typed: &str, asked: Option<Standing>, right: Option<Standing>) -> Option<Reading> {
    let said = vocabulary::gist(typed);
    let (standing, is_affirmed) = match said.iter().filter_map(|word| Standing::named(word)).exactly_one() {
        Ok(standing) => (standing, !said.iter().any(|word| vocabulary::is_denial(word))),
        Err(_) => (asked?, yes_or_no(typed)?),
    };
    let is_right = (right == Some(standing)) == is_affirmed;
    match standing {
        _ if is_affirmed => Some(reading(standing, is_right)),
        Standing::Pending => None,
        _ if right == Some(Standing::Pending) => Some(reading(Standing::Pending, is_right)),
        Standing::Holds => Some(reading(Standing::Violated, is_right)),
        Standing::Violated => Some(reading(Standing::Holds, is_right)),
    }
}

/// If the right text is not among several that the run is known to deal in, any word could be meant.
fn read_text(typed: &str, right: &str, texts: &[String], roster: &Roster) -> Result<Reading, Mistake> {
    let is_other_kind = yes_or_no(typed).is_some() || has_digit(&figure(typed)) || roster.resolve(typed).is_ok();
    match one_of(typed, texts) {
        _ if words::same(typed, bare(right)) => Ok(reading(right.to_lowercase(), true)),
        Ok(text) => Ok(reading(text.to_lowercase(), text == right)),
        Err(_) if is_nothing(typed) => Ok(reading(NONE, false)),
        Err(mistake) if texts.len() > 1 && texts.iter().any(|text| text == right) => Err(mistake),
        Err(_) if vocabulary::means(typed, right) => Ok(reading(right.to_lowercase(), true)),
        Err(_) if is_other_kind && !has_digit(right) && yes_or_no(right).is_none() => {
            Err(unreadable(typed, "the word that is asked for", "type a word"))
        }
        Err(_) => Ok(reading(typed.to_lowercase(), false)),
    }
}

fn one_of<'a>(typed: &str, texts: &'a [String]) -> Result<&'a str, Mistake> {
    let exact = texts.iter().find(|text| words::same(typed, bare(text)));
    let meant = exact.or_else(|| texts.iter().filter(|text| vocabulary::means(typed, text)).exactly_one().ok());
    let values = || format!("one of the values ({} or {NONE})", words::shorten(&texts.join(", "), 60));
    meant.map(String::as_str).ok_or_else(|| unreadable(typed, &values(), "type one of them"))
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

/// Reads a [`figure`], `0.5`, `0,5`, `1/2` and `5,150`. A fraction may be rounded to two decimals or more.
fn read_number(typed: &str, right: f64) -> Option<Reading> {
    const TOLERANCE: f64 = 1e-9;
    if right.fract() == 0.0 && right > 0.0 && figure(typed).replace(' ', ",") == words::grouped(right as usize) {
        return Some(reading(Datum::number(right), true));
    }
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

/// `12` for `twelve`, `12 messages`, `t=12`, `at 12` and `5+4+3`. What holds no number comes back as it is.
pub fn figure(typed: &str) -> String {
    let is_word = |text: &str| text.trim().chars().all(char::is_alphabetic);
    let rest = typed.split_once(' ').filter(|(word, _)| words::same(word, "at")).map_or(typed, |(_, rest)| rest);
    let is_label = |label: &str| is_word(label) || label.contains(['+', '*', '×']);
    let rest = rest.split_once(['=', ':']).filter(|(label, _)| is_label(label)).map_or(rest, |(_, rest)| rest.trim());
    let number = rest.split_once(' ').filter(|(_, unit)| is_word(unit)).map_or(rest, |(number, _)| number);
    let sum = Some(rest)
        .filter(|sum| sum.contains(['+', '-', '−', '*', '×']))
        .and_then(|sum| arithmetic::evaluate(sum, &|_| None));
    match vocabulary::numeral(rest).map(f64::from).or(sum) {
        Some(value) => Datum::number(value).to_string(),
        None if number.ends_with(|c: char| c.is_ascii_digit()) => number.to_string(),
        None => typed.to_string(),
    }
}

/// Part of a formula is another formula, so it does not stand for the whole.
pub fn is_formula(text: &str) -> bool {
    text.contains(['+', '−', '(', '/']) && are_same_formula([text, text])
}

/// Whether two formulas in n, f and the like come to the same, as `2n-2` and `2(n − 1)` do.
pub fn are_same_formula(texts: [&str; 2]) -> bool {
    let values = |text: &str| {
        let at = |scale: f64| {
            arithmetic::evaluate(text, &|letter| Some(scale * f64::from(u32::from(letter.to_ascii_lowercase())).sqrt()))
        };
        Some([at(1.0)?, at(2.0)?])
    };
    let [Some(one), Some(other)] = texts.map(values) else { return false };
    one.iter().zip(other).all(|(one, other)| (one - other).abs() <= 1e-9 * one.abs())
}

fn leaves(value: &Value) -> Vec<&Value> {
    value.as_array().map_or_else(|| vec![value], |items| items.iter().flat_map(leaves).collect())
}

/// A name may hold a space and a number a comma, so the text is cut in each way that could be meant.
fn read_list(typed: &str, value: &Value, wanted: &Wanted, roster: &Roster) -> Result<Reading, Mistake> {
    let right = leaves(value);
    if *wanted != Wanted::Vector && (typed.is_empty() || is_nothing(typed)) {
        return Ok(reading(NONE, right.is_empty()));
    }
    let is_run_together = typed.len() == right.len() && typed.bytes().all(|byte| byte.is_ascii_digit());
    let typed = if is_run_together { typed.chars().join(" ") } else { typed.to_string() };
    let typed = typed.replace("->", ";").replace(['→', '<', '>'], ";");
    let readings = [&[';', ',', ' '][..], &[';', ','], &[';', ' ']].map(|gaps| {
        let items = typed.split(gaps).map(bare).filter(|item| !item.is_empty() && !is_among(item, &LINKS));
        let items = items.filter(|item| !wanted.is_processes() || !is_among(item, &FILLERS));
        read_each(&items.collect_vec(), &right, wanted, roster)
    });
    let [usual, ..] = readings.clone();
    readings.into_iter().flatten().min_by_key(|reading| !reading.is_right).map_or(usual, Ok)
}

fn read_each(items: &[&str], right: &[&Value], wanted: &Wanted, roster: &Roster) -> Result<Reading, Mistake> {
    let is_complete = !items.is_empty() && items.len() == right.len();
    if *wanted == Wanted::Vector && !is_complete {
        let remedy = format!("give {}", words::count(right.len(), "number"));
        return Err(Mistake::new("a vector has an entry for each process", remedy));
    }
    if !wanted.is_processes() {
        // An item too many is read as of the same kind as the last.
        let values = right.iter().copied().chain(std::iter::repeat(right.last().copied().unwrap_or(&Value::Null)));
        let read: Vec<Reading> =
            items.iter().zip(values).map(|(item, value)| read_item(item, value, wanted, roster)).try_collect()?;
        let wording = format!("[{}]", read.iter().map(|item| &item.wording).join(","));
        return Ok(reading(wording, is_complete && read.iter().all(|item| item.is_right)));
    }
    let mut named: Vec<_> = items.iter().map(|item| roster.resolve(item)).try_collect()?;
    if *wanted == Wanted::SetOfProcesses {
        named.sort();
    }
    let is_same = named.iter().zip(right).all(|(process, id)| id.as_u64() == Some(process.id().0.into()));
    Ok(reading(named.iter().join(", "), is_complete && is_same))
}
