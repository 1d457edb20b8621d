//! What the processes' applications do unprompted: the lesson's plan, and how it unfolds.

use super::random::SeededRng;
use super::{Interval, Setup};
use crate::model::{Fact, Invocation, Judge, Operation, Phase, Pid, PidSet, Task, Ticks};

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
    is_up: bool,
}

/// What a plan is made from. The judge has heard of all that has happened.
pub struct Planner<'a> {
    pub now: Ticks,
    pub setup: &'a Setup,
    pub judge: &'a dyn Judge,
    pub rng: &'a mut SeededRng,
}

impl Clients {
    pub fn new(mut planner: Planner) -> Clients {
        let setup = planner.setup;
        let client = |process: Pid| {
            let (done, is_down) = (vec![0; setup.workload.quotas.len()], setup.initial_states[process.slot()].down);
            Client { next: None, done, invocations: 0, has_crashed: is_down, is_up: !is_down }
        };
        let mut clients = Clients { agenda: Vec::new(), clients: setup.roster.iter().map(client).collect() };
        setup.roster.by_id().iter().for_each(|process| clients.replan(process, &mut planner));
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
    pub fn follow(&mut self, fact: &Fact, mut planner: Planner) {
        let affected = match *fact {
            Fact::Invoked { process, ref invocation, .. } => {
                self.count(process, invocation.operation, &planner.setup.workload);
                Some(process)
            }
            Fact::Output { process, ref output } => output.kind.begins.map(|_| process),
            Fact::Crashed(process) | Fact::Recovered(process) => {
                let client = &mut self.clients[process.slot()];
                (client.has_crashed, client.is_up) = (true, matches!(fact, Fact::Recovered(_)));
                Some(process)
            }
            _ => return,
        };
        affected.into_iter().for_each(|process| self.replan(process, &mut planner));
        if planner.setup.spec.problem.has_guarded_tasks {
            self.review(&mut planner);
        }
    }

    /// Plans afresh for those that have nothing in store, or something that they are no longer ready for.
    fn review(&mut self, planner: &mut Planner) {
        for process in planner.setup.roster.by_id().iter() {
            let next = self.clients[process.slot()].next.as_ref().map(|(_, invocation)| invocation.operation);
            if next.is_none_or(|operation| !operation.is_closing() && !planner.judge.is_ready(process, operation)) {
                self.replan(process, planner);
            }
        }
    }

    fn count(&mut self, process: Pid, operation: &Operation, workload: &Workload) {
        let client = &mut self.clients[process.slot()];
        client.invocations += u64::from(!operation.is_closing());
        for (done, quota) in client.done.iter_mut().zip(&workload.quotas) {
            *done += u64::from(quota.task.operation == operation);
        }
    }

    /// The first unfinished task that the process is ready for, or else to give up what it holds.
    fn replan(&mut self, process: Pid, Planner { now, setup, judge, rng }: &mut Planner) {
        let (client, workload, around) = (&self.clients[process.slot()], &setup.workload, setup.around(process));
        let is_open = |&(quota, &done): &(&Quota, &u64)| {
            let is_left = done < quota.of(process) && !(quota.task.is_once() && client.has_crashed);
            is_left && judge.is_ready(process, quota.task.operation) && quota.task.ways(around) > 0
        };
        if !client.is_up {
            self.cancel(process);
        } else if let Some((Quota { task, .. }, done)) = workload.quotas.iter().zip(&client.done).find(is_open) {
            let (due, ways) = (*now + rng.ticks(workload.think), task.ways(around));
            let way = if ways > 1 { rng.below(ways as u64) as usize } else { 0 };
            self.plan(process, due, task.invocation(around, done + 1, way));
        } else if let (Phase::Holding, Hold::For(interval)) = (judge.status(process).phase(), workload.hold)
            && let Some(closing) = setup.spec.problem.closing()
        {
            self.plan(process, *now + rng.ticks(interval), Invocation::bare(closing));
        } else {
            self.cancel(process);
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
