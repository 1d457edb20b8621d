//! Reads `[property.NAME]`.

use indexmap::IndexMap;
use itertools::Itertools;
use toml::Spanned;

use super::file::{PropertyFile, Text};
use super::source::{Flaw, Source};
use crate::engine::Setup;
use crate::expression::{Assertion, Assertions, Expression, ExpressionError, Mode, Observation};
use crate::model::words::Mistake;
use crate::model::{Property, words};

const MOST_NAME_CHARS: usize = 40;
const MOST_MEANING_CHARS: usize = 300;

pub fn read(tables: &IndexMap<Text, PropertyFile>, setup: &Setup, source: &Source) -> Result<Assertions, Flaw> {
    if let Some(extra) = tables.keys().nth(Assertions::MOST) {
        let cause = format!("a lesson has at most {} properties of its own", Assertions::MOST);
        return Err(Flaw::new(extra, cause, "join some with &&"));
    }
    for (place, name) in tables.keys().enumerate() {
        let earlier = tables.keys().take(place).map(|earlier| earlier.get_ref().as_str());
        check_name(name, earlier.chain(setup.spec.problem.properties.iter().map(|property| property.name)))?;
    }
    tables.iter().map(|(name, table)| assertion(name, table, setup, source)).try_collect().map(Assertions::new)
}

fn check_name<'a>(name: &Text, mut taken: impl Iterator<Item = &'a str>) -> Result<(), Flaw> {
    let (text, is_plain) = (name.get_ref(), |c: char| c.is_alphanumeric() || "-_".contains(c));
    if !(1..=MOST_NAME_CHARS).contains(&text.chars().count()) || !text.chars().all(is_plain) {
        let remedy = format!("use up to {MOST_NAME_CHARS} letters, digits and hyphens, as in `one-token`");
        return Err(Flaw::new(name, "this cannot name a property", remedy));
    }
    match taken.find(|taken| words::same(taken, text)) {
        Some(taken) => Err(Flaw::new(name, format!("there is already a property `{taken}`"), "choose another name")),
        None => Ok(()),
    }
}

fn assertion(name: &Text, table: &PropertyFile, setup: &Setup, source: &Source) -> Result<Assertion, Flaw> {
    let given = [(Mode::Always, &table.always), (Mode::Finally, &table.finally), (Mode::Sometimes, &table.sometimes)];
    let Ok((mode, text)) = given.into_iter().filter_map(|(mode, text)| Some((mode, text.as_ref()?))).exactly_one()
    else {
        let remedy = "give it one of `always`, `finally` and `sometimes`, as in `always = \"p1.up\"`";
        return Err(Flaw::new(name, "a property has exactly one expression", remedy));
    };
    let start = start_in(source, text);
    let expression = compile(text.get_ref(), setup).map_err(|error| Flaw {
        span: start.map_or(text.span(), |start| start + error.span.start..start + error.span.end),
        mistake: error.mistake,
    })?;
    let meaning =
        table.means.clone().unwrap_or_else(|| format!("{mode}: {}", text.get_ref().split_whitespace().join(" ")));
    let meaning = words::shorten(&words::clean_line(&meaning), MOST_MEANING_CHARS);
    let before = &source.text[..start.unwrap_or(text.span().start)];
    let origin = (1 + before.matches('\n').count(), 1 + before.chars().rev().take_while(|&c| c != '\n').count());
    let judge = setup.judge();
    let awaited = match mode {
        Mode::Always => Vec::new(),
        Mode::Finally | Mode::Sometimes => expression.late_fields(|name| judge.absence("", name).is_some()),
    };
    Ok(Assertion {
        property: Property::new(words::intern(name.get_ref()), words::intern(&meaning)),
        mode,
        expression,
        awaited,
        origin,
    })
}

fn compile(text: &str, setup: &Setup) -> Result<Expression, ExpressionError> {
    let (expression, judge) = (Expression::compile(text, &setup.roster)?, setup.judge());
    let is_unknown = |name| !Observation::may_have(&*judge, setup.roster.first(), name);
    if let Some((name, span)) = expression.optional_fields().into_iter().find(|(name, _)| is_unknown(name)) {
        let remedy = format!("check its spelling; a variable is `.state.{name}`");
        return Err(ExpressionError {
            span,
            mistake: Mistake::new(format!("no process ever has `{name}` here"), remedy),
        });
    }
    Ok(expression)
}

/// Where the text stands in the file. `None` if it is written there with escapes.
fn start_in(source: &Source, text: &Spanned<String>) -> Option<usize> {
    Some(text.span().start + source.text.get(text.span())?.find(text.get_ref().as_str())?)
}
