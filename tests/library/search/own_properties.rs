//! A lesson's own properties in a search.

use itertools::Itertools;
use jeton::check::{Severity, Verdict};
use jeton::lesson::library::catalogue;
use jeton::lesson::{Fault, Lesson, Run};

use super::against_naive::agreed;
use super::naive::Outcome;
use super::{exhaust, lesson};

const ONE_INSIDE: &str = "processes.filter(p, p.inside).size() <= 1";
const ONE_LEADER: &str = "processes.filter(p, p.up && p.leader == p.id).size() <= 1";

/// The length of the counterexample to that property alone, if there is one.
fn length(lesson: &Lesson, name: &str) -> Option<usize> {
    let mut alone = lesson.clone();
    alone.scope.judged = lesson.setup.properties().into_iter().filter(|property| property.name == name).collect();
    // `one-leader` excuses an overlap after a recovery, which no state shows.
    (0..u8::MAX).for_each(|_| alone.scope.budget.spend(Fault::Recoveries));
    let method = jeton::check::Method::Exhaustive { threads: Some(1), limit: jeton::check::Limit::states(1_000_000) };
    match jeton::check::search_lesson(&alone, method, &mut |_| std::ops::ControlFlow::Continue(())).unwrap().verdict {
        Verdict::Holds => None,
        Verdict::Violated(found) => Some(found.story.len()),
        Verdict::Incomplete(_) => panic!("{} is too big", lesson.title),
    }
}

#[test]
fn restating_a_built_in_property_gives_the_same_verdict_and_length_on_every_lesson() {
    let mut verdicts = Vec::new();
    for listing in catalogue::listings() {
        let original = listing.open().unwrap();
        let (name, expression) = match original.setup.spec.problem.name {
            _ if original.scope.skip.is_some() || ["maekawa-cure", "ring-one-initiator"].contains(&listing.id) => {
                continue;
            }
            "mutual-exclusion" => ("mutual-exclusion", ONE_INSIDE),
            "election" => ("one-leader", ONE_LEADER),
            _ => continue,
        };
        let restated = lesson(&format!("{}\n[property.restated]\nalways = '{expression}'", original.source.text));
        verdicts.push(length(&original, name));
        assert_eq!(verdicts.last(), Some(&length(&restated, "restated")), "{}", listing.id);
    }
    assert!(verdicts.len() > 40 && verdicts.iter().any(Option::is_some) && verdicts.contains(&None));
}

fn own(algorithm: &str, settings: &str, property: &str) -> Lesson {
    lesson(&format!("algorithm = '{algorithm}'\nproperties = []\n{settings}\n[property.x]\n{property}"))
}

#[test]
fn there_is_one_token_until_it_is_lost_or_copied() {
    let one = "always = 'processes.filter(p, p.token).size() + in_flight.filter(m, m.kind == \"TOKEN\").size() == 1'";
    let with = |faults| agreed(&own("chandy", &format!("workload.requesters = [2]\nfaults = {{ {faults} }}"), one));
    assert_eq!(with(""), Outcome::Holds);
    // A request, its delivery to the holder, and then the fault.
    assert_eq!(
        [with("drops = 1"), with("duplicates = 1")],
        [Outcome::Unsafe { actions: 3 }, Outcome::Unsafe { actions: 3 }]
    );
    assert_eq!(with("crashes = 1"), Outcome::Unsafe { actions: 1 });
}

#[test]
fn finally_is_judged_at_every_rest_and_on_fair_cycles() {
    let all_decide = "finally = 'processes.all(p, has(p.decision))'";
    assert_eq!(agreed(&own("gather", "", all_decide)), Outcome::Holds);
    assert!(matches!(agreed(&own("gather", "faults.drops = 1", all_decide)), Outcome::Stuck { .. }));
    let ring = |property| exhaust(&own("le-lann", "workload.requests = 0", property)).verdict;
    assert!(
        matches!(ring("finally = 'p1.inside'"), Verdict::Violated(found) if found.severity == Severity::Starvation)
    );
    // It is false for most of each lap, but no cycle keeps it so.
    assert!(matches!(ring("finally = 'in_flight.exists(m, m.to == 1)'"), Verdict::Holds));
}

#[test]
fn sometimes_has_a_shortest_witness_that_replays_or_no_counterexample() {
    let reachable = own("central", "", "sometimes = 'p1.inside'");
    let finding = exhaust(&reachable);
    assert!(matches!(finding.verdict, Verdict::Holds));
    assert_eq!(
        finding.witnesses[0].commands.iter().join("; "),
        "request p1; deliver p1->p3 REQUEST; deliver p3->p1 REPLY"
    );
    let saved = lesson(&finding.witnesses[0].lesson_text(&reachable).unwrap());
    assert!(saved.breaks.is_empty() && Run::of(&saved, 0, None).unwrap().surprises().next().is_none());
    let never = exhaust(&own("central", "", "sometimes = 'p1.inside && p2.inside'")).verdict;
    assert!(
        matches!(never, Verdict::Violated(found) if found.severity == Severity::Unreached && found.story.is_empty())
    );
}

#[test]
fn the_middle_of_a_round_counts() {
    let apart = "has(p1.decision) && !has(p3.decision)";
    assert_eq!(exhaust(&own("flooding", "", &format!("sometimes = '{apart}'"))).witnesses.len(), 1);
    assert_eq!(agreed(&own("flooding", "", &format!("always = '!({apart})'"))), Outcome::Unsafe { actions: 2 });
}
