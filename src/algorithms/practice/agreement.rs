//! Questions on Paxos and on two-phase commit.

use itertools::Itertools;
use toml::{Table, toml};

use super::{Draw, actions, at, named, with_steps};

/// Two ballots are each accepted by one acceptor at most, and then a third begins.
pub(crate) fn ballots(draw: &mut Draw) -> Table {
    let ([first, second, own], [a, b, _]) = (draw.shuffled(["red", "green", "blue"]), draw.shuffled([1, 2, 3]));
    let (has_first, unheard) = (draw.between(0, 3) > 0, draw.one_of(&[a, b, b, 6 - a - b]));
    let scene = format!(
        "start p4, wait 2, crash p4 reaching {}, wait 2, cut p5->p{a}, start p5, wait 2, crash p5 reaching p{b}, wait 2, heal",
        if has_first { format!("p{a}") } else { "none".into() },
    );
    let earlier = if has_first { format!("Only p{a} accepted {first}") } else { format!("Nobody accepted {first}") };
    let (value, why) = match (unheard == b, has_first) {
        (false, _) => (second, "Ballot 5 is the highest that it hears of."),
        (true, true) => (first, "It hears of ballot 4 alone, and a reported value comes before its own."),
        (true, false) => (own, "No value is reported to it, so it is free."),
    };
    let heard = named(&(1..=3).filter(|&acceptor| acceptor != unheard).collect_vec());
    let question = toml! {
        ask = (format!(
            "Paxos has the acceptors p1, p2 and p3. {earlier}, in ballot 4. Only p{b} accepted {second}, in ballot 5. \
             Now p6, which wants {own}, opens ballot 6 and gets promises from {heard}. Which value does it ask them to accept?"
        ))
        do = (actions(&format!("cut p6->p{unheard}, start p6, settle")))
        answer = "processes.p6.decision"
        hint = "Each promise reports what its sender last accepted."
        explain = why
        expect = (at("processes.p6.decision", value))
    };
    let sheet = toml! {
        algorithm = "paxos"
        options = { acceptors = [1, 2, 3], proposers = [4, 5, 6], attempts = 1 }
        topology = { processes = 6 }
        process = { p4 = { input = first }, p5 = { input = second }, p6 = { input = own } }
    };
    with_steps(sheet, vec![toml! { do = (actions(&scene)) }, question])
}

/// The coordinator crashes while it asks for the votes, or while it announces its decision.
pub(crate) fn commit(draw: &mut Draw) -> Table {
    let ([asked, other, third], has_refusal, has_decided) =
        (draw.shuffled([2, 3, 4]), draw.between(0, 3) == 0, draw.coin());
    let reached = match (has_decided, draw.coin()) {
        (true, true) => vec![],
        (true, false) => vec![third],
        (false, true) => vec![asked, other, third],
        (false, false) => vec![asked, other],
    };
    let (outcome, why) = match (has_decided, reached.len()) {
        _ if has_refusal => (1, format!("p{other} voted no, so it has aborted, and says so.")),
        (true, 1) => (0, format!("p{third} has the decision, and passes it on.")),
        (false, 2) => (1, format!("p{third} has not voted, so it may abort, and says so.")),
        _ => (2, "All who are alive voted yes and know no more. p1 may have logged either result.".to_string()),
    };
    let whom = if reached.is_empty() { "nobody".to_string() } else { named(&reached) };
    let (story, wait) = match has_decided {
        true => (format!("All vote, and p1's DECISION reaches {whom}"), "wait 2"),
        false => (format!("p1's PREPARE reaches {whom}"), ""),
    };
    let reaching = if reached.is_empty() { "none".to_string() } else { reached.iter().join(" ") };
    let votes = if has_refusal { format!("Only p{other} would vote no") } else { "All would vote yes".to_string() };
    let question = toml! {
        ask = (format!(
            "p1 coordinates a two-phase commit among four. {votes}. {story}, and p1 crashes for good. \
             A site in doubt asks the others. What does p{asked} do in the end?"
        ))
        choices = ["Commit", "Abort", "Stay in doubt"]
        correct = (outcome as i64 + 1)
        do = (actions(&format!("start p1, {wait}, crash p1 reaching {reaching}, settle")))
        hint = "Can any live site be sure of the result?"
        explain = why
        expect = (at(format!("processes.p{asked}.decision"), ["commit", "abort", "absent"][outcome]))
    };
    let sheet = toml! {
        algorithm = "two-phase-commit"
        properties = ["uniform-agreement"]
        options = { ask-peers = true }
        topology = { processes = 4 }
        process = (at(format!("p{other}"), at("input", if has_refusal { "no" } else { "yes" })))
    };
    with_steps(sheet, vec![question])
}
