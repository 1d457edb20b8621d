//! What depends on real time: failure detectors and physical clocks.

mod clock_sync;
mod heartbeat;

use super::{Entry, entry};

pub const ALL: &[Entry] = &[entry::<heartbeat::Heartbeat>(), entry::<clock_sync::ClockSync>()];
