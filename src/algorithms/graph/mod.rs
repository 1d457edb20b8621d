//! Waves, paths and trees, on a network of any shape.

pub mod bellman_ford;
pub mod echo;
pub mod ghs;

use super::{Entry, entry};
use crate::model::{Node, Pid, PidSet, Profile, Shape, Wiring};

pub const ALL: &[Entry] = &[entry::<echo::Echo>(), entry::<bellman_ford::BellmanFord>(), entry::<ghs::Ghs>()];

/// Its neighbours, but for the one that it has just heard from.
fn onward<M: Clone>(from: Option<Pid>, node: &Node<M>) -> PidSet {
    node.around().topology.neighbours(node.me).iter().filter(|&neighbour| Some(neighbour) != from).collect()
}

fn on_any_graph() -> Profile {
    Profile { wiring: Wiring::Connected, usual_shape: Some(Shape::Random), ..Profile::default() }
}
