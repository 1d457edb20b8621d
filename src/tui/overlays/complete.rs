//! What could come next at the action prompt.

use itertools::Itertools;
use strum::VariantArray;

use crate::engine::{Engine, Side, Strategy, Verb};
use crate::model::words;
use crate::tui::view::Seat;

const MOST_MESSAGES: usize = 100;

/// The words of a line, without its `at T`.
fn action_words(line: &str) -> Vec<&str> {
    let all = line.split_whitespace().collect_vec();
    let prefix = if all.first().is_some_and(|word| words::same(word, "at")) { all.len().min(2) } else { 0 };
    all[prefix..].to_vec()
}

pub fn verb_of(line: &str) -> Option<Verb> {
    let first = *action_words(line).first()?;
    Verb::all().find(|verb| words::same(verb.name(), first))
}

/// Where the word being typed begins.
pub fn word_start(line: &str) -> usize {
    line.trim_end_matches(|c: char| !c.is_whitespace() && !">→,|".contains(c)).len()
}

/// Every word that could follow `before`.
pub fn candidates(before: &str, engine: &Engine, seat: Seat) -> Vec<String> {
    let setup = engine.setup();
    let in_flight = || engine.in_flight().filter(|message| seat.sees_in_flight(message));
    let processes = || setup.roster.by_id().iter().map(|process| process.to_string());
    let given = action_words(before);
    let Some(verb) = verb_of(before) else {
        return Verb::of(setup).filter(|_| given.is_empty()).map(|verb| verb.to_string()).collect();
    };
    if before.trim_end().ends_with(['>', '→', ',', '|']) {
        return processes().collect();
    }
    match (verb, given.len() - 1) {
        (Verb::Heal | Verb::Loop, _) => Vec::new(),
        _ if verb.only_passes_time() => Vec::new(),
        (_, given) if (given == 0 && verb.takes_message()) || (verb, given) == (Verb::Miss, 1) => {
            let suits = |from| verb != Verb::Lie || engine.health().strategy(from).is_some();
            let keys = || in_flight().map(|message| message.key).filter(|key| suits(key.from)).take(MOST_MESSAGES);
            let channels = keys().map(|key| format!("{}->{}", key.from, key.to)).unique();
            keys().map(|key| format!("m{}", key.number)).chain(channels).collect()
        }
        (Verb::Tell | Verb::Cut | Verb::Forge, 0) => processes().map(|process| process + "->").collect(),
        (_, 0) | (Verb::Suspect, 1) | (Verb::Omit, 2..) | (Verb::Partition, _) => processes().collect(),
        (Verb::Invoke(operation), _) => setup.settings(operation).map(|key| format!("{key}=")).collect(),
        (Verb::Crash, 1) => vec!["reaching".to_string()],
        (Verb::Crash, _) => processes().chain(["none".to_string()]).collect(),
        (Verb::Omit, 1) => Side::VARIANTS.iter().map(Side::to_string).collect(),
        (Verb::Timeout, 1) => setup.spec.timers.iter().map(|timer| timer.name.to_string()).collect(),
        (Verb::Traitor, 1) => {
            let possible = Strategy::VARIANTS.iter().filter(|strategy| strategy.check(setup.problem.values()).is_ok());
            possible.map(Strategy::to_string).collect()
        }
        (Verb::Lie, 1) if !setup.problem.values().is_empty() => {
            let claims = in_flight().take(MOST_MESSAGES).filter_map(|message| engine.claim(message.key));
            let fields = claims.map(|(field, _)| field).unique();
            fields.cartesian_product(setup.problem.values()).map(|(field, value)| format!("{field}={value}")).collect()
        }
        (Verb::Forge, 1) => setup.spec.messages.iter().map(|message| message.kind.to_string()).collect(),
        (Verb::Corrupt | Verb::Lie | Verb::Forge, _) => setup
            .spec
            .messages
            .iter()
            .flat_map(|message| message.fields)
            .unique()
            .map(|field| format!("{field}="))
            .collect(),
        _ => Vec::new(),
    }
}
