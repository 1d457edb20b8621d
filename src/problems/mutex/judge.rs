//! The judge of mutual exclusion.

use itertools::Itertools;

use super::{CAUSAL_ORDER, ENTER, MUTUAL_EXCLUSION, NO_SPURIOUS_ENTRY, PROGRESS, Resource};
use crate::model::words::Mistake;
use crate::model::*;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
struct Client {
    phase: Phase,
    resource: Resource,
    /// Those whose waiting requests happened before this one.
    after: Mask,
    /// A later request served while this one waited. That is a violation once this one is served.
    overtaken_by: Option<Pid>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct MutexJudge {
    clients: Vec<Client>,
    wanting: PidSet,
    inside: PidSet,
}

impl MutexJudge {
    pub fn new(roster: &Roster) -> MutexJudge {
        MutexJudge {
            clients: vec![Client::default(); roster.len()],
            wanting: PidSet::default(),
            inside: PidSet::default(),
        }
    }

    fn leave(&mut self, process: Pid) {
        self.stop_waiting(process);
        self.inside.remove(process);
        self.clients[process.slot()] = Client::default();
    }

    fn request(&mut self, process: Pid, resource: Resource, known: Mask) {
        let is_rival = |other: &Pid| known.contains(*other) && self.clients[other.slot()].resource == resource;
        let after = self.wanting.iter().filter(is_rival).collect();
        self.clients[process.slot()] = Client { phase: Phase::Waiting, resource, after, overtaken_by: None };
        self.wanting.insert(process);
    }

    fn enter(&mut self, process: Pid, violations: &mut Vec<Violation>) {
        let mut violation = |property, account| violations.push(Violation { property, account });
        let client = std::mem::take(&mut self.clients[process.slot()]);
        match client.phase {
            Phase::Waiting => {}
            Phase::Idle => violation(NO_SPURIOUS_ENTRY, format!("{process} enters, though it has no request waiting")),
            Phase::Holding => violation(NO_SPURIOUS_ENTRY, format!("{process} enters, though it is already inside")),
        }
        let is_rival = |other: &Pid| *other != process && self.clients[other.slot()].resource == client.resource;
        if let Some(other) = self.inside.iter().find(is_rival) {
            violation(MUTUAL_EXCLUSION, format!("{process} enters while {other} is still inside"));
        }
        if let Some(later) = client.overtaken_by {
            violation(
                CAUSAL_ORDER,
                format!("{process}'s request happened before {later}'s, yet {later} was served first"),
            );
        }
        self.stop_waiting(process);
        for earlier in self.wanting.iter().filter(|&other| client.after.contains(other)) {
            self.clients[earlier.slot()].overtaken_by.get_or_insert(process);
        }
        self.clients[process.slot()] = Client { phase: Phase::Holding, resource: client.resource, ..Client::default() };
        self.inside.insert(process);
    }

    fn stop_waiting(&mut self, process: Pid) {
        if self.wanting.remove(process) {
            for other in self.wanting.iter() {
                self.clients[other.slot()].after.remove(process);
            }
        }
    }
}

impl Judge for MutexJudge {
    fn observe(&mut self, fact: &Fact, violations: &mut Vec<Violation>) {
        match fact {
            Fact::Invoked { process, invocation, .. } if invocation.operation.is_closing() => self.leave(*process),
            Fact::Invoked { process, invocation, after } => self.request(*process, Resource::of(invocation), *after),
            Fact::Output { process, output } if *output.kind == ENTER => self.enter(*process, violations),
            Fact::Crashed(process) => self.leave(*process),
            _ => {}
        }
    }

    fn debts(&self) -> Vec<Violation> {
        let wanting = &self.wanting;
        match wanting.len() {
            0 => vec![],
            1 => vec![PROGRESS.violation(format!("{wanting} asked and has not been served"))],
            _ => vec![PROGRESS.violation(format!("{wanting} asked and have not been served"))],
        }
    }

    fn is_owed(&self) -> bool {
        !self.wanting.is_empty()
    }

    fn refusal(&self, process: Pid, invocation: &Invocation, requests: u64) -> Option<Mistake> {
        let outside = |remedy| Some(Mistake::new(format!("{process} is not inside the critical section"), remedy));
        match (invocation.operation.is_closing(), self.status(process)) {
            (true, Status::Holding(_)) => None,
            (true, Status::Waiting(_)) => outside("it is still waiting, so let it enter first"),
            (true, _) if requests == 0 => outside("it has not asked yet, so `request` comes first"),
            (true, _) => outside("a process leaves by itself unless the workload has `hold = \"manual\"`"),
            (false, Status::Waiting(state) | Status::Holding(state)) => Some(Mistake::new(
                format!("{process} is already {state}"),
                "a process has one request at a time, so let it enter and leave first",
            )),
            (false, _) => None,
        }
    }
}

impl Results for MutexJudge {
    fn status(&self, process: Pid) -> Status {
        match self.clients[process.slot()].phase {
            Phase::Idle => Status::Idle,
            Phase::Waiting => Status::Waiting("wanting"),
            Phase::Holding => Status::Holding("inside"),
        }
    }

    fn summary(&self, ending: &Ending) -> Option<(&'static str, String)> {
        let entries = ending.outcomes.iter().filter(|outcome| outcome.is_grant());
        let named = entries.take(Ending::MOST_OUTPUTS).map(|entry| entry.process).join(", ");
        let line = match ending.grants {
            0 => "none".to_string(),
            total if total <= Ending::MOST_OUTPUTS as u64 => named,
            total => format!("{named} and on: {total} in all"),
        };
        Some(("entries", line))
    }
}
