//! What everything is drawn with: the surface, its layout, styles and glyphs.

pub mod bars;
pub mod glyphs;
pub mod layout;
pub mod surface;
pub mod theme;
