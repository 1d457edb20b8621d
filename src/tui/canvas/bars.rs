//! The single lines at the bottom of the screen.

use ratatui::layout::{Position, Rect};
use ratatui::text::{Line, Span};
use tui_input::Input;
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

/// What is typed, after the start of the line and before the choice that it names. Returns the cursor's place.
pub fn entry_line(mut line: Line, entry: &Input, choice: Option<&str>, area: Rect, surface: &mut Surface) -> Position {
    let (theme, lead) = (surface.theme, line.width());
    let skipped = entry.visual_scroll(usize::from(area.width).saturating_sub(lead + 1));
    line.push_span(Span::styled(String::from_iter(entry.value().chars().skip(skipped)), theme.strong));
    line.extend(choice.map(|choice| Span::styled(format!("  {choice}"), theme.faint)));
    surface.line(area, 0, line);
    let column = (lead + entry.visual_cursor().saturating_sub(skipped)).min(area.width.into());
    Position::new(area.x + column as u16, area.y)
}
