//! The judge of atomic broadcast.

use super::{Breach, Fact};
use crate::model::{Datum, Pid, Property, Roster};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Listener {
    process: Pid,
    is_correct: bool,
    /// All that it delivered, rightly or not.
    delivered: Vec<Datum>,
    /// The broadcasts that it delivered, in its order.
    order: Vec<usize>,
    /// By broadcast, its place in `order`.
    places: Vec<Option<usize>>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct BroadcastJudge {
    /// A value that is broadcast twice is here twice, and is owed twice.
    broadcasts: Vec<(Pid, Datum)>,
    /// By slot.
    listeners: Vec<Listener>,
    /// While each order is the start of the longest one, no two can conflict.
    have_diverged: bool,
}

impl BroadcastJudge {
    pub fn new(roster: &Roster) -> BroadcastJudge {
        let listener =
            |process| Listener { process, is_correct: true, delivered: vec![], order: vec![], places: vec![] };
        BroadcastJudge {
            broadcasts: Vec::new(),
            listeners: roster.iter().map(listener).collect(),
            have_diverged: false,
        }
    }

    pub fn observe(&mut self, fact: Fact, breaches: &mut Vec<Breach>) {
        match fact {
            Fact::Broadcast { process, value } => {
                self.broadcasts.push((process, value));
                self.listeners.iter_mut().for_each(|listener| listener.places.push(None));
            }
            Fact::Delivered { process, value } => breaches.extend(self.deliver(process, value)),
            Fact::Crashed(process) | Fact::Omits(process) | Fact::Betrays(process) => {
                self.listeners[process.slot()].is_correct = false;
            }
            _ => {}
        }
    }

    fn deliver(&mut self, process: Pid, value: Datum) -> Option<Breach> {
        let listener = &mut self.listeners[process.slot()];
        let is_repeat = |listener: &Listener| listener.delivered.contains(&value);
        let mut awaited = self.broadcasts.iter().zip(&listener.places);
        let Some(broadcast) = awaited.position(|((_, sent), place)| place.is_none() && *sent == value) else {
            let fault = if is_repeat(listener) { "once too often" } else { "though nobody broadcast it" };
            let account = format!("{process} delivers {value} {fault}");
            listener.delivered.push(value);
            return Some(Breach { property: Property::Integrity, account });
        };
        let place = listener.order.len();
        listener.delivered.push(value);
        listener.order.push(broadcast);
        listener.places[broadcast] = Some(place);
        self.have_diverged |=
            self.listeners.iter().any(|other| other.order.get(place).is_some_and(|&b| b != broadcast));
        self.have_diverged.then(|| self.inversion(&self.listeners[process.slot()], broadcast)).flatten()
    }

    /// Something that `listener` delivered before `latest`, and that another delivered after it.
    fn inversion(&self, listener: &Listener, latest: usize) -> Option<Breach> {
        let mut others = self.listeners.iter().filter(|other| listener.is_correct && other.is_correct);
        others.find_map(|other| {
            let mut later = other.order[other.places[latest]? + 1..].iter();
            let earlier = *later.find(|&&broadcast| listener.places[broadcast].is_some())?;
            let [first, second] = [earlier, latest].map(|broadcast| &self.broadcasts[broadcast].1);
            let (process, other) = (listener.process, other.process);
            let account =
                format!("{process} delivers {first} then {second}, but {other} delivered {second} then {first}");
            Some(Breach { property: Property::TotalOrder, account })
        })
    }

    fn missing(&self) -> Option<(Pid, &(Pid, Datum))> {
        let is_behind = |listener: &&Listener| listener.is_correct && listener.order.len() < self.broadcasts.len();
        self.listeners.iter().filter(is_behind).find_map(|listener| {
            let mut broadcasts = self.broadcasts.iter().zip(&listener.places);
            let owed = broadcasts.find(|((sender, value), place)| {
                place.is_none() && self.listeners[sender.slot()].is_correct && self.is_short_of(listener, value)
            });
            owed.map(|(broadcast, _)| (listener.process, broadcast))
        })
    }

    /// Equal values cannot be told apart, so a faulty sender's must not leave a correct sender's owed.
    fn is_short_of(&self, listener: &Listener, value: &Datum) -> bool {
        let senders = self.broadcasts.iter().filter(|(_, sent)| sent == value).map(|(sender, _)| sender);
        let owed = senders.filter(|sender| self.listeners[sender.slot()].is_correct).count();
        listener.delivered.iter().filter(|delivered| *delivered == value).count() < owed
    }

    pub fn is_owed(&self) -> bool {
        self.missing().is_some()
    }

    pub fn debt(&self) -> Option<Breach> {
        let (process, (sender, value)) = self.missing()?;
        let account = format!("{process} has not delivered {value}, which {sender} broadcast");
        Some(Breach { property: Property::Delivery, account })
    }

    pub fn delivered(&self, process: Pid) -> &[Datum] {
        &self.listeners[process.slot()].delivered
    }
}
