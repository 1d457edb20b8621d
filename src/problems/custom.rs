//! A teacher's own problem: anything may be invoked or given out, and only the lesson's own properties judge it.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};

use itertools::Itertools;

use super::agreement::{self, LIES, START};
use super::grouped_by_result;
use crate::model::*;

const INVOKE: Operation = Operation {
    name: "invoke",
    parameters: &[
        Parameter { name: "name", kind: ParameterKind::Word },
        Parameter { name: "value", kind: ParameterKind::Json },
    ],
    begins: None,
    about: "P is asked to do something of the program's own",
    offer: "ask it to do something of the program's own",
    handler_doc: "The action `invoke` has named something to do.",
    in_log: "invokes {name}[ {value}]",
    in_diagram: "{name}[ {value}]",
    in_prose: "invokes {name}[ {value}]",
    in_past: "invoked {name}[ {value}]",
};

pub const SPEC: ProblemSpec = ProblemSpec {
    name: "custom",
    operations: &[&START, &INVOKE],
    tasks: &[agreement::start_task(Urgency::Owed)],
    legend: &["■ outputs"],
    costing: Some(Costing {
        unit: "run",
        light: "The first initiator starts alone.",
        heavy: "All the initiators start at once.",
        reverses_ring: false,
    }),
    starter: Starter {
        process: "# input = 7\n",
        workload: r#"
[workload]
initiators = [1]  # who gets `start` unprompted

[property.all-hear]
means = "In the end every process has heard the news."
finally = "processes.all(p, has(p.outputs.heard))"
"#,
        steps: r#"[[step]]
say = "p1 starts."
do = ["settle"]
expect = { "processes.p2.outputs.heard" = true }
"#,
        handlers: &["init", "start", "invoke", "message", "timeout", "recover"],
    },
    free_output: Some(output),
    options: &[LIES],
    pose: |posing| Ok(Arc::new(Custom { lies: posing.option(&LIES).unwrap_or_default() })),
    ..ProblemSpec::EMPTY
};

/// The one lasting kind of each name.
fn output(name: &'static str) -> &'static OutputKind {
    static KINDS: Mutex<BTreeMap<&str, &OutputKind>> = Mutex::new(BTreeMap::new());
    let kind = OutputKind {
        name,
        form: OutputForm::Any,
        role: OutputRole::Result,
        begins: None,
        in_log: |output| format!("outputs {}", output.in_diagram()),
        in_diagram: |output| named(output.kind.name, &output.value),
        kit_call: "",
    };
    KINDS.lock().unwrap_or_else(PoisonError::into_inner).entry(name).or_insert_with(|| Box::leak(Box::new(kind)))
}

fn named(name: &str, value: &Datum) -> String {
    const MOST_CHARS: usize = 60;
    match value {
        Datum::Flag(true) => name.to_string(),
        _ => format!("{name} {}", words::shorten(&value.to_string(), MOST_CHARS)),
    }
}

struct Custom {
    lies: Vec<Datum>,
}

impl Problem for Custom {
    fn judge(&self, roster: &Roster) -> Box<dyn Judge> {
        Box::new(LastOutputs(vec![BTreeMap::new(); roster.len()]))
    }

    fn performers(&self, _: &Task, _: &Roster) -> Option<PidSet> {
        Some(PidSet::default())
    }

    fn soloist(&self, initiators: &PidSet) -> Option<Pid> {
        initiators.iter().next()
    }

    fn values(&self) -> &[Datum] {
        &self.lies
    }
}

/// By slot, the last output of each name.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct LastOutputs(Vec<BTreeMap<&'static str, Datum>>);

impl LastOutputs {
    fn in_words(&self, process: Pid) -> String {
        self.0[process.slot()].iter().map(|(name, value)| named(name, value)).join(", ")
    }
}

impl Judge for LastOutputs {
    fn observe(&mut self, fact: &Fact, _: &mut Vec<Violation>) {
        if let Fact::Output { process, output } = fact {
            self.0[process.slot()].insert(output.kind.name, output.value.clone());
        }
    }

    fn debts(&self) -> Vec<Violation> {
        Vec::new()
    }

    fn is_owed(&self) -> bool {
        false
    }
}

impl Results for LastOutputs {
    fn fields(&self, process: Pid) -> Vec<(&'static str, Datum)> {
        vec![("outputs", Datum::record(self.0[process.slot()].clone()))]
    }

    fn columns(&self, process: Pid) -> Vec<(&'static str, String)> {
        vec![("outputs", self.in_words(process))]
    }

    fn captions(&self, process: Pid, _: Option<&str>) -> Vec<String> {
        Vec::from_iter(Some(self.in_words(process)).filter(|outputs| !outputs.is_empty()))
    }

    fn summary(&self, ending: &Ending) -> Option<(&'static str, String)> {
        let givers = ending.live.iter().filter(|process| !self.0[process.slot()].is_empty());
        let clause = |outputs, processes| format!("{outputs} from {processes}");
        Some(("outputs", grouped_by_result(givers, |process| self.in_words(process), clause)))
    }
}
