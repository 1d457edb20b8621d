//! Reads and writes `[workload]`, whose keys come from the problem's tasks.

use itertools::Itertools;
use toml::{Table, Value};

use super::file::{Any, WorkloadFile};
use super::forms::{HOLD, THINK};
use super::source::{At, Flaw};
use super::values::{self, optional};
use crate::engine::{Hold, Interval, Quota, Workload};
use crate::model::{Problem, ProblemSpec, Repetition, Roster, Task, words};
use crate::problems;

pub fn read(file: &WorkloadFile, spec: &ProblemSpec, problem: &dyn Problem, roster: &Roster) -> Result<Workload, Flaw> {
    let tasks = spec.tasks.iter().filter_map(|task| Some((task, problem.performers(task, roster)?))).collect_vec();
    let own_keys = tasks.iter().flat_map(|(task, _)| keys(task)).chain(spec.closing().map(|_| HOLD)).chain([THINK]);
    check_keys(file, spec, &own_keys.collect_vec())?;
    let quota = |(task, performers): (&'static Task, _)| {
        let times = match task.repetition {
            Repetition::Counted(key) => optional(&given(file, key), values::count)?,
            Repetition::Once(_) => None,
        };
        let group = optional(&given(file, task.group_key), |list| {
            let group = values::processes(list, roster)?;
            problem.group_refusal(task, &group).map_or(Ok(group), Err)
        })?;
        Ok(Quota { task, group: group.unwrap_or(performers), times: times.unwrap_or(1) })
    };
    let hold = optional(&given(file, HOLD), |hold| match hold.as_str() {
        Some(word) => words::pick("hold", word, ["manual"], |word| *word).map(|_| Hold::Manual),
        None => values::interval(hold, 0).map(Hold::For),
    })?;
    Ok(Workload {
        quotas: tasks.into_iter().map(quota).collect::<Result<_, Flaw>>()?,
        hold: hold.unwrap_or(Hold::For(Interval::fixed(2))),
        think: optional(&given(file, THINK), |think| values::interval(think, 0))?.unwrap_or(Interval::fixed(0)),
    })
}

/// Whether the file says how much is done, so that its steps do not decide that.
pub fn is_stated(file: &WorkloadFile, workload: &Workload) -> bool {
    workload.quotas.iter().any(|quota| given(file, quota.task.main_key()).is_some())
}

/// Has a lesson file say how much this workload does.
pub fn state(document: &mut Table, workload: &Workload) {
    for Quota { task, group, times } in &workload.quotas {
        let ids = || group.iter().map(|process| process.id().0).collect_vec().into();
        let value: Value = if task.is_once() { ids() } else { (*times as i64).into() };
        if let Value::Table(table) = document.entry("workload").or_insert(Table::new().into()) {
            table.insert(task.main_key().into(), value);
        }
    }
}

fn keys(task: &Task) -> impl Iterator<Item = &'static str> + Clone + use<> {
    [task.main_key(), task.group_key].into_iter().dedup()
}

fn given(file: &WorkloadFile, key: &str) -> Option<Any> {
    file.get(key).cloned()
}

fn check_keys(file: &WorkloadFile, spec: &ProblemSpec, own_keys: &[&str]) -> Result<(), Flaw> {
    let Some(key) = file.keys().find(|key| !own_keys.contains(&key.get_ref().as_str())) else { return Ok(()) };
    if key.get_ref() != HOLD && !problems::tasks().flat_map(keys).any(|known| known == key.get_ref()) {
        return Err(words::Mistake::unknown("key", key.get_ref(), own_keys)).at(key);
    }
    let remedy = format!("remove it; the keys here are {}", words::list(own_keys));
    Err(Flaw::new(key, format!("this key is not for this {spec} algorithm"), remedy))
}
