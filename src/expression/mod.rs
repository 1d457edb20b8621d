//! A lesson's own properties, written in CEL: what they see, how they are evaluated, and why one is false.

mod evaluate;
mod explain;
mod observation;
mod syntax;
mod tokens;

use std::ops::Range;

pub use observation::{Observation, Reads};
pub use syntax::Expression;

use crate::model::Property;
use crate::model::words::Mistake;
use evaluate::Scope;

/// A set of a lesson's assertions, with a bit for each.
pub type Bits = u32;

/// A mistake in an expression, and the bytes of it that are at fault.
#[derive(Debug)]
pub struct ExpressionError {
    pub span: Range<usize>,
    pub mistake: Mistake,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Mode {
    Always,
    Finally,
    Sometimes,
}

/// One `[property.NAME]`.
pub struct Assertion {
    pub property: Property,
    pub mode: Mode,
    pub expression: Expression,
    /// The fields, such as a decision, that it is to wait for. An `always` has none.
    pub awaited: Vec<String>,
    /// The line and the column of its first character in the lesson.
    pub origin: (usize, usize),
}

#[derive(Default)]
pub struct Assertions {
    pub list: Vec<Assertion>,
    /// What any of them reads.
    pub reads: Reads,
}

impl Assertions {
    pub const MOST: usize = Bits::BITS as usize;

    pub fn new(list: Vec<Assertion>) -> Assertions {
        Assertions { reads: Reads::of(list.iter().map(|assertion| &assertion.expression)), list }
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.list.is_empty()
    }

    /// Each with its bit.
    pub fn iter(&self) -> impl Iterator<Item = (Bits, &Assertion)> {
        self.list.iter().enumerate().map(|(place, assertion)| (1 << place, assertion))
    }

    pub fn bits(&self, is_wanted: impl Fn(&Assertion) -> bool) -> Bits {
        self.iter().filter(|(_, assertion)| is_wanted(assertion)).map(|(bit, _)| bit).sum()
    }

    pub fn find(&self, property: Property) -> Option<(Bits, &Assertion)> {
        self.iter().find(|(_, assertion)| assertion.property == property)
    }

    pub fn is_sometimes(&self, property: Property) -> bool {
        self.find(property).is_some_and(|(_, assertion)| assertion.mode == Mode::Sometimes)
    }

    /// Those that are true.
    pub fn evaluate(&self, observation: &Observation) -> Result<Bits, Mistake> {
        let scope = Scope(observation.bindings(&self.reads));
        self.iter().try_fold(0, |truths, (bit, assertion)| {
            let is_true = evaluate::truth(&assertion.expression, &assertion.awaited, observation, &scope);
            Ok(truths | if is_true.map_err(|error| assertion.locate(error))? { bit } else { 0 })
        })
    }

    /// Which part of an assertion is false, and for which process.
    pub fn explain(&self, assertion: &Assertion, observation: &Observation) -> String {
        explain::why(&assertion.expression.text, false, &Scope(observation.bindings(&self.reads)), Vec::new())
    }
}

impl Assertion {
    fn locate(&self, ExpressionError { span, mistake }: ExpressionError) -> Mistake {
        let before = self.expression.text.get(..span.start).unwrap_or_default();
        let (line, column) = match before.rsplit_once('\n') {
            Some((_, last)) => (self.origin.0 + before.matches('\n').count(), 1 + last.chars().count()),
            None => (self.origin.0, self.origin.1 + before.chars().count()),
        };
        let cause = format!("the property `{}`, at line {line}, column {column}: {}", self.property, mistake.cause);
        Mistake::new(cause, mistake.remedy)
    }
}
