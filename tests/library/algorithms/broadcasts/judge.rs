//! The judge of broadcast, against each property's definition.

use std::collections::BTreeSet;

use itertools::{Itertools, iproduct};

use crate::monkey::Monkey;
use crate::support::{fact, lesson};
use jeton::model::{Datum, Fact, Mask, Problem, Roster};

const PROCESSES: usize = 3;

/// A broadcast is known by its place in the history.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Deed {
    Broadcast,
    Deliver(usize),
    Crash,
}

type History = Vec<(usize, Deed)>;

/// It mostly delivers what is due, in any order, and now and then something twice.
fn history(seed: u64) -> History {
    let (mut monkey, mut history) = (Monkey::new(seed), History::new());
    for _ in 0..4 + monkey.below(30) {
        let process = monkey.below(PROCESSES);
        let broadcasts = history.iter().positions(|(_, deed)| *deed == Deed::Broadcast).collect_vec();
        let due = broadcasts.iter().copied().filter(|&one| !history.contains(&(process, Deed::Deliver(one))));
        let due = due.collect_vec();
        let deed = match monkey.below(60) {
            _ if history.contains(&(process, Deed::Crash)) => continue,
            0 | 1 => Deed::Crash,
            2 if !broadcasts.is_empty() => Deed::Deliver(monkey.pick(&broadcasts)),
            ..25 if broadcasts.len() < 4 => Deed::Broadcast,
            _ if due.is_empty() => continue,
            ..45 => Deed::Deliver(due[0]),
            _ => Deed::Deliver(monkey.pick(&due)),
        };
        history.push((process, deed));
    }
    history
}

fn happened_before(history: &History, first: usize, second: usize) -> bool {
    (0..second).filter(|&place| history[place].0 == history[second].0).any(|place| {
        let cause = if let Deed::Deliver(one) = history[place].1 { one } else { place };
        cause == first || happened_before(history, first, cause)
    })
}

fn by_definition(history: &History) -> BTreeSet<&'static str> {
    let broadcasts = history.iter().positions(|(_, deed)| *deed == Deed::Broadcast).collect_vec();
    let is_correct = |process| !history.contains(&(process, Deed::Crash));
    let when = |process, one| history.iter().position(|&event| event == (process, Deed::Deliver(one)));
    let is_left_out = |one| (0..PROCESSES).any(|process| is_correct(process) && when(process, one).is_none());
    let is_unshared = |counts: &dyn Fn(usize) -> bool| {
        iproduct!(0..PROCESSES, &broadcasts).any(|(by, &one)| counts(by) && when(by, one).is_some() && is_left_out(one))
    };
    let is_inverted = |precedes: &dyn Fn(usize, usize) -> bool| {
        iproduct!(0..PROCESSES, &broadcasts, &broadcasts).any(|(process, &first, &second)| {
            let is_early = |late| when(process, first).is_none_or(|early| early > late);
            when(process, second).is_some_and(is_early) && precedes(first, second)
        })
    };
    let verdicts = [
        (
            "integrity",
            !history
                .iter()
                .filter_map(|&(by, deed)| if let Deed::Deliver(one) = deed { Some((by, one)) } else { None })
                .all_unique(),
        ),
        ("delivery", broadcasts.iter().any(|&one| is_correct(history[one].0) && is_left_out(one))),
        ("agreement", is_unshared(&is_correct)),
        ("uniform-agreement", is_unshared(&|_| true)),
        ("fifo-order", is_inverted(&|first, second| first < second && history[first].0 == history[second].0)),
        ("causal-order", is_inverted(&|first, second| happened_before(history, first, second))),
    ];
    verdicts.into_iter().filter(|(_, is_broken)| *is_broken).map(|(name, _)| name).collect()
}

/// The broadcasts are given this many different values.
fn by_the_judge(problem: &dyn Problem, history: &History, values: usize) -> BTreeSet<&'static str> {
    let roster = Roster::numbered(PROCESSES);
    let (mut judge, mut violations) = (problem.judge(&roster), Vec::new());
    for (place, &(slot, deed)) in history.iter().enumerate() {
        let told = |name, one| fact(name, roster.at(slot), vec![Datum::number((one % values) as f64)], Mask::default());
        let fact = match deed {
            Deed::Broadcast => told("broadcast", place),
            Deed::Deliver(one) => told("deliver", one),
            Deed::Crash => Fact::Crashed(roster.at(slot)),
        };
        judge.observe(&fact, &mut violations);
    }
    assert_eq!(judge.is_owed(), !judge.debts().is_empty());
    violations.into_iter().chain(judge.debts()).map(|violation| violation.property.name).collect()
}

#[test]
fn it_finds_just_what_the_definitions_do_and_equal_values_raise_no_false_alarm() {
    let (problem, mut found) = (lesson("algorithm = 'reliable-broadcast'").setup.problem.clone(), Vec::new());
    for history in (0..3000).map(history) {
        let (expected, judged) = (by_definition(&history), by_the_judge(&*problem, &history, usize::MAX));
        found.extend(if expected.is_empty() { vec!["nothing"] } else { expected.iter().copied().collect() });
        // A value that is delivered twice counts as two, and so upsets the other verdicts.
        if expected.contains("integrity") {
            assert!(judged.contains("integrity"), "{history:?}");
        } else {
            assert_eq!(judged, expected, "{history:?}");
            assert!(by_the_judge(&*problem, &history, 2).is_subset(&expected), "{history:?}");
        }
    }
    let counts = found.into_iter().counts();
    assert!(counts.len() == 7 && counts.values().all(|&count| count > 100), "{counts:?}");
}
