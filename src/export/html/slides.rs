//! A lesson as slides: each step with its text and its pictures. A question has one slide, and its answer the next.

use maud::{Markup, PreEscaped, html};

use super::{page, picture, prose};
use crate::engine::Timeline;
use crate::export::{Detail, Picture, Story};
use crate::lesson::{Lesson, Question};
use crate::model::words::Mistake;

const MOST_STEPS: usize = 200;
const MOST_MIB: usize = 32;

struct Deck<'a> {
    /// The lesson's run and, if it has one, the run beside it, each with its caption.
    runs: Vec<(&'a Lesson, &'a str, Timeline)>,
    detail: Detail,
    slides: Vec<Markup>,
    bytes: usize,
}

pub fn write(lesson: &Lesson, detail: Detail) -> Result<String, Mistake> {
    if lesson.steps.len() > MOST_STEPS {
        return Err(Mistake::new(format!("slides are for a lesson of at most {MOST_STEPS} steps"), "split the lesson"));
    }
    let runs = match &lesson.beside {
        Some(beside) => vec![(lesson, beside.captions[0].as_str()), (&beside.lesson, &beside.captions[1])],
        None => vec![(lesson, "")],
    };
    let runs = runs.into_iter().map(|(run, caption)| (run, caption, run.timeline())).collect();
    let mut deck = Deck { runs, detail, slides: Vec::new(), bytes: 0 };
    deck.add(html! { h1 { (lesson.title) } (prose(&lesson.summary)) }, detail)?;
    for (done, step) in (1..).zip(&lesson.steps) {
        let said = prose(step.say.as_deref().unwrap_or_default());
        if let Some(question) = &step.question {
            deck.add(html! { (said) (asked(question)) }, detail.min(Detail::Unjudged))?;
        }
        deck.runs.iter_mut().for_each(|(.., timeline)| timeline.finish_steps(done));
        match &step.question {
            Some(_) if detail == Detail::Blank => {}
            Some(question) => {
                let answer = question.reveal(deck.runs[0].2.report());
                deck.add(html! { div.question { (prose(&question.ask)) } div.answer { (prose(&answer)) } }, detail)?
            }
            None => deck.add(said, detail)?,
        }
    }
    if lesson.steps.is_empty() {
        deck.runs.iter_mut().for_each(|(.., timeline)| while !timeline.is_over() && timeline.forward() {});
        deck.add(prose("The whole run."), detail)?;
    }
    Ok(deck.page(&lesson.title))
}

/// A question with its choices.
pub fn asked(question: &Question) -> Markup {
    html! {
        div.question { (prose(&question.ask)) }
        ul.choices { @for (place, choice) in question.choices.iter().enumerate() { li { (question.label(place)) ". " (choice) } } }
    }
}

impl Deck<'_> {
    fn add(&mut self, text: Markup, detail: Detail) -> Result<(), Mistake> {
        let mut pictures = Vec::new();
        // From a seat, a picture of the whole run would tell what the lesson hides.
        for (lesson, caption, timeline) in
            self.runs.iter().filter(|(lesson, ..)| lesson.seat.is_none() || self.runs[0].2.is_over())
        {
            let story = Story { title: caption, detail, ..Story::of(lesson, timeline) };
            let has_figure = self.detail != Detail::Blank && timeline.report().figure().is_some();
            let kinds =
                [Picture::Network].into_iter().chain(has_figure.then_some(Picture::Figure)).chain([Picture::SpaceTime]);
            kinds.map(|kind| kind.draw(&story)).try_for_each(|svg| svg.map(|svg| pictures.push(picture(&svg))))?;
        }
        let slide = html! { div.text { (text) } div class={ "pictures of-" (pictures.len()) } { @for one in pictures { (one) } } };
        self.bytes += slide.0.len();
        self.slides.push(slide);
        match self.bytes > MOST_MIB << 20 {
            true => {
                Err(Mistake::new(format!("the slides would take over {MOST_MIB} MiB"), "use a shorter run, or --hide"))
            }
            false => Ok(()),
        }
    }

    fn page(&self, title: &str) -> String {
        page(
            title,
            "slides",
            html! {
                @for (number, slide) in (1..).zip(&self.slides) {
                    section id=(number) {
                        (slide)
                        nav {
                            small { "Click a picture to enlarge it." }
                            a href={ "#" ((number - 1).max(1)) } aria-label="Back" { "←" }
                            span { (number) " / " (self.slides.len()) }
                            a href={ "#" ((number + 1).min(self.slides.len())) } aria-label="Next" { "→" }
                        }
                    }
                }
                script { (PreEscaped(include_str!("slides.js"))) }
            },
        )
    }
}
