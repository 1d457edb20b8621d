//! Which of two processes makes the better leader.

use std::cmp::Ordering;

use itertools::Itertools;
use serde_json::Value;

use crate::model::words::{self, Mistake};
use crate::model::{BadOption, FromOption, OptionValue, Pid, Roster, Setting};

choice! {
    pub enum Winner { Highest, Lowest }
}

#[derive(Clone)]
pub struct Ranking {
    best_first: Vec<Pid>,
    /// By slot, each process's place in `best_first`.
    places: Vec<usize>,
}

impl Ranking {
    pub fn by_id(setting: &Setting, winner: Winner) -> Ranking {
        Ranking::new(setting.roster.by_id().iter().collect(), winner)
    }

    /// By `input`, where the lesson gives any, and then by id.
    pub fn by_merit(setting: &Setting, winner: Winner) -> Result<Ranking, BadOption> {
        let input = |process: Pid| setting.inputs[process.slot()].as_ref();
        let merits = Vec::from_iter(setting.roster.iter().filter_map(|process| Some((process, input(process)?))));
        let Some(&first) = merits.first() else { return Ok(Ranking::by_id(setting, winner)) };
        check_everyone_has_one(first.0, setting.roster, setting.inputs)?;
        merits.iter().try_for_each(|&other| check_comparable(first, other))?;
        let rising = merits.into_iter().sorted_by(|a, b| compare(a.1, b.1).then(a.0.cmp(&b.0)));
        Ok(Ranking::new(rising.map(|(process, _)| process).collect(), winner))
    }

    fn new(mut rising: Vec<Pid>, winner: Winner) -> Ranking {
        if winner == Winner::Highest {
            rising.reverse();
        }
        let mut places = vec![0; rising.len()];
        for (place, process) in rising.iter().enumerate() {
            places[process.slot()] = place;
        }
        Ranking { best_first: rising, places }
    }

    pub fn best_first(&self) -> Vec<Pid> {
        self.best_first.clone()
    }

    pub fn beats(&self, process: Pid, other: Pid) -> bool {
        self.places[process.slot()] < self.places[other.slot()]
    }

    pub fn better(&self, process: Pid, other: Pid) -> Pid {
        if self.beats(other, process) { other } else { process }
    }

    pub fn better_than(&self, process: Pid) -> impl Iterator<Item = Pid> + '_ {
        self.best_first[..self.places[process.slot()]].iter().copied()
    }

    pub fn worse_than(&self, process: Pid) -> impl Iterator<Item = Pid> + '_ {
        self.best_first[self.places[process.slot()] + 1..].iter().copied()
    }
}

fn check_everyone_has_one(example: Pid, roster: &Roster, inputs: &[Option<Value>]) -> Result<(), BadOption> {
    let without = Vec::from_iter(roster.by_id().iter().filter(|process| inputs[process.slot()].is_none()));
    if without.is_empty() {
        return Ok(());
    }
    let cause = format!("{example} has an `input` as its merit, but there is none for {}", words::processes(without));
    Err(BadOption::Input(example, Mistake::new(cause, "give every process an `input`, or none to elect by id")))
}

fn check_comparable((first, model): (Pid, &Value), (other, merit): (Pid, &Value)) -> Result<(), BadOption> {
    if model.is_number() == merit.is_number() {
        return Ok(());
    }
    let [model, merit] = [model, merit].map(|value| words::shorten(&value.to_string(), 40));
    let cause = format!("{other}'s merit, {merit}, cannot be compared with {first}'s, {model}");
    Err(BadOption::Input(other, Mistake::new(cause, "make every `input` a number, or every one a text")))
}

/// Two numbers by size, or two texts character by character.
fn compare(a: &Value, b: &Value) -> Ordering {
    // Large integers that round to the same float still differ.
    let size = |value: &Value| value.as_f64().map(|real| (real, value.as_i64().unwrap_or(real as i64)));
    size(a).partial_cmp(&size(b)).unwrap_or(Ordering::Equal).then(a.as_str().cmp(&b.as_str()))
}
