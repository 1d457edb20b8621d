//! The lesson's text for this moment.

use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::Line;

use super::Stage;
use crate::engine::Timeline;
use crate::lesson::{Lesson, Step};
use crate::tui::layout::Pane;
use crate::tui::surface::{Surface, wrapped};
use crate::tui::theme::Theme;
use crate::tui::travel::Place;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Voice {
    Teacher,
    Question,
    Answer,
    Guide,
    Alarm,
}

pub fn draw(stage: &Stage, area: Rect, surface: &mut Surface) {
    let (theme, steps) = (surface.theme, stage.lesson.steps.len());
    let place = Place::of(stage.timeline);
    let title = match place.scene() {
        Some(scene) => format!("Lesson: step {} of {steps}", scene + 1),
        None if steps == 0 => "Sandbox".to_string(),
        None if place == Place::OffTheScript => "Off the script".to_string(),
        None => "Lesson".to_string(),
    };
    stage.text_pane(Pane::Lesson, &title, area, surface, |width| (lines(stage, width, theme), 0));
}

pub fn lines(stage: &Stage, width: u16, theme: Theme) -> Vec<Line<'static>> {
    let style = |voice| match voice {
        Voice::Teacher => Style::new(),
        Voice::Question => theme.strong,
        Voice::Answer => theme.good,
        Voice::Guide => theme.accent,
        Voice::Alarm => theme.bad,
    };
    narration(stage.lesson, stage.timeline)
        .iter()
        .flat_map(|(voice, text)| wrapped(text, width, style(*voice)))
        .collect()
}

pub fn narration(lesson: &Lesson, timeline: &Timeline) -> Vec<(Voice, String)> {
    let with_guide =
        |voice, text: &str, guide: &str| vec![(voice, text.to_string()), (Voice::Guide, guide.to_string())];
    if let Some(halt) = timeline.halt() {
        return with_guide(Voice::Alarm, &format!("Stopped: {}.", halt.cause), &halt.remedy);
    }
    match Place::of(timeline) {
        _ if lesson.steps.is_empty() => with_guide(
            Voice::Teacher,
            &lesson.summary,
            "There is no script. Press space to play, or f to act on a process or a message.",
        ),
        Place::Start => {
            with_guide(Voice::Teacher, &lesson.summary, "Press enter to go on, or → to go one event at a time.")
        }
        Place::During(scene) => before_answer(&lesson.steps[scene]),
        Place::After(scene) => match &lesson.steps[scene].question {
            Some(question) => {
                vec![(Voice::Question, question.ask.clone()), (Voice::Answer, question.reveal(timeline.report()))]
            }
            None => before_answer(&lesson.steps[scene]),
        },
        Place::PastTheScript => with_guide(
            Voice::Teacher,
            "That is the end of the script.",
            "Press n for the next lesson, or c for the catalogue. Or go back with ← and break something with f.",
        ),
        Place::OffTheScript => with_guide(
            Voice::Teacher,
            "The run has left the script, so the lesson's text no longer applies.",
            "Press enter or space to see what comes of it. Backspace goes back to the script, and b lists the branches.",
        ),
    }
}

fn before_answer(step: &Step) -> Vec<(Voice, String)> {
    let said = step.say.iter().map(|say| (Voice::Teacher, say.clone()));
    let asked = step.question.iter().flat_map(|question| {
        let hint = question.hint.iter().map(|hint| (Voice::Guide, format!("Hint: {hint}")));
        [(Voice::Question, question.with_choices())].into_iter().chain(hint)
    });
    let unsaid = (step.say.is_none() && step.question.is_none()).then(|| {
        let actions: Vec<String> = step.commands.iter().take(40).map(|(command, _)| command.to_string()).collect();
        (Voice::Guide, actions.join("; "))
    });
    said.chain(asked).chain(unsaid).collect()
}
