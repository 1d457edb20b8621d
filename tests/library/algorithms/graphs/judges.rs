//! The three judges, given what wrong algorithms would do.

use itertools::Itertools;

use crate::support::lesson;
use jeton::model::{Datum, Fact, Id, Invocation, Output};

/// A square with one diagonal. Its minimum trees have p1-p2, p3-p4, and either of p2-p3 and p1-p4.
const EDGES: [[u32; 3]; 5] = [[1, 2, 1], [2, 3, 2], [3, 4, 1], [1, 4, 2], [1, 3, 5]];

/// The accounts of what breaks, during these outputs and then at rest. p1 has started.
fn objections(algorithm: &str, outputs: &[(u32, &str, u32)]) -> Vec<String> {
    let setup = lesson(&format!("algorithm = '{algorithm}'\ntopology = {{ processes = 4, edges = {EDGES:?} }}")).setup;
    let (problem, mut judge, mut violations) = (setup.spec.problem, setup.judge(), Vec::new());
    let invocation = Invocation::bare(problem.operations[0]);
    judge.observe(
        &Fact::Invoked { process: setup.roster.first(), invocation, after: Default::default() },
        &mut violations,
    );
    for &(id, name, value) in outputs {
        let kind = problem.outputs.iter().find(|kind| kind.name == name).unwrap();
        let value = if name == "distance" { Datum::number(value.into()) } else { Datum::Process(Id(value)) };
        let process = setup.roster.find(Id(id)).unwrap();
        judge.observe(&Fact::Output { process, output: Output { kind, value } }, &mut violations);
    }
    assert_eq!(judge.is_owed(), !judge.debts().is_empty());
    violations
        .into_iter()
        .chain(judge.debts())
        .map(|broken| format!("{}: {}", broken.property, broken.account))
        .collect()
}

#[track_caller]
fn assert_objects(algorithm: &str, outputs: &[(u32, &str, u32)], words: &str) {
    let found = objections(algorithm, outputs);
    assert!(found.iter().any(|account| account.contains(words)), "{found:?}");
}

#[test]
fn of_all_ways_to_take_parents_just_the_spanning_trees_pass() {
    let passes = |parents: &Vec<u32>| {
        let outputs = (2..).zip(parents).map(|(id, &parent)| (id, "parent", parent)).chain([(1, "decide", 0)]);
        objections("echo", &outputs.collect_vec()).is_empty()
    };
    // By Kirchhoff's theorem, a square with one diagonal has 8.
    assert_eq!([1..=5, 1..=5, 1..=5].into_iter().multi_cartesian_product().filter(passes).count(), 8);
}

#[test]
fn a_wrong_wave_is_told_what_is_wrong() {
    let tree = [(2, "parent", 1), (3, "parent", 2), (4, "parent", 1)];
    assert_objects("echo", &tree, "termination: p1 has not decided");
    assert_objects(
        "echo",
        &[tree[0], (1, "decide", 0), tree[1], tree[2]],
        "termination: p1 decides, but p3 and p4 have",
    );
    assert_objects("echo", &[tree[0], (2, "decide", 0)], "termination: p2 decides, but it is not the initiator");
    assert_objects("echo", &tree[..2], "spanning-tree: p4 has not joined");
    assert_objects(
        "echo",
        &[(2, "parent", 3), (3, "parent", 2)],
        "spanning-tree: the parents form a cycle: p3 → p2 → p3",
    );
    assert_objects("echo", &[(2, "parent", 4)], "not its neighbour");
    assert_objects("echo", &[(1, "parent", 2)], "p1 is the initiator");
}

#[test]
fn only_the_least_distances_pass_and_only_with_parents_that_fit() {
    let distances = [(1, "distance", 0), (2, "distance", 1), (3, "distance", 3), (4, "distance", 2)];
    let right = [&distances[..], &[(2, "parent", 1), (3, "parent", 2), (4, "parent", 1)]].concat();
    let then = |last| [&right[..], &[last]].concat();
    assert_eq!(objections("bellman-ford", &right), [""; 0]);
    assert_eq!(objections("bellman-ford", &then((3, "parent", 4))), [""; 0], "as short a way");
    assert_objects("bellman-ford", &then((3, "distance", 5)), "p3 puts its distance at 5, but it is 3");
    assert_objects("bellman-ford", &then((3, "distance", 2)), "p3 puts its distance at 2, but it is 3");
    assert_objects("bellman-ford", &then((3, "parent", 1)), "p3 is 5 away by its parent p1");
    assert_objects("bellman-ford", &right[..6], "p4 has no parent");
    assert_objects("bellman-ford", &right[1..], "p1 has no distance");
}

fn both_ends(edges: &[[u32; 3]]) -> Vec<(u32, &'static str, u32)> {
    edges.iter().flat_map(|&[a, b, _]| [(a, "branch", b), (b, "branch", a)]).collect()
}

#[test]
fn of_all_sets_of_edges_just_the_two_minimum_trees_pass() {
    let passes = |edges: &Vec<_>| objections("ghs", &[both_ends(edges), vec![(2, "decide", 0)]].concat()).is_empty();
    let [a, b, c, d, _] = EDGES;
    assert_eq!(EDGES.into_iter().powerset().filter(passes).collect_vec(), [[a, b, c], [a, c, d]]);
}

#[test]
fn a_wrong_branch_is_caught_as_it_is_taken() {
    let tree = both_ends(&EDGES[..3]);
    assert_objects("ghs", &[(1, "branch", 3)], "minimum-tree: p1 takes a branch to p3, and the tree can no longer");
    assert_objects("ghs", &[(2, "branch", 3), (1, "branch", 4)], "p1 takes a branch to p4, and the tree can no longer");
    assert_objects("ghs", &both_ends(&EDGES[..4]), "closes a cycle");
    assert_objects("ghs", &[(2, "branch", 4)], "not its neighbour");
    assert_objects("ghs", &tree[..5], "p3 has a branch to p4, and p4 has none to p3");
    assert_objects(
        "ghs",
        &[&tree[..4], &[(1, "decide", 0)]].concat(),
        "termination: p1 decides, but the tree has 2 of",
    );
    assert_objects("ghs", &tree, "termination: nobody has decided");
}
