//! Cuts an expression into tokens. `cel` parses it too, but keeps no text for its parts, which messages need.

use std::ops::Range;

const PAIRS: [&str; 6] = ["&&", "||", "==", "!=", "<=", ">="];
/// The macros that bind a variable to each item of a list or a map.
pub const LOOPS: [&str; 5] = ["all", "exists", "exists_one", "filter", "map"];

#[derive(Clone, Debug)]
pub struct Token<'a> {
    pub text: &'a str,
    pub start: usize,
    /// How many brackets are round it. A bracket is outside itself.
    pub depth: usize,
}

impl Token<'_> {
    pub fn span(&self) -> Range<usize> {
        self.start..self.start + self.text.len()
    }

    pub fn is_name(&self) -> bool {
        self.text.starts_with(|c: char| c.is_alphabetic() || c == '_')
    }

    /// What a quoted text says, escapes aside.
    pub fn quoted(&self) -> Option<&str> {
        self.text.starts_with(['"', '\'']).then(|| self.text.trim_matches(['"', '\'']))
    }
}

pub fn tokens(text: &str) -> Vec<Token<'_>> {
    let (mut tokens, mut depth, mut rest) = (Vec::new(), 0usize, text.trim_start());
    while !rest.is_empty() {
        let (token, after) = rest.split_at(length(rest));
        depth = depth.saturating_sub(usize::from(matches!(token, ")" | "]" | "}")));
        if !token.starts_with("//") {
            tokens.push(Token { text: token, start: text.len() - rest.len(), depth });
        }
        depth += usize::from(matches!(token, "(" | "[" | "{"));
        rest = after.trim_start();
    }
    tokens
}

/// Of the token that a text starts with.
fn length(text: &str) -> usize {
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    match text.chars().next() {
        Some(quote @ ('"' | '\'')) => {
            let mut is_escaped = false;
            let is_end = |c| {
                let is_end = c == quote && !is_escaped;
                is_escaped = c == '\\' && !is_escaped;
                is_end
            };
            text[1..].find(is_end).map_or(text.len(), |end| end + 2)
        }
        Some(first) if is_word(first) => text.find(|c| !is_word(c)).unwrap_or(text.len()),
        _ if text.starts_with("//") => text.find('\n').unwrap_or(text.len()),
        _ if PAIRS.iter().any(|pair| text.starts_with(pair)) => 2,
        first => first.map_or(0, char::len_utf8),
    }
}

/// The texts of the tokens round the one at `place`, with "" past either end.
pub fn near<'a>(tokens: &[Token<'a>], place: usize, offset: isize) -> &'a str {
    place.checked_add_signed(offset).and_then(|place| tokens.get(place)).map_or("", |token| token.text)
}

/// Whether the token at `place` names a loop, as `all` does in `.all(p,`.
pub fn is_loop(tokens: &[Token], place: usize) -> bool {
    LOOPS.contains(&tokens[place].text) && [-1, 1, 3].map(|offset| near(tokens, place, offset)) == [".", "(", ","]
}

/// The parts between the operators that are inside no bracket.
pub fn split<'a>(text: &'a str, operators: &[&str]) -> Vec<&'a str> {
    let cuts = tokens(text).into_iter().filter(|token| token.depth == 0 && operators.contains(&token.text));
    let (mut parts, mut start) = (Vec::new(), 0);
    for cut in cuts {
        parts.push(text[start..cut.start].trim());
        start = cut.span().end;
    }
    parts.push(text[start..].trim());
    parts
}
