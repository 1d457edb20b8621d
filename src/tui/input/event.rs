//! What the user does. The local terminal and the classroom each translate into these.

use std::str::FromStr;

use ratatui::layout::Position;
use serde::Deserialize;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Event {
    Key(Key),
    Mouse(Mouse, Position),
    Resize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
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

/// By the name that the hints give it, as in `enter`, `←`, `f2` and `ctrl-u`.
impl FromStr for Key {
    type Err = ();

    fn from_str(name: &str) -> Result<Key, ()> {
        let prefixes = [("ctrl-", Modifier::Ctrl), ("alt-", Modifier::Alt), ("", Modifier::None)];
        let (name, modifier) =
            prefixes.iter().find_map(|&(prefix, modifier)| Some((name.strip_prefix(prefix)?, modifier))).ok_or(())?;
        let code = match name {
            "space" => KeyCode::Char(' '),
            "enter" => KeyCode::Enter,
            "esc" => KeyCode::Esc,
            "tab" => KeyCode::Tab,
            "shift-tab" => KeyCode::BackTab,
            "backspace" => KeyCode::Backspace,
            "delete" => KeyCode::Delete,
            "←" | "left" => KeyCode::Left,
            "→" | "right" => KeyCode::Right,
            "↑" | "up" => KeyCode::Up,
            "↓" | "down" => KeyCode::Down,
            "home" => KeyCode::Home,
            "end" => KeyCode::End,
            "pgup" => KeyCode::PageUp,
            "pgdn" => KeyCode::PageDown,
            _ if let Some(Ok(number)) = name.strip_prefix('f').map(str::parse) => KeyCode::F(number),
            _ => KeyCode::Char(name.parse().map_err(drop)?),
        };
        Ok(Key { code, modifier })
    }
}
