//! The questions of the practice sheets. Marks depend on every draw, so none may change.

mod agreement;
mod clocks;
mod graphs;
mod majorities;
mod mutex;
mod ordering;
mod replication;

use itertools::Itertools;
use strum::VariantArray;
use toml::{Table, Value};

use crate::model::words::{self, Mistake};

/// On a sheet whose questions each have a run of their own.
const QUESTIONS: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::VariantArray)]
#[strum(serialize_all = "kebab-case")]
pub enum Kind {
    Clocks,
    Concurrency,
    Diagrams,
    EntryOrder,
    Requests,
    Messages,
    Rings,
    Ballots,
    Majorities,
    Commit,
    Trees,
    Snapshots,
    Synchronisation,
    CausalDelivery,
    Linearizability,
    Raft,
    Exam,
}

impl Kind {
    pub fn named(name: &str) -> Result<Kind, Mistake> {
        words::pick("kind of practice", name, Kind::VARIANTS.iter().copied(), Kind::to_string)
    }

    /// Those that a student is offered. `entry-order` stays only for those who have set it: `requests` asks more.
    pub fn offered() -> impl Iterator<Item = Kind> {
        Kind::VARIANTS.iter().copied().filter(|kind| ![Kind::EntryOrder, Kind::Exam].contains(kind))
    }

    /// Its title and its summary.
    pub fn about(self) -> (&'static str, &'static str) {
        match self {
            Kind::Clocks => ("Clock values", "Work out the Lamport and vector clocks of a few events."),
            Kind::Concurrency => ("Before, after or concurrent", "Say how pairs of events are related."),
            Kind::Diagrams => ("Reading a diagram", "Find vectors and causes in a space-time diagram."),
            Kind::EntryOrder => ("Order of entry", "Rank requests by their stamps."),
            Kind::Requests => ("Who enters first", "Work out each request's stamp, and then the order of entry."),
            Kind::Messages => ("Counting messages", "Count what some entries to the critical section cost."),
            Kind::Rings => ("Ring elections", "Follow each id until it is discarded."),
            Kind::Ballots => ("Paxos ballots", "Say which value a proposer must use."),
            Kind::Majorities => ("Majorities", "Count a lieutenant's votes, and the traitors that a group can bear."),
            Kind::Commit => ("Commit, abort or wait", "Say what a site can do after the coordinator's crash."),
            Kind::Trees => ("Paths and trees", "Find distances, and the branches of a minimum tree."),
            Kind::Snapshots => ("Recorded states", "Say what a snapshot records while money moves."),
            Kind::Synchronisation => ("Setting a clock", "Work out how wrong Cristian's method leaves a clock."),
            Kind::CausalDelivery => ("Causal delivery", "Say what is delivered, and what is held back."),
            Kind::Linearizability => ("What a read may return", "Apply linearizability to a few operations."),
            Kind::Raft => ("Raft's votes", "Compare logs, and count a candidate's votes."),
            Kind::Exam => ("Exam", "A mixed paper over the course, with no hints until you hand it in."),
        }
    }

    /// The lessons of a sheet, without their headings, each with its own kind.
    pub fn questions(self, draw: &mut Draw) -> Vec<(Kind, Table)> {
        use Kind::*;
        const EXAMINED: [Kind; 13] = [
            Diagrams,
            Requests,
            Messages,
            Rings,
            Ballots,
            Majorities,
            Commit,
            Trees,
            Snapshots,
            Synchronisation,
            CausalDelivery,
            Linearizability,
            Raft,
        ];
        let (write, count): (fn(&mut Draw) -> Table, usize) = match self {
            Clocks => (clocks::values, 1),
            Concurrency => (clocks::relations, 1),
            EntryOrder => (mutex::entry_order, 1),
            Messages => (mutex::messages, 1),
            Majorities => (majorities::sheet, 1),
            Diagrams => (clocks::diagram, QUESTIONS),
            Requests => (mutex::requests, QUESTIONS),
            Rings => (graphs::ring, QUESTIONS),
            Ballots => (agreement::ballots, QUESTIONS),
            Commit => (agreement::commit, QUESTIONS),
            Trees => (graphs::tree, QUESTIONS),
            Snapshots => (ordering::snapshot, QUESTIONS),
            Synchronisation => (ordering::cristian, QUESTIONS),
            CausalDelivery => (ordering::causal_delivery, QUESTIONS),
            Linearizability => (replication::read, QUESTIONS),
            Raft => (replication::votes, QUESTIONS),
            Exam => return EXAMINED.map(|kind| (kind, first_question(kind.questions(draw).remove(0).1))).into(),
        };
        (0..count).map(|_| (self, write(draw))).collect()
    }
}

fn first_question(mut sheet: Table) -> Table {
    if let Some(Value::Array(steps)) = sheet.get_mut("step") {
        steps.truncate(steps.iter().position(|step| step.get("ask").is_some()).unwrap_or(0) + 1);
    }
    sheet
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

    fn shuffled<T: Copy, const N: usize>(&mut self, items: [T; N]) -> [T; N] {
        let drawn = self.some_of(N, items);
        std::array::from_fn(|place| drawn[place])
    }

    fn coin(&mut self) -> bool {
        self.between(0, 1) == 1
    }
}

fn number(number: usize) -> Value {
    (number as i64).into()
}

fn with_steps(mut sheet: Table, steps: Vec<Table>) -> Table {
    sheet.insert("step".into(), steps.into());
    sheet
}

/// From a text with a comma between each two.
fn actions(text: &str) -> Vec<String> {
    text.split(',').map(str::trim).filter(|action| !action.is_empty()).map(String::from).collect()
}

/// An `expect`. With it, the run confirms what the explanation has worked out.
fn at(path: impl ToString, value: impl Into<Value>) -> Table {
    Table::from_iter([(path.to_string(), value.into())])
}

/// "p1 and p3"
fn named(ids: &[usize]) -> String {
    words::list(ids.iter().sorted().map(|id| format!("p{id}")))
}
