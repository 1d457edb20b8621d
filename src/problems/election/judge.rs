//! The judge of elections.

use super::{BEST_LEADER, ONE_LEADER};
use crate::model::*;
use crate::problems::grouped_by_result;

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

    fn voter(&mut self, process: Pid) -> &mut Voter {
        &mut self.voters[self.places[process.slot()]]
    }

    fn live(&self) -> impl Iterator<Item = &Voter> {
        self.voters.iter().filter(|voter| voter.up)
    }

    fn rival_leaders(&self) -> Option<Violation> {
        let leaders = self.live().filter(|voter| voter.names_itself());
        let leaders: Vec<Pid> = leaders.map(|voter| voter.process).collect();
        (leaders.len() > 1)
            .then(|| ONE_LEADER.violation(format!("{} each believe that they lead", words::processes(leaders))))
    }

    /// The best live process, and the first live one that fails to name it.
    fn dissent(&self) -> Option<(Pid, &Voter)> {
        let best = self.live().next()?.process;
        let dissenter = self.live().find(|voter| voter.leader != Some(best.id()))?;
        let was_called = self.live().any(|voter| voter.has_called);
        (was_called && self.follower_of_dead().is_none()).then_some((best, dissenter))
    }

    /// A live process, and the dead leader that it names. It cannot be blamed for a death that it has not noticed.
    fn follower_of_dead(&self) -> Option<(Pid, Pid)> {
        let mut dead_leaders = self.voters.iter().filter(|voter| !voter.up && voter.has_led).map(|dead| dead.process);
        dead_leaders.find_map(|dead| Some((self.live().find(|voter| voter.leader == Some(dead.id()))?.process, dead)))
    }

    fn leader(&self, process: Pid) -> Option<Id> {
        self.voters[self.places[process.slot()]].leader
    }
}

impl Judge for ElectionJudge {
    fn observe(&mut self, fact: &Fact, violations: &mut Vec<Violation>) {
        match *fact {
            Fact::Invoked { process, .. } => self.voter(process).has_called = true,
            Fact::Output { process, ref output } => {
                let voter = self.voter(process);
                voter.leader = output.value.as_process();
                voter.has_led |= voter.names_itself();
                if voter.names_itself() && !self.anyone_recovered {
                    violations.extend(self.rival_leaders());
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
            Fact::Rest => violations.extend(self.rival_leaders()),
            _ => {}
        }
    }

    fn debts(&self) -> Vec<Violation> {
        let debt = |(best, dissenter): (Pid, &Voter)| {
            let named = dissenter.leader.map_or("nobody".to_string(), |id| id.to_string());
            BEST_LEADER.violation(format!("{best} is the best live process, but {} names {named}", dissenter.process))
        };
        self.dissent().map(debt).into_iter().collect()
    }

    fn is_owed(&self) -> bool {
        self.dissent().is_some()
    }

    fn excuse(&self, property: Property) -> Option<String> {
        let (follower, dead) = self.follower_of_dead().filter(|_| property == BEST_LEADER)?;
        Some(format!("{follower} has not noticed that its leader {dead} is dead"))
    }
}

impl Results for ElectionJudge {
    fn status(&self, process: Pid) -> Status {
        match self.leader(process) {
            None => Status::Up,
            Some(leader) if leader == process.id() => Status::Leading,
            Some(leader) => Status::Following(leader),
        }
    }

    fn fields(&self, process: Pid) -> Vec<(&'static str, Datum)> {
        vec![("leader", self.leader(process).map(Datum::Process).unwrap_or_default())]
    }

    fn summary(&self, ending: &Ending) -> Option<(&'static str, String)> {
        let leader = |process| self.leader(process).map_or("none".to_string(), |id| id.to_string());
        Some(("leader", grouped_by_result(ending.live.iter(), leader, |leader, group| format!("{leader} for {group}"))))
    }
}
