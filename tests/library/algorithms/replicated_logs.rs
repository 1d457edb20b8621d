//! Raft and PBFT: their costs, their promises under faults, and their traps.

use itertools::Itertools;
use serde_json::{Value, json};
use strum::VariantArray;

use crate::monkey::Monkey;
use crate::search::broken;
use crate::support::{Trial, fact, lesson};
use jeton::engine::Strategy;
use jeton::lesson::library::catalogue;
use jeton::model::{Datum, Mask};

/// One of a loss, a split, a crash and a recovery, which may be impossible now. At most `most_down` are down at once.
fn mishap(trial: &Trial, monkey: &mut Monkey, most_down: usize) -> String {
    let (engine, everyone) = (&trial.engine, trial.lesson.setup.roster.iter().collect_vec());
    let down = everyone.iter().filter(|&&process| !engine.health().is_up(process)).collect_vec();
    let (one, other): (Vec<_>, Vec<_>) = everyone.iter().copied().partition(|_| monkey.one_in(2));
    match monkey.below(8) {
        0 => format!("partition {} | {}", one.iter().join(" "), other.iter().join(" ")),
        1 | 2 => "heal".to_string(),
        3 if down.len() < most_down => format!("crash {}", monkey.pick(&everyone)),
        4 if !down.is_empty() => format!("recover {}", monkey.pick(&down)),
        _ => {
            let lost = engine.in_flight().nth(monkey.below(engine.in_flight_count().max(1)));
            format!("drop m{}", lost.map_or(0, |message| message.key.number))
        }
    }
}

/// Nothing breaks, and once the faults end every loyal process applies every command that is owed.
fn survives(settings: &str, seed: u64, most_down: usize) {
    let mut monkey = Monkey::new(seed);
    let mut trial = Trial::new(&format!(
        "{settings}\nseed = {seed}\nnetwork = {{ order = 'any', delay = [1, 4] }}\nworkload.broadcasts = 0"
    ));
    let everyone = trial.lesson.setup.roster.iter().collect_vec();
    for turn in 0..40 {
        _ = trial.attempt(&mishap(&trial, &mut monkey, most_down));
        if turn % 8 == 0 {
            _ = trial.attempt(&format!("broadcast {} c{turn}", monkey.pick(&everyone)));
        }
        trial.act(&format!("wait {}", monkey.below(12)));
    }
    everyone.iter().for_each(|process| _ = trial.attempt(&format!("recover {process}")));
    let loyal = everyone.into_iter().filter(|&process| trial.engine.health().strategy(process).is_none()).collect_vec();
    let report = trial.act("heal").act(&format!("broadcast {} last", loyal[0])).assert_promises_kept();
    assert_eq!(report["properties"]["delivery"], "holds", "{trial}");
    let mut logs = loyal.iter().map(|process| &report["processes"][process.to_string()]["delivered"]);
    assert!(logs.all_equal_value().unwrap().as_array().unwrap().contains(&json!("last")), "{trial}");
}

fn raft_survives(seed: u64) {
    let n = [3, 4, 5][seed as usize % 3];
    survives(&format!("algorithm = 'raft'\ntopology.processes = {n}"), seed, n);
}

/// A traitor of each strategy in each place, or none.
fn pbft_survives(seed: u64) {
    let strategy = Strategy::VARIANTS.get(seed as usize % (Strategy::VARIANTS.len() + 1));
    let traitor = strategy.map(|strategy| format!("process.p{}.traitor = '{strategy}'", 1 + seed / 6 % 4));
    survives(&format!("algorithm = 'pbft'\n{}", traitor.unwrap_or_default()), seed, 2);
}

#[test]
fn both_survive_random_faults() {
    (0..30).for_each(raft_survives);
    (0..24).for_each(pbft_survives);
}

#[test]
#[ignore = "a long sweep"]
fn both_survive_a_thousand_runs() {
    (1000..2000).for_each(raft_survives);
    (1000..2000).for_each(pbft_survives);
}

fn sent(report: Value) -> u64 {
    report["messages"]["sent"].as_u64().unwrap()
}

#[test]
fn a_command_costs_what_the_formula_says() {
    for n in [2, 3, 4, 7, 10] {
        let settings = format!("topology.processes = {n}\nworkload.broadcasts = 0");
        let mut raft = Trial::new(&format!("algorithm = 'raft'\n{settings}"));
        assert_eq!(sent(raft.act("timeout p1").act("wait 4").report()), 4 * (n - 1), "an election and a heartbeat");
        assert_eq!(sent(raft.act("broadcast p1 a").act("wait 2").report()), 6 * (n - 1));
        let mut pbft = Trial::new(&format!("algorithm = 'pbft'\noptions.f = {}\n{settings}", (n - 1) / 3));
        assert_eq!(sent(pbft.act("broadcast p1 a").assert_promises_kept()), 2 * n * (n - 1));
    }
}

/// Those of the lessons, the first from the start and the second from a staged state.
#[test]
fn the_search_finds_each_trap_of_raft_and_nothing_with_the_right_rule() {
    let traps = [
        ("raft-forgotten-vote", "store-vote = false", "one-leader-per-term"),
        ("challenge-undo-a-commit", "commit-rule = \"any\"", "total-order"),
    ];
    for (id, mistake, property) in traps {
        let text = catalogue::find(id.as_ref(), None).unwrap().source.text.to_string();
        assert!(text.contains(mistake));
        assert_eq!([broken(&text), broken(&text.replace(mistake, ""))], [property, ""], "{id}");
    }
}

#[test]
fn a_silent_primary_is_replaced() {
    let mut trial = Trial::new("algorithm = 'pbft'\nprocess.p1.traitor = 'silent'\nworkload.requesters = [3]");
    let report = trial.assert_promises_kept();
    assert!(report["processes"]["p4"]["term"] == 1 && report["processes"]["p4"]["leader"] == 2, "{report}");
}

#[test]
fn the_judge_objects_to_a_command_that_is_invented_repeated_or_left_out() {
    let objections = |applied: &[(usize, &str)]| {
        let setup = lesson("algorithm = 'raft'\ntopology.processes = 3").setup;
        let (problem, mut judge, mut violations) = (setup.spec.problem, setup.judge(), Vec::new());
        // A traitor that has submitted nothing excuses nothing.
        judge.observe(&jeton::model::Fact::Betrays(setup.roster.at(2)), &mut violations);
        judge.observe(
            &fact("broadcast", setup.roster.first(), vec![Datum::text("a")], Mask::default()),
            &mut violations,
        );
        for &(slot, command) in applied {
            let output = jeton::model::Output { kind: problem.outputs[0], value: Datum::text(command) };
            judge.observe(&jeton::model::Fact::Output { process: setup.roster.at(slot), output }, &mut violations);
        }
        violations.into_iter().chain(judge.debts()).map(|broken| broken.property).dedup().join(" ")
    };
    assert_eq!(objections(&[(0, "a"), (1, "a")]), "");
    assert_eq!(objections(&[(0, "a")]), "delivery");
    assert_eq!(objections(&[(0, "a"), (1, "a"), (0, "a"), (1, "a")]), "integrity");
    assert_eq!(objections(&[(0, "a"), (1, "a"), (0, "b"), (1, "b")]), "integrity");
}
