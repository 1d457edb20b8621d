//! Finds programs that are alike in ways in which the rest of the class is not.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use itertools::Itertools;

/// How many tokens in a row make a phrase.
const PHRASE_TOKENS: usize = 6;
/// A shorter program has too little of its own to tell a copy from a coincidence.
const LEAST_PHRASES: usize = 20;
/// A phrase that more programs have says nothing, and leaving it out keeps the work linear.
const MOST_SHARERS: usize = 100;
const LEAST_SIMILARITY: f64 = 0.6;

/// The words that a copier cannot rename: those of Python, Java, C and JavaScript, and the calls of the kits.
static FIXED_WORDS: LazyLock<HashSet<&str>> = LazyLock::new(|| {
    "and break case catch class continue def do elif else except false False for function if in is lambda new None not \
     null or return self switch this throw true True try while with add all any append get len max min pop remove set \
     sorted sum send send_each sendEach set_timer setTimer cancel_timer cancelTimer options kind id"
        .split_whitespace()
        .collect()
});

pub struct Pair {
    /// Places among the programs, the lower first.
    pub programs: [usize; 2],
    /// Of the phrases that either has, the share that both have. A phrase counts for more the rarer it is.
    pub similarity: f64,
}

/// The most alike first. What is in a starter does not count.
pub fn pairs(programs: &[String], starters: &[String]) -> Vec<Pair> {
    let given: HashSet<_> = starters.iter().flat_map(|starter| phrases(starter)).collect();
    let own =
        programs.iter().map(|program| phrases(program).into_iter().filter(|one| !given.contains(one)).collect_vec());
    let own = own.enumerate().filter(|(_, phrases)| phrases.len() >= LEAST_PHRASES);
    let sharers =
        own.flat_map(|(place, phrases)| phrases.into_iter().map(move |phrase| (phrase, place))).into_group_map();
    let (mut totals, mut shared) = (vec![0; programs.len()], HashMap::new());
    for sharers in sharers.values().filter(|sharers| sharers.len() <= MOST_SHARERS) {
        let weight = weight(sharers.len(), programs.len());
        sharers.iter().for_each(|&place| totals[place] += weight);
        sharers.iter().array_combinations().for_each(|[&a, &b]| *shared.entry([a, b]).or_insert(0) += weight);
    }
    let pair = |(programs @ [a, b], shared): ([usize; 2], u64)| Pair {
        programs,
        similarity: shared as f64 / (totals[a] + totals[b] - shared) as f64,
    };
    let pairs = shared.into_iter().map(pair).filter(|pair| pair.similarity >= LEAST_SIMILARITY);
    pairs.sorted_by(|a, b| b.similarity.total_cmp(&a.similarity).then(a.programs.cmp(&b.programs))).collect()
}

/// A whole number, so that a sum does not depend on its order. A phrase that two share is as rare as can be.
fn weight(sharers: usize, class: usize) -> u64 {
    (1000.0 * (class as f64 / (sharers.max(2) - 1) as f64).ln()) as u64
}

fn phrases(source: &str) -> HashSet<[&str; PHRASE_TOKENS]> {
    tokens(source).array_windows().copied().collect()
}

/// What is left without comments, texts, layout and the names that the author chose.
fn tokens(mut rest: &str) -> Vec<&str> {
    const SKIPPED: [(&str, &str); 7] =
        [("#", "\n"), ("//", "\n"), ("/*", "*/"), ("\"\"\"", "\"\"\""), ("'''", "'''"), ("\"", "\""), ("'", "'")];
    let mut tokens = Vec::new();
    while let Some(first) = rest.chars().next() {
        if let Some((inside, end)) = SKIPPED.iter().find_map(|(start, end)| Some((rest.strip_prefix(start)?, end))) {
            rest = inside.split_once(end).map_or("", |(_, after)| after);
            continue;
        }
        let word = rest.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(rest.len());
        let token;
        (token, rest) = rest.split_at(word.max(first.len_utf8()));
        match token {
            _ if first.is_whitespace() || "(){},;:\\\u{feff}".contains(first) => {}
            _ if word == 0 || first.is_ascii_digit() || FIXED_WORDS.contains(token) => tokens.push(token),
            _ => tokens.push("name"),
        }
    }
    tokens
}
