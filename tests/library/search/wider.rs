//! Searches over inputs, from staged steps, with partitions, with periods and with choices.

use std::path::Path;

use itertools::Itertools;
use jeton::check::Verdict;
use jeton::lesson::{Lesson, Overrides};
use jeton::program::sandbox::Confinement;
use jeton::program::{Limits, Runner};

use super::against_naive::agreed;
use super::naive::Outcome;
use super::{exhaust, lesson};

fn with_program(text: &str, name: &str) -> Lesson {
    let (mut lesson, folder) = (lesson(text), Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/programs"));
    let program = Runner::open(&folder.join(name), Limits::default(), Confinement::Off).unwrap();
    lesson.apply(Overrides { program: Some(program), ..Overrides::default() });
    lesson
}

#[test]
fn every_way_to_give_the_inputs_is_tried() {
    let short = "algorithm = 'flooding'\noptions.rounds = 1\nfaults.crashes = 1";
    let alike = "process = { p1.input = 1, p2.input = 1, p3.input = 1 }\nproperties = ['agreement']";
    assert_eq!(agreed(&lesson(&format!("{short}\n{alike}"))), Outcome::Holds);
    let over_all = lesson(&format!("{short}\nproperties = ['agreement']\ncheck.inputs = [1, 0]"));
    assert!(matches!(agreed(&over_all), Outcome::Unsafe { .. }));
    let Verdict::Violated(found) = exhaust(&over_all).verdict else { panic!() };
    // One round fails only if the smallest value starts at the process that crashes, and nowhere else.
    assert_eq!(found.variation.inputs.iter().filter(|(_, input)| input.as_integer() == Some(0)).count(), 1);
    assert_eq!(agreed(&lesson("algorithm = 'flooding'\nfaults.crashes = 1\ncheck.inputs = [0, 1]")), Outcome::Holds);
}

#[test]
fn the_states_of_all_the_starts_add_up() {
    let states = |text: String| {
        exhaust(&lesson(&format!("algorithm = 'gather'\ntopology.processes = 2\n{text}"))).progress.states
    };
    let each = [0, 1]
        .iter()
        .cartesian_product([0, 1])
        .map(|(a, b)| states(format!("process = {{ p1.input = {a}, p2.input = {b} }}")));
    assert_eq!(states("check.inputs = [0, 1]".into()), each.sum::<usize>());
}

#[test]
fn a_search_goes_on_from_the_steps_and_its_counterexample_begins_with_them() {
    let staged = |steps: &str| {
        let base =
            "algorithm = 'central'\nbreaks = ['causal-order']\nworkload.requesters = [1, 2]\ncheck.from = 'steps'";
        lesson(&format!("{base}\nstep = [{{ do = [{steps}] }}]"))
    };
    assert_eq!(agreed(&staged("'tell p1->p2', 'request p1'")), Outcome::Holds);
    let told_after = staged("'request p1', 'tell p1->p2'");
    assert!(matches!(agreed(&told_after), Outcome::Unsafe { .. }));
    let Verdict::Violated(found) = exhaust(&told_after).verdict else { panic!() };
    assert_eq!(found.commands().take(2).join("; "), "request p1; tell p1->p2");
}

#[test]
fn a_partition_gives_bully_two_leaders_and_cannot_hurt_paxos() {
    let bully = "algorithm = 'bully'\nproperties = ['one-leader']\nworkload.initiators = [1, 3]\nfaults.partitions = 1";
    assert!(matches!(agreed(&lesson(bully)), Outcome::Unsafe { .. }));
    let paxos = "algorithm = 'paxos'\ntopology.processes = 2\noptions.attempts = 1\nfaults.partitions = 1";
    assert_eq!(agreed(&lesson(paxos)), Outcome::Holds);
}

/// In `coins.py` each process tosses a coin as it starts and another for each value that it gets, and decides their sum.
#[test]
fn a_search_tries_every_choice_at_start_up_and_later() {
    let coins = |property: &str| {
        with_program(
            &format!("algorithm = 'gather'\ntopology.processes = 2\nproperties = []\nproperty.x = {{ {property} }}"),
            "coins.py",
        )
    };
    assert_eq!(agreed(&coins("always = 'p1.state.total <= 2'")), Outcome::Holds);
    let both = "always = 'p1.state.total + p2.state.total < 4'";
    assert_eq!(agreed(&coins(both)), Outcome::Unsafe { actions: 2 });
    let Verdict::Violated(found) = exhaust(&coins(both)).verdict else { panic!() };
    assert_eq!(found.variation.picks.iter().map(|(_, pick)| *pick).collect_vec(), [1, 1]);
    assert_eq!(found.commands().filter(|command| command.to_string().ends_with(" 1")).count(), 2);
}
