//! A viewer's bytes as keys and clicks.

use std::time::Duration;

use ratatui::layout::Position;
use terminput::{KeyCode as Code, MouseEventKind, ScrollDirection};

use crate::tui::{Event, Key, KeyCode, Modifier, Mouse};

/// An Esc with nothing after it for this long is the key, and not the start of a sequence.
pub const ESCAPE_TIME: Duration = Duration::from_millis(60);
const ESCAPE: u8 = 0x1b;
const LONGEST_SEQUENCE: usize = 32;

#[derive(Default)]
pub struct Keyboard {
    /// The start of a sequence, which packets may cut anywhere.
    pending: Vec<u8>,
}

impl Keyboard {
    pub fn read(&mut self, bytes: &[u8]) -> Vec<Event> {
        bytes.iter().filter_map(|&byte| self.take(byte)).collect()
    }

    fn take(&mut self, byte: u8) -> Option<Event> {
        if byte == ESCAPE {
            let lone = self.lone_escape();
            self.pending = vec![ESCAPE];
            return lone;
        }
        self.pending.push(byte);
        match terminput::Event::parse_from(&self.pending) {
            Ok(None) if self.pending.len() < LONGEST_SEQUENCE => None,
            parsed => {
                self.pending.clear();
                translate(parsed.ok()??)
            }
        }
    }

    pub fn holds_escape(&self) -> bool {
        self.pending == [ESCAPE]
    }

    pub fn lone_escape(&mut self) -> Option<Event> {
        self.holds_escape().then(|| {
            self.pending.clear();
            Event::Key(KeyCode::Esc.into())
        })
    }
}

fn translate(event: terminput::Event) -> Option<Event> {
    match event {
        terminput::Event::Key(key) => translate_key(key).map(Event::Key),
        terminput::Event::Mouse(terminput::MouseEvent { kind, column, row, .. }) => {
            let kind = match kind {
                MouseEventKind::Down(_) => Mouse::Click,
                MouseEventKind::Scroll(ScrollDirection::Up) => Mouse::ScrollUp,
                MouseEventKind::Scroll(ScrollDirection::Down) => Mouse::ScrollDown,
                _ => return None,
            };
            Some(Event::Mouse(kind, Position::new(column, row)))
        }
        _ => None,
    }
}

fn translate_key(key: terminput::KeyEvent) -> Option<Key> {
    let is_control = key.modifiers.contains(terminput::KeyModifiers::CTRL);
    let code = match key.code {
        // Some terminals send Ctrl-H for Backspace.
        Code::Char('h') if is_control => return Some(KeyCode::Backspace.into()),
        Code::Char(letter) => KeyCode::Char(letter),
        Code::Tab if key.modifiers.contains(terminput::KeyModifiers::SHIFT) => KeyCode::BackTab,
        Code::Tab => KeyCode::Tab,
        Code::Enter => KeyCode::Enter,
        Code::Esc => KeyCode::Esc,
        Code::Backspace => KeyCode::Backspace,
        Code::Delete => KeyCode::Delete,
        Code::Left => KeyCode::Left,
        Code::Right => KeyCode::Right,
        Code::Up => KeyCode::Up,
        Code::Down => KeyCode::Down,
        Code::Home => KeyCode::Home,
        Code::End => KeyCode::End,
        Code::PageUp => KeyCode::PageUp,
        Code::PageDown => KeyCode::PageDown,
        Code::F(number) => KeyCode::F(number),
        _ => return None,
    };
    let plain = if key.modifiers.contains(terminput::KeyModifiers::ALT) { Modifier::Alt } else { Modifier::None };
    Some(Key { code, modifier: if is_control { Modifier::Ctrl } else { plain } })
}
