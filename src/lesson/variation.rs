//! The ways in which a lesson can start, where a search is to try them all: its inputs, and its choices at start-up.

use itertools::Itertools;
use toml::{Table, Value};

use super::write::save;
use super::{Lesson, Overrides, Source};
use crate::engine::Author;
use crate::model::Pid;
use crate::model::words::{self, Mistake};

const MOST_STARTS: usize = 4096;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Variation {
    pub inputs: Vec<(Pid, Value)>,
    /// In the order made, after those that the lesson fixes.
    pub picks: Vec<(Pid, usize)>,
}

impl Variation {
    /// A sentence for each part that it has.
    pub fn sentences(&self) -> impl Iterator<Item = String> {
        let inputs = words::list(self.inputs.iter().map(|(process, input)| format!("{input} for {process}")));
        let picks = words::list(self.picks.iter().map(|(process, pick)| format!("{process} picks item {pick}")));
        let inputs = (!inputs.is_empty()).then(|| words::clean_line(&format!("The inputs are {inputs}.")));
        inputs.into_iter().chain((!picks.is_empty()).then(|| format!("At start-up, {picks}.")))
    }
}

impl Lesson {
    /// There is at least one.
    pub fn variations(&self) -> Result<Vec<Variation>, Mistake> {
        let too_many = || {
            let cause = format!("this lesson can start in more ways than the limit of {MOST_STARTS}");
            Mistake::new(cause, "use fewer processes, fewer `inputs`, or fewer choices at start-up")
        };
        let (mut pending, mut complete) = (self.input_variations(MOST_STARTS + 1)?, Vec::new());
        pending.reverse();
        while let Some(variation) = pending.pop() {
            match self.varied(&variation)?.search_start().choices.first_draw {
                None => complete.push(variation),
                Some((process, count)) => pending.extend((0..count.min(MOST_STARTS + 1)).rev().map(|pick| Variation {
                    picks: [&variation.picks[..], &[(process, pick)]].concat(),
                    ..variation.clone()
                })),
            }
            if pending.len() + complete.len() > MOST_STARTS {
                return Err(too_many());
            }
        }
        Ok(complete)
    }

    fn input_variations(&self, most: usize) -> Result<Vec<Variation>, Mistake> {
        if self.scope.inputs.is_empty() {
            return Ok(vec![Variation::default()]);
        }
        let setup = &self.setup;
        let readers = match setup.roster.iter().filter(|&process| setup.problem.reads_input(process)).collect_vec() {
            none if none.is_empty() && setup.author == Author::User => setup.roster.iter().collect(),
            none if none.is_empty() => {
                return Err(Mistake::new(format!("{} reads no input", setup.spec.id), "remove `inputs` from [check]"));
            }
            readers => readers,
        };
        let each = readers.into_iter().map(|process| self.scope.inputs.iter().map(move |one| (process, one.clone())));
        Ok(each.multi_cartesian_product().take(most).map(|inputs| Variation { inputs, picks: Vec::new() }).collect())
    }

    /// The same lesson, with that start written into its text.
    pub fn varied(&self, variation: &Variation) -> Result<Lesson, Mistake> {
        if *variation == Variation::default() {
            return Ok(self.clone());
        }
        let mut document = save::document(self);
        document.remove("beside");
        variation.inputs.iter().for_each(|(process, input)| self.set(&mut document, *process, "input", input.clone()));
        for (process, picks) in variation.picks.iter().copied().into_group_map().into_iter().sorted() {
            let all = self.setup.initial_states[process.slot()].choices.iter().chain(&picks);
            self.set(&mut document, process, "choose", all.map(|&pick| pick as i64).collect_vec().into());
        }
        let steps = document.get_mut("step").and_then(Value::as_array_mut).into_iter().flatten();
        steps.filter_map(Value::as_table_mut).for_each(|step| _ = step.remove("beside"));
        let mut lesson =
            Lesson::read(&Source { text: document.to_string(), ..self.source.clone() }).map_err(|flaw| {
                Mistake::new(format!("one of `inputs` does not suit: {}", flaw.mistake.cause), flaw.mistake.remedy)
            })?;
        lesson.apply(Overrides {
            max_events: Some(self.setup.max_events),
            program: self.runner().cloned(),
            ..Overrides::default()
        });
        Ok(Lesson { scope: self.scope.clone(), ..lesson })
    }

    fn set(&self, document: &mut Table, process: Pid, key: &str, value: Value) {
        let Value::Table(tables) = document.entry("process").or_insert(Table::new().into()) else { return };
        let name = tables.keys().find(|name| self.setup.roster.resolve(name) == Ok(process)).cloned();
        if let Value::Table(table) = tables.entry(name.unwrap_or(process.to_string())).or_insert(Table::new().into()) {
            table.insert(key.into(), value);
        }
    }
}
