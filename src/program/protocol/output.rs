//! Turns what a program gives out into the outputs of its lesson's problem.

use itertools::Itertools;
use serde_json::Value;

use super::fields::{id, list, wrong};
use super::plain;
use crate::model::words::{self, Mistake};
use crate::model::{Datum, Output, OutputForm, OutputKind, ProblemSpec};
use crate::problems;

/// An output as the program wrote it.
#[derive(Debug, PartialEq)]
pub struct Given {
    /// Its key in the reply's `lines`.
    pub part: String,
    pub name: &'static str,
    pub value: Value,
    /// Whether it is one output even where a list stands for several.
    pub is_single: bool,
}

impl Given {
    pub fn outputs(&self, problem: &ProblemSpec) -> Result<Vec<Output>, Mistake> {
        let name = self.name;
        let own = problem.outputs.iter().copied().find(|kind| kind.name == name);
        if let Some(kind) = own.or_else(|| Some(problem.free_output?(name))) {
            return Ok(self.values(kind)?.into_iter().map(|value| Output { kind, value }).collect());
        }
        match problems::outputs().find(|kind| kind.name == name) {
            Some(kind) if self.values(kind)?.is_empty() => Ok(Vec::new()),
            Some(_) => Err(Mistake::new(
                format!("the output `{name}` has no meaning in this lesson, whose problem is {problem}"),
                "check that the program was written for this lesson",
            )),
            None if self.value.is_null() && !self.is_single => Ok(Vec::new()),
            None => Err(Mistake::unknown("output", name, problem.outputs.iter().map(|kind| kind.name))),
        }
    }

    /// One for each time that the output is given.
    fn values(&self, kind: &OutputKind) -> Result<Vec<Datum>, Mistake> {
        let what = format!("the output `{kind}`");
        Ok(match (kind.form, self.value.clone()) {
            (OutputForm::Any, value) => vec![Datum::from_json(plain::untagged(&value)).cleaned()],
            (OutputForm::Values, value) if self.is_single => vec![datum(value, &what)?],
            (OutputForm::Flag, Value::Bool(true)) => vec![Datum::Flag(true)],
            (OutputForm::Flag, Value::Bool(false)) | (OutputForm::Flag | OutputForm::Values, Value::Null) => vec![],
            (OutputForm::Flag, other) => return Err(wrong(&what, &other, "true")),
            (OutputForm::Process, Value::Null) => vec![Datum::Nothing],
            (OutputForm::Process, process) => vec![Datum::Process(id(&process, &what)?)],
            (OutputForm::Value, value) => vec![datum(value, &what)?],
            (OutputForm::Values, all) => {
                list(Some(all), &what)?.into_iter().map(|one| datum(one, &what)).try_collect()?
            }
        })
    }
}

fn datum(value: Value, what: &str) -> Result<Datum, Mistake> {
    match Datum::try_from(value.clone()) {
        Ok(Datum::Text(text)) => Ok(Datum::text(&words::clean(&text))),
        Ok(datum) => Ok(datum),
        Err(_) => Err(wrong(what, &value, "a text, or a number of at most 15 digits")),
    }
}
