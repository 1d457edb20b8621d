//! Lines and labels on a patch of the screen, in cells counted from its corner.

use ratatui::buffer::Cell;
use ratatui::layout::Rect;
use ratatui::style::Style;
use unicode_width::UnicodeWidthStr;

use crate::tui::selection::Selection;
use crate::tui::surface::{Surface, Target};

/// The middle of a cell has whole coordinates.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Point {
    pub x: f64,
    pub y: f64,
}

impl Point {
    pub fn new(x: f64, y: f64) -> Point {
        Point { x, y }
    }

    pub fn toward(self, other: Point, share: f64) -> Point {
        Point::new(self.x + (other.x - self.x) * share, self.y + (other.y - self.y) * share)
    }

    pub fn shifted(self, x: f64, y: f64) -> Point {
        Point::new(self.x + x, self.y + y)
    }

    /// Of glyphs for east and then clockwise, the one that points to `other`. A cell is twice as tall as wide.
    pub fn pointer(self, other: Point, compass: &[char]) -> char {
        let turns = (2.0 * (other.y - self.y)).atan2(other.x - self.x) / std::f64::consts::TAU;
        compass[((turns * compass.len() as f64).round() as i64).rem_euclid(compass.len() as i64) as usize]
    }
}

const BRAILLE: u32 = 0x2800;
/// By row and column of the cell.
const DOTS: [[u32; 2]; 4] = [[0x01, 0x08], [0x02, 0x10], [0x04, 0x20], [0x40, 0x80]];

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

    /// Box characters if it is level or upright, and braille dots if it slants.
    pub fn line(&mut self, from: Point, to: Point, style: Style) {
        const MOST_DOTS: f64 = 4000.0;
        let (across, down) = ((to.x - from.x).abs(), (to.y - from.y).abs());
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

    pub fn is_free(&self, centre: Point, text: &str) -> bool {
        self.extent(centre, text).is_some_and(|extent| !self.taken.iter().any(|taken| taken.intersects(extent)))
    }

    pub fn label(&mut self, centre: Point, text: &str, style: Style, thing: Option<Selection>) {
        let Some(extent) = self.extent(centre, text) else { return };
        self.surface.buffer.set_string(extent.x, extent.y, text, Style::reset().patch(style));
        self.taken.push(extent);
        thing.inspect(|&thing| self.surface.mark(extent, Target::Thing(thing)));
    }

    /// Writes the first of the texts that fits at one of the places without covering another label.
    pub fn squeeze(&mut self, places: &[Point], texts: &[String], style: Style, thing: Option<Selection>) {
        let mut options = texts.iter().flat_map(|text| places.iter().map(move |&place| (place, text)));
        if let Some((place, text)) = options.find(|&(place, text)| self.is_free(place, text)) {
            self.label(place, text, style, thing);
        }
    }
}
