//! A lesson's questions, each with the answer that its run gives.

use std::sync::Arc;

use super::typed::{self, Judgement, Reading};
use crate::engine::{Engine, Report, Setup, Trail};
use crate::lesson::{Key, Lesson, Question};
use crate::model::Roster;
use crate::model::words::{self, Mistake};

/// The questions that have a right answer, in order.
#[derive(Clone, Default)]
pub struct Quiz {
    pub items: Vec<Item>,
}

#[derive(Clone)]
pub struct Item {
    /// Counted from 1, as in an answer file.
    pub number: usize,
    /// The step that asks it.
    pub scene: usize,
    pub question: Question,
    key: Key,
    setup: Arc<Setup>,
}

impl Quiz {
    /// Plays the steps. If one is impossible, the questions from there on are left out.
    pub fn of(lesson: &Lesson) -> Quiz {
        let Some(last) = lesson.steps.iter().rposition(|step| step.question.is_some()) else { return Quiz::default() };
        let mut engine = Engine::new(lesson.setup.clone(), Trail { most_outcomes: usize::MAX, ..Trail::default() });
        let mut items = Vec::new();
        for (scene, step) in lesson.steps[..=last].iter().enumerate() {
            if step.commands.iter().any(|(command, _)| engine.perform(command).is_err()) {
                break;
            }
            if let Some(question) = &step.question
                && let Some(key) = question.key(Report { engine: &engine, outcomes: &engine.trail.outcomes })
            {
                let (question, setup) = (question.clone(), lesson.setup.clone());
                items.push(Item { number: items.len() + 1, scene, question, key, setup });
            }
        }
        Quiz { items }
    }

    pub fn at(&self, scene: usize) -> Option<&Item> {
        self.items.iter().find(|item| item.scene == scene)
    }
}

impl Item {
    /// In a form that [`Item::judge`] accepts.
    pub fn right_answer(&self) -> String {
        self.question.in_words(&self.key)
    }

    pub fn judge(&self, typed: &str) -> Judgement {
        let (choices, chosen) = (&self.question.choices, self.choice(typed));
        match (&self.key, chosen) {
            (Key::Choice(right), Some(chosen)) => (chosen == *right).into(),
            (Key::Choice(_), None) => Judgement::Unreadable(not_a_choice(&self.question, typed)),
            (Key::Value(value, sort), Some(chosen)) => {
                (typed::judge(&choices[chosen], value, *sort, &self.setup.roster) == Judgement::Right).into()
            }
            (Key::Value(value, sort), None) => typed::judge(typed, value, *sort, &self.setup.roster),
        }
    }

    pub fn choice(&self, typed: &str) -> Option<usize> {
        choice(&self.question, &self.setup.roster, typed)
    }

    /// For a question with no choices.
    pub(super) fn read(&self, typed: &str) -> Result<Reading, Mistake> {
        match &self.key {
            Key::Value(value, sort) => typed::read(typed, value, *sort, &self.setup.roster),
            Key::Choice(_) => Err(not_a_choice(&self.question, typed)),
        }
    }
}

/// The choice with that text, that label or those processes; otherwise the only one that starts with those words.
pub(super) fn choice(question: &Question, roster: &Roster, typed: &str) -> Option<usize> {
    let (choices, typed) = (&question.choices, typed::bare(typed));
    let opens = |choice: &str| {
        let ends = choice.char_indices().filter(|&(_, c)| !c.is_alphanumeric());
        ends.into_iter().any(|(end, _)| end > 0 && words::same(&choice[..end], typed))
    };
    let only = |test: &dyn Fn(usize) -> bool| {
        let mut found = (0..choices.len()).filter(|&place| test(place));
        found.next().filter(|_| found.next().is_none())
    };
    only(&|place| words::same(typed::bare(&choices[place]), typed))
        .or_else(|| only(&|place| words::same(&question.label(place), typed)))
        .or_else(|| only(&|place| typed::name_the_same([typed, &choices[place]], roster)))
        .or_else(|| only(&|place| opens(&choices[place])))
}

pub(super) fn not_a_choice(question: &Question, typed: &str) -> Mistake {
    Mistake::new(
        format!("`{}` is not one of the choices", words::shorten(typed.trim(), 30)),
        format!("type {} to {}", question.label(0), question.label(question.choices.len() - 1)),
    )
}
