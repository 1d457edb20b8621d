//! The lesson's text for this moment.

use itertools::Itertools;
use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::Line;

use super::RunView;
use crate::engine::{Engine, RunState, Standing, Strategy, Timeline};
use crate::lesson::{Attempt, Challenge, Question, Step, misfit};
use crate::model::{Status, words};
use crate::tui::canvas::{Pane, Surface, Theme, wrapped};
use crate::tui::view::{Place, Reply, Study};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tone {
    Teacher,
    Question,
    Answer,
    Guide,
    Alarm,
}

pub fn draw(run: &RunView, area: Rect, surface: &mut Surface) {
    let (theme, steps) = (surface.theme, run.lesson.steps.len());
    let place = Place::of(run.timeline);
    let achievement = run.study.and_then(|study| study.achievement(run.timeline, run.lesson));
    let score = achievement
        .filter(|done| done.out_of > 0)
        .map(|done| format!(", {} of {}", done.points, words::count(done.out_of, "point")));
    let unseen = run.study.map(|study| study.passed_over(run.timeline)).filter(|&count| count > 0);
    let unseen = unseen
        .filter(|_| run.lesson.challenge.is_none())
        .map(|count| format!(", not done: {} jumped over", words::count(count, "question")));
    let title = match place.scene() {
        _ if let Some(heading) = run.study.and_then(|study| study.excerpt.clone()) => heading,
        _ if run.study.is_some_and(|study| study.attempt.is_some()) => "Challenge".to_string(),
        Some(scene) => format!("Lesson: step {} of {steps}", scene + 1),
        None if steps == 0 && run.lesson.marking.is_some() => "Replay".to_string(),
        None if steps == 0 => "Sandbox".to_string(),
        None if place == Place::OffTheScript => "Off the script".to_string(),
        None => "Lesson".to_string(),
    };
    let title = title + &score.or(unseen).unwrap_or_default();
    run.text_pane(Pane::Lesson, &title, area, surface, |width| (lines(run, width, theme), 0));
}

pub fn lines(run: &RunView, width: u16, theme: Theme) -> Vec<Line<'static>> {
    let style = |tone| match tone {
        Tone::Teacher if run.is_projected() => theme.strong,
        Tone::Teacher => Style::new(),
        Tone::Question => theme.strong,
        Tone::Answer => theme.good,
        Tone::Guide => theme.accent,
        Tone::Alarm => theme.bad,
    };
    narration(run).iter().flat_map(|(tone, text)| wrapped(text, width, style(*tone))).collect()
}

/// A warning about the options comes with the opening words.
pub fn narration(run: &RunView) -> Vec<(Tone, String)> {
    let RunView { lesson, timeline, .. } = run;
    let warning = lesson.setup.warnings().into_iter().filter(|_| timeline.position() == 0);
    let warning = warning.map(|warning| (Tone::Alarm, run.named(&format!("Warning: {warning}."))));
    commentary(run).into_iter().chain(warning).collect()
}

fn commentary(run: &RunView) -> Vec<(Tone, String)> {
    let (lesson, timeline, seat) = (run.lesson, run.timeline, run.seat());
    let reply = |scene| run.study.and_then(|study| study.reply(scene));
    let latest_event = |timeline| {
        let news = seat.sees_all().then(|| latest_event(timeline)).flatten();
        news.or_else(|| latest_record(run)).map(|(tone, text)| (tone, run.named(&text)))
    };
    let with_guide = |tone, text: &str, guide: &str| {
        let guide = (run.settings.has_controls && !run.is_projected()).then(|| (Tone::Guide, guide.to_string()));
        [(tone, text.to_string())].into_iter().chain(guide).collect()
    };
    if let Some((tone, text, guide)) = test_news(run) {
        let mut lines: Vec<_> = with_guide(tone, &text, guide);
        // A long scenario would push the guide out of the pane.
        if tone == Tone::Teacher {
            lines.reverse();
        }
        return lines;
    }
    if let Some(halt) = timeline.halt() {
        let is_misfit = lesson.runner().is_some() && timeline.is_refused();
        let halt = if is_misfit { &misfit(halt) } else { halt };
        return with_guide(Tone::Alarm, &run.named(&format!("Stopped: {}.", halt.cause)), &halt.remedy);
    }
    if let (Some(challenge), Some(study @ Study { attempt: Some(_), .. })) = (&lesson.challenge, run.study) {
        return brief(run, challenge, study);
    }
    match Place::of(timeline) {
        _ if lesson.steps.is_empty() => match latest_event(timeline) {
            Some((tone, latest_event)) => {
                with_guide(tone, &latest_event, "Press f to act, ← to go back, or p for the properties.")
            }
            None => with_guide(
                Tone::Teacher,
                &lesson.summary,
                "Press space to play, or f to act on a process or a message.",
            ),
        },
        Place::Start if timeline.current_branch() > 0 => with_guide(
            Tone::Teacher,
            "This is a branch, and not the lesson's script.",
            "→ steps through it, and v goes to a violation. Backspace returns to the script.",
        ),
        Place::Start => {
            with_guide(Tone::Teacher, &lesson.summary, "Press enter to go on, or → to go one event at a time.")
        }
        Place::During(scene) | Place::After(scene) if !seat.sees_all() && is_wordless(&lesson.steps[scene]) => {
            Vec::new()
        }
        Place::During(scene) => {
            let is_marked = run.study.is_some_and(|study| study.item(scene).is_some());
            before_answer(&lesson.steps[scene], !is_marked || reply(scene).is_some_and(|reply| !reply.is_final()))
        }
        Place::After(scene) => match &lesson.steps[scene].question {
            Some(question) => after_answer(question, reply(scene), timeline),
            None => before_answer(&lesson.steps[scene], false),
        },
        Place::PastTheScript => {
            let (tone, latest_event) =
                latest_event(timeline).unwrap_or((Tone::Teacher, "The run goes on by itself.".into()));
            let guide = match lesson.runner() {
                Some(_) => "The script has ended. Press ← to go back. The run reloads when you save the program.",
                None => "The script has ended. Press n for the next lesson, or go back and try f.",
            };
            with_guide(tone, &latest_event, guide)
        }
        Place::OffTheScript => match latest_event(timeline) {
            Some((tone, latest_event)) => {
                with_guide(tone, &latest_event, "Backspace returns to the script. p explains the properties.")
            }
            None if lesson.setup.initial_states.iter().any(|start| start.traitor == Some(Strategy::Manual)) => {
                with_guide(
                    Tone::Teacher,
                    "The run is now in your hands.",
                    "Enter or space shows what comes of it. Backspace returns to the script.",
                )
            }
            None => with_guide(
                Tone::Teacher,
                "The run has left the script, so the lesson's text no longer applies.",
                "Enter or space shows what comes of it. Backspace returns to the script.",
            ),
        },
    }
}

/// What the replay of a lost mark says at its start, and once its test has failed or passed.
fn test_news(RunView { lesson, timeline, .. }: &RunView) -> Option<(Tone, String, &'static str)> {
    const GO_BACK: &str = "Press ← to go back. The run reloads when you save the program.";
    match lesson.failing_point(timeline) {
        Some(point) if point.position <= timeline.position() => {
            Some((Tone::Alarm, format!("✗ The test fails. {}", point.cause), GO_BACK))
        }
        Some(_) if timeline.position() == 0 => {
            Some((Tone::Teacher, lesson.summary.clone(), "Press v to go to where the test fails, or → to step."))
        }
        None if lesson.is_tested_on(timeline) && timeline.is_over() && timeline.halt().is_none() => {
            Some((Tone::Answer, "✓ This run passes.".to_string(), GO_BACK))
        }
        _ => None,
    }
}

/// The projector's view has no log, so its latest line is the sentence.
fn latest_record(run: &RunView) -> Option<(Tone, String)> {
    let records = Some(run.timeline).filter(|timeline| run.is_projected() && timeline.position() > 0)?.records();
    let record = records.iter().rfind(|record| run.shows_record(record))?;
    let sentence = [record.headline(), record.explanation()].into_iter().filter(|part| !part.is_empty()).join(": ");
    Some((Tone::Teacher, sentence))
}

/// How the run has turned out, for when no script says so.
fn latest_event(timeline: &Timeline) -> Option<(Tone, String)> {
    let engine = timeline.engine();
    let broken = engine.setup().properties().into_iter().find_map(|property| match engine.standing(property) {
        Standing::Violated { time, account } => {
            Some(format!("✗ {} is violated at t={time}: {account}.", property.in_words()))
        }
        _ => None,
    });
    let stuck = (engine.run_state() == RunState::Stuck).then(|| engine.why_stuck().into_iter().next()).flatten();
    let alarm = stuck.map(|wait| format!("Stuck: {wait}.")).into_iter().chain(broken).reduce(|a, b| a + "\n" + &b);
    let calm = (engine.run_state() == RunState::AtRest).then(|| (Tone::Teacher, rest(engine)));
    alarm.map(|alarm| (Tone::Alarm, alarm)).or(calm)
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
fn brief(run: &RunView, challenge: &Challenge, study: &Study) -> Vec<(Tone, String)> {
    if let (Some(Attempt::Met(_)), Some(why)) = (&study.attempt, &challenge.explain) {
        return vec![(Tone::Answer, format!("Why it worked: {why}"))];
    }
    let (steps, scene) = (&run.lesson.steps, Place::of(run.timeline).scene());
    let task = steps.last().and_then(|step| step.say.clone()).unwrap_or_else(|| run.lesson.summary.clone());
    let mut lines = match scene.and_then(|scene| Some((steps[scene].question.as_ref()?, study.reply(scene)))) {
        Some((question, reply)) => after_answer(question, reply, run.timeline),
        None => vec![(Tone::Teacher, task)],
    };
    lines.push((Tone::Question, challenge.terms()));
    let hint = challenge.hint.as_deref().unwrap_or("there is none for this challenge.");
    lines.extend(study.wants_hint.then(|| (Tone::Guide, format!("Hint: {hint}"))));
    lines
}

fn after_answer(question: &Question, reply: Option<&Reply>, timeline: &Timeline) -> Vec<(Tone, String)> {
    let answer = question.reveal(timeline.report());
    if answer.is_empty() {
        return vec![(Tone::Question, question.with_choices()), (Tone::Answer, "No answer is marked right.".into())];
    }
    let verdict = match reply {
        Some(reply) if reply.is_right => (Tone::Answer, format!("✓ Right. {answer}")),
        Some(_) => (Tone::Guide, format!("✗ Not so. {answer}")),
        None => (Tone::Answer, answer),
    };
    vec![(Tone::Question, question.ask.clone()), verdict]
}

fn before_answer(step: &Step, shows_hint: bool) -> Vec<(Tone, String)> {
    let said = step.say.iter().map(|say| (Tone::Teacher, say.clone()));
    let asked = step.question.iter().flat_map(|question| {
        let hint = question.hint.iter().filter(|_| shows_hint).map(|hint| (Tone::Guide, format!("Hint: {hint}")));
        [(Tone::Question, question.with_choices())].into_iter().chain(hint)
    });
    let unsaid = is_wordless(step).then(|| {
        let actions: Vec<String> = step.commands.iter().take(40).map(|(command, _)| command.to_string()).collect();
        (Tone::Guide, actions.join("; "))
    });
    said.chain(asked).chain(unsaid).collect()
}
