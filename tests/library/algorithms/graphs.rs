//! Echo, Bellman-Ford and GHS, against petgraph, their formulas and the search.

mod judges;

use itertools::Itertools;
use petgraph::algo::{dijkstra, min_spanning_tree};
use petgraph::data::Element;
use petgraph::graph::UnGraph;
use serde_json::{Value, json};

use crate::monkey::Monkey;
use crate::search::exhaust;
use crate::support::{Trial, lesson};
use jeton::check::Verdict;
use jeton::lesson::{Lesson, Source};

/// A connected graph, with the network that it runs on.
struct Scene {
    ids: Vec<u64>,
    /// The ends' ids, the lower first, and the weight.
    edges: Vec<[u64; 3]>,
    starters: Vec<u64>,
    settings: String,
}

impl Scene {
    /// From a tree to a complete graph, with weights that are all equal, that repeat, or that hardly ever do.
    fn draw(seed: u64, most_processes: usize, orders: &[&str]) -> Scene {
        let mut monkey = Monkey::new(seed);
        let ids = (0..=monkey.below(most_processes)).map(|_| monkey.below(500) as u64).unique().collect_vec();
        let (sparseness, weights) = (monkey.pick(&[1, 2, 4, 8, 1000]), monkey.pick(&[1, 3, 10, 100_000]));
        let mut edges = Vec::new();
        for (place, &id) in ids.iter().enumerate().skip(1) {
            let anchor = ids[monkey.below(place)];
            for &other in &ids[..place] {
                if other == anchor || monkey.one_in(sparseness) {
                    edges.push([id.min(other), id.max(other), monkey.below(weights) as u64]);
                }
            }
        }
        let first = monkey.pick(&ids);
        let starters = [first].into_iter().chain(ids.iter().copied().filter(|_| monkey.one_in(2))).unique().collect();
        let (order, longest) = (monkey.pick(orders), monkey.pick(&[1, 3, 40]));
        let network = format!("network = {{ order = '{order}', delay = [1, {longest}] }}");
        Scene { ids, edges, starters, settings: format!("seed = {seed}\n{network}\nworkload.think = [0, 20]") }
    }

    fn run(&self, algorithm: &str, starters: &[u64]) -> (Value, Trial) {
        let Scene { ids, edges, settings, .. } = self;
        let mut trial = Trial::new(&format!(
            "algorithm = '{algorithm}'\n{settings}\nworkload.initiators = {starters:?}\n\
             topology = {{ processes = {ids:?}, edges = {edges:?} }}"
        ));
        (trial.assert_promises_kept(), trial)
    }

    fn place(&self, id: u64) -> u32 {
        self.ids.iter().position(|&other| other == id).unwrap() as u32
    }

    /// An edge's label sorts by weight, and then by its ends.
    fn in_petgraph(&self) -> UnGraph<(), [u64; 3]> {
        let mut graph = UnGraph::default();
        self.ids.iter().for_each(|_| _ = graph.add_node(()));
        graph
            .extend_with_edges(self.edges.iter().map(|&[a, b, weight]| (self.place(a), self.place(b), [weight, a, b])));
        graph
    }

    /// The weight of the way that the parents give from this process to the root.
    fn way_up(&self, report: &Value, id: u64, root: u64) -> u64 {
        let parent = |&id: &u64| of(report, id)["parent"].as_u64();
        let way = std::iter::successors(Some(id), parent).take(self.ids.len() + 1).collect_vec();
        assert!(way.len() <= self.ids.len() && way.last() == Some(&root), "{way:?}");
        let weight = |(a, b): (u64, u64)| self.edges.iter().find(|edge| edge[..2] == [a.min(b), a.max(b)]).unwrap()[2];
        way.into_iter().tuple_windows().map(weight).sum()
    }
}

fn of(report: &Value, id: u64) -> &Value {
    &report["processes"][format!("p{id}")]
}

fn sent(report: &Value, kind: &str) -> usize {
    report["messages"]["by_kind"][kind].as_u64().unwrap_or(0) as usize
}

fn echo_makes_a_tree_with_two_messages_an_edge(seed: u64, most_processes: usize) {
    let scene = Scene::draw(seed, most_processes, &["fifo", "any"]);
    let (root, (report, trial)) = (scene.starters[0], scene.run("echo", &scene.starters[..1]));
    scene.ids.iter().for_each(|&id| _ = scene.way_up(&report, id, root));
    assert_eq!(report["messages"]["sent"], 2 * scene.edges.len(), "{trial}");
    assert_eq!(sent(&report, "ECHO"), scene.ids.len() - 1, "{trial}");
    let last = json!({ "time": report["time"], "process": root, "decide": true });
    let outputs = report["outputs"].as_array().unwrap();
    assert_eq!((outputs.len(), outputs.last()), (scene.ids.len(), Some(&last)), "{trial}");
}

fn bellman_ford_finds_petgraphs_distances(seed: u64, most_processes: usize) {
    let scene = Scene::draw(seed, most_processes, &["fifo", "any"]);
    let (root, (report, trial)) = (scene.starters[0], scene.run("bellman-ford", &scene.starters[..1]));
    let distances = dijkstra(&scene.in_petgraph(), scene.place(root).into(), None, |edge| edge.weight()[0]);
    assert_eq!(distances.len(), scene.ids.len());
    for (place, distance) in distances {
        let id = scene.ids[place.index()];
        assert_eq!(of(&report, id)["distance"], distance, "p{id} in\n{trial}");
        assert_eq!(scene.way_up(&report, id, root), distance, "p{id} in\n{trial}");
    }
    assert!(sent(&report, "DISTANCE") >= 2 * scene.edges.len() - (scene.ids.len() - 1), "{trial}");
}

fn ghs_finds_petgraphs_tree(seed: u64, most_processes: usize) {
    let scene = Scene::draw(seed, most_processes, &["fifo"]);
    let (report, trial) = scene.run("ghs", &scene.starters);
    let ends = |element: Element<(), [u64; 3]>| match element {
        Element::Edge { weight: [_, a, b], .. } => vec![(a, b), (b, a)],
        Element::Node { .. } => vec![],
    };
    let tree = min_spanning_tree(&scene.in_petgraph()).flat_map(ends).sorted().collect_vec();
    let (n, edges) = (scene.ids.len(), scene.edges.len());
    for &id in &scene.ids {
        let branches = tree.iter().filter(|edge| edge.0 == id).map(|edge| edge.1).collect_vec();
        assert_eq!(of(&report, id)["branches"], json!(branches), "p{id} in\n{trial}");
        assert!(of(&report, id)["state"]["level"].as_u64().unwrap() <= n.ilog2().into(), "p{id} in\n{trial}");
        assert_eq!(of(&report, id)["state"]["held"], json!([]), "p{id} in\n{trial}");
    }
    let deciders = scene.ids.iter().filter(|&&id| of(&report, id)["decided"] == true);
    assert_eq!(deciders.count(), n.min(2), "the core's two ends, in\n{trial}");
    // The paper's count: two messages reject each edge that is no branch, and perhaps one that becomes a branch meanwhile.
    let rejecting = sent(&report, "TEST") + sent(&report, "REJECT") - sent(&report, "ACCEPT");
    assert!((2 * (edges + 1 - n)..=2 * edges).contains(&rejecting), "{trial}");
    let bound = 5.0 * n as f64 * (n as f64).log2() + 2.0 * edges as f64;
    assert!(report["messages"]["sent"].as_f64().unwrap() <= bound, "{trial}");
}

#[test]
fn echo_on_random_graphs() {
    (0..200).for_each(|seed| echo_makes_a_tree_with_two_messages_an_edge(seed, 10));
}

#[test]
fn bellman_ford_on_random_graphs() {
    (0..200).for_each(|seed| bellman_ford_finds_petgraphs_distances(seed, 10));
}

#[test]
fn ghs_on_random_graphs() {
    (0..300).for_each(|seed| ghs_finds_petgraphs_tree(seed, 12));
}

#[test]
#[ignore = "a long sweep"]
fn all_three_on_larger_random_graphs() {
    for seed in 1000..4000 {
        echo_makes_a_tree_with_two_messages_an_edge(seed, 40);
        bellman_ford_finds_petgraphs_distances(seed, 40);
        ghs_finds_petgraphs_tree(seed, 40);
    }
}

#[test]
fn bellman_ford_corrects_nothing_when_delays_are_the_weights() {
    let links = "[{ between = [1, 2], delay = 7 }, { between = [2, 4], delay = 3 }]";
    let graph = "topology = { processes = 4, edges = [[1, 2, 7], [1, 3], [3, 2], [2, 4, 3], [3, 4]] }";
    let mut trial = Trial::new(&format!("algorithm = 'bellman-ford'\n{graph}\nnetwork.links = {links}"));
    assert_eq!(trial.assert_promises_kept()["messages"]["sent"], 2 * 5 - 3);
}

/// What a search breaks.
pub fn broken(algorithm: &str, settings: &str) -> Vec<String> {
    match exhaust(&lesson(&format!("algorithm = '{algorithm}'\n{settings}"))).verdict {
        Verdict::Violated(found) => found.properties().map(|property| property.to_string()).collect(),
        Verdict::Holds => vec![],
        _ => panic!("unfinished: {settings}"),
    }
}

const TRIANGLE: &str = "topology = { processes = 3, shape = 'complete' }\n";
const KITE: &str = "topology = { processes = 4, edges = [[1, 2, 5], [1, 3], [3, 2], [2, 4], [3, 4, 4]] }\n";

#[test]
fn the_search_proves_each_on_a_small_graph() {
    assert_eq!(broken("echo", &format!("{KITE}network.order = 'any'\nfaults.duplicates = 1")), [""; 0]);
    assert_eq!(broken("bellman-ford", &format!("{KITE}network.order = 'any'")), [""; 0]);
    assert_eq!(broken("ghs", TRIANGLE), [""; 0]);
    assert_eq!(broken("ghs", "topology = { processes = 4, edges = [[1, 2], [2, 3, 5], [3, 4]] }"), [""; 0]);
}

#[test]
fn the_search_finds_what_each_cannot_survive() {
    assert!(broken("echo", &format!("{TRIANGLE}faults.drops = 1")).contains(&"termination".into()));
    assert_eq!(broken("bellman-ford", &format!("{KITE}faults.drops = 1")), ["shortest-paths"]);
    assert_eq!(broken("ghs", &format!("{TRIANGLE}options.tie-break = 'none'")), ["minimum-tree"]);
    assert_ne!(broken("ghs", &format!("{TRIANGLE}network.order = 'any'")), [""; 0]);
}

#[test]
fn what_they_cannot_take_is_refused_with_what_they_need() {
    let complaint = |text: String| Lesson::parse(Source::new("test", &text)).err().unwrap().to_string();
    for algorithm in ["echo", "bellman-ford", "ghs", "chandy"] {
        let apart = complaint(format!("algorithm = '{algorithm}'\ntopology = {{ processes = 3, edges = [[1, 2]] }}"));
        assert!(apart.contains("needs a path between p1 and p3"), "{apart}");
    }
    for algorithm in ["echo", "bellman-ford"] {
        let two = complaint(format!("algorithm = '{algorithm}'\nworkload.initiators = [1, 2]"));
        assert!(two.contains("one initiator"), "{two}");
        let second = Trial::new(&format!("algorithm = '{algorithm}'")).act("start p1").attempt("start p2");
        assert!(format!("{second:?}").contains("p1 has already started"), "{second:?}");
    }
}
