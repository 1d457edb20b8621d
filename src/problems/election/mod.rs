//! Election: every live process comes to name the same leader, the best among them.

mod judge;

use std::sync::Arc;

use crate::model::*;

pub const ONE_LEADER: Property = Property::new("one-leader", "Never two live processes that name themselves leader.");
pub const BEST_LEADER: Property =
    Property::new("best-leader", "In the end every live process names the best live one.");

const ELECT: Operation = Operation {
    name: "elect",
    parameters: &[],
    begins: None,
    about: "P calls an election",
    offer: "call an election",
    handler_doc: "This process is to call an election.",
    in_log: "calls an election",
    in_diagram: "calls",
    in_prose: "calls an election",
    in_past: "called an election",
};

pub const LEADER: OutputKind = OutputKind {
    name: "leader",
    form: OutputForm::Process,
    role: OutputRole::Notice,
    begins: None,
    in_log: |named| named.value.as_process().map_or("names no leader".into(), |leader| format!("names {leader}")),
    in_diagram: |named| named.value.as_process().map_or("no leader".into(), |leader| format!("leader {leader}")),
    kit_call: "name_leader(3)",
};

pub const SPEC: ProblemSpec = ProblemSpec {
    name: "election",
    properties: &[ONE_LEADER, BEST_LEADER],
    operations: &[&ELECT],
    outputs: &[&LEADER],
    tasks: &[Task {
        operation: &ELECT,
        group_key: "initiators",
        repetition: Repetition::Once(Urgency::Optional),
        values: |_, _| Vec::new(),
        bound: "{each} may call an election",
    }],
    costing: Some(Costing {
        unit: "election",
        light: "The worst process calls, and ids rise along the ring.",
        heavy: "Everyone calls at once, and ids fall along the ring.",
        reverses_ring: true,
    }),
    starter: Starter {
        process: "",
        workload: r#"
[workload]
# initiators = [1]  # who calls an election unprompted
"#,
        steps: r#"[[step]]
say = "p1 calls an election."
do = ["elect p1"]

[[step]]
ask = "Who wins?"
do = ["settle"]
answer = "processes.p1.leader"
expect = { "properties.best-leader" = "holds" }
"#,
        handlers: &["elect", "message", "timeout", "recover"],
    },
    options: &[WINNER],
    pose,
    ..ProblemSpec::EMPTY
};

const WINNER: OptionSpec = OptionSpec {
    name: "winner",
    kind: OptionKind::Choice(&["highest", "lowest"]),
    about: "which end of the inputs, or else of the ids, is best",
};

fn pose(posing: &Posing) -> Result<Arc<dyn Problem>, BadOption> {
    let merits = posing.setting.inputs_or(|process| Datum::number(process.id().0.into()))?;
    let mut ranking: Vec<Pid> = posing.setting.roster.iter().collect();
    ranking.sort_by_key(|process| (&merits[process.slot()], process.id()));
    if posing.option::<&str>(&WINNER) == Some("highest") {
        ranking.reverse();
    }
    Ok(Arc::new(Election { ranking, is_by_merit: true }))
}

pub struct Election {
    /// Every process, the best first.
    pub ranking: Vec<Pid>,
    /// Whether the ranking comes from the processes' inputs, where they have any.
    pub is_by_merit: bool,
}

impl BuiltInProblem for Election {
    type Input = Input;
    const SPEC: &'static ProblemSpec = &SPEC;
}

impl Problem for Election {
    fn judge(&self, _: &Roster) -> Box<dyn Judge> {
        Box::new(judge::ElectionJudge::new(&self.ranking))
    }

    fn soloist(&self, _: &PidSet) -> Option<Pid> {
        self.ranking.last().copied()
    }

    fn reads_input(&self, _: Pid) -> bool {
        self.is_by_merit
    }
}

pub type Event<M> = crate::model::Event<Input, M>;

pub enum Input {
    Elect,
}

impl From<Invocation> for Input {
    fn from(_: Invocation) -> Input {
        Input::Elect
    }
}

impl<M: Clone> Node<'_, M> {
    pub fn name_leader(&mut self, leader: Option<Id>) {
        self.output(&LEADER, leader.map(Datum::Process).unwrap_or_default());
    }
}
