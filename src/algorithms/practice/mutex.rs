//! Sheets on mutual exclusion.

use itertools::Itertools;
use toml::{Table, toml};

use super::{Draw, actions, at, number, with_steps};
use crate::model::words;

const LAMPORT: (&str, &str) = ("lamport", "Lamport's algorithm");
const RICART_AGRAWALA: (&str, &str) = ("ricart-agrawala", "Ricart-Agrawala");

fn requests_then_rest(requests: impl Iterator<Item = String>) -> Vec<String> {
    requests.chain(["settle".to_string()]).collect()
}

pub(crate) fn entry_order(draw: &mut Draw) -> Table {
    const RULE: &str = "The lower stamp goes first. Between equal stamps, the lower id does.";
    let ((algorithm, name), count) = (draw.one_of(&[LAMPORT, RICART_AGRAWALA]), draw.between(4, 5));
    let mut steps =
        vec![toml! { say = (format!("{count} processes run {name}. They ask in waves, each at one moment.")) }];
    let mut entered = 0;
    for wave in 0..4 {
        let size = draw.between(3, count);
        let askers = draw.some_of(size, 1..=count);
        // Far enough apart that no clock has run past the next wave's stamps.
        let stamps = askers.iter().map(|&asker| (asker, 100 * wave + draw.between(3, 8))).collect_vec();
        let told = words::list(stamps.iter().map(|(asker, stamp)| format!("p{asker} with {stamp}")));
        let place = draw.between(0, 2);
        let (ask, answer) = match wave {
            0 => ("In what order do they enter?".to_string(), "entries".to_string()),
            _ => (
                format!("Which enters {}?", ["first", "second", "third"][place]),
                format!("entries.{}", entered + place),
            ),
        };
        steps.push(toml! {
            ask = (format!("These ask, with these stamps: {told}. {ask}"))
            do = (requests_then_rest(stamps.iter().map(|(asker, stamp)| format!("request p{asker} stamp={stamp}"))))
            answer = answer
            hint = "Sort the requests by stamp. What settles a tie?"
            explain = RULE
        });
        entered += size;
    }
    with_steps(toml! { algorithm = algorithm topology = { processes = (number(count)) } }, steps)
}

/// A message moves two of the clocks before the three ask.
pub(crate) fn requests(draw: &mut Draw) -> Table {
    let (clocks, [from, to, _]) = ([(); 3].map(|()| draw.between(1, 9)), draw.shuffled([1, 2, 3]));
    let mut stamps = clocks.map(|clock| clock + 1);
    stamps[to - 1] = clocks[to - 1].max(clocks[from - 1] + 1) + 2;
    stamps[from - 1] += 1;
    let order = (1..=3).sorted_by_key(|&id| (stamps[id - 1], id)).map(number).collect_vec();
    let question = toml! {
        ask = (format!(
            "The Lamport clocks of p1, p2 and p3 are {}. p{from} sends p{to} a message, which arrives. Then all three ask to \
             enter at once, under Ricart-Agrawala. To ask is an event too, and a tie goes to the lower id. In what order do they enter?",
            words::list(clocks)
        ))
        do = (actions(&format!("tell p{from}->p{to}, step, request p1, request p2, request p3, settle")))
        answer = "entries"
        hint = "Move the clocks for the send, for the receipt, and for each request."
        explain = (format!("The stamps of p1, p2 and p3 are {}. The lowest stamp goes first, and of equal ones the lower id.", words::list(stamps)))
        expect = (at("entries", order))
    };
    let process =
        Table::from_iter((1..).zip(clocks).map(|(id, clock)| (format!("p{id}"), at("clock", number(clock)).into())));
    with_steps(toml! { algorithm = "ricart-agrawala" process = process }, vec![question])
}

pub(crate) fn messages(draw: &mut Draw) -> Table {
    let ((algorithm, name), kinds, rule) = draw.one_of(&[
        (("central", "the central algorithm"), &["REQUEST", "REPLY", "RELEASE"][..], "once"),
        (LAMPORT, &["REQUEST", "REPLY", "RELEASE"], "once for each other process"),
        (RICART_AGRAWALA, &["REQUEST", "OK"], "once for each other process"),
    ]);
    let count = draw.between(4, 9);
    let mut steps = vec![toml! { say = (format!("{count} processes run {name}. No message has been sent yet.")) }];
    for wave in 0..4 {
        let size = draw.between(1, 3);
        // The last process is the coordinator, where there is one.
        let askers = draw.some_of(size, 1..count).into_iter().sorted().map(|asker| format!("p{asker}")).collect_vec();
        let (what, answer) = match draw.one_of(kinds) {
            kind if wave % 2 == 1 => (format!("{kind} messages"), format!("messages.by_kind.{kind}")),
            _ => ("messages".to_string(), "messages.sent".to_string()),
        };
        let verbs = if size == 1 { "enters and leaves" } else { "each enter and leave" };
        steps.push(toml! {
            ask = (format!("Now {} {verbs}. How many {what} will have been sent since the start?", words::list(&askers)))
            do = (requests_then_rest(askers.iter().map(|asker| format!("request {asker}"))))
            answer = answer
            hint = "Work out what one entry costs, and count every entry so far."
            explain = (format!("An entry takes each of {} {rule}.", words::list(kinds)))
        });
    }
    with_steps(toml! { algorithm = algorithm topology = { processes = (number(count)) } }, steps)
}
