//! A lesson's questions, each with the answer that its run gives.

use std::sync::Arc;

use itertools::Itertools;

use super::typed::{self, Judgement, Reading, Wanted};
use super::vocabulary::{self, Standing};
use crate::engine::{Engine, Report, Setup, Trace};
use crate::lesson::{Answer, Key, Lesson, Question, Sort};
use crate::model::words::{self, Mistake};
use crate::model::{Datum, Outcome, Roster};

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
    wanted: Wanted,
    setup: Arc<Setup>,
}

impl Quiz {
    /// Plays the steps. If one is impossible, the questions from there on are left out.
    pub fn of(lesson: &Lesson) -> Quiz {
        let Some(last) = lesson.steps.iter().rposition(|step| step.question.is_some()) else { return Quiz::default() };
        let mut engine = Engine::new(lesson.setup.clone(), Trace { most_outcomes: usize::MAX, ..Trace::default() });
        let mut items = Vec::new();
        for (scene, step) in lesson.steps[..=last].iter().enumerate() {
            if step.commands.iter().any(|(command, _)| engine.perform(command).is_err()) {
                break;
            }
            let report = Report { engine: &engine, outcomes: &engine.trace.outcomes };
            if let Some(question) = &step.question
                && let Some(key) = question.key(report)
            {
                let (wanted, question, setup) = (wanted(question, report), question.clone(), lesson.setup.clone());
                items.push(Item { number: items.len() + 1, scene, question, key, wanted, setup });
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

    /// The answer and its explanation.
    pub fn solution(&self) -> String {
        let answer = format!("Answer: {}.", self.right_answer());
        [&answer].into_iter().chain(&self.question.explain).join(" ")
    }

    pub fn judge(&self, typed: &str) -> Judgement {
        let (choices, chosen) = (&self.question.choices, self.choice(typed));
        match (&self.key, chosen) {
            (Key::Choice(right), Some(chosen)) => (chosen == *right).into(),
            (Key::Choice(_), None) => Judgement::Unreadable(not_a_choice(&self.question, typed)),
            (Key::Value(value, _), Some(chosen)) => {
                (typed::judge(&choices[chosen], value, &self.wanted, &self.setup.roster) == Judgement::Right).into()
            }
            (Key::Value(value, _), None) => typed::judge(typed, value, &self.wanted, &self.setup.roster),
        }
    }

    pub fn choice(&self, typed: &str) -> Option<usize> {
        choice(&self.question, &self.setup.roster, typed)
    }

    /// For a question with no choices.
    pub(super) fn read(&self, typed: &str) -> Result<Reading, Mistake> {
        match &self.key {
            Key::Value(value, _) => typed::read(typed, value, &self.wanted, &self.setup.roster),
            Key::Choice(_) => Err(not_a_choice(&self.question, typed)),
        }
    }
}

fn wanted(question: &Question, report: Report) -> Wanted {
    let Answer::At(path, _) = &question.answer else { return Wanted::Value(Vec::new()) };
    match path.sort(report) {
        Sort::Processes => Wanted::Processes,
        Sort::SetOfProcesses => Wanted::SetOfProcesses,
        Sort::Plain if path.is_property() => Wanted::Standing(Standing::asked_about(&question.ask)),
        Sort::Plain if path.is_count() => Wanted::Count,
        Sort::Plain if path.is_vector() => Wanted::Vector,
        Sort::Plain => Wanted::Value(texts(report)),
    }
}

/// The texts that could be decided or delivered. They are sorted, so that their order gives no answer away.
fn texts(report: Report) -> Vec<String> {
    let setup = report.engine.setup();
    let outputs = report.outcomes.iter().filter_map(Outcome::output).map(|output| output.value.clone());
    let inputs = setup.roster.iter().filter_map(|process| setup.problem.input(process)).chain(setup.problem.values());
    let values = setup.problem.results().unwrap_or_else(|| inputs.cloned().chain(outputs).collect());
    let texts =
        values.iter().filter_map(|value| if let Datum::Text(text) = value { Some(text.as_str()) } else { None });
    texts.sorted().dedup().map(String::from).collect()
}

/// The choice with that text, that label or those processes; otherwise the only one that starts with those words,
/// has them on one side of a colon, is the same formula, or has them anywhere.
pub(super) fn choice(question: &Question, roster: &Roster, typed: &str) -> Option<usize> {
    let (choices, typed) = (&question.choices, typed::bare(typed));
    // One letter may be meant as a label, and not as the "A" of "A coordinator".
    let opens = |choice: &str| {
        let ends = choice.char_indices().skip(2).filter(|&(_, c)| !c.is_alphanumeric());
        ends.into_iter().any(|(end, _)| words::same(&choice[..end], typed))
    };
    let is_prose = |place: usize| !typed::is_formula(&choices[place]);
    let figure = typed::figure(typed);
    let is_meant = |part: &str| {
        vocabulary::means(typed, part) || words::same(&figure, part) || figure == "0" && vocabulary::is_nothing(part)
    };
    let only = |test: &dyn Fn(usize) -> bool| {
        let mut found = (0..choices.len()).filter(|&place| test(place));
        found.next().filter(|_| found.next().is_none())
    };
    only(&|place| words::same(typed::bare(&choices[place]), typed))
        .or_else(|| only(&|place| words::same(&question.label(place), typed)))
        .or_else(|| only(&|place| typed::name_the_same([typed, &choices[place]], roster)))
        .or_else(|| only(&|place| is_prose(place) && opens(&choices[place])))
        .or_else(|| only(&|place| parts(&choices[place]).any(is_meant)))
        .or_else(|| only(&|place| typed::are_same_formula([typed, &choices[place]])))
        .or_else(|| only(&|place| is_prose(place) && vocabulary::is_part_of(typed, &choices[place])))
}

/// What can stand for a choice: all of it, either side of a colon, or the "Yes" of "Yes, always".
fn parts(choice: &str) -> impl Iterator<Item = &str> {
    std::iter::once(choice).chain(choice.split(':')).chain(choice.split(',').next())
}

pub(super) fn not_a_choice(question: &Question, typed: &str) -> Mistake {
    Mistake::new(
        format!("`{}` is not one of the choices", words::shorten(typed.trim(), 30)),
        format!("type {} to {}", question.label(0), question.label(question.choices.len() - 1)),
    )
}
