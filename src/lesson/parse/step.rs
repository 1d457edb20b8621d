//! One step of a lesson: what it says, asks, does and expects.

use itertools::Itertools;
use serde_json::Value;

use super::file::{StepFile, Text};
use super::source::{At, Flaw, Span};
use super::values;
use crate::engine::{Command, Report, Setup};
use crate::lesson::focus::Lead;
use crate::lesson::run::expect::{Expectation, Path, Sort};
use crate::model::words::{self, Mistake};
use crate::model::{Datum, PidSet};

#[derive(Clone, Debug)]
pub struct Step {
    pub say: Option<String>,
    pub question: Option<Question>,
    pub commands: Vec<(Command, Span)>,
    pub expectations: Vec<Expectation>,
    /// It holds until a later step names another.
    pub view: Option<Lead>,
    pub look: PidSet,
}

/// Asked before the step's actions run, and answered after them.
#[derive(Clone, Debug)]
pub struct Question {
    pub ask: String,
    pub choices: Vec<String>,
    pub answer: Answer,
    pub hint: Option<String>,
    pub explain: Option<String>,
}

#[derive(Clone, Debug)]
pub enum Answer {
    /// The simulation supplies it.
    At(Path, Span),
    /// Counted from 0.
    Choice(usize),
    /// Left to the reader.
    Open,
}

/// A question's right answer.
#[derive(Clone, Debug)]
pub enum Key {
    Value(Value, Sort),
    /// Counted from 0.
    Choice(usize),
}

impl Step {
    pub fn read(file: &StepFile, setup: &Setup) -> Result<Step, Flaw> {
        let command = |text: &Text| Ok((Command::parse(text.get_ref(), setup).at(text)?, text.span()));
        let expectations = file.expect.iter().map(|(path, value)| Expectation::read(path, value));
        let look = |whom: &toml::Value| match whom.is_array() {
            true => values::processes(whom, &setup.roster),
            false => values::process(whom, &setup.roster).map(|process| PidSet::from_iter([process])),
        };
        Ok(Step {
            say: file.say.as_deref().map(prose),
            question: Question::read(file)?,
            commands: file.actions.iter().map(command).try_collect()?,
            expectations: expectations.flatten_ok().try_collect()?,
            view: file.view.as_ref().map(|view| values::named("view", view)).transpose()?,
            look: values::optional(&file.look, look)?.unwrap_or_default(),
        })
    }

    pub fn reads_history(&self) -> bool {
        let answer = self.question.as_ref().map(|question| &question.answer);
        matches!(answer, Some(Answer::At(path, _)) if path.reads_history())
            || self.expectations.iter().any(|expectation| expectation.path.reads_history())
    }
}

impl Question {
    fn read(file: &StepFile) -> Result<Option<Question>, Flaw> {
        let Some(ask) = &file.ask else {
            let texts = [&file.answer, &file.hint, &file.explain].into_iter().flatten().chain(&file.choices);
            let orphan = texts.map(Text::span).chain(file.correct.as_ref().map(|correct| correct.span())).next();
            let mistake = Mistake::new("this belongs to a question, and the step has none", "add `ask`");
            return orphan.map_or(Ok(None), |span| Err(Flaw { span, mistake }));
        };
        let answer = match (&file.answer, &file.correct) {
            (Some(_), Some(correct)) => {
                return Err(Flaw::new(correct, "this question has an `answer` too", "keep one"));
            }
            (None, Some(correct)) if file.choices.is_empty() => {
                return Err(Flaw::new(correct, "this question has no choices", "add `choices = [\"yes\", \"no\"]`"));
            }
            (None, Some(correct)) => Answer::Choice(
                values::whole(correct.get_ref(), 1..=file.choices.len() as u64).at(correct)? as usize - 1,
            ),
            (Some(path), None) => Answer::At(Path::parse(path.get_ref()).at(path)?, path.span()),
            (None, None) => Answer::Open,
        };
        Ok(Some(Question {
            ask: prose(ask.get_ref()),
            choices: file.choices.iter().map(|choice| words::clean_line(choice.get_ref())).collect(),
            answer,
            hint: file.hint.as_ref().map(|hint| prose(hint.get_ref())),
            explain: file.explain.as_ref().map(|explain| prose(explain.get_ref())),
        }))
    }

    /// A number, or a letter where a number could be taken for one of the choices.
    pub fn label(&self, choice: usize) -> String {
        let has_figures = || self.choices.iter().any(|text| text.starts_with(|c: char| c.is_ascii_digit()));
        match ('a'..='z').nth(choice) {
            Some(letter) if has_figures() => letter.to_string(),
            _ => (choice + 1).to_string(),
        }
    }

    /// The question, and a line for each choice.
    pub fn with_choices(&self) -> String {
        let choices = self.choices.iter().enumerate().map(|(place, text)| format!("\n  {}. {text}", self.label(place)));
        self.ask.clone() + &choices.collect::<String>()
    }

    /// The right answer, given the report after the step's actions.
    pub fn key(&self, report: Report) -> Option<Key> {
        match &self.answer {
            Answer::At(path, _) => Some(Key::Value(path.follow(report).ok()?, path.sort(report))),
            Answer::Choice(choice) => Some(Key::Choice(*choice)),
            Answer::Open => None,
        }
    }

    pub fn in_words(&self, key: &Key) -> String {
        match key {
            Key::Value(value, sort) => in_words(value, *sort != Sort::Plain),
            Key::Choice(choice) => self.choices[*choice].trim_end_matches('.').to_string(),
        }
    }

    /// The answer and its explanation, given the report after the step's actions.
    pub fn reveal(&self, report: Report) -> String {
        let named = |key: Key| match key {
            Key::Value(_, Sort::Processes | Sort::SetOfProcesses) => {
                report.engine.setup().roster.named(&self.in_words(&key))
            }
            _ => self.in_words(&key),
        };
        self.key(report).map(|key| format!("Answer: {}.", named(key))).iter().chain(&self.explain).join(" ")
    }
}

fn in_words(value: &Value, are_processes: bool) -> String {
    match value {
        Value::Null => "none".to_string(),
        Value::Bool(flag) => if *flag { "yes" } else { "no" }.to_string(),
        Value::String(text) => words::clean_line(text),
        Value::Number(id) if are_processes => format!("p{id}"),
        Value::Number(number) if number.is_f64() => Datum::number(number.as_f64().unwrap_or_default()).to_string(),
        Value::Array(ids) if are_processes && ids.is_empty() => "nobody".to_string(),
        Value::Array(ids) if are_processes => ids.iter().map(|id| in_words(id, true)).join(", "),
        Value::Array(items) => format!("[{}]", items.iter().map(|item| in_words(item, false)).join(",")),
        other => other.to_string(),
    }
}

/// Lines that an author broke to fit an editor flow together again. A blank line parts paragraphs.
pub(crate) fn prose(text: &str) -> String {
    let text = words::clean(text);
    let lines: Vec<&str> = text.lines().map(str::trim).collect();
    lines.split(|line| line.is_empty()).filter(|lines| !lines.is_empty()).map(|lines| lines.join(" ")).join("\n")
}
