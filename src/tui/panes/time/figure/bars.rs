//! Bars from one zero line, each with its label before it and its length after it.

use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use unicode_width::UnicodeWidthStr;

use super::spread;
use crate::tui::canvas::{Surface, fitted};
use crate::tui::panes::time::holdings::brief;

const USUAL_LENGTH: usize = 30;

pub fn wanted_size(bars: &[(String, f64)]) -> (usize, usize) {
    let (labels, numbers) = widths(bars);
    (labels + USUAL_LENGTH + numbers, bars.len())
}

/// Where not all fit, the last ones stay. Returns a note on those left out.
pub fn draw(bars: &[(String, f64)], area: Rect, surface: &mut Surface) -> Option<String> {
    let (theme, earlier) = (surface.theme, bars.len().saturating_sub(area.height.into()));
    let bars = &bars[earlier..];
    let (labels, numbers) = widths(bars);
    let labels = labels.min(usize::from(area.width) / 3);
    let room = usize::from(area.width).saturating_sub(labels + numbers + 1);
    let lengths = || bars.iter().map(|&(_, length)| length).filter(|length| length.is_finite());
    let (least, most) = (lengths().fold(0.0, f64::min), lengths().fold(0.0, f64::max));
    let cells = |length: f64| (length.abs() / (most - least) * room as f64).round().min(room as f64) as usize;
    let (zero, (pitch, top)) = (cells(least), spread(bars.len(), area.height.into(), 2));
    for (&(ref label, length), line) in bars.iter().zip((top..).step_by(pitch)) {
        let (left, right) =
            if length < 0.0 { (cells(length).min(zero), 0) } else { (0, cells(length).min(room - zero)) };
        let spans = vec![
            Span::styled(fitted(label, labels) + &" ".repeat(zero - left), Style::new()),
            Span::styled("█".repeat(left), theme.waiting),
            Span::styled("│", theme.faint),
            Span::styled("█".repeat(right), theme.accent),
            Span::styled(format!(" {}", brief(length)), theme.strong),
        ];
        surface.line(area, line, Line::from(spans));
    }
    (earlier > 0).then(|| format!("▲ {earlier} more"))
}

/// Of the labels and of the numbers, each with a blank.
fn widths(bars: &[(String, f64)]) -> (usize, usize) {
    bars.iter().fold((0, 0), |(labels, numbers), (label, length)| {
        (labels.max(label.width() + 1), numbers.max(brief(*length).len() + 1))
    })
}
