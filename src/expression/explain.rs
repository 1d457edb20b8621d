//! Says which part of a false expression is false, for which process, and with what values.

use cel::Value;
use itertools::Itertools;

use super::evaluate::{MOST_CHARS, Scope, shown};
use super::tokens::{is_loop, near, split, tokens};
use crate::model::words;

const COMPARISONS: [&str; 7] = ["==", "!=", "<", "<=", ">", ">=", "in"];

/// The expression has the value `found`, where the opposite was wanted. `subjects` are what loops have bound so far.
pub fn why(text: &str, found: bool, scope: &Scope, mut subjects: Vec<String>) -> String {
    let text = unbracketed(text);
    let gives = |part: &str, scope: &Scope| scope.value(part) == Some(Value::Bool(found));
    let (joiner, looser, each) = if found { ("||", &["?"][..], "exists") } else { ("&&", &["?", "||"][..], "all") };
    if split(text, looser).len() == 1
        && let parts @ [_, _, ..] = split(text, &[joiner]).as_slice()
        && let Some(part) = parts.iter().find(|part| gives(part, scope))
    {
        return why(part, found, scope, subjects);
    }
    if is_operand(text)
        && let Some(negated) = text.strip_prefix('!')
    {
        return why(negated, !found, scope, subjects);
    }
    if let Some((range, variable, body)) = whole_loop(text, each)
        && let Some(Value::List(items)) = scope.value(range)
        && let Some(item) = items.iter().find(|&item| gives(body, &scope.with(variable, item.clone())))
    {
        subjects.push(shown(item));
        return why(body, found, &scope.with(variable, item.clone()), subjects);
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
    if Scope(Vec::new()).value(part).is_some() {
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
