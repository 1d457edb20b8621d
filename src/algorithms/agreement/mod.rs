//! Agreement: on a value, on an order given, on committing, or on the order of messages.

mod atomic_broadcast;
mod commit;
mod consensus;
mod generals;

use itertools::Itertools;

use super::{Entry, entry};
use crate::model::{Datum, words};

pub const ALL: &[Entry] = &[
    entry::<consensus::gather::Gather>(),
    entry::<consensus::flooding::Flooding>(),
    entry::<consensus::approximate::Approximate>(),
    entry::<generals::oral_messages::OralMessages>(),
    entry::<generals::signed_messages::SignedMessages>(),
    entry::<consensus::phase_king::PhaseKing>(),
    entry::<commit::two_phase::TwoPhaseCommit>(),
    entry::<commit::three_phase::ThreePhaseCommit>(),
    entry::<atomic_broadcast::AtomicBroadcast>(),
    entry::<consensus::paxos::Paxos>(),
    entry::<consensus::ben_or::BenOr>(),
];

/// "1, 2, 3", cut short where there are many.
fn listed<'a>(values: impl IntoIterator<Item = &'a Datum>) -> String {
    const MOST_CHARS: usize = 60;
    words::shorten(&values.into_iter().take(MOST_CHARS).join(", "), MOST_CHARS)
}

/// The warning for a group too small to withstand that many traitors, each of whom calls for `factor` processes.
fn outnumbered(processes: usize, traitors: usize, factor: usize) -> Option<String> {
    (processes <= factor * traitors).then(|| {
        let (needed, traitors) = (factor * traitors + 1, words::count(traitors, "traitor"));
        format!("it takes {needed} processes to withstand {traitors}, and this run has {processes}")
    })
}
