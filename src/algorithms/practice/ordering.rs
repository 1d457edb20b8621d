//! Questions on snapshots, physical clocks and causal delivery.

use itertools::Itertools;
use toml::{Table, toml};

use super::{Draw, actions, at, number, with_steps};

pub(crate) fn snapshot(draw: &mut Draw) -> Table {
    let ([before, early, late, after], is_in) = ([(); 4].map(|()| draw.between(1, 9) * 5), draw.coin());
    let arrival = if is_in { "deliver p2->p1" } else { "" };
    let script = format!(
        "transfer p1->p2 {before}, transfer p2->p1 {early}, {arrival}, start p1, transfer p1->p2 {after}, transfer p2->p1 {late}, settle"
    );
    let story = format!(
        "Two banks have 100 each, on FIFO channels. p1 sends {before} and p2 sends {early}. {} p1 starts a Chandy-Lamport \
         snapshot. Then p1 sends {after} and p2 sends {late}, and only then does the rest arrive.",
        if is_in { "Only p2's arrives, and" } else { "Before either arrives," },
    );
    let in_transit = [early, late][usize::from(is_in)..].iter().copied().map(number).collect_vec();
    let (ask, path, value, why) = match draw.coin() {
        true => (
            "What balance does p2 record?",
            "processes.p2.snapshot.balance",
            number(100 - early - late + before),
            format!("100 - {early} - {late} + {before}. The {after} travels behind the MARKER."),
        ),
        false => (
            "Which amounts does p1 record as in transit, in order?",
            "processes.p1.snapshot.channels.p2",
            in_transit.into(),
            "All that reaches p1 after it has recorded, and before p2's MARKER.".to_string(),
        ),
    };
    let question = toml! {
        ask = (format!("{story} {ask}"))
        do = (actions(&script))
        answer = path
        hint = "Put each MARKER in its place among the transfers on its channel."
        explain = why
        expect = (at(path, value))
    };
    with_steps(toml! { algorithm = "chandy-lamport" topology = { processes = 2 } }, vec![question])
}

pub(crate) fn cristian(draw: &mut Draw) -> Table {
    let (there, parity) = (draw.between(1, 12), draw.between(0, 5));
    let back = 2 + 2 * parity - there % 2;
    let (ahead, half) = (draw.between(3, 40), (there + back) / 2);
    let question = toml! {
        ask = (format!(
            "The server p1 has the true time, and p2's clock is {ahead} ahead. p2 sets it by Cristian's method. The request takes \
             {there} ticks and the reply {back}. How far ahead is p2's clock then? Give a negative number if it is behind."
        ))
        do = (actions(&format!("start p2, delay p2->p1 {there}, step, delay p1->p2 {back}, settle")))
        answer = "processes.p2.offset"
        hint = "p2 takes the server's time, and adds half the round trip."
        explain = (format!("It adds {half} to a time that is {back} old. What its clock read before does not matter."))
        expect = (at("processes.p2.offset", half as i64 - back as i64))
    };
    let sheet =
        toml! { algorithm = "clock-sync" topology = { processes = 2 } process = { p2 = { input = (number(ahead)) } } };
    with_steps(sheet, vec![question])
}

/// p1 broadcasts a, p2 b, and p1 c. Their messages to p3 are m2, m4 and m6.
pub(crate) fn causal_delivery(draw: &mut Draw) -> Table {
    const VALUES: [&str; 3] = ["a", "b", "c"];
    let (has_a, has_b, [first, second, _]) = (draw.coin(), draw.coin(), draw.shuffled([0, 1, 2]));
    let causes = [vec![], Vec::from_iter(has_a.then_some(0)), [0].into_iter().chain(has_b.then_some(1)).collect()];
    let mut delivered = Vec::new();
    for value in [first, second, first] {
        if !delivered.contains(&value) && causes[value].iter().all(|cause| delivered.contains(cause)) {
            delivered.push(value);
        }
    }
    let [(a_first, a_told), (b_first, b_told)] = [(has_a, "deliver m1"), (has_b, "deliver m3")]
        .map(|(has, action)| if has { (action, "after") } else { ("", "before") });
    let scene = format!("broadcast p1 a, {a_first}, broadcast p2 b, {b_first}, broadcast p1 c");
    let question = toml! {
        ask = (format!(
            "Under causal broadcast, p1 broadcasts a. p2 broadcasts b {a_told} it delivers a. p1 broadcasts c {b_told} it delivers b. \
             Nothing has reached p3 yet. Now {} reaches it, and then {}. Which values has it then delivered, in order, if any?",
            VALUES[first], VALUES[second],
        ))
        do = (actions(&format!("deliver m{}, deliver m{}", 2 * first + 2, 2 * second + 2)))
        answer = "processes.p3.delivered"
        hint = "A value waits for all that its sender had broadcast or delivered."
        explain = (format!("b waits for {}, and c for {}.", if has_a { "a" } else { "nothing" }, if has_b { "a and b" } else { "a" }))
        expect = (at("processes.p3.delivered", delivered.iter().map(|&value| VALUES[value]).collect_vec()))
    };
    let sheet = toml! { algorithm = "causal-broadcast" network = { order = "any" } };
    with_steps(sheet, vec![toml! { do = (actions(&scene)) }, question])
}
