//! Election: every live process comes to name the same leader, the best among them.

pub mod bully;
pub mod chang_roberts;
mod ranking;

use super::{Entry, entry};
use crate::model::{Node, Pid};
use ranking::{Ranking, Winner};

pub const ALL: &[Entry] = &[entry::<bully::Bully>(), entry::<chang_roberts::ChangRoberts>()];

/// The application hears only of a change.
fn name_leader<M: Clone>(named: &mut Option<Pid>, leader: Pid, node: &mut Node<M>) {
    if named.replace(leader) != Some(leader) {
        node.name_leader(Some(leader.id()));
    }
}
