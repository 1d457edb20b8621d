//! A tree that grows from one initiator, as each process names its parent.

use itertools::Itertools;

use super::weighted::{Fixed, Graph};
use crate::model::words::Mistake;
use crate::model::*;

pub const PARENT: OutputKind = OutputKind {
    name: "parent",
    form: OutputForm::Process,
    role: OutputRole::Notice,
    begins: None,
    in_log: |named| named.value.as_process().map_or("becomes the root".into(), |id| format!("takes {id} as parent")),
    in_diagram: |named| named.value.as_process().map_or("root".into(), |id| format!("parent {id}")),
    kit_call: "output(\"parent\", sender)",
};

impl<M: Clone> Node<'_, M> {
    pub fn name_parent(&mut self, parent: Pid) {
        self.output(&PARENT, Datum::Process(parent.id()));
    }
}

pub fn one_initiator(group: &PidSet) -> Option<Mistake> {
    let cause = || format!("this tree grows from one initiator, but {group} are listed");
    (group.len() > 1).then(|| Mistake::new(cause(), "list one process, which becomes the root"))
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Parents {
    pub graph: Fixed<Graph>,
    /// The first process to be started.
    pub root: Option<Pid>,
    /// By slot. A program may name anyone.
    named: Vec<Option<Id>>,
    down: Mask,
}

impl Parents {
    pub fn new(roster: &Roster, topology: &Topology) -> Parents {
        Parents {
            graph: Graph::new(roster, topology),
            root: None,
            named: vec![None; roster.len()],
            down: Mask::default(),
        }
    }

    pub fn observe(&mut self, fact: &Fact) {
        match *fact {
            Fact::Invoked { process, .. } => _ = self.root.get_or_insert(process),
            Fact::Output { process, ref output } if *output.kind == PARENT => {
                self.named[process.slot()] = output.value.as_process()
            }
            Fact::Crashed(process) => self.down.insert(process),
            Fact::Recovered(process) => {
                self.down.remove(process);
                self.named[process.slot()] = None;
            }
            _ => {}
        }
    }

    pub fn second_start(&self) -> Option<Mistake> {
        let cause = format!("{} has already started, and this tree grows from one initiator", self.root?);
        Some(Mistake::new(cause, "start only one process; `initiators = []` in `[workload]` leaves the choice to you"))
    }

    /// Nothing is owed before the start, or to a dead root.
    pub fn live_root(&self) -> Option<Pid> {
        self.root.filter(|&root| !self.down.contains(root))
    }

    pub fn live(&self) -> impl Iterator<Item = Pid> + '_ {
        self.graph.roster.by_id().iter().filter(|&process| !self.down.contains(process))
    }

    /// The live processes, the root aside, that name no parent.
    pub fn outsiders(&self) -> impl Iterator<Item = Pid> + '_ {
        self.live().filter(|&process| Some(process) != self.root && self.named[process.slot()].is_none())
    }

    /// `None` unless it names a neighbour.
    pub fn of(&self, process: Pid) -> Option<Pid> {
        let parent = self.graph.roster.find(self.named[process.slot()]?)?;
        self.graph.topology.neighbours(process).contains(parent).then_some(parent)
    }

    /// Why the parent that it names cannot be part of a tree.
    pub fn flaw(&self, process: Pid) -> Option<String> {
        let named = self.named[process.slot()]?;
        let ancestors =
            || std::iter::successors(self.of(process), |&ancestor| self.of(ancestor)).take(self.named.len());
        if Some(process) == self.root {
            Some(format!("{process} is the initiator, but has taken {named} as parent"))
        } else if self.of(process).is_none() {
            Some(format!("{process} has taken {named} as parent, which is not its neighbour"))
        } else {
            let cycle = ancestors().take(ancestors().position(|ancestor| ancestor == process)? + 1);
            Some(format!("the parents form a cycle: {process} → {}", cycle.format(" → ")))
        }
    }

    pub fn field(&self, process: Pid) -> (&'static str, Datum) {
        ("parent", self.named[process.slot()].map(Datum::Process).unwrap_or_default())
    }

    pub fn column(&self, process: Pid) -> (&'static str, String) {
        ("parent", self.named[process.slot()].iter().join(""))
    }

    pub fn in_words(&self) -> String {
        let named = self.live().filter_map(|process| Some((process, self.named[process.slot()]?)));
        let text = named.map(|(process, parent)| format!("{process} → {parent}")).join(", ");
        if text.is_empty() { "none".to_string() } else { text }
    }
}
