//! How PROBE and ELECTION get past the dead: one message at a time, each hop answered by ALIVE.
//! Each message tries every process in ring order, so none that lives is left out for long.

use std::collections::VecDeque;

use super::Message;
use crate::model::*;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Relay {
    timeout: Ticks,
    /// The last process to answer.
    successor: Pid,
    /// Who has yet to answer the head of the outbox.
    awaited: Option<Pid>,
    outbox: VecDeque<Message>,
}

pub const TIMER: Timer = Timer::time_out("alive");

const ANSWER: Rule = Rule::new("On PROBE or ELECTION", "first answer ALIVE. Whoever answers you is your successor.");
pub fn answer(sender: Pid, node: &mut Node<Message>) {
    node.send(sender, Message::Alive);
}

impl Relay {
    pub fn new(timeout: Ticks, successor: Pid) -> Relay {
        Relay { timeout, successor, awaited: None, outbox: VecDeque::new() }
    }

    pub fn successor(&self) -> Pid {
        self.successor
    }

    pub fn forward(&mut self, message: Message, node: &mut Node<Message>) {
        // A second copy in the queue would add nothing, and the queue stays bounded.
        if !self.outbox.iter().skip(1).any(|waiting| *waiting == message) {
            self.outbox.push_back(message);
        }
        match self.awaited {
            None => self.offer(node.next(), node),
            Some(awaited) => node.because(ANSWER, || format!("must first hear ALIVE from {awaited}")),
        }
    }

    pub fn on_alive(&mut self, from: Pid, node: &mut Node<Message>) {
        if self.awaited != Some(from) {
            return node.ignore(&format!("it awaits no ALIVE from {from}"));
        }
        self.successor = from;
        node.because(ANSWER, || format!("knows that {from} lives, and comes next"));
        self.take_up_next(node);
    }

    const SKIP: Rule =
        Rule::new("If no ALIVE comes in time", "try the next process, unless the message names the silent one.");
    pub fn skip(&mut self, node: &mut Node<Message>) {
        let (Some(silent), Some(message)) = (self.awaited, self.outbox.front().cloned()) else { return };
        match message {
            // Only its owner takes a message off the ring: past a dead one it would circle for ever.
            Message::Probe { by: owner, .. } | Message::Election { candidate: owner } if owner == silent.id() => {
                node.because(Self::SKIP, || format!("drops {silent}'s {}: {silent} is silent", message.as_ref()));
                self.take_up_next(node);
            }
            _ => {
                let next = node.roster().after(silent);
                node.because(Self::SKIP, || format!("skips silent {silent}: sends the {} to {next}", message.as_ref()));
                self.offer(next, node);
            }
        }
    }

    fn take_up_next(&mut self, node: &mut Node<Message>) {
        self.outbox.pop_front();
        self.awaited = None;
        node.cancel_timer(TIMER);
        if let Some(message) = self.outbox.front() {
            node.because(ANSWER, || format!("sends the {} that waited", message.as_ref()));
            self.offer(node.next(), node);
        }
    }

    const DOUBT: Rule = Rule::new("When a PROBE takes a new route", "mark it: it may have missed the holder.");
    fn offer(&mut self, to: Pid, node: &mut Node<Message>) {
        let Some(mut message) = self.outbox.front().cloned() else { return };
        // One silence may be a lost message, and the process skipped may be inside.
        if let Message::Probe { marked: marked @ false, .. } = &mut message
            && to != self.successor
        {
            *marked = true;
            node.because(Self::DOUBT, || format!("marks the copy for {to}: the route has changed"));
        }
        self.awaited = Some(to);
        node.send(to, message);
        node.set_timer(TIMER, self.timeout);
    }

    pub fn show(&self, view: &mut View) {
        view.awaits.extend(self.awaited.map(|awaited| Wait::on("ALIVE", awaited)));
    }
}

pub const RULES: [Rule; 3] = [ANSWER, Relay::SKIP, Relay::DOUBT];
