//! The judge of a register.

use std::collections::BTreeSet;

use itertools::Itertools;

use super::linearizability::{History, Moment};
use super::{Input, LINEARIZABLE, TERMINATION};
use crate::model::words::Mistake;
use crate::model::*;
use crate::problems::grouped_by_result;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Client {
    process: Pid,
    /// With the moment at which it began.
    open: Option<(Input, Moment)>,
    /// What its latest read returned.
    read: Option<Datum>,
    has_omitted: bool,
    is_traitor: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct RegisterJudge {
    /// By slot.
    clients: Vec<Client>,
    history: History,
    written: BTreeSet<Datum>,
    /// Counts invocations and returns together, as the report does.
    exchanges: usize,
    /// Which of them was the first return that nothing explains.
    misread: Option<usize>,
}

impl RegisterJudge {
    pub fn new(roster: &Roster) -> RegisterJudge {
        let client = |process| Client { process, open: None, read: None, has_omitted: false, is_traitor: false };
        let written = BTreeSet::from([Datum::Nothing]);
        let clients = roster.iter().map(client).collect();
        RegisterJudge { clients, history: History::new(), written, exchanges: 0, misread: None }
    }

    fn invoke(&mut self, process: Pid, operation: Input) {
        let now = self.history.now();
        if let Input::Write(value) = &operation {
            self.history.start_write((process.slot(), now), value);
            self.written.insert(value.clone());
        }
        self.clients[process.slot()].open = Some((operation, now));
    }

    /// Returns an account of what is wrong, if anything is.
    fn respond(&mut self, process: Pid, value: &Datum) -> Option<String> {
        let client = &mut self.clients[process.slot()];
        match client.open.take() {
            // What a traitor returns says nothing of the register.
            _ if client.is_traitor => None,
            None => Some(format!("{process} returns {value}, though it has no read or write open")),
            Some((Input::Write(_), start)) => {
                self.history.end_write((process.slot(), start));
                None
            }
            Some((Input::Read, start)) => {
                client.read = Some(value.clone());
                (!self.history.end_read(start, value)).then(|| match self.written.contains(value) {
                    true => format!("{process} reads {value}, which had been overwritten before that read began"),
                    false => format!("{process} reads {value}, which nobody has written"),
                })
            }
        }
    }

    fn oldest_open_read(&self) -> Option<Moment> {
        let open = self.clients.iter().filter_map(|client| client.open.as_ref());
        open.filter(|(operation, _)| *operation == Input::Read).map(|(_, start)| *start).min()
    }

    fn waiting(&self) -> impl Iterator<Item = Pid> {
        let is_owed = |client: &&Client| client.open.is_some() && !client.has_omitted && !client.is_traitor;
        self.clients.iter().filter(is_owed).map(|client| client.process)
    }
}

impl Judge for RegisterJudge {
    fn observe(&mut self, fact: &Fact, violations: &mut Vec<Violation>) {
        match fact {
            Fact::Invoked { process, invocation, .. } => self.invoke(*process, invocation.clone().into()),
            Fact::Output { process, output } => {
                if let Some(account) = self.respond(*process, &output.value) {
                    violations.push(LINEARIZABLE.violation(account));
                    self.misread.get_or_insert(self.exchanges);
                }
                self.history.forget_before(self.oldest_open_read().unwrap_or(self.history.now()));
            }
            // A write that it had open never returns, and may still take effect at any time.
            Fact::Crashed(process) => {
                self.clients[process.slot()].open = None;
                // So its next write has another id.
                self.history.tick();
            }
            Fact::Omits(process) => self.clients[process.slot()].has_omitted = true,
            Fact::Betrays(process) => self.clients[process.slot()].is_traitor = true,
            _ => {}
        }
        self.exchanges += usize::from(matches!(fact, Fact::Invoked { .. } | Fact::Output { .. }));
    }

    fn debts(&self) -> Vec<Violation> {
        let waiting: PidSet = self.waiting().collect();
        match waiting.len() {
            0 => vec![],
            1 => vec![TERMINATION.violation(format!("the operation of {waiting} has not returned"))],
            _ => vec![TERMINATION.violation(format!("the operations of {waiting} have not returned"))],
        }
    }

    fn is_owed(&self) -> bool {
        self.waiting().next().is_some()
    }

    fn excuse(&self, property: Property) -> Option<String> {
        (property == LINEARIZABLE && self.history.is_undecided())
            .then(|| "too many writes of equal values overlap for it to be judged".to_string())
    }

    fn refusal(&self, process: Pid, _: &Invocation, _: u64) -> Option<Mistake> {
        let Status::Waiting(state) = self.status(process) else { return None };
        let remedy = "a process has one operation at a time, so let that one return first";
        Some(Mistake::new(format!("{process} is still {state}"), remedy))
    }
}

impl Results for RegisterJudge {
    fn status(&self, process: Pid) -> Status {
        match self.clients[process.slot()].open {
            None => Status::Idle,
            Some((Input::Read, _)) => Status::Waiting("reading"),
            Some((Input::Write(_), _)) => Status::Waiting("writing"),
        }
    }

    fn columns(&self, process: Pid) -> Vec<(&'static str, String)> {
        vec![("last read", self.clients[process.slot()].read.iter().join(""))]
    }

    fn captions(&self, process: Pid, _: Option<&str>) -> Vec<String> {
        match &self.clients[process.slot()] {
            Client { open: Some((Input::Write(value), _)), .. } => vec![format!("writing {value}"), "writing".into()],
            Client { open: None, read: Some(value), .. } => vec![format!("read {value}")],
            _ => vec![],
        }
    }

    fn figure(&self, scene: &Scene) -> Option<Figure> {
        let traitors = self.clients.iter().filter(|client| client.is_traitor).map(|client| client.process);
        Some(super::figure::figure(scene, self.misread, &traitors.collect()))
    }

    fn summary(&self, _: &Ending) -> Option<(&'static str, String)> {
        let readers = self.clients.iter().filter(|client| client.read.is_some()).map(|client| client.process);
        let read = |process: Pid| self.clients[process.slot()].read.iter().join("");
        Some(("last read", grouped_by_result(readers, read, |value, group| format!("{value} by {group}"))))
    }
}
