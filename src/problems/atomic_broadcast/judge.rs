//! The judge of atomic broadcast.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use itertools::Itertools;

use super::{DELIVERY, INTEGRITY, TOTAL_ORDER, VALUE};
use crate::model::*;
use crate::problems::grouped_by_result;

/// What one process and the judge remember of one broadcast.
const BROADCAST_BYTES: usize = 192;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Listener {
    process: Pid,
    is_correct: bool,
    /// All that it delivered, rightly or not.
    delivered: Arc<Vec<Datum>>,
    /// How often it delivered each value.
    counts: BTreeMap<Datum, usize>,
    /// The broadcasts that it delivered, in its order.
    order: Vec<usize>,
    /// By broadcast, its place in `order`.
    places: Vec<Option<usize>>,
    /// The correct senders' broadcasts that are not in `order`.
    awaited: BTreeSet<usize>,
    /// By slot, the last place in `order` of a broadcast that the other has delivered too.
    last_shared: Vec<Option<usize>>,
}

/// The broadcasts of one value. A value that is broadcast twice is owed twice.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
struct Equals {
    broadcasts: Vec<usize>,
    by_correct_senders: usize,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct BroadcastJudge {
    broadcasts: Vec<(Pid, Datum)>,
    by_value: BTreeMap<Datum, Equals>,
    /// By slot.
    listeners: Vec<Listener>,
}

impl BroadcastJudge {
    pub fn new(roster: &Roster) -> BroadcastJudge {
        let listener = |process| Listener {
            process,
            is_correct: true,
            delivered: Arc::default(),
            counts: BTreeMap::new(),
            order: Vec::new(),
            places: Vec::new(),
            awaited: BTreeSet::new(),
            last_shared: vec![None; roster.len()],
        };
        let listeners = roster.iter().map(listener).collect();
        BroadcastJudge { broadcasts: Vec::new(), by_value: BTreeMap::new(), listeners }
    }

    fn broadcast(&mut self, sender: Pid, value: Datum) {
        let (broadcast, is_owed) = (self.broadcasts.len(), self.listeners[sender.slot()].is_correct);
        let equals = self.by_value.entry(value.clone()).or_default();
        equals.broadcasts.push(broadcast);
        equals.by_correct_senders += usize::from(is_owed);
        self.broadcasts.push((sender, value));
        for listener in &mut self.listeners {
            listener.places.push(None);
            listener.awaited.extend(is_owed.then_some(broadcast));
        }
    }

    /// Nothing that a faulty process has broadcast is owed any more.
    fn note_fault(&mut self, faulty: Pid) {
        if !std::mem::take(&mut self.listeners[faulty.slot()].is_correct) {
            return;
        }
        for (broadcast, (_, value)) in self.broadcasts.iter().enumerate().filter(|(_, (sender, _))| *sender == faulty) {
            self.by_value.entry(value.clone()).and_modify(|equals| equals.by_correct_senders -= 1);
            self.listeners.iter_mut().for_each(|listener| _ = listener.awaited.remove(&broadcast));
        }
    }

    fn deliver(&mut self, process: Pid, value: Datum) -> Option<Violation> {
        let listener = &mut self.listeners[process.slot()];
        Arc::make_mut(&mut listener.delivered).push(value.clone());
        let count = listener.counts.entry(value.clone()).or_default();
        *count += 1;
        // Equal values are taken to be delivered in the order in which they were broadcast.
        let equals = self.by_value.get(&value).map_or(&[][..], |equals| &equals.broadcasts);
        let Some(&broadcast) = equals.get(equals.partition_point(|&earlier| listener.places[earlier].is_some())) else {
            let fault = if *count > 1 { "once too often" } else { "though nobody broadcast it" };
            return Some(Violation { property: INTEGRITY, account: format!("{process} delivers {value} {fault}") });
        };
        let place = Some(listener.order.len());
        listener.order.push(broadcast);
        listener.places[broadcast] = place;
        listener.awaited.remove(&broadcast);
        for slot in 0..self.listeners.len() {
            let other = &mut self.listeners[slot];
            if let theirs @ Some(_) = other.places[broadcast] {
                other.last_shared[process.slot()] = other.last_shared[process.slot()].max(theirs);
                self.listeners[process.slot()].last_shared[slot] = place;
            }
        }
        self.inversion(&self.listeners[process.slot()], broadcast)
    }

    /// Something that `listener` delivered before `latest`, and that another delivered after it.
    fn inversion(&self, listener: &Listener, latest: usize) -> Option<Violation> {
        let mut others = self.listeners.iter().filter(|other| listener.is_correct && other.is_correct);
        others.find_map(|other| {
            let (place, last_shared) = (other.places[latest]?, other.last_shared[listener.process.slot()]?);
            let earlier = (last_shared > place).then(|| other.order[last_shared])?;
            let [first, second] = [earlier, latest].map(|broadcast| &self.broadcasts[broadcast].1);
            let (process, other) = (listener.process, other.process);
            let account =
                format!("{process} delivers {first} then {second}, but {other} delivered {second} then {first}");
            Some(Violation { property: TOTAL_ORDER, account })
        })
    }

    /// As much of what it delivered as any screen can show.
    fn order(&self, process: Pid) -> String {
        const MOST_VALUES: usize = 500;
        self.listeners[process.slot()].delivered.iter().take(MOST_VALUES).join(" ")
    }

    fn missing(&self) -> Option<(Pid, &(Pid, Datum))> {
        self.listeners.iter().filter(|listener| listener.is_correct).find_map(|listener| {
            let mut awaited = listener.awaited.iter().map(|&broadcast| &self.broadcasts[broadcast]);
            awaited.find(|(_, value)| self.is_short_of(listener, value)).map(|broadcast| (listener.process, broadcast))
        })
    }

    /// Equal values cannot be told apart, so a faulty sender's must not leave a correct sender's owed.
    fn is_short_of(&self, listener: &Listener, value: &Datum) -> bool {
        listener.counts.get(value).copied().unwrap_or(0) < self.by_value[value].by_correct_senders
    }
}

impl Judge for BroadcastJudge {
    fn observe(&mut self, fact: &Fact, violations: &mut Vec<Violation>) {
        match fact {
            Fact::Invoked { process, invocation, .. } => self.broadcast(*process, invocation.value(&VALUE)),
            Fact::Output { process, output } => violations.extend(self.deliver(*process, output.value.clone())),
            Fact::Crashed(process) | Fact::Omits(process) | Fact::Betrays(process) => self.note_fault(*process),
            _ => {}
        }
    }

    fn debts(&self) -> Vec<Violation> {
        let debt = |(process, (sender, value)): (Pid, &(Pid, Datum))| {
            DELIVERY.violation(format!("{process} has not delivered {value}, which {sender} broadcast"))
        };
        self.missing().map(debt).into_iter().collect()
    }

    fn is_owed(&self) -> bool {
        self.missing().is_some()
    }

    fn bytes(&self) -> usize {
        self.broadcasts.len() * self.listeners.len() * BROADCAST_BYTES
    }
}

impl Results for BroadcastJudge {
    fn fields(&self, process: Pid) -> Vec<(&'static str, Datum)> {
        vec![("delivered", Datum::List(self.listeners[process.slot()].delivered.clone()))]
    }

    fn columns(&self, process: Pid) -> Vec<(&'static str, String)> {
        vec![("delivered", self.order(process))]
    }

    fn captions(&self, process: Pid, _: Option<&str>) -> Vec<String> {
        let delivered = &self.listeners[process.slot()].delivered;
        let captions = |last| {
            let (all, count) = (self.order(process), words::count(delivered.len(), "value"));
            vec![format!("⇒ {all}"), format!("⇒ …{last}"), format!("⇒ {count}")]
        };
        delivered.last().map(captions).unwrap_or_default()
    }

    fn summary(&self, ending: &Ending) -> Option<(&'static str, String)> {
        let order = |process| words::shorten(&self.order(process), 60);
        Some((
            "delivered",
            grouped_by_result(ending.live.iter(), order, |order, group| format!("[{order}] at {group}")),
        ))
    }
}
