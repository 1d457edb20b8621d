//! The workload as it unfolds: what each process's application will do next, and when.

use super::dice::Dice;
use super::{Hold, Setup};
use crate::model::{Input, Pid, Ticks};
use crate::properties::Fact;

#[derive(Clone, Debug)]
pub struct Chores {
    /// The soonest last. It is short: a process has one chore at most.
    agenda: Vec<(Ticks, Pid)>,
    /// By slot. An application does one thing at a time.
    next: Vec<Option<(Ticks, Input)>>,
    inputs_made: Vec<u64>,
}

impl Chores {
    pub fn new(setup: &Setup, dice: &mut Dice) -> Chores {
        let workload = &setup.workload;
        let mut chores = Chores {
            agenda: Vec::new(),
            next: vec![None; setup.roster.len()],
            inputs_made: vec![0; setup.roster.len()],
        };
        for process in setup.roster.by_id().iter().filter(|process| !setup.beginnings[process.slot()].down) {
            chores.plan_request(process, 0, setup, dice);
            if workload.initiators.contains(process) {
                chores.plan(process, dice.ticks(workload.think), setup.opening_input());
            }
        }
        chores
    }

    #[inline]
    pub fn next_due(&self) -> Option<(Ticks, Pid)> {
        self.agenda.last().copied()
    }

    pub fn input_of(&self, process: Pid) -> Input {
        self.next[process.slot()].clone().expect("a chore that is due is planned").1
    }

    /// Keeps the plan in step with what happened, whether the workload or a user did it.
    pub fn follow(&mut self, fact: &Fact, now: Ticks, setup: &Setup, dice: &mut Dice) {
        match *fact {
            Fact::Requested { process, .. } | Fact::CalledElection(process) | Fact::Started(process) => {
                self.inputs_made[process.slot()] += 1;
                self.cancel(process);
            }
            Fact::Broadcast { process, .. } => {
                self.inputs_made[process.slot()] += 1;
                self.plan_request(process, now, setup, dice);
            }
            Fact::Entered(process) => match setup.workload.hold {
                Hold::For(interval) => self.plan(process, now + dice.ticks(interval), Input::Release),
                Hold::Manual => self.cancel(process),
            },
            Fact::Left(process) | Fact::Recovered(process) => self.plan_request(process, now, setup, dice),
            Fact::Crashed(process) => self.cancel(process),
            _ => {}
        }
    }

    pub fn inputs_made(&self, process: Pid) -> u64 {
        self.inputs_made[process.slot()]
    }

    fn plan_request(&mut self, process: Pid, now: Ticks, setup: &Setup, dice: &mut Dice) {
        let quota = if setup.workload.requesters.contains(process) { setup.workload.requests } else { 0 };
        match quota.saturating_sub(self.inputs_made(process)) {
            0 => self.cancel(process),
            left => self.plan(process, now + dice.ticks(setup.workload.think), setup.repeated_input(process, left)),
        }
    }

    fn plan(&mut self, process: Pid, due: Ticks, input: Input) {
        self.cancel(process);
        self.agenda.insert(self.place_of(due, process), (due, process));
        self.next[process.slot()] = Some((due, input));
    }

    fn cancel(&mut self, process: Pid) {
        if let Some((due, _)) = self.next[process.slot()].take() {
            self.agenda.remove(self.place_of(due, process));
        }
    }

    fn place_of(&self, due: Ticks, process: Pid) -> usize {
        self.agenda.partition_point(|&chore| chore > (due, process))
    }
}
