//! What the user does. The local terminal and the SSH server each translate into these.

use ratatui::layout::Position;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Event {
    Key(Key),
    Mouse(Mouse, Position),
    Resize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mouse {
    Click,
    ScrollUp,
    ScrollDown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Key {
    pub code: KeyCode,
    pub modifier: Modifier,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum KeyCode {
    Char(char),
    F(u8),
    Enter,
    Esc,
    Tab,
    BackTab,
    Backspace,
    Delete,
    Left,
    Right,
    Up,
    Down,
    Home,
    End,
    PageUp,
    PageDown,
    Other,
}

/// Shift and AltGr do not count when they only choose the character.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Modifier {
    None,
    Ctrl,
    Alt,
    Other,
}

impl Event {
    pub fn key(self) -> Option<Key> {
        if let Event::Key(key) = self { Some(key) } else { None }
    }
}

impl Key {
    pub const CTRL_C: Key = Key { code: KeyCode::Char('c'), modifier: Modifier::Ctrl };
    /// Whatever carries the frames repaints the whole terminal on this key.
    pub const CTRL_L: Key = Key { code: KeyCode::Char('l'), modifier: Modifier::Ctrl };

    /// A letter with Ctrl, which is for editing a line and never for the letter's own meaning.
    pub fn is_chord(self) -> bool {
        self.has_ctrl() && matches!(self.code, KeyCode::Char(_))
    }

    pub fn has_ctrl(self) -> bool {
        self.modifier == Modifier::Ctrl
    }
}

impl From<KeyCode> for Key {
    fn from(code: KeyCode) -> Key {
        Key { code, modifier: Modifier::None }
    }
}
