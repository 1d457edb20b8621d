//! Deadlock detection, where a blocked process waits for all that it has asked: find a cycle of waits, and never invent one.

use std::sync::Arc;

use super::{DETECT, TO, recipient, starts};
use crate::model::words::Mistake;
use crate::model::*;
use crate::problems::agreement;

pub const NO_FALSE_ALARM: Property =
    Property::new("no-false-alarm", "A process announces a deadlock only if its waits lead into a cycle.");
pub const DETECTION: Property = Property::new("detection", "A process that starts while it is on a cycle learns it.");

const BLOCK: Operation = Operation {
    name: "block",
    parameters: &[Parameter { name: "awaited", kind: ParameterKind::Neighbours }],
    begins: None,
    about: "P waits until each of these neighbours has replied",
    offer: "wait for some neighbours",
    handler_doc: "This process has asked each of these for something, and waits for them all.",
    in_log: "waits for {awaited}",
    in_diagram: "waits for {awaited}",
    in_prose: "waits for {awaited}",
    in_past: "began to wait for {awaited}",
};

const UNBLOCK: Operation = Operation {
    name: "unblock",
    parameters: &[],
    begins: None,
    about: "all that P waits for reply to it, and it goes on",
    offer: "get its replies, and go on",
    handler_doc: "All that this process waited for have replied.",
    in_log: "goes on",
    in_diagram: "goes on",
    in_prose: "goes on",
    in_past: "stopped waiting",
};

/// A process knows when it has replied, and without that no detector can tell a wait that is over.
const REPLY: Operation = Operation {
    name: "reply",
    parameters: &[TO],
    begins: None,
    about: "",
    offer: "",
    handler_doc: "This process has replied to one that waited for it.",
    in_log: "replies to {to}",
    in_diagram: "replies to {to}",
    in_prose: "replies to {to}",
    in_past: "replied to {to}",
};

const START: Operation = Operation {
    about: "P sets out to learn whether it is deadlocked",
    offer: "look for a deadlock",
    handler_doc: "This process is to learn whether it is deadlocked.",
    in_log: "looks for a deadlock",
    ..agreement::START
};

const fn once(operation: &'static Operation, group_key: &'static str, bound: &'static str) -> Task {
    Task { operation, group_key, repetition: Repetition::Once(Urgency::Optional), values: |_, _| Vec::new(), bound }
}

pub const SPEC: ProblemSpec = ProblemSpec {
    name: "deadlock-detection",
    properties: &[NO_FALSE_ALARM, DETECTION],
    operations: &[&BLOCK, &UNBLOCK, &START],
    notices: &[&REPLY],
    outputs: &[&DETECT],
    tasks: &[
        Task {
            repetition: Repetition::Counted("blocks"),
            ..once(&BLOCK, "blockers", "{each} may wait for one neighbour or two, {times}")
        },
        once(&START, "initiators", "{each} may look for a deadlock"),
        once(&UNBLOCK, "unblockers", "{each} may stop waiting"),
    ],
    has_guarded_tasks: true,
    legend: &["■ detects"],
    costing: Some(Costing {
        unit: "run",
        light: "Each waits for the next in one cycle, and the first process looks for it.",
        heavy: "Each waits for the next in one cycle, and all look for it.",
        reverses_ring: false,
    }),
    measured_actions: Some(|roster, load| {
        let waiters = roster.iter().filter(|_| roster.len() > 1);
        waiters
            .map(|process| format!("block {process} {}", roster.after(process)))
            .chain(starts(roster, load))
            .collect()
    }),
    starter: Starter {
        process: "",
        workload: r#"
[workload]
# blocks = 1        # how often each waits unprompted
# initiators = [1]  # who looks for a deadlock, once it waits
# unblockers = [2]  # who stops waiting, if it can
"#,
        steps: r#"[[step]]
say = "p1 and p2 wait for each other."
do = ["block p1 p2", "block p2 p1"]

[[step]]
ask = "p1 looks for a deadlock. Does it find one?"
do = ["start p1", "settle"]
answer = "processes.p1.detected"
expect = { "properties.detection" = "holds" }
"#,
        handlers: &["init", "block", "unblock", "reply", "start", "message"],
    },
    pose: |_| Ok(Arc::new(Deadlock)),
    ..ProblemSpec::EMPTY
};

pub struct Deadlock;

impl Problem for Deadlock {
    fn judge(&self, roster: &Roster) -> Box<dyn Judge> {
        let waiter = |process| Waiter { process, awaited: PidSet::default(), is_up: true, knowledge: Knowledge::None };
        Box::new(Waits(roster.iter().map(waiter).collect()))
    }

    fn performers(&self, task: &Task, roster: &Roster) -> Option<PidSet> {
        Some(if *task.operation == UNBLOCK { PidSet::default() } else { roster.by_id().clone() })
    }
}

impl BuiltInProblem for Deadlock {
    type Input = Input;
    const SPEC: &'static ProblemSpec = &SPEC;
}

pub type Event<M> = crate::model::Event<Input, M>;

pub enum Input {
    Block(Vec<Id>),
    Unblock,
    Reply(Id),
    Start,
}

impl From<Invocation> for Input {
    fn from(invocation: Invocation) -> Input {
        match invocation.operation {
            operation if *operation == BLOCK => Input::Block(invocation.processes().collect()),
            operation if *operation == UNBLOCK => Input::Unblock,
            operation if *operation == REPLY => Input::Reply(recipient(&invocation)),
            _ => Input::Start,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Waiter {
    process: Pid,
    /// It outlasts a crash.
    awaited: PidSet,
    is_up: bool,
    knowledge: Knowledge,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Knowledge {
    None,
    /// It has started while it was on a cycle.
    Owed,
    Announced,
}

/// The graph of who waits for whom, by slot.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Waits(Vec<Waiter>);

impl Waits {
    fn those(&self, test: impl Fn(&Waiter) -> bool) -> PidSet {
        self.0.iter().filter(|waiter| test(waiter)).map(|waiter| waiter.process).collect()
    }

    fn awaited(&self, process: Pid) -> &PidSet {
        &self.0[process.slot()].awaited
    }

    /// All that it waits for, at first hand or through others.
    fn reached(&self, process: Pid) -> PidSet {
        let (mut reached, mut frontier) = (PidSet::default(), Vec::from_iter(self.awaited(process).iter()));
        while let Some(next) = frontier.pop() {
            if !reached.contains(next) {
                reached.insert(next);
                frontier.extend(self.awaited(next).iter());
            }
        }
        reached
    }

    fn is_on_cycle(&self, process: Pid) -> bool {
        self.reached(process).contains(process)
    }

    /// One that it waits for and that cannot reply.
    fn obstacle(&self, process: Pid) -> Option<&Waiter> {
        let mut awaited = self.awaited(process).iter().map(|other| &self.0[other.slot()]);
        awaited.find(|other| !other.is_up || !other.awaited.is_empty())
    }

    fn invoke(&mut self, process: Pid, input: Input) {
        let slot = process.slot();
        match input {
            Input::Block(ids) => self.0[slot].awaited = self.those(|other| ids.contains(&other.process.id())),
            Input::Unblock => self.0[slot].awaited.clear(),
            Input::Start if self.0[slot].knowledge == Knowledge::None && self.is_on_cycle(process) => {
                self.0[slot].knowledge = Knowledge::Owed
            }
            Input::Start | Input::Reply(_) => {}
        }
    }

    fn unaware(&self) -> PidSet {
        self.those(|waiter| waiter.is_up && waiter.knowledge == Knowledge::Owed)
    }
}

impl Judge for Waits {
    fn observe(&mut self, fact: &Fact, violations: &mut Vec<Violation>) {
        match *fact {
            Fact::Invoked { process, ref invocation, .. } => self.invoke(process, invocation.clone().into()),
            Fact::Output { process, .. } => {
                self.0[process.slot()].knowledge = Knowledge::Announced;
                if !self.reached(process).iter().any(|other| self.is_on_cycle(other)) {
                    let account = format!("{process} announces a deadlock, but no cycle of waits holds it up");
                    violations.push(NO_FALSE_ALARM.violation(account));
                }
            }
            Fact::Crashed(process) => self.0[process.slot()].is_up = false,
            Fact::Recovered(process) => self.0[process.slot()].is_up = true,
            _ => {}
        }
    }

    fn debts(&self) -> Vec<Violation> {
        let account = |process| format!("{process} started while it was on a cycle, and has not learnt it");
        Vec::from_iter(self.unaware().iter().next().map(|process| DETECTION.violation(account(process))))
    }

    fn is_owed(&self) -> bool {
        !self.unaware().is_empty()
    }

    fn is_ready(&self, process: Pid, operation: &Operation) -> bool {
        match self.awaited(process).is_empty() {
            true => *operation == BLOCK,
            false => *operation == START || *operation == UNBLOCK && self.obstacle(process).is_none(),
        }
    }

    fn notices(&self, process: Pid, invocation: &Invocation) -> Vec<(Pid, Invocation)> {
        let repliers = self.awaited(process).iter().filter(|_| *invocation.operation == UNBLOCK);
        repliers.map(|other| (other, Invocation::new(&REPLY, vec![Datum::Process(process.id())]))).collect()
    }

    fn refusal(&self, process: Pid, invocation: &Invocation, _: u64) -> Option<Mistake> {
        let awaited = self.awaited(process);
        let (cause, remedy) = match (invocation.operation, self.obstacle(process)) {
            (operation, _) if *operation == START || self.is_ready(process, operation) => return None,
            (operation, _) if *operation == BLOCK => (
                format!("{process} already waits for {awaited}"),
                format!("`unblock {process}` first, or name them all at once"),
            ),
            (_, None) => (format!("{process} is not blocked"), format!("`block {process} Q` first")),
            (_, Some(Waiter { process: other, is_up: false, .. })) => {
                (format!("{process} waits for {other}, which is down"), format!("`recover {other}` first"))
            }
            (_, Some(Waiter { process: other, .. })) => (
                format!("{process} waits for {other}, which is itself blocked"),
                format!("a blocked process does not reply, so `unblock {other}` first, if it can be"),
            ),
        };
        Some(Mistake::new(cause, remedy))
    }
}

impl Results for Waits {
    fn status(&self, process: Pid) -> Status {
        if self.awaited(process).is_empty() { Status::Idle } else { Status::Waiting("blocked") }
    }

    fn fields(&self, process: Pid) -> Vec<(&'static str, Datum)> {
        vec![("detected", Datum::Flag(self.0[process.slot()].knowledge == Knowledge::Announced))]
    }

    fn captions(&self, process: Pid, _: Option<&str>) -> Vec<String> {
        match &self.0[process.slot()] {
            Waiter { knowledge: Knowledge::Announced, .. } => vec!["announces a deadlock".into(), "deadlock!".into()],
            Waiter { awaited, .. } if awaited.is_empty() => vec!["running".into()],
            Waiter { awaited, .. } => vec![format!("waits for {awaited}"), "blocked".into()],
        }
    }

    fn summary(&self, _: &Ending) -> Option<(&'static str, String)> {
        Some(("detected", format!("by {}", self.those(|waiter| waiter.knowledge == Knowledge::Announced))))
    }

    fn conclusion(&self) -> Option<String> {
        let announcers = self.those(|waiter| waiter.knowledge == Knowledge::Announced);
        (!announcers.is_empty()).then(|| format!("{announcers} announced a deadlock."))
    }
}
