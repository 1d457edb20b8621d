//! What everything is drawn with: the surface, its layout, styles and glyphs.

pub mod bars;
mod controls;
mod glyphs;
pub mod layout;
pub mod sketch;
mod surface;
mod theme;

pub use controls::Controls;
pub use glyphs::Glyphs;
pub use layout::{Arrangement, Needs, Pane, split_bottom, split_right};
pub use surface::{FrameInfo, Surface, Target, centred, first_visible, fitted, hanging, padded, row_of, wrapped};
pub use theme::Theme;
