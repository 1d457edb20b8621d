//! The lesson's text for this moment.

use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::Line;

use super::Stage;
use crate::engine::{Engine, RunState, Standing, Strategy, Timeline};
use crate::lesson::{Challenge, Question, Step, misfit};
use crate::model::{Status, words};
use crate::tui::layout::Pane;
use crate::tui::study::{Reply, Study};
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
    let achievement = stage.study.and_then(|study| study.achievement(stage.timeline, stage.lesson));
    let score = achievement
        .filter(|done| done.out_of > 0)
        .map(|done| format!(", {} of {}", done.points, words::count(done.out_of, "point")));
    let title = match place.scene() {
        _ if stage.study.is_some_and(|study| study.attempt.is_some()) => "Challenge".to_string(),
        Some(scene) => format!("Lesson: step {} of {steps}", scene + 1),
        None if steps == 0 => "Sandbox".to_string(),
        None if place == Place::OffTheScript => "Off the script".to_string(),
        None => "Lesson".to_string(),
    };
    let title = title + &score.unwrap_or_default();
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
    narration(stage).iter().flat_map(|(voice, text)| wrapped(text, width, style(*voice))).collect()
}

/// A warning about the options comes with the opening words.
pub fn narration(stage: &Stage) -> Vec<(Voice, String)> {
    let Stage { lesson, timeline, .. } = stage;
    let warning = lesson.setup.warnings().into_iter().filter(|_| timeline.position() == 0);
    let warning = warning.map(|warning| (Voice::Alarm, format!("Warning: {warning}.")));
    commentary(stage).into_iter().chain(warning).collect()
}

fn commentary(stage: &Stage) -> Vec<(Voice, String)> {
    let (lesson, timeline, seat) = (stage.lesson, stage.timeline, stage.seat());
    let reply = |scene| stage.study.and_then(|study| study.reply(scene));
    let news = |timeline| seat.sees_all().then(|| news(timeline)).flatten();
    let with_guide = |voice, text: &str, guide: &str| {
        let guide = stage.outlook.has_controls.then(|| (Voice::Guide, guide.to_string()));
        [(voice, text.to_string())].into_iter().chain(guide).collect()
    };
    if let Some((voice, text, guide)) = test_news(stage) {
        return with_guide(voice, &text, guide);
    }
    if let Some(halt) = timeline.halt() {
        let is_misfit = lesson.runner().is_some() && timeline.is_refused();
        let halt = if is_misfit { &misfit(halt) } else { halt };
        return with_guide(Voice::Alarm, &format!("Stopped: {}.", halt.cause), &halt.remedy);
    }
    if let (Some(challenge), Some(study @ Study { attempt: Some(_), .. })) = (&lesson.challenge, stage.study) {
        return brief(stage, challenge, study);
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
        Place::Start if timeline.current_branch() > 0 => with_guide(
            Voice::Teacher,
            "This is a branch, and not the lesson's script.",
            "→ steps through it, and v goes to a violation. Backspace returns to the script.",
        ),
        Place::Start => {
            with_guide(Voice::Teacher, &lesson.summary, "Press enter to go on, or → to go one event at a time.")
        }
        Place::During(scene) | Place::After(scene) if !seat.sees_all() && is_wordless(&lesson.steps[scene]) => {
            Vec::new()
        }
        Place::During(scene) => {
            let is_marked = stage.study.is_some_and(|study| study.item(scene).is_some());
            before_answer(&lesson.steps[scene], !is_marked || reply(scene).is_some_and(|reply| !reply.is_final()))
        }
        Place::After(scene) => match &lesson.steps[scene].question {
            Some(question) => after_answer(question, reply(scene), timeline),
            None => before_answer(&lesson.steps[scene], false),
        },
        Place::PastTheScript => {
            let (voice, news) = news(timeline).unwrap_or((Voice::Teacher, "The run goes on by itself.".into()));
            let guide = match lesson.runner() {
                Some(_) => "The script has ended. Press ← to go back. The run reloads when you save the program.",
                None => "The script has ended. Press n for the next lesson, or go back and try f.",
            };
            with_guide(voice, &news, guide)
        }
        Place::OffTheScript => match news(timeline) {
            Some((voice, news)) => {
                with_guide(voice, &news, "Backspace returns to the script. p explains the properties.")
            }
            None if lesson.setup.initial_states.iter().any(|start| start.traitor == Some(Strategy::Manual)) => {
                with_guide(
                    Voice::Teacher,
                    "The run is now in your hands.",
                    "Enter or space shows what comes of it. Backspace returns to the script.",
                )
            }
            None => with_guide(
                Voice::Teacher,
                "The run has left the script, so the lesson's text no longer applies.",
                "Enter or space shows what comes of it. Backspace returns to the script.",
            ),
        },
    }
}

/// What the replay of a lost mark says at its start, and once its test has failed or passed.
fn test_news(Stage { lesson, timeline, .. }: &Stage) -> Option<(Voice, String, &'static str)> {
    const GO_BACK: &str = "Press ← to go back. The run reloads when you save the program.";
    match lesson.failing_point(timeline) {
        Some(point) if point.position <= timeline.position() => {
            Some((Voice::Alarm, format!("✗ The test fails. {}", point.cause), GO_BACK))
        }
        Some(_) if timeline.position() == 0 => {
            Some((Voice::Teacher, lesson.summary.clone(), "Press v to go to where the test fails, or → to step."))
        }
        None if lesson.is_tested_on(timeline) && timeline.is_over() && timeline.halt().is_none() => {
            Some((Voice::Answer, "✓ This run passes.".to_string(), GO_BACK))
        }
        _ => None,
    }
}

/// How the run has turned out, for when no script says so.
fn news(timeline: &Timeline) -> Option<(Voice, String)> {
    let engine = timeline.engine();
    let broken = engine.setup().properties().iter().find_map(|&property| match engine.standing(property) {
        Standing::Violated { time, account } => {
            Some(format!("✗ {} is violated at t={time}: {account}.", property.in_words()))
        }
        _ => None,
    });
    let stuck = (engine.run_state() == RunState::Stuck).then(|| engine.why_stuck().into_iter().next()).flatten();
    let alarm = stuck.map(|wait| format!("Stuck: {wait}.")).into_iter().chain(broken).reduce(|a, b| a + "\n" + &b);
    let calm = (engine.run_state() == RunState::AtRest).then(|| (Voice::Teacher, rest(engine)));
    alarm.map(|alarm| (Voice::Alarm, alarm)).or(calm)
}

fn rest(engine: &Engine) -> String {
    let held = |process| match engine.judge().status(process) {
        Status::Holding(state) => Some((process, state, engine.setup().spec.problem.closing()?)),
        _ => None,
    };
    match engine.setup().roster.iter().find_map(held) {
        Some((process, state, closing)) => {
            format!("The run is at rest: {process} stays {state} until you {closing} it.")
        }
        None if engine.next_time().is_some() => {
            "Nobody is waiting. → goes on with what is still in flight or due.".to_string()
        }
        None => format!(
            "The run is at rest, after {}.{}",
            words::count(engine.counters().sent(), "message"),
            engine.judge().conclusion().map(|sentence| format!(" {sentence}")).unwrap_or_default()
        ),
    }
}

/// Such a step shows its actions instead, which would give away what a seat hides.
fn is_wordless(step: &Step) -> bool {
    step.say.is_none() && step.question.is_none()
}

/// The last step sets the task. If it asks a question, its answer stays until the run moves on.
fn brief(stage: &Stage, challenge: &Challenge, study: &Study) -> Vec<(Voice, String)> {
    let (steps, scene) = (&stage.lesson.steps, Place::of(stage.timeline).scene());
    let task = steps.last().and_then(|step| step.say.clone()).unwrap_or_else(|| stage.lesson.summary.clone());
    let mut lines = match scene.and_then(|scene| Some((steps[scene].question.as_ref()?, study.reply(scene)))) {
        Some((question, reply)) => after_answer(question, reply, stage.timeline),
        None => vec![(Voice::Teacher, task)],
    };
    lines.push((Voice::Question, challenge.terms()));
    let hint = challenge.hint.as_deref().unwrap_or("there is none for this challenge.");
    lines.extend(study.wants_hint.then(|| (Voice::Guide, format!("Hint: {hint}"))));
    lines
}

fn after_answer(question: &Question, reply: Option<&Reply>, timeline: &Timeline) -> Vec<(Voice, String)> {
    let answer = question.reveal(timeline.report());
    if answer.is_empty() {
        return vec![(Voice::Question, question.with_choices()), (Voice::Answer, "No answer is marked right.".into())];
    }
    let verdict = match reply {
        Some(reply) if reply.is_right => (Voice::Answer, format!("✓ Right. {answer}")),
        Some(_) => (Voice::Guide, format!("✗ Not so. {answer}")),
        None => (Voice::Answer, answer),
    };
    vec![(Voice::Question, question.ask.clone()), verdict]
}

fn before_answer(step: &Step, shows_hint: bool) -> Vec<(Voice, String)> {
    let said = step.say.iter().map(|say| (Voice::Teacher, say.clone()));
    let asked = step.question.iter().flat_map(|question| {
        let hint = question.hint.iter().filter(|_| shows_hint).map(|hint| (Voice::Guide, format!("Hint: {hint}")));
        [(Voice::Question, question.with_choices())].into_iter().chain(hint)
    });
    let unsaid = is_wordless(step).then(|| {
        let actions: Vec<String> = step.commands.iter().take(40).map(|(command, _)| command.to_string()).collect();
        (Voice::Guide, actions.join("; "))
    });
    said.chain(asked).chain(unsaid).collect()
}
