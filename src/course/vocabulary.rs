//! The words that answers are made of, in the forms that people give them.

use itertools::Itertools;

use crate::model::{Id, words};

pub const NOBODY: [&str; 6] = ["none", "nobody", "no one", "personne", "κανείς", "κανένας"];
const NO_VALUE: [&str; 11] =
    ["nothing", "null", "⊥", "no majority", "no order", "no decision", "neither", "empty", "aucun", "rien", "τίποτα"];
const YES: [&str; 8] = ["yes", "y", "yeah", "true", "oui", "vrai", "ναι", "σωστό"];
const NO: [&str; 9] = ["no", "n", "nope", "false", "non", "faux", "όχι", "οχι", "λάθος"];
const DENIALS: [&str; 6] = ["not", "never", "doesn't", "isn't", "won't", "don't"];
/// Words that make a sentence of an answer, and add nothing to it.
const PADDING: [&str; 12] =
    ["it", "it's", "they", "all", "the", "is", "does", "will", "still", "to", "decide", "decides"];
const ENDINGS: [&str; 6] = ["", "s", "e", "es", "ed", "ing"];
const BELOW_TWENTY: [&str; 20] = [
    "zero",
    "one",
    "two",
    "three",
    "four",
    "five",
    "six",
    "seven",
    "eight",
    "nine",
    "ten",
    "eleven",
    "twelve",
    "thirteen",
    "fourteen",
    "fifteen",
    "sixteen",
    "seventeen",
    "eighteen",
    "nineteen",
];
const TENS: [&str; 8] = ["twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"];
/// A shorter stem would take `r` for `red`.
const LEAST_STEM: usize = 3;

/// How a property stands, as the report writes it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumString, strum::VariantArray)]
#[strum(serialize_all = "lowercase")]
pub enum Standing {
    Holds,
    Violated,
    Pending,
}

impl Standing {
    pub fn named(word: &str) -> Option<Standing> {
        let is_named = |standing: &Standing| standing.names().iter().any(|name| is_form_of(word, name));
        <Standing as strum::VariantArray>::VARIANTS.iter().copied().find(is_named)
    }

    fn names(self) -> &'static [&'static str] {
        match self {
            Standing::Holds => &["hold", "held", "keep", "kept", "safe", "satisfied", "respected", "preserved"],
            Standing::Violated => &["violated", "violation", "break", "broke", "broken", "fail", "unsafe"],
            Standing::Pending => &["pending"],
        }
    }

    /// What `yes` means: the opposite in "does it hold?" and in "is it broken?". `None` if the question leaves a doubt.
    pub fn asked_about(question: &str) -> Option<Standing> {
        let sentence = question.split_inclusive(['.', '?', '!']).rfind(|sentence| sentence.ends_with('?'));
        let said = gist(sentence.unwrap_or(question));
        let standing = said.iter().filter_map(|word| Standing::named(word)).all_equal_value().ok();
        standing.filter(|_| !said.iter().any(|word| is_denial(word)))
    }
}

pub fn is_among(typed: &str, known: &[&str]) -> bool {
    known.iter().any(|word| words::same(word, typed))
}

pub fn is_nothing(typed: &str) -> bool {
    is_among(typed, &NOBODY) || is_among(typed, &NO_VALUE)
}

pub fn is_denial(word: &str) -> bool {
    is_among(word, &DENIALS)
}

pub fn yes_or_no(typed: &str) -> Option<bool> {
    is_among(typed, &YES).then_some(true).or(is_among(typed, &NO).then_some(false))
}

/// The number below 100 that the words start with, as in `twenty-four messages`.
pub fn numeral(text: &str) -> Option<u32> {
    let said = text.split([' ', '-']).collect_vec();
    let place = |word: usize, known: &[&str]| {
        (0..)
            .zip(known)
            .find(|(_, one)| said.get(word).is_some_and(|word| words::same(one, word)))
            .map(|(place, _)| place)
    };
    let tens = || Some(20 + 10 * place(0, &TENS)? + place(1, &BELOW_TWENTY[..10]).unwrap_or(0));
    let is_larger = said.iter().any(|word| is_among(word, &["hundred", "thousand", "million"]));
    place(0, &BELOW_TWENTY)
        .or_else(tens)
        .filter(|_| !is_larger && text.chars().all(|c| c.is_alphabetic() || " -".contains(c)))
}

/// Whether all that was typed is in the choice, and both or neither deny it: `wait` for "It waits for p1".
pub fn is_part_of(typed: &str, choice: &str) -> bool {
    // The "No" of "No, it slows down" denies the question, and not the rest.
    let reason = choice.split_once(',').filter(|(lead, _)| yes_or_no(lead).is_some()).map_or(choice, |(_, rest)| rest);
    let (said, offered) = (gist(typed), gist(reason));
    let denies =
        |words: &[String]| words.iter().any(|word| is_denial(word) || is_among(word, &["no", "nobody", "neither"]));
    let is_telling = said.iter().any(|word| word.chars().count() >= LEAST_STEM && yes_or_no(word).is_none());
    is_telling
        && denies(&said) == denies(&offered)
        && said.iter().all(|word| offered.iter().any(|other| is_form_of(word, other)))
}

/// The words that carry the meaning, in lower case.
pub fn gist(text: &str) -> Vec<String> {
    let text = text.to_lowercase().replace('’', "'");
    let said = text.split(|c: char| c.is_whitespace() || ",;:.?!".contains(c));
    said.filter(|word| !word.is_empty() && !PADDING.contains(word)).map(String::from).collect()
}

/// Whether `typed` says `known` in another way: `it aborts` or `p2 aborted` for "abort", and `oui` for "yes".
pub fn means(typed: &str, known: &str) -> bool {
    let (said, meant) = (gist(typed), gist(known));
    let is_subject = |word: &String| word.starts_with('p') && Id::parse(word).is_some();
    let subjects = usize::from(said.len() > meant.len() && is_subject(&said[0]));
    let is_alike = |(said, meant): (&String, &String)| {
        // A value called y is not a yes.
        is_form_of(said, meant) || meant.len() > 1 && yes_or_no(said).is_some_and(|flag| yes_or_no(meant) == Some(flag))
    };
    !meant.is_empty() && said.len() == subjects + meant.len() && said[subjects..].iter().zip(&meant).all(is_alike)
}

fn is_form_of(word: &str, other: &str) -> bool {
    word == other || stems(word).any(|stem| stems(other).contains(&stem))
}

/// Among them is `commit` for `commits` and for `committed`.
fn stems(word: &str) -> impl Iterator<Item = &str> {
    let stems = ENDINGS.iter().filter_map(|ending| Some((word.strip_suffix(ending)?, ending.len() > 1)));
    let stems = stems.flat_map(|(stem, may_double)| {
        let doubled =
            stem.chars().next_back().and_then(|last| stem.strip_suffix(last).filter(|rest| rest.ends_with(last)));
        std::iter::once(stem).chain(doubled.filter(|_| may_double))
    });
    stems.filter(|stem| stem.chars().count() >= LEAST_STEM)
}
