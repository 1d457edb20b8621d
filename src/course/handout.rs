//! Questions on paper: each student's on pages of their own, with or without the answers.

use maud::{Markup, html};

use super::{Item, Paper, Quiz};
use crate::engine::Timeline;
use crate::export::html::slides::asked;
use crate::export::html::{page, picture, prose};
use crate::export::{Detail, Picture, Story};
use crate::lesson::{Lead, Lesson};
use crate::model::words::Mistake;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Edition {
    Questions,
    Key,
}

/// One student's questions, without their name.
pub fn questions(paper: &Paper, edition: Edition) -> Result<Markup, Mistake> {
    let parts: Vec<Markup> =
        paper.parts.iter().map(|(lesson, quiz)| part(lesson, quiz, edition)).collect::<Result<_, _>>()?;
    Ok(html! { @for part in parts { (part) } })
}

/// A student with no name has a line to write it on.
pub fn write(title: &str, edition: Edition, copies: &[(Option<String>, Markup)]) -> String {
    let title = if edition == Edition::Key { format!("{title}: the key") } else { title.to_string() };
    page(
        &title,
        "handout",
        html! {
            @for (student, questions) in copies {
                article {
                    h1 { (title) }
                    // A browser prints a table's head on each of its pages.
                    table {
                        thead { tr { td { p { "Name: " b { (student.as_deref().unwrap_or("______________________________")) } } } } }
                        tbody { tr { td { (questions) } } }
                    }
                }
            }
        },
    )
}

/// What is said after the last question is left out, since it sums up the answers, unless it sets a challenge.
fn part(lesson: &Lesson, quiz: &Quiz, edition: Edition) -> Result<Markup, Mistake> {
    let (mut timeline, mut sections, mut told, mut pictured) = (lesson.timeline(), Vec::new(), 0, None);
    let said = |steps: std::ops::Range<usize>| html! { @for say in lesson.steps[steps].iter().filter_map(|step| step.say.as_ref()) { (prose(say)) } };
    for item in &quiz.items {
        timeline.finish_steps(item.scene);
        // A later figure would show what the earlier questions came to.
        let detail = if pictured.is_none() { Detail::Unjudged } else { Detail::Blank };
        let is_new = pictured.replace(timeline.records().len()) != Some(timeline.records().len());
        let figures = if is_new && lesson.seat.is_none() && edition == Edition::Questions {
            figures(lesson, item, &timeline, detail)?
        } else {
            Vec::new()
        };
        sections.push(html! { section {
            h2 { "Question " (item.number) }
            (said(told..item.scene + 1))
            @for svg in figures { (picture(&svg)) }
            (asked(&item.question))
            @if edition == Edition::Key { div.answer { (prose(&item.solution())) } } @else { p.room { "Answer:" } }
        } });
        told = item.scene + 1;
    }
    if let Some(challenge) = &lesson.challenge {
        let solution = challenge.solution.iter().flat_map(|(commands, _)| commands);
        sections.push(html! { section {
            h2 { "Challenge" }
            (said(told..lesson.steps.len()))
            p { (challenge.terms()) }
            @if edition == Edition::Key {
                div.answer { @for command in solution { p { code { (command) } } } (prose(challenge.explain.as_deref().unwrap_or_default())) }
            } @else { p.room.long { "Actions:" } }
        } });
    }
    Ok(html! { @for section in sections { (section) } })
}

/// The picture that the screen would lead with. A blank network says little, so the diagram takes its place.
fn figures(lesson: &Lesson, item: &Item, timeline: &Timeline, detail: Detail) -> Result<Vec<String>, Mistake> {
    let picture = match lesson.steps[..=item.scene].iter().rev().find_map(|step| step.view) {
        _ if detail == Detail::Blank => Picture::SpaceTime,
        Some(Lead::SpaceTime | Lead::Sequence) => Picture::SpaceTime,
        Some(Lead::Figure) if timeline.report().figure().is_some() => Picture::Figure,
        _ => Picture::Network,
    };
    let draw = |lesson: &Lesson, title: &str, timeline: &Timeline| {
        picture.draw(&Story { title, detail, ..Story::of(lesson, timeline) })
    };
    let Some(beside) = &lesson.beside else { return Ok(vec![draw(lesson, "", timeline)?]) };
    let mut second = beside.lesson.timeline();
    second.finish_steps(item.scene);
    Ok(vec![draw(lesson, &beside.captions[0], timeline)?, draw(&beside.lesson, &beside.captions[1], &second)?])
}
