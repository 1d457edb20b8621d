//! The line under the lesson while it sets a task: the answer being typed, or the count of a challenge.

use ratatui::layout::{Position, Rect};
use ratatui::text::{Line, Span};
use tui_input::Input;

use super::Player;
use crate::course::Item;
use crate::lesson::Attempt;
use crate::model::words;
use crate::tui::canvas::surface::Surface;
use crate::tui::view::settings::ViewSettings;
use crate::tui::view::study::Study;

/// Returns whether there was a task to draw.
pub fn draw(player: &Player, settings: ViewSettings, area: Rect, surface: &mut Surface) -> bool {
    if let Some(item) = player.open_question() {
        answer_line(item, &player.study, area, surface);
        return true;
    }
    let (Some(challenge), Some(attempt)) = (&player.lesson.challenge, &player.study.attempt) else { return false };
    let (theme, par, actions) = (surface.theme, challenge.par, |cost| words::count(cost, "action"));
    let advice = |text| if settings.has_controls { text } else { "" };
    let (text, style) = match attempt {
        Attempt::Met(cost) if *cost <= par => (format!("✓ Goal met in {}. Par is {par}.", actions(cost)), theme.good),
        Attempt::Met(cost) => {
            let advice = advice(" Backspace tries again.");
            (format!("✓ Goal met in {}, over the par of {par}.{advice}", actions(cost)), theme.good)
        }
        Attempt::Unmet(_) if player.timeline.is_over() => {
            let advice = advice(" Act, or start again with Backspace.");
            (format!("… Goal not met, and the run is at rest.{advice}"), theme.waiting)
        }
        Attempt::Unmet(cost) => (format!("… Goal not met yet. {} so far. Par is {par}.", actions(cost)), theme.waiting),
        Attempt::Refused(_, why) => (format!("✗ {why}"), theme.bad),
    };
    surface.line(area, 0, Line::styled(format!(" {text}"), style.bold()));
    true
}

fn answer_line(item: &Item, study: &Study, area: Rect, surface: &mut Surface) {
    let theme = surface.theme;
    let mut line = Line::default();
    match study.reply(item.scene).and_then(|reply| reply.tries.last()) {
        Some(wrong) => {
            line.push_span(Span::styled(format!(" ✗ Not \"{}\".", words::shorten(wrong, 24)), theme.bad));
            line.push_span(Span::styled(" Try again: ", theme.accent.bold()));
        }
        None => line.push_span(Span::styled(" Your answer: ", theme.accent.bold())),
    }
    let choice = item.choice(study.entry.value()).map(|choice| item.question.choices[choice].as_str());
    let cursor = entry_line(line, &study.entry, choice, area, surface);
    surface.frame_info.cursor = (!study.is_looking_around).then_some(cursor);
}

/// What is typed, after the start of the line and before the choice that it names. Returns the cursor's place.
pub fn entry_line(mut line: Line, entry: &Input, choice: Option<&str>, area: Rect, surface: &mut Surface) -> Position {
    let (theme, lead) = (surface.theme, line.width());
    let skipped = entry.visual_scroll(usize::from(area.width).saturating_sub(lead + 1));
    line.push_span(Span::styled(String::from_iter(entry.value().chars().skip(skipped)), theme.strong));
    line.extend(choice.map(|choice| Span::styled(format!("  {choice}"), theme.faint)));
    surface.line(area, 0, line);
    let column = (lead + entry.visual_cursor().saturating_sub(skipped)).min(area.width.into());
    Position::new(area.x + column as u16, area.y)
}

/// The keys that matter most while there is a task.
pub fn hints(player: &Player) -> Option<Vec<(&'static str, &'static str)>> {
    if let Some(item) = player.open_question() {
        if player.study.is_looking_around {
            return Some(vec![("enter", "answer"), ("→", "skip")]);
        }
        let choose = (!item.question.choices.is_empty()).then_some(("↑↓", "choose"));
        let rest = [("enter", "answer"), ("→", "skip"), ("esc", "use the other keys"), ("?", "help")];
        return Some(choose.into_iter().chain(rest).collect());
    }
    let hint = player.lesson.challenge.as_ref()?.hint.as_ref().map(|_| ("i", "hint"));
    match player.study.attempt.as_ref()? {
        Attempt::Met(_) => Some(vec![("n", "next lesson"), ("backspace", "try again")]),
        _ => {
            let moves = [("f", "act"), (":", "command"), ("←→", "step"), ("backspace", "start again")];
            Some(moves.into_iter().chain(hint).collect())
        }
    }
}
