//! Says which part of a false expression is false, for which process, and with what values.

use cel::Value;
use cel::objects::Key;
use itertools::Itertools;

use super::evaluate::Scope;
use super::tokens::{is_loop, near, split, tokens};
use crate::model::words;

const COMPARISONS: [&str; 7] = ["==", "!=", "<", "<=", ">", ">=", "in"];
const MOST_CHARS: usize = 90;

pub fn falsehood(text: &str, scope: &Scope) -> String {
    descend(text, false, scope, Vec::new())
}

/// The expression has the value `found`, where the opposite was wanted. `subjects` are what loops have bound so far.
fn descend(text: &str, found: bool, scope: &Scope, mut subjects: Vec<String>) -> String {
    let text = unbracketed(text);
    let gives = |part: &str, scope: &Scope| scope.value(part) == Some(Value::Bool(found));
    let (joiner, looser, each) = if found { ("||", &["?"][..], "exists") } else { ("&&", &["?", "||"][..], "all") };
    if split(text, looser).len() == 1
        && let parts @ [_, _, ..] = split(text, &[joiner]).as_slice()
        && let Some(part) = parts.iter().find(|part| gives(part, scope))
    {
        return descend(part, found, scope, subjects);
    }
    if is_operand(text)
        && let Some(negated) = text.strip_prefix('!')
    {
        return descend(negated, !found, scope, subjects);
    }
    if let Some((range, variable, body)) = whole_loop(text, each)
        && let Some(Value::List(items)) = scope.value(range)
        && let Some(item) = items.iter().find(|&item| gives(body, &scope.with(variable, item.clone())))
    {
        subjects.push(shown(item));
        return descend(body, found, &scope.with(variable, item.clone()), subjects);
    }
    let (part, values) = (quoted(text), operands(text).into_iter().filter_map(|part| value_of(part, scope)).join(", "));
    match (words::list(subjects).as_str(), values.as_str()) {
        ("", "") => format!("{part} is {found}"),
        (subjects, "") => format!("{part} is {found} for {subjects}"),
        ("", values) => format!("{part} is {found}, since {values}"),
        (subjects, values) => format!("{part} is {found} for {subjects}, since {values}"),
    }
}

fn unbracketed(text: &str) -> &str {
    let text = text.trim();
    match tokens(text).iter().filter(|token| token.depth == 0).collect_vec().as_slice() {
        [open, close] if open.text == "(" => unbracketed(&text[open.span().end..close.start]),
        _ => text,
    }
}

fn is_operand(text: &str) -> bool {
    split(text, &[&COMPARISONS[..], &["?", "||", "&&", "+", "-", "*", "/", "%"]].concat()).len() == 1
}

/// The range, the variable and the body, if the whole text is that loop.
fn whole_loop<'a>(text: &'a str, name: &str) -> Option<(&'a str, &'a str, &'a str)> {
    let tokens = tokens(text);
    let mut outer = tokens.iter().positions(|token| token.depth == 0).rev();
    let (close, place) = (outer.next()?, outer.nth(1)?);
    (is_operand(text) && tokens[place].text == name && is_loop(&tokens, place)).then(|| {
        let body = &text[tokens[place + 3].span().end..tokens[close].start];
        (&text[..tokens[place - 1].start], near(&tokens, place, 2), body)
    })
}

/// What the comparisons in a text compare, with sums taken apart.
fn operands(text: &str) -> Vec<&str> {
    let comparisons = split(text, &["||", "&&"]).into_iter().map(|part| split(unbracketed(part), &COMPARISONS));
    let sides = comparisons.filter(|sides| sides.len() == 2).flatten();
    sides.flat_map(|side| split(side, &["+"])).unique().collect()
}

/// `None` for a constant, which says itself what it is.
fn value_of(part: &str, scope: &Scope) -> Option<String> {
    if Scope::new(std::iter::empty()).value(part).is_some() {
        return None;
    }
    let counted = part.strip_suffix(".size()").or_else(|| part.strip_prefix("size")).and_then(|list| scope.value(list));
    Some(match counted {
        Some(Value::List(items)) if items.is_empty() => format!("{} finds none", quoted(part)),
        Some(Value::List(items)) => {
            format!("{} counts {}", quoted(part), words::shorten(&words::list(items.iter().map(shown)), MOST_CHARS))
        }
        _ => format!("{} is {}", quoted(part), shown(&scope.value(part)?)),
    })
}

fn quoted(part: &str) -> String {
    format!("`{}`", words::shorten(&words::clean_line(&part.split_whitespace().join(" ")), MOST_CHARS))
}

/// A value as a person would say it: a process by its id, and a message by its kind and its ends.
pub fn shown(value: &Value) -> String {
    const MOST_ITEMS: usize = 12;
    let text = match value {
        Value::Null => "null".to_string(),
        Value::Bool(flag) => flag.to_string(),
        Value::Int(number) => number.to_string(),
        Value::UInt(number) => number.to_string(),
        Value::Float(number) => number.to_string(),
        Value::String(text) => format!("\"{text}\""),
        Value::List(items) => format!("[{}]", items.iter().take(MOST_ITEMS).map(shown).join(", ")),
        Value::Map(map) => match ["id", "kind", "from", "to"].map(|name| map.map.get(&Key::from(name))) {
            [Some(Value::Int(id)), ..] => format!("p{id}"),
            [_, Some(Value::String(kind)), Some(Value::Int(from)), Some(Value::Int(to))] => {
                format!("{kind} from p{from} to p{to}")
            }
            _ => {
                let fields = map.map.iter().sorted_by_key(|(key, _)| *key).take(MOST_ITEMS);
                format!("{{{}}}", fields.map(|(key, value)| format!("{key}: {}", shown(value))).join(", "))
            }
        },
        _ => "a value of another type".to_string(),
    };
    words::shorten(&words::clean_line(&text), MOST_CHARS)
}
