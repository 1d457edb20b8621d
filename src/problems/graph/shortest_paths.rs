//! Shortest paths: every process learns how far the initiator is, and which neighbour is on the way.

use std::sync::Arc;

use itertools::Itertools;

use super::parents::{self, PARENT, Parents};
use super::weighted::Fixed;
use super::{HANDLERS, Input, complete};
use crate::model::words::Mistake;
use crate::model::*;

pub const SHORTEST_PATHS: Property = Property::new(
    "shortest-paths",
    "In the end every process has its least distance from the initiator, and a parent on a path that short.",
);

const DISTANCE: OutputKind = OutputKind {
    name: "distance",
    form: OutputForm::Value,
    role: OutputRole::Result,
    begins: None,
    in_log: |distance| format!("puts its distance at {}", distance.value),
    in_diagram: |distance| format!("distance {}", distance.value),
    kit_call: "output(\"distance\", value)",
};

pub const SPEC: ProblemSpec = ProblemSpec {
    name: "shortest-paths",
    properties: &[SHORTEST_PATHS],
    outputs: &[&DISTANCE, &PARENT],
    legend: &["■ new distance"],
    starter: Starter {
        steps: r#"[[step]]
ask = "p1 starts. What distance does p2 end with?"
do = ["start p1", "settle"]
answer = "processes.p2.distance"
expect = { "properties.shortest-paths" = "holds" }
"#,
        handlers: HANDLERS,
        ..super::spanning_tree::SPEC.starter
    },
    pose: |_| Ok(Arc::new(ShortestPaths)),
    ..super::SPEC
};

impl<M: Clone> Node<'_, M> {
    pub fn name_distance(&mut self, distance: u64) {
        self.output(&DISTANCE, Datum::number(distance as f64));
    }
}

pub struct ShortestPaths;

impl BuiltInProblem for ShortestPaths {
    type Input = Input;
    const SPEC: &'static ProblemSpec = &SPEC;
}

impl Problem for ShortestPaths {
    fn judge(&self, roster: &Roster) -> Box<dyn Judge> {
        self.judge_on(roster, &complete(roster))
    }

    fn judge_on(&self, roster: &Roster, topology: &Topology) -> Box<dyn Judge> {
        let (parents, claimed) = (Parents::new(roster, topology), vec![Datum::Nothing; roster.len()]);
        Box::new(PathJudge { parents, claimed, least: None })
    }

    fn performers(&self, _: &Task, roster: &Roster) -> Option<PidSet> {
        Some(PidSet::from_iter([roster.first()]))
    }

    fn group_refusal(&self, _: &Task, group: &PidSet) -> Option<Mistake> {
        parents::one_initiator(group)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct PathJudge {
    parents: Parents,
    /// By slot, the last distance that each gave.
    claimed: Vec<Datum>,
    /// By slot, the true distances, from the start on.
    least: Option<Fixed<Vec<Option<u64>>>>,
}

impl PathJudge {
    fn least(&self, process: Pid) -> Option<u64> {
        self.least.as_ref()?[process.slot()]
    }

    fn has_right_distance(&self, process: Pid) -> bool {
        self.claimed[process.slot()] == self.least(process).map(|least| Datum::number(least as f64)).unwrap_or_default()
    }

    fn wrong_distance(&self, process: Pid) -> String {
        match (&self.claimed[process.slot()], self.least(process)) {
            (Datum::Nothing, _) => format!("{process} has no distance"),
            (claimed, Some(least)) => format!("{process} puts its distance at {claimed}, but it is {least}"),
            (claimed, None) => format!("{process} puts its distance at {claimed}, but no path leads to it"),
        }
    }

    fn wrong_parent(&self, process: Pid) -> Option<String> {
        self.parents.flaw(process).or_else(|| {
            let least = self.least(process).filter(|_| Some(process) != self.parents.root)?;
            let Some(parent) = self.parents.of(process) else { return Some(format!("{process} has no parent")) };
            let through = self.least(parent)? + self.parents.graph.weight((parent, process));
            (through > least).then(|| format!("{process} is {through} away by its parent {parent}, and not {least}"))
        })
    }

    fn mistake(&self) -> Option<String> {
        self.parents.live_root()?;
        match self.parents.live().find(|&process| !self.has_right_distance(process)) {
            Some(process) => Some(self.wrong_distance(process)),
            None => self.parents.live().find_map(|process| self.wrong_parent(process)),
        }
    }

    fn shown(&self, process: Pid) -> Option<String> {
        const MOST_CHARS: usize = 16;
        let claimed = Some(&self.claimed[process.slot()]).filter(|claimed| **claimed != Datum::Nothing)?;
        Some(words::shorten(&claimed.to_string(), MOST_CHARS))
    }
}

impl Judge for PathJudge {
    fn observe(&mut self, fact: &Fact, _: &mut Vec<Violation>) {
        self.parents.observe(fact);
        match fact {
            Fact::Invoked { process, .. } if self.least.is_none() => {
                self.least = Some(Fixed::new(self.parents.graph.distances_from(*process)))
            }
            Fact::Output { process, output } if *output.kind == DISTANCE => {
                self.claimed[process.slot()] = output.value.clone()
            }
            Fact::Recovered(process) => self.claimed[process.slot()] = Datum::Nothing,
            _ => {}
        }
    }

    fn debts(&self) -> Vec<Violation> {
        Vec::from_iter(self.mistake().map(|account| SHORTEST_PATHS.violation(account)))
    }

    fn is_owed(&self) -> bool {
        self.mistake().is_some()
    }

    fn refusal(&self, _: Pid, _: &Invocation, _: u64) -> Option<Mistake> {
        self.parents.second_start()
    }
}

impl Results for PathJudge {
    fn fields(&self, process: Pid) -> Vec<(&'static str, Datum)> {
        vec![self.parents.field(process), ("distance", self.claimed[process.slot()].clone())]
    }

    fn columns(&self, process: Pid) -> Vec<(&'static str, String)> {
        vec![("distance", self.shown(process).unwrap_or_default()), self.parents.column(process)]
    }

    fn captions(&self, process: Pid, _: Option<&str>) -> Vec<String> {
        self.shown(process).map_or(Vec::new(), |distance| vec![format!("distance {distance}"), format!("d={distance}")])
    }

    fn summary(&self, ending: &Ending) -> Option<(&'static str, String)> {
        let known = ending.live.iter().filter_map(|process| Some(format!("{process} at {}", self.shown(process)?)));
        let text = known.collect_vec().join(", ");
        Some(("distance", if text.is_empty() { "none".to_string() } else { text }))
    }
}
