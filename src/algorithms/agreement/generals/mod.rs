//! The Byzantine generals: the loyal must decide alike, whatever the traitors tell them.

pub mod oral_messages;
pub mod signed_messages;

use itertools::Itertools;

use super::{listed, outnumbered};
use crate::model::*;
use crate::problems::agreement::inputs_among;
use crate::problems::generals::Generals;

/// Those through whom a value has passed, its commander first.
type Path = Vec<Pid>;

/// Who commands what, and how far an order travels.
#[derive(Clone)]
struct Army {
    m: usize,
    /// `None` if every general commands its own plan.
    commander: Option<Pid>,
    /// By slot.
    plans: Vec<Datum>,
    values: Vec<Datum>,
}

impl Army {
    fn new(setting: &Setting, m: usize, commander: Option<Pid>, values: &[Datum]) -> Result<Army, BadOption> {
        Ok(Army { m, commander, plans: inputs_among(setting, "order", values)?, values: values.to_vec() })
    }

    fn plan(&self, general: Pid) -> &Datum {
        &self.plans[general.slot()]
    }

    fn commands(&self, general: Pid) -> bool {
        self.commander.is_none_or(|commander| commander == general)
    }

    /// `None` unless an order can have come from that sender by that path.
    fn read_path(&self, text: &str, from: Pid, Surroundings { me, roster, .. }: Surroundings) -> Option<Path> {
        let path: Path = text.rsplit(':').map(|id| roster.find(Id::parse(id)?)).collect::<Option<_>>()?;
        let ends_fit = self.commands(*path.first()?) && path.last() == Some(&from);
        (ends_fit && path.len() <= self.m + 1 && !path.contains(&me) && path.iter().all_unique()).then_some(path)
    }

    fn view_of_commander(&self, commander: Pid) -> View {
        let variables = vec![("order", self.plan(commander).clone().into())];
        View { role: Some("commander"), variables, ..View::default() }
    }

    fn problem(&self) -> Generals {
        Generals { commander: self.commander, plans: self.plans.clone(), values: self.values.clone() }
    }

    /// The cost of the orders, and of one round in which each is repeated.
    fn two_rounds(&self) -> Formula {
        match self.commander {
            Some(_) => Formula::new(|n, _| Fit::Exactly.to("(n-1) + (n-1)(n-2)", (n - 1.0) * (n - 1.0))),
            None => Formula::new(|n, _| Fit::Exactly.to("n(n-1) + n(n-1)(n-2)", n * (n - 1.0) * (n - 1.0))),
        }
    }
}

/// With the latest speaker first: `3:1`.
fn written(path: &[Pid]) -> String {
    path.iter().rev().map(|speaker| speaker.id().0).join(":")
}

/// If more than half of the votes are for one value, it is the median.
fn strict_majority(votes: &[Datum]) -> Option<&Datum> {
    let median = votes.iter().sorted().nth(votes.len() / 2)?;
    (2 * votes.iter().filter(|vote| *vote == median).count() > votes.len()).then_some(median)
}
