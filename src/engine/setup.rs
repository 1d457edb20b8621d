//! Everything that is fixed before a run begins.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde_json::Value;

use super::random::SeededRng;
use super::{Strategy, Workload};
use crate::expression::Assertions;
use crate::model::machine::Code;
use crate::model::{
    Datum, Judge, Operation, Options, Pid, PidSet, Problem, Profile, Property, Roster, Shape, Spec, Stamp,
    Surroundings, Ticks, Topology,
};

/// The most events in a run, and the most messages in flight, unless the user asks for more.
pub const DEFAULT_MAX_EVENTS: u64 = 1_000_000;
/// The longest delay or wait. With [`MAX_NUMBER`] it keeps every sum far from overflow.
pub const MAX_TICKS: Ticks = 1_000_000_000;
/// The largest number that a user may put on a clock or in a message.
pub const MAX_NUMBER: u64 = 1_000_000_000_000;

#[derive(Clone)]
pub struct Setup {
    pub spec: &'static Spec,
    /// What the processes run.
    pub code: Arc<dyn Code>,
    pub author: Author,
    pub problem: Arc<dyn Problem>,
    pub assertions: Arc<Assertions>,
    pub options: Options,
    /// As the lesson gives them, by slot.
    pub inputs: Vec<Option<Value>>,
    pub profile: Profile,
    pub roster: Roster,
    pub topology: Topology,
    /// By slot.
    pub initial_states: Vec<InitialState>,
    pub network: Conditions,
    pub workload: Workload,
    pub seed: u64,
    pub max_events: u64,
    /// Whether the log leaves vector clocks out, for a lesson that comes before them.
    pub hides_vectors: bool,
}

impl Setup {
    /// The problem's, and then the lesson's own.
    pub fn properties(&self) -> Vec<Property> {
        let own = self.assertions.list.iter().map(|assertion| assertion.property);
        self.spec.problem.properties.iter().copied().chain(own).collect()
    }

    pub fn judge(&self) -> Box<dyn Judge> {
        self.problem.judge_on(&self.roster, &self.topology)
    }

    /// A random shape follows the seed.
    pub fn set_seed(&mut self, seed: u64) {
        self.seed = seed;
        if self.topology.shape == Shape::Random {
            let mut rng = SeededRng::new(seed);
            self.topology = Topology::random(&self.roster, |bound| rng.below(bound as u64) as usize);
            self.topology.is_binding = true;
        }
    }

    /// With the problem's default, where the lesson gives none.
    pub fn input(&self, process: Pid) -> Datum {
        let given = || self.inputs[process.slot()].clone().map(Datum::from_json);
        self.problem.input(process).cloned().or_else(given).unwrap_or_default()
    }

    /// Those of the problem's operations that have a meaning here.
    pub fn operations(&self) -> impl Iterator<Item = &'static Operation> + Clone + '_ {
        let tasks = || self.spec.problem.tasks.iter();
        let is_left_out = move |operation: &Operation| {
            tasks().any(|task| task.operation == operation && self.workload.quota(operation).is_none())
        };
        self.spec.problem.operations.iter().copied().filter(move |operation| !is_left_out(operation))
    }

    /// The keys that may follow the operation's action here, as in `KEY=VALUE`.
    pub fn settings(&self, operation: &Operation) -> impl Iterator<Item = &'static str> {
        let keyed = operation.parameters.iter().filter(|parameter| parameter.kind.is_keyed());
        keyed.filter(|parameter| self.problem.refusal(parameter).is_none()).map(|parameter| parameter.name)
    }

    /// What may not go as the lesson's author expects.
    pub fn warnings(&self) -> Vec<String> {
        let is_ignored = |process: &Pid| self.inputs[process.slot()].is_some() && !self.problem.reads_input(*process);
        let ignored: PidSet = self.roster.iter().filter(is_ignored).collect();
        // A program may read any input.
        let ignored = (!ignored.is_empty() && self.author == Author::Jeton)
            .then(|| format!("{} ignores the `input` of {ignored}", self.spec.id));
        self.profile.warning.iter().cloned().chain(ignored).collect()
    }

    pub fn around(&self, me: Pid) -> Surroundings<'_> {
        Surroundings { me, roster: &self.roster, topology: &self.topology, time: None }
    }

    #[inline(always)]
    pub fn around_at(&self, me: Pid, now: Ticks) -> Surroundings<'_> {
        let reading = || now as f64 + self.input(me).as_number().unwrap_or(0.0);
        Surroundings { time: self.spec.problem.has_physical_clocks.then(reading), ..self.around(me) }
    }
}

/// Whose code the processes run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Author {
    Jeton,
    User,
}

/// How one process starts.
#[derive(Clone, Debug, Default)]
pub struct InitialState {
    pub clock: Stamp,
    pub down: bool,
    pub suspects: PidSet,
    pub traitor: Option<Strategy>,
    /// Its first picks, which may come at start-up and so before any action.
    pub choices: Vec<usize>,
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
