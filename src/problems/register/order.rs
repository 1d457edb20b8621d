//! Finds a linearization to draw, by Wing and Gong's search (1993). The judge only says whether there is one.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use super::access::Access;
use crate::model::Datum;

/// How many partial orders it tries for each operation before it gives up.
const EFFORT: usize = 200;

/// How far each lane has got, and what the register then holds.
type Point<'a> = (Vec<usize>, &'a Datum);

/// The operations that took effect, in an order that explains every read. `None` if it finds none.
pub fn linearization<'a>(accesses: impl Iterator<Item = &'a Access> + Clone) -> Option<Vec<&'a Access>> {
    let lanes = lanes(accesses);
    let most_tries = EFFORT * (1 + lanes.iter().map(Vec::len).sum::<usize>());
    let (mut order, mut tried) = (Vec::new(), HashSet::new());
    // Each with the length of the order before it, and the operation that leads to it.
    let mut pending: Vec<(Point, usize, Option<&Access>)> = vec![((vec![0; lanes.len()], &Datum::Nothing), 0, None)];
    while let Some((point, length, last)) = pending.pop().filter(|_| tried.len() < most_tries) {
        if !tried.insert(point.clone()) {
            continue;
        }
        order.truncate(length);
        order.extend(last);
        let (places, held) = point;
        let heads = places.iter().enumerate().filter_map(|(lane, &place)| Some((lane, *lanes[lane].get(place)?)));
        let Some(deadline) = heads.clone().filter_map(|(_, access)| access.returned).min() else { return Some(order) };
        let ready = heads.filter(|(_, access)| access.invoked < deadline);
        // A read that fits now loses nothing by going now.
        let read = ready.clone().find(|(_, access)| !access.is_write && access.value == *held);
        let mut next = read.map_or_else(|| ready.filter(|(_, access)| access.is_write).collect(), |read| vec![read]);
        // The one that returned first is tried first.
        next.sort_by_key(|(_, access)| std::cmp::Reverse(access.returned.unwrap_or(usize::MAX)));
        pending.extend(next.into_iter().map(|(lane, access)| {
            let mut places = places.clone();
            places[lane] += 1;
            ((places, &access.value), order.len(), Some(access))
        }));
    }
    None
}

/// Operations that follow each other: those that each process finished, and on its own each open write that was read.
fn lanes<'a>(accesses: impl Iterator<Item = &'a Access> + Clone) -> Vec<Vec<&'a Access>> {
    let reads = accesses.clone().filter(|access| !access.is_write && access.returned.is_some());
    let seen: BTreeSet<&Datum> = reads.map(|read| &read.value).collect();
    let mut lanes = BTreeMap::<_, Vec<_>>::new();
    for access in accesses.filter(|access| access.returned.is_some() || access.is_write && seen.contains(&access.value))
    {
        lanes.entry((access.process, access.returned.is_none().then_some(access.invoked))).or_default().push(access);
    }
    lanes.into_values().collect()
}
