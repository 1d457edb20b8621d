//! Small tools for the sentences that users read and the words that they type.

use std::collections::BTreeSet;
use std::fmt::Display;
use std::sync::{Mutex, PoisonError};

use itertools::Itertools;
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

/// Something a user got wrong, and what to do about it.
#[derive(Clone, Debug, PartialEq, Eq, Hash, thiserror::Error)]
#[error("{cause}: {remedy}")]
pub struct Mistake {
    pub cause: String,
    pub remedy: String,
    /// The same mistake, before it was told with its occasion.
    pub origin: Option<Box<Mistake>>,
}

impl Mistake {
    /// Both parts may quote the user, so they are cleaned here.
    pub fn new(cause: impl AsRef<str>, remedy: impl AsRef<str>) -> Mistake {
        Mistake { cause: clean_line(cause.as_ref()), remedy: clean_line(remedy.as_ref()), origin: None }
    }

    /// Adds when it was met, as in "p1 started".
    pub fn met_as(self, occasion: &str) -> Mistake {
        let told = Mistake::new(format!("{} (as {occasion})", self.cause), &self.remedy);
        Mistake { origin: Some(self.into()), ..told }
    }

    /// What is the same on whichever occasion it is met.
    pub fn root(&self) -> &Mistake {
        self.origin.as_deref().unwrap_or(self)
    }

    /// `word` is not one of the `known` names of a `what`.
    pub fn unknown<S: AsRef<str>>(what: &str, word: &str, known: impl IntoIterator<Item = S>) -> Mistake {
        let known: Vec<S> = known.into_iter().collect();
        let remedy = match closest(word, known.iter().map(S::as_ref)) {
            Some(name) => format!("did you mean `{name}`?"),
            None if known.is_empty() => "there are none here, so remove it".to_string(),
            None => format!("use one of {}", known.iter().map(S::as_ref).join(", ")),
        };
        Mistake::new(format!("unknown {what} `{}`", shorten(word, 60)), remedy)
    }
}

/// The one of `known` whose name is `word`, give or take case and separators.
pub fn pick<T, S: AsRef<str>>(
    what: &str,
    word: &str,
    known: impl IntoIterator<Item = T, IntoIter: Clone>,
    name: impl Fn(&T) -> S,
) -> Result<T, Mistake> {
    let known = known.into_iter();
    let found = known.clone().find(|item| same(name(item).as_ref(), word));
    found.ok_or_else(|| Mistake::unknown(what, word, known.map(|item| name(&item))))
}

/// Whether two words are the same, give or take case and separators.
pub fn same(a: &str, b: &str) -> bool {
    folded(a).eq(folded(b))
}

pub fn folded(word: &str) -> impl Iterator<Item = char> + '_ {
    word.trim().chars().flat_map(char::to_lowercase).map(|c| match c {
        '_' | ' ' | '–' => '-',
        'ς' => 'σ',
        other => other,
    })
}

/// In small letters, with no accents.
pub fn unaccented(text: &str) -> String {
    text.nfd()
        .filter(|&c| !is_combining_mark(c))
        .flat_map(char::to_lowercase)
        .map(|c| if c == 'ς' { 'σ' } else { c })
        .collect()
}

/// The known word that `word` most likely stands for.
pub fn closest<'a>(word: &str, known: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let word: String = folded(word).take(100).collect();
    let likeness = |name: &str| {
        let name: String = folded(name).collect();
        let is_part = word.len() >= 3 && name.len() >= 3 && (name.contains(&word) || word.contains(&name));
        let whole = strsim::normalized_damerau_levenshtein(&word, &name) + if is_part { 0.4 } else { 0.0 };
        // A slip in one word of a name, with the rest left out.
        let parts = name.split('-').map(|part| strsim::normalized_damerau_levenshtein(&word, part) - 0.2);
        parts.fold(whole, f64::max)
    };
    let scored = known.map(|name| (likeness(name), name)).filter(|(score, _)| *score >= 0.6);
    scored.reduce(|best, next| if next.0 > best.0 { next } else { best }).map(|(_, name)| name)
}

/// Users' text with nothing left in it that a terminal would obey. Line breaks stay.
pub fn clean(text: &str) -> String {
    let reorders = |c| matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let kept = text.chars().filter(|&c| c != '\r').map(|c| match c {
        '\n' => c,
        '\t' => ' ',
        // XML cannot hold these.
        '\u{fffe}' | '\u{ffff}' => char::REPLACEMENT_CHARACTER,
        _ if c.is_control() || reorders(c) => char::REPLACEMENT_CHARACTER,
        _ => c,
    });
    kept.collect()
}

/// As [`clean`], on one line.
pub fn clean_line(text: &str) -> String {
    clean(text).trim().replace('\n', " ")
}

/// Users' text for a CSV file, such that no spreadsheet runs it as a formula.
pub fn cell(text: &str) -> String {
    if text.starts_with(['=', '+', '-', '@']) { format!("'{text}") } else { text.to_string() }
}

pub fn capitalised(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

/// In lines of that width, the first of which starts with `first` and the others with `rest`. An id is not split at its hyphens.
pub fn wrap(text: &str, first: &str, rest: &str, width: usize) -> Vec<String> {
    let layout = textwrap::Options::new(width).initial_indent(first).subsequent_indent(rest);
    textwrap::wrap(text, layout.word_splitter(textwrap::WordSplitter::NoHyphenation))
        .into_iter()
        .map(String::from)
        .collect()
}

pub fn shorten(text: &str, most_chars: usize) -> String {
    match text.char_indices().nth(most_chars) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_string(),
    }
}

/// The one lasting copy of this name. Callers bound how many names they ask for.
pub fn intern(name: &str) -> &'static str {
    static NAMES: Mutex<BTreeSet<&'static str>> = Mutex::new(BTreeSet::new());
    let mut names = NAMES.lock().unwrap_or_else(PoisonError::into_inner);
    names.get(name).copied().unwrap_or_else(|| {
        let lasting: &'static str = String::leak(name.to_string());
        names.insert(lasting);
        lasting
    })
}

/// A value as a person writes it, as in `{ready: yes, queue: [1,2]}`.
pub fn readable(value: &serde_json::Value) -> String {
    use serde_json::Value;
    match value {
        Value::Null => "none".to_string(),
        Value::Bool(flag) => if *flag { "yes" } else { "no" }.to_string(),
        Value::Number(number) => number.to_string(),
        Value::String(text) => clean_line(text),
        Value::Array(items) => format!("[{}]", items.iter().map(readable).join(",")),
        Value::Object(fields) => {
            let mut fields = fields.iter().map(|(name, value)| format!("{}: {}", clean_line(name), readable(value)));
            format!("{{{}}}", fields.join(", "))
        }
    }
}

/// "a", "a and b", "a, b and c".
pub fn list(items: impl IntoIterator<Item = impl Display>) -> String {
    let items: Vec<String> = items.into_iter().map(|item| item.to_string()).collect();
    match items.split_last() {
        None => String::new(),
        Some((last, [])) => last.clone(),
        Some((last, rest)) => format!("{} and {last}", rest.join(", ")),
    }
}

/// A list of processes that stays short however many there are.
pub fn processes(processes: impl IntoIterator<Item = impl Display>) -> String {
    const MOST_NAMED: usize = 8;
    let all = Vec::from_iter(processes);
    match all.len() {
        0 => "nobody".to_string(),
        1..=MOST_NAMED => list(all),
        n => format!("{} and {} more", all[..3].iter().join(", "), n - 3),
    }
}

/// "1,402,298".
pub fn grouped(number: usize) -> String {
    number.to_string().as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).join(",")
}

/// "1 message", "2 messages", "2 entries", "2 processes".
pub fn count(number: impl Display, noun: &str) -> String {
    let number = number.to_string();
    match noun.strip_suffix('y') {
        _ if number == "1" => format!("1 {noun}"),
        Some(stem) => format!("{number} {stem}ies"),
        None if noun.ends_with('s') || noun.ends_with("sh") => format!("{number} {noun}es"),
        None => format!("{number} {noun}s"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_near_miss_is_suggested_and_a_far_one_is_not() {
        let known = ["ricart-agrawala", "lamport", "raymond"];
        assert_eq!(closest("Lamprot", known.into_iter()), Some("lamport"));
        assert_eq!(closest("ricart", known.into_iter()), Some("ricart-agrawala"));
        assert_eq!(closest("zookeeper", known.into_iter()), None);
    }

    #[test]
    fn cleaning_disarms_escapes_and_keeps_the_text() {
        assert_eq!(clean("é\r\n\x1b[2Jλ\u{202e}"), "é\n\u{fffd}[2Jλ\u{fffd}");
    }
}
