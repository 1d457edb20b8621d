//! Global states: snapshots, and the detection of termination and of deadlock.

mod chandy_lamport;
mod chandy_misra_haas;
mod dijkstra_scholten;
mod lai_yang;
mod safra;

use super::{Entry, entry};

pub const ALL: &[Entry] = &[
    entry::<chandy_lamport::ChandyLamport>(),
    entry::<lai_yang::LaiYang>(),
    entry::<dijkstra_scholten::DijkstraScholten>(),
    entry::<safra::Safra>(),
    entry::<chandy_misra_haas::ChandyMisraHaas>(),
];
