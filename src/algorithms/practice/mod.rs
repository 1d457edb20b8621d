//! The questions of the practice sheets. Marks depend on every draw, so none may change.

mod clocks;
mod majorities;
mod mutex;

use strum::VariantArray;
use toml::{Table, Value};

use crate::model::words::{self, Mistake};

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::VariantArray)]
#[strum(serialize_all = "kebab-case")]
pub enum Kind {
    Clocks,
    Concurrency,
    EntryOrder,
    Messages,
    Majorities,
}

impl Kind {
    pub fn named(name: &str) -> Result<Kind, Mistake> {
        words::pick("kind of practice", name, Kind::VARIANTS.iter().copied(), Kind::to_string)
    }

    /// Its title and its summary.
    pub fn about(self) -> (&'static str, &'static str) {
        match self {
            Kind::Clocks => ("Clock values", "Work out the Lamport and vector clocks of a few events."),
            Kind::Concurrency => ("Before, after or concurrent", "Say how pairs of events are related."),
            Kind::EntryOrder => ("Order of entry", "Rank requests by their stamps."),
            Kind::Messages => ("Counting messages", "Count what some entries to the critical section cost."),
            Kind::Majorities => ("Majorities", "Count a lieutenant's votes, and the traitors that a group can bear."),
        }
    }

    /// A lesson without its heading.
    pub fn questions(self, mut draw: Draw) -> Table {
        match self {
            Kind::Clocks => clocks::values(&mut draw),
            Kind::Concurrency => clocks::relations(&mut draw),
            Kind::EntryOrder => mutex::entry_order(&mut draw),
            Kind::Messages => mutex::messages(&mut draw),
            Kind::Majorities => majorities::sheet(&mut draw),
        }
    }
}

/// Gives a number below the one that it is given.
pub struct Draw<'a>(pub &'a mut dyn FnMut(u64) -> u64);

impl Draw<'_> {
    /// Both ends are included.
    fn between(&mut self, least: usize, most: usize) -> usize {
        least + self.0((most - least + 1) as u64) as usize
    }

    fn one_of<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.between(0, items.len() - 1)]
    }

    /// That many different items, in the order drawn.
    fn some_of<T>(&mut self, count: usize, items: impl IntoIterator<Item = T>) -> Vec<T> {
        let mut items = Vec::from_iter(items);
        (0..count.min(items.len())).map(|_| items.remove(self.between(0, items.len() - 1))).collect()
    }
}

fn number(number: usize) -> Value {
    (number as i64).into()
}

fn with_steps(mut sheet: Table, steps: Vec<Table>) -> Table {
    sheet.insert("step".into(), steps.into());
    sheet
}
