//! Compiles an expression, and refuses one that is too large or that names what does not exist.

use std::ops::Range;

use cel::ParseError;
use itertools::Itertools;

use super::ExpressionError;
use super::tokens::{LOOPS, Token, is_loop, near, tokens};
use crate::model::Roster;
use crate::model::words::{self, Mistake};

const MOST_CHARS: usize = 1_000;
const MOST_DEPTH: usize = 12;
/// The parser's own limit.
const MOST_CHAINED: usize = 96;
/// How many times larger than what it sees an expression can make a value.
const MOST_GROWTH: usize = 10_000;

/// Of loops over `processes` inside each other, unless there are only two. A run evaluates them after every event.
const MOST_COMBINATIONS: usize = 10_000;

const WORDS: [&str; 10] = ["true", "false", "null", "in", "int", "uint", "double", "string", "list", "bool"];
const FUNCTIONS: [&str; 12] =
    ["has", "size", "sum", "int", "uint", "double", "string", "type", "dyn", "contains", "startsWith", "endsWith"];
/// A search does not keep these.
const COUNTERS: [&str; 4] = ["sent", "received", "lamport", "vector"];

pub struct Expression {
    pub text: String,
    pub(super) program: cel::Program,
    /// Each variable of `state` that it names outside `has`, with where.
    pub(super) variables: Vec<(String, Range<usize>)>,
}

impl Expression {
    pub fn compile(text: &str, roster: &Roster) -> Result<Expression, ExpressionError> {
        let tokens = tokens(text);
        check_size(text, &tokens, roster.len())?;
        let program =
            cel::Program::compile(text).map_err(|errors| syntax_error(text, &tokens, errors.errors.first()))?;
        check_names(&tokens, roster)?;
        Ok(Expression { text: text.to_string(), program, variables: variables(&tokens) })
    }

    /// The outputs that it names, and the other names that are `is_late`.
    pub fn late_fields(&self, is_late: impl Fn(&str) -> bool) -> Vec<String> {
        let tokens = tokens(&self.text);
        let late =
            (0..tokens.len()).filter(|&place| near(&tokens, place, -2) == "outputs" || is_late(tokens[place].text));
        late.map(|place| tokens[place].quoted().unwrap_or(tokens[place].text).to_string()).collect()
    }

    /// Each field of a process that it asks `has` about, with where. A misspelt one would only ever be absent.
    pub fn optional_fields(&self) -> Vec<(&str, Range<usize>)> {
        let tokens = tokens(&self.text);
        let is_process = |name: &str| {
            let loops = (0..tokens.len()).filter(|&place| is_loop(&tokens, place) && tokens[place + 2].text == name);
            loops.into_iter().all(|place| near(&tokens, place, -2) == "processes")
        };
        let is_field = |&place: &usize| {
            [-4, -1, 1].map(|offset| near(&tokens, place, offset)) == ["has", ".", ")"]
                && is_process(near(&tokens, place, -2))
        };
        (0..tokens.len()).filter(is_field).map(|place| (tokens[place].text, tokens[place].span())).collect()
    }
}

fn variables(tokens: &[Token]) -> Vec<(String, Range<usize>)> {
    let is_variable = |&place: &usize| {
        [-3, -2, -1].map(|offset| near(tokens, place, offset)) == [".", "state", "."]
            && near(tokens, place, 1) != "("
            && near(tokens, place, -6) != "has"
    };
    (0..tokens.len()).filter(is_variable).map(|place| (tokens[place].text.to_string(), tokens[place].span())).collect()
}

fn check_size(text: &str, tokens: &[Token], processes: usize) -> Result<(), ExpressionError> {
    let refusal = |cause| too_large(text, cause);
    if text.chars().count() > MOST_CHARS {
        return Err(refusal(format!("this expression is over the limit of {MOST_CHARS} characters")));
    }
    if tokens.iter().any(|token| token.depth > MOST_DEPTH) {
        return Err(refusal(format!("this expression is over the limit of {MOST_DEPTH} nested brackets")));
    }
    let loops = (0..tokens.len()).filter(|&place| is_loop(tokens, place));
    if loops.map(|place| copies(&tokens[place + 4..])).fold(1, usize::saturating_mul) > MOST_GROWTH {
        return Err(refusal(format!(
            "this expression's loops could make a value over the limit of {MOST_GROWTH} times larger"
        )));
    }
    let nested = nested_loops(tokens);
    if nested > 2 && processes.saturating_pow(nested) > MOST_COMBINATIONS {
        let cause = format!(
            "{nested} nested loops over {processes} processes go over the limit of {MOST_COMBINATIONS} combinations"
        );
        return Err(ExpressionError { span: 0..text.len(), mistake: Mistake::new(cause, "nest fewer loops") });
    }
    Ok(())
}

/// The most loops over `processes` that lie inside each other.
fn nested_loops(tokens: &[Token]) -> u32 {
    let (mut open, mut most) = (Vec::new(), 0);
    for (place, token) in tokens.iter().enumerate() {
        open.retain(|&depth| token.text != ")" || depth != token.depth);
        open.extend((is_loop(tokens, place) && near(tokens, place, -2) == "processes").then_some(token.depth));
        most = most.max(open.len() as u32);
    }
    most
}

fn too_large(text: &str, cause: String) -> ExpressionError {
    ExpressionError { span: 0..text.len(), mistake: Mistake::new(cause, "split it into several properties") }
}

/// At most how many copies of its variable the body of a loop can put into one value.
fn copies(body: &[Token]) -> usize {
    let depth = body.first().map_or(0, |token| token.depth);
    let inside = body.iter().enumerate().take_while(|(_, token)| token.depth >= depth);
    let ends_binding = |place: usize| place >= 3 && is_loop(body, place - 3);
    1 + inside.filter(|&(place, token)| token.text == "+" || (token.text == "," && !ends_binding(place))).count()
}

/// The parser's own message lists the tokens of its grammar.
fn syntax_error(text: &str, tokens: &[Token], error: Option<&ParseError>) -> ExpressionError {
    if error.is_some_and(|error| error.msg.starts_with("Recursion limit")) {
        return too_large(text, format!("this expression is over the limit of {MOST_CHAINED} operators in a row"));
    }
    let (line, column) = error.map_or((1, 1), |error| error.pos);
    let lines = text.split_inclusive('\n').take((line.max(1) - 1) as usize).map(str::len).sum::<usize>();
    let offset = lines + text[lines..].chars().take((column.max(1) - 1) as usize).map(char::len_utf8).sum::<usize>();
    let Some(token) = tokens.iter().find(|token| token.span().end > offset) else {
        let mistake = Mistake::new("this expression ends too soon", "look for a missing bracket, or a missing value");
        return ExpressionError { span: tokens.last().map_or(0..0, Token::span), mistake };
    };
    let remedy = match token.text {
        "=" => "to compare, write ==",
        "and" | "&" => "write &&",
        "or" | "|" => "write ||",
        _ if tokens.iter().any(|token| token.text == "not") => "for `not`, write !",
        _ => "write CEL, as in `processes.all(p, p.state.x == 1 || !p.up)`",
    };
    let cause = format!("`{}` cannot stand here", words::shorten(token.text, 30));
    ExpressionError { span: token.span(), mistake: Mistake::new(cause, remedy) }
}

fn check_names(tokens: &[Token], roster: &Roster) -> Result<(), ExpressionError> {
    let bound = (0..tokens.len()).filter(|&place| is_loop(tokens, place)).map(|place| tokens[place + 2].text);
    let given = ["processes", "in_flight"].into_iter().chain(bound).map(String::from);
    let variables = given.chain(roster.iter().map(|process| process.to_string())).collect_vec();
    for (place, token) in tokens.iter().enumerate().filter(|(_, token)| token.is_name()) {
        let (name, is_field) = (token.text, near(tokens, place, -1) == ".");
        let mistake = match near(tokens, place, 1) {
            "(" if name == "in" || FUNCTIONS.iter().chain(&LOOPS).contains(&name) => continue,
            "(" if name == "len" => Mistake::new("there is no function `len`", "write `size`"),
            "(" if name == "any" => Mistake::new("there is no function `any`", "write `exists`"),
            "(" => Mistake::unknown("function", name, LOOPS.iter().chain(&FUNCTIONS)),
            _ if is_field
                && COUNTERS.contains(&name)
                && !["state", "body", "outputs"].contains(&near(tokens, place, -2)) =>
            {
                Mistake::new(
                    format!("a search keeps no `{name}`, so no property sees it"),
                    "count in a variable of `state`",
                )
            }
            _ if is_field || WORDS.contains(&name) || variables.iter().any(|known| known == name) => continue,
            _ => Mistake::unknown("name", name, variables.iter().map(String::as_str).chain(["true", "false", "null"])),
        };
        return Err(ExpressionError { span: token.span(), mistake });
    }
    Ok(())
}
