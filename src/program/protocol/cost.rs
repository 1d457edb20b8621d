//! A cost as a slide writes it: `2(n-1)`, `about 2 log n`, `(f+1)n^2`.

use crate::model::arithmetic::{MOST_CHARS, evaluate};
use crate::model::words::{self, Mistake};
use crate::model::{Fit, Prediction};

#[derive(Clone, Copy, Debug)]
pub struct Cost {
    fit: Fit,
    formula: &'static str,
}

impl Cost {
    pub fn parse(text: &str) -> Result<Cost, Mistake> {
        let text = words::clean_line(text);
        let fitted = |fit: Fit| Some((fit, text.trim().strip_prefix(&fit.to_string())?.trim()));
        let (fit, formula) =
            [Fit::About, Fit::AtLeast, Fit::AtMost].into_iter().find_map(fitted).unwrap_or((Fit::Exactly, text.trim()));
        if evaluate(formula, &|_| Some(1.0)).is_some() {
            return Ok(Cost { fit, formula: words::intern(formula) });
        }
        Err(Mistake::new(
            format!("the cost `{}` is not a formula of at most {MOST_CHARS} characters", words::shorten(&text, 40)),
            "write one such as `2(n-1)` or `about n log n`, with numbers, letters, + - * / ^, log and sqrt",
        ))
    }

    /// `None` if a letter in it has no value.
    pub fn at(self, letter: &dyn Fn(char) -> Option<f64>) -> Option<Prediction> {
        evaluate(self.formula, letter)
            .filter(|messages| messages.is_finite())
            .map(|value| self.fit.to(self.formula, value))
    }
}

impl std::fmt::Display for Cost {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self.fit {
            Fit::Exactly => f.write_str(self.formula),
            fit => write!(f, "{fit} {}", self.formula),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_formula_has_the_value_that_arithmetic_gives_it() {
        let value =
            |text| Cost::parse(text).ok()?.at(&|letter| (letter == 'n').then_some(16.0)).map(|one| one.messages);
        let cases =
            [("2(n-1)", 30.0), ("n(n−1)/2", 120.0), ("about 2n log n", 128.0), ("3√n - 1", 11.0), ("2n^2 + n²", 768.0)];
        cases.into_iter().for_each(|(text, expected)| assert_eq!(value(text), Some(expected), "{text}"));
        ["2(n-1", "n messages", "", "2f", "n/0"].into_iter().for_each(|text| assert_eq!(value(text), None, "{text}"));
    }
}
