//! Clock synchronisation: set one physical clock by another, and know how far off it may still be.

use std::sync::Arc;

use itertools::Itertools;
use ordered_float::OrderedFloat;

use crate::model::words::Mistake;
use crate::model::*;
use crate::problems::agreement;

pub const WITHIN_BOUND: Property = Property::new(
    "within-bound",
    "Whoever starts sets its clock, which then differs from its source by no more than the method claims.",
);

const MOST_OFFSET: f64 = 1e12;

const START: Operation = Operation {
    about: "P begins to synchronise",
    offer: "synchronise",
    handler_doc: "This process is to synchronise. Output `adjust`, with `by`, `to` and `within`.",
    in_log: "synchronises",
    ..agreement::START
};

const ADJUST: OutputKind = OutputKind {
    name: "adjust",
    form: OutputForm::Any,
    role: OutputRole::Result,
    begins: None,
    in_log: |adjustment| format!("moves its clock by {}", adjustment.value.field("by").cloned().unwrap_or_default()),
    in_diagram: |adjustment| format!("clock {}", signed(number(&adjustment.value, "by").unwrap_or(0.0))),
    kit_call: "output(\"adjust\", adjustment)",
};

fn number(record: &Datum, field: &str) -> Option<f64> {
    record.field(field)?.as_number()
}

/// To two decimals, as in "2.5".
pub fn rounded(ticks: f64) -> Datum {
    Datum::number((ticks * 100.0).round() / 100.0)
}

/// As in "+2.5".
pub fn signed(ticks: f64) -> String {
    format!("{}{}", if ticks < 0.0 { "-" } else { "+" }, rounded(ticks.abs()))
}

pub const SPEC: ProblemSpec = ProblemSpec {
    name: "clock-synchronisation",
    properties: &[WITHIN_BOUND],
    operations: &[&START],
    outputs: &[&ADJUST],
    tasks: &[Task { operation: &START, ..agreement::start_task(Urgency::Optional) }],
    has_physical_clocks: true,
    legend: &["■ sets its clock"],
    costing: Some(Costing {
        unit: "run",
        light: "One process starts, once.",
        heavy: "All that can start do so, once.",
        reverses_ring: false,
    }),
    starter: Starter {
        process: "# input = 7  # how far its clock is ahead of true time\n",
        workload: "",
        steps: r#"[[step]]
ask = "The clocks are synchronised. How far ahead of true time is p2's?"
do = ["settle"]
answer = "processes.p2.offset"
expect = { "properties.within-bound" = "holds" }
"#,
        handlers: &["init", "start", "message", "timeout"],
    },
    pose: |posing| Ok(Arc::new(Synchronisation::new(posing.setting, posing.setting.roster.by_id().clone())?)),
    ..ProblemSpec::EMPTY
};

#[derive(Clone)]
pub struct Synchronisation {
    /// By slot, how far each clock is ahead of true time at first.
    offsets: Arc<[Datum]>,
    starters: PidSet,
}

impl Synchronisation {
    pub fn new(setting: &Setting, starters: PidSet) -> Result<Synchronisation, BadOption> {
        let offsets = setting.inputs_or(|_| Datum::number(0.0))?;
        let is_wrong =
            |process: &Pid| offsets[process.slot()].as_number().is_none_or(|ticks| ticks.abs() > MOST_OFFSET);
        match setting.roster.iter().find(is_wrong) {
            None => Ok(Synchronisation { offsets: offsets.into(), starters }),
            Some(process) => {
                let remedy = "give the ticks by which its clock is ahead of true time, with at most 12 digits";
                Err(BadOption::Input(process, Mistake::new("this input is no offset", remedy)))
            }
        }
    }
}

impl Problem for Synchronisation {
    fn judge(&self, roster: &Roster) -> Box<dyn Judge> {
        let clock = |process: Pid| (process, OrderedFloat(self.offsets[process.slot()].as_number().unwrap_or(0.0)));
        Box::new(Offsets {
            clocks: roster.iter().map(clock).collect(),
            starters: self.starters.clone(),
            started: PidSet::default(),
            excused: PidSet::default(),
        })
    }

    fn performers(&self, _: &Task, _: &Roster) -> Option<PidSet> {
        Some(self.starters.clone())
    }

    fn input(&self, process: Pid) -> Option<&Datum> {
        Some(&self.offsets[process.slot()])
    }
}

impl BuiltInProblem for Synchronisation {
    type Input = agreement::Input;
    const SPEC: &'static ProblemSpec = &SPEC;
}

impl<M: Clone> Node<'_, M> {
    /// Moves its clock `by` so many ticks, and claims that it is then `within` so many of the clock of `to`.
    pub fn adjust_clock(&mut self, by: f64, to: Pid, within: f64) {
        let fields = [("by", by), ("to", to.id().0.into()), ("within", within)];
        self.output(&ADJUST, Datum::record(fields.map(|(name, number)| (name, Datum::number(number)))));
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Offsets {
    /// By slot.
    clocks: Vec<(Pid, OrderedFloat<f64>)>,
    starters: PidSet,
    started: PidSet,
    /// Those that have set their clocks. After a fault, nobody has to.
    excused: PidSet,
}

impl Offsets {
    fn of(&self, process: Pid) -> f64 {
        self.clocks[process.slot()].1.0
    }

    fn read(&self, adjustment: &Datum) -> Option<(f64, Pid, f64)> {
        let is_named = |(process, _): &&(Pid, _)| number(adjustment, "to") == Some(process.id().0.into());
        Some((number(adjustment, "by")?, self.clocks.iter().find(is_named)?.0, number(adjustment, "within")?))
    }

    /// Returns an account if the claim is false.
    fn adjust(&mut self, process: Pid, adjustment: &Datum) -> Option<String> {
        let Some((by, to, within)) = self.read(adjustment) else {
            return Some(format!(
                "{process} gives `adjust` as {adjustment}, without numbers for `by`, `to` and `within`"
            ));
        };
        self.clocks[process.slot()].1 += by;
        let error = (self.of(process) - self.of(to)).abs();
        let noise = 1e-6 + 1e-14 * self.clocks.iter().map(|(_, offset)| offset.0.abs()).fold(by.abs(), f64::max);
        let (shown, claimed) = (rounded(error), rounded(within));
        (error > within + noise)
            .then(|| format!("{process}'s clock is {shown} from {to}'s, but it claims at most {claimed}"))
    }

    /// Between the fastest clock and the slowest.
    fn spread(&self) -> Datum {
        let ends = self.clocks.iter().map(|(_, offset)| *offset).minmax().into_option();
        rounded(ends.map_or(0.0, |(slowest, fastest)| fastest.0 - slowest.0))
    }
}

impl Judge for Offsets {
    fn observe(&mut self, fact: &Fact, violations: &mut Vec<Violation>) {
        match fact {
            Fact::Invoked { process, .. } => self.started.insert(*process),
            Fact::Output { process, output } => {
                self.excused.insert(*process);
                violations.extend(self.adjust(*process, &output.value).map(|account| WITHIN_BOUND.violation(account)));
            }
            Fact::Crashed(_) | Fact::Omits(_) | Fact::Betrays(_) | Fact::Disturbed => {
                self.excused = self.starters.clone()
            }
            _ => {}
        }
    }

    fn debts(&self) -> Vec<Violation> {
        let unset = self.started.iter().filter(|&process| !self.excused.contains(process));
        unset.map(|process| WITHIN_BOUND.violation(format!("{process} started, and has not set its clock"))).collect()
    }

    fn is_owed(&self) -> bool {
        !self.debts().is_empty()
    }

    fn refusal(&self, process: Pid, _: &Invocation, _: u64) -> Option<Mistake> {
        let remedy = format!("under this method, that is for {}", self.starters);
        (!self.starters.contains(process)).then(|| Mistake::new(format!("{process} cannot start"), remedy))
    }
}

impl Results for Offsets {
    fn fields(&self, process: Pid) -> Vec<(&'static str, Datum)> {
        // Nine decimals hide the noise that a mean leaves.
        vec![("offset", Datum::typed(&format!("{:.9}", self.of(process))))]
    }

    fn columns(&self, process: Pid) -> Vec<(&'static str, String)> {
        vec![("offset", signed(self.of(process)))]
    }

    fn captions(&self, process: Pid, role: Option<&str>) -> Vec<String> {
        let offset = signed(self.of(process));
        vec![format!("{} {offset}", role.unwrap_or("clock")), offset]
    }

    fn figure(&self, scene: &Scene) -> Option<Figure> {
        let bar = |&(process, offset): &(Pid, OrderedFloat<f64>)| {
            (format!("{process} reads {}", rounded(scene.now as f64 + offset.0)), offset.0)
        };
        Some(Figure {
            title: "Ticks ahead of true time".into(),
            body: FigureBody::Bars(self.clocks.iter().map(bar).collect()),
            caption: Some((
                format!("True time is {}. The clocks differ by up to {}.", scene.now, self.spread()),
                Tone::Plain,
            )),
        })
    }

    fn summary(&self, _: &Ending) -> Option<(&'static str, String)> {
        let offsets = self.clocks.iter().map(|(process, offset)| format!("{process} {}", signed(offset.0)));
        Some(("offsets", words::processes(offsets)))
    }

    fn conclusion(&self) -> Option<String> {
        Some(format!("The clocks differ by up to {}.", self.spread()))
    }
}
