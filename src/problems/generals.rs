//! The Byzantine generals: the loyal lieutenants decide alike, and as a loyal commander ordered.

use std::sync::Arc;

use itertools::Itertools;

use super::agreement::{self, Decision, Party, TERMINATION, Terms};
use crate::model::*;

pub const AGREEMENT: Property = Property::new("agreement", "All loyal lieutenants decide alike.");
pub const OBEDIENCE: Property =
    Property::new("obedience", "The loyal follow a loyal commander or, with none, a plan that they share.");

pub const SPEC: ProblemSpec = ProblemSpec {
    name: "generals",
    usual_size: 4,
    properties: &[AGREEMENT, OBEDIENCE, TERMINATION],
    starter: Starter {
        process: r#"# input = "retreat"  # the commander's order
# traitor = "split"   # or manual, silent, flip, random
"#,
        ..agreement::SPEC.starter
    },
    options: &[COMMANDER, VALUES],
    pose,
    ..agreement::SPEC
};

const COMMANDER: OptionSpec =
    OptionSpec { name: "commander", kind: OptionKind::Process { default: Pick::First }, about: "who gives the order" };
const VALUES: OptionSpec = OptionSpec {
    name: "values",
    kind: OptionKind::Values { default: &["attack", "retreat"] },
    about: "the possible orders; with no input, the commander gives the first",
};

fn pose(posing: &Posing) -> Result<Arc<dyn Problem>, BadOption> {
    let commander = posing.option(&COMMANDER).unwrap_or(posing.setting.roster.first());
    let values: Vec<Datum> = posing.option(&VALUES).unwrap_or_default();
    let plans = agreement::inputs_among(posing.setting, "order", &values)?;
    Ok(Arc::new(Generals { commander: Some(commander), plans, values }))
}

pub struct Generals {
    /// With none, every general has a plan of its own, and decides.
    pub commander: Option<Pid>,
    /// By slot: what each orders, if it commands.
    pub plans: Vec<Datum>,
    /// The orders that there are.
    pub values: Vec<Datum>,
}

impl BuiltInProblem for Generals {
    type Input = super::agreement::Input;
    const SPEC: &'static ProblemSpec = &SPEC;
}

impl Problem for Generals {
    fn judge(&self, roster: &Roster) -> Box<dyn Judge> {
        match self.commander {
            Some(commander) => agreement::judge(Commander(commander), self, roster),
            None => agreement::judge(Equals, self, roster),
        }
    }

    fn input(&self, process: Pid) -> Option<&Datum> {
        self.plans.get(process.slot()).filter(|_| self.commander.is_none_or(|commander| commander == process))
    }

    fn values(&self) -> &[Datum] {
        &self.values
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Commander(Pid);

impl Terms for Commander {
    fn judge(&self, decision: &Decision) -> Vec<(Property, Option<String>)> {
        let is_loyal_lieutenant = |party: &Party| party.is_correct() && party.process != self.0;
        let (commander, lieutenant, value) = (&decision.parties[self.0.slot()], decision.party.process, decision.value);
        let disobeys = is_loyal_lieutenant(decision.party) && commander.is_correct() && commander.input != *value;
        let account = || format!("{lieutenant} decides {value}, but loyal {} ordered {}", self.0, commander.input);
        vec![(AGREEMENT, decision.disagreement(is_loyal_lieutenant)), (OBEDIENCE, disobeys.then(account))]
    }

    fn must_decide(&self, process: Pid) -> bool {
        process != self.0
    }
}

/// Generals with no commander.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Equals;

impl Terms for Equals {
    fn judge(&self, decision: &Decision) -> Vec<(Property, Option<String>)> {
        let (general, value) = (decision.party.process, decision.value);
        let mut plans = decision.parties.iter().filter(|party| party.is_correct()).map(|party| &party.input);
        let abandoned = plans.all_equal_value().ok().filter(|plan| decision.party.is_correct() && *plan != value);
        let account =
            abandoned.map(|plan| format!("{general} decides {value}, but every loyal general planned {plan}"));
        vec![(AGREEMENT, decision.disagreement(Party::is_correct)), (OBEDIENCE, account)]
    }
}
