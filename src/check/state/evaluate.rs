//! Evaluates a lesson's own properties in a state of the search, for its table of truths.

use itertools::Itertools;

use super::layout::Link;
use super::tables::{ENVIRONMENT, JUDGE, Tables};
use super::truths::Truths;
use crate::engine::Order;
use crate::engine::untimed::Health;
use crate::expression::Observation;
use crate::model::{Datum, Pid};

impl Tables {
    pub fn learn_truths(&mut self, state: &[u32]) -> Truths {
        let mut node = 0;
        for part in self.truths.parts(&self.links, |field| state[field]).collect_vec() {
            let known = self.truths.class_of.get(&part).copied();
            let class = known.unwrap_or_else(|| {
                let read = self.as_read(part);
                self.truths.classes.insert_full(read).0 as u32
            });
            let fresh = self.truths.trie.len() as u32 + 1;
            self.truths.class_of.insert(part, class);
            node = *self.truths.trie.entry((node, class)).or_insert(fresh);
        }
        let truths = self.truths.leaves.get(&node).copied().unwrap_or_else(|| self.evaluate(state));
        self.truths.leaves.insert(node, truths);
        truths
    }

    /// What the expressions can tell of one field's value.
    fn as_read(&self, (field, value): (u32, u32)) -> Datum {
        let (reads, roster) = (&self.setup.assertions.reads, &self.setup.roster);
        match field as usize {
            JUDGE => {
                let judge = &*self.judge_states.value(value).judge;
                Datum::list(roster.iter().map(|process| reads.of_fields(Observation::judged(judge, process))))
            }
            ENVIRONMENT => Datum::list(roster.iter().map(|process| Datum::Flag(self.health(value).is_up(process)))),
            machine if let Some(process) = roster.iter().find(|&one| self.machine_field(one) == machine) => {
                reads.of_fields(Observation::viewed(&self.interner.view(self.setup.around(process), value)))
            }
            _ => Datum::list(
                self.links.iter().filter(|link| link.field == field).flat_map(|link| self.messages(link, value)),
            ),
        }
    }

    fn health(&self, environment: u32) -> &Health {
        &self.environments.value(environment).health
    }

    fn messages(&self, link: &Link, channel: u32) -> Vec<Datum> {
        let mut contents =
            self.channels.value(channel).0.iter().map(|item| self.interner.contents(item.body)).collect_vec();
        if self.setup.network.order == Order::Any {
            contents.sort();
        }
        Observation::channel(link.from, link.to, contents.into_iter())
    }

    fn evaluate(&self, state: &[u32]) -> Truths {
        let (setup, mut observation) = (&self.setup, Observation::default());
        let view = |process: Pid| match setup.assertions.reads.has_view() {
            true => self.interner.view(setup.around(process), state[self.machine_field(process)]),
            false => Default::default(),
        };
        for process in setup.roster.iter() {
            let (is_up, judge) =
                (self.health(state[ENVIRONMENT]).is_up(process), &self.judge_states.value(state[JUDGE]).judge);
            observation.add_process(process, setup.input(process), is_up, &view(process), &**judge);
        }
        for link in self.links.iter().filter(|_| self.truths.reads_channels) {
            observation.add_messages(self.messages(link, state[link.field as usize]));
        }
        let [always, finally, sometimes] = self.truths.modes;
        match setup.assertions.evaluate(&observation) {
            Ok(bits) => {
                Truths { broken: always & !bits, unmet: finally & !bits, reached: sometimes & bits, has_failed: false }
            }
            Err(_) => Truths { has_failed: true, ..Truths::default() },
        }
    }
}
