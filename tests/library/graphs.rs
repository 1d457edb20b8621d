//! Weighted and random graphs, links that bind, and forged messages.

use itertools::Itertools;
use jeton::lesson::{Lesson, Overrides, Source};
use jeton::model::Wiring;

use crate::support::{Trial, lesson};

fn weights(lesson: &Lesson) -> Vec<(u32, u32, u64)> {
    let (roster, topology) = (&lesson.setup.roster, &lesson.setup.topology);
    let edges = roster.iter().array_combinations().filter(|&[a, b]| topology.linked(a, b));
    edges.map(|[a, b]| (a.id().0, b.id().0, topology.weight(b, a))).collect()
}

#[test]
fn an_edge_weighs_one_unless_it_says() {
    let graph = |edges| Lesson::parse(Source::new("test", &format!("algorithm = 'raymond'\ntopology.edges = {edges}")));
    assert_eq!(weights(&graph("[[1, 2], [3, 2, 7]]").unwrap()), [(1, 2, 1), (2, 3, 7)]);
    assert!(graph("[[1, 2], [2, 3, -1]]").is_err() && graph("[[1, 2], [2, 3, 4, 5]]").is_err());
}

#[test]
fn a_random_graph_is_connected_has_distinct_weights_and_follows_the_seed() {
    let random = |n, seed| {
        lesson(&format!("algorithm = 'raymond'\nseed = {seed}\ntopology = {{ shape = 'random', processes = {n} }}"))
    };
    for (n, seed) in [1usize, 2, 3, 7, 20].into_iter().cartesian_product(0..20) {
        let lesson = random(n, seed);
        assert_eq!(lesson.setup.topology.gap(Wiring::Connected, &lesson.setup.roster), None);
        let edges = (n - 1 + n / 2).min(n * (n - 1) / 2) as u64;
        assert!(weights(&lesson).into_iter().map(|edge| edge.2).sorted().eq(1..=edges));
        Trial::new(&lesson.source.text).assert_promises_kept();
    }
    let mut reseeded = random(7, 1);
    reseeded.apply(Overrides { seed: Some(2), ..Overrides::default() });
    assert!(weights(&reseeded) == weights(&random(7, 2)) && weights(&reseeded) != weights(&random(7, 1)));
}

#[test]
fn a_traitor_may_send_what_its_algorithm_never_did() {
    let mut trial = Trial::new("algorithm = 'ricart-agrawala'\nworkload = { requests = 0, hold = 'manual' }");
    assert!(trial.attempt("forge p3->p2 OK").is_err(), "p3 is loyal");
    trial.act("traitor p3 silent").act("forge p3->p1 request stamp=1").act("settle");
    assert_eq!(trial.report()["messages"]["by_kind"], serde_json::json!({ "REQUEST": 1, "OK": 1 }));
    for wrong in ["NOPE", "REQUEST", "REQUEST stamp=x", "OK stamp=1"] {
        assert!(trial.attempt(&format!("forge p3->p1 {wrong}")).is_err(), "{wrong}");
    }
    let mut ring = Trial::new("algorithm = 'le-lann'\nworkload = { requests = 0, hold = 'manual' }");
    ring.act("request p2").act("request p3").act("traitor p2").act("forge p2->p3 TOKEN").act("wait 1");
    assert_eq!(ring.finish()["properties"]["mutual-exclusion"], "violated");
}
