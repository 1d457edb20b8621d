//! Election: every live process comes to name the same leader, the best among them.

pub mod bully;
pub mod chang_roberts;
pub mod hirschberg_sinclair;
pub mod le_lann;
mod ranking;
pub mod ring_list;

use super::{Entry, entry};
use crate::model::{Id, Node, Pid};
use ranking::{Ranking, Winner};

pub const ALL: &[Entry] = &[
    entry::<bully::Bully>(),
    entry::<chang_roberts::ChangRoberts>(),
    entry::<ring_list::RingList>(),
    entry::<le_lann::LeLannElection>(),
    entry::<hirschberg_sinclair::HirschbergSinclair>(),
];

/// The application hears only of a change.
fn name_leader<M: Clone>(named: &mut Option<Pid>, leader: Pid, node: &mut Node<M>) {
    if named.replace(leader) != Some(leader) {
        node.name_leader(Some(leader.id()));
    }
}

/// The next process on the ring that it does not suspect. It never skips the one at which the message is to stop,
/// since that might then circle for ever.
fn successor<M: Clone>(last_stop: Option<Id>, node: &Node<M>) -> Pid {
    let mut next = node.next();
    while next != node.me && node.suspects(next) && last_stop != Some(next.id()) {
        next = node.roster().after(next);
    }
    next
}
