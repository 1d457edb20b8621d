//! The line under the lesson while it sets a task: the answer being typed, or the count of a challenge.

use ratatui::layout::Rect;
use ratatui::text::{Line, Span};

use super::Player;
use crate::course::Item;
use crate::lesson::Attempt;
use crate::model::words;
use crate::tui::canvas::{Surface, bars};
use crate::tui::view::{Study, ViewSettings};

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
        Attempt::Unmet(cost) => (
            format!("… Goal not met yet. {} so far. Par is {par}.{}", actions(cost), advice(" → lets time pass.")),
            theme.waiting,
        ),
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
    let cursor = bars::entry_line(line, &study.entry, choice, area, surface);
    surface.frame_info.controls.offer_choices(&item.question);
    surface.frame_info.cursor = (!study.is_looking_around).then_some(cursor);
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
