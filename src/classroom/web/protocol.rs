//! What the page and the server say to each other, in JSON. Both are in one binary, so it has no version.

use std::io::{self, Write};

use ratatui::buffer::{Buffer, Cell};
use ratatui::style::{Color, Modifier as Style};
use serde::Deserialize;
use serde_json::{Map, Value};
use unicode_width::UnicodeWidthStr;

use crate::tui::{Event, Key, KeyCode, Modifier, Mouse, Trail};

pub const MOST_LINE_CHARS: usize = 400;

#[derive(Deserialize)]
pub struct Hello {
    pub name: String,
    /// Drawn by the page, and kept in the browser.
    pub token: [u32; 4],
    pub size: [u32; 2],
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Said {
    Size([u32; 2]),
    Key(String),
    /// An answer from a button or a phone's own keyboard. It replaces what is typed, and is entered.
    Line(String),
    Mouse(Mouse, u16, u16),
    Trail(Trail),
}

/// What a message counts for against the limit on input: as much as an SSH client's key, and a little for its length.
pub fn cost(bytes: usize) -> usize {
    8 + bytes.isqrt()
}

pub fn key(name: &str) -> Option<Event> {
    name.parse().ok().map(Event::Key)
}

pub fn line(text: &str) -> Vec<Event> {
    let clear = Key { code: KeyCode::Char('u'), modifier: Modifier::Ctrl };
    let typed = text.chars().filter(|letter| !letter.is_control()).take(MOST_LINE_CHARS).map(KeyCode::Char);
    [clear].into_iter().chain(typed.chain([KeyCode::Enter]).map(Key::from)).map(Event::Key).collect()
}

/// A list: what is new besides the cells, and then each run of cells.
pub fn frame(news: Map<String, Value>, patch: &[u8]) -> Option<String> {
    Some(format!("[{}{}]", Value::Object(news), str::from_utf8(patch).ok()?))
}

/// Writes `,[x,y,foreground,background,flags,symbol…]` for each run of changed cells that look alike.
pub fn patch(before: &Buffer, after: &Buffer, bytes: &mut Vec<u8>) -> io::Result<()> {
    let mut run: Option<(u16, u16, [i32; 3])> = None;
    for (x, y, cell) in before.diff_iter(after) {
        let (look @ [foreground, background, flags], symbol) = (look(cell), cell.symbol());
        if run != Some((x, y, look)) {
            write!(bytes, "{},[{x},{y},{foreground},{background},{flags}", if run.is_some() { "]" } else { "" })?;
        }
        bytes.push(b',');
        serde_json::to_writer(&mut *bytes, symbol)?;
        // A wide symbol empties the cell that it covers.
        let is_wide = symbol.len() > 1 && symbol.width() > 1;
        bytes.extend(if is_wide { &b",\"\""[..] } else { b"" });
        run = Some((x + 1 + u16::from(is_wide), y, look));
    }
    bytes.extend(run.map(|_| b']'));
    Ok(())
}

/// A colour is one of a terminal's 256, or -1 for the page's own.
fn look(cell: &Cell) -> [i32; 3] {
    let colour = |colour| if let Color::Indexed(index) = colour { i32::from(index) } else { -1 };
    let flags = [Style::BOLD, Style::DIM, Style::REVERSED, Style::UNDERLINED].into_iter().enumerate();
    [colour(cell.fg), colour(cell.bg), flags.map(|(bit, flag)| i32::from(cell.modifier.contains(flag)) << bit).sum()]
}
