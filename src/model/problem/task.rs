//! What a workload can have processes do unprompted.

use itertools::Itertools;

use super::{Invocation, Operation, ParameterKind};
use crate::model::{Datum, Pid, Surroundings};

/// One operation, which each of a group of processes invokes so many times.
#[derive(Debug)]
pub struct Task {
    pub operation: &'static Operation,
    /// The key of `[workload]` that lists the group.
    pub group_key: &'static str,
    pub repetition: Repetition,
    /// The values of a process's invocation with this serial number, counted from 1. Whom it names is left out.
    pub values: fn(Pid, u64) -> Vec<Datum>,
    /// What a search covers. The blanks are `{group}`, `{each}`, which says "each" for everyone, and `{times}`.
    pub bound: &'static str,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Repetition {
    /// As often as this key of `[workload]` says. Nobody is bound to do it.
    Counted(&'static str),
    /// A crash cancels it.
    Once(Urgency),
}

/// What a search may assume of a task that is done once.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Urgency {
    Optional,
    /// A fair run does it in the end.
    Owed,
    /// It also comes before any time-out.
    First,
}

impl Task {
    /// The key by which a lesson states this task, so that its steps do not switch it off.
    pub fn main_key(&self) -> &'static str {
        match self.repetition {
            Repetition::Counted(key) => key,
            Repetition::Once(_) => self.group_key,
        }
    }

    /// One value, which no other invocation of the task has.
    pub fn distinct_value(process: Pid, serial: u64) -> Vec<Datum> {
        vec![Datum::text(&format!("{process}-{serial}"))]
    }

    pub fn is_once(&self) -> bool {
        matches!(self.repetition, Repetition::Once(_))
    }

    #[inline]
    pub fn urgency(&self) -> Urgency {
        if let Repetition::Once(urgency) = self.repetition { urgency } else { Urgency::Optional }
    }

    /// In how many ways the process can choose whom to name. A run draws one from the seed, and a search tries each.
    #[inline]
    pub fn ways(&self, around: Surroundings) -> usize {
        let neighbours = || around.topology.neighbours(around.me).len();
        match self.naming() {
            None => 1,
            Some((_, ParameterKind::Recipient)) => neighbours(),
            Some(_) => neighbours() * (neighbours() + 1) / 2,
        }
    }

    /// `way` is below [`Task::ways`]. Where it could name many, it names one neighbour or two.
    pub fn invocation(&self, around: Surroundings, serial: u64, way: usize) -> Invocation {
        let mut values = (self.values)(around.me, serial);
        if let Some((place, kind)) = self.naming() {
            let mut singles = around.topology.neighbours(around.me).iter().map(|other| Datum::Process(other.id()));
            let named = match kind {
                ParameterKind::Recipient => singles.nth(way),
                _ => (1..=2).flat_map(|size| singles.clone().combinations(size)).nth(way).map(Datum::list),
            };
            values.insert(place, named.unwrap_or_default());
        }
        Invocation::new(self.operation, values)
    }

    /// The place and the kind of the parameter that names processes.
    #[inline]
    fn naming(&self) -> Option<(usize, ParameterKind)> {
        self.operation.parameters.iter().map(|parameter| parameter.kind).find_position(|kind| kind.names_processes())
    }
}
