//! Everything that is fixed before a run begins.

use std::collections::BTreeMap;

use serde_json::Value;

use super::Strategy;
use crate::algorithms::{AnyAlgorithm, Visitor};
use crate::model::{
    Datum, Input, Options, Pid, PidSet, Problem, Profile, Roster, Spec, Stamp, Surroundings, Ticks, Topology,
};
use crate::program::Program;

/// The most events in a run, and the most messages in flight, unless the user asks for more.
pub const DEFAULT_MAX_EVENTS: u64 = 1_000_000;
/// The longest delay or wait. With [`MAX_NUMBER`] it keeps every sum far from overflow.
pub const MAX_TICKS: Ticks = 1_000_000_000;
/// The largest number that a user may put on a clock or in a message.
pub const MAX_NUMBER: u64 = 1_000_000_000_000;

#[derive(Clone)]
pub struct Setup {
    pub spec: &'static Spec,
    pub algorithm: AnyAlgorithm,
    /// Runs in place of the algorithm.
    pub program: Option<Program>,
    pub options: Options,
    /// As the lesson gives them, by slot.
    pub inputs: Vec<Option<Value>>,
    pub profile: Profile,
    pub roster: Roster,
    pub topology: Topology,
    /// By slot.
    pub beginnings: Vec<Beginning>,
    pub network: Conditions,
    pub workload: Workload,
    pub seed: u64,
    pub max_events: u64,
}

impl Setup {
    /// Calls the visitor with the code that the processes run.
    pub fn accept<V: Visitor>(&self, visitor: V) -> V::Output {
        match &self.program {
            Some(program) => visitor.visit(program),
            None => self.algorithm.accept(visitor),
        }
    }

    /// What may not go as the lesson's author expects.
    pub fn warnings(&self) -> Vec<String> {
        let is_ignored =
            |process: &Pid| self.inputs[process.slot()].is_some() && !self.profile.input_readers.contains(*process);
        let ignored: PidSet = self.roster.iter().filter(is_ignored).collect();
        // A program may read any input.
        let ignored = (!ignored.is_empty() && self.program.is_none())
            .then(|| format!("{} ignores the `input` of {ignored}", self.spec.id));
        self.profile.warning.iter().cloned().chain(ignored).collect()
    }

    pub fn around(&self, me: Pid) -> Surroundings<'_> {
        Surroundings { me, roster: &self.roster, topology: &self.topology }
    }

    /// What the workload has each of its initiators do.
    pub fn opening_input(&self) -> Input {
        if self.spec.problem == Problem::Election { Input::Elect } else { Input::Start }
    }

    /// What the workload has a requester do next, with that many of its requests left.
    pub fn repeated_input(&self, process: Pid, left: u64) -> Input {
        match self.spec.problem {
            Problem::AtomicBroadcast => {
                let serial = self.workload.requests.saturating_sub(left) + 1;
                Input::Broadcast(Datum::text(&format!("{process}-{serial}")))
            }
            _ => Input::REQUEST,
        }
    }
}

/// How one process starts.
#[derive(Clone, Debug, Default)]
pub struct Beginning {
    pub clock: Stamp,
    pub down: bool,
    pub suspects: PidSet,
    pub traitor: Option<Strategy>,
}

/// A length of time: fixed if both ends are equal, and otherwise drawn from the seed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Interval {
    pub least: Ticks,
    pub most: Ticks,
}

impl Interval {
    pub const fn fixed(ticks: Ticks) -> Interval {
        Interval { least: ticks, most: ticks }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::VariantArray)]
#[strum(serialize_all = "lowercase")]
pub enum Order {
    Fifo,
    Any,
}

/// What the network does to messages.
#[derive(Clone, Debug)]
pub struct Conditions {
    pub order: Order,
    pub delay: Interval,
    /// Delays that differ from the rest, under both directions of the link.
    pub links: BTreeMap<(Pid, Pid), Interval>,
    pub loss: f64,
    pub duplication: f64,
    pub corruption: f64,
}

impl Conditions {
    #[inline]
    pub fn delay_between(&self, from: Pid, to: Pid) -> Interval {
        self.links.get(&(from, to)).copied().unwrap_or(self.delay)
    }

    pub fn longest_delay(&self) -> Ticks {
        self.links.values().map(|delay| delay.most).fold(self.delay.most, Ticks::max)
    }

    pub fn is_reliable(&self) -> bool {
        self.loss == 0.0 && self.duplication == 0.0 && self.corruption == 0.0
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hold {
    For(Interval),
    /// Until a `release` action.
    Manual,
}

/// What happens unprompted.
#[derive(Clone, Debug)]
pub struct Workload {
    /// Entries, or broadcasts, for each requester.
    pub requests: u64,
    pub requesters: PidSet,
    pub hold: Hold,
    pub think: Interval,
    /// Those who call an election, or start a consensus.
    pub initiators: PidSet,
}

impl Workload {
    /// The same habits, with nothing begun unprompted.
    pub fn idle(self) -> Workload {
        Workload { requests: 0, initiators: PidSet::default(), ..self }
    }
}
