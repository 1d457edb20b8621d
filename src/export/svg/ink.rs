//! The strokes and lettering of the diagram. They use only what slide editors and LaTeX converters import:
//! no style sheet and no markers.

use svg::node::element::{Circle, Group, Path, Rectangle, Text};
use unicode_width::UnicodeWidthChar;

use crate::export::plain;

pub use crate::export::Point;

/// Colour is never the only cue, and all of these print dark.
pub const RED: &str = "#b00020";
pub const BLUE: &str = "#17407c";
pub const GREEN: &str = "#1b7f3b";
pub const BLACK: &str = "#000";
pub const GREY: &str = "#555";
pub const SMALL: f64 = 12.0;
pub const BADGE_RADIUS: f64 = 9.0;

impl std::fmt::Display for Point {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{} {}", tidy(self.x), tidy(self.y))
    }
}

pub fn tidy(length: f64) -> f64 {
    (length * 10.0).round() / 10.0
}

/// An estimate, for the font is the reader's.
pub fn text_width(text: &str, size: f64) -> f64 {
    let em = |c: char| match c {
        ' ' | ',' | '.' | ':' | 'i' | 'l' | 'I' | 't' | 'f' | 'r' | '[' | ']' | '(' | ')' => 0.32,
        'm' | 'w' | 'M' | 'W' => 0.9,
        _ if c.is_uppercase() => 0.72,
        _ => 0.57 * c.width().unwrap_or(1) as f64,
    };
    text.chars().map(em).sum::<f64>() * size
}

/// `at` is the left end, half-way up the letters.
pub fn text(words: &str, at: Point, size: f64, colour: &str) -> Text {
    let baseline = tidy(at.y + 0.35 * size);
    Text::new(plain(words)).set("x", tidy(at.x)).set("y", baseline).set("font-size", size).set("fill", colour)
}

/// Centred on a white ground, so that a line behind it does not strike it through.
pub fn tag(words: &str, centre: Point, colour: &str) -> Group {
    let width = text_width(words, SMALL) + 2.0;
    let ground = rectangle(centre.shifted(-width / 2.0, -SMALL / 2.0), width, SMALL, "#fff").set("opacity", 0.85);
    Group::new().add(ground).add(text(words, centre, SMALL, colour).set("text-anchor", "middle"))
}

/// A message's label, along its arrow.
pub fn turned_tag(words: &str, Spot { centre, angle }: Spot, colour: &str) -> Group {
    tag(words, centre, colour)
        .set("class", "label")
        .set("transform", format!("rotate({} {centre})", tidy(angle.to_degrees())))
}

pub fn rectangle(corner: Point, width: f64, height: f64, fill: &str) -> Rectangle {
    let placed = Rectangle::new().set("x", tidy(corner.x)).set("y", tidy(corner.y));
    placed.set("width", tidy(width)).set("height", tidy(height)).set("fill", fill)
}

pub fn stroke(path: String, colour: &str, width: f64) -> Path {
    Path::new().set("d", path).set("fill", "none").set("stroke", colour).set("stroke-width", width)
}

pub fn line(from: Point, to: Point, colour: &str, width: f64) -> Path {
    stroke(format!("M{from}L{to}"), colour, width)
}

pub fn dot(centre: Point, radius: f64, fill: &str) -> Circle {
    Circle::new().set("cx", tidy(centre.x)).set("cy", tidy(centre.y)).set("r", radius).set("fill", fill)
}

pub fn cross(centre: Point, reach: f64, width: f64) -> Path {
    let [a, b, c, d] = [(-1., -1.), (1., 1.), (-1., 1.), (1., -1.)].map(|(x, y)| centre.shifted(x * reach, y * reach));
    stroke(format!("M{a}L{b}M{c}L{d}"), RED, width)
}

pub fn arrowhead(tip: Point, angle: f64, colour: &str) -> Path {
    let [left, right] = [-3.2, 3.2].map(|aside| tip.moved(angle, -9.0, aside));
    stroke(format!("M{left}L{tip}L{right}Z"), colour, 1.0).set("fill", colour)
}

/// The number of a footnote.
pub fn badge(number: usize, centre: Point) -> Group {
    let ring = dot(centre, BADGE_RADIUS, "#fff").set("stroke", RED).set("stroke-width", 1.5);
    let size = if number < 100 { 11.0 } else { 8.0 };
    Group::new().add(ring).add(text(&number.to_string(), centre, size, RED).set("text-anchor", "middle"))
}

/// Where a label stands.
#[derive(Clone, Copy)]
pub struct Spot {
    pub centre: Point,
    pub angle: f64,
}
