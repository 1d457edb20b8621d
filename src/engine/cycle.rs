//! `loop`: a run that comes back to where it was, and so could go round for ever.

use std::hash::{DefaultHasher, Hash, Hasher};

use itertools::Itertools;

use super::step::World;
use super::{Engine, Happening, Order};
use crate::model::words::Mistake;

/// Where the latest `loop` stands.
#[derive(Clone, Copy, Debug)]
pub struct Cycle {
    fingerprint: u64,
    events_before: u64,
    is_closed: bool,
}

impl Engine {
    /// Equal for two moments from which the same things can happen, whatever the time.
    pub fn fingerprint(&self) -> u64 {
        let (mut hasher, has_clocks) = (DefaultHasher::new(), self.setup.profile.reads_clock);
        (&self.health, &self.judge, self.round(), self.last_turn()).hash(&mut hasher);
        for process in self.setup.roster.iter() {
            let timers = self.timers.of(process).into_iter().map(|(timer, _)| timer).sorted().collect_vec();
            (self.machines.fingerprint(process), has_clocks.then(|| self.lamport(process)), timers).hash(&mut hasher);
        }
        let messages = self.between(|_, _| true).into_iter().map(|ticket| {
            let message = self.network.get(ticket);
            let contents = (self.machines.body_fingerprint(message.body), has_clocks.then_some(message.stamp));
            ((ticket.from, ticket.to), contents)
        });
        match self.setup.network.order {
            Order::Fifo => {
                messages.sorted_by_key(|(channel, _)| *channel).for_each(|message| message.hash(&mut hasher))
            }
            Order::Any => messages.sorted().for_each(|message| message.hash(&mut hasher)),
        }
        hasher.finish()
    }

    /// Whether the run has just come back to its `loop`.
    pub fn has_looped(&self) -> bool {
        self.cycle.is_some_and(|cycle| cycle.is_closed)
    }

    /// A run may not end with its `loop` left open.
    pub fn check_loop(&self) -> Result<(), Mistake> {
        match self.cycle {
            Some(Cycle { is_closed: false, .. }) => Err(Mistake::new(
                "the run does not come back to the state that it had at `loop`",
                "add the actions that bring it back, or remove `loop`",
            )),
            _ => Ok(()),
        }
    }

    pub(super) fn open_cycle(&mut self) {
        self.cycle =
            Some(Cycle { fingerprint: self.fingerprint(), events_before: self.tally.events, is_closed: false });
        self.remark("what follows comes back to this state");
    }

    pub(super) fn try_to_close_cycle(&mut self) {
        let Some(cycle) = self.cycle else { return };
        let is_closed = self.tally.events > cycle.events_before && self.fingerprint() == cycle.fingerprint;
        self.cycle = Some(Cycle { is_closed, ..cycle });
        if is_closed {
            self.remark("all is as it was at `loop`, so this can repeat for ever");
            self.finish();
        }
    }

    fn remark(&mut self, effect: &str) {
        self.log(|_| Happening::Fault { what: "loop".to_string(), effect: effect.to_string(), touches: Vec::new() });
    }
}
