//! What consensus, the generals and commit share: each process comes with an input, and decides once.

use std::fmt::Debug;
use std::hash::Hash;

use itertools::Itertools;

use super::grouped_by_result;
use crate::model::*;

pub const UNIFORM_AGREEMENT: Property =
    Property::new("uniform-agreement", "All who decide agree, even those who then crash.");
pub const INTEGRITY: Property = Property::new("integrity", "A decision never changes.");
pub const TERMINATION: Property =
    Property::new("termination", "Every live process decides, omitters and traitors aside.");

pub const START: Operation = Operation {
    name: "start",
    parameters: &[],
    begins: None,
    about: "P sets the algorithm going",
    offer: "set the algorithm going",
    handler_doc: "This process is to begin.",
    in_log: "starts it off",
    in_diagram: "starts",
    in_prose: "starts",
    in_past: "was told to start",
};

const DECIDE: OutputKind = OutputKind {
    name: "decide",
    form: OutputForm::Value,
    role: OutputRole::Decision,
    begins: None,
    in_log: |decision| format!("decides {}", decision.value),
    in_diagram: Output::in_log,
    kit_call: "decide(value)",
};

pub(super) const fn start_task(urgency: Urgency) -> Task {
    Task {
        operation: &START,
        group_key: "initiators",
        repetition: Repetition::Once(urgency),
        values: |_, _| Vec::new(),
        bound: "started by {group}",
    }
}

pub(super) const SPEC: ProblemSpec = ProblemSpec {
    outputs: &[&DECIDE],
    legend: &["! lie", "■ decides"],
    costing: Some(Costing {
        unit: "decision",
        light: "One decision, with no rival proposer.",
        heavy: "One decision, with all the proposers starting at once.",
        reverses_ring: false,
    }),
    starter: Starter {
        process: "",
        workload: "",
        steps: r#"[[step]]
ask = "Nothing goes wrong. What does p2 decide?"
do = ["settle"]
answer = "processes.p2.decision"
expect = { "properties.termination" = "holds" }
"#,
        handlers: &["init", "start", "message", "timeout", "recover"],
    },
    ..ProblemSpec::EMPTY
};

pub(super) const LIES: OptionSpec =
    OptionSpec { name: "lies", kind: OptionKind::Values { default: &[] }, about: "what a traitor chooses from" };

/// By slot. A process with no input proposes its id.
pub fn proposals(setting: &Setting) -> Result<Vec<Datum>, BadOption> {
    setting.inputs_or(|process| Datum::number(process.id().0.into()))
}

/// By slot. Each is one of `allowed`, and the first of them where the lesson gives none.
pub fn inputs_among(setting: &Setting, what: &str, allowed: &[Datum]) -> Result<Vec<Datum>, BadOption> {
    let given = setting.inputs_or(|_| allowed[0].clone())?;
    let checked = setting.roster.iter().zip(given).map(|(process, input)| match allowed.contains(&input) {
        true => Ok(input),
        false => words::pick(what, &input.to_string(), allowed.iter().cloned(), Datum::to_string)
            .map_err(|mistake| BadOption::Input(process, mistake)),
    });
    checked.collect()
}

pub type Event<M> = crate::model::Event<Input, M>;

pub enum Input {
    Start,
}

impl From<Invocation> for Input {
    fn from(_: Invocation) -> Input {
        Input::Start
    }
}

impl<M: Clone> Node<'_, M> {
    pub fn decide(&mut self, value: Datum) {
        self.output(&DECIDE, value);
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Party {
    pub process: Pid,
    pub input: Datum,
    is_input_read: bool,
    pub decision: Option<Datum>,
    up: bool,
    has_crashed: bool,
    has_omitted: bool,
    is_traitor: bool,
}

impl Party {
    pub fn is_correct(&self) -> bool {
        !(self.has_crashed || self.has_omitted || self.is_traitor)
    }

    pub fn is_loyal(&self) -> bool {
        !self.is_traitor
    }

    fn shown_input(&self) -> Option<&Datum> {
        self.is_input_read.then_some(&self.input)
    }

    /// Nothing is asked of a traitor, so its decision is not shown as one.
    fn shown_decision(&self) -> Option<&Datum> {
        self.decision.as_ref().filter(|_| self.is_loyal())
    }
}

/// A loyal process's new decision, among all the parties by slot.
pub(super) struct Decision<'a> {
    pub party: &'a Party,
    pub value: &'a Datum,
    earlier: Option<Datum>,
    pub parties: &'a [Party],
}

impl Decision<'_> {
    /// The decisions of those who count, if this party is one of them.
    pub fn among(&self, counts: impl Fn(&Party) -> bool) -> impl Iterator<Item = (&Party, &Datum)> {
        let counted = self.parties.iter().filter(move |party| counts(self.party) && counts(party));
        counted.filter_map(|party| Some((party, party.decision.as_ref()?)))
    }

    /// How it differs from that of another who counts.
    pub fn disagreement(&self, counts: impl Fn(&Party) -> bool) -> Option<String> {
        let (process, value) = (self.party.process, self.value);
        let (Party { process: other, has_crashed, .. }, theirs) = self.among(counts).find(|(_, one)| *one != value)?;
        Some(match has_crashed {
            true => format!("{process} decides {value}, but {other} decided {theirs} before it crashed"),
            false => format!("{process} decides {value}, but {other} decided {theirs}"),
        })
    }

    pub fn change(&self) -> Option<String> {
        let (process, value, earlier) = (self.party.process, self.value, self.earlier.as_ref()?);
        Some(format!("{process} had decided {earlier}, and now decides {value}"))
    }
}

/// What one of these problems asks of a decision.
pub(super) trait Terms: Clone + Debug + Eq + Hash + Send + Sync + 'static {
    /// Each safety property, with an account if the decision breaks it.
    fn judge(&self, decision: &Decision) -> Vec<(Property, Option<String>)>;

    fn observe(&mut self, _fact: &Fact) {}

    fn must_decide(&self, _process: Pid) -> bool {
        true
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct AgreementJudge<T> {
    terms: T,
    /// By slot.
    parties: Vec<Party>,
}

pub(super) fn judge(terms: impl Terms, problem: &impl Problem, roster: &Roster) -> Box<dyn Judge> {
    let party = |process: Pid| Party {
        process,
        input: problem.input(process).cloned().unwrap_or_default(),
        is_input_read: problem.reads_input(process),
        decision: None,
        up: true,
        has_crashed: false,
        has_omitted: false,
        is_traitor: false,
    };
    Box::new(AgreementJudge { terms, parties: roster.iter().map(party).collect() })
}

impl<T: Terms> AgreementJudge<T> {
    fn decide(&mut self, process: Pid, value: &Datum, violations: &mut Vec<Violation>) {
        let earlier = self.parties[process.slot()].decision.replace(value.clone());
        let party = &self.parties[process.slot()];
        if party.is_loyal() && earlier.as_ref() != Some(value) {
            let accounts = self.terms.judge(&Decision { party, value, earlier, parties: &self.parties });
            violations
                .extend(accounts.into_iter().filter_map(|(property, account)| Some(property.violation(account?))));
        }
    }

    fn undecided(&self) -> impl Iterator<Item = &Party> {
        let is_expected = |party: &&Party| party.up && party.is_loyal() && self.terms.must_decide(party.process);
        self.parties.iter().filter(is_expected).filter(|party| party.decision.is_none())
    }

    fn deciders(&self) -> impl Iterator<Item = (Pid, &Datum)> {
        self.parties.iter().filter_map(|party| Some((party.process, party.shown_decision()?))).sorted()
    }
}

impl<T: Terms> Judge for AgreementJudge<T> {
    fn observe(&mut self, fact: &Fact, violations: &mut Vec<Violation>) {
        self.terms.observe(fact);
        match fact {
            Fact::Output { process, output } => self.decide(*process, &output.value, violations),
            Fact::Crashed(process) => {
                let party = &mut self.parties[process.slot()];
                (party.up, party.has_crashed) = (false, true);
            }
            Fact::Recovered(process) => self.parties[process.slot()].up = true,
            Fact::Omits(process) => self.parties[process.slot()].has_omitted = true,
            Fact::Betrays(process) => self.parties[process.slot()].is_traitor = true,
            _ => {}
        }
    }

    fn debts(&self) -> Vec<Violation> {
        let late: PidSet = self.undecided().filter(|party| !party.has_omitted).map(|party| party.process).collect();
        match late.len() {
            0 => vec![],
            1 => vec![TERMINATION.violation(format!("{late} has not decided"))],
            _ => vec![TERMINATION.violation(format!("{late} have not decided"))],
        }
    }

    fn is_owed(&self) -> bool {
        self.undecided().any(|party| !party.has_omitted)
    }

    /// Unlike termination, this waits for those who omit too.
    fn awaits_round(&self) -> bool {
        self.undecided().next().is_some()
    }
}

impl<T: Terms> Results for AgreementJudge<T> {
    fn status(&self, process: Pid) -> Status {
        if self.parties[process.slot()].decision.is_some() { Status::Decided } else { Status::Up }
    }

    fn fields(&self, process: Pid) -> Vec<(&'static str, Datum)> {
        self.parties[process.slot()].decision.iter().map(|decision| ("decision", decision.clone())).collect()
    }

    fn absence(&self, process: &str, field: &str) -> Option<String> {
        words::same(field, "decision").then(|| format!("{process} has not decided"))
    }

    fn columns(&self, process: Pid) -> Vec<(&'static str, String)> {
        let party = &self.parties[process.slot()];
        vec![("input", party.shown_input().iter().join("")), ("decision", party.shown_decision().iter().join(""))]
    }

    fn captions(&self, process: Pid, role: Option<&str>) -> Vec<String> {
        const MOST_CHARS: usize = 9;
        let party = &self.parties[process.slot()];
        match (party.shown_decision(), party.shown_input(), role) {
            (Some(decision), ..) => {
                let decision = words::shorten(&decision.to_string(), MOST_CHARS);
                vec![format!("⇒ {decision}"), format!("⇒{decision}")]
            }
            (None, None, _) => vec![],
            (None, Some(input), None) => vec![format!("input {input}"), input.to_string()],
            (None, Some(input), Some(role)) => vec![format!("{role}: {input}"), role.to_string(), input.to_string()],
        }
    }

    fn summary(&self, _: &Ending) -> Option<(&'static str, String)> {
        let deciders = self.deciders().map(|(process, _)| process);
        let decision = |process: Pid| self.parties[process.slot()].decision.iter().join("");
        Some(("decided", grouped_by_result(deciders, decision, |value, group| format!("{value} by {group}"))))
    }

    fn conclusion(&self) -> Option<String> {
        let (deciders, values): (Vec<Pid>, Vec<_>) = self.deciders().unzip();
        let shared = values.into_iter().all_equal_value().ok()?;
        Some(format!("{} decided {shared}.", words::processes(deciders)))
    }
}
