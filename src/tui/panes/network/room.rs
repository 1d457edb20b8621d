//! Labels, and the cells of the picture that they have taken.

use ratatui::layout::{Position, Rect, Size};
use ratatui::text::Line;

use crate::model::Pid;
use crate::tui::canvas::sketch::Point;

/// What a label stands for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Subject {
    Process(Pid),
    /// Messages in flight, by number.
    Messages(Vec<u64>),
    /// An arrowhead, a weight, a cut or a loss.
    Mark,
}

#[derive(Clone, Debug)]
pub struct Label {
    /// Counted from the corner of the picture.
    pub area: Rect,
    pub rows: Vec<Line<'static>>,
    pub subject: Subject,
}

#[derive(Clone)]
pub struct Room {
    pub size: Size,
    taken: Vec<bool>,
}

impl Room {
    pub fn new(size: Size) -> Room {
        Room { size, taken: vec![false; usize::from(size.width) * usize::from(size.height)] }
    }

    fn index(&self, cell: Position) -> usize {
        usize::from(cell.y) * usize::from(self.size.width) + usize::from(cell.x)
    }

    /// `None` outside the picture.
    pub fn cell(&self, point: Point) -> Option<Position> {
        let (x, y) = ((point.x + 0.5).floor(), (point.y + 0.5).floor());
        let is_within = (0.0..self.size.width.into()).contains(&x) && (0.0..self.size.height.into()).contains(&y);
        is_within.then(|| Position::new(x as u16, y as u16))
    }

    pub fn is_taken(&self, cell: Position) -> bool {
        self.taken[self.index(cell)]
    }

    pub fn free_cells(&self) -> usize {
        self.taken.iter().filter(|&&is_taken| !is_taken).count()
    }

    pub fn take(&mut self, area: Rect) {
        for cell in area.intersection(Rect::from((Position::ORIGIN, self.size))).positions() {
            let index = self.index(cell);
            self.taken[index] = true;
        }
    }

    /// Takes the first of the places where a row of that width, centred there, covers nothing. More than one
    /// character also keeps a blank at each side.
    pub fn claim(&mut self, width: usize, places: impl IntoIterator<Item = Point>) -> Option<Rect> {
        let width = u16::try_from(width).ok().filter(|&width| width <= self.size.width)?;
        let gap = u16::from(width > 1);
        let area = places.into_iter().find_map(|place| {
            let centre = self.cell(place)?;
            let x = centre.x.saturating_sub(width / 2).min(self.size.width - width);
            let mut columns = x.saturating_sub(gap)..(x + width + gap).min(self.size.width);
            columns.all(|x| !self.is_taken(Position { x, ..centre })).then_some(Rect::new(x, centre.y, width, 1))
        })?;
        self.take(area);
        Some(area)
    }

    /// As [`Room::claim`], for a label of one row.
    pub fn label(&mut self, row: Line<'static>, places: impl IntoIterator<Item = Point>) -> Option<Label> {
        Some(Label { area: self.claim(row.width(), places)?, rows: vec![row], subject: Subject::Mark })
    }
}

/// The cells round a point, up to so many rows away, the nearest first. A row counts as three columns.
pub fn around(centre: Point, rows: i32) -> impl Iterator<Item = Point> {
    let ring = move |reach: i32| {
        let level = move |y: i32| [-1, 1].map(|side| (side * (reach - 3 * y.abs()), y));
        (-reach / 3..=reach / 3).flat_map(level)
    };
    (0..=3 * rows).flat_map(ring).map(move |(x, y)| centre.shifted(x.into(), y.into()))
}
