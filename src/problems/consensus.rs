//! Consensus: every process proposes a value, and all decide alike on one that comes from the proposals.

use std::sync::Arc;

use itertools::Itertools;
use ordered_float::OrderedFloat;

use super::agreement::{self, Decision, INTEGRITY, LIES, Party, TERMINATION, Terms, UNIFORM_AGREEMENT};
use crate::model::words::Mistake;
use crate::model::*;

pub const AGREEMENT: Property = Property::new("agreement", "The correct processes agree, as closely as is asked.");
pub const VALIDITY: Property = Property::new("validity", "What is decided comes from the inputs.");

const BALLOT: Parameter = Parameter { name: "ballot", kind: ParameterKind::Count };
const START: Operation =
    Operation { parameters: &[BALLOT], in_log: "starts it off[ with ballot {ballot}]", ..agreement::START };

pub const SPEC: ProblemSpec = ProblemSpec {
    name: "consensus",
    properties: &[AGREEMENT, UNIFORM_AGREEMENT, VALIDITY, INTEGRITY, TERMINATION],
    operations: &[&START],
    tasks: &[Task { operation: &START, ..agreement::start_task(Urgency::Owed) }],
    starter: Starter { process: "# input = 7    # what it proposes\n", ..agreement::SPEC.starter },
    options: &[K, EPSILON, LIES],
    pose,
    ..agreement::SPEC
};

const K: OptionSpec = OptionSpec {
    name: "k",
    kind: OptionKind::Count { least: 1, most: MAX_PROCESSES as u64, default: None },
    about: "how many different values may be decided, if more than one",
};
const EPSILON: OptionSpec = OptionSpec {
    name: "epsilon",
    kind: OptionKind::Value,
    about: "how far apart decisions may be, if they may differ",
};

fn pose(posing: &Posing) -> Result<Arc<dyn Problem>, BadOption> {
    let mut consensus = Consensus::on(&agreement::proposals(posing.setting)?);
    consensus.tolerance = match posing.option(&EPSILON).unwrap_or_default() {
        Datum::Nothing => Tolerance::Values(posing.option(&K).unwrap_or(1)),
        Datum::Number(epsilon) if epsilon.0 > 0.0 => Tolerance::Within(epsilon),
        _ => {
            let mistake = Mistake::new("`epsilon` is a number above 0", "write one, such as 0.1");
            return Err(BadOption::Named(EPSILON.name, mistake));
        }
    };
    if let Some(lies) = posing.option(&LIES) {
        (consensus.values, consensus.outliers) = (lies, Vec::new());
    }
    if posing.timing == Timing::Asynchronous {
        consensus.starters = posing.setting.roster.by_id().clone();
    }
    Ok(Arc::new(consensus))
}

pub type Event<M> = crate::model::Event<Input, M>;

pub enum Input {
    Start { ballot: Option<u64> },
}

impl From<Invocation> for Input {
    fn from(invocation: Invocation) -> Input {
        Input::Start { ballot: invocation.value(&BALLOT).as_number().map(|ballot| ballot as u64) }
    }
}

pub struct Consensus {
    /// By slot.
    pub inputs: Vec<Datum>,
    pub tolerance: Tolerance,
    /// Those who `start` it. With none, it begins at start-up.
    pub starters: PidSet,
    /// Those whose inputs can be decided.
    pub proposers: Mask,
    /// What a traitor chooses from.
    pub values: Vec<Datum>,
    /// What a search has a traitor say besides: values that nobody proposed.
    pub outliers: Vec<Datum>,
    /// Whether a `start` may choose the number of its ballot.
    pub has_ballots: bool,
    /// Where a search stops, if the algorithm can go on for ever.
    pub bound: Option<Bound>,
}

impl Consensus {
    /// All propose and must agree exactly. A traitor may claim any of the inputs, or a number beyond them.
    pub fn on(inputs: &[Datum]) -> Consensus {
        let values = inputs.iter().sorted().dedup().cloned().collect_vec();
        let beyond = |end: Option<&Datum>, step: f64| {
            Some(end?.as_number()? + step).filter(|far| far.abs() <= Datum::LARGEST).map(Datum::number)
        };
        Consensus {
            inputs: inputs.to_vec(),
            tolerance: Tolerance::Values(1),
            starters: PidSet::default(),
            proposers: Mask::EVERYONE,
            outliers: [beyond(values.first(), -1.0), beyond(values.last(), 1.0)].into_iter().flatten().collect(),
            values,
            has_ballots: false,
            bound: None,
        }
    }

    /// Every input is 0 or 1, and a traitor says nothing else.
    pub fn binary(inputs: &[Datum]) -> Consensus {
        let values = [0.0, 1.0].map(Datum::number).to_vec();
        Consensus { tolerance: Tolerance::Bit, values, outliers: Vec::new(), ..Consensus::on(inputs) }
    }
}

impl BuiltInProblem for Consensus {
    type Input = Input;
    const SPEC: &'static ProblemSpec = &SPEC;
}

impl Problem for Consensus {
    fn judge(&self, roster: &Roster) -> Box<dyn Judge> {
        agreement::judge(self.tolerance, self, roster)
    }

    fn performers(&self, _: &Task, _: &Roster) -> Option<PidSet> {
        Some(self.starters.clone()).filter(|starters| !starters.is_empty())
    }

    fn refusal(&self, _: &Parameter) -> Option<Mistake> {
        (!self.has_ballots).then(|| Mistake::new("this algorithm has no ballots", "remove `ballot=`"))
    }

    fn bound(&self) -> Option<Bound> {
        self.bound
    }

    fn soloist(&self, starters: &PidSet) -> Option<Pid> {
        starters.iter().next()
    }

    fn input(&self, process: Pid) -> Option<&Datum> {
        self.inputs.get(process.slot())
    }

    fn reads_input(&self, process: Pid) -> bool {
        self.proposers.contains(process)
    }

    fn values(&self) -> &[Datum] {
        &self.values
    }

    fn lies(&self) -> Vec<Datum> {
        self.values.iter().chain(&self.outliers).cloned().collect()
    }

    fn epsilon(&self) -> Option<f64> {
        if let Tolerance::Within(epsilon) = self.tolerance { Some(epsilon.0) } else { None }
    }
}

/// How far decisions may differ and still agree.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Tolerance {
    /// At most this many different ones.
    Values(usize),
    Within(OrderedFloat<f64>),
    /// One of two values. Nearly any decision is then someone's input, so validity does not count a traitor's.
    Bit,
}

impl Terms for Tolerance {
    fn judge(&self, decision: &Decision) -> Vec<(Property, Option<String>)> {
        vec![
            (AGREEMENT, self.excess(decision, Party::is_correct)),
            (UNIFORM_AGREEMENT, self.excess(decision, Party::is_loyal)),
            (VALIDITY, self.invention(decision)),
            (INTEGRITY, decision.change()),
        ]
    }
}

impl Tolerance {
    /// How the decisions of those who count differ by too much.
    fn excess(self, decision: &Decision, counts: fn(&Party) -> bool) -> Option<String> {
        let (process, value) = (decision.party.process, decision.value);
        match self {
            Tolerance::Values(1) | Tolerance::Bit => decision.disagreement(counts),
            Tolerance::Values(most) => {
                let values = decision.among(counts).map(|(_, value)| value).sorted().dedup().collect_vec();
                let count = values.len();
                (count > most).then(|| format!("{count} values are decided ({}), and k is {most}", words::list(values)))
            }
            Tolerance::Within(epsilon) => {
                let (other, theirs) =
                    decision.among(counts).find(|(_, theirs)| !are_close(value, theirs, epsilon.0))?;
                Some(format!("{process} decides {value} and {} {theirs}: over {epsilon} apart", other.process))
            }
        }
    }

    fn invention(self, &Decision { party, value, parties, .. }: &Decision) -> Option<String> {
        let process = party.process;
        if let Tolerance::Values(_) = self {
            let is_an_input = parties.iter().any(|party| party.input == *value);
            return (!is_an_input).then(|| format!("{process} decides {value}, which is nobody's input"));
        }
        if self == Tolerance::Bit {
            let is_an_input = parties.iter().any(|party| party.is_loyal() && party.input == *value);
            return (party.is_correct() && !is_an_input)
                .then(|| format!("{process} decides {value}, which is no loyal process's input"));
        }
        let inputs = parties.iter().filter(|party| party.is_correct()).map(|party| &party.input);
        let (least, most) = inputs.minmax().into_option().filter(|_| party.is_correct())?;
        (!(least..=most).contains(&value))
            .then(|| format!("{process} decides {value}, but the correct inputs run from {least} to {most}"))
    }
}

fn are_close(a: &Datum, b: &Datum, epsilon: f64) -> bool {
    // Rounding may leave two values a hair more than epsilon apart.
    let near = |(a, b): (f64, f64)| (a - b).abs() <= epsilon + 4.0 * f64::EPSILON * a.abs().max(b.abs());
    a == b || a.as_number().zip(b.as_number()).is_some_and(near)
}
