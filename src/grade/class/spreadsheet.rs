//! A CSV file as a spreadsheet saves it. Each cell knows its place, so that one can change and no other byte does.

use std::fs::File;
use std::io::Read;
use std::ops::Range;
use std::path::Path;

use csv_core::{ReadFieldResult, ReaderBuilder};
use itertools::Itertools;

use crate::model::words::{self, Mistake};

const MOST_MIB: u64 = 16;
const BOM: &str = "\u{feff}";

pub struct Spreadsheet {
    pub name: String,
    pub separator: u8,
    /// Without the blank ones.
    pub rows: Vec<Row>,
    text: String,
}

pub struct Row {
    /// As a spreadsheet numbers it.
    pub number: usize,
    cells: Vec<Cell>,
}

struct Cell {
    value: String,
    /// With its quotes.
    span: Range<usize>,
}

impl Spreadsheet {
    pub fn read(path: &Path) -> Result<Spreadsheet, Mistake> {
        let (name, mut bytes) = (path.display().to_string(), Vec::new());
        File::open(path)
            .and_then(|file| file.take((MOST_MIB << 20) + 1).read_to_end(&mut bytes))
            .map_err(|error| Mistake::new(format!("cannot read {name}: {error}"), "give the path of a CSV file"))?;
        if bytes.len() as u64 > MOST_MIB << 20 {
            return Err(Mistake::new(format!("{name} is larger than {MOST_MIB} MiB"), "export only one class"));
        }
        let text = String::from_utf8(bytes)
            .map_err(|_| Mistake::new(format!("{name} is not UTF-8 text"), "save it as \"CSV UTF-8\""))?;
        let (separator, rows) = [b'\t', b';', b',']
            .map(|separator| (separator, rows(&text, separator)))
            .into_iter()
            .max_by_key(|(_, rows)| regularity(rows))
            .unwrap_or_default();
        if rows.is_empty() {
            let remedy = "download it again, and never send Jeton's output to a file that it reads";
            return Err(Mistake::new(format!("{name} is empty"), remedy));
        }
        Ok(Spreadsheet { name, separator, rows, text })
    }

    /// The first row that passes for the headings, and the rows under it. Whatever is above it is a title.
    pub fn table(&self, is_heading: impl Fn(&Row) -> bool) -> Option<(&Row, &[Row])> {
        self.rows[self.rows.iter().position(is_heading)?..].split_first()
    }

    pub fn mistake(&self, row: &Row, Mistake { cause, remedy, .. }: Mistake) -> Mistake {
        Mistake::new(format!("{}, row {}: {cause}", self.name, row.number), remedy)
    }

    /// The file, with these numbers in that column. The rows come in order.
    pub fn with_numbers(&self, column: usize, numbers: &[(&Row, String)]) -> String {
        let (mut text, mut copied) = (String::new(), 0);
        for (cell, number) in numbers.iter().filter_map(|(row, number)| Some((row.cells.get(column)?, number))) {
            let is_quoted =
                self.text[cell.span.clone()].starts_with('"') || number.contains(char::from(self.separator));
            let quote = if is_quoted { "\"" } else { "" };
            text.extend([&self.text[copied..cell.span.start], quote, number, quote]);
            copied = cell.span.end;
        }
        text + &self.text[copied..]
    }
}

impl Row {
    /// Empty past the row's end.
    pub fn get(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", |cell| &cell.value)
    }

    pub fn values(&self) -> impl Iterator<Item = &str> + Clone {
        self.cells.iter().map(|cell| cell.value.as_str())
    }

    pub fn width(&self) -> usize {
        self.cells.len()
    }

    /// The first column that has one of these headings.
    pub fn column(&self, headings: &[&str]) -> Option<usize> {
        self.values().position(|value| headings.iter().any(|heading| words::same(heading, value)))
    }
}

/// With a decimal point or a decimal comma.
pub fn number(text: &str) -> Option<f64> {
    let is_plain = text.chars().all(|c| c.is_ascii_digit() || ".,".contains(c));
    text.replace(',', ".").parse().ok().filter(|number: &f64| is_plain && number.is_finite())
}

/// The right separator gives the most rows one width.
fn regularity(rows: &[Row]) -> Option<(usize, usize)> {
    let widths = rows.iter().map(Row::width).filter(|&width| width > 1).counts();
    widths.into_iter().map(|(width, rows)| (rows, width)).max()
}

fn rows(text: &str, separator: u8) -> Vec<Row> {
    let mut reader = ReaderBuilder::new().delimiter(separator).build();
    let (mut rows, mut cells, mut value) = (Vec::new(), Vec::new(), vec![0; text.len() + 1]);
    let (mut start, mut number) = (text.len() - text.trim_start_matches(BOM).len(), 0);
    loop {
        let (mut result, read, length) = reader.read_field(&text.as_bytes()[start..], &mut value);
        let mut raw = &text[start..start + read];
        match result {
            ReadFieldResult::InputEmpty => result = reader.read_field(&[], &mut value[length..]).0,
            _ => raw = &raw[..read.saturating_sub(1)],
        }
        let ReadFieldResult::Field { record_end } = result else { return rows };
        // The reader passes over empty lines, and over the second half of a CRLF.
        let breaks = raw.len() - raw.trim_start_matches(['\r', '\n']).len();
        number +=
            if cells.is_empty() { line_feeds(&text.as_bytes()[start.saturating_sub(1)..start + breaks]) } else { 0 };
        let value = words::clean_line(&String::from_utf8_lossy(&value[..length]));
        cells.push(Cell { value, span: start + breaks..start + raw.len() });
        start += read;
        if record_end {
            let row = Row { number: number + 1, cells: std::mem::take(&mut cells) };
            rows.extend(Some(row).filter(|row| row.values().any(|value| !value.is_empty())));
        }
    }
}

fn line_feeds(bytes: &[u8]) -> usize {
    bytes.iter().filter(|&&byte| byte == b'\n').count()
}
