//! Mutual exclusion: at most one process inside the critical section.

pub mod central;
pub mod chandy;
pub mod lamport;
pub mod le_lann;
pub mod maekawa;
pub mod raymond;
pub mod ricart_agrawala;

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    #[default]
    Idle,
    Wanting,
    Inside,
}
