//! Styles, named by role. Text keeps the terminal's own colours, and colour is never the only cue.

use ratatui::style::{Color, Style};

use super::glyphs::Glyphs;
use crate::model::Tone;

/// Colours to tell things apart by, neighbours far from each other. None is the red of a fault or the token's orange.
const SERIES: [u8; 12] = [32, 136, 162, 30, 98, 64, 131, 67, 169, 94, 71, 243];
const WHITE: Color = Color::Indexed(231);

#[derive(Clone, Copy, Debug)]
pub struct Theme {
    pub glyphs: Glyphs,
    pub faint: Style,
    /// For what only guides the eye. It is grey even where a terminal cannot dim.
    pub line: Style,
    pub strong: Style,
    pub selected: Style,
    pub accent: Style,
    pub good: Style,
    pub bad: Style,
    pub waiting: Style,
    pub token: Style,
    series: &'static [u8],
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
            line: tone(244),
            accent: tone(32),
            good: tone(34),
            bad: tone(196).bold(),
            waiting: tone(133),
            token: tone(166).bold(),
            series: &SERIES,
            ..Theme::plain(glyphs)
        }
    }

    /// Sets no colour at all: under `NO_COLOR`, crossterm wipes bold and reverse along with any.
    pub fn plain(glyphs: Glyphs) -> Theme {
        let plain = Style::new();
        Theme {
            glyphs,
            faint: plain.dim(),
            line: plain.dim(),
            strong: plain.bold(),
            selected: plain.reversed(),
            accent: plain,
            good: plain,
            bad: plain.bold(),
            waiting: plain,
            token: plain.bold(),
            series: &[],
        }
    }

    pub fn tone(&self, tone: Tone) -> Style {
        match tone {
            Tone::Plain => Style::new(),
            Tone::Faint => self.faint,
            Tone::Good => self.good,
            Tone::Bad => self.bad,
            Tone::Series(place) => self.series(place),
        }
    }

    /// One of a series of colours, which starts again after the twelfth.
    pub fn series(&self, place: usize) -> Style {
        let colour = place.checked_rem(self.series.len()).map(|place| Color::Indexed(self.series[place]));
        Style { fg: colour, ..Style::new() }
    }

    /// White on the style's colour, or in reverse if it has none.
    pub fn filled(&self, style: Style) -> Style {
        match style.fg {
            Some(colour) => Style::new().fg(WHITE).bg(colour).bold(),
            None => style.reversed(),
        }
    }
}
