//! Faults that change what messages say, and the diagnosis of a run that is stuck.

pub mod byzantine;
pub mod corrupt;
pub mod diagnosis;
pub mod forge;
pub mod log;
