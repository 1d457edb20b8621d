//! A poll's histogram. It lies over the log, and grows upwards if its labels need more rows.

use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::Span;
use unicode_width::UnicodeWidthStr;

use crate::course::{Bar, Poll};
use crate::model::Roster;
use crate::tui::canvas::layout::has_room;
use crate::tui::canvas::{Arrangement, Pane, Surface, fitted};
use crate::tui::view::ViewSettings;

/// What a column needs beside its label: a mark, a short bar, a count and the gaps.
const BESIDE_LABEL: usize = 16;
const LEAST_BAR: usize = 6;
/// Of a histogram that has no log to lie over.
const OWN_HEIGHT: u16 = 4;

/// Not for someone who has turned to the log, or has zoomed in.
pub fn draw(poll: &Poll, title: &str, roster: &Roster, settings: ViewSettings, screen: Rect, surface: &mut Surface) {
    if settings.focus == Pane::Log || settings.arrangement == Arrangement::Zoomed {
        return;
    }
    let lesson = surface.frame_info.area_of(Pane::Lesson).unwrap_or(screen);
    let over_lesson = Rect { y: lesson.y.saturating_sub(OWN_HEIGHT), height: OWN_HEIGHT, ..lesson };
    let area = surface.frame_info.area_of(Pane::Log).filter(|&log| has_room(log)).unwrap_or(over_lesson);
    let mut bars = poll.bars();
    if poll.question.choices.is_empty() {
        bars.iter_mut().for_each(|bar| bar.label = roster.named(&bar.label));
    }
    let widest = bars.iter().map(|bar| bar.label.width()).max().unwrap_or(0);
    // A log at the side may be too narrow for the choices.
    let is_narrow = usize::from(area.width) < widest + BESIDE_LABEL && area.width < lesson.width;
    let area = if is_narrow { over_lesson } else { area };
    let most_columns = (usize::from(area.width) / (widest + BESIDE_LABEL)).max(1);
    let inside = surface.popup(grown(area, bars.len().div_ceil(most_columns), screen), title);
    let rows = usize::from(inside.height.max(1));
    let bars = fewest(bars, poll, rows * most_columns);
    let width = (inside.width + 2) / bars.len().div_ceil(rows).max(1) as u16;
    let most_votes = bars.iter().map(|bar| bar.votes).max().unwrap_or(0).max(1);
    let room = usize::from(width).saturating_sub(most_votes.to_string().len() + 6);
    let label_width = bars.iter().map(|bar| bar.label.width()).max().unwrap_or(0).min(room.saturating_sub(LEAST_BAR));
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

/// With that many rows inside its frame, as far as the screen's header allows.
fn grown(area: Rect, rows: usize, screen: Rect) -> Rect {
    let lacking = (rows + 2).saturating_sub(area.height.into());
    let extra = lacking.min(area.y.saturating_sub(screen.y + 1).into()) as u16;
    Rect { y: area.y - extra, height: area.height + extra, ..area }
}

/// Those that do not fit make one bar, which never hides a revealed answer.
fn fewest(mut bars: Vec<Bar>, poll: &Poll, most: usize) -> Vec<Bar> {
    if bars.len() > most {
        bars.sort_by_key(|bar| !(poll.is_revealed && bar.is_right));
        let votes = bars.drain(most - 1..).map(|bar| bar.votes).sum();
        bars.push(Bar { label: "others".to_string(), votes, is_right: false });
    }
    bars
}
