//! The judge of elections.

use super::{Breach, Fact};
use crate::model::{Id, Pid, Property, words};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Voter {
    process: Pid,
    up: bool,
    has_called: bool,
    /// Whether it has ever named itself. Others may go on naming it, whatever it has done since.
    has_led: bool,
    /// Whom it names. A crashed process keeps this only if it was itself.
    leader: Option<Id>,
}

impl Voter {
    fn names_itself(&self) -> bool {
        self.leader == Some(self.process.id())
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ElectionJudge {
    /// The best first.
    voters: Vec<Voter>,
    /// By slot, each process's place in `voters`.
    places: Vec<usize>,
    /// A returning leader overlaps with its stand-in until the news spreads, and no algorithm can help it.
    anyone_recovered: bool,
}

impl ElectionJudge {
    pub fn new(ranking: &[Pid]) -> ElectionJudge {
        let mut places = vec![0; ranking.len()];
        for (place, process) in ranking.iter().enumerate() {
            places[process.slot()] = place;
        }
        let voter = |&process| Voter { process, up: true, has_called: false, has_led: false, leader: None };
        ElectionJudge { voters: ranking.iter().map(voter).collect(), places, anyone_recovered: false }
    }

    pub fn observe(&mut self, fact: Fact, breaches: &mut Vec<Breach>) {
        match fact {
            Fact::CalledElection(process) => self.voter(process).has_called = true,
            Fact::Named { process, leader } => {
                let voter = self.voter(process);
                voter.leader = leader;
                voter.has_led |= voter.names_itself();
                if voter.names_itself() && !self.anyone_recovered {
                    breaches.extend(self.rival_leaders());
                }
            }
            Fact::Crashed(process) => {
                let voter = self.voter(process);
                let leader = voter.leader.filter(|_| voter.names_itself());
                *voter = Voter { up: false, has_called: false, leader, ..*voter };
            }
            Fact::Recovered(process) => {
                let voter = self.voter(process);
                *voter = Voter { up: true, has_called: true, leader: None, ..*voter };
                self.anyone_recovered = true;
            }
            Fact::Rest => breaches.extend(self.rival_leaders()),
            _ => {}
        }
    }

    fn voter(&mut self, process: Pid) -> &mut Voter {
        &mut self.voters[self.places[process.slot()]]
    }

    fn live(&self) -> impl Iterator<Item = &Voter> {
        self.voters.iter().filter(|voter| voter.up)
    }

    fn rival_leaders(&self) -> Option<Breach> {
        let leaders = self.live().filter(|voter| voter.names_itself());
        let leaders: Vec<Pid> = leaders.map(|voter| voter.process).collect();
        (leaders.len() > 1).then(|| Breach {
            property: Property::OneLeader,
            account: format!("{} each believe that they lead", words::processes(leaders)),
        })
    }

    /// The best live process, and the first live one that fails to name it.
    fn dissent(&self) -> Option<(Pid, &Voter)> {
        let best = self.live().next()?.process;
        let dissenter = self.live().find(|voter| voter.leader != Some(best.id()))?;
        let was_called = self.live().any(|voter| voter.has_called);
        (was_called && self.mourner().is_none()).then_some((best, dissenter))
    }

    /// A live process, and the dead leader that it names. It cannot be blamed for a death that it has not noticed.
    fn mourner(&self) -> Option<(Pid, Pid)> {
        let mut dead_leaders = self.voters.iter().filter(|voter| !voter.up && voter.has_led).map(|dead| dead.process);
        dead_leaders.find_map(|dead| Some((self.live().find(|voter| voter.leader == Some(dead.id()))?.process, dead)))
    }

    pub fn excuse(&self) -> Option<String> {
        self.mourner().map(|(mourner, dead)| format!("{mourner} has not noticed that its leader {dead} is dead"))
    }

    pub fn is_owed(&self) -> bool {
        self.dissent().is_some()
    }

    pub fn debt(&self) -> Option<Breach> {
        let (best, dissenter) = self.dissent()?;
        let named = dissenter.leader.map_or("nobody".to_string(), |id| id.to_string());
        Some(Breach {
            property: Property::BestLeader,
            account: format!("{best} is the best live process, but {} names {named}", dissenter.process),
        })
    }

    pub fn leader(&self, process: Pid) -> Option<Id> {
        self.voters[self.places[process.slot()]].leader
    }
}
