//! What the processes' applications do unprompted: the lesson's plan, and how it unfolds.

use super::random::SeededRng;
use super::{Interval, Setup};
use crate::model::{Fact, Invocation, Operation, Phase, Pid, PidSet, Task, Ticks};

#[derive(Clone, Debug)]
pub struct Workload {
    /// One for each of the problem's tasks that has a meaning here.
    pub quotas: Vec<Quota>,
    pub hold: Hold,
    pub think: Interval,
}

#[derive(Clone, Debug)]
pub struct Quota {
    pub task: &'static Task,
    pub group: PidSet,
    /// For each of the group.
    pub times: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hold {
    For(Interval),
    /// Until an action ends it.
    Manual,
}

impl Workload {
    /// The same habits, with nothing begun unprompted.
    pub fn idle(mut self) -> Workload {
        for quota in &mut self.quotas {
            if quota.task.is_once() { quota.group.clear() } else { quota.times = 0 }
        }
        self
    }

    pub fn quota(&self, operation: &Operation) -> Option<&Quota> {
        self.quotas.iter().find(|quota| quota.task.operation == operation)
    }
}

impl Quota {
    pub fn of(&self, process: Pid) -> u64 {
        if self.group.contains(process) { self.times } else { 0 }
    }
}

/// What each application will do next, and when.
#[derive(Clone, Debug)]
pub struct Clients {
    /// The soonest last. It is short: an application does one thing at a time.
    agenda: Vec<(Ticks, Pid)>,
    /// By slot.
    clients: Vec<Client>,
}

#[derive(Clone, Debug)]
struct Client {
    next: Option<(Ticks, Invocation)>,
    /// How often it has invoked each quota's operation.
    done: Vec<u64>,
    /// Its invocations of any operation but the closing one.
    invocations: u64,
    has_crashed: bool,
}

impl Clients {
    pub fn new(setup: &Setup, rng: &mut SeededRng) -> Clients {
        let client = |process: Pid| Client {
            next: None,
            done: vec![0; setup.workload.quotas.len()],
            invocations: 0,
            has_crashed: setup.initial_states[process.slot()].down,
        };
        let mut clients = Clients { agenda: Vec::new(), clients: setup.roster.iter().map(client).collect() };
        for process in setup.roster.by_id().iter().filter(|process| !setup.initial_states[process.slot()].down) {
            clients.plan_task(process, 0, setup, rng);
        }
        clients
    }

    #[inline]
    pub fn next_due(&self) -> Option<(Ticks, Pid)> {
        self.agenda.last().copied()
    }

    pub fn invocation_of(&self, process: Pid) -> Invocation {
        self.clients[process.slot()].next.clone().expect("what is due is planned").1
    }

    /// How often it has invoked any operation but the closing one.
    pub fn invocations(&self, process: Pid) -> u64 {
        self.clients[process.slot()].invocations
    }

    /// How often it has invoked the operation of the quota at that place.
    pub fn done(&self, process: Pid, quota: usize) -> u64 {
        self.clients[process.slot()].done[quota]
    }

    /// Keeps the plan in step with what happened, whether the workload or a user did it.
    pub fn follow(&mut self, fact: &Fact, now: Ticks, setup: &Setup, rng: &mut SeededRng) {
        let (process, phase) = match fact {
            Fact::Invoked { process, invocation, .. } => {
                self.count(*process, invocation.operation, &setup.workload);
                (*process, invocation.operation.begins.unwrap_or_default())
            }
            Fact::Output { process, output } if let Some(phase) = output.kind.begins => (*process, phase),
            Fact::Recovered(process) => (*process, Phase::Idle),
            Fact::Crashed(process) => {
                self.clients[process.slot()].has_crashed = true;
                return self.cancel(*process);
            }
            _ => return,
        };
        match (phase, setup.workload.hold) {
            (Phase::Idle, _) => self.plan_task(process, now, setup, rng),
            (Phase::Holding, Hold::For(interval)) if let Some(closing) = setup.spec.problem.closing() => {
                self.plan(process, now + rng.ticks(interval), Invocation::bare(closing))
            }
            _ => self.cancel(process),
        }
    }

    fn count(&mut self, process: Pid, operation: &Operation, workload: &Workload) {
        let client = &mut self.clients[process.slot()];
        client.invocations += u64::from(!operation.is_closing());
        for (done, quota) in client.done.iter_mut().zip(&workload.quotas) {
            *done += u64::from(quota.task.operation == operation);
        }
    }

    /// The first task that the process has not finished.
    fn plan_task(&mut self, process: Pid, now: Ticks, setup: &Setup, rng: &mut SeededRng) {
        let (client, workload) = (&self.clients[process.slot()], &setup.workload);
        let is_left = |&(quota, &done): &(&Quota, &u64)| {
            done < quota.of(process) && !(quota.task.is_once() && client.has_crashed)
        };
        match workload.quotas.iter().zip(&client.done).find(is_left) {
            Some((quota, done)) => {
                self.plan(process, now + rng.ticks(workload.think), quota.task.invocation(process, done + 1))
            }
            None => self.cancel(process),
        }
    }

    fn plan(&mut self, process: Pid, due: Ticks, invocation: Invocation) {
        self.cancel(process);
        self.agenda.insert(self.place_of(due, process), (due, process));
        self.clients[process.slot()].next = Some((due, invocation));
    }

    fn cancel(&mut self, process: Pid) {
        if let Some((due, _)) = self.clients[process.slot()].next.take() {
            self.agenda.remove(self.place_of(due, process));
        }
    }

    fn place_of(&self, due: Ticks, process: Pid) -> usize {
        self.agenda.partition_point(|&planned| planned > (due, process))
    }
}
