//! Broadcast: one message to all, reliably or in order.

pub mod bracha;
pub mod causal;
pub mod gossip;
pub mod reliable;

use super::{Entry, entry};
use crate::model::{Datum, Id, words};

pub const ALL: &[Entry] = &[
    entry::<reliable::ReliableBroadcast>(),
    entry::<causal::CausalBroadcast>(),
    entry::<gossip::Gossip>(),
    entry::<bracha::Bracha>(),
];

/// Tells one broadcast from the others, whatever its value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct BroadcastId {
    sender: Id,
    /// Counts that sender's broadcasts, from 1.
    number: u64,
}

/// A message as its kind and its value, without what only tells broadcasts apart.
fn label(kind: &str, value: &Datum) -> String {
    format!("{kind} {}", words::shorten(&value.to_string(), 40))
}
