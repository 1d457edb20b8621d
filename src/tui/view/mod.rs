//! How the user looks at a run: the settings, the seat, the place in the lesson and the answers given.

pub mod navigation;
pub mod seat;
pub mod settings;
pub mod study;
