//! How the user looks at a run: the settings, the seat, the place in the lesson and the answers given.

pub mod navigation;
mod seat;
mod settings;
mod study;

pub use navigation::Place;
pub use seat::Seat;
pub use settings::ViewSettings;
pub use study::{Reply, Study};
