//! Styles, named by role. Text keeps the terminal's own colours, and colour is never the only cue.

use ratatui::style::{Color, Style};

use super::glyphs::Glyphs;

#[derive(Clone, Copy, Debug)]
pub struct Theme {
    pub glyphs: Glyphs,
    pub faint: Style,
    pub strong: Style,
    pub selected: Style,
    pub accent: Style,
    pub good: Style,
    pub bad: Style,
    pub waiting: Style,
    pub token: Style,
}

impl Theme {
    /// For this machine's terminal.
    pub fn local(glyphs: Glyphs) -> Theme {
        let is_plain = std::env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty());
        if is_plain { Theme::plain(glyphs) } else { Theme::coloured(glyphs) }
    }

    /// Mid-tones, which read on a light background and on a dark one.
    pub fn coloured(glyphs: Glyphs) -> Theme {
        let tone = |index| Style::new().fg(Color::Indexed(index));
        Theme {
            accent: tone(32),
            good: tone(34),
            bad: tone(196).bold(),
            waiting: tone(133),
            token: tone(166).bold(),
            ..Theme::plain(glyphs)
        }
    }

    /// Sets no colour at all: under `NO_COLOR`, crossterm wipes bold and reverse along with any.
    pub fn plain(glyphs: Glyphs) -> Theme {
        let plain = Style::new();
        Theme {
            glyphs,
            faint: plain.dim(),
            strong: plain.bold(),
            selected: plain.reversed(),
            accent: plain,
            good: plain,
            bad: plain.bold(),
            waiting: plain,
            token: plain.bold(),
        }
    }
}
