//! Mutual exclusion: at most one process inside the critical section.

pub mod central;
pub mod chandy;
pub mod lamport;
pub mod le_lann;
pub mod maekawa;
pub mod raymond;
pub mod ricart_agrawala;
pub mod suzuki_kasami;

use super::{Entry, entry};
use serde::{Deserialize, Serialize};

pub const ALL: &[Entry] = &[
    entry::<central::Central>(),
    entry::<lamport::Lamport>(),
    entry::<ricart_agrawala::RicartAgrawala>(),
    entry::<le_lann::LeLann>(),
    entry::<chandy::Chandy>(),
    entry::<suzuki_kasami::SuzukiKasami>(),
    entry::<raymond::Raymond>(),
    entry::<maekawa::Maekawa>(),
];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    #[default]
    Idle,
    Wanting,
    Inside,
}
