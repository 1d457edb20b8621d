//! The page that tells a class how to join.

use qrcodegen::{QrCode, QrCodeEcc};
use ratatui::layout::Rect;
use ratatui::style::{Color, Style};

use crate::tui::canvas::{Glyphs, Surface, centred, wrapped};

const TITLE: &str = "Join the class";
const TEXT_WIDTH: u16 = 74;
const LEAST_TEXT_WIDTH: u16 = 36;
/// The light modules round a QR code.
const MARGIN: i32 = 2;
const GAP: u16 = 2;
/// The frame and its padding.
const FRAME: (u16, u16) = (4, 2);

#[derive(Clone, Default)]
pub struct Invitation {
    /// For the last row of the presenter's screen.
    pub line: String,
    pub text: String,
    /// For a phone's camera.
    pub link: Option<String>,
}

/// How many columns a module takes. Its height is half that in rows.
#[derive(Clone, Copy)]
struct Scale(u16);

impl Scale {
    fn size_of(self, code: &QrCode) -> (u16, u16) {
        let columns = (code.size() + 2 * MARGIN) as u16 * self.0;
        (columns, columns.div_ceil(2))
    }
}

impl Invitation {
    pub fn draw(&self, screen: Rect, surface: &mut Surface) {
        let code = self.link.as_ref().and_then(|link| QrCode::encode_text(link, QrCodeEcc::Low).ok());
        let scales = if surface.theme.glyphs == Glyphs::Ascii { &[Scale(2)][..] } else { &[Scale(2), Scale(1)] };
        let fits = |(width, height)| {
            width + GAP + LEAST_TEXT_WIDTH + FRAME.0 <= screen.width && height + FRAME.1 <= screen.height
        };
        let code = code.and_then(|code| Some((*scales.iter().find(|scale| fits(scale.size_of(&code)))?, code)));
        let (indent, code_rows) =
            code.as_ref().map(|(scale, code)| scale.size_of(code)).map_or((0, 0), |(width, rows)| (width + GAP, rows));
        let width = screen.width.saturating_sub(FRAME.0 + indent).min(TEXT_WIDTH);
        let lines = wrapped(&self.text, width, Style::new());
        let rows = lines.len().max(code_rows.into()) + usize::from(FRAME.1);
        let inside = surface.popup(centred(screen, (indent + width + FRAME.0).into(), rows), TITLE);
        surface.page(Rect { x: inside.x + indent, width, ..inside }, lines, 0, "enlarge the window");
        if let Some((scale, code)) = code {
            draw_code(&code, scale, Rect { width: indent - GAP, height: code_rows, ..inside }, surface);
        }
    }
}

/// Black on white whatever the theme, or a camera could not read it.
fn draw_code(code: &QrCode, Scale(scale): Scale, area: Rect, surface: &mut Surface) {
    for place in area.intersection(surface.buffer.area).positions() {
        let module = |half: u16| {
            let [x, y] = [place.x - area.x, 2 * (place.y - area.y) + half].map(|step| i32::from(step / scale) - MARGIN);
            Color::Indexed(if code.get_module(x, y) { 16 } else { 231 })
        };
        let (upper, lower) = (module(0), module(1));
        surface.buffer[place].set_char(if upper == lower { ' ' } else { '▀' }).set_fg(upper).set_bg(lower);
    }
}
