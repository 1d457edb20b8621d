//! Lines and labels on a patch of the screen, in cells counted from its corner.

use ratatui::buffer::Cell;
use ratatui::layout::Rect;
use ratatui::style::Style;
use unicode_width::UnicodeWidthStr;

pub use crate::export::Point;
use crate::tui::canvas::{Glyphs, Surface, Target};
use crate::tui::selection::Selection;

impl Point {
    pub fn mean(points: impl Iterator<Item = Point>) -> Point {
        points.zip(1..).fold(Point::default(), |mean, (point, count)| mean.toward(point, 1.0 / f64::from(count)))
    }
}

const BRAILLE: u32 = 0x2800;
/// By row and column of the cell.
const DOTS: [[u32; 2]; 4] = [[0x01, 0x08], [0x02, 0x10], [0x04, 0x20], [0x40, 0x80]];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pen {
    Thin,
    Thick,
}

/// The middle of a cell has whole coordinates.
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

    /// A line or a curve through points that are at most a braille dot apart.
    pub fn trace(&mut self, points: &[Point], pen: Pen, style: Style) {
        const LOOK_AHEAD: usize = 3;
        let is_level = points.iter().all(|point| point.y == points[0].y);
        let is_upright = points.iter().all(|point| point.x == points[0].x);
        let is_ascii = self.surface.theme.glyphs == Glyphs::Ascii;
        for (place, &point) in points.iter().enumerate() {
            let (before, after) =
                (points[place.saturating_sub(LOOK_AHEAD)], points[(place + LOOK_AHEAD).min(points.len() - 1)]);
            let (across, down) = (after.x - before.x, after.y - before.y);
            match pen {
                Pen::Thin if is_level => self.put(point, '─', style),
                Pen::Thick if is_level => self.put(point, '━', style),
                Pen::Thin if is_upright => self.put(point, '│', style),
                Pen::Thick if is_upright && !is_ascii => self.put(point, '┃', style),
                _ if is_ascii => {
                    let glyph = ascii_stroke(across, down, point.y - point.y.round());
                    glyph.inspect(|&glyph| self.put(point, if pen == Pen::Thick { '#' } else { glyph }, style));
                }
                Pen::Thin => self.dot(point, style),
                Pen::Thick => {
                    let is_steep = 2.0 * down.abs() > across.abs();
                    self.dot(point, style);
                    self.dot(if is_steep { point.shifted(0.5, 0.0) } else { point.shifted(0.0, 0.25) }, style);
                }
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
}

/// For a line with that slope, which passes `below` the middle of its row. A steep one has one character in each row.
fn ascii_stroke(across: f64, down: f64, below: f64) -> Option<char> {
    match across.abs() / down.abs() {
        3.0.. if below < -0.2 => Some('\''),
        3.0.. => Some(if below > 0.2 { '.' } else { '-' }),
        _ if below.abs() > 0.13 => None,
        ..0.5 => Some('|'),
        _ => Some(if (across > 0.0) == (down > 0.0) { '\\' } else { '/' }),
    }
}
