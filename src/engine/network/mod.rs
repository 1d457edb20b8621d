//! The messages in flight, by channel and by the time at which they fall due.

pub mod queue;
pub mod vectors;

use std::collections::{BTreeMap, VecDeque};

use super::Order;
use crate::model::machine::Body;
use crate::model::{Pid, Stamp, Ticks};
use queue::{DeliveryQueue, pop_front};
use vectors::Snapshot;

/// Picks out a message in flight, and sorts messages in the order sent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct MessageKey {
    /// Its own number or, for a copy, the original's: a copy travels right behind it.
    pub place: u64,
    pub number: u64,
    pub from: Pid,
    pub to: Pid,
}

#[derive(Clone, Copy, Debug)]
pub struct Envelope {
    pub key: MessageKey,
    pub sent: Ticks,
    pub due: Ticks,
    pub stamp: Stamp,
    /// The index of the record of the event that sent it.
    pub origin: usize,
    pub(super) vector: Snapshot,
    pub(super) body: Body,
}

#[derive(Clone, Debug)]
pub struct Network {
    order: Order,
    processes: usize,
    /// Each in the order sent.
    channels: Vec<VecDeque<Envelope>>,
    agenda: DeliveryQueue,
    /// The copies in flight, by number. No channel has them in the order of their numbers.
    copies: BTreeMap<u64, MessageKey>,
    len: usize,
    last_number: u64,
}

impl Network {
    pub fn new(processes: usize, order: Order) -> Network {
        let channels = vec![VecDeque::new(); processes * processes];
        Network {
            order,
            processes,
            channels,
            agenda: DeliveryQueue::new(),
            copies: BTreeMap::new(),
            len: 0,
            last_number: 0,
        }
    }

    pub fn len(&self) -> usize {
        self.len
    }

    #[inline]
    fn index(&self, from: Pid, to: Pid) -> usize {
        from.slot() * self.processes + to.slot()
    }

    /// Oldest first.
    pub fn channel(&self, from: Pid, to: Pid) -> &VecDeque<Envelope> {
        &self.channels[self.index(from, to)]
    }

    /// In the order in which they will arrive.
    pub fn keys(&self) -> impl Iterator<Item = MessageKey> + '_ {
        self.agenda.iter()
    }

    #[inline]
    pub fn next_due(&self) -> Option<(Ticks, MessageKey)> {
        self.agenda.first()
    }

    pub fn get(&self, key: MessageKey) -> &Envelope {
        let channel = self.channel(key.from, key.to);
        &channel[place_in(channel, key)]
    }

    pub fn numbered(&self, number: u64) -> Option<MessageKey> {
        let original = |channel: &VecDeque<Envelope>| {
            let first = channel.get(channel.partition_point(|envelope| envelope.key.place < number))?;
            (first.key.number == number).then_some(first.key)
        };
        if self.len <= self.channels.len() {
            return self.keys().find(|key| key.number == number);
        }
        self.copies.get(&number).copied().or_else(|| self.channels.iter().find_map(original))
    }

    /// The last one sent on a channel that is not empty.
    pub fn newest(&self, from: Pid, to: Pid) -> MessageKey {
        self.channel(from, to).back().expect("a message is in flight").key
    }

    /// Numbers the next message.
    #[inline]
    pub(super) fn issue(&mut self, from: Pid, to: Pid) -> MessageKey {
        self.last_number += 1;
        MessageKey { place: self.last_number, number: self.last_number, from, to }
    }

    /// Adds a message just sent. Under FIFO it is due no sooner than the one ahead of it.
    #[inline(always)]
    pub(super) fn add(&mut self, mut envelope: Envelope) {
        let index = self.index(envelope.key.from, envelope.key.to);
        let channel = &mut self.channels[index];
        if let (Order::Fifo, Some(ahead)) = (self.order, channel.back()) {
            envelope.due = envelope.due.max(ahead.due);
        }
        channel.push_back(envelope);
        self.agenda.turn_to(envelope.sent);
        self.agenda.push(envelope.due, envelope.key);
        self.len += 1;
    }

    /// Adds a copy of a message with these contents, and returns the copy's key.
    pub(super) fn add_copy(&mut self, original: Envelope, body: Body) -> MessageKey {
        let key = MessageKey { place: original.key.place, ..self.issue(original.key.from, original.key.to) };
        let index = self.index(key.from, key.to);
        let channel = &mut self.channels[index];
        channel.insert(place_in(channel, key), Envelope { key, body, ..original });
        self.agenda.insert(original.due, key);
        self.copies.insert(key.number, key);
        self.len += 1;
        key
    }

    #[inline(always)]
    pub(super) fn take(&mut self, key: MessageKey) -> Envelope {
        let index = self.index(key.from, key.to);
        let channel = &mut self.channels[index];
        let envelope = match channel.front() {
            Some(oldest) if oldest.key.number == key.number => pop_front(channel),
            _ => channel.remove(place_in(channel, key)),
        };
        let envelope = envelope.expect("a key is for a message in flight");
        self.agenda.remove(envelope.due, key);
        if key.place != key.number {
            self.copies.remove(&key.number);
        }
        self.len -= 1;
        envelope
    }

    /// Returns when it will now arrive. Under FIFO it overtakes nothing, and nothing overtakes it.
    pub(super) fn reschedule(&mut self, key: MessageKey, mut due: Ticks) -> Ticks {
        let index = self.index(key.from, key.to);
        let place = place_in(&self.channels[index], key);
        let mut moved = place..place + 1;
        if self.order == Order::Fifo {
            let channel = &self.channels[index];
            due = due.max(place.checked_sub(1).map_or(0, |ahead| channel[ahead].due));
            moved.end += channel.range(place + 1..).take_while(|behind| behind.due < due).count();
        }
        for place in moved {
            let envelope = &mut self.channels[index][place];
            let (key, was_due) = (envelope.key, std::mem::replace(&mut envelope.due, due));
            self.agenda.remove(was_due, key);
            self.agenda.insert(due, key);
        }
        due
    }
}

fn place_in(channel: &VecDeque<Envelope>, key: MessageKey) -> usize {
    channel.partition_point(|envelope| envelope.key < key)
}
