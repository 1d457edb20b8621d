//! Arithmetic as a slide writes it: `5+4+3`, `2(n-1)`, `n log n`.

/// It also bounds how deep the parser goes.
pub const MOST_CHARS: usize = 80;

/// `None` if it is no formula, or a letter in it has no value.
pub fn evaluate(formula: &str, letter: &dyn Fn(char) -> Option<f64>) -> Option<f64> {
    let mut parser = Some(Parser { rest: formula, letter }).filter(|_| formula.chars().count() <= MOST_CHARS)?;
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
