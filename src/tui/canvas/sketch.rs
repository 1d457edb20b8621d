//! Lines and labels on a patch of the screen, in cells counted from its corner.

use ratatui::buffer::Cell;
use ratatui::layout::Rect;
use ratatui::style::Style;
use unicode_width::UnicodeWidthStr;

pub use crate::export::Point;
use crate::tui::canvas::{Glyphs, Surface, Target};
use crate::tui::selection::Selection;

/// On screen, the middle of a cell has whole coordinates.
impl Point {
    /// Of glyphs for east and then clockwise, the one that points to `other`. A cell is twice as tall as wide.
    pub fn pointer(self, other: Point, compass: &[char]) -> char {
        let turns = (2.0 * (other.y - self.y)).atan2(other.x - self.x) / std::f64::consts::TAU;
        compass[((turns * compass.len() as f64).round() as i64).rem_euclid(compass.len() as i64) as usize]
    }
}

const BRAILLE: u32 = 0x2800;
/// By row and column of the cell.
const DOTS: [[u32; 2]; 4] = [[0x01, 0x08], [0x02, 0x10], [0x04, 0x20], [0x40, 0x80]];

/// A label that could go in several places, the best first, and in several lengths, the longest first.
pub struct Label {
    pub places: Vec<Point>,
    pub texts: Vec<String>,
    pub style: Style,
    pub thing: Option<Selection>,
}

pub struct Sketch<'s, 'b> {
    pub surface: &'s mut Surface<'b>,
    area: Rect,
    /// What labels have covered.
    taken: Vec<Rect>,
}

impl<'s, 'b> Sketch<'s, 'b> {
    pub fn new(area: Rect, surface: &'s mut Surface<'b>) -> Self {
        Sketch { surface, area, taken: Vec::new() }
    }

    fn cell(&mut self, at: Point) -> Option<&mut Cell> {
        let (x, y) = ((at.x + 0.5).floor(), (at.y + 0.5).floor());
        let is_within = (0.0..self.area.width.into()).contains(&x) && (0.0..self.area.height.into()).contains(&y);
        is_within.then(|| self.surface.buffer.cell_mut((self.area.x + x as u16, self.area.y + y as u16)))?
    }

    pub fn put(&mut self, at: Point, glyph: char, style: Style) {
        if let Some(cell) = self.cell(at) {
            cell.reset();
            cell.set_char(glyph).set_style(style);
        }
    }

    /// Box characters if it is level or upright, and braille dots or else slashes if it slants.
    pub fn line(&mut self, from: Point, to: Point, style: Style) {
        const MOST_DOTS: f64 = 4000.0;
        let (across, down) = ((to.x - from.x).abs(), (to.y - from.y).abs());
        if self.surface.theme.glyphs == Glyphs::Ascii && down >= 1.0 && (down / 2.0..=3.0 * down).contains(&across) {
            let slash = if (to.x > from.x) == (to.y > from.y) { '╲' } else { '╱' };
            return (0..=down as u32).for_each(|row| self.put(from.toward(to, f64::from(row) / down), slash, style));
        }
        let dots = (2.0 * across).max(4.0 * down).clamp(1.0, MOST_DOTS).ceil();
        for point in (0..=dots as u32).map(|dot| from.toward(to, f64::from(dot) / dots)) {
            match (across, down) {
                (_, 0.0) => self.put(point, '─', style),
                (0.0, _) => self.put(point, '│', style),
                _ => self.dot(point, style),
            }
        }
    }

    fn dot(&mut self, at: Point, style: Style) {
        let within = |coordinate: f64, parts: usize| {
            (((coordinate + 0.5).rem_euclid(1.0) * parts as f64) as usize).min(parts - 1)
        };
        let Some(cell) = self.cell(at) else { return };
        let before = cell.symbol().chars().next().map(u32::from).filter(|glyph| glyph & !0xff == BRAILLE);
        let glyph = char::from_u32(before.unwrap_or(BRAILLE) | DOTS[within(at.y, 4)][within(at.x, 2)]);
        self.put(at, glyph.unwrap_or('·'), style);
    }

    /// Where the text would go if centred there, moved sideways to stay inside.
    fn extent(&self, centre: Point, text: &str) -> Option<Rect> {
        let width = u16::try_from(text.width()).ok().filter(|&width| width <= self.area.width)?;
        let x = (centre.x - f64::from(width) / 2.0 + 0.5).round().clamp(0.0, f64::from(self.area.width - width));
        let y = Some(centre.y.round()).filter(|y| (0.0..self.area.height.into()).contains(y))?;
        Some(Rect::new(self.area.x + x as u16, self.area.y + y as u16, width, 1))
    }

    /// The first of the places where the text covers nothing. A word also keeps a blank at each side.
    fn room_for(&self, text: &str, places: &[Point], taken: &[Rect]) -> Option<(Point, Rect)> {
        let gap = u16::from(text.width() > 1);
        let is_free = |extent: &Rect| {
            let spaced = Rect { x: extent.x.saturating_sub(gap), width: extent.width + 2 * gap, ..*extent };
            !taken.iter().any(|taken| taken.intersects(spaced))
        };
        places.iter().find_map(|&place| Some((place, self.extent(place, text).filter(is_free)?)))
    }

    pub fn label(&mut self, centre: Point, text: &str, style: Style, thing: Option<Selection>) {
        let Some(extent) = self.extent(centre, text) else { return };
        self.surface.buffer.set_string(extent.x, extent.y, text, Style::reset().patch(style));
        self.taken.push(extent);
        thing.inspect(|&thing| self.surface.mark(extent, Target::Thing(thing)));
    }

    /// Writes the first of the texts that fits at one of the places without covering another label.
    pub fn squeeze(&mut self, places: &[Point], texts: &[String], style: Style, thing: Option<Selection>) {
        let fitting = texts.iter().find_map(|text| Some((self.room_for(text, places, &self.taken)?.0, text)));
        if let Some((place, text)) = fitting {
            self.label(place, text, style, thing);
        }
    }

    /// Shortens all the labels alike, until each has a place and most of the picture stays in sight.
    pub fn place_labels(&mut self, labels: &[Label]) {
        const CELLS_PER_LETTER: usize = 6;
        let texts = |label: &'_ Label, level: usize| label.texts[level.min(label.texts.len() - 1)..].to_vec();
        let all_fit = |&level: &usize| {
            let (mut taken, mut letters) = (self.taken.clone(), 0);
            let mut place = |label| {
                let text = &texts(label, level)[0];
                letters += text.width();
                self.room_for(text, &label.places, &taken).map(|(_, extent)| taken.push(extent)).is_some()
            };
            labels.iter().all(&mut place) && letters * CELLS_PER_LETTER <= self.area.area() as usize
        };
        let last = labels.iter().map(|label| label.texts.len() - 1).max().unwrap_or(0);
        let level = (0..last).find(all_fit).unwrap_or(last);
        labels.iter().for_each(|label| self.squeeze(&label.places, &texts(label, level), label.style, label.thing));
    }
}
