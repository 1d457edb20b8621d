//! The lookups that keep a long run linear give what a plain search gives.

use itertools::Itertools;
use proptest::prelude::*;
use serde_json::Value;

use super::support::fact;
use super::support::{self, Trial, seeded};
use jeton::engine::Report;
use jeton::model::{Datum, Mask};
use jeton::problems::atomic_broadcast;

fn paths(path: Vec<String>, value: &Value) -> Vec<(Vec<String>, Value)> {
    let fields = value.as_object().into_iter().flatten().map(|(key, field)| (key.clone(), field));
    let items = value.as_array().into_iter().flatten().enumerate().map(|(index, item)| (index.to_string(), item));
    let below = fields.chain(items).flat_map(|(key, child)| paths([&path[..], &[key]].concat(), child));
    below.chain([(path.clone(), value.clone())]).collect()
}

#[test]
fn a_path_leads_to_what_the_whole_report_has_there() {
    for algorithm in ["lamport", "atomic-broadcast", "bully"] {
        let mut trial = Trial::new(&format!("algorithm = '{algorithm}'"));
        let whole = trial.act("event p1 as a_b").act("event p1 as c").finish();
        let report = Report { engine: &trial.engine, outcomes: &trial.engine.trace.outcomes };
        for (path, value) in paths(Vec::new(), &whole).into_iter().filter(|(path, _)| !path.is_empty()) {
            let shouted = path[1..].iter().map(|key| key.to_uppercase().replace('_', "-")).collect_vec();
            assert_eq!(report.find(&path[0], &shouted), Some(value), "{path:?}");
            assert_eq!(report.find(&path[0], &[&path[1..], &["999".into()]].concat()), None, "{path:?}");
        }
    }
}

#[test]
fn a_number_picks_its_message_among_many_and_among_copies() {
    let mut trial = Trial::new("algorithm = 'clocks'");
    for action in ["tell p1->p2,p3", "tell p2->p1", "duplicate m1", "duplicate m3"].iter().cycle().take(24) {
        trial.act(action);
    }
    let mut numbers = (1..=30).collect_vec();
    for dropped in (1..=30).map(|turn| turn * 7 % 31) {
        trial.act(&format!("drop m{dropped}"));
        numbers.retain(|&number| number != dropped);
        assert_eq!(trial.engine.in_flight().map(|message| message.key.number).sorted().collect_vec(), numbers);
        assert!(trial.attempt(&format!("drop m{dropped}")).is_err());
    }
}

#[test]
fn checkpoints_of_a_state_that_grows_take_memory_in_proportion_to_the_run() {
    let bytes = |broadcasts: usize| {
        let mut timeline =
            support::lesson(&format!("algorithm = 'atomic-broadcast'\nworkload.broadcasts = {broadcasts}")).timeline();
        while timeline.forward() {}
        timeline.bytes()
    };
    assert!(bytes(2000) < 5 * bytes(500));
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn total_order_breaks_when_two_orders_first_differ_on_a_pair(deliveries in prop::collection::vec((0..3usize, 0..5u8), 0..20)) {
        let setup = support::lesson("algorithm = 'atomic-broadcast'").setup;
        let processes = setup.roster.iter().collect_vec();
        let mut judge = setup.problem.judge(&setup.roster);
        let (mut orders, mut violations) = (vec![Vec::new(); 3], Vec::new());
        for value in 0..5 {
            judge.observe(&fact("broadcast", processes[0], vec![Datum::number(value.into())], Mask::default()), &mut violations);
        }
        for (slot, value) in deliveries.into_iter().unique() {
            orders[slot].push(value);
            judge.observe(&fact("deliver", processes[slot], vec![Datum::number(value.into())], Mask::default()), &mut violations);
            let shared = |a: &[u8], b: &[u8]| a.iter().copied().filter(|value| b.contains(value)).collect_vec();
            let differ = orders.iter().array_combinations().any(|[a, b]| shared(a, b) != shared(b, a));
            prop_assert_eq!(violations.iter().any(|violation| violation.property == atomic_broadcast::TOTAL_ORDER), differ);
            prop_assert_eq!(judge.is_owed(), orders.iter().any(|order| order.len() < 5));
        }
    }
}
