//! Bracha's broadcast against traitors: in a search, by strategy, and by forgery.

use itertools::iproduct;
use strum::VariantArray;

use super::{broken, violated};
use crate::search::exhaust_from;
use crate::support::{Trial, lesson};
use jeton::check::Verdict;
use jeton::engine::Strategy;
use jeton::lesson::library::catalogue;

#[test]
fn a_lying_sender_breaks_agreement_only_without_amplification() {
    let staged = catalogue::find("challenge-leave-one-out".as_ref(), None).unwrap().source.text.to_string();
    assert_eq!(broken(&staged), "agreement");
    assert_eq!(broken(&staged.replace("amplify = false", "amplify = true")), "");
}

#[test]
#[ignore = "a long sweep"]
fn from_the_start_too_whoever_the_traitor_is() {
    for (traitor, amplify, expected) in [(1, false, "agreement"), (1, true, ""), (4, true, "")] {
        let lesson = lesson(&format!(
            "algorithm = 'bracha'\noptions.amplify = {amplify}\nprocess.p{traitor}.traitor = 'manual'"
        ));
        let finding = exhaust_from(&lesson.bare_start(), &lesson.scope, 2, 30_000_000);
        println!("p{traitor} a traitor, amplify = {amplify}: {} states", finding.progress.states);
        match finding.verdict {
            Verdict::Holds => assert_eq!(expected, ""),
            Verdict::Violated(found) => {
                assert!(found.cutoff.is_none() && found.properties().all(|one| one.name == expected))
            }
            Verdict::Incomplete(_) => panic!("unfinished"),
        }
    }
}

/// A property of the lesson's own turns the reduction off.
#[test]
fn the_reduced_search_breaks_just_what_the_full_one_does() {
    let sizes = ["topology.processes = 3, options.f = 1", "topology.processes = 2, options.f = 0"];
    let mut verdicts = Vec::new();
    for (size, fault, property) in iproduct!(
        sizes,
        ["process.p1.traitor = 'manual'", "process.p2.traitor = 'manual'", "faults.crashes = 1"],
        ["integrity", "delivery", "agreement"]
    ) {
        let text = format!("algorithm = 'bracha'\nproperties = ['{property}']\n{}\n{fault}", size.replace(", ", "\n"));
        verdicts.push(broken(&text));
        assert_eq!(verdicts.last(), Some(&broken(&format!("{text}\nproperty.plain.always = 'true'"))), "{text}");
    }
    assert!(["", "integrity", "delivery", "agreement"].iter().all(|one| verdicts.contains(&one.to_string())));
}

#[test]
fn it_keeps_its_promises_against_f_traitors_of_every_strategy() {
    for (f, strategy, seed) in iproduct!(1..=2, Strategy::VARIANTS, 0..20) {
        let traitors: String = (1..=f).map(|id| format!("process.p{id}.traitor = '{strategy}'\n")).collect();
        Trial::new(&format!(
            "algorithm = 'bracha'\noptions.f = {f}\ntopology.processes = {}\nseed = {seed}\n{traitors}
            network = {{ order = 'any', delay = [1, 9], duplication = 0.1 }}
            workload = {{ broadcasts = 2, requesters = [1, 3] }}",
            3 * f + 1 + seed % 3
        ))
        .assert_promises_kept();
    }
}

fn with_traitor(algorithm: &str, options: &str, actions: &[String]) -> Trial {
    let mut trial = Trial::new(&format!(
        "algorithm = '{algorithm}'\noptions = {{ {options} }}\ntopology.processes = 4
        process.p1.traitor = 'manual'\nworkload.broadcasts = 0"
    ));
    actions.iter().for_each(|action| _ = trial.act(action));
    trial
}

#[test]
fn a_traitor_may_forge_a_broadcast_of_its_own_but_not_another_s() {
    let sends = [2, 3, 4].map(|to| format!("forge p1->p{to} SEND number=7 value=a"));
    let report = with_traitor("bracha", "", &sends).assert_promises_kept();
    assert_eq!(report["processes"]["p3"]["delivered"], serde_json::json!(["a"]));
    let readies = [2, 3, 4].map(|to| format!("forge p1->p{to} READY sender=2 number=1 value=a"));
    assert_eq!(with_traitor("bracha", "", &readies).assert_promises_kept()["outputs"], serde_json::json!([]));
    assert_eq!(violated(&with_traitor("bracha", "f = 0", &readies).finish()), "integrity");
}

#[test]
fn passing_a_value_on_is_no_defence_against_a_sender_that_gives_out_two() {
    let lie = |kind| ["broadcast p1 a".to_string(), format!("lie p1->p4 {kind} value=b")];
    let eager = with_traitor("reliable-broadcast", "", &lie("DATA")).finish();
    assert_eq!(violated(&eager), "agreement consistency uniform-agreement");
    assert_eq!(violated(&with_traitor("bracha", "", &lie("SEND")).finish()), "");
}
