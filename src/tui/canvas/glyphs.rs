//! The characters that Jeton draws with, and their stand-ins under `--ascii`.

use std::borrow::Cow;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Glyphs {
    Unicode,
    Ascii,
}

/// Each is one cell wide, as is its stand-in, so a finished screen can be converted cell by cell.
const STAND_INS: &[(&str, char)] = &[
    ("─", '-'),
    ("│┃║┆", '|'),
    ("╎┊", ':'),
    ("┌┐└┘├┤┬┴┼╭╮╰╯┏┓┗┛┣┫┳┻╋┠┨┯┷╂┿╔╗╚╝", '+'),
    ("━═", '='),
    ("←◀◁‹", '<'),
    ("→▶▷›⇒»", '>'),
    ("↑▲△", '^'),
    ("↓▼▽", 'v'),
    ("▌▐▏▕", '|'),
    ("↗↙╱", '/'),
    ("↖↘╲", '\\'),
    ("✓", '+'),
    ("✗×╳", 'x'),
    ("…╌┄", '~'),
    ("●○", 'o'),
    ("◆↺", '@'),
    ("◉", 'O'),
    ("≠", '/'),
    ("█■▰", '#'),
    ("·░▱", '.'),
    ("▒", '%'),
    ("★", '*'),
    ("⊥", '_'),
    ("–", '-'),
];

impl Glyphs {
    /// A user's own letters, such as Greek ones, stay as they are.
    pub fn text(self, text: &str) -> Cow<'_, str> {
        if self == Glyphs::Unicode || text.is_ascii() {
            return text.into();
        }
        text.chars().map(stand_in).collect::<String>().into()
    }
}

fn stand_in(c: char) -> char {
    match c {
        '\u{2800}'..='\u{28ff}' => '.',
        _ => STAND_INS.iter().find(|(glyphs, _)| glyphs.contains(c)).map_or(c, |&(_, plain)| plain),
    }
}
