//! Questions on rings, paths and trees.

use itertools::Itertools;
use toml::{Table, toml};

use super::{Draw, at, number, with_steps};

pub(crate) fn ring(draw: &mut Draw) -> Table {
    let count = draw.between(5, 6);
    let ids = draw.some_of(count, 1..=9);
    let hops = |place: usize| (1..count).find(|hops| ids[(place + hops) % count] > ids[place]).unwrap_or(count);
    let calls = ids.iter().map(|id| format!("elect p{id}")).chain(["settle".to_string()]);
    let question = toml! {
        ask = (format!(
            "Messages go round a ring in the order {}. All call a Chang-Roberts election at once, and the highest id wins. \
             How many ELECTION messages are sent?",
            ids.iter().map(|id| format!("p{id}")).join(", ")
        ))
        do = (calls.collect_vec())
        answer = "messages.by_kind.ELECTION"
        hint = "Each id travels until it meets a higher one, or comes home."
        explain = (format!("In that order, the ids make {} hops.", (0..count).map(hops).join(" + ")))
        expect = (at("messages.by_kind.ELECTION", number((0..count).map(hops).sum())))
    };
    let processes = ids.iter().copied().map(number).collect_vec();
    with_steps(toml! { algorithm = "chang-roberts" topology = { processes = processes } }, vec![question])
}

/// The run supplies the answer, and the problem's judge confirms it.
pub(crate) fn tree(draw: &mut Draw) -> Table {
    const ENDS: [[usize; 2]; 7] = [[1, 2], [1, 3], [2, 3], [2, 4], [3, 4], [3, 5], [4, 5]];
    let edges =
        ENDS.into_iter().zip(draw.some_of(ENDS.len(), 1..=9)).map(|([a, b], weight)| [a, b, weight]).collect_vec();
    let graph =
        format!("The edges weigh: {}.", edges.iter().map(|[a, b, weight]| format!("p{a}-p{b} {weight}")).join(", "));
    let (algorithm, mut question) = match draw.coin() {
        true => (
            "bellman-ford",
            toml! {
                ask = (format!("{graph} Bellman-Ford runs from p1. What is p5's distance in the end?"))
                answer = "processes.p5.distance"
                hint = "The way with the fewest edges need not be the cheapest."
                explain = "Each process ends with the least, over its neighbours, of their distance plus the edge's weight."
            },
        ),
        false => (
            "ghs",
            toml! {
                ask = (format!("{graph} GHS builds the minimum spanning tree. Who are p3's neighbours in it?"))
                answer = "processes.p3.branches"
                hint = "Take the edges from the lightest up, and skip any that closes a cycle."
                explain = "The heaviest edge of any cycle is left out, and all the others are branches."
            },
        ),
    };
    question.extend(toml! { do = ["start p1", "settle"] });
    let edges = edges.iter().map(|edge| edge.map(number).to_vec()).collect_vec();
    with_steps(toml! { algorithm = algorithm topology = { processes = 5, edges = edges } }, vec![question])
}
