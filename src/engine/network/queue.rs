//! The messages in flight, in the order in which they fall due.

use std::collections::{BTreeSet, VecDeque};

use itertools::Itertools;

use crate::engine::MessageKey;
use crate::model::Ticks;

/// Few enough for the whole wheel to stay in the processor's cache.
const WHEEL_TICKS: Ticks = u16::BITS as Ticks;

/// A timing wheel. Most delays are short, and a message that is due within one turn of the wheel
/// goes straight to the list for its tick, with no search.
#[derive(Clone, Debug)]
pub struct DeliveryQueue {
    /// Nothing is due before it, and all that is on the wheel is due within one turn of it.
    start: Ticks,
    /// Each list in the order sent.
    wheel: [VecDeque<MessageKey>; WHEEL_TICKS as usize],
    /// A bit for each list that is not empty.
    occupied: u16,
    /// Those that were due beyond the wheel when sent, and those added out of turn.
    aside: BTreeSet<(Ticks, MessageKey)>,
}

#[inline]
fn spoke(time: Ticks) -> usize {
    (time % WHEEL_TICKS) as usize
}

/// A queue that runs empty starts again at the head of its buffer, which is likely to be in the cache.
#[inline(always)]
pub fn pop_front<T>(queue: &mut VecDeque<T>) -> Option<T> {
    let first = queue.pop_front();
    if queue.is_empty() {
        queue.clear();
    }
    first
}

impl DeliveryQueue {
    pub fn new() -> DeliveryQueue {
        DeliveryQueue { start: 0, wheel: Default::default(), occupied: 0, aside: BTreeSet::new() }
    }

    /// Time never passes a message that is still in flight.
    #[inline]
    pub fn turn_to(&mut self, now: Ticks) {
        debug_assert!(self.first().is_none_or(|(due, _)| due >= now));
        self.start = now;
    }

    #[inline]
    pub fn first(&self) -> Option<(Ticks, MessageKey)> {
        let wait = self.occupied.rotate_right(spoke(self.start) as u32).trailing_zeros();
        let due = self.start + Ticks::from(wait);
        let near = self.wheel[spoke(due)].front().map(|&key| (due, key));
        match self.aside.first() {
            None => near,
            Some(&aside) => Some(near.map_or(aside, |near| near.min(aside))),
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = MessageKey> + '_ {
        let turn = self.start..self.start + WHEEL_TICKS;
        let near = turn.flat_map(|due| self.wheel[spoke(due)].iter().map(move |&key| (due, key)));
        near.merge(self.aside.iter().copied()).map(|(_, key)| key)
    }

    /// The key must be newer than all the others.
    #[inline]
    pub fn push(&mut self, due: Ticks, key: MessageKey) {
        if due - self.start < WHEEL_TICKS {
            self.wheel[spoke(due)].push_back(key);
            self.occupied |= 1 << spoke(due);
        } else {
            self.aside.insert((due, key));
        }
    }

    /// For a key of any age.
    pub fn insert(&mut self, due: Ticks, key: MessageKey) {
        self.aside.insert((due, key));
    }

    #[inline(always)]
    pub fn remove(&mut self, due: Ticks, key: MessageKey) {
        let keys = &mut self.wheel[spoke(due)];
        if keys.front().is_some_and(|first| first.number == key.number) {
            pop_front(keys);
            self.occupied &= !(u16::from(keys.is_empty()) << spoke(due));
        } else {
            self.search_and_remove((due, key));
        }
    }

    /// It is not first in its list, so the list does not become empty.
    #[cold]
    fn search_and_remove(&mut self, (due, key): (Ticks, MessageKey)) {
        let keys = &mut self.wheel[spoke(due)];
        match keys.binary_search(&key) {
            Ok(place) => _ = keys.remove(place),
            Err(_) => _ = self.aside.remove(&(due, key)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::random::SeededRng;
    use crate::model::Roster;

    #[test]
    fn it_keeps_the_order_of_a_sorted_set() {
        let process = Roster::numbered(1).first();
        let (mut rng, mut agenda, mut model) = (SeededRng::new(1), DeliveryQueue::new(), BTreeSet::new());
        let mut now = 0;
        for number in 0..3000 {
            let due = now + rng.below(2 * WHEEL_TICKS);
            let key = MessageKey { place: number, number, from: process, to: process };
            agenda.turn_to(now);
            agenda.push(due, key);
            model.insert((due, key));

            let (due, key) = *model.iter().nth(rng.below(model.len() as u64) as usize).unwrap();
            let new_due = now + rng.below(2 * WHEEL_TICKS);
            agenda.remove(due, key);
            agenda.insert(new_due, key);
            model.remove(&(due, key));
            model.insert((new_due, key));

            while rng.happens(0.5)
                && let Some((due, key)) = model.pop_first()
            {
                assert_eq!(agenda.first(), Some((due, key)));
                agenda.remove(due, key);
                now = due;
            }
            assert_eq!(agenda.first(), model.first().copied());
            assert!(agenda.iter().eq(model.iter().map(|&(_, key)| key)));
        }
    }
}
