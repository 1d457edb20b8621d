//! Termination detection: announce that every process is passive and no job is on its way, and never before.

use std::sync::Arc;

use super::{DETECT, TO, recipient};
use crate::model::words::Mistake;
use crate::model::*;

pub const NO_FALSE_ALARM: Property =
    Property::new("no-false-alarm", "The end is announced only when all are passive and every job has arrived.");
pub const DETECTION: Property = Property::new("detection", "Once the work is over, some process announces it.");

const ACTIVATE: Operation = Operation {
    name: "activate",
    parameters: &[TO],
    begins: Some(Phase::Holding),
    about: "the active P sends its neighbour Q a job",
    offer: "send a neighbour a job",
    handler_doc: "This process is active, and has a job for a neighbour. Send it, and output `wake` where it arrives.",
    in_log: "has a job for {to}",
    in_diagram: "job for {to}",
    in_prose: "sends {to} a job",
    in_past: "sent {to} a job",
};

const FINISH: Operation = Operation {
    name: "finish",
    parameters: &[],
    begins: Some(Phase::Idle),
    about: "P runs out of work, and turns passive",
    offer: "run out of work",
    handler_doc: "This process has run out of work, and is passive. Only the first process is active at first.",
    in_log: "finishes",
    in_diagram: "finishes",
    in_prose: "finishes",
    in_past: "finished",
};

const WAKE: OutputKind = OutputKind {
    name: "wake",
    form: OutputForm::Flag,
    role: OutputRole::Notice,
    begins: Some(Phase::Holding),
    in_log: |_| "takes up the job".into(),
    in_diagram: |_| "works".into(),
    kit_call: "output(\"wake\", value)",
};

pub const SPEC: ProblemSpec = ProblemSpec {
    name: "termination-detection",
    properties: &[NO_FALSE_ALARM, DETECTION],
    operations: &[&ACTIVATE, &FINISH],
    outputs: &[&DETECT, &WAKE],
    tasks: &[Task {
        operation: &ACTIVATE,
        group_key: "activators",
        repetition: Repetition::Counted("jobs"),
        values: |_, _| Vec::new(),
        bound: "{each} may send any neighbour a job, {times}",
    }],
    legend: &["█ active", "■ detects"],
    costing: Some(Costing { unit: "run", light: ONE_JOB_EACH, heavy: ONE_JOB_EACH, reverses_ring: false }),
    measured_actions: Some(|roster, _| {
        roster.iter().skip(1).map(|other| format!("activate {}->{other}", roster.first())).collect()
    }),
    starter: Starter {
        process: "",
        workload: r#"
[workload]
hold = 2  # ticks of work after each job, [least, most], or "manual" to work until `finish`
# jobs = 1  # jobs that each active process sends unprompted
"#,
        steps: r#"[[step]]
say = "p1 sends p2 a job, and finishes."
do = ["activate p1->p2", "finish p1"]

[[step]]
ask = "Does p1 detect the end?"
do = ["settle"]
answer = "processes.p1.detected"
expect = { "properties.no-false-alarm" = "holds" }
"#,
        handlers: &["init", "activate", "finish", "message"],
    },
    pose: |_| Ok(Arc::new(Termination)),
    ..ProblemSpec::EMPTY
};

const ONE_JOB_EACH: &str = "The first process sends one job to each of the others, and the jobs are counted too.";

pub struct Termination;

impl Problem for Termination {
    fn judge(&self, roster: &Roster) -> Box<dyn Judge> {
        let worker =
            |process| Worker { process, is_active: process == roster.first(), awaited: 0, has_detected: false };
        Box::new(Workers(roster.iter().map(worker).collect()))
    }
}

impl BuiltInProblem for Termination {
    type Input = Input;
    const SPEC: &'static ProblemSpec = &SPEC;
}

pub type Event<M> = crate::model::Event<Input, M>;

pub enum Input {
    Activate(Id),
    Finish,
}

impl From<Invocation> for Input {
    fn from(invocation: Invocation) -> Input {
        if *invocation.operation == ACTIVATE { Input::Activate(recipient(&invocation)) } else { Input::Finish }
    }
}

impl<M: Clone> Node<'_, M> {
    /// Hands the application a job that has arrived, which makes it active.
    pub fn wake(&mut self) {
        self.output(&WAKE, Datum::Flag(true));
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Worker {
    process: Pid,
    is_active: bool,
    /// Jobs that were sent to it and have not arrived.
    awaited: u64,
    has_detected: bool,
}

/// By slot.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Workers(Vec<Worker>);

impl Workers {
    fn those(&self, test: impl Fn(&Worker) -> bool) -> PidSet {
        self.0.iter().filter(|worker| test(worker)).map(|worker| worker.process).collect()
    }

    /// Returns an account if it is a false alarm.
    fn announce(&mut self, process: Pid) -> Option<String> {
        self.0[process.slot()].has_detected = true;
        let active = self.0.iter().find(|worker| worker.is_active).map(|worker| worker.process);
        let awaiting = self.0.iter().find(|worker| worker.awaited > 0).map(|worker| worker.process);
        match (active, awaiting) {
            (Some(active), _) => Some(format!("{process} announces the end, but {active} is still active")),
            (_, Some(awaiting)) => {
                Some(format!("{process} announces the end, but a job for {awaiting} has not arrived"))
            }
            _ => None,
        }
    }

    /// Returns an account if the end has been announced.
    fn wake(&mut self, process: Pid) -> Option<String> {
        let worker = &mut self.0[process.slot()];
        (worker.is_active, worker.awaited) = (true, worker.awaited.saturating_sub(1));
        let announcer = self.0.iter().find(|worker| worker.has_detected)?.process;
        Some(format!("{process} takes up a job, though {announcer} has announced the end"))
    }
}

impl Judge for Workers {
    fn observe(&mut self, fact: &Fact, violations: &mut Vec<Violation>) {
        match *fact {
            Fact::Invoked { process, ref invocation, .. } => match invocation.clone().into() {
                Input::Activate(to) => {
                    self.0.iter_mut().filter(|one| one.process.id() == to).for_each(|one| one.awaited += 1)
                }
                Input::Finish => self.0[process.slot()].is_active = false,
            },
            Fact::Output { process, ref output } => {
                let account = if *output.kind == WAKE { self.wake(process) } else { self.announce(process) };
                violations.extend(account.map(|account| NO_FALSE_ALARM.violation(account)));
            }
            Fact::Crashed(process) => self.0[process.slot()].is_active = false,
            _ => {}
        }
    }

    /// A job that has not arrived is no excuse: at rest, it has been lost.
    fn debts(&self) -> Vec<Violation> {
        let account = || "every process is passive, and none has announced the end".to_string();
        Vec::from_iter(self.is_owed().then(|| DETECTION.violation(account())))
    }

    fn is_owed(&self) -> bool {
        self.0.iter().all(|worker| !worker.is_active && !worker.has_detected)
    }

    fn is_ready(&self, process: Pid, _: &Operation) -> bool {
        self.0[process.slot()].is_active
    }

    fn refusal(&self, process: Pid, invocation: &Invocation, _: u64) -> Option<Mistake> {
        let remedy = format!("only an active process can {}, so let a job reach it first", invocation.operation);
        (!self.0[process.slot()].is_active).then(|| Mistake::new(format!("{process} is passive"), remedy))
    }
}

impl Results for Workers {
    fn status(&self, process: Pid) -> Status {
        if self.0[process.slot()].is_active { Status::Holding("active") } else { Status::Idle }
    }

    fn fields(&self, process: Pid) -> Vec<(&'static str, Datum)> {
        vec![("detected", Datum::Flag(self.0[process.slot()].has_detected))]
    }

    fn captions(&self, process: Pid, _: Option<&str>) -> Vec<String> {
        match self.0[process.slot()] {
            Worker { has_detected: true, .. } => vec!["announces the end".into(), "the end".into()],
            Worker { is_active: true, .. } => vec!["active".into()],
            _ => vec!["passive".into()],
        }
    }

    fn summary(&self, _: &Ending) -> Option<(&'static str, String)> {
        Some(("detected", format!("by {}", self.those(|worker| worker.has_detected))))
    }

    fn conclusion(&self) -> Option<String> {
        let announcers = self.those(|worker| worker.has_detected);
        (!announcers.is_empty()).then(|| format!("{announcers} announced the end."))
    }
}
