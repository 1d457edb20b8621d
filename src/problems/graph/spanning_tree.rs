//! A spanning tree: every process takes a parent on the way to the initiator, which learns when all have.

use std::sync::Arc;

use super::parents::{self, PARENT, Parents};
use super::{DECIDE, HANDLERS, Input, complete};
use crate::model::words::Mistake;
use crate::model::*;

pub const SPANNING_TREE: Property =
    Property::new("spanning-tree", "Every process takes a neighbour as parent, and the parents lead to the initiator.");
pub const TERMINATION: Property =
    Property::new("termination", "The initiator decides, and only after all have joined the tree.");

pub const SPEC: ProblemSpec = ProblemSpec {
    name: "spanning-tree",
    properties: &[SPANNING_TREE, TERMINATION],
    outputs: &[&PARENT, &DECIDE],
    legend: &["■ decides"],
    starter: Starter {
        process: "",
        workload: r#"
[workload]
# initiators = [1]  # the one process that starts unprompted
"#,
        steps: r#"[[step]]
ask = "p1 starts. Which parent does p2 take?"
do = ["start p1", "settle"]
answer = "processes.p2.parent"
expect = { "properties.spanning-tree" = "holds" }
"#,
        handlers: HANDLERS,
    },
    pose: |_| Ok(Arc::new(SpanningTree)),
    ..super::SPEC
};

pub struct SpanningTree;

impl BuiltInProblem for SpanningTree {
    type Input = Input;
    const SPEC: &'static ProblemSpec = &SPEC;
}

impl Problem for SpanningTree {
    fn judge(&self, roster: &Roster) -> Box<dyn Judge> {
        self.judge_on(roster, &complete(roster))
    }

    fn judge_on(&self, roster: &Roster, topology: &Topology) -> Box<dyn Judge> {
        Box::new(TreeJudge { parents: Parents::new(roster, topology), has_decided: false })
    }

    fn performers(&self, _: &Task, roster: &Roster) -> Option<PidSet> {
        Some(PidSet::from_iter([roster.first()]))
    }

    fn group_refusal(&self, _: &Task, group: &PidSet) -> Option<Mistake> {
        parents::one_initiator(group)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct TreeJudge {
    parents: Parents,
    has_decided: bool,
}

impl TreeJudge {
    fn absentees(&self) -> Option<String> {
        let outsiders: PidSet = self.parents.outsiders().collect();
        match outsiders.len() {
            0 => None,
            1 => Some(format!("{outsiders} has not joined the tree")),
            _ => Some(format!("{outsiders} have not joined the tree")),
        }
    }

    /// Returns what is wrong with the decision.
    fn decide(&mut self, process: Pid) -> Option<String> {
        if Some(process) != self.parents.root {
            return Some(format!("{process} decides, but it is not the initiator"));
        }
        self.has_decided = true;
        Some(format!("{process} decides, but {}", self.absentees()?))
    }
}

impl Judge for TreeJudge {
    fn observe(&mut self, fact: &Fact, violations: &mut Vec<Violation>) {
        self.parents.observe(fact);
        let Fact::Output { process, output } = fact else { return };
        violations.extend(match *output.kind == PARENT {
            true => self.parents.flaw(*process).map(|account| SPANNING_TREE.violation(account)),
            false => self.decide(*process).map(|account| TERMINATION.violation(account)),
        });
    }

    fn debts(&self) -> Vec<Violation> {
        let Some(root) = self.parents.live_root() else { return Vec::new() };
        let undecided = (!self.has_decided).then(|| TERMINATION.violation(format!("{root} has not decided")));
        self.absentees().map(|account| SPANNING_TREE.violation(account)).into_iter().chain(undecided).collect()
    }

    fn is_owed(&self) -> bool {
        self.parents.live_root().is_some() && (!self.has_decided || self.parents.outsiders().next().is_some())
    }

    fn refusal(&self, _: Pid, _: &Invocation, _: u64) -> Option<Mistake> {
        self.parents.second_start()
    }
}

impl Results for TreeJudge {
    fn status(&self, process: Pid) -> Status {
        if self.has_decided && self.parents.root == Some(process) { Status::Decided } else { Status::Up }
    }

    fn fields(&self, process: Pid) -> Vec<(&'static str, Datum)> {
        vec![self.parents.field(process), ("decided", Datum::Flag(self.status(process) == Status::Decided))]
    }

    fn columns(&self, process: Pid) -> Vec<(&'static str, String)> {
        vec![self.parents.column(process)]
    }

    fn captions(&self, process: Pid, _: Option<&str>) -> Vec<String> {
        Vec::from_iter((self.status(process) == Status::Decided).then(|| "decided".to_string()))
    }

    fn summary(&self, _: &Ending) -> Option<(&'static str, String)> {
        Some(("parents", self.parents.in_words()))
    }

    fn conclusion(&self) -> Option<String> {
        let root = self.parents.root.filter(|_| self.has_decided)?;
        Some(format!("{root} decided that the tree is complete."))
    }
}
