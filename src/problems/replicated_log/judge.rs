//! The judge of a replicated log.

use std::collections::BTreeMap;
use std::sync::Arc;

use itertools::Itertools;

use super::{APPLY, DELIVERY, INTEGRITY, ONE_LEADER_PER_TERM, TERM, TOTAL_ORDER, VALUE, figure};
use crate::model::*;
use crate::problems::grouped_by_result;

/// What one process and the judge remember of one command.
const COMMAND_BYTES: usize = 192;

/// How often each command occurs. Equal commands cannot be told apart.
type Tally = BTreeMap<Datum, usize>;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Server {
    process: Pid,
    is_up: bool,
    has_omitted: bool,
    is_traitor: bool,
    term: Datum,
    leader: Option<Id>,
    applied: Arc<Vec<Datum>>,
    /// What anyone has submitted, and it has not applied.
    unapplied: Tally,
    /// What it has submitted since it last started.
    submitted: Vec<Datum>,
    /// How many commands it could have made up, were it a traitor: it may lie about each of its own, and forge any number.
    inventions: usize,
    /// How many it has applied that nobody submitted.
    strays: usize,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct LogJudge {
    /// What the algorithm calls a term.
    word: &'static str,
    /// By slot.
    servers: Vec<Server>,
    /// The first to lead each term.
    leaders: BTreeMap<Datum, Pid>,
    /// The commands that may be lost, since their submitters failed.
    unowed: Tally,
}

impl Server {
    fn is_owed_commands(&self) -> bool {
        self.is_up && !self.has_omitted && !self.is_traitor
    }

    /// As much of its applied log as any screen can show.
    fn log(&self) -> String {
        const MOST_COMMANDS: usize = 500;
        self.applied.iter().take(MOST_COMMANDS).join(" ")
    }
}

impl LogJudge {
    pub fn new(roster: &Roster, word: &'static str) -> LogJudge {
        let server = |process| Server {
            process,
            is_up: true,
            has_omitted: false,
            is_traitor: false,
            term: Datum::number(0.0),
            leader: None,
            applied: Arc::default(),
            unapplied: Tally::new(),
            submitted: Vec::new(),
            inventions: 0,
            strays: 0,
        };
        LogJudge { word, servers: roster.iter().map(server).collect(), leaders: BTreeMap::new(), unowed: Tally::new() }
    }

    fn loyal(&self) -> impl Iterator<Item = &Server> {
        self.servers.iter().filter(|server| !server.is_traitor)
    }

    fn submit(&mut self, process: Pid, command: Datum) {
        self.servers.iter_mut().for_each(|server| *server.unapplied.entry(command.clone()).or_default() += 1);
        let server = &mut self.servers[process.slot()];
        server.submitted.push(command);
        server.inventions = server.inventions.saturating_add(1);
        if !server.is_owed_commands() {
            self.note_fault(process);
        }
    }

    fn note_fault(&mut self, process: Pid) -> &mut Server {
        let server = &mut self.servers[process.slot()];
        server.submitted.drain(..).for_each(|command| *self.unowed.entry(command).or_default() += 1);
        server
    }

    fn apply(&mut self, process: Pid, command: &Datum, violations: &mut Vec<Violation>) {
        let traitors = self.servers.iter().filter(|server| server.is_traitor);
        let excused = traitors.map(|traitor| traitor.inventions).fold(0, usize::saturating_add);
        let server = &mut self.servers[process.slot()];
        match server.unapplied.remove(command) {
            Some(count) => server.unapplied.extend((count > 1).then(|| (command.clone(), count - 1))),
            None if server.is_traitor || server.strays < excused => server.strays += 1,
            None => {
                let fault =
                    if server.applied.contains(command) { "once too often" } else { "though nobody submitted it" };
                violations.push(INTEGRITY.violation(format!("{process} applies {command} {fault}")));
            }
        }
        let place = server.applied.len();
        Arc::make_mut(&mut server.applied).push(command.clone());
        if !server.is_traitor {
            violations.extend(self.loyal().find_map(|other| {
                let (theirs, other) = (other.applied.get(place).filter(|&theirs| theirs != command)?, other.process);
                let number = place + 1;
                let account =
                    format!("{process} applies {command} as command {number}, where {other} applied {theirs}");
                Some(TOTAL_ORDER.violation(account))
            }));
        }
    }

    fn name_leader(&mut self, process: Pid, leader: Option<Id>) -> Option<Violation> {
        let server = &mut self.servers[process.slot()];
        server.leader = leader;
        if leader != Some(process.id()) || server.is_traitor {
            return None;
        }
        let (word, term) = (self.word, &server.term);
        let first = *self.leaders.entry(term.clone()).or_insert(process);
        (first != process)
            .then(|| ONE_LEADER_PER_TERM.violation(format!("{first} and {process} both lead {word} {term}")))
    }

    /// A process, and a command that it has yet to apply.
    fn missing(&self) -> Option<(Pid, &Datum)> {
        let longest = &self.loyal().max_by_key(|server| server.applied.len())?.applied;
        let is_owed = |&(command, &count): &(&Datum, &usize)| count > self.unowed.get(command).copied().unwrap_or(0);
        self.servers.iter().filter(|server| server.is_owed_commands()).find_map(|server| {
            let submitted = || server.unapplied.iter().find(is_owed).map(|(command, _)| command);
            Some((server.process, longest.get(server.applied.len()).or_else(submitted)?))
        })
    }
}

impl Judge for LogJudge {
    fn observe(&mut self, fact: &Fact, violations: &mut Vec<Violation>) {
        match *fact {
            Fact::Invoked { process, ref invocation, .. } => self.submit(process, invocation.value(&VALUE)),
            Fact::Output { process, output: Output { kind, ref value } } => match kind {
                _ if *kind == APPLY => self.apply(process, value, violations),
                _ if *kind == TERM => self.servers[process.slot()].term = value.clone(),
                _ => violations.extend(self.name_leader(process, value.as_process())),
            },
            Fact::Crashed(process) => {
                let server = self.note_fault(process);
                (server.is_up, server.leader) = (false, None);
            }
            Fact::Recovered(process) => self.servers[process.slot()].is_up = true,
            Fact::Forged { from, .. } => self.servers[from.slot()].inventions = usize::MAX,
            Fact::Omits(process) => self.note_fault(process).has_omitted = true,
            Fact::Betrays(process) => self.note_fault(process).is_traitor = true,
            _ => {}
        }
    }

    fn debts(&self) -> Vec<Violation> {
        let debt = |(process, command)| DELIVERY.violation(format!("{process} has not applied {command}"));
        self.missing().map(debt).into_iter().collect()
    }

    fn is_owed(&self) -> bool {
        self.missing().is_some()
    }

    fn bytes(&self) -> usize {
        self.servers.iter().map(|server| server.applied.len() + server.unapplied.len()).sum::<usize>() * COMMAND_BYTES
    }
}

impl Results for LogJudge {
    fn status(&self, process: Pid) -> Status {
        match self.servers[process.slot()].leader {
            None => Status::Up,
            Some(leader) if leader == process.id() => Status::Leading,
            Some(leader) => Status::Following(leader),
        }
    }

    fn fields(&self, process: Pid) -> Vec<(&'static str, Datum)> {
        let server = &self.servers[process.slot()];
        vec![
            ("delivered", Datum::List(server.applied.clone())),
            ("leader", server.leader.map(Datum::Process).unwrap_or_default()),
            ("term", server.term.clone()),
        ]
    }

    fn columns(&self, process: Pid) -> Vec<(&'static str, String)> {
        vec![("applied", self.servers[process.slot()].log())]
    }

    fn captions(&self, process: Pid, role: Option<&str>) -> Vec<String> {
        let term = format!("{} {}", self.word, self.servers[process.slot()].term);
        role.map(|role| format!("{role}, {term}")).into_iter().chain([term]).collect()
    }

    fn figure(&self, scene: &Scene) -> Option<Figure> {
        Some(figure::logs(scene, self.word, |process| &self.servers[process.slot()].applied))
    }

    fn summary(&self, ending: &Ending) -> Option<(&'static str, String)> {
        let log = |process: Pid| words::shorten(&self.servers[process.slot()].log(), 60);
        Some(("applied", grouped_by_result(ending.live.iter(), log, |log, group| format!("[{log}] at {group}"))))
    }
}
