//! The single lines at the top and bottom of the screen.

use itertools::Itertools;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};
use unicode_width::UnicodeWidthStr;

use super::{Stage, facts, properties, task};
use crate::engine::{RunState, Standing};
use crate::lesson::Answer;
use crate::model::Property;
use crate::tui::layout::{Arrangement, Pane, split_right};
use crate::tui::player::Player;
use crate::tui::selection::Selection;
use crate::tui::surface::{Surface, fitted};
use crate::tui::theme::Theme;
use crate::tui::travel::{self, Place};

pub fn header(player: &Player, area: Rect, surface: &mut Surface) {
    let (Player { timeline, playback, .. }, theme) = (player, surface.theme);
    let (state, style) = match timeline.engine().run_state() {
        _ if playback.is_playing() => ("playing", theme.good),
        _ if player.journey.is_some() => ("running", theme.good),
        _ if timeline.halt().is_some() => ("stopped", theme.bad),
        _ if !player.outlook.seat.sees_all() => ("paused", theme.faint),
        RunState::Stuck => ("stuck", theme.bad),
        RunState::AtRest if timeline.engine().is_at_rest() => ("at rest", theme.accent),
        RunState::AtRest | RunState::Moving => ("paused", theme.faint),
    };
    let mut right = Line::default();
    if player.is_outdated {
        right.push_span(Span::styled("  ✗ mistake in the file", theme.bad));
    }
    if timeline.branches().len() > 1 {
        right.push_span(Span::styled(
            format!("  branch {}/{}", timeline.current_branch() + 1, timeline.branches().len()),
            theme.token,
        ));
    }
    if let Some(round) = timeline.engine().round() {
        let text = match facts::is_past_last_round(timeline.engine()) {
            true => format!("  after round {}", round - 1),
            false => format!("  round {round}"),
        };
        right.push_span(Span::styled(text, theme.accent.bold()));
    }
    right.push_span(Span::styled(format!("  t={}", timeline.engine().now()), theme.strong));
    right.push_span(Span::styled(format!("  {state:7} "), style));
    if playback.speed() != 1.0 {
        right.push_span(format!("×{} ", playback.speed()));
    }
    let (left, corner) = split_right(area, right.width() as u16);
    surface.line(left, 0, Line::styled(format!(" {}", player.lesson.title), theme.strong));
    surface.line(corner, 0, right);
}

/// The judged properties, and any other that is violated.
pub fn verdicts(stage: &Stage, area: Rect, surface: &mut Surface) {
    if let Some(process) = stage.seat().process() {
        let advice = if stage.outlook.has_controls { " Press h to see everything." } else { "" };
        let text = format!(" Only what {process} can know is shown.{advice}");
        return surface.line(area, 0, Line::styled(text, surface.theme.token));
    }
    let theme = surface.theme;
    let all = stage.lesson.setup.properties().iter();
    let mut spans = all.filter_map(|&property| verdict(stage, property, theme)).collect_vec();
    let width = |spans: &[Span]| spans.iter().map(Span::width).sum::<usize>();
    let warning = Span::styled(" ! warning: see p ", theme.token);
    if !stage.lesson.setup.warnings().is_empty() && width(&spans) + warning.width() <= area.width.into() {
        spans.push(warning);
    } else if width(&spans) > area.width.into() {
        spans.iter_mut().for_each(|span| _ = span.content.to_mut().pop());
    }
    if width(&spans) > area.width.into() {
        spans = summed_up(spans, theme);
    }
    surface.line(area, 0, Line::from(spans));
}

fn verdict(stage: &Stage, property: Property, theme: Theme) -> Option<Span<'static>> {
    let remark = match stage.engine.standing(property) {
        Standing::Violated { time, .. } => format!(" at t={time}"),
        _ if !stage.lesson.judged.contains(&property) => return None,
        _ if stage.engine.judge().excuse(property).is_some() => " excused".to_string(),
        _ => String::new(),
    };
    let (mark, style) = properties::mark(stage, property, theme);
    Some(Span::styled(format!(" {mark} {}{remark} ", property.in_words()), style))
}

/// The violated come first, and those that hold are only counted.
fn summed_up(spans: Vec<Span>, theme: Theme) -> Vec<Span> {
    let (intact, mut others): (Vec<_>, Vec<_>) = spans.into_iter().partition(|span| span.content.contains('✓'));
    others.sort_by_key(|span| !span.content.contains('✗'));
    match (intact.len(), others.is_empty()) {
        (0 | 1, _) => others.extend(intact),
        (count, true) => others.push(Span::styled(format!(" ✓ all {count} properties hold"), theme.good)),
        (count, false) => others.push(Span::styled(format!(" ✓ {count} others"), theme.good)),
    }
    others
}

/// In place of the hints.
pub fn notice(text: &str, area: Rect, surface: &mut Surface) {
    surface.line(area, 0, Line::styled(format!(" {text}"), surface.theme.accent.bold()));
}

/// The classroom's line: where this screen stands, and at the right its keys or its numbers.
pub fn strip(left: &str, right: &str, area: Rect, surface: &mut Surface) {
    let style = surface.theme.accent.reversed();
    let fits = left.width() + right.width() + 3 <= area.width.into();
    let right = if fits { format!("{right} ") } else { String::new() };
    let left = fitted(&format!(" {left}"), usize::from(area.width) - right.width());
    surface.line(area, 0, vec![Span::styled(left, style.bold()), Span::styled(right, style)]);
}

/// Drops hints from the middle until they fit: the last one leads to all the others.
pub fn hints(hints: &[(&str, &str)], area: Rect, surface: &mut Surface) {
    let mut hints = hints.to_vec();
    let width = |hints: &[(&str, &str)]| hints.iter().map(|(key, what)| key.width() + what.width() + 3).sum::<usize>();
    while hints.len() > 1 && width(&hints) > usize::from(area.width) + 1 {
        hints.remove(hints.len() - 2);
    }
    let accent = surface.theme.accent.bold();
    let spans = hints.iter().enumerate().flat_map(|(place, (key, what))| {
        [Span::raw(if place == 0 { " " } else { "  " }), Span::styled(*key, accent), Span::raw(format!(" {what}"))]
    });
    surface.line(area, 0, Line::from_iter(spans));
}

/// Whether there is more to the present step's question than opinions.
fn has_answer(player: &Player) -> bool {
    let question = Place::of(&player.timeline).scene().and_then(|scene| player.lesson.steps[scene].question.as_ref());
    question.is_some_and(|question| question.explain.is_some() || !matches!(question.answer, Answer::Open))
}

pub fn player_hints(player: &Player) -> Vec<(&'static str, &'static str)> {
    let task = task::hints(player);
    if let Some(hints) = task.clone().filter(|_| player.open_question().is_some() && !player.study.is_looking_around) {
        return hints;
    }
    let is_off_script = Place::of(&player.timeline) == Place::OffTheScript && !player.lesson.steps.is_empty();
    let timeline = &player.timeline;
    let has_script_left = timeline.next_cue().is_some_and(|cue| cue.scene().is_some());
    let is_finished = !player.lesson.steps.is_empty() && timeline.current_branch() == 0 && !has_script_left;
    let mut hints = match player.outlook.selection {
        Some(Selection::Record(_)) => vec![("↑↓", "select"), ("esc", "deselect"), ("←→", "step")],
        Some(_) => vec![("enter", "act on it"), ("↑↓", "select"), ("esc", "deselect"), ("←→", "step")],
        None if player.playback.is_playing() => vec![("space", "pause"), ("-+", "speed"), ("←→", "step")],
        None if let Some(hints) = task => hints,
        None if travel::is_asking(&player.timeline, &player.lesson) => {
            vec![("enter", if has_answer(player) { "see the answer" } else { "continue" }), ("←→", "step")]
        }
        None if is_off_script => vec![("enter", "continue"), ("←→", "step"), ("backspace", "to the script")],
        None if is_finished && !timeline.is_over() => vec![("n", "next lesson"), ("enter", "continue"), ("←→", "step")],
        None if is_finished => vec![("n", "next lesson"), ("home", "start again"), ("←→", "step")],
        None => vec![("space", "play"), ("←→", "step"), ("enter", "continue")],
    };
    hints.retain(|&(key, _)| key != "n" || player.lesson.runner().is_none());
    if player.outlook.selection.is_none() && player.outlook.filter.is_some() {
        hints.extend([("l", "next log"), ("esc", "whole log")]);
    } else if player.outlook.selection.is_none() && player.outlook.arrangement != Arrangement::Usual {
        hints.push(("esc", "back"));
    }
    if player.outlook.focus == Pane::Tree && player.outlook.seat.sees_all() {
        hints.push(("t", "next lieutenant"));
    } else if timeline.engine().round().is_some() && player.outlook.selection.is_none() {
        let has_tree =
            player.lesson.setup.roster.iter().take(2).any(|process| timeline.engine().evidence(process).is_some());
        hints.extend([("[]", "round"), if has_tree { ("t", "tree") } else { ("w", "values") }]);
    }
    hints.extend([("f", "fault"), (":", "command"), ("tab", "pane"), ("d", "diagram"), ("r", "rules"), ("z", "zoom")]);
    hints.extend([("c", "catalogue"), ("q", "quit"), ("?", "help")]);
    hints.into_iter().unique_by(|&(key, _)| key).collect()
}
