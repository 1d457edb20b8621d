//! The catalogue's list and its preview.

use itertools::Itertools;
use ratatui::layout::{Position, Rect};
use ratatui::style::Style;
use ratatui::text::{Line, Span};

use super::{Catalogue, Content, Entry, Extent, next_seed, progress_key};
use crate::course::{Achievement, Moment, Progress};
use crate::lesson::Lesson;
use crate::model::words;
use crate::tui::canvas::layout::{bands, has_room};
use crate::tui::canvas::{
    Pane, Surface, Target, Theme, first_visible, fitted, row_of, split_bottom, split_right, wrapped,
};
use crate::tui::panes::{self, RunView};
use crate::tui::view::ViewSettings;

const LEAST_PICTURE_HEIGHT: u16 = 8;

impl Catalogue {
    /// Someone who has come by ssh has no use for a command line.
    pub fn draw(&self, progress: &Progress, is_local: bool, area: Rect, surface: &mut Surface) {
        let [header, body, legend] = bands(area, 1);
        self.draw_header(progress, header, surface);
        let path = if self.extent == Extent::Course { "   * on the short path" } else { "" };
        let marks = format!(" ✓ all right   ○ done, with mistakes   … begun   → next{path}");
        surface.line(legend, 0, Line::styled(marks, surface.theme.faint));
        let (list, preview) =
            split_right(body, if body.width >= 70 { (body.width - 53).min(body.width / 2) } else { 0 });
        let name = if self.extent == Extent::ShortPath { "The short path" } else { "Lessons" };
        let done = tally(self.listed().map(|place| &self.entries[place]), progress).unwrap_or_default();
        let inside = surface.popup(list, &format!("{name}: {done}"));
        self.draw_list(progress, inside, surface);
        let entry = self.chosen().map(|_| &self.entries[self.cursor]);
        let paragraphs = entry.map(|entry| about(entry, progress, is_local, surface.theme)).unwrap_or_default();
        let width = preview.width.saturating_sub(4);
        let lines =
            paragraphs.iter().map(|(text, style)| wrapped(text, width, *style)).collect_vec().join(&Line::default());
        let spare = preview.height.saturating_sub(lines.len() as u16 + 2);
        let pictured = entry.and_then(Entry::lesson).filter(|_| spare >= LEAST_PICTURE_HEIGHT);
        let (about, picture) = split_bottom(preview, if pictured.is_some() { spare } else { 0 });
        let inside = surface.popup(about, "About");
        surface.page(inside, lines, 0, "open it");
        if let Some(lesson) = pictured.filter(|_| has_room(picture)) {
            let timeline = lesson.timeline();
            let settings = ViewSettings { seat: lesson.seat.into(), ..ViewSettings::on(Pane::Lesson) };
            panes::draw(Pane::Network, &RunView::new(lesson, &timeline, settings, 0.0), picture, surface);
        }
    }

    fn draw_header(&self, progress: &Progress, area: Rect, surface: &mut Surface) {
        let name = Span::styled(" ◆ Jeton", surface.theme.token);
        let Some(search) = &self.search else {
            let motto = match due(progress) {
                0 => Span::raw("  watch, step through and break distributed algorithms"),
                count => Span::styled(
                    format!("  {} to review: press r", words::count(count, "question")),
                    surface.theme.accent,
                ),
            };
            return surface.line(area, 0, vec![name, motto]);
        };
        let line =
            Line::from(vec![name, Span::styled("  Search: ", surface.theme.accent.bold()), search.value().into()]);
        surface.frame_info.cursor = Some(Position::new(area.x + line.width().min(area.width.into()) as u16, area.y));
        surface.line(area, 0, line);
    }

    fn draw_list(&self, progress: &Progress, inside: Rect, surface: &mut Surface) {
        let (theme, upcoming) = (surface.theme, self.upcoming(progress));
        let mut rows: Vec<(Option<usize>, Line)> = Vec::new();
        for places in self.shown().chunk_by(|&a, &b| self.entries[a].chapter == self.entries[b].chapter) {
            let chapter = &self.entries[places[0]].chapter;
            let done = tally(
                self.listed().map(|place| &self.entries[place]).filter(|entry| entry.chapter == *chapter),
                progress,
            );
            let done = Span::styled(format!("  {}", done.unwrap_or_default()), theme.faint);
            rows.extend((!rows.is_empty()).then(|| (None, Line::default())));
            rows.push((None, Line::from(vec![Span::styled(chapter, theme.accent.bold()), done])));
            for &place in places {
                let entry = &self.entries[place];
                let (mark, tone) = match entry.achievement(progress) {
                    _ if matches!(entry.content, Content::File(_, Err(_))) => ('✗', theme.bad),
                    Some(done) if done.points == done.out_of => ('✓', theme.good),
                    Some(_) => ('○', theme.good),
                    None if entry.lesson().is_some_and(|lesson| progress.bookmark(&progress_key(lesson)).is_some()) => {
                        ('…', theme.token)
                    }
                    None if upcoming == Some(place) => ('→', theme.token),
                    None => (' ', Style::new()),
                };
                let (pointer, style) = if place == self.cursor { ('›', theme.selected) } else { (' ', Style::new()) };
                let star = if self.extent == Extent::Course && entry.is_on_short_path() { " *" } else { "" };
                let title =
                    fitted(&format!("{pointer} {}{star}", entry.title()), usize::from(inside.width).saturating_sub(1));
                rows.push((
                    Some(place),
                    Line::from(vec![Span::styled(mark.to_string(), tone), Span::styled(title, style)]),
                ));
            }
        }
        rows.extend(rows.is_empty().then(|| (None, Line::from("Nothing has all those words."))));
        let wanted = rows.iter().position(|(place, _)| *place == Some(self.cursor)).unwrap_or(0);
        let first = first_visible(wanted, rows.len(), inside.height.into());
        for (row, (place, _)) in rows.iter().skip(first).enumerate() {
            place.inspect(|&place| surface.mark(row_of(inside, row), Target::Row(place)));
        }
        surface.page(inside, rows.into_iter().map(|(_, line)| line).collect(), first, "↓");
    }
}

fn due(progress: &Progress) -> usize {
    progress.to_review().iter().filter(|(due, ..)| *due <= Moment::now()).count()
}

/// "2 of 7 done", unless none of them can be finished.
fn tally<'a>(entries: impl Iterator<Item = &'a Entry>, progress: &Progress) -> Option<String> {
    let lessons = entries.filter(|entry| entry.can_be_finished()).collect_vec();
    let done = lessons.iter().filter(|entry| entry.achievement(progress).is_some()).count();
    (!lessons.is_empty()).then(|| format!("{done} of {} done", lessons.len()))
}

fn about(entry: &Entry, progress: &Progress, is_local: bool, theme: Theme) -> Vec<(String, Style)> {
    let (summary, facts, command) = match &entry.content {
        Content::Lesson(lesson) | Content::File(_, Ok(lesson)) => {
            (lesson.summary.clone(), facts(lesson, entry.achievement(progress)), format!("play {}", lesson.source.name))
        }
        Content::File(path, Err(mistake)) => {
            let cause = mistake.to_string().lines().next().unwrap_or_default().to_string();
            (cause, "Enter shows where.".to_string(), format!("run {}", words::clean_line(&path.to_string_lossy())))
        }
        Content::Practice(kind) => {
            let seed = next_seed(*kind, progress);
            (kind.about().1.to_string(), format!("Sheet {seed} is next."), format!("play {}", kind.id(&seed)))
        }
        Content::Review => (
            "A question that you got wrong comes back at once, and then after 1, 3 and 7 days.".to_string(),
            format!("Due now: {}", words::count(due(progress), "question")),
            "review".to_string(),
        ),
        Content::Summary => (
            "Each algorithm's assumptions, promises, cost, rules and source, and each lesson's point.".to_string(),
            "For one chapter, press s on any of its lessons.".to_string(),
            "summary -o summary.html".to_string(),
        ),
        Content::Glossary => (
            "The field's terms and Jeton's own, under all their names.".to_string(),
            "In a lesson, press * or F3.".to_string(),
            "explain FLP".to_string(),
        ),
        Content::Comparison(specs) => (
            "Measured costs beside the formulas, as tables and charts.".to_string(),
            words::count(specs.len(), "algorithm"),
            format!("compare {}", specs.iter().map(|spec| spec.id).join(" ")),
        ),
    };
    let command = is_local.then(|| (format!("jeton {command}"), theme.faint));
    [(entry.title(), theme.strong), (summary, Style::new()), (facts, theme.accent)].into_iter().chain(command).collect()
}

fn facts(lesson: &Lesson, achievement: Option<Achievement>) -> String {
    let length = match (&lesson.challenge, lesson.steps.len()) {
        (Some(challenge), _) => format!("a challenge of par {}", challenge.par),
        (None, 0) => "no script".to_string(),
        (None, steps) => words::count(steps, "step"),
    };
    let done = match achievement {
        None => String::new(),
        Some(Achievement { out_of: 0, .. }) => "\nDone".to_string(),
        Some(Achievement { points, out_of }) => format!("\nDone: {points} of {}", words::count(out_of, "point")),
    };
    format!("{}, {}, {length}{done}", lesson.setup.spec.name, words::count(lesson.setup.roster.len(), "process"))
}
