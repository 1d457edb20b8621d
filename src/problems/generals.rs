//! The Byzantine generals: the loyal lieutenants decide alike, and as a loyal commander ordered.

use std::sync::Arc;

use super::agreement::{self, Decision, Party, TERMINATION, Terms};
use crate::model::*;

pub const AGREEMENT: Property = Property::new("agreement", "All loyal lieutenants decide alike.");
pub const OBEDIENCE: Property =
    Property::new("obedience", "If the commander is loyal, every loyal lieutenant follows its order.");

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
    let order = agreement::inputs_among(posing.setting, "order", &values)?.swap_remove(commander.slot());
    Ok(Arc::new(Generals { commander, order, values }))
}

pub struct Generals {
    pub commander: Pid,
    pub order: Datum,
    /// The orders that there are.
    pub values: Vec<Datum>,
}

impl BuiltInProblem for Generals {
    type Input = super::agreement::Input;
    const SPEC: &'static ProblemSpec = &SPEC;
}

impl Problem for Generals {
    fn judge(&self, roster: &Roster) -> Box<dyn Judge> {
        agreement::judge(Commander(self.commander), self, roster)
    }

    fn input(&self, process: Pid) -> Option<&Datum> {
        (process == self.commander).then_some(&self.order)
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
