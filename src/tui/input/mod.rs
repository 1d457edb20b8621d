//! Keys and clicks, and what they mean.

mod event;
pub mod keys;
pub mod line;

pub use event::{Event, Key, KeyCode, Modifier, Mouse};
pub use keys::{Direction, Intent, Role};
