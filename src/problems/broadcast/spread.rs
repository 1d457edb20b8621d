//! A chart of how a value spreads, round by round.

use itertools::Itertools;

use crate::model::*;

/// It follows the value that was the last to be first delivered. A round is one tick.
pub fn figure(scene: &Scene) -> Figure {
    let deliveries = scene.outcomes.iter().filter_map(|one| Some((&one.output()?.value, one.process, one.time)));
    let Some((rumour, _, start)) = deliveries.clone().unique_by(|(value, ..)| *value).collect_vec().pop() else {
        let caption = Some(("Nothing has been broadcast yet.".into(), Tone::Faint));
        return Figure { title: "Spread".into(), body: FigureBody::Bars(Vec::new()), caption };
    };
    let hearers = deliveries.filter(|(value, ..)| *value == rumour).unique_by(|(_, process, _)| *process);
    let rounds = hearers.map(|(.., time)| (time - start).min(MAX_ROUNDS.into())).collect_vec();
    let (last, everyone) = (rounds.last().copied().unwrap_or(0), scene.roster.len());
    let bar = |round| {
        let label = if round == 0 { "start".to_string() } else { format!("round {round}") };
        (label, rounds.partition_point(|&heard| heard <= round) as f64)
    };
    let (taken, usual) = (words::count(last, "round"), (everyone as f64).log2() + (everyone as f64).ln());
    let caption = match rounds.len() {
        all if all == everyone => (format!("All {all} had it after {taken}; log₂ n + ln n is {usual:.1}."), Tone::Good),
        some => (format!("It has reached {some} of the {everyone}."), Tone::Plain),
    };
    let title = format!("Spread: how many have {}", words::shorten(&rumour.to_string(), 20));
    Figure { title, body: FigureBody::Bars((0..=last).map(bar).collect()), caption: Some(caption) }
}
