//! Consensus: every process proposes a value, and all decide alike.

pub mod approximate;
pub mod ben_or;
mod bit;
pub mod flooding;
pub mod gather;
pub mod paxos;
pub mod phase_king;

use itertools::Itertools;

use super::{listed, outnumbered};
use crate::model::words::Mistake;
use crate::model::{BadOption, Datum, Fit, Formula, FromOption, OptionValue, Round, Setting};
use crate::problems::agreement::proposals;

choice! {
    /// How a process picks its decision from the values that it has.
    enum DecisionRule { Majority, Min, Max, Mean }
}

impl DecisionRule {
    fn among<'a>(self, values: impl Iterator<Item = &'a Datum>) -> Datum {
        let chosen = match self {
            DecisionRule::Min => values.min(),
            DecisionRule::Max => values.max(),
            DecisionRule::Majority => most_frequent(values).first().copied(),
            DecisionRule::Mean => return mean(values),
        };
        chosen.cloned().unwrap_or_default()
    }

    fn in_words(self) -> &'static str {
        match self {
            DecisionRule::Majority => "the most frequent",
            DecisionRule::Min => "the smallest",
            DecisionRule::Max => "the largest",
            DecisionRule::Mean => "the mean",
        }
    }

    /// The inputs, if this rule makes sense of them.
    fn inputs(self, setting: &Setting) -> Result<Vec<Datum>, BadOption> {
        let inputs = proposals(setting)?;
        let first = |is_number| setting.roster.iter().find(|p| inputs[p.slot()].as_number().is_some() == is_number);
        if let Some(text) = first(false).filter(|_| self == DecisionRule::Mean) {
            let mistake = Mistake::new("a text has no mean", "write a number, such as 2.5, with no quotes");
            return Err(BadOption::Input(text, mistake));
        }
        match first(false).zip(first(true)).filter(|_| self != DecisionRule::Majority) {
            None => Ok(inputs),
            Some((text, number)) => {
                let cause = format!(
                    "{text}'s input is a text and {number}'s is the number {}, so neither is {}",
                    inputs[number.slot()],
                    self.in_words()
                );
                let remedy = "give every process a text, or every process a number (with no `input`, it has its id)";
                Err(BadOption::Input(text, Mistake::new(cause, remedy)))
            }
        }
    }
}

/// Of those that are numbers. Rounding never takes it outside their range, so equal values give that value.
fn mean<'a>(values: impl Iterator<Item = &'a Datum>) -> Datum {
    let numbers = values.filter_map(Datum::as_number).collect_vec();
    let Some((&least, &most)) = numbers.iter().minmax().into_option() else { return Datum::Nothing };
    Datum::number((numbers.iter().sum::<f64>() / numbers.len() as f64).clamp(least, most))
}

/// Several on a tie, the smallest first.
fn most_frequent<'a>(values: impl Iterator<Item = &'a Datum>) -> Vec<&'a Datum> {
    values.sorted().dedup_with_count().max_set_by_key(|run| run.0).into_iter().map(|run| run.1).collect()
}

/// The cost of rounds in which everyone sends to everyone else.
fn all_to_all(rounds: Round) -> Formula {
    Formula::new(move |n, _| Fit::Exactly.to("n(n-1) in each round", n * (n - 1.0) * f64::from(rounds)))
}
