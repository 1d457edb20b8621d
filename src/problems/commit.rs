//! Atomic commit: all commit or all abort, and they commit only if every vote is yes.

use std::sync::Arc;

use super::agreement::{self, Decision, INTEGRITY, Party, START, TERMINATION, Terms, UNIFORM_AGREEMENT};
use crate::model::*;

pub const VALIDITY: Property = Property::new("validity", "Commit only if all vote yes; abort only with a cause.");

pub const SPEC: ProblemSpec = ProblemSpec {
    name: "commit",
    properties: &[UNIFORM_AGREEMENT, VALIDITY, INTEGRITY, TERMINATION],
    operations: &[&START],
    tasks: &[agreement::start_task(Urgency::First)],
    starter: Starter { process: "# input = \"no\"  # its vote\n", ..agreement::SPEC.starter },
    options: &[COORDINATOR],
    pose,
    ..agreement::SPEC
};

const COORDINATOR: OptionSpec =
    OptionSpec { name: "coordinator", kind: OptionKind::Process { default: Pick::First }, about: "who starts it" };

fn pose(posing: &Posing) -> Result<Arc<dyn Problem>, BadOption> {
    let coordinator = posing.option(&COORDINATOR).unwrap_or(posing.setting.roster.first());
    let votes = agreement::inputs_among(posing.setting, "vote", &["yes", "no"].map(Datum::text))?;
    Ok(Arc::new(Commit { coordinator, votes }))
}

pub struct Commit {
    pub coordinator: Pid,
    /// By slot, "yes" or "no".
    pub votes: Vec<Datum>,
}

impl BuiltInProblem for Commit {
    type Input = super::agreement::Input;
    const SPEC: &'static ProblemSpec = &SPEC;
}

impl Problem for Commit {
    fn judge(&self, roster: &Roster) -> Box<dyn Judge> {
        let objector = roster.iter().find(|process| self.votes[process.slot()] != Datum::text("yes"));
        let terms = Transaction { objector, unstarted: Some(self.coordinator), may_abort: objector.is_some() };
        agreement::judge(terms, self, roster)
    }

    fn performers(&self, _: &Task, _: &Roster) -> Option<PidSet> {
        Some(PidSet::from_iter([self.coordinator]))
    }

    fn results(&self) -> Option<Vec<Datum>> {
        Some(["abort", "commit"].map(Datum::text).into())
    }

    fn input(&self, process: Pid) -> Option<&Datum> {
        self.votes.get(process.slot())
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Transaction {
    /// The first that votes no.
    objector: Option<Pid>,
    /// The coordinator, until it has started. A `start` by anyone else begins nothing.
    unstarted: Option<Pid>,
    /// Whether something has gone wrong that makes an abort reasonable.
    may_abort: bool,
}

impl Terms for Transaction {
    fn judge(&self, decision: &Decision) -> Vec<(Property, Option<String>)> {
        vec![
            (UNIFORM_AGREEMENT, decision.disagreement(Party::is_loyal)),
            (VALIDITY, self.wrong_outcome(decision.party.process, decision.value)),
            (INTEGRITY, decision.change()),
        ]
    }

    fn observe(&mut self, fact: &Fact) {
        match fact {
            Fact::Invoked { process, .. } if self.unstarted == Some(*process) => self.unstarted = None,
            Fact::TimedOut => self.may_abort |= self.unstarted.is_some(),
            Fact::Crashed(_) | Fact::Omits(_) | Fact::Betrays(_) | Fact::Disturbed => self.may_abort = true,
            _ => {}
        }
    }
}

impl Transaction {
    fn wrong_outcome(&self, process: Pid, value: &Datum) -> Option<String> {
        if *value == Datum::text("commit") {
            self.objector.map(|objector| format!("{process} commits, though {objector} votes no"))
        } else if *value == Datum::text("abort") {
            (!self.may_abort).then(|| format!("{process} aborts, though all vote yes and nothing went wrong"))
        } else {
            Some(format!("{process} decides {value}, which is neither commit nor abort"))
        }
    }
}
