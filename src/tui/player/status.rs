//! The player's header, and its key hints.

use itertools::Itertools;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};

use super::{Player, task};
use crate::engine::RunState;
use crate::lesson::Answer;
use crate::model::words;
use crate::tui::canvas::{Arrangement, Pane, Surface, split_right};
use crate::tui::panes::facts;
use crate::tui::selection::Selection;
use crate::tui::view::{Place, navigation};

pub fn header(player: &Player, area: Rect, surface: &mut Surface) {
    let (Player { lesson, timeline, playback, .. }, theme) = (player, surface.theme);
    let (state, style) = match timeline.engine().run_state() {
        _ if playback.is_playing() => ("playing", theme.good),
        _ if player.jump.is_some() => ("running", theme.good),
        _ if timeline.halt().is_some() => ("stopped", theme.bad),
        _ if !player.settings.seat.sees_all() => ("paused", theme.faint),
        RunState::Stuck => ("stuck", theme.bad),
        RunState::AtRest if timeline.engine().is_at_rest() => ("at rest", theme.accent),
        RunState::AtRest | RunState::Moving => ("paused", theme.faint),
    };
    let mut right = Line::default();
    if player.is_outdated {
        right.push_span(Span::styled("  ✗ mistake in the file", theme.bad));
    }
    if !lesson.hidden.is_empty() {
        let kinds = words::shorten(&lesson.hidden.kinds().join(" "), 24);
        right.push_span(Span::styled(format!("  hidden: {kinds}"), theme.faint));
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
    // A title says what the lesson comes to, which may be the answer.
    let title = if navigation::is_asking(timeline, lesson) { lesson.setup.spec.name } else { &lesson.title };
    surface.line(left, 0, Line::styled(format!(" {title}"), theme.strong));
    surface.line(corner, 0, right);
}

/// Whether there is more to the present step's question than opinions.
fn has_answer(player: &Player) -> bool {
    let question = Place::of(&player.timeline).scene().and_then(|scene| player.lesson.steps[scene].question.as_ref());
    question.is_some_and(|question| question.explain.is_some() || !matches!(question.answer, Answer::Open))
}

pub fn hints(player: &Player) -> Vec<(&'static str, &'static str)> {
    let task = task::hints(player);
    if let Some(hints) = task.clone().filter(|_| player.open_question().is_some() && !player.study.is_looking_around) {
        return hints;
    }
    let is_off_script = Place::of(&player.timeline) == Place::OffTheScript && !player.lesson.steps.is_empty();
    let timeline = &player.timeline;
    let has_script_left = timeline.next_cue().is_some_and(|cue| cue.scene().is_some());
    let is_finished = !player.lesson.steps.is_empty() && timeline.current_branch() == 0 && !has_script_left;
    let mut hints = match player.settings.selection {
        Some(Selection::Record(_)) => vec![("↑↓", "select"), ("esc", "deselect"), ("←→", "step")],
        Some(_) => vec![("enter", "act on it"), ("↑↓", "select"), ("esc", "deselect"), ("←→", "step")],
        None if player.playback.is_playing() => vec![("space", "pause"), ("-+", "speed"), ("←→", "step")],
        None if let Some(hints) = task => hints,
        None if navigation::is_asking(&player.timeline, &player.lesson) => {
            vec![("enter", if has_answer(player) { "see the answer" } else { "continue" }), ("←→", "step")]
        }
        None if is_off_script => vec![("enter", "continue"), ("←→", "step"), ("backspace", "to the script")],
        None if is_finished && !timeline.is_over() => vec![("n", "next lesson"), ("enter", "continue"), ("←→", "step")],
        None if is_finished => vec![("n", "next lesson"), ("home", "start again"), ("←→", "step")],
        None => vec![("space", "play"), ("←→", "step"), ("enter", "continue")],
    };
    hints.retain(|&(key, _)| key != "n" || player.lesson.runner().is_none());
    if player.settings.selection.is_none() && player.settings.filter.is_some() {
        hints.extend([("l", "next log"), ("esc", "whole log")]);
    } else if player.settings.selection.is_none()
        && (player.settings.arrangement != Arrangement::Usual || player.settings.lead != Pane::Network)
    {
        hints.push(("esc", "back"));
    }
    if player.settings.focus == Pane::Tree && player.settings.seat.sees_all() {
        hints.push(("t", "next lieutenant"));
    } else if timeline.engine().round().is_some() && player.settings.selection.is_none() {
        let has_tree =
            player.lesson.setup.roster.iter().take(2).any(|process| timeline.engine().evidence(process).is_some());
        hints.extend([("[]", "round"), if has_tree { ("t", "tree") } else { ("w", "values") }]);
    }
    hints.extend([("f", "fault"), (":", "command"), (".", "projector"), ("m", "sequence"), ("d", "diagram")]);
    hints.extend([("r", "rules"), ("*", "glossary"), ("tab", "pane"), ("z", "zoom"), ("u", "hide")]);
    hints.extend([("c", "catalogue"), ("q", "quit"), ("?", "help")]);
    hints.into_iter().unique_by(|&(key, _)| key).collect()
}
