//! The first screen: the lessons by chapter, then a sandbox for each algorithm.

use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::{Line, Span};

use super::keys::{Direction, Intent};
use super::layout::{Pane, bands, has_room, split_bottom, split_right};
use super::panes::{self, Stage};
use super::player::Outlook;
use super::surface::{Surface, Target, first_visible, fitted, row_of, wrapped};
use crate::algorithms;
use crate::lesson::{Lesson, catalogue};
use crate::model::words;

const LEAST_PICTURE_HEIGHT: u16 = 8;

struct Entry {
    chapter: String,
    lesson: Lesson,
}

pub struct Catalogue {
    entries: Vec<Entry>,
    pub cursor: usize,
}

impl Catalogue {
    pub fn new() -> Catalogue {
        let lessons = catalogue::listings().into_iter().map(|listing| (listing.open(), listing.chapter));
        let sandboxes =
            algorithms::ALL.iter().map(|entry| (catalogue::sandbox(entry.spec, None), "Sandboxes".to_string()));
        let entry = |(lesson, chapter): (Result<_, _>, _)| Entry {
            chapter,
            lesson: lesson.expect("built-in lessons are tested"),
        };
        Catalogue { entries: lessons.chain(sandboxes).map(entry).collect(), cursor: 0 }
    }

    pub fn chosen(&self) -> &Lesson {
        &self.entries[self.cursor].lesson
    }

    /// Puts the cursor on that lesson, and returns whether it is built in.
    pub fn point_at(&mut self, lesson: &Lesson) -> bool {
        let is_it = |entry: &Entry| lesson.source.path.is_none() && entry.lesson.source.name == lesson.source.name;
        self.entries.iter().position(is_it).map(|place| self.cursor = place).is_some()
    }

    pub fn obey(&mut self, intent: Intent) {
        let last = self.entries.len() - 1;
        self.cursor = match intent {
            Intent::Select(way) => way.nudge(self.cursor, last),
            Intent::Scene(way) | Intent::Step(way) | Intent::Focus(way) => self.next_chapter(way),
            Intent::Extreme(Direction::Back) => 0,
            Intent::Extreme(Direction::Forward) => last,
            _ => self.cursor,
        };
    }

    fn opens_chapter(&self, place: usize) -> bool {
        place == 0 || self.entries[place - 1].chapter != self.entries[place].chapter
    }

    fn next_chapter(&self, way: Direction) -> usize {
        let found = match way {
            Direction::Forward => (self.cursor + 1..self.entries.len()).find(|&place| self.opens_chapter(place)),
            Direction::Back => (0..self.cursor).rfind(|&place| self.opens_chapter(place)),
        };
        found.unwrap_or(self.cursor)
    }

    pub fn draw(&self, area: Rect, surface: &mut Surface) {
        let [header, body, _] = bands(area, 0);
        let name = Span::styled(" ◆ Jeton", surface.theme.token);
        surface.line(header, 0, vec![name, "  watch, step through and break distributed algorithms".into()]);
        let (list, preview) =
            split_right(body, if body.width >= 70 { (body.width - 52).min(body.width / 2) } else { 0 });
        let inside = surface.popup(list, "Lessons");
        self.draw_list(inside, surface);
        let lines = self.preview(preview.width.saturating_sub(4), surface);
        let spare = preview.height.saturating_sub(lines.len() as u16 + 2);
        let (about, picture) = split_bottom(preview, if spare >= LEAST_PICTURE_HEIGHT { spare } else { 0 });
        let inside = surface.popup(about, "About");
        surface.page(inside, lines, 0, "open it");
        if has_room(picture) {
            let timeline = self.chosen().timeline();
            let stage = Stage::new(self.chosen(), &timeline, Outlook::on(Pane::Lesson), 0.0);
            panes::draw(Pane::Network, &stage, picture, surface);
        }
    }

    fn draw_list(&self, inside: Rect, surface: &mut Surface) {
        let theme = surface.theme;
        let mut rows: Vec<(Option<usize>, Line)> = Vec::new();
        for (place, entry) in self.entries.iter().enumerate() {
            if self.opens_chapter(place) {
                rows.extend((place > 0).then(|| (None, Line::default())));
                rows.push((None, Line::styled(&entry.chapter, theme.accent.bold())));
            }
            let (pointer, style) = if place == self.cursor { ('›', theme.selected) } else { (' ', Style::new()) };
            rows.push((
                Some(place),
                Line::styled(fitted(&format!("{pointer} {}", entry.lesson.title), inside.width.into()), style),
            ));
        }
        let wanted = rows.iter().position(|(place, _)| *place == Some(self.cursor)).unwrap_or(0);
        let first = first_visible(wanted, rows.len(), inside.height.into());
        for (row, (place, _)) in rows.iter().skip(first).enumerate() {
            place.inspect(|&place| surface.mark(row_of(inside, row), Target::Row(place)));
        }
        surface.page(inside, rows.into_iter().map(|(_, line)| line).collect(), first, "↓");
    }

    fn preview(&self, width: u16, surface: &Surface) -> Vec<Line<'static>> {
        let (lesson, theme) = (self.chosen(), surface.theme);
        let length = match lesson.steps.len() {
            0 => "no script".to_string(),
            steps => words::count(steps, "step"),
        };
        let size =
            format!("{}, {}, {length}", lesson.setup.spec.name, words::count(lesson.setup.roster.len(), "process"));
        let paragraphs = [
            (lesson.title.as_str(), theme.strong),
            (&lesson.summary, Style::new()),
            (&size, theme.accent),
            (&format!("jeton play {}", lesson.source.name), theme.faint),
        ];
        paragraphs.map(|(text, style)| wrapped(text, width, style)).join(&Line::default())
    }
}
