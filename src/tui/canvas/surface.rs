//! What panes draw on: a buffer that clips, and remembers what lies under each cell for the mouse.

use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect};
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use ratatui::widgets::{Block, BorderType, Clear, Widget};
use unicode_width::UnicodeWidthStr;

use super::controls::Controls;
use super::glyphs::Glyphs;
use super::layout::Pane;
use super::theme::Theme;
use crate::tui::selection::Selection;

/// What a click lands on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    Pane(Pane),
    Thing(Selection),
    /// A line of a menu or of the catalogue.
    Row(usize),
}

/// What input needs to know of the last frame: what lies where, and how far text scrolls.
#[derive(Clone, Debug, Default)]
pub struct FrameInfo {
    /// The topmost last.
    targets: Vec<(Rect, Target)>,
    /// How far the text that has the focus has scrolled, and can.
    pub scroll: usize,
    pub most_scroll: usize,
    pub cursor: Option<Position>,
    pub controls: Controls,
}

impl FrameInfo {
    /// The topmost first.
    pub fn under(&self, position: Position) -> impl Iterator<Item = Target> + '_ {
        self.targets.iter().rev().filter(move |(area, _)| area.contains(position)).map(|&(_, target)| target)
    }

    pub fn area_of(&self, pane: Pane) -> Option<Rect> {
        self.targets.iter().find(|(_, target)| *target == Target::Pane(pane)).map(|&(area, _)| area)
    }

    pub fn panes(&self) -> impl Iterator<Item = Pane> + '_ {
        self.targets.iter().filter_map(|(_, target)| if let Target::Pane(pane) = target { Some(*pane) } else { None })
    }
}

pub struct Surface<'a> {
    pub buffer: &'a mut Buffer,
    pub theme: Theme,
    pub frame_info: FrameInfo,
}

impl Surface<'_> {
    /// Draws on the buffer, and then puts it in the theme's glyphs.
    pub fn paint(buffer: &mut Buffer, theme: Theme, draw: impl FnOnce(&mut Surface)) -> FrameInfo {
        let mut surface = Surface { buffer, theme, frame_info: FrameInfo::default() };
        draw(&mut surface);
        if theme.glyphs == Glyphs::Ascii {
            for cell in &mut surface.buffer.content {
                let plain = Glyphs::Ascii.text(cell.symbol()).into_owned();
                cell.set_symbol(&plain);
            }
        }
        surface.frame_info
    }

    pub fn mark(&mut self, area: Rect, target: Target) {
        self.frame_info.targets.push((area, target));
    }

    /// Writes on a row of the area, counted from 0. Text that does not fit ends in an ellipsis.
    pub fn line<'t>(&mut self, area: Rect, row: usize, line: impl Into<Line<'t>>) {
        let (area, line) = (row_of(area, row).intersection(self.buffer.area), line.into());
        let is_cut = line.width() > area.width.into();
        line.render(area, self.buffer);
        if is_cut && !area.is_empty() {
            self.buffer[(area.right() - 1, area.y)].set_char('…');
        }
    }

    /// Clears the area, frames it, and returns its inside.
    pub fn popup(&mut self, area: Rect, title: &str) -> Rect {
        let area = area.intersection(self.buffer.area);
        Clear.render(area, self.buffer);
        let block = Block::bordered().border_type(BorderType::Rounded).border_style(self.theme.accent);
        let block = block.title(Span::styled(format!(" {title} "), self.theme.strong));
        let inside = block.inner(area);
        block.render(area, self.buffer);
        padded(inside)
    }

    /// Writes on the bottom border of the frame round `inside`, to the right.
    pub fn footnote(&mut self, inside: Rect, text: &str, style: Style) {
        let text = format!(" {text} ");
        let width = (text.width().min(inside.width.into())) as u16;
        let area = Rect::new(inside.right() - width, inside.bottom(), width, 1);
        self.line(area, 0, Span::styled(text, Style::reset().patch(style)));
    }

    /// Shows lines from `scroll` on, and returns how far they can scroll.
    pub fn page(&mut self, inside: Rect, lines: Vec<Line>, scroll: usize, how_to_scroll: &str) -> usize {
        let most_scroll = lines.len().saturating_sub(inside.height.into());
        for (row, line) in lines.into_iter().skip(scroll.min(most_scroll)).take(inside.height.into()).enumerate() {
            self.line(inside, row, line);
        }
        if scroll < most_scroll {
            self.footnote(inside, &format!("▼ more: {how_to_scroll}"), self.theme.accent);
        }
        most_scroll
    }
}

/// Empty if the area has no such row.
pub fn row_of(area: Rect, row: usize) -> Rect {
    match u16::try_from(row) {
        Ok(row) if row < area.height => Rect { y: area.y + row, height: 1, ..area },
        _ => Rect { height: 0, ..area },
    }
}

/// With a blank column at each side.
pub fn padded(area: Rect) -> Rect {
    Rect { x: area.x + area.width.min(1), width: area.width.saturating_sub(2), ..area }
}

/// A box in the middle of the area, no larger than it.
pub fn centred(area: Rect, width: usize, height: usize) -> Rect {
    let (width, height) = (width.min(area.width.into()) as u16, height.min(area.height.into()) as u16);
    Rect::new(area.x + (area.width - width) / 2, area.y + (area.height - height) / 2, width, height)
}

pub fn wrapped(text: &str, width: u16, style: Style) -> Vec<Line<'static>> {
    hanging(Vec::new(), text, width, style)
}

/// Text that starts after `lead`, and keeps to that margin on later lines.
pub fn hanging(lead: Vec<Span<'static>>, text: &str, width: u16, style: Style) -> Vec<Line<'static>> {
    const LEAST_ROOM: usize = 12;
    let margin: usize = lead.iter().map(Span::width).sum();
    let mut lead = Some(lead);
    let room = textwrap::Options::new(usize::from(width).saturating_sub(margin).max(LEAST_ROOM));
    let pieces = textwrap::wrap(text, room.word_splitter(textwrap::WordSplitter::NoHyphenation));
    let line = |piece: std::borrow::Cow<str>| {
        let mut spans = lead.take().unwrap_or_else(|| vec![" ".repeat(margin).into()]);
        spans.push(Span::styled(piece.into_owned(), style));
        Line::from(spans)
    };
    pieces.into_iter().map(line).collect()
}

/// Filled with spaces, or cut, to exactly that many cells.
pub fn fitted(text: &str, width: usize) -> String {
    let mut text = text.to_string();
    if text.width() > width {
        let cuts: Vec<usize> = text.char_indices().map(|(start, _)| start).collect();
        let fitting = cuts.partition_point(|&end| text[..end].width() < width);
        text.truncate(cuts[fitting.saturating_sub(1)]);
        text.extend((width > 0).then_some('…'));
    }
    let gap = width.saturating_sub(text.width());
    text + &" ".repeat(gap)
}

/// The first of `count` rows to show in `room`, so that row `wanted` is among them.
pub fn first_visible(wanted: usize, count: usize, room: usize) -> usize {
    wanted.saturating_sub(room / 2).min(count.saturating_sub(room))
}

#[cfg(test)]
mod tests {
    use super::fitted;

    #[test]
    fn a_text_is_filled_or_cut_to_its_cells() {
        let cases = [
            ("ab", 3, "ab "),
            ("abc", 3, "abc"),
            ("abcd", 3, "ab…"),
            ("日本語", 4, "日… "),
            ("ab", 1, "…"),
            ("a", 0, ""),
        ];
        for (text, width, shown) in cases {
            assert_eq!(fitted(text, width), shown);
        }
        assert_eq!(fitted(&"x".repeat(100_000), 3), "xx…");
    }
}
