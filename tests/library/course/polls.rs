//! How a class's votes are counted and kept.

use crate::support::lesson;
use jeton::course::{Polls, Quiz, Voter};

const REQUEST: &str = "algorithm = 'ricart-agrawala'\n[[step]]\nask = 'Well?'\ndo = ['request p1']";

fn put(polls: &mut Polls, text: &str) -> usize {
    let lesson = lesson(text);
    polls.put(&lesson, 0, Quiz::of(&lesson).at(0)).unwrap()
}

/// The votes have `|` between them.
fn polled(text: &str, votes: &str) -> Polls {
    let mut polls = Polls::default();
    let serial = put(&mut polls, text);
    for (number, vote) in (1..).zip(votes.split('|')) {
        polls.get_mut(serial).unwrap().vote(&Voter { number, name: String::new() }, vote).unwrap();
    }
    polls
}

fn histogram(text: &str, votes: &str) -> Vec<String> {
    let bars = polled(text, votes).get(0).unwrap().bars().into_iter();
    bars.map(|bar| format!("{}{} x{}", if bar.is_right { "✓" } else { "" }, bar.label, bar.votes)).collect()
}

#[test]
fn the_spellings_of_one_answer_make_one_bar_whether_it_is_right_or_wrong() {
    let asking = |path, votes| histogram(&format!("{REQUEST}\nanswer = '{path}'"), votes);
    assert_eq!(asking("processes.p1.vector", "1,0,0|[1 0 0]|1, 0, 0|100|010|(0;1;0)"), ["✓[1,0,0] x4", "[0,1,0] x2"]);
    assert_eq!(asking("processes.p1.up", "y|Yes|true|n|NO"), ["✓yes x3", "no x2"]);
    assert_eq!(asking("messages.sent", "2|two|4/2|3 messages|3.0"), ["✓2 x3", "3 x2"]);
    assert_eq!(asking("entries", "p1 -> p2|1 then 2|nobody"), ["p1, p2 x2", "✓none x1"]);
    assert_eq!(asking("messages.sent", "1/0|0/0").len(), 2);
}

#[test]
fn nonsense_is_refused_even_where_the_answer_is_nobody() {
    let mut polls = polled(&format!("{REQUEST}\nanswer = 'entries'"), "p1");
    assert!(polls.get_mut(0).unwrap().vote(&Voter { number: 2, name: String::new() }, "banana").is_err());
}

#[test]
fn a_vote_of_another_kind_is_sent_back_with_the_kind_that_is_wanted() {
    let text = "algorithm = 'two-phase-commit'\n[[step]]\nask = 'Well?'\ndo = ['start p1', 'settle']
answer = 'processes.p2.decision'";
    assert_eq!(histogram(text, "commit|commits|Abort|it aborts|aborted"), ["abort x3", "✓commit x2"]);
    let mut polls = polled(text, "commit");
    let poll = polls.get_mut(0).unwrap();
    let refusal = poll.vote(&Voter { number: 2, name: String::new() }, "oui").unwrap_err();
    assert_eq!((refusal.cause.ends_with("(abort, commit or none)"), poll.turnout()), (true, 1));
}

#[test]
fn opinions_are_counted_together_and_saved_as_typed() {
    let long = "why? ".repeat(30) + "Why";
    let votes = format!("Τα ρολόγια|τα ρολόγια.|=1+1|{long}");
    assert_eq!(histogram(REQUEST, &votes)[0], "Τα ρολόγια x2");
    let csv = polled(REQUEST, &votes).csv();
    let answers = Vec::from_iter(csv.lines().skip(1).map(|line| line.rsplit(',').nth(1).unwrap()));
    assert_eq!(answers, ["Τα ρολόγια", "τα ρολόγια.", "'=1+1", &long]);
}

#[test]
fn an_edit_keeps_the_votes_unless_it_changes_the_question_or_its_answer() {
    let text = format!("{REQUEST}\nanswer = 'messages.sent'\n[[step]]\nsay = 'Before'");
    let turnout_after = |old, new| {
        let mut polls = polled(&text, "2");
        let serial = put(&mut polls, &text.replace(old, new));
        polls.get(serial).unwrap().turnout()
    };
    assert_eq!(turnout_after("Before", "After"), 1);
    assert_eq!(turnout_after("Well?", "How many?"), 0);
    assert_eq!(turnout_after("'request p1'", "'request p1', 'request p2'"), 0);
}
