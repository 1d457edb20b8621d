//! What every SVG picture has round it: a title above, and notes below.

use svg::node::element::{Group, Title};
use svg::{Document, Node};

use super::ink::{self, BLACK, Point, SMALL};
use crate::export::plain;
use crate::model::words;

pub const MARGIN: f64 = 16.0;
pub const LINE_HEIGHT: f64 = 21.0;
const LEAST_WIDTH: f64 = 520.0;
const TITLE_SIZE: f64 = 19.0;

/// Filled from the top down.
pub struct Page {
    pub content: Group,
    pub width: f64,
    pub y: f64,
}

impl Page {
    pub fn new(width: f64, title: &str) -> Page {
        let mut page = Page { content: Group::new(), width: width.max(LEAST_WIDTH).ceil(), y: MARGIN };
        for line in page.wrapped(title, TITLE_SIZE).into_iter().filter(|line| !line.is_empty()) {
            let line = ink::text(&line, Point::new(MARGIN, page.y + TITLE_SIZE / 2.0), TITLE_SIZE, BLACK);
            page.content.append(line.set("font-weight", "bold"));
            page.y += TITLE_SIZE + 5.0;
        }
        page
    }

    /// In the middle, under what is there.
    pub fn place(&mut self, drawing: Group, size: Point) {
        let corner = Point::new((self.width - size.x) / 2.0, self.y + MARGIN);
        self.content.append(drawing.set("transform", format!("translate({corner})")));
        self.y += size.y + 2.5 * MARGIN;
    }

    fn wrapped(&self, text: &str, size: f64) -> Vec<String> {
        let text = words::shorten(&plain(text), 400);
        let mean_width = (ink::text_width(&text, size) / text.chars().count().max(1) as f64).max(0.5 * size);
        let columns = (self.width - 4.0 * MARGIN) / (1.1 * mean_width);
        textwrap::wrap(&text, columns as usize).into_iter().map(String::from).collect()
    }

    pub fn paragraph(&mut self, text: &str) {
        for line in self.wrapped(text, SMALL + 1.0) {
            self.content.append(ink::text(&line, Point::new(MARGIN + 32.0, self.y), SMALL + 1.0, BLACK));
            self.y += LINE_HEIGHT;
        }
    }

    pub fn finish(self, title: &str) -> String {
        let (width, height) = (self.width, self.y.ceil());
        let document = Document::new().set("viewBox", (0, 0, width, height)).set("width", width).set("height", height);
        let document = document.set("font-family", "Helvetica, Arial, sans-serif").add(Title::new(plain(title)));
        format!("{}\n", document.add(ink::rectangle(Point::new(0.0, 0.0), width, height, "#fff")).add(self.content))
    }
}
