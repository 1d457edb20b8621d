//! The local terminal's keys and clicks, as the screen's own events.

use crossterm::event::{self, KeyCode as Code, KeyEvent, KeyModifiers, MouseButton, MouseEventKind};
use ratatui::layout::Position;

use crate::tui::input::{Event, Key, KeyCode, Modifier, Mouse};

pub fn translate(event: event::Event) -> Option<Event> {
    match event {
        event::Event::Key(key) if !key.is_release() => Some(Event::Key(translate_key(key))),
        event::Event::Mouse(mouse) => {
            let kind = match mouse.kind {
                MouseEventKind::Down(MouseButton::Left | MouseButton::Right) => Mouse::Click,
                MouseEventKind::ScrollUp => Mouse::ScrollUp,
                MouseEventKind::ScrollDown => Mouse::ScrollDown,
                _ => return None,
            };
            Some(Event::Mouse(kind, Position::new(mouse.column, mouse.row)))
        }
        event::Event::Resize(..) => Some(Event::Resize),
        _ => None,
    }
}

fn translate_key(key: KeyEvent) -> Key {
    const ALT_GR: KeyModifiers = KeyModifiers::CONTROL.union(KeyModifiers::ALT);
    let code = match key.code {
        Code::Char(letter) => KeyCode::Char(letter),
        Code::F(number) => KeyCode::F(number),
        Code::Enter => KeyCode::Enter,
        Code::Esc => KeyCode::Esc,
        Code::Tab => KeyCode::Tab,
        Code::BackTab => KeyCode::BackTab,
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
        _ => KeyCode::Other,
    };
    let modifier = match (key.modifiers, code) {
        (KeyModifiers::NONE, _) | (KeyModifiers::SHIFT | ALT_GR, KeyCode::Char(_)) => Modifier::None,
        (KeyModifiers::CONTROL, _) => Modifier::Ctrl,
        (KeyModifiers::ALT, _) => Modifier::Alt,
        _ => Modifier::Other,
    };
    Key { code, modifier }
}
