//! The messages in flight, in the order in which they will arrive.

use ratatui::layout::Rect;
use ratatui::text::{Line, Span};
use unicode_width::UnicodeWidthStr;

use super::RunView;
use super::kinds::Kinds;
use crate::tui::canvas::{Pane, Surface, Target, first_visible, fitted, row_of};
use crate::tui::selection::Selection;

const NARROW: u16 = 36;

pub fn draw(run: &RunView, area: Rect, surface: &mut Surface) {
    let (engine, theme) = (run.engine, surface.theme);
    let kinds = Kinds::of(engine, theme);
    let count = run.in_flight_count();
    let inside = run.frame(Pane::Flight, &format!("In flight: {count}"), area, surface);
    let wanted = match run.settings.selection {
        Some(Selection::Message(number)) => run.in_flight().position(|message| message.key.number == number),
        _ => None,
    };
    let room = usize::from(inside.height);
    for (row, message) in run.in_flight().skip(first_visible(wanted.unwrap_or(0), count, room)).take(room).enumerate() {
        let logged = engine.logged(message);
        let this = Selection::Message(logged.number);
        let pointer = if run.is_selected(this) { '›' } else { ' ' };
        let (number, from, to) = (logged.number, run.name(logged.from), run.name(logged.to));
        let route = match inside.width < NARROW {
            true => format!("{pointer}m{number:<2} {from}→{to} "),
            false => format!("{pointer}m{number:<3} {from} → {to}  "),
        };
        let is_doomed = run.seat().sees_all() && engine.health().loss_on_arrival(logged.from, logged.to).is_some();
        let due = Span::styled(
            format!(" {}due {} ", if is_doomed { "✗ " } else { "" }, message.due),
            if is_doomed { theme.bad } else { theme.faint },
        );
        let label_width = usize::from(inside.width).saturating_sub(route.width() + due.width());
        let [full, short, _] = kinds.shortenings(&logged.label);
        let text = if full.width() <= label_width { full } else { short };
        let label = Span::styled(fitted(&text, label_width), kinds.style(&logged.label));
        let line = Line::from(vec![route.into(), label, due]);
        surface.line(inside, row, if run.is_selected(this) { line.style(theme.selected) } else { line });
        surface.mark(row_of(inside, row), Target::Thing(this));
    }
    if count > room {
        let how = if run.settings.focus == Pane::Flight { "↓" } else { "tab here, then ↓" };
        surface.footnote(inside, &format!("{} more: {how}", count - room), theme.faint);
    }
}
