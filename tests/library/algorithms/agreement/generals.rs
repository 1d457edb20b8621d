//! Signed messages, and generals who all have a plan.

use itertools::Itertools;
use serde_json::json;

use super::bounds::{for_seeds, traitors};
use super::{broken_by_search, decision, inputs, trial};

#[test]
fn each_costs_what_it_says() {
    for (n, m, everyone) in itertools::iproduct!([2, 3, 6], 0..3, [false, true]) {
        let settings = format!("options = {{ m = {m}, everyone = {everyone} }}");
        let sent = |algorithm| trial(algorithm, n, &settings).assert_promises_kept()["messages"]["sent"].clone();
        let in_rounds =
            |rounds| (1..=rounds).map(|round| (1..n).rev().chain([0]).take(round).product::<usize>()).sum::<usize>();
        let commanders = if everyone { n } else { 1 };
        assert_eq!(sent("oral-messages"), commanders * in_rounds(m + 1), "{n}, {settings}");
        assert_eq!(sent("signed-messages"), commanders * in_rounds(m.min(1) + 1), "{n}, {settings}");
    }
}

#[test]
fn signatures_bear_m_traitors_however_few_are_loyal() {
    for_seeds(200, |monkey, seed| {
        let m = 1 + monkey.below(3);
        let n = m + 2 + monkey.below(2);
        let settings = format!("{seed}options = {{ m = {m}, values = [1, 2, 3] }}\n{}", traitors(monkey, n, m));
        trial("signed-messages", n, &settings).assert_promises_kept();
    });
}

#[test]
fn generals_who_all_have_a_plan_agree_and_keep_one_that_the_loyal_share() {
    for_seeds(60, |monkey, seed| {
        let (algorithm, n, m) =
            monkey.pick(&[("oral-messages", 4, 1), ("signed-messages", 3, 1), ("signed-messages", 5, 2)]);
        let plans = inputs((0..n).map(|_| usize::from(!monkey.one_in(4))).collect_vec());
        let options = format!("options = {{ m = {m}, everyone = true, values = [0, 1], default = 0 }}");
        trial(algorithm, n, &format!("{seed}{options}\n{plans}{}", traitors(monkey, n, m))).assert_promises_kept();
    });
}

#[test]
fn loyal_generals_decide_the_majority_of_the_plans_or_the_default() {
    let cases = [([1, 2, 1, 1], 1), ([2, 2, 1, 2], 2), ([1, 2, 2, 1], 0)];
    for (algorithm, (plans, expected)) in ["oral-messages", "signed-messages"].into_iter().cartesian_product(cases) {
        let settings = format!("options = {{ everyone = true, values = [1, 2], default = 0 }}\n{}", inputs(plans));
        let report = trial(algorithm, 4, &settings).assert_promises_kept();
        assert!((1..=4).all(|id| decision(&report, id) == expected), "{algorithm}, {plans:?}");
    }
}

#[test]
fn the_search_finds_nothing_until_there_are_more_traitors_than_m() {
    let search = |n, m, traitors| {
        broken_by_search("signed-messages", n, &format!("options.m = {m}\nfaults.traitors = {traitors}"))
    };
    assert_eq!([search(3, 1, 1), search(4, 2, 2), search(4, 1, 2)], ["", "", "agreement"]);
}

#[test]
fn a_lieutenant_cannot_put_words_in_the_commanders_mouth() {
    for action in [
        "lie p3->p2 value=retreat",
        "forge p3->p2 ORDER path=3:1 value=retreat",
        "forge p3->p2 ORDER path=1 value=retreat",
    ] {
        let mut run = trial("signed-messages", 3, "process.p3.traitor = 'manual'");
        let report = run.act("round").act(action).assert_promises_kept();
        assert_eq!(report["processes"]["p2"]["state"]["orders"], json!(["attack"]), "{action}");
    }
}
