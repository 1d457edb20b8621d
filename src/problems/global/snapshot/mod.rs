//! A snapshot: while money moves between processes, record a state that the whole system could have been in.

mod figure;
mod judge;
mod ledger;

use std::sync::Arc;

use super::{TO, recipient, starts};
use crate::model::words::Mistake;
use crate::model::*;
use crate::problems::agreement;

pub const CONSISTENT_CUT: Property = Property::new(
    "consistent-cut",
    "A transfer is counted, in its recipient's balance or on its channel, just if its sender paid it before recording.",
);
pub const TERMINATION: Property =
    Property::new("termination", "Once it is started, every live process records its balance and all its channels.");

const USUAL_BALANCE: f64 = 100.0;
const MOST_BALANCE: f64 = 1e12;

const AMOUNT: Parameter = Parameter { name: "amount", kind: ParameterKind::Amount };

const TRANSFER: Operation = Operation {
    name: "transfer",
    parameters: &[TO, AMOUNT],
    begins: None,
    about: "P pays its neighbour Q that much",
    offer: "pay a neighbour",
    handler_doc: "This process pays a neighbour. Take the amount off its balance, and send it.",
    in_log: "pays {to} {amount}",
    in_diagram: "pays {amount}",
    in_prose: "pays {to} {amount}",
    in_past: "paid {to} {amount}",
};

const START: Operation = Operation {
    about: "P starts the snapshot",
    offer: "start the snapshot",
    handler_doc: "This process is to start the snapshot, unless it has already recorded.",
    in_log: "starts the snapshot",
    ..agreement::START
};

const RECORD: OutputKind = OutputKind {
    name: "record",
    form: OutputForm::Value,
    role: OutputRole::Result,
    begins: None,
    in_log: |balance| format!("records {}", balance.value),
    in_diagram: Output::in_log,
    kit_call: "output(\"record\", balance)",
};

const CREDIT: OutputKind = OutputKind {
    name: "credit",
    form: OutputForm::Any,
    role: OutputRole::Notice,
    begins: None,
    in_log: |credit| format!("gains {}", amount_of(credit)),
    in_diagram: |credit| format!("+{}", amount_of(credit)),
    kit_call: "output(\"credit\", transfer)",
};

const IN_TRANSIT: OutputKind = OutputKind {
    name: "in-transit",
    in_log: |listed| format!("records {} as in transit", amount_of(listed)),
    in_diagram: |listed| format!("{} in transit", amount_of(listed)),
    kit_call: "output(\"in-transit\", transfer)",
    ..CREDIT
};

const COMPLETE: OutputKind = OutputKind {
    name: "complete",
    form: OutputForm::Flag,
    role: OutputRole::Notice,
    begins: None,
    in_log: |_| "has recorded every channel".into(),
    in_diagram: |_| "complete".into(),
    kit_call: "output(\"complete\", value)",
};

fn amount_of(transfer: &Output) -> Datum {
    transfer.value.field(AMOUNT.name).cloned().unwrap_or_default()
}

pub const SPEC: ProblemSpec = ProblemSpec {
    name: "snapshot",
    properties: &[CONSISTENT_CUT, TERMINATION],
    operations: &[&TRANSFER, &START],
    outputs: &[&RECORD, &CREDIT, &IN_TRANSIT, &COMPLETE],
    tasks: &[
        Task {
            operation: &TRANSFER,
            group_key: "payers",
            repetition: Repetition::Counted("transfers"),
            values: |_, _| vec![Datum::number(1.0)],
            bound: "{each} may pay 1 to any neighbour, {times}",
        },
        Task { operation: &START, ..agreement::start_task(Urgency::Owed) },
    ],
    has_guarded_tasks: true,
    legend: &["■ records"],
    cut: Some(&RECORD),
    costing: Some(Costing {
        unit: "snapshot",
        light: "The first process starts it, and no money moves.",
        heavy: "All start it at once, and no money moves.",
        reverses_ring: false,
    }),
    measured_actions: Some(|roster, load| starts(roster, load).collect()),
    starter: Starter {
        process: "# input = 100  # its balance\n",
        workload: r#"
[workload]
# transfers = 1     # payments of 1 that each makes unprompted
# initiators = [1]  # who starts the snapshot unprompted
"#,
        steps: r#"[[step]]
say = "p2 pays p1 10, just as p1 starts the snapshot."
do = ["transfer p2->p1 10", "start p1"]

[[step]]
ask = "What balance does p2 record?"
do = ["settle"]
answer = "processes.p2.snapshot.balance"
expect = { "properties.consistent-cut" = "holds" }
"#,
        handlers: &["init", "transfer", "start", "message"],
    },
    pose: |posing| Ok(Arc::new(Snapshot::new(posing.setting)?)),
    ..ProblemSpec::EMPTY
};

#[derive(Clone)]
pub struct Snapshot {
    /// By slot.
    balances: Arc<[Datum]>,
}

impl Snapshot {
    pub fn new(setting: &Setting) -> Result<Snapshot, BadOption> {
        let balances = setting.inputs_or(|_| Datum::number(USUAL_BALANCE))?;
        let is_wrong = |process: &Pid| money(&balances[process.slot()]).is_none_or(|sum| sum as f64 > MOST_BALANCE);
        match setting.roster.iter().find(is_wrong) {
            None => Ok(Snapshot { balances: balances.into() }),
            Some(process) => {
                let remedy = format!("give a whole number from 0 to {MOST_BALANCE}");
                Err(BadOption::Input(process, Mistake::new("this input is no balance", remedy)))
            }
        }
    }

    /// What the process has at first.
    pub fn balance(&self, process: Pid) -> u64 {
        money(&self.balances[process.slot()]).unwrap_or(0)
    }
}

/// `None` unless it is a whole number from 0.
fn money(datum: &Datum) -> Option<u64> {
    datum.as_number().filter(|sum| *sum >= 0.0 && sum.fract() == 0.0).map(|sum| sum as u64)
}

impl Problem for Snapshot {
    fn judge(&self, roster: &Roster) -> Box<dyn Judge> {
        self.judge_on(roster, &Topology::regular(Shape::Complete, roster, roster.first()))
    }

    fn judge_on(&self, roster: &Roster, topology: &Topology) -> Box<dyn Judge> {
        let account = |process| ledger::Account::new(process, self.balance(process), topology.neighbours(process));
        Box::new(ledger::Ledger::new(roster.iter().map(account).collect()))
    }

    fn performers(&self, task: &Task, roster: &Roster) -> Option<PidSet> {
        Some(if task.is_once() { PidSet::from_iter([roster.first()]) } else { roster.by_id().clone() })
    }

    fn input(&self, process: Pid) -> Option<&Datum> {
        Some(&self.balances[process.slot()])
    }
}

impl BuiltInProblem for Snapshot {
    type Input = Input;
    const SPEC: &'static ProblemSpec = &SPEC;
}

pub type Event<M> = crate::model::Event<Input, M>;

pub enum Input {
    Transfer { to: Id, amount: u64 },
    Start,
}

impl From<Invocation> for Input {
    fn from(invocation: Invocation) -> Input {
        match *invocation.operation == TRANSFER {
            true => Input::Transfer { to: recipient(&invocation), amount: asked(&invocation) },
            false => Input::Start,
        }
    }
}

fn asked(transfer: &Invocation) -> u64 {
    money(&transfer.value(&AMOUNT)).unwrap_or(0)
}

impl<M: Clone> Node<'_, M> {
    /// Hands the application a transfer that has arrived.
    pub fn credit(&mut self, from: Pid, amount: u64) {
        self.output(&CREDIT, transfer(from, amount));
    }

    pub fn record_balance(&mut self, balance: u64) {
        self.output(&RECORD, Datum::number(balance as f64));
    }

    /// Adds a transfer to the recorded state of its channel.
    pub fn record_in_transit(&mut self, from: Pid, amount: u64) {
        self.output(&IN_TRANSIT, transfer(from, amount));
    }

    /// Says that no channel into this process has any more to record.
    pub fn complete_snapshot(&mut self) {
        self.output(&COMPLETE, Datum::Flag(true));
    }
}

fn transfer(from: Pid, amount: u64) -> Datum {
    Datum::record([("from", Datum::number(from.id().0.into())), (AMOUNT.name, Datum::number(amount as f64))])
}
