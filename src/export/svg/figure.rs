//! A problem's own illustration: a grid, intervals or bars.

use itertools::Itertools;
use svg::Node;
use svg::node::element::Group;

use super::ink::{self, BLACK, GREY, Point, SMALL};
use super::{MARGIN, Page};
use crate::export::{Detail, Story};
use crate::model::{Datum, Figure, FigureBody, GridRow, RowLabel, Stretch, Tone, words};

const ROW: f64 = 32.0;
const TEXT_SIZE: f64 = 14.0;
const MOST_CHARS: usize = 40;

pub fn write(story: &Story, figure: Figure) -> String {
    let figure = if story.detail == Detail::Full { figure } else { figure.unjudged() };
    let (body, size) = match &figure.body {
        FigureBody::Grid { headings, rows } => grid(story, headings, rows),
        FigureBody::Intervals(stretches) => intervals(story, stretches),
        FigureBody::Bars(bars) => self::bars(story, bars),
    };
    let mut page = Page::new(size.x + 2.0 * MARGIN, &figure.title);
    page.place(body, size);
    figure.caption.iter().for_each(|(caption, _)| page.paragraph(&story.named(caption)));
    page.finish(&figure.title)
}

/// All print light.
fn fill(tone: Tone) -> &'static str {
    const SERIES: [&str; 5] = ["#dbe9fb", "#fdf0c8", "#ecdcf7", "#d5f1ee", "#fde0cf"];
    match tone {
        Tone::Plain => "#f2f2f2",
        Tone::Faint => "#fff",
        Tone::Good => "#dff2e4",
        Tone::Bad => "#fad4d9",
        Tone::Series(place) => SERIES[place % SERIES.len()],
    }
}

/// A column of row labels, and its width.
fn labels(labels: impl Iterator<Item = String>, top: f64) -> (Group, f64) {
    let (mut column, mut width) = (Group::new(), 0.0_f64);
    for (row, label) in labels.map(|label| words::shorten(&label, MOST_CHARS)).enumerate() {
        width = width.max(ink::text_width(&label, TEXT_SIZE * 1.1) + 14.0);
        column.append(
            ink::text(&label, Point::new(0.0, top + (row as f64 + 0.5) * ROW), TEXT_SIZE, BLACK)
                .set("font-weight", "bold"),
        );
    }
    (column, width)
}

fn boxed(text: &str, corner: Point, width: f64, tone: Tone, frame: f64) -> Group {
    let ground = ink::rectangle(corner.shifted(0.0, 3.0), width, ROW - 6.0, fill(tone))
        .set("stroke", BLACK)
        .set("stroke-width", frame);
    let text = ink::text(&words::shorten(text, MOST_CHARS), corner.shifted(width / 2.0, ROW / 2.0), TEXT_SIZE, BLACK);
    Group::new().add(ground).add(text.set("text-anchor", "middle"))
}

/// A cell that can no longer change has a thick frame.
fn grid(story: &Story, headings: &[String], rows: &[GridRow]) -> (Group, Point) {
    let name = |row: &GridRow| match &row.label {
        RowLabel::Process(process) => story.name(*process),
        RowLabel::Text(text) => text.clone(),
    };
    let (mut grid, left) = labels(rows.iter().map(name), ROW / 2.0);
    let texts = rows.iter().flat_map(|row| &row.cells).map(|cell| &cell.text).chain(headings);
    let pitch =
        texts.map(|text| ink::text_width(&words::shorten(text, MOST_CHARS), TEXT_SIZE) + 22.0).fold(48.0, f64::max);
    for (column, heading) in headings.iter().enumerate() {
        let centre = Point::new(left + (column as f64 + 0.5) * pitch - 2.0, 6.0);
        grid.append(ink::text(&story.named(heading), centre, SMALL, GREY).set("text-anchor", "middle"));
    }
    for (row, cells) in rows.iter().map(|row| &row.cells).enumerate() {
        for (column, cell) in cells.iter().enumerate().filter(|(_, cell)| !cell.text.is_empty()) {
            let corner = Point::new(left + column as f64 * pitch, (row as f64 + 0.5) * ROW);
            grid.append(boxed(&cell.text, corner, pitch - 4.0, cell.tone, if cell.is_final { 2.5 } else { 0.5 }));
        }
    }
    (grid, Point::new(left + headings.len() as f64 * pitch, (rows.len() as f64 + 0.5) * ROW))
}

/// One that goes on has a dashed frame, and a dot marks its point.
fn intervals(story: &Story, stretches: &[Stretch]) -> (Group, Point) {
    let roster = &story.setup().roster;
    let (mut lanes, left) = labels(roster.iter().map(|process| story.name(process)), 0.0);
    let unit = stretches
        .iter()
        .map(|stretch| ink::text_width(&words::shorten(&stretch.label, MOST_CHARS), TEXT_SIZE) + 16.0)
        .fold(60.0, f64::max);
    let end = stretches.iter().map(|stretch| stretch.to.unwrap_or(stretch.from + 1)).max().unwrap_or(1);
    for stretch in stretches {
        let (top, length) = (stretch.process.slot() as f64 * ROW, stretch.to.unwrap_or(end) - stretch.from);
        let bar = boxed(
            &stretch.label,
            Point::new(left + stretch.from as f64 * unit, top),
            length as f64 * unit,
            stretch.tone,
            1.0,
        );
        lanes.append(bar.set("stroke-dasharray", if stretch.to.is_some() { "none" } else { "4 3" }));
        stretch
            .point
            .inspect(|point| lanes.append(ink::dot(Point::new(left + point * unit, top + ROW - 3.0), 4.0, BLACK)));
    }
    (lanes, Point::new(left + end as f64 * unit, roster.len() as f64 * ROW))
}

fn bars(story: &Story, bars: &[(String, f64)]) -> (Group, Point) {
    const WIDTH: f64 = 320.0;
    let (mut chart, left) = labels(bars.iter().map(|(label, _)| story.named(label)), 0.0);
    let (least, most) = bars.iter().map(|&(_, length)| length).chain([0.0]).minmax().into_option().unwrap_or_default();
    let x = |length: f64| left + WIDTH * (length - least) / (most - least).max(f64::MIN_POSITIVE);
    for (row, &(_, length)) in bars.iter().enumerate() {
        let (from, to, top) = (x(length.min(0.0)), x(length.max(0.0)), row as f64 * ROW);
        chart.append(boxed("", Point::new(from, top), (to - from).max(1.0), Tone::Series(0), 1.0));
        let figure = Datum::number((length * 100.0).round() / 100.0).to_string();
        chart.append(ink::text(&figure, Point::new(to + 6.0, top + ROW / 2.0), TEXT_SIZE, BLACK));
    }
    (chart, Point::new(left + WIDTH + 70.0, bars.len() as f64 * ROW))
}
