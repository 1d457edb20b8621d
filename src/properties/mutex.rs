//! The judge of mutual exclusion.

use super::{Breach, Fact};
use crate::model::{Mask, Pid, PidSet, Property, Resource, Roster};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Phase {
    #[default]
    Idle,
    Wanting,
    Inside,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
struct Client {
    phase: Phase,
    resource: Resource,
    /// Those whose waiting requests happened before this one.
    after: Mask,
    /// A later request served while this one waited. That is a breach once this one is served.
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

    pub fn observe(&mut self, fact: Fact, breaches: &mut Vec<Breach>) {
        match fact {
            Fact::Requested { process, resource, after } => self.request(process, resource, after),
            Fact::Entered(process) => self.enter(process, breaches),
            Fact::Left(process) | Fact::Crashed(process) => {
                self.stop_waiting(process);
                self.inside.remove(process);
                self.clients[process.slot()] = Client::default();
            }
            _ => {}
        }
    }

    fn request(&mut self, process: Pid, resource: Resource, known: Mask) {
        let is_rival = |other: &Pid| known.contains(*other) && self.clients[other.slot()].resource == resource;
        let after = self.wanting.iter().filter(is_rival).collect();
        self.clients[process.slot()] = Client { phase: Phase::Wanting, resource, after, overtaken_by: None };
        self.wanting.insert(process);
    }

    fn enter(&mut self, process: Pid, breaches: &mut Vec<Breach>) {
        let mut breach = |property, account| breaches.push(Breach { property, account });
        let client = std::mem::take(&mut self.clients[process.slot()]);
        match client.phase {
            Phase::Wanting => {}
            Phase::Idle => {
                breach(Property::NoSpuriousEntry, format!("{process} enters, though it has no request waiting"))
            }
            Phase::Inside => {
                breach(Property::NoSpuriousEntry, format!("{process} enters, though it is already inside"))
            }
        }
        let is_rival = |other: &Pid| *other != process && self.clients[other.slot()].resource == client.resource;
        if let Some(other) = self.inside.iter().find(is_rival) {
            breach(Property::MutualExclusion, format!("{process} enters while {other} is still inside"));
        }
        if let Some(later) = client.overtaken_by {
            breach(
                Property::CausalOrder,
                format!("{process}'s request happened before {later}'s, yet {later} was served first"),
            );
        }
        self.stop_waiting(process);
        for earlier in self.wanting.iter().filter(|&other| client.after.contains(other)) {
            self.clients[earlier.slot()].overtaken_by.get_or_insert(process);
        }
        self.clients[process.slot()] = Client { phase: Phase::Inside, resource: client.resource, ..Client::default() };
        self.inside.insert(process);
    }

    fn stop_waiting(&mut self, process: Pid) {
        if self.wanting.remove(process) {
            for other in self.wanting.iter() {
                self.clients[other.slot()].after.remove(process);
            }
        }
    }

    pub fn is_owed(&self) -> bool {
        !self.wanting.is_empty()
    }

    pub fn debt(&self) -> Option<Breach> {
        let verb = if self.wanting.len() == 1 { "has" } else { "have" };
        self.is_owed().then(|| Breach {
            property: Property::Progress,
            account: format!("{} asked and {verb} not been served", self.wanting),
        })
    }

    pub fn phase(&self, process: Pid) -> Phase {
        self.clients[process.slot()].phase
    }

    pub fn anyone_inside(&self) -> bool {
        !self.inside.is_empty()
    }
}
