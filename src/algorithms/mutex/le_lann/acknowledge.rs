//! The remedy for a dead successor: the token is acknowledged, and whoever stays silent is skipped.
//! Every lap tries the successor afresh, so a process that recovers is back on the ring at once.

use super::Message;
use crate::model::*;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Handover {
    timeout: Ticks,
    awaited: Option<Pid>,
    /// The token came round before the ACK. Passed on now, that old ACK would answer for the new pass.
    holds_back: bool,
}

pub const TIMER: Timer = Timer::time_out("ack");

const CONFIRM: Rule = Rule::new("On any TOKEN", "first send ACK to its sender.");
pub fn confirm(sender: Pid, node: &mut Node<Message>) {
    node.send(sender, Message::Ack);
    node.because(CONFIRM, || "sends ACK".into());
}

impl Handover {
    pub fn new(timeout: Ticks) -> Handover {
        Handover { timeout, awaited: None, holds_back: false }
    }

    pub fn is_under_way(&self) -> bool {
        self.awaited.is_some()
    }

    const HOLD: Rule = Rule::new("While you await an ACK", "do not pass the token again.");
    /// Whom to send the token to, or `None` if it must wait here.
    pub fn begin(&mut self, node: &mut Node<Message>) -> Option<Pid> {
        match self.awaited {
            Some(awaited) => {
                self.holds_back = true;
                node.because(Self::HOLD, || format!("holds the token back: {awaited} still owes an ACK"));
                None
            }
            None => Some(self.expect(node.next(), node)),
        }
    }

    const FINISH: Rule = Rule::new("On ACK", "stop waiting: the token has arrived.");
    pub fn on_ack(&mut self, from: Pid, node: &mut Node<Message>) {
        if self.awaited.take_if(|awaited| *awaited == from).is_none() {
            return node.ignore(&format!("it awaits no ACK from {from}"));
        }
        node.cancel_timer(TIMER);
        node.because(Self::FINISH, || format!("knows that {from} got the token"));
        if std::mem::take(&mut self.holds_back) {
            let next = self.expect(node.next(), node);
            node.send(next, Message::Token);
            node.because(Self::HOLD, || format!("passes {next} the token that it held back"));
        }
    }

    const SKIP: Rule = Rule::new("If no ACK comes in time", "send TOKEN to the process after the silent one.");
    pub fn skip(&mut self, node: &mut Node<Message>) {
        let Some(silent) = self.awaited else { return };
        let next = self.expect(node.roster().after(silent), node);
        node.send(next, Message::Token);
        node.because(Self::SKIP, || format!("skips silent {silent}: sends the token to {next}"));
    }

    fn expect(&mut self, recipient: Pid, node: &mut Node<Message>) -> Pid {
        self.awaited = Some(recipient);
        node.set_timer(TIMER, self.timeout);
        recipient
    }

    pub fn show(&self, view: &mut View) {
        view.has_token |= self.holds_back;
        view.awaits.extend(self.awaited.map(|awaited| Wait::on("ACK", awaited)));
    }
}

pub const RULES: [Rule; 4] = [CONFIRM, Handover::FINISH, Handover::SKIP, Handover::HOLD];
