//! The minimum spanning tree: every process learns which of its edges are branches of the lightest tree.

use std::sync::Arc;

use itertools::Itertools;

use super::weighted::{Edge, Fixed, Graph};
use super::{DECIDE, HANDLERS, Input, complete};
use crate::model::*;

pub const MINIMUM_TREE: Property = Property::new(
    "minimum-tree",
    "The branches come to form a spanning tree of the least weight, and both ends know each.",
);
pub const TERMINATION: Property =
    Property::new("termination", "Some process decides, and only once the tree is complete.");

const BRANCH: OutputKind = OutputKind {
    name: "branch",
    form: OutputForm::Process,
    role: OutputRole::Notice,
    begins: None,
    in_log: |branch| format!("takes the edge to {} as a branch", branch.value),
    in_diagram: |branch| format!("branch {}", branch.value),
    kit_call: "output(\"branch\", neighbour)",
};

pub const SPEC: ProblemSpec = ProblemSpec {
    name: "minimum-tree",
    properties: &[MINIMUM_TREE, TERMINATION],
    outputs: &[&BRANCH, &DECIDE],
    legend: &["■ decides"],
    starter: Starter {
        process: "",
        workload: r#"
[workload]
# initiators = [1]  # who starts unprompted; by default, everyone
"#,
        steps: r#"[[step]]
ask = "Everyone starts. To which neighbours does p2 have a branch in the end?"
do = ["settle"]
answer = "processes.p2.branches"
expect = { "properties.minimum-tree" = "holds" }
"#,
        handlers: HANDLERS,
    },
    pose: |_| Ok(Arc::new(MinimumTree)),
    ..super::SPEC
};

impl<M: Clone> Node<'_, M> {
    pub fn name_branch(&mut self, neighbour: Pid) {
        self.output(&BRANCH, Datum::Process(neighbour.id()));
    }
}

pub struct MinimumTree;

impl BuiltInProblem for MinimumTree {
    type Input = Input;
    const SPEC: &'static ProblemSpec = &SPEC;
}

impl Problem for MinimumTree {
    fn judge(&self, roster: &Roster) -> Box<dyn Judge> {
        self.judge_on(roster, &complete(roster))
    }

    fn judge_on(&self, roster: &Roster, topology: &Topology) -> Box<dyn Judge> {
        let graph = Graph::new(roster, topology);
        Box::new(BranchJudge {
            lightest: Fixed::new(graph.minimum_tree()),
            graph,
            branches: vec![PidSet::default(); roster.len()],
            has_started: false,
            deciders: PidSet::default(),
        })
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct BranchJudge {
    graph: Fixed<Graph>,
    /// Where weights repeat, the processes may find another tree that is as light.
    lightest: Fixed<Vec<Edge>>,
    /// By slot.
    branches: Vec<PidSet>,
    has_started: bool,
    deciders: PidSet,
}

impl BranchJudge {
    /// Each branch, from each process that has taken it.
    fn ends(&self) -> impl Iterator<Item = (Pid, Pid)> + '_ {
        self.graph.roster.by_id().iter().flat_map(|near| self.branches[near.slot()].iter().map(move |far| (near, far)))
    }

    fn edges(&self) -> Vec<Edge> {
        self.ends().map(|(a, b)| (a.min(b), a.max(b))).sorted().dedup().collect()
    }

    fn weight(&self) -> u64 {
        self.edges().into_iter().map(|edge| self.graph.weight(edge)).sum()
    }

    /// Returns why no minimum tree has all the branches now.
    fn add(&mut self, process: Pid, named: &Datum) -> Option<String> {
        let neighbours = self.graph.topology.neighbours(process);
        let Some(far) = neighbours.iter().find(|far| Some(far.id()) == named.as_process()) else {
            return Some(format!("{process} takes a branch to {named}, which is not its neighbour"));
        };
        self.branches[process.slot()].insert(far);
        let edges = self.edges();
        // Kruskal's method keeps them all if any minimum tree has them, since it prefers them on a tie.
        let kept = self.graph.lightest_forest([&edges[..], &self.lightest[..]].concat());
        if self.graph.without_cycles(edges.clone()).len() < edges.len() {
            Some(format!("the branch from {process} to {far} closes a cycle"))
        } else if kept.iter().filter(|edge| edges.binary_search(edge).is_ok()).count() < edges.len() {
            Some(format!("{process} takes a branch to {far}, and the tree can no longer be the lightest"))
        } else {
            None
        }
    }

    /// What the tree still lacks.
    fn gap(&self) -> Option<String> {
        if let Some((near, far)) = self.ends().find(|&(near, far)| !self.branches[far.slot()].contains(near)) {
            return Some(format!("{near} has a branch to {far}, and {far} has none to {near}"));
        }
        let (found, needed) = (self.graph.without_cycles(self.edges()).len(), self.graph.roster.len() - 1);
        (found < needed).then(|| format!("the tree has {found} of the {} that it needs", words::count(needed, "edge")))
    }
}

impl Judge for BranchJudge {
    fn observe(&mut self, fact: &Fact, violations: &mut Vec<Violation>) {
        match *fact {
            Fact::Invoked { .. } => self.has_started = true,
            Fact::Output { process, ref output } if *output.kind == BRANCH => {
                violations.extend(self.add(process, &output.value).map(|account| MINIMUM_TREE.violation(account)))
            }
            Fact::Output { process, .. } => {
                self.deciders.insert(process);
                violations.extend(self.gap().map(|gap| TERMINATION.violation(format!("{process} decides, but {gap}"))));
            }
            Fact::Recovered(process) => self.branches[process.slot()].clear(),
            _ => {}
        }
    }

    fn debts(&self) -> Vec<Violation> {
        let undecided = self.deciders.is_empty().then(|| TERMINATION.violation("nobody has decided".into()));
        let debts = self.gap().map(|gap| MINIMUM_TREE.violation(gap)).into_iter().chain(undecided);
        debts.filter(|_| self.has_started).collect()
    }

    fn is_owed(&self) -> bool {
        self.has_started && (self.deciders.is_empty() || self.gap().is_some())
    }
}

impl Results for BranchJudge {
    fn status(&self, process: Pid) -> Status {
        if self.deciders.contains(process) { Status::Decided } else { Status::Up }
    }

    fn fields(&self, process: Pid) -> Vec<(&'static str, Datum)> {
        let branches = self.branches[process.slot()].iter().map(|far| Datum::Process(far.id()));
        vec![("branches", Datum::list(branches)), ("decided", Datum::Flag(self.deciders.contains(process)))]
    }

    fn columns(&self, process: Pid) -> Vec<(&'static str, String)> {
        vec![("branches", self.branches[process.slot()].iter().join(" "))]
    }

    fn summary(&self, _: &Ending) -> Option<(&'static str, String)> {
        let edges = self.edges().into_iter().map(|(a, b)| format!("{a}-{b}")).join(", ");
        Some((
            "branches",
            if edges.is_empty() { "none".into() } else { format!("{edges}, of weight {}", self.weight()) },
        ))
    }

    fn conclusion(&self) -> Option<String> {
        (self.has_started && self.gap().is_none()).then(|| format!("The tree weighs {}.", self.weight()))
    }
}
