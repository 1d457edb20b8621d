//! The remedy for a lost token: a monitor sends a probe round the ring, and replaces a token
//! that the probe did not find. How long the token has been away is never taken as evidence.
//!
//! On FIFO channels a probe cannot overtake the token without meeting its holder. So a token that
//! exists either marks the probe or gets to the monitor before the probe does. Where a message
//! leaves the usual route that argument fails, and the probe is marked to be safe.
//!
//! A process that crashes between passing a probe on and answering ALIVE has that probe sent twice.
//! Probes are odd and even in turn, so that the copy is not taken for the next one.

use std::cmp::Ordering;

use super::Message;
use super::relay::{self, Relay};
use crate::model::*;
use crate::problems::mutex::Event;

/// What is fixed for the whole run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Monitoring {
    round_trip: Ticks,
    /// The longest that a message takes round a ring on which everyone lives.
    lap: Ticks,
    is_literal: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    /// With the monitor, once its probe has come by.
    Follower(Option<Pid>),
    Candidate,
    /// The monitor, between probes.
    Resting,
    /// The monitor, with its probe out.
    Probing {
        saw_token: bool,
    },
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Verdict {
    TokenLost,
}

/// One process's part in the monitoring.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Monitor {
    monitoring: Monitoring,
    role: Role,
    relay: Relay,
    /// It may have sent the token past someone since the last probe.
    made_detour: bool,
    /// Whether its own latest probe was an even one.
    even: bool,
}

pub const PERIOD: Timer = Timer::period("probe");
pub const SILENCE: Timer = Timer::time_out("silence");

impl Monitor {
    pub fn new(monitoring: Monitoring, around: Surroundings) -> Monitor {
        let relay = Relay::new(monitoring.round_trip, around.roster.after(around.me));
        Monitor { monitoring, role: Role::Follower(None), relay, made_detour: false, even: true }
    }

    const FORWARD: Rule = Rule::new(
        "On another's PROBE",
        "that process is the monitor. Mark the probe if you have the token or await its ACK, and pass it on.",
    );
    /// `holds_token`: the process holds the token, or will send it again if no ACK comes.
    pub fn handle(&mut self, event: Event<Message>, holds_token: bool, node: &mut Node<Message>) -> Option<Verdict> {
        match event {
            Event::Init | Event::Recover => {
                // After a crash it cannot tell where it last sent the token.
                self.made_detour = event == Event::Recover;
                node.set_timer(SILENCE, self.monitoring.silence());
            }
            Event::Timeout(PERIOD) => self.probe(holds_token, node),
            Event::Timeout(SILENCE) => self.on_silence(node),
            Event::Timeout(relay::TIMER) => self.relay.skip(node),
            Event::Message { from, message: Message::Alive } => self.relay.on_alive(from, node),
            Event::Message { from, message: Message::Election { candidate } } => {
                let candidate = accept(from, candidate, node)?;
                self.on_election(candidate, holds_token, node);
            }
            Event::Message { from, message: Message::Probe { by, even, marked } } => match accept(from, by, node)? {
                monitor if monitor == node.me && even != self.even => node.ignore("it is a copy of an earlier probe"),
                monitor if monitor == node.me => return self.on_return(marked, holds_token, node),
                monitor => {
                    node.because(Self::FORWARD, || format!("passes on {monitor}'s probe"));
                    let marked = self.must_mark(holds_token, node) || marked;
                    self.send_round(Role::Follower(Some(monitor)), Message::Probe { by, even, marked }, node);
                }
            },
            _ => {}
        }
        None
    }

    const PROBE: Rule =
        Rule::new("As the monitor, now and then", "send PROBE round the ring, one at a time, odd and even in turn.");
    fn probe(&mut self, holds_token: bool, node: &mut Node<Message>) {
        node.because(Self::PROBE, || "sends a probe to find the token".into());
        self.even = !self.even;
        let probe = Message::Probe { by: node.me.id(), even: self.even, marked: self.must_mark(holds_token, node) };
        self.send_round(Role::Probing { saw_token: false }, probe, node);
    }

    const DETOUR: Rule = Rule::new("If you sent the token past someone", "mark the next PROBE: it may miss the token.");
    fn must_mark(&mut self, holds_token: bool, node: &mut Node<Message>) -> bool {
        if holds_token {
            node.because(Self::FORWARD, || "marks it: the token is in its care".into());
        } else if std::mem::take(&mut self.made_detour) {
            node.because(Self::DETOUR, || "marks it: the token may have skipped someone".into());
        } else {
            return false;
        }
        true
    }

    const FOUND: Rule = Rule::new("If your PROBE returns marked", "do nothing until the next one.");
    const REPLACE: Rule =
        Rule::new("If it returns unmarked", "make a new token, unless the token came by while the probe was out.");
    const REPLACE_LITERALLY: Rule = Rule::new("If it returns unmarked", "make a new token.");
    fn on_return(&mut self, marked: bool, holds_token: bool, node: &mut Node<Message>) -> Option<Verdict> {
        let Role::Probing { saw_token } = self.role else {
            node.ignore("it has no probe out");
            return None;
        };
        self.role = Role::Resting;
        node.cancel_timer(SILENCE);
        node.set_timer(PERIOD, self.monitoring.lap);
        if marked {
            node.because(Self::FOUND, || "makes no token: the probe is marked".into());
        } else if holds_token {
            node.because(Self::FOUND, || "makes no token: the old one is in its care".into());
        } else if saw_token {
            node.because(Self::REPLACE, || "makes no token: it saw one go by".into());
        } else {
            let rule = if self.monitoring.is_literal { Self::REPLACE_LITERALLY } else { Self::REPLACE };
            node.because(rule, || "makes a new token: the probe found none".into());
            return Some(Verdict::TokenLost);
        }
        None
    }

    pub fn note_token(&mut self, node: &mut Node<Message>) {
        if self.role == (Role::Probing { saw_token: false }) && !self.monitoring.is_literal {
            self.role = Role::Probing { saw_token: true };
            node.because(Self::REPLACE, || "notes that the token came by".into());
        }
    }

    pub fn note_detour(&mut self) {
        self.made_detour = true;
    }

    /// Without ACKs of its own, the token takes the route that the probes have found.
    pub fn route_token(&mut self, node: &Node<Message>) -> Pid {
        self.made_detour |= self.relay.successor() != node.next();
        self.relay.successor()
    }

    pub fn show(&self, me: Pid, view: &mut View) {
        let (role, monitor) = match self.role {
            Role::Follower(monitor) => (None, monitor),
            Role::Candidate => (Some("candidate"), None),
            Role::Resting | Role::Probing { .. } => (Some("monitor"), Some(me)),
        };
        view.role = role;
        view.variables.extend([("monitor", monitor.into()), ("successor", self.relay.successor().into())]);
        if let (Role::Probing { saw_token }, false) = (self.role, self.monitoring.is_literal) {
            view.variables.push(("saw-token", Variable::Flag(saw_token)));
        }
        self.relay.show(view);
    }
}

/// Choosing the monitor, after Chang and Roberts. The winner's first probe is its announcement.
///
/// A needless election is harmless. The winner's ELECTION has been all round the ring, so it has
/// deposed any other monitor and, on FIFO channels, pushed its own old probes home ahead of it.
impl Monitor {
    const CALL: Rule = Rule::new(
        "As the first holder, or after a long time with no PROBE",
        "send ELECTION with your id round the ring.",
    );
    pub fn call_first_election(&mut self, node: &mut Node<Message>) {
        node.because(Self::CALL, || "calls an election for a monitor".into());
        self.stand(node);
    }

    fn on_silence(&mut self, node: &mut Node<Message>) {
        node.because(Self::CALL, || "calls an election: no probe has come".into());
        self.stand(node);
    }

    const YIELD: Rule = Rule::new("On ELECTION with a higher id", "pass it on: you are not the monitor.");
    const OUTBID: Rule =
        Rule::new("On ELECTION with a lower id", "drop it. Send your own, unless you are a candidate or the monitor.");
    const WIN: Rule = Rule::new("On your own ELECTION", "you are the monitor: probe at once.");
    fn on_election(&mut self, candidate: Pid, holds_token: bool, node: &mut Node<Message>) {
        match (candidate.cmp(&node.me), self.role) {
            (Ordering::Greater, _) => {
                node.because(Self::YIELD, || format!("passes it on: {candidate} is higher"));
                self.send_round(Role::Follower(None), Message::Election { candidate: candidate.id() }, node);
            }
            (Ordering::Less, Role::Follower(_)) => {
                node.because(Self::OUTBID, || format!("sends its own id instead: {candidate} is lower"));
                self.stand(node);
            }
            (Ordering::Less, Role::Candidate) => {
                node.because(Self::OUTBID, || "drops it: its own id is already going round".into())
            }
            (Ordering::Less, _) => node.because(Self::OUTBID, || "drops it: it is the monitor already".into()),
            (Ordering::Equal, Role::Candidate) => {
                node.because(Self::WIN, || "is elected monitor".into());
                self.probe(holds_token, node);
            }
            (Ordering::Equal, _) => node.ignore("it is no longer a candidate"),
        }
    }

    fn stand(&mut self, node: &mut Node<Message>) {
        self.send_round(Role::Candidate, Message::Election { candidate: node.me.id() }, node);
    }

    /// Whatever goes round should be followed by a probe before long.
    fn send_round(&mut self, role: Role, message: Message, node: &mut Node<Message>) {
        if std::mem::replace(&mut self.role, role) == Role::Resting {
            node.cancel_timer(PERIOD);
        }
        self.relay.forward(message, node);
        node.set_timer(SILENCE, self.monitoring.silence());
    }
}

impl Monitoring {
    pub fn new(setting: &Setting, is_literal: bool) -> Monitoring {
        Monitoring {
            round_trip: setting.round_trip(),
            lap: setting.longest_delay.max(1) * setting.roster.len() as Ticks,
            is_literal,
        }
    }

    /// The monitor rests for a lap, a probe that skips the dead takes up to two, and one is spare.
    pub fn silence(&self) -> Ticks {
        4 * self.lap
    }
}

/// Answers a PROBE or an ELECTION, and finds the process that it names.
fn accept(from: Pid, named: Id, node: &mut Node<Message>) -> Option<Pid> {
    relay::answer(from, node);
    let named = node.find(named);
    if named.is_none() {
        node.ignore("it names no process");
    }
    named
}

pub fn rules(is_literal: bool) -> Vec<Rule> {
    let replace = if is_literal { Monitor::REPLACE_LITERALLY } else { Monitor::REPLACE };
    [
        &[Monitor::PROBE, Monitor::FORWARD, Monitor::FOUND, replace][..],
        &[Monitor::CALL, Monitor::YIELD, Monitor::OUTBID, Monitor::WIN],
        &relay::RULES,
        &[Monitor::DETOUR],
    ]
    .concat()
}
