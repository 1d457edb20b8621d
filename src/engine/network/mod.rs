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
    pub ticket: MessageKey,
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
    pub fn tickets(&self) -> impl Iterator<Item = MessageKey> + '_ {
        self.agenda.iter()
    }

    #[inline]
    pub fn next_due(&self) -> Option<(Ticks, MessageKey)> {
        self.agenda.first()
    }

    pub fn get(&self, ticket: MessageKey) -> &Envelope {
        let channel = self.channel(ticket.from, ticket.to);
        &channel[place_in(channel, ticket)]
    }

    pub fn numbered(&self, number: u64) -> Option<MessageKey> {
        let original = |channel: &VecDeque<Envelope>| {
            let first = channel.get(channel.partition_point(|envelope| envelope.ticket.place < number))?;
            (first.ticket.number == number).then_some(first.ticket)
        };
        if self.len <= self.channels.len() {
            return self.tickets().find(|ticket| ticket.number == number);
        }
        self.copies.get(&number).copied().or_else(|| self.channels.iter().find_map(original))
    }

    /// The last one sent on a channel that is not empty.
    pub fn newest(&self, from: Pid, to: Pid) -> MessageKey {
        self.channel(from, to).back().expect("a message is in flight").ticket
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
        let index = self.index(envelope.ticket.from, envelope.ticket.to);
        let channel = &mut self.channels[index];
        if let (Order::Fifo, Some(ahead)) = (self.order, channel.back()) {
            envelope.due = envelope.due.max(ahead.due);
        }
        channel.push_back(envelope);
        self.agenda.turn_to(envelope.sent);
        self.agenda.push(envelope.due, envelope.ticket);
        self.len += 1;
    }

    /// Adds a copy of a message with these contents, and returns the copy's ticket.
    pub(super) fn add_copy(&mut self, original: Envelope, body: Body) -> MessageKey {
        let ticket =
            MessageKey { place: original.ticket.place, ..self.issue(original.ticket.from, original.ticket.to) };
        let index = self.index(ticket.from, ticket.to);
        let channel = &mut self.channels[index];
        channel.insert(place_in(channel, ticket), Envelope { ticket, body, ..original });
        self.agenda.insert(original.due, ticket);
        self.copies.insert(ticket.number, ticket);
        self.len += 1;
        ticket
    }

    #[inline(always)]
    pub(super) fn take(&mut self, ticket: MessageKey) -> Envelope {
        let index = self.index(ticket.from, ticket.to);
        let channel = &mut self.channels[index];
        let envelope = match channel.front() {
            Some(oldest) if oldest.ticket.number == ticket.number => pop_front(channel),
            _ => channel.remove(place_in(channel, ticket)),
        };
        let envelope = envelope.expect("a ticket is for a message in flight");
        self.agenda.remove(envelope.due, ticket);
        if ticket.place != ticket.number {
            self.copies.remove(&ticket.number);
        }
        self.len -= 1;
        envelope
    }

    /// Returns when it will now arrive. Under FIFO it overtakes nothing, and nothing overtakes it.
    pub(super) fn reschedule(&mut self, ticket: MessageKey, mut due: Ticks) -> Ticks {
        let index = self.index(ticket.from, ticket.to);
        let place = place_in(&self.channels[index], ticket);
        let mut moved = place..place + 1;
        if self.order == Order::Fifo {
            let channel = &self.channels[index];
            due = due.max(place.checked_sub(1).map_or(0, |ahead| channel[ahead].due));
            moved.end += channel.range(place + 1..).take_while(|behind| behind.due < due).count();
        }
        for place in moved {
            let envelope = &mut self.channels[index][place];
            let (ticket, was_due) = (envelope.ticket, std::mem::replace(&mut envelope.due, due));
            self.agenda.remove(was_due, ticket);
            self.agenda.insert(due, ticket);
        }
        due
    }
}

fn place_in(channel: &VecDeque<Envelope>, ticket: MessageKey) -> usize {
    channel.partition_point(|envelope| envelope.ticket < ticket)
}
