//! The single lines at the bottom of the screen.

use ratatui::layout::Rect;
use ratatui::text::{Line, Span};
use unicode_width::UnicodeWidthStr;

use super::surface::{Surface, fitted};

/// In place of the hints.
pub fn notice(text: &str, area: Rect, surface: &mut Surface) {
    surface.line(area, 0, Line::styled(format!(" {text}"), surface.theme.accent.bold()));
}

/// The classroom's line: where this screen stands, and at the right its keys or its numbers.
pub fn strip(left: &str, right: &str, area: Rect, surface: &mut Surface) {
    let style = surface.theme.accent.reversed();
    let fits = left.width() + right.width() + 3 <= area.width.into();
    let right = if fits { format!("{right} ") } else { String::new() };
    let left = fitted(&format!(" {left}"), usize::from(area.width) - right.width());
    surface.line(area, 0, vec![Span::styled(left, style.bold()), Span::styled(right, style)]);
}

/// Drops hints from the middle until they fit: the last one leads to all the others.
pub fn hints(hints: &[(&str, &str)], area: Rect, surface: &mut Surface) {
    let mut hints = hints.to_vec();
    let width = |hints: &[(&str, &str)]| hints.iter().map(|(key, what)| key.width() + what.width() + 3).sum::<usize>();
    while hints.len() > 1 && width(&hints) > usize::from(area.width) + 1 {
        hints.remove(hints.len() - 2);
    }
    let accent = surface.theme.accent.bold();
    let spans = hints.iter().enumerate().flat_map(|(place, (key, what))| {
        [Span::raw(if place == 0 { " " } else { "  " }), Span::styled(*key, accent), Span::raw(format!(" {what}"))]
    });
    surface.line(area, 0, Line::from_iter(spans));
}
