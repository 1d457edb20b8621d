//! The numbers of processes to measure.

use std::str::FromStr;

use itertools::Itertools;

use crate::model::words::{self, Mistake};

const LEAST: usize = 2;
/// Light load makes n(n-1) entries, so the work grows with the cube of n.
const MOST: usize = 64;

/// Rising, distinct, and at least one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sizes(Vec<usize>);

impl Sizes {
    /// A program is slower than a built-in algorithm.
    pub fn usual(has_program: bool) -> Sizes {
        Sizes((3..=if has_program { 8 } else { 32 }).collect())
    }

    pub fn all(&self) -> &[usize] {
        &self.0
    }
}

impl FromStr for Sizes {
    type Err = Mistake;

    /// Reads `3..32`, `8` or `3,5,9`. A range includes both its ends.
    fn from_str(text: &str) -> Result<Sizes, Mistake> {
        let mut sizes = Vec::new();
        for part in text.split(',') {
            let (from, to) = part.split_once("..").unwrap_or((part, part));
            let (from, to) = (size(from)?, size(to)?);
            if from > to {
                return Err(Mistake::new("the range runs backward", format!("write {to}..{from}")));
            }
            sizes.extend(from..=to);
        }
        Ok(Sizes(sizes.into_iter().sorted().dedup().collect()))
    }
}

fn size(text: &str) -> Result<usize, Mistake> {
    match text.trim().parse() {
        Ok(size @ LEAST..=MOST) => Ok(size),
        Ok(size) => Err(Mistake::new(format!("{size} is out of range"), format!("use {LEAST} to {MOST} processes"))),
        Err(_) => Err(Mistake::new(
            format!("`{}` is not a number of processes", words::shorten(text, 20)),
            "write 3..32, 8 or 3,5,9",
        )),
    }
}
