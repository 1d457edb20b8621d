//! Skeen's method: every receiver proposes a priority, and the sender fixes the largest.

use std::collections::BTreeMap;
use std::fmt;

use itertools::Itertools;

use super::{Message, Name};
use crate::model::*;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Priorities {
    /// The largest that it has proposed, or seen agreed.
    highest: u64,
    /// In the order in which they would now be delivered.
    held: BTreeMap<(Priority, Name), Held>,
    /// What it proposed for those that are not yet agreed.
    proposed: BTreeMap<Name, Priority>,
    /// By serial, its own broadcasts whose priority is still open.
    polls: BTreeMap<u64, Poll>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Held {
    value: Datum,
    is_agreed: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Poll {
    awaited: PidSet,
    largest: Priority,
}

/// With a proposer it is written 2.3, for the number 2 from p3.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Priority {
    pub number: u64,
    /// Only where it breaks ties.
    pub proposer: Option<Id>,
}

impl Priorities {
    const SEND: Rule = Rule::new("To broadcast", "send DATA to all, and propose a priority for it yourself.");
    pub fn on_broadcast(&mut self, tie_break: TieBreak, serial: u64, value: Datum, node: &mut Node<Message>) {
        let priority = tie_break.priority(self.highest + 1, node.me);
        self.hold((node.me, serial), value.clone(), priority);
        node.because(Self::SEND, || format!("sends {value} to all, and proposes {priority} for it"));
        node.send_to_each(&node.others(), Message::Data { serial, value });
        self.go_on(serial, Poll { awaited: node.others(), largest: priority }, node);
    }

    const PROPOSE: Rule = Rule::new("On DATA", "hold it back, and PROPOSE a priority above any that you have seen.");
    pub fn on_data(&mut self, tie_break: TieBreak, (sender, serial): Name, value: Datum, node: &mut Node<Message>) {
        let priority = tie_break.priority(self.highest + 1, node.me);
        self.hold((sender, serial), value.clone(), priority);
        node.send(sender, Message::Propose { serial, priority: priority.number });
        node.because(Self::PROPOSE, || format!("holds {value} back, and proposes {priority} for it"));
    }

    const COLLECT: Rule =
        Rule::new("On PROPOSE", "keep the largest. When all have proposed, send it to all as AGREED.");
    pub fn on_proposal(&mut self, from: Pid, serial: u64, priority: Priority, node: &mut Node<Message>) {
        let Some(mut poll) = self.polls.remove(&serial) else {
            return node.ignore("it is not collecting proposals for that broadcast");
        };
        poll.awaited.remove(from);
        poll.largest = poll.largest.max(priority);
        if !poll.awaited.is_empty() {
            node.because(Self::COLLECT, || {
                format!("has {} as the largest so far, and awaits {}", poll.largest, poll.awaited)
            });
        }
        self.go_on(serial, poll, node);
    }

    const FIX: Rule = Rule::new("On AGREED", "give the value that priority, for good.");
    pub fn on_agreed(&mut self, name: Name, priority: Priority, node: &mut Node<Message>) {
        let held = self.proposed.remove(&name).and_then(|proposed| self.held.remove(&(proposed, name)));
        let Some(Held { value, .. }) = held else {
            return node.ignore("it awaits no priority for that broadcast");
        };
        node.because(Self::FIX, || format!("fixes {value} at {priority}"));
        self.held.insert((priority, name), Held { value, is_agreed: true });
        self.highest = self.highest.max(priority.number);
        self.deliver_what_is_ready(
            if priority.proposer.is_some() { Self::DELIVER_BY_PROPOSER } else { Self::DELIVER },
            node,
        );
    }

    pub fn view(&self, me: Pid) -> View {
        let senders = self.proposed.keys().map(|&(sender, _)| sender).filter(|&sender| sender != me).collect();
        let voters = self.polls.values().flat_map(|poll| poll.awaited.iter()).collect();
        let mark = |held: &Held| if held.is_agreed { "" } else { "?" };
        let mut held = self.held.iter().map(|((priority, _), held)| format!("{}:{priority}{}", held.value, mark(held)));
        View {
            awaits: [Wait::on_each("PROPOSE", &voters), Wait::on_each("AGREED", &senders)].concat(),
            variables: vec![("held", Variable::Text(held.join(" "))), ("highest", self.highest.into())],
            ..View::default()
        }
    }

    fn hold(&mut self, name: Name, value: Datum, priority: Priority) {
        self.highest = priority.number;
        self.proposed.insert(name, priority);
        self.held.insert((priority, name), Held { value, is_agreed: false });
    }

    /// Keeps the poll open, or closes it if everyone has proposed.
    fn go_on(&mut self, serial: u64, poll: Poll, node: &mut Node<Message>) {
        if poll.awaited.is_empty() {
            let Priority { number: priority, proposer } = poll.largest;
            node.send_to_each(&node.others(), Message::Agreed { serial, priority, proposer });
            node.because(Self::COLLECT, || "announces the largest proposal".into());
            self.on_agreed((node.me, serial), poll.largest, node);
        } else {
            self.polls.insert(serial, poll);
        }
    }

    const DELIVER: Rule = Rule::new(
        "When the lowest priority that you hold is agreed",
        "deliver its value. On a tie, the lower sender is first.",
    );
    const DELIVER_BY_PROPOSER: Rule = Rule::new(
        "When the lowest priority that you hold is agreed",
        "deliver its value. A priority ends in its proposer's id, so 2.1 is below 2.3.",
    );
    fn deliver_what_is_ready(&mut self, rule: Rule, node: &mut Node<Message>) {
        while let Some(first) = self.held.first_entry().filter(|first| first.get().is_agreed) {
            let value = first.remove().value;
            node.because(rule, || format!("delivers {value}"));
            node.deliver(value);
        }
        if let Some(first) = self.held.values().next() {
            node.because(rule, || format!("waits: {} is now first, and is not yet agreed", first.value));
        }
    }
}

pub fn rules(tie_break: TieBreak) -> Vec<Rule> {
    let deliver = match tie_break {
        TieBreak::Sender => Priorities::DELIVER,
        TieBreak::Proposer => Priorities::DELIVER_BY_PROPOSER,
    };
    vec![Priorities::SEND, Priorities::PROPOSE, Priorities::COLLECT, Priorities::FIX, deliver]
}

choice! {
    pub enum TieBreak { Sender, Proposer }
}

impl TieBreak {
    pub fn priority(self, number: u64, proposer: Pid) -> Priority {
        Priority { number, proposer: (self == TieBreak::Proposer).then(|| proposer.id()) }
    }
}

impl fmt::Display for Priority {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.proposer {
            Some(Id(proposer)) => write!(f, "{}.{proposer}", self.number),
            None => self.number.fmt(f),
        }
    }
}
