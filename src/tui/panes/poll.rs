//! A poll's histogram. It lies over the log, so that the run and the question stay in sight.

use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::Span;
use unicode_width::UnicodeWidthStr;

use crate::course::{Bar, Poll};
use crate::tui::layout::{Arrangement, Pane, has_room};
use crate::tui::player::Outlook;
use crate::tui::surface::{Surface, fitted};

const LEAST_COLUMN_WIDTH: u16 = 18;
/// Of a histogram that has no log to lie over.
const OWN_HEIGHT: u16 = 4;

/// Not for someone who has turned to the log, or has zoomed in.
pub fn draw(poll: &Poll, title: &str, outlook: Outlook, screen: Rect, surface: &mut Surface) {
    if outlook.focus == Pane::Log || matches!(outlook.arrangement, Arrangement::Zoomed(_)) {
        return;
    }
    let lesson = surface.imprint.area_of(Pane::Lesson).unwrap_or(screen);
    let over_lesson = Rect { y: lesson.y.saturating_sub(OWN_HEIGHT), height: OWN_HEIGHT, ..lesson };
    let area = surface.imprint.area_of(Pane::Log).filter(|&log| has_room(log)).unwrap_or(over_lesson);
    let inside = surface.popup(area, title);
    let (rows, most_columns) = (usize::from(inside.height.max(1)), (inside.width / LEAST_COLUMN_WIDTH).max(1));
    let bars = fewest(poll, rows * usize::from(most_columns));
    let width = (inside.width + 2) / bars.len().div_ceil(rows).max(1) as u16;
    let most_votes = bars.iter().map(|bar| bar.votes).max().unwrap_or(0).max(1);
    let room = usize::from(width).saturating_sub(most_votes.to_string().len() + 6);
    let label_width = bars.iter().map(|bar| bar.label.width()).max().unwrap_or(0).min(room * 3 / 5);
    for (place, bar) in bars.iter().enumerate() {
        let (mark, style) = match poll.is_revealed && bar.is_right {
            true => ('✓', surface.theme.good.bold()),
            false => (' ', Style::new()),
        };
        let length = (bar.votes * (room - label_width)).div_ceil(most_votes);
        let line = vec![
            Span::styled(format!("{mark} {} ", fitted(&bar.label, label_width)), style),
            Span::styled("█".repeat(length), surface.theme.accent.patch(style)),
            Span::styled(format!(" {}", bar.votes), surface.theme.strong),
        ];
        let column = Rect { x: inside.x + width * (place / rows) as u16, width, ..inside };
        surface.line(column.intersection(inside), place % rows, line);
    }
}

/// Those that do not fit make one bar, which never hides a revealed answer.
fn fewest(poll: &Poll, most: usize) -> Vec<Bar> {
    let mut bars = poll.bars();
    if bars.len() > most {
        bars.sort_by_key(|bar| !(poll.is_revealed && bar.is_right));
        let votes = bars.drain(most - 1..).map(|bar| bar.votes).sum();
        bars.push(Bar { label: "others".to_string(), votes, is_right: false });
    }
    bars
}
