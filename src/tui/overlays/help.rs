//! The help: the keys, and what the marks on the screen mean.

use itertools::{EitherOrBoth, Itertools};
use ratatui::style::Style;
use ratatui::text::{Line, Span};

use crate::tui::canvas::{Theme, fitted, wrapped};
use crate::tui::input::keys::{Binding, GROUPS};
use crate::tui::input::{Intent, Role};

const LABEL_WIDTH: usize = 10;
const COLUMN_WIDTH: usize = 38;

const LEGEND: &str = "\
(p1) idle   (p1?) wanting   [p1] inside   ★ leader   ◆ token   ✗ down, lost
(p1!) traitor   ⇒ decision   ⊥ no value   ◀ ○ ▶ before, concurrent, after";
const MENUS: &str = "Click a process or a message, or select it and press enter, for its menu.";

/// In two columns if there is room.
pub fn lines(width: u16, role: Role, is_usable: impl Fn(Intent) -> bool, theme: Theme) -> Vec<Line<'static>> {
    let group = |(title, bindings): &(&str, &[Binding])| {
        rows(title, bindings.iter().filter(|binding| is_usable(binding.intent())).collect(), theme)
    };
    let column = |groups: &[(&str, &[Binding])]| groups.iter().flat_map(group).collect_vec();
    let class = rows("Class", role.bindings().iter().collect(), theme);
    let (left, right) = ([class, column(&GROUPS[..2])].concat(), column(&GROUPS[2..]));
    let mut lines: Vec<Line> = if usize::from(width) >= 2 * COLUMN_WIDTH {
        let beside = |pair: EitherOrBoth<Vec<Span<'static>>>| {
            let (left, right) = pair.or(vec![fitted("", COLUMN_WIDTH).into()], Vec::new());
            Line::from([left, right].concat())
        };
        left.into_iter().zip_longest(right).map(beside).collect()
    } else {
        left.into_iter().chain(right).map(Line::from).collect()
    };
    lines.pop();
    let notes = [LEGEND].into_iter().chain(is_usable(Intent::Menu).then_some(MENUS));
    lines.extend(notes.flat_map(|note| wrapped(note, width, Style::new())));
    lines
}

fn rows(title: &str, bindings: Vec<&Binding>, theme: Theme) -> Vec<Vec<Span<'static>>> {
    if bindings.is_empty() {
        return Vec::new();
    }
    let row = |binding: &Binding| {
        let label = Span::styled(fitted(binding.label, LABEL_WIDTH), theme.accent);
        vec![label, fitted(binding.help, COLUMN_WIDTH - LABEL_WIDTH).into()]
    };
    let heading = vec![Span::styled(fitted(title, COLUMN_WIDTH), theme.strong)];
    [heading].into_iter().chain(bindings.into_iter().map(row)).chain([vec![fitted("", COLUMN_WIDTH).into()]]).collect()
}
