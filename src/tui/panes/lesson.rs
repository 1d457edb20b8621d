//! The lesson's text for this moment.

use itertools::Itertools;
use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::Line;

use super::Stage;
use crate::engine::{Engine, Motion, Standing, Strategy, Timeline};
use crate::lesson::{Lesson, Step};
use crate::model::{Pid, words};
use crate::properties::Phase;
use crate::tui::layout::Pane;
use crate::tui::seat::Seat;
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
    narration(stage.lesson, stage.timeline, stage.seat())
        .iter()
        .flat_map(|(voice, text)| wrapped(text, width, style(*voice)))
        .collect()
}

/// A warning about the options comes with the opening words.
pub fn narration(lesson: &Lesson, timeline: &Timeline, seat: Seat) -> Vec<(Voice, String)> {
    let warning = lesson.setup.profile.warning.iter().filter(|_| timeline.position() == 0);
    let warning = warning.map(|warning| (Voice::Alarm, format!("Warning: {warning}.")));
    commentary(lesson, timeline, seat).into_iter().chain(warning).collect()
}

fn commentary(lesson: &Lesson, timeline: &Timeline, seat: Seat) -> Vec<(Voice, String)> {
    let news = |timeline| seat.sees_all().then(|| news(timeline)).flatten();
    let with_guide =
        |voice, text: &str, guide: &str| vec![(voice, text.to_string()), (Voice::Guide, guide.to_string())];
    if let Some(halt) = timeline.halt() {
        return with_guide(Voice::Alarm, &format!("Stopped: {}.", halt.cause), &halt.remedy);
    }
    match Place::of(timeline) {
        _ if lesson.steps.is_empty() => match news(timeline) {
            Some((voice, news)) => with_guide(voice, &news, "Press f to act, ← to go back, or p for the properties."),
            None => with_guide(
                Voice::Teacher,
                &lesson.summary,
                "Press space to play, or f to act on a process or a message.",
            ),
        },
        Place::Start => {
            with_guide(Voice::Teacher, &lesson.summary, "Press enter to go on, or → to go one event at a time.")
        }
        Place::During(scene) | Place::After(scene) if !seat.sees_all() && is_wordless(&lesson.steps[scene]) => {
            Vec::new()
        }
        Place::During(scene) => before_answer(&lesson.steps[scene]),
        Place::After(scene) => match &lesson.steps[scene].question {
            Some(question) => {
                vec![(Voice::Question, question.ask.clone()), (Voice::Answer, question.reveal(timeline.report()))]
            }
            None => before_answer(&lesson.steps[scene]),
        },
        Place::PastTheScript => {
            let (voice, news) = news(timeline).unwrap_or((Voice::Teacher, "The run goes on by itself.".into()));
            with_guide(voice, &news, "The script has ended. Press n for the next lesson, or go back and try f.")
        }
        Place::OffTheScript => match news(timeline) {
            Some((voice, news)) => {
                with_guide(voice, &news, "Backspace returns to the script. p explains the properties.")
            }
            None if lesson.setup.beginnings.iter().any(|start| start.traitor == Some(Strategy::Manual)) => with_guide(
                Voice::Teacher,
                "The run is now in your hands.",
                "Enter or space shows what comes of it. Backspace returns to the script.",
            ),
            None => with_guide(
                Voice::Teacher,
                "The run has left the script, so the lesson's text no longer applies.",
                "Enter or space shows what comes of it. Backspace returns to the script.",
            ),
        },
    }
}

/// How the run has turned out, for when no script says so.
fn news(timeline: &Timeline) -> Option<(Voice, String)> {
    let engine = timeline.engine();
    let broken =
        engine.setup().spec.problem.properties().iter().find_map(|&property| match engine.standing(property) {
            Standing::Violated { time, account } => {
                Some(format!("✗ {} is violated at t={time}: {account}.", property.in_words()))
            }
            _ => None,
        });
    let stuck = (engine.motion() == Motion::Stuck).then(|| engine.why_stuck().into_iter().next()).flatten();
    let alarm = stuck.map(|wait| format!("Stuck: {wait}.")).into_iter().chain(broken).reduce(|a, b| a + "\n" + &b);
    let calm = (engine.motion() == Motion::AtRest).then(|| (Voice::Teacher, rest(engine)));
    alarm.map(|alarm| (Voice::Alarm, alarm)).or(calm)
}

fn rest(engine: &Engine) -> String {
    let is_inside =
        |&process: &Pid| engine.health().is_up(process) && engine.judge().phase(process) == Some(Phase::Inside);
    match engine.setup().roster.iter().find(is_inside) {
        Some(process) => format!("The run is at rest: {process} stays inside until you release it."),
        None if engine.next_time().is_some() => "The work is done, but this algorithm never falls silent.".to_string(),
        None => format!(
            "The run is at rest, after {}.{}",
            words::count(engine.tally().sent(), "message"),
            decisions(engine)
        ),
    }
}

/// A sentence on what the loyal have decided, if they all decided alike.
fn decisions(engine: &Engine) -> String {
    let loyal = engine.setup().roster.by_id().iter().filter(|&process| engine.health().strategy(process).is_none());
    let (deciders, values): (Vec<Pid>, Vec<_>) =
        loyal.filter_map(|process| Some((process, engine.judge().decision(process)?))).unzip();
    let shared = values.into_iter().all_equal_value().ok();
    shared.map(|value| format!(" {} decided {value}.", words::processes(deciders))).unwrap_or_default()
}

/// Such a step shows its actions instead, which would give away what a seat hides.
fn is_wordless(step: &Step) -> bool {
    step.say.is_none() && step.question.is_none()
}

fn before_answer(step: &Step) -> Vec<(Voice, String)> {
    let said = step.say.iter().map(|say| (Voice::Teacher, say.clone()));
    let asked = step.question.iter().flat_map(|question| {
        let hint = question.hint.iter().map(|hint| (Voice::Guide, format!("Hint: {hint}")));
        [(Voice::Question, question.with_choices())].into_iter().chain(hint)
    });
    let unsaid = is_wordless(step).then(|| {
        let actions: Vec<String> = step.commands.iter().take(40).map(|(command, _)| command.to_string()).collect();
        (Voice::Guide, actions.join("; "))
    });
    said.chain(asked).chain(unsaid).collect()
}
