//! What the watched process has seen in one of two runs, marked where it is the same in the other.

use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use ratatui::widgets::{Block, Widget};

use crate::lesson::Views;
use crate::model::Roster;
use crate::tui::canvas::{Surface, first_visible, padded};

/// It shows the latest lines or, once the views have parted, the place where they did.
pub fn draw(views: &Views, side: usize, roster: &Roster, area: Rect, surface: &mut Surface) {
    let (theme, lines) = (surface.theme, &views.lines[side]);
    let title = Span::styled(format!(" What {} sees ", roster.called(views.process)), theme.strong.not_dim());
    let block = Block::bordered().border_style(theme.faint).title(title);
    let inside = padded(block.inner(area));
    block.render(area, surface.buffer);
    let longest = views.lines.iter().map(Vec::len).max().unwrap_or(0);
    let first = first_visible(if views.have_parted { views.shared } else { longest }, longest, inside.height.into());
    for (row, place) in (first..longest).take(inside.height.into()).enumerate() {
        let (mark, style) = match place {
            _ if place < views.shared => ('=', theme.good),
            _ if place == views.shared && views.have_parted => ('≠', theme.bad),
            _ => (' ', Style::new()),
        };
        surface.line(
            inside,
            row,
            Line::styled(format!("{mark} {}", roster.named(lines.get(place).map_or("", String::as_str))), style),
        );
    }
    match views.have_parted {
        true => surface.footnote(inside, "≠ the views part here", theme.bad),
        false if lines.len() < longest => surface.footnote(inside, "the other run is ahead", theme.faint),
        false if lines.len() > views.shared => surface.footnote(inside, "this run is ahead", theme.faint),
        false => surface.footnote(inside, "= the same in both runs", theme.good),
    }
}
