//! Each mutual-exclusion algorithm against its promises and its cost formula.

use itertools::Itertools;
use proptest::prelude::*;
use proptest::sample::{Index, select, subsequence};
use serde_json::Value;

use crate::support::{Trial, seeded};

const FIFO: &[&str] = &["fifo"];
const EITHER: &[&str] = &["fifo", "any"];

/// Everything about a run but its algorithm.
#[derive(Clone, Debug)]
struct Scene {
    ids: Vec<u64>,
    requesters: Vec<u64>,
    /// The coordinator, or the first holder of the token.
    chosen: u64,
    /// By slot from 1, the earlier slot that it hangs from in a tree.
    parents: Vec<usize>,
    requests: u64,
    tables: String,
    seed: u32,
}

fn ticks(least: u64) -> impl Strategy<Value = String> {
    (least..4, 0..12u64).prop_map(|(least, width)| format!("[{least}, {}]", least + width))
}

fn scenes(orders: &'static [&'static str]) -> impl Strategy<Value = Scene> {
    let ids = subsequence((0..40u64).collect_vec(), 1..=7).prop_shuffle();
    let people = ids.prop_flat_map(|ids| (Just(ids.clone()), subsequence(ids.clone(), 1..=ids.len()), select(ids)));
    let tables = (select(orders), ticks(1), ticks(0), ticks(0)).prop_map(|(order, delay, think, hold)| {
        format!("[network]\norder = '{order}'\ndelay = {delay}\n[workload]\nthink = {think}\nhold = {hold}")
    });
    let parts = (people, any::<[Index; 6]>(), 1..=4u64, tables, any::<u32>());
    parts.prop_map(|((ids, requesters, chosen), picks, requests, tables, seed)| {
        let parents = (1..ids.len()).map(|slot| picks[slot - 1].index(slot)).collect();
        Scene { ids, requesters, chosen, parents, requests, tables, seed }
    })
}

impl Scene {
    fn others(&self) -> u64 {
        self.ids.len() as u64 - 1
    }

    fn entries(&self) -> u64 {
        self.requests * self.requesters.len() as u64
    }

    fn slot(&self, id: u64) -> usize {
        self.ids.iter().position(|&other| other == id).unwrap()
    }

    fn trial(&self, algorithm: &str, options: &str, shape: &str) -> Trial {
        let Scene { ids, requesters, requests, tables, seed, .. } = self;
        Trial::new(&format!(
            "algorithm = '{algorithm}'\nseed = {seed}\noptions = {{ {options} }}\n\
             [topology]\nprocesses = {ids:?}\n{shape}\n{tables}\nrequests = {requests}\nrequesters = {requesters:?}"
        ))
    }

    /// Also checks that each requester entered as often as it asked.
    fn run(&self, algorithm: &str, options: &str, shape: &str) -> Value {
        let report = self.trial(algorithm, options, shape).assert_promises_kept();
        let asked = self.requesters.iter().flat_map(|&id| vec![id; self.requests as usize]);
        assert_eq!(entries(&report).into_iter().sorted().collect_vec(), asked.sorted().collect_vec());
        report
    }

    /// From the first holder through every entry, the pairs of slots that the token goes between.
    fn journeys(&self, report: &Value) -> Vec<(usize, usize)> {
        let stops = [self.chosen].into_iter().chain(entries(report)).map(|id| self.slot(id)).collect_vec();
        stops.windows(2).map(|pair| (pair[0], pair[1])).collect()
    }

    fn tree_distance(&self, a: usize, b: usize) -> u64 {
        if a == b { 0 } else { 1 + self.tree_distance(a.min(b), self.parents[a.max(b) - 1]) }
    }
}

fn entries(report: &Value) -> Vec<u64> {
    serde_json::from_value(report["entries"].clone()).unwrap()
}

fn sent(report: &Value, kind: &str) -> u64 {
    report["messages"]["by_kind"][kind].as_u64().unwrap_or(0)
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn central_costs_three_messages_and_a_denial(scene in scenes(EITHER), deny: bool) {
        let report = scene.run("central", &format!("coordinator = {}, deny = {deny}", scene.chosen), "");
        let denials = sent(&report, "DENIED");
        prop_assert_eq!(["REQUEST", "REPLY", "RELEASE"].map(|kind| sent(&report, kind)), [scene.entries(); 3]);
        prop_assert_eq!(&report["messages"]["sent"], 3 * scene.entries() + denials);
        // The first request to arrive never waits.
        let most_denials = if deny { scene.entries() - 1 } else { 0 };
        prop_assert!(denials <= most_denials);
    }

    #[test]
    fn lamport_costs_three_messages_for_each_other_process(scene in scenes(FIFO)) {
        let report = scene.run("lamport", "", "");
        prop_assert_eq!(&report["properties"]["causal-order"], "holds");
        prop_assert_eq!(&report["messages"]["sent"], 3 * scene.others() * scene.entries());
    }

    #[test]
    fn lamport_may_skip_only_replies(scene in scenes(FIFO)) {
        let (report, each) = (scene.run("lamport", "skip-reply = true", ""), scene.others() * scene.entries());
        prop_assert_eq!([sent(&report, "REQUEST"), sent(&report, "RELEASE")], [each; 2]);
        prop_assert!(sent(&report, "REPLY") <= each);
    }

    #[test]
    fn ricart_agrawala_costs_two_messages_for_each_other_process(
        scene in scenes(EITHER),
        tie_break in select(&["lower-id", "higher-id"][..]),
        clock in select(&["lamport", "sequence"][..]),
    ) {
        let report = scene.run("ricart-agrawala", &format!("tie-break = '{tie_break}', clock = '{clock}'"), "");
        prop_assert_eq!([sent(&report, "REQUEST"), sent(&report, "OK")], [scene.others() * scene.entries(); 2]);
    }

    #[test]
    fn ricart_agrawala_without_a_tie_break_is_still_safe(scene in scenes(EITHER)) {
        let report = scene.trial("ricart-agrawala", "tie-break = 'none'", "").finish();
        prop_assert_eq!(&report["properties"]["mutual-exclusion"], "holds");
    }

    #[test]
    fn ricart_agrawala_keeps_its_promises_for_each_resource(
        scene in scenes(EITHER),
        asks in prop::collection::vec((any::<Index>(), 0..3, 0..6), 1..20),
    ) {
        let mut trial = Scene { requests: 0, ..scene.clone() }.trial("ricart-agrawala", "", "");
        let mut granted = 0;
        for (who, resource, pause) in asks {
            granted += u64::from(trial.attempt(&format!("request p{} resource=r{resource}", who.get(&scene.ids))).is_ok());
            trial.act(&format!("wait {pause}"));
        }
        prop_assert_eq!(&trial.assert_promises_kept()["messages"]["sent"], 2 * scene.others() * granted);
    }

    #[test]
    fn le_lann_serves_a_busy_ring_in_order_for_one_message_each(scene in scenes(EITHER)) {
        let tables = scene.tables.lines().filter(|line| !line.starts_with("think")).join("\n");
        let scene = Scene { requesters: scene.ids.clone(), tables, ..scene };
        let report = scene.run("le-lann", &format!("holder = {}", scene.chosen), "");
        prop_assert!(scene.journeys(&report).iter().all(|&(from, to)| to == (from + 1) % scene.ids.len()));
        // The last to leave sends the token on once more.
        prop_assert_eq!(sent(&report, "TOKEN"), scene.entries() + 1);
    }

    #[test]
    fn le_lann_sends_the_token_round_whole_laps_between_entries(scene in scenes(EITHER)) {
        let (report, n) = (scene.run("le-lann", &format!("holder = {}", scene.chosen), ""), scene.ids.len());
        let least: usize = scene.journeys(&report).iter().map(|&(from, to)| (to + n - from - 1) % n + 1).sum();
        let hops = sent(&report, "TOKEN") as usize - 1;
        prop_assert!(hops >= least && (hops - least).is_multiple_of(n));
    }

    #[test]
    fn chandy_costs_n_messages_whenever_the_token_moves(scene in scenes(EITHER)) {
        let report = scene.run("chandy", &format!("holder = {}", scene.chosen), "");
        let moves = scene.journeys(&report).iter().filter(|(from, to)| from != to).count() as u64;
        prop_assert_eq!([sent(&report, "TOKEN"), sent(&report, "REQUEST")], [moves, moves * scene.others()]);
    }

    #[test]
    fn raymond_costs_two_messages_for_each_edge_between_entries(scene in scenes(EITHER)) {
        let edges = scene.parents.iter().zip(&scene.ids[1..]).map(|(&up, &id)| [scene.ids[up], id]).collect_vec();
        let report = scene.run("raymond", &format!("holder = {}", scene.chosen), &format!("edges = {edges:?}"));
        let crossed: u64 = scene.journeys(&report).iter().map(|&(from, to)| scene.tree_distance(from, to)).sum();
        prop_assert_eq!([sent(&report, "TOKEN"), sent(&report, "REQUEST")], [crossed; 2]);
    }

    #[test]
    fn raymond_runs_on_a_spanning_tree_of_any_shape(
        scene in scenes(EITHER),
        shape in select(&["complete", "ring", "line", "star", "tree", "grid"][..]),
    ) {
        let report = scene.run("raymond", &format!("holder = {}", scene.chosen), &format!("shape = '{shape}'"));
        prop_assert_eq!(sent(&report, "TOKEN"), sent(&report, "REQUEST"));
        prop_assert!(sent(&report, "TOKEN") <= scene.others() * scene.entries());
    }

    #[test]
    fn a_process_that_nobody_needs_may_crash_at_any_moment(scene in scenes(FIFO), events in 0..40) {
        // It never asks, hangs from the tree as a leaf, and is in no quorum.
        const BYSTANDER: u64 = 99;
        let (chosen, requesters) = (scene.chosen, &scene.requesters);
        let quorums = requesters.iter().map(|id| format!("p{id} = [{chosen}]")).join(", ");
        let scene = Scene { ids: [&scene.ids[..], &[BYSTANDER]].concat(), ..scene.clone() };
        for (algorithm, options) in [
            ("central", format!("coordinator = {chosen}")),
            ("chandy", format!("holder = {chosen}")),
            ("raymond", format!("holder = {chosen}")),
            ("maekawa", format!("quorums = {{ {quorums} }}")),
        ] {
            let mut trial = scene.trial(algorithm, &options, "");
            let report = trial.act(&format!("step {events}")).act(&format!("crash p{BYSTANDER}")).assert_promises_kept();
            prop_assert_eq!(entries(&report).len() as u64, scene.entries());
        }
    }
}

#[test]
fn one_entry_costs_what_the_formulas_say_at_every_size() {
    for n in 2..=64u64 {
        let cases = [
            ("central", String::new(), 3),
            ("lamport", String::new(), 3 * (n - 1)),
            ("ricart-agrawala", String::new(), 2 * (n - 1)),
            ("chandy", format!("holder = {n}"), n),
            // In a balanced binary tree, process n is ⌊log₂ n⌋ edges from the root.
            ("raymond", format!("holder = {n}"), 2 * u64::from(n.ilog2())),
            // A whole lap, and the hop on leaving.
            ("le-lann", String::new(), n + 1),
        ];
        for (algorithm, options, cost) in cases {
            let mut trial = Trial::new(&format!(
                "algorithm = '{algorithm}'\noptions = {{ {options} }}\ntopology.processes = {n}\nworkload.requesters = [1]"
            ));
            assert_eq!(trial.assert_promises_kept()["messages"]["sent"], cost, "{trial}");
        }
    }
}

#[test]
fn chandy_taken_literally_obeys_a_stale_request() {
    for (literal, standing) in [(false, "holds"), (true, "violated")] {
        let mut trial =
            Trial::new(&format!("algorithm = 'chandy'\noptions.literal = {literal}\nworkload.requests = 0"));
        // The token goes by way of p1, since it cannot overtake the request on the channel from p2.
        trial.act("request p2").act("delay p2->p3 50").act("at 10 request p1").act("at 20 request p3");
        assert_eq!(trial.finish()["properties"]["no-spurious-entry"], standing);
    }
}

#[test]
fn equal_stamps_go_the_way_that_the_tie_break_says() {
    for (tie_break, order) in [("lower-id", &[1, 2, 3][..]), ("higher-id", &[3, 2, 1]), ("none", &[])] {
        let mut trial = Trial::new(&format!("algorithm = 'ricart-agrawala'\noptions.tie-break = '{tie_break}'"));
        assert_eq!(entries(&trial.finish()), order);
    }
}
