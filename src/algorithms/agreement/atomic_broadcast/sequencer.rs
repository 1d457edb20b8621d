//! One process numbers the values, and everyone delivers them by number.

use std::collections::BTreeMap;

use super::Message;
use crate::model::*;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Numbering {
    /// The last number that it delivered.
    last: u64,
    held: BTreeMap<u64, Datum>,
}

const SUBMIT: Rule = Rule::new("To broadcast", "send DATA to the sequencer.");
pub fn submit(sequencer: Pid, serial: u64, value: Datum, node: &mut Node<Message>) {
    node.because(SUBMIT, || format!("sends {value} to the sequencer, {sequencer}"));
    node.send(sequencer, Message::Data { serial, value });
}

impl Numbering {
    const NUMBER: Rule = Rule::new("Sequencer, on DATA", "give it the next number, deliver it, and send ORDER to all.");
    pub fn assign(&mut self, value: Datum, node: &mut Node<Message>) {
        self.last += 1;
        node.send_to_each(&node.others(), Message::Order { number: self.last, value: value.clone() });
        node.because(Self::NUMBER, || {
            format!("gives {value} the number {}, tells everyone, and delivers it", self.last)
        });
        node.deliver(value);
    }

    const HOLD: Rule = Rule::new("On ORDER, if a lower number is missing", "hold it back.");
    const DELIVER: Rule = Rule::new("When you have the next number", "deliver its value.");
    pub fn on_order(&mut self, number: u64, value: Datum, node: &mut Node<Message>) {
        if number <= self.last || self.held.contains_key(&number) {
            return node.ignore("it has had that number before");
        }
        if number > self.last + 1 {
            node.because(Self::HOLD, || format!("holds {value} back: number {} has not come", self.last + 1));
        }
        self.held.insert(number, value);
        while let Some(value) = self.held.remove(&(self.last + 1)) {
            self.last += 1;
            node.because(Self::DELIVER, || format!("delivers {value}, number {}", self.last));
            node.deliver(value);
        }
    }

    pub fn view(&self, me: Pid, sequencer: Pid) -> View {
        let held = Variable::Data(self.held.values().cloned().collect());
        View {
            role: (me == sequencer).then_some("sequencer"),
            awaits: (!self.held.is_empty()).then(|| Wait::on("ORDER", sequencer)).into_iter().collect(),
            variables: vec![("next", (self.last + 1).into()), ("held", held)],
            ..View::default()
        }
    }
}

pub const RULES: [Rule; 4] = [SUBMIT, Numbering::NUMBER, Numbering::HOLD, Numbering::DELIVER];
