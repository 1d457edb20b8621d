//! The operations as intervals: each with the moment at which it takes effect, or with the read that leaves none.

use std::collections::HashMap;

use itertools::Itertools;

use super::access::{Access, accesses};
use super::order::linearization;
use crate::model::*;

/// `misread` is the moment of the first return that the judge objected to. What a traitor returns is left out.
pub fn figure(scene: &Scene, misread: Option<usize>, traitors: &PidSet) -> Figure {
    let mut all = accesses(scene.outcomes);
    all.iter_mut().filter(|access| traitors.contains(access.process)).for_each(|access| access.returned = None);
    let (stretches, caption) = match misread {
        Some(moment) => refuted(&all, moment),
        None => ordered(&all),
    };
    Figure { title: "Operations".into(), body: FigureBody::Intervals(stretches), caption: Some(caption) }
}

fn stretch(access: &Access, tone: Tone, point: Option<f64>) -> Stretch {
    let label = match access.is_write || access.returned.is_some() {
        true => format!("{} {}", access.name(), shown(&access.value)),
        false => access.name().to_string(),
    };
    Stretch { process: access.process, from: access.invoked, to: access.returned, label, point, tone }
}

/// A write and the reads of its value have one colour.
fn ordered(all: &[Access]) -> (Vec<Stretch>, (String, Tone)) {
    const MOST_NAMED: usize = 5;
    let order = linearization(all.iter());
    let points = points(order.as_deref().unwrap_or_default());
    let written = all.iter().filter(|access| access.is_write).map(|write| &write.value);
    let colours: HashMap<&Datum, Tone> = written.unique().zip((0..).map(Tone::Series)).collect();
    let draw = |access: &Access| {
        stretch(access, colours.get(&access.value).copied().unwrap_or_default(), points.get(&access.invoked).copied())
    };
    let caption = match order {
        None => ("Too many operations overlap for an order to be drawn.".into(), Tone::Faint),
        Some(order) if order.is_empty() => ("No operation has returned yet.".into(), Tone::Faint),
        Some(order) => {
            let deed = |one: &&Access| format!("{} {}s {}", one.process, one.name(), shown(&one.value));
            let earlier = (order.len() > MOST_NAMED).then(|| "…".to_string());
            let deeds = earlier.into_iter().chain(order.iter().tail(MOST_NAMED).map(deed)).join(", ");
            (format!("One order explains it: {deeds}."), Tone::Good)
        }
    };
    (all.iter().map(draw).collect(), caption)
}

/// By the moment of invocation. Each takes effect soon after it and all those before it have begun.
fn points(order: &[&Access]) -> HashMap<usize, f64> {
    let floors = order.iter().scan(0, |floor, access| {
        *floor = access.invoked.max(*floor);
        Some((*floor, access.invoked))
    });
    let floors = floors.collect_vec();
    let spaced = floors.chunk_by(|a, b| a.0 == b.0).flat_map(|together| {
        let gap = 1.0 / (together.len() + 1) as f64;
        together.iter().zip(1..).map(move |(&(floor, invoked), nth)| (invoked, floor as f64 + gap * f64::from(nth)))
    });
    spaced.collect()
}

fn refuted(all: &[Access], moment: usize) -> (Vec<Stretch>, (String, Tone)) {
    let read = all.iter().find(|access| access.returned == Some(moment));
    let so_far = all.iter().filter(|one| one.returned_before(moment) || one.is_write && one.invoked < moment);
    let so_far = so_far.collect_vec();
    let newer = read.and_then(|read| newer(read, &so_far));
    let reason = match read.map(|read| (read, read.process, shown(&read.value))) {
        None => "A process has returned something that no order explains.".to_string(),
        Some((_, reader, old)) if let Some(newer) = newer => {
            let (other, deed, new) = (newer.process, newer.name(), shown(&newer.value));
            format!("No order: {reader} reads {old} after {other}'s {deed} of {new} returned, and {new} is newer.")
        }
        Some((read, reader, value)) if writes(&read.value, &so_far) == 0 => {
            format!("No order: {reader} reads {value}, which nobody had written.")
        }
        Some((_, reader, value)) => format!("No order: no write of {value} can be the last before {reader}'s read."),
    };
    let is_blamed = |access: &Access| read.into_iter().chain(newer).any(|one| one.invoked == access.invoked);
    let draw = |access| stretch(access, if is_blamed(access) { Tone::Bad } else { Tone::Plain }, None);
    (all.iter().map(draw).collect(), (reason, Tone::Bad))
}

/// An operation that returned before the read began, on a value that must have come after the one that it read.
/// That can be told only of values that were written once.
fn newer<'a>(read: &Access, so_far: &[&'a Access]) -> Option<&'a Access> {
    let on_value = so_far.iter().copied().into_group_map_by(|access| &access.value);
    let own = || on_value.get(&read.value).into_iter().flatten();
    let is_after =
        |later: &&Access| read.value == Datum::Nothing || own().any(|earlier| earlier.returned_before(later.invoked));
    let is_newer = |value| writes(value, &on_value[value]) == 1 && on_value[value].iter().any(is_after);
    let mut over = so_far.iter().copied().rev().filter(|other| other.returned_before(read.invoked));
    over.find(|other| other.value != read.value && is_newer(&other.value)).filter(|_| writes(&read.value, so_far) == 1)
}

/// The register's first value counts as written.
fn writes(value: &Datum, among: &[&Access]) -> usize {
    usize::from(*value == Datum::Nothing) + among.iter().filter(|one| one.is_write && one.value == *value).count()
}

fn shown(value: &Datum) -> String {
    words::shorten(&value.to_string(), 20)
}
