//! Agreement: on a value, on an order given, on committing, or on the order of messages.

pub mod approximate;
pub mod broadcast;
pub mod flooding;
pub mod gather;
pub mod oral_messages;
pub mod paxos;
pub mod two_phase_commit;

use itertools::Itertools;

use super::{Entry, entry};
use crate::model::words::{self, Mistake};
use crate::model::{BadOption, Datum, Fit, Formula, FromOption, OptionValue, Round, Setting};
use crate::problems::agreement::{inputs_among, proposals};

pub const ALL: &[Entry] = &[
    entry::<gather::Gather>(),
    entry::<flooding::Flooding>(),
    entry::<approximate::Approximate>(),
    entry::<oral_messages::OralMessages>(),
    entry::<two_phase_commit::TwoPhaseCommit>(),
    entry::<broadcast::AtomicBroadcast>(),
    entry::<paxos::Paxos>(),
];

choice! {
    /// How a process picks its decision from the values that it has.
    enum DecisionRule { Majority, Min, Max }
}

impl DecisionRule {
    fn among<'a>(self, values: impl Iterator<Item = &'a Datum>) -> Datum {
        let chosen = match self {
            DecisionRule::Min => values.min(),
            DecisionRule::Max => values.max(),
            DecisionRule::Majority => most_frequent(values).first().copied(),
        };
        chosen.cloned().unwrap_or_default()
    }

    fn in_words(self) -> &'static str {
        match self {
            DecisionRule::Majority => "the most frequent",
            DecisionRule::Min => "the smallest",
            DecisionRule::Max => "the largest",
        }
    }

    /// The inputs, if this rule makes sense of them.
    fn inputs(self, setting: &Setting) -> Result<Vec<Datum>, BadOption> {
        let inputs = proposals(setting)?;
        let first = |is_number| setting.roster.iter().find(|p| inputs[p.slot()].as_number().is_some() == is_number);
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

/// Several on a tie, the smallest first.
fn most_frequent<'a>(values: impl Iterator<Item = &'a Datum>) -> Vec<&'a Datum> {
    values.sorted().dedup_with_count().max_set_by_key(|run| run.0).into_iter().map(|run| run.1).collect()
}

/// "1, 2, 3", cut short where there are many.
fn listed<'a>(values: impl IntoIterator<Item = &'a Datum>) -> String {
    const MOST_CHARS: usize = 60;
    words::shorten(&values.into_iter().take(MOST_CHARS).join(", "), MOST_CHARS)
}

/// The warning for a group too small to outvote that many traitors.
fn outnumbered(processes: usize, traitors: usize) -> Option<String> {
    (processes <= 3 * traitors).then(|| {
        let (needed, traitors) = (3 * traitors + 1, words::count(traitors, "traitor"));
        format!("it takes {needed} processes to withstand {traitors}, and this run has {processes}")
    })
}

/// The cost of rounds in which everyone sends to everyone else.
fn all_to_all(rounds: Round) -> Formula {
    Formula::new(move |n, _| Fit::Exactly.to("n(n-1) in each round", n * (n - 1.0) * f64::from(rounds)))
}
