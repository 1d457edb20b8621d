//! Failure detection, as Chandra and Toueg put it: come to suspect the dead, and spare the living.

use std::sync::Arc;

use itertools::Itertools;

use crate::model::*;
use crate::problems::grouped_by_result;

pub const COMPLETENESS: Property =
    Property::new("completeness", "In the end every live process suspects every dead one.");
pub const ACCURACY: Property = Property::new("accuracy", "No process ever begins to suspect one that is alive.");
pub const EVENTUAL_ACCURACY: Property =
    Property::new("eventual-accuracy", "From some moment on, nobody alive is suspected.");

const SUSPECT: OutputKind = OutputKind {
    name: "suspect",
    form: OutputForm::Process,
    role: OutputRole::Result,
    begins: None,
    in_log: |whom| format!("suspects {}", whom.value),
    in_diagram: Output::in_log,
    kit_call: "output(\"suspect\", 3)",
};

const TRUST: OutputKind = OutputKind {
    name: "trust",
    in_log: |whom| format!("trusts {}", whom.value),
    kit_call: "output(\"trust\", 3)",
    ..SUSPECT
};

pub const SPEC: ProblemSpec = ProblemSpec {
    name: "failure-detection",
    properties: &[COMPLETENESS, ACCURACY, EVENTUAL_ACCURACY],
    outputs: &[&SUSPECT, &TRUST],
    legend: &["■ suspects or trusts"],
    costing: Some(Costing { unit: "period", light: ONE_PERIOD, heavy: ONE_PERIOD, reverses_ring: false }),
    starter: Starter {
        process: "",
        workload: "",
        steps: r#"[[step]]
say = "p3 crashes, and nobody is told."
do = ["wait 7", "crash p3"]

[[step]]
ask = "Whom does p1 come to suspect?"
do = ["settle"]
answer = "processes.p1.suspects"
expect = { "properties.completeness" = "holds" }
"#,
        handlers: &["init", "message", "timeout", "recover"],
    },
    pose: |_| Ok(Arc::new(FailureDetection)),
    ..ProblemSpec::EMPTY
};

const ONE_PERIOD: &str = "What all the processes send as they start.";

pub struct FailureDetection;

impl Problem for FailureDetection {
    fn judge(&self, roster: &Roster) -> Box<dyn Judge> {
        let observer = |process| Observer { process, is_up: true, suspects: PidSet::default() };
        Box::new(Observers(roster.iter().map(observer).collect()))
    }
}

impl BuiltInProblem for FailureDetection {
    type Input = Invocation;
    const SPEC: &'static ProblemSpec = &SPEC;
}

pub type Event<M> = crate::model::Event<Invocation, M>;

impl<M: Clone> Node<'_, M> {
    pub fn suspect(&mut self, other: Pid) {
        self.output(&SUSPECT, Datum::Process(other.id()));
    }

    /// Takes a suspicion back.
    pub fn trust(&mut self, other: Pid) {
        self.output(&TRUST, Datum::Process(other.id()));
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Observer {
    process: Pid,
    is_up: bool,
    suspects: PidSet,
}

/// By slot.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Observers(Vec<Observer>);

impl Observers {
    /// Returns an account if it is a false suspicion.
    fn hear(&mut self, process: Pid, output: &Output) -> Option<String> {
        let named = self.0.iter().find(|other| Some(other.process.id()) == output.value.as_process())?;
        let (other, is_alive, suspects) = (named.process, named.is_up, &mut self.0[process.slot()].suspects);
        if *output.kind == TRUST {
            suspects.remove(other);
            return None;
        }
        suspects.insert(other);
        is_alive.then(|| format!("{process} suspects {other}, which is alive"))
    }

    fn live(&self) -> impl Iterator<Item = &Observer> {
        self.0.iter().filter(|observer| observer.is_up)
    }

    /// A live process, and a dead one that it does not suspect.
    fn unnoticed(&self) -> Option<(Pid, Pid)> {
        let mut dead = self.0.iter().filter(|observer| !observer.is_up).map(|observer| observer.process);
        dead.find_map(|dead| Some((self.live().find(|observer| !observer.suspects.contains(dead))?.process, dead)))
    }

    /// A live process, and a live one that it suspects.
    fn mistaken(&self) -> Option<(Pid, Pid)> {
        let is_alive = |other: &Pid| self.0[other.slot()].is_up;
        self.live().find_map(|observer| Some((observer.process, observer.suspects.iter().find(is_alive)?)))
    }
}

impl Judge for Observers {
    fn observe(&mut self, fact: &Fact, violations: &mut Vec<Violation>) {
        match *fact {
            Fact::Output { process, ref output } => {
                violations.extend(self.hear(process, output).map(|account| ACCURACY.violation(account)))
            }
            Fact::Crashed(process) => {
                self.0[process.slot()] = Observer { process, is_up: false, suspects: PidSet::default() }
            }
            Fact::Recovered(process) => self.0[process.slot()].is_up = true,
            _ => {}
        }
    }

    fn debts(&self) -> Vec<Violation> {
        let unnoticed = |(one, dead)| COMPLETENESS.violation(format!("{one} does not suspect {dead}, which is down"));
        let mistaken = |(one, live)| EVENTUAL_ACCURACY.violation(format!("{one} suspects {live}, which is alive"));
        self.unnoticed().map(unnoticed).into_iter().chain(self.mistaken().map(mistaken)).collect()
    }

    fn is_owed(&self) -> bool {
        self.unnoticed().is_some() || self.mistaken().is_some()
    }
}

impl Results for Observers {
    fn fields(&self, process: Pid) -> Vec<(&'static str, Datum)> {
        vec![("suspects", Datum::list(self.0[process.slot()].suspects.iter().map(|other| Datum::Process(other.id()))))]
    }

    fn columns(&self, process: Pid) -> Vec<(&'static str, String)> {
        vec![("suspects", self.0[process.slot()].suspects.iter().join(" "))]
    }

    fn captions(&self, process: Pid, _: Option<&str>) -> Vec<String> {
        match &self.0[process.slot()].suspects {
            nobody if nobody.is_empty() => Vec::new(),
            suspects => vec![format!("suspects {suspects}"), format!("?{}", suspects.iter().join(" "))],
        }
    }

    fn figure(&self, _: &Scene) -> Option<Figure> {
        let cell = |observer: &Observer, other: &Observer| {
            let (text, tone) = match (observer.suspects.contains(other.process), other.is_up) {
                _ if !observer.is_up || observer.process == other.process => ("", Tone::Faint),
                (false, true) => ("alive", Tone::Faint),
                (false, false) => ("alive?", Tone::Plain),
                (true, true) => ("dead?", Tone::Bad),
                (true, false) => ("dead", Tone::Good),
            };
            GridCell { text: text.into(), tone, is_final: false }
        };
        let row = |observer: &Observer| GridRow {
            label: RowLabel::Process(observer.process),
            cells: self.0.iter().map(|other| cell(observer, other)).collect(),
        };
        let caption = match (self.mistaken(), self.unnoticed()) {
            (Some((one, live)), _) => (format!("{one} is wrong: {live} is alive."), Tone::Bad),
            (_, Some((one, dead))) => (format!("{one} has yet to notice that {dead} is down."), Tone::Plain),
            _ => ("Every belief is true.".into(), Tone::Good),
        };
        let headings = self.0.iter().map(|other| format!("of {}", other.process)).collect();
        let body = FigureBody::Grid { headings, rows: self.0.iter().map(row).collect() };
        Some(Figure { title: "What each believes".into(), body, caption: Some(caption) })
    }

    fn summary(&self, ending: &Ending) -> Option<(&'static str, String)> {
        let suspects = |process: Pid| &self.0[process.slot()].suspects;
        let observers = ending.live.iter().filter(|&process| !suspects(process).is_empty());
        let clause = |suspects, observers| format!("{suspects} by {observers}");
        Some(("suspected", grouped_by_result(observers, |process| suspects(process).to_string(), clause)))
    }
}
