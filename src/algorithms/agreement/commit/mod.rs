//! Atomic commit: all commit or all abort, and they commit only if every vote is yes.

pub mod three_phase;
pub mod two_phase;

use serde::{Deserialize, Serialize};

use crate::model::{BadOption, Datum, Pid, Setting};
use crate::problems::agreement::inputs_among;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, strum::IntoStaticStr)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Vote {
    Yes,
    No,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, strum::IntoStaticStr)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Outcome {
    Commit,
    Abort,
}

fn datum(word: impl Into<&'static str>) -> Datum {
    Datum::text(word.into())
}

/// By slot.
fn votes(setting: &Setting) -> Result<Vec<Datum>, BadOption> {
    inputs_among(setting, "vote", &[Vote::Yes, Vote::No].map(datum))
}

fn vote_of(votes: &[Datum], process: Pid) -> Vote {
    if votes[process.slot()] == datum(Vote::Yes) { Vote::Yes } else { Vote::No }
}
