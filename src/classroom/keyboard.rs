//! A viewer's bytes as keys and clicks.

use std::time::Duration;

use crossterm::event::{Event, KeyCode, KeyEvent, KeyModifiers, MouseButton, MouseEvent, MouseEventKind};
use terminput::{KeyCode as Key, MouseEventKind as Mouse, ScrollDirection};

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
                Mouse::Down(_) => MouseEventKind::Down(MouseButton::Left),
                Mouse::Scroll(ScrollDirection::Up) => MouseEventKind::ScrollUp,
                Mouse::Scroll(ScrollDirection::Down) => MouseEventKind::ScrollDown,
                _ => return None,
            };
            Some(Event::Mouse(MouseEvent { kind, column, row, modifiers: KeyModifiers::NONE }))
        }
        _ => None,
    }
}

fn translate_key(key: terminput::KeyEvent) -> Option<KeyEvent> {
    let is_control = key.modifiers.contains(terminput::KeyModifiers::CTRL);
    let code = match key.code {
        // Some terminals send Ctrl-H for Backspace.
        Key::Char('h') if is_control => return Some(KeyCode::Backspace.into()),
        Key::Char(letter) => KeyCode::Char(letter),
        Key::Tab if key.modifiers.contains(terminput::KeyModifiers::SHIFT) => KeyCode::BackTab,
        Key::Tab => KeyCode::Tab,
        Key::Enter => KeyCode::Enter,
        Key::Esc => KeyCode::Esc,
        Key::Backspace => KeyCode::Backspace,
        Key::Delete => KeyCode::Delete,
        Key::Left => KeyCode::Left,
        Key::Right => KeyCode::Right,
        Key::Up => KeyCode::Up,
        Key::Down => KeyCode::Down,
        Key::Home => KeyCode::Home,
        Key::End => KeyCode::End,
        Key::PageUp => KeyCode::PageUp,
        Key::PageDown => KeyCode::PageDown,
        Key::F(number) => KeyCode::F(number),
        _ => return None,
    };
    Some(KeyEvent::new(code, if is_control { KeyModifiers::CONTROL } else { KeyModifiers::NONE }))
}
