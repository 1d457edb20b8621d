//! Mutual exclusion: at most one process inside the critical section.

pub mod central;
pub mod chandy;
pub mod lamport;
pub mod le_lann;
pub mod maekawa;
pub mod raymond;
pub mod ricart_agrawala;

use crate::model::{OptionKind, OptionSpec, Pick};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Mode {
    #[default]
    Idle,
    Wanting,
    Inside,
}

const HOLDER: OptionSpec =
    OptionSpec::new("holder", OptionKind::Process { default: Pick::First }, "who has the token at the start");
