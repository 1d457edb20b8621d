//! A sheet on votes and majorities.

use itertools::Itertools;
use toml::{Table, toml};

use super::{Draw, number, with_steps};
use crate::model::words;

const ORDERS: [&str; 2] = ["attack", "retreat"];

pub(crate) fn sheet(draw: &mut Draw) -> Table {
    // An odd number of lieutenants cannot tie.
    let count = draw.one_of(&[4, 6, 8]);
    let attackers = draw.between(1, count - 2);
    let attackers = draw.some_of(attackers, 2..=count);
    let (attack, retreat): (Vec<_>, Vec<_>) = (2..=count).partition(|lieutenant| attackers.contains(lieutenant));
    let named = |group: &[usize]| words::list(group.iter().map(|lieutenant| format!("p{lieutenant}")));
    let lies = retreat.iter().map(|lieutenant| format!("lie p1->p{lieutenant} value={}", ORDERS[1])).collect_vec();
    let (asked, voters) = (draw.between(2, count), draw.between(4, 20));
    let (generals, traitors) = (draw.between(5, 20), draw.between(2, 6));
    let steps = vec![
        toml! {
            say = (format!(
                "{count} generals run OM(1). The commander, p1, is the only traitor. It says attack to {}, and retreat to {}.",
                named(&attack),
                named(&retreat),
            ))
            do = lies
        },
        toml! {
            ask = "How many messages will have been sent by the end of the second round?"
            do = ["round"]
            answer = "messages.sent"
            hint = "The commander writes to each lieutenant. Whom does each of those write to?"
            explain = (format!("{0} orders, and then each of the {0} lieutenants relays to the other {1}.", count - 1, count - 2))
        },
        toml! {
            ask = (format!("What does p{asked} decide?"))
            do = ["settle"]
            answer = (format!("processes.p{asked}.decision"))
            hint = "It has one vote for each lieutenant, itself included."
            explain = (format!("Each lieutenant counts {} for attack and {} for retreat.", attack.len(), retreat.len()))
        },
        figure(
            draw,
            format!("In another group there are {voters} acceptors. How many make the smallest majority?"),
            voters / 2 + 1,
            "A majority is more than half, so that any two share a member.",
        ),
        figure(
            draw,
            format!("With oral messages, how many traitors at most can {generals} generals bear?"),
            (generals - 1) / 3,
            "It takes 3m+1 generals to bear m traitors.",
        ),
        figure(
            draw,
            format!("With oral messages, how many generals at least does it take to bear {traitors} traitors?"),
            3 * traitors + 1,
            "It takes 3m+1 generals to bear m traitors.",
        ),
    ];
    let sheet = toml! {
        algorithm = "oral-messages"
        options = { m = 1 }
        topology = { processes = (number(count)) }
        process = { p1 = { traitor = "manual", input = (ORDERS[0]) } }
    };
    with_steps(sheet, steps)
}

/// A choice among three numbers in a row.
fn figure(draw: &mut Draw, ask: String, right: usize, explain: &str) -> Table {
    let least = right - draw.between(0, right.min(2));
    toml! {
        ask = ask
        choices = ((least..least + 3).map(|choice| choice.to_string()).collect_vec())
        correct = (number(right - least + 1))
        hint = "Try each number. Could the rest outvote or confuse the others?"
        explain = explain
    }
}
