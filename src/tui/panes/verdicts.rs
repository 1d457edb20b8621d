//! The line that says how the properties stand.

use itertools::Itertools;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};

use super::RunView;
use super::properties::Mark;
use crate::engine::Standing;
use crate::model::Property;
use crate::tui::canvas::{Surface, Theme};

/// The judged properties, and any other that is violated.
pub fn draw(run: &RunView, area: Rect, surface: &mut Surface) {
    if let Some(process) = run.seat().process() {
        let advice = if run.settings.has_controls { " Press h to see everything." } else { "" };
        let text = format!(" Only what {} can know is shown.{advice}", run.name(process));
        return surface.line(area, 0, Line::styled(text, surface.theme.token));
    }
    let theme = surface.theme;
    let all = run.lesson.setup.properties().into_iter();
    let (marks, mut spans): (Vec<_>, Vec<_>) = all.filter_map(|property| verdict(run, property, theme)).unzip();
    let width = |spans: &[Span]| spans.iter().map(Span::width).sum::<usize>();
    let warning = Span::styled(" ! warning: see p ", theme.token);
    if !run.is_asking()
        && !run.lesson.setup.warnings().is_empty()
        && width(&spans) + warning.width() <= area.width.into()
    {
        spans.push(warning);
    } else if width(&spans) > area.width.into() {
        spans.iter_mut().for_each(|span| _ = span.content.to_mut().pop());
    }
    if width(&spans) > area.width.into() {
        spans = summary(marks.into_iter().zip(spans), theme);
    }
    surface.line(area, 0, Line::from(spans));
}

fn verdict(run: &RunView, property: Property, theme: Theme) -> Option<(Mark, Span<'static>)> {
    let mark = Mark::of(run, property)?;
    let remark = match run.engine.standing(property) {
        Standing::Violated { time, .. } => format!(" at t={time}"),
        _ if mark == Mark::Excused => " excused".to_string(),
        _ => String::new(),
    };
    let (glyph, style) = mark.look(theme);
    Some((mark, Span::styled(format!(" {glyph} {}{remark} ", property.in_words()), style)))
}

/// The violated come first, and those that hold are only counted.
fn summary<'a>(verdicts: impl Iterator<Item = (Mark, Span<'a>)>, theme: Theme) -> Vec<Span<'a>> {
    let sorted = verdicts.sorted_by_key(|(mark, _)| *mark != Mark::Violated);
    let (holding, others): (Vec<_>, Vec<_>) = sorted.partition(|(mark, _)| *mark == Mark::Holds);
    let mut spans = others.into_iter().map(|(_, span)| span).collect_vec();
    match (holding.len(), spans.is_empty()) {
        (0 | 1, _) => spans.extend(holding.into_iter().map(|(_, span)| span)),
        (count, true) => spans.push(Span::styled(format!(" ✓ all {count} properties hold"), theme.good)),
        (count, false) => spans.push(Span::styled(format!(" ✓ {count} others"), theme.good)),
    }
    spans
}
