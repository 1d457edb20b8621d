//! The messages in flight, by channel and by the time at which they fall due.

use std::collections::{BTreeMap, VecDeque};

use super::Order;
use super::machines::Body;
use super::vectors::Snapshot;
use crate::model::{Pid, Stamp, Ticks};

/// Picks out a message in flight, and sorts messages in the order sent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Ticket {
    /// Its own number or, for a copy, the original's: a copy travels right behind it.
    pub place: u64,
    pub number: u64,
    pub from: Pid,
    pub to: Pid,
}

#[derive(Clone, Copy, Debug)]
pub struct Envelope {
    pub ticket: Ticket,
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
    /// Each in the order sent, and none empty.
    agenda: BTreeMap<Ticks, VecDeque<Ticket>>,
    /// Emptied lists of the agenda, kept for their allocations.
    spare: Vec<VecDeque<Ticket>>,
    len: usize,
    last_number: u64,
}

impl Network {
    pub fn new(processes: usize, order: Order) -> Network {
        let channels = vec![VecDeque::new(); processes * processes];
        Network { order, processes, channels, agenda: BTreeMap::new(), spare: Vec::new(), len: 0, last_number: 0 }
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
    pub fn tickets(&self) -> impl Iterator<Item = Ticket> + '_ {
        self.agenda.values().flatten().copied()
    }

    #[inline]
    pub fn next_due(&self) -> Option<(Ticks, Ticket)> {
        self.agenda.first_key_value().map(|(&due, tickets)| (due, tickets[0]))
    }

    pub fn get(&self, ticket: Ticket) -> &Envelope {
        let channel = self.channel(ticket.from, ticket.to);
        &channel[place_in(channel, ticket)]
    }

    /// Numbers the next message.
    #[inline]
    pub(super) fn issue(&mut self, from: Pid, to: Pid) -> Ticket {
        self.last_number += 1;
        Ticket { place: self.last_number, number: self.last_number, from, to }
    }

    /// Adds a message just sent. Under FIFO it is due no sooner than the one ahead of it.
    #[inline]
    pub(super) fn add(&mut self, mut envelope: Envelope) {
        let index = self.index(envelope.ticket.from, envelope.ticket.to);
        let channel = &mut self.channels[index];
        if let (Order::Fifo, Some(ahead)) = (self.order, channel.back()) {
            envelope.due = envelope.due.max(ahead.due);
        }
        channel.push_back(envelope);
        self.due_at(envelope.due).push_back(envelope.ticket);
        self.len += 1;
    }

    /// Adds a copy of a message with these contents, and returns the copy's ticket.
    pub(super) fn add_copy(&mut self, original: Envelope, body: Body) -> Ticket {
        let ticket = Ticket { place: original.ticket.place, ..self.issue(original.ticket.from, original.ticket.to) };
        let index = self.index(ticket.from, ticket.to);
        let channel = &mut self.channels[index];
        channel.insert(place_in(channel, ticket), Envelope { ticket, body, ..original });
        self.schedule(ticket, original.due);
        self.len += 1;
        ticket
    }

    #[inline]
    pub(super) fn take(&mut self, ticket: Ticket) -> Envelope {
        let index = self.index(ticket.from, ticket.to);
        let channel = &mut self.channels[index];
        let envelope = match channel.front() {
            Some(oldest) if oldest.ticket.number == ticket.number => channel.pop_front(),
            _ => channel.remove(place_in(channel, ticket)),
        };
        let envelope = envelope.expect("a ticket is for a message in flight");
        self.unschedule(ticket, envelope.due);
        self.len -= 1;
        envelope
    }

    /// Returns when it will now arrive. Under FIFO it overtakes nothing, and nothing overtakes it.
    pub(super) fn reschedule(&mut self, ticket: Ticket, mut due: Ticks) -> Ticks {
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
            self.unschedule(ticket, was_due);
            self.schedule(ticket, due);
        }
        due
    }

    #[inline]
    fn due_at(&mut self, due: Ticks) -> &mut VecDeque<Ticket> {
        self.agenda.entry(due).or_insert_with(|| self.spare.pop().unwrap_or_default())
    }

    fn schedule(&mut self, ticket: Ticket, due: Ticks) {
        let tickets = self.due_at(due);
        tickets.insert(tickets.partition_point(|&other| other < ticket), ticket);
    }

    #[inline]
    fn unschedule(&mut self, ticket: Ticket, due: Ticks) {
        let tickets = self.agenda.get_mut(&due).expect("a message in flight is on the agenda");
        if tickets[0].number == ticket.number {
            tickets.pop_front();
        } else {
            tickets.remove(tickets.partition_point(|&other| other < ticket));
        }
        if tickets.is_empty() {
            self.spare.extend(self.agenda.remove(&due));
        }
    }
}

fn place_in(channel: &VecDeque<Envelope>, ticket: Ticket) -> usize {
    channel.partition_point(|envelope| envelope.ticket < ticket)
}
