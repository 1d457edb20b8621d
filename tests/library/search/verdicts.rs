//! What the search says of sizes and faults whose answer is known.

use std::ops::ControlFlow;

use itertools::Itertools;

use super::{assert_replays, exhaust, exhaust_from, lesson};
use crate::support::Trial;
use jeton::check::{self, Cutoff, Finding, Limit, Method, Verdict};
use jeton::lesson::Lesson;
use jeton::lesson::library::catalogue;
use jeton::problems::mutex;

fn peers_work(processes: usize, requests: usize) -> Lesson {
    lesson(&format!(
        "algorithm = 'ricart-agrawala'\nproperties = ['mutual-exclusion', 'progress']\noptions.clock = 'sequence'
        topology.processes = {processes}\nworkload.requests = {requests}"
    ))
}

fn told(finding: &Finding) -> String {
    match &finding.verdict {
        Verdict::Violated(found) => format!("{:?}: {}", found.outcome(), found.commands().join("; ")),
        other => format!("{other:?}"),
    }
}

/// Stateright and Spin agree on these.
#[test]
fn it_counts_the_states_that_other_checkers_do() {
    for (processes, requests, states) in [(2, 1, 30), (2, 2, 126), (3, 1, 2_049), (3, 2, 25_674), (3, 3, 122_015)] {
        let finding = exhaust(&peers_work(processes, requests));
        assert_eq!((told(&finding), finding.progress.states), ("Holds".to_string(), states));
    }
}

#[test]
fn a_limit_one_state_short_gives_no_verdict() {
    let lesson = peers_work(3, 1);
    let limited = |states| exhaust_from(&lesson.bare_start(), &lesson.scope, 2, states);
    assert_eq!(told(&limited(2_049)), "Holds");
    assert_eq!((told(&limited(2_048)), limited(2_048).progress.states), ("Incomplete(States)".to_string(), 2_048));
}

#[test]
fn running_out_of_memory_or_patience_gives_no_verdict() {
    let lesson = peers_work(3, 2);
    let search = |bytes, most| {
        let method = Method::Exhaustive { threads: None, limit: Limit { states: usize::MAX, bytes } };
        let mut watcher = |progress: check::Progress| {
            if progress.states > most { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        };
        check::search(&lesson.bare_start(), &lesson.scope, method, &mut watcher).unwrap().verdict
    };
    assert!(matches!(search(500_000, usize::MAX), Verdict::Incomplete(Cutoff::Memory)));
    assert!(matches!(search(usize::MAX, 1_000), Verdict::Incomplete(Cutoff::Interrupted)));
}

#[test]
fn the_threads_change_nothing() {
    let lesson = lesson(
        "algorithm = 'maekawa'\noptions.resolve = false\ntopology.processes = 4\nworkload.requesters = [1, 2, 4]",
    );
    let results = [1, 2, 5].map(|threads| exhaust_from(&lesson.bare_start(), &lesson.scope, threads, 60_000));
    assert!(told(&results[0]).contains("progress") && results[0].progress.states > 10_000, "{results:?}");
    assert!(results.iter().map(|finding| (told(finding), finding.progress)).all_equal());
}

#[test]
fn each_algorithm_holds_under_the_faults_that_it_claims_to_survive() {
    let claims = [
        "algorithm = 'central'\nnetwork.order = 'any'\nworkload.requests = 2\noptions.deny = true",
        "algorithm = 'central'\noptions.failover = true\nfaults.crashes = 1",
        "algorithm = 'lamport'\noptions.skip-reply = true\ntopology.processes = 2\nworkload.requests = 2\nfaults.tells = 1",
        "algorithm = 'ricart-agrawala'\nnetwork.order = 'any'",
        "algorithm = 'le-lann'\noptions.acknowledge = true\nnetwork.order = 'any'",
        "algorithm = 'le-lann'\noptions.monitor = true\ntopology.processes = 2\nfaults.crashes = 1",
        "algorithm = 'chandy'\nnetwork.order = 'any'",
        "algorithm = 'raymond'\ntopology.processes = 4\nnetwork.order = 'any'",
        "algorithm = 'maekawa'\nworkload.requesters = [1, 2]",
        "algorithm = 'bully'\nfaults.crashes = 2",
        "algorithm = 'bully'\nfaults = { crashes = 1, recoveries = 1 }\nworkload.initiators = [1]",
        "algorithm = 'chang-roberts'\ntopology.processes = [2, 4, 1, 3]",
        "algorithm = 'gather'\nnetwork.order = 'any'\nfaults.duplicates = 1\noptions.start = 'first-message'",
        "algorithm = 'flooding'\ntopology.processes = 4\noptions.f = 2\nfaults.crashes = 2",
        "algorithm = 'flooding'\ntopology.processes = 4\noptions = { f = 2, early = true }\nfaults.crashes = 2",
        "algorithm = 'flooding'\ntopology.processes = 4\noptions = { f = 2, k = 2 }\nfaults.crashes = 2",
        "algorithm = 'approximate'\ntopology.processes = 4\noptions.epsilon = 1\nfaults.traitors = 1",
        "algorithm = 'oral-messages'\noptions.values = ['u', 'v', 'w']\nfaults.traitors = 1",
        "algorithm = 'two-phase-commit'\nfaults = { crashes = 1, recoveries = 1, drops = 1, early-timeouts = 1 }
        properties = ['uniform-agreement', 'validity', 'integrity']",
        "algorithm = 'atomic-broadcast'\nnetwork.order = 'any'\nworkload.requesters = [2, 3]",
        "algorithm = 'atomic-broadcast'\nnetwork.order = 'any'\nworkload.requesters = [2, 3]\noptions.method = 'agreed'",
        "algorithm = 'paxos'\ntopology.processes = 2\nnetwork.order = 'any'\noptions.attempts = 1
        faults = { crashes = 1, recoveries = 1, drops = 1, early-timeouts = 1 }",
    ];
    let verdicts = claims.iter().map(|text| (text, told(&exhaust(&lesson(text)))));
    let failures = verdicts
        .filter(|(_, verdict)| verdict != "Holds")
        .map(|(text, verdict)| format!("{text}\n{verdict}"))
        .join("\n\n");
    assert!(failures.is_empty(), "{failures}");
}

#[test]
fn an_omitter_may_omit_for_ever() {
    let text = "algorithm = 'le-lann'\noptions.acknowledge = true\nworkload.requesters = [1]\nfaults.omitters = 1";
    let verdict = told(&exhaust(&lesson(text)));
    assert!(
        verdict.contains("progress is violated") && verdict.contains("loop") && verdict.contains("miss"),
        "{verdict}"
    );
}

/// Its states are laid out anew many times, with some fields narrower than before.
#[test]
fn a_tell_cannot_hurt_an_algorithm_that_reads_no_clock() {
    let lesson = lesson("algorithm = 'chandy'\nfaults.tells = 1");
    assert_eq!(told(&exhaust_from(&lesson.bare_start(), &lesson.scope, 2, 1_000_000)), "Holds");
}

#[test]
fn a_traitor_may_say_what_nobody_proposed() {
    let finding = exhaust(&lesson("algorithm = 'flooding'\nproperties = ['validity']\nfaults.traitors = 1"));
    assert!(told(&finding).contains("validity is violated"), "{finding:?}");
}

#[test]
fn a_search_from_the_middle_of_a_run_knows_what_happened_before() {
    let text = "algorithm = 'central'\nbreaks = ['causal-order']\nworkload.requesters = [1, 2]";
    let from = |actions: &[&str]| {
        let mut trial = Trial::new(text);
        actions.iter().for_each(|action| _ = trial.act(action));
        told(&exhaust_from(&trial.engine, &trial.lesson.scope, 1, 10_000))
    };
    assert!(from(&["request p1", "tell p1->p2"]).contains("causal order is violated"));
    assert_eq!(from(&["tell p1->p2", "request p1"]), "Holds");
    assert!(from(&["request p1", "crash p3"]).contains("progress is violated"));
}

#[test]
fn random_schedules_find_a_violation_at_a_size_too_big_to_exhaust_and_never_say_holds() {
    let sample = |text: &str, seed| {
        let lesson = lesson(&format!("{text}\ntopology.processes = 8"));
        let method = Method::Random { runs: 20, seed };
        (
            check::search(&lesson.bare_start(), &lesson.scope, method, &mut |_| ControlFlow::Continue(())).unwrap(),
            lesson,
        )
    };
    assert_eq!(told(&sample("algorithm = 'raymond'", 1).0), "Incomplete(Sampled)");
    let broken = "algorithm = 'chandy'\noptions.literal = true\nproperties = ['no-spurious-entry']";
    let (finding, lesson) = sample(broken, 1);
    let Verdict::Violated(found) = &finding.verdict else { panic!("{finding:?}") };
    assert_eq!(found.properties().collect_vec(), [mutex::NO_SPURIOUS_ENTRY]);
    assert_replays(&lesson, found);
    assert_eq!(told(&sample(broken, 1).0), told(&finding));
    assert_ne!(told(&sample(broken, 2).0), told(&finding));
}

#[test]
fn no_built_in_lesson_is_searched_otherwise_than_it_says() {
    assert!(unfinished_lessons(100_000).len() <= 15);
}

/// The limit stands in for time: `benches/search.rs` shows that so many states take under two seconds.
#[test]
#[ignore = "a long sweep"]
fn every_built_in_lesson_is_searched_to_its_end_or_says_why_not() {
    assert_eq!(unfinished_lessons(1_100_000), [""; 0]);
}

fn unfinished_lessons(most_states: usize) -> Vec<&'static str> {
    let mut unfinished = Vec::new();
    let lessons = catalogue::listings().into_iter().map(|listing| (listing.id, listing.open().unwrap()));
    let surprise = |(id, lesson): (&'static str, Lesson)| {
        let finding = super::exhaust_within(&lesson, most_states);
        let is_as_said = match &finding.verdict {
            Verdict::Holds => lesson.scope.breaks.is_empty(),
            Verdict::Violated(found) if found.cutoff.is_none() => {
                found.properties().all(|property| lesson.scope.breaks.contains(&property))
            }
            _ => {
                unfinished.push(id);
                true
            }
        };
        (!is_as_said).then(|| format!("{id}: {}", told(&finding)))
    };
    let surprises = lessons.filter(|(_, lesson)| lesson.scope.skip.is_none()).filter_map(surprise).join("\n");
    assert!(surprises.is_empty(), "{surprises}");
    unfinished
}
