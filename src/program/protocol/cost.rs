//! A cost as a slide writes it: `2(n-1)`, `about 2 log n`, `(f+1)n^2`.

use crate::model::words::{self, Mistake};
use crate::model::{Fit, Prediction};

const MOST_CHARS: usize = 80;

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
        if formula.chars().count() <= MOST_CHARS && evaluate(formula, &|_| Some(1.0)).is_some() {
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

fn evaluate(formula: &str, letter: &dyn Fn(char) -> Option<f64>) -> Option<f64> {
    let mut parser = Parser { rest: formula, letter };
    parser.sum().filter(|_| parser.rest.is_empty())
}

struct Parser<'a> {
    rest: &'a str,
    letter: &'a dyn Fn(char) -> Option<f64>,
}

impl Parser<'_> {
    fn takes(&mut self, spellings: &[&str]) -> bool {
        self.rest = self.rest.trim_start();
        spellings.iter().find_map(|one| self.rest.strip_prefix(one)).map(|rest| self.rest = rest).is_some()
    }

    fn sum(&mut self) -> Option<f64> {
        let mut sum = self.product()?;
        loop {
            if self.takes(&["+"]) {
                sum += self.product()?;
            } else if self.takes(&["-", "−"]) {
                sum -= self.product()?;
            } else {
                return Some(sum);
            }
        }
    }

    fn product(&mut self) -> Option<f64> {
        let mut product = self.power()?;
        loop {
            if self.takes(&["/"]) {
                product /= self.power()?;
            } else if self.takes(&["*", "×"]) || self.rest.starts_with(|c: char| c.is_alphabetic() || "(√".contains(c))
            {
                product *= self.power()?;
            } else {
                return Some(product);
            }
        }
    }

    fn power(&mut self) -> Option<f64> {
        let base = self.atom()?;
        if self.takes(&["^", "**"]) {
            return Some(base.powf(self.power()?));
        }
        Some(if self.takes(&["²"]) { base * base } else { base })
    }

    fn atom(&mut self) -> Option<f64> {
        if self.takes(&["("]) {
            return self.sum().filter(|_| self.takes(&[")"]));
        } else if self.takes(&["log2", "log"]) {
            return self.atom().map(f64::log2);
        } else if self.takes(&["sqrt", "√"]) {
            return self.atom().map(f64::sqrt);
        }
        let digits = self.rest.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(self.rest.len());
        let letters = self.rest.find(|c: char| !c.is_ascii_alphabetic()).unwrap_or(self.rest.len());
        let (word, rest) = self.rest.split_at(digits.max(letters));
        self.rest = rest;
        if letters == 1 { (self.letter)(word.chars().next()?) } else { word.parse().ok().filter(|_| digits > 0) }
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
