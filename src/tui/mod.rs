mod glyphs;
pub use glyphs::Glyphs;
pub fn show(_: Option<crate::lesson::Lesson>, _: crate::lesson::Overrides, _: Glyphs) -> std::io::Result<()> {
    Ok(())
}
