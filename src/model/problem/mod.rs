//! What a problem has to say about itself, so that nothing else need know it by name.

mod judge;
mod operation;
mod property;
mod task;

use std::sync::Arc;

use serde_json::Value;

pub use judge::{Ending, Fact, Judge, Results, Status};
pub use operation::{
    Exchange, Invocation, Operation, Outcome, Output, OutputForm, OutputKind, OutputRole, Parameter, ParameterKind,
    Phase,
};
pub use property::{Property, Violation};
pub use task::{Repetition, Task, Urgency};

use super::words::Mistake;
use super::{BadOption, Datum, FromOption, Load, OptionSpec, Options, Pid, PidSet, Roster, Setting, Timing, Topology};

/// A problem as one lesson poses it: with its inputs, and with who plays which part.
pub trait Problem: Send + Sync {
    fn judge(&self, roster: &Roster) -> Box<dyn Judge>;

    /// The judge of a run on this graph. Most need not know it.
    fn judge_on(&self, roster: &Roster, _topology: &Topology) -> Box<dyn Judge> {
        self.judge(roster)
    }

    /// Who does the task unless the lesson says. `None` if neither it nor its operation has a meaning here.
    fn performers(&self, _task: &Task, roster: &Roster) -> Option<PidSet> {
        Some(roster.by_id().clone())
    }

    /// Why a lesson cannot give the task to this group.
    fn group_refusal(&self, _task: &Task, _group: &PidSet) -> Option<Mistake> {
        None
    }

    /// Which of the performers does the task alone when the load is light.
    fn soloist(&self, performers: &PidSet) -> Option<Pid> {
        performers.iter().next_back()
    }

    /// Why an invocation cannot have that parameter here.
    fn refusal(&self, _parameter: &Parameter) -> Option<Mistake> {
        None
    }

    /// What the process proposes, orders or votes, with its default filled in.
    fn input(&self, _process: Pid) -> Option<&Datum> {
        None
    }

    /// Whether an `input` that a lesson gives the process has any effect.
    fn reads_input(&self, process: Pid) -> bool {
        self.input(process).is_some()
    }

    /// What a traitor chooses from.
    fn values(&self) -> &[Datum] {
        &[]
    }

    /// All that a traitor says in a search.
    fn lies(&self) -> Vec<Datum> {
        self.values().to_vec()
    }

    /// All that can be decided, where that does not come from the inputs.
    fn results(&self) -> Option<Vec<Datum>> {
        None
    }

    /// How close the values that the processes hold must come, if they need not be equal.
    fn epsilon(&self) -> Option<f64> {
        None
    }

    fn bound(&self) -> Option<Bound> {
        None
    }
}

/// How far a search follows a count that can grow for ever, such as a term. A run ignores it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bound {
    /// The variable of a process, or the output, that holds the count.
    pub name: &'static str,
    pub most: u64,
}

/// What is the same in every lesson on a problem.
#[derive(Debug)]
pub struct ProblemSpec {
    pub name: &'static str,
    /// How many processes a lesson has, unless it or its algorithm says.
    pub usual_size: usize,
    pub properties: &'static [Property],
    pub operations: &'static [&'static Operation],
    /// Operations that have no action: a process gets one through what another invokes.
    pub notices: &'static [&'static Operation],
    /// The main one first.
    pub outputs: &'static [&'static OutputKind],
    pub tasks: &'static [Task],
    /// Whether its judge also hears of every send, receipt and state, which costs time.
    pub sees_internals: bool,
    /// Whether any invocation or output may change which tasks any process is ready for, which costs time.
    pub has_guarded_tasks: bool,
    /// Whether a handler may read a clock that is ahead of true time by its process's input. No search keeps time.
    pub has_physical_clocks: bool,
    pub section: Option<Section>,
    /// Its own marks in a space-time diagram, each with what it means.
    pub legend: &'static [&'static str],
    /// The output whose events, joined from lane to lane, make a cut in a diagram.
    pub cut: Option<&'static OutputKind>,
    /// `None` if nothing is sent unprompted, so that there is nothing to compare.
    pub costing: Option<Costing>,
    /// The actions whose messages `compare` counts, if the workload would not show the cost.
    pub measured_actions: Option<fn(&Roster, Load) -> Vec<String>>,
    pub starter: Starter,
    /// The properties that a program is held to only if its lesson asks.
    pub unpromised: &'static [Property],
    /// Makes an output of any name, if a program may give such.
    pub free_output: Option<fn(&'static str) -> &'static OutputKind>,
    /// Those of a program's options that the problem reads too.
    pub options: &'static [OptionSpec],
    /// The problem as it is set to a program that is an algorithm in its own right.
    pub pose: fn(&Posing) -> Result<Arc<dyn Problem>, BadOption>,
}

pub struct Posing<'a> {
    pub setting: &'a Setting<'a>,
    pub options: &'a Options,
    pub timing: Timing,
}

impl Posing<'_> {
    /// `None` if it is not given and has no default.
    pub fn option<T: FromOption>(&self, option: &OptionSpec) -> Option<T> {
        T::from_option(self.options.iter().find(|(name, _)| *name == option.name)?.1.clone())
    }
}

/// A part of the report that is made from the run's invocations and outputs.
#[derive(Debug)]
pub struct Section {
    pub name: &'static str,
    pub rows: Rows,
}

#[derive(Clone, Copy, Debug)]
pub enum Rows {
    /// The id of each process that began to hold something. With the words for none, and those before a list of them.
    Grants { none: &'static str, listed: &'static str },
    /// Only for such a section does a run keep its invocations too.
    FromHistory(fn(&[Outcome]) -> Value),
}

/// How `compare` measures it.
#[derive(Debug)]
pub struct Costing {
    /// What messages are counted for.
    pub unit: &'static str,
    /// What happens under each load, as a sentence.
    pub light: &'static str,
    pub heavy: &'static str,
    /// Whether ids fall along the ring under heavy load.
    pub reverses_ring: bool,
}

/// The parts of a first lesson and of a first program.
#[derive(Debug)]
pub struct Starter {
    /// Commented lines for `[process.p1]`.
    pub process: &'static str,
    /// The `[workload]` table, if it needs one.
    pub workload: &'static str,
    pub steps: &'static str,
    /// The events that a program handles, by their names in the protocol.
    pub handlers: &'static [&'static str],
}

impl ProblemSpec {
    /// What the others leave out.
    pub const EMPTY: ProblemSpec = ProblemSpec {
        name: "",
        usual_size: 3,
        properties: &[],
        operations: &[],
        notices: &[],
        outputs: &[],
        tasks: &[],
        sees_internals: false,
        has_guarded_tasks: false,
        has_physical_clocks: false,
        section: None,
        legend: &[],
        cut: None,
        costing: None,
        measured_actions: None,
        starter: Starter { process: "", workload: "", steps: "", handlers: &["init", "message"] },
        unpromised: &[],
        free_output: None,
        options: &[],
        pose: |_| Err(BadOption::Named("", Mistake::new("no program can be set this problem", "use \"custom\""))),
    };

    /// Rounds go on until all have decided or, where nothing is decided, until one is silent.
    pub fn has_decisions(&self) -> bool {
        self.outputs.iter().any(|output| output.role == OutputRole::Decision)
    }

    pub fn keeps_invocations(&self) -> bool {
        matches!(self.section, Some(Section { rows: Rows::FromHistory(_), .. }))
    }

    /// The operation by which a process gives up what it holds.
    pub fn closing(&self) -> Option<&'static Operation> {
        self.operations.iter().copied().find(|operation| operation.is_closing())
    }
}

/// Names tell these apart.
macro_rules! identified_by_name {
    ($($kind:ty),*) => {$(
        impl PartialEq for $kind {
            fn eq(&self, other: &Self) -> bool {
                self.name == other.name
            }
        }

        impl Eq for $kind {}

        impl std::hash::Hash for $kind {
            fn hash<H: std::hash::Hasher>(&self, hasher: &mut H) {
                self.name.hash(hasher);
            }
        }

        impl std::fmt::Display for $kind {
            fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
                f.pad(self.name)
            }
        }
    )*};
}

identified_by_name!(ProblemSpec, Operation, OutputKind);
