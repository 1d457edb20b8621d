//! Reads `[options]` against what the algorithm declares.

use std::collections::BTreeMap;

use itertools::Itertools;
use toml::Value;

use super::file::{Any, Text};
use super::source::{At, Flaw};
use super::values;
use crate::engine::MAX_TICKS;
use crate::model::words::{self, Mistake};
use crate::model::{Datum, OptionKind, OptionValue, Options, Roster, Setting, Spec};

pub fn read(table: &BTreeMap<Text, Any>, spec: &Spec, setting: &Setting) -> Result<Options, Flaw> {
    let mut given = BTreeMap::new();
    for (name, value) in table {
        let what = format!("{} option", spec.id);
        let option = words::pick(&what, name.get_ref(), spec.options, |option| option.name).at(name)?;
        given.insert(option.name, read_value(value.get_ref(), option.kind, setting.roster).at(value)?);
    }
    let options = spec.options.iter();
    Ok(options
        .map(|option| (option.name, given.remove(option.name).or_else(|| option.kind.default(setting))))
        .collect())
}

fn read_value(value: &Value, kind: OptionKind, roster: &Roster) -> Result<OptionValue, Mistake> {
    Ok(match kind {
        OptionKind::Flag { .. } => OptionValue::Flag(
            value.as_bool().ok_or_else(|| values::expected("true or false", value, "write it with no quotes"))?,
        ),
        OptionKind::Choice(choices) => {
            let word = value.as_str().map_or_else(|| value.to_string(), str::to_string);
            OptionValue::Choice(words::pick("choice", &word, choices.iter().copied(), |choice| *choice)?)
        }
        OptionKind::Process { .. } => OptionValue::Process(values::process(value, roster)?),
        OptionKind::Ticks { .. } => OptionValue::Ticks(values::whole(value, 1..=MAX_TICKS)?),
        OptionKind::Count { least, most, .. } => OptionValue::Count(values::whole(value, least..=most)?),
        OptionKind::Positive { .. } => {
            let number = values::real(value).filter(|number| *number > 0.0 && *number <= Datum::LARGEST);
            OptionValue::Positive(
                number.ok_or_else(|| values::expected("a number above 0", value, "write one, such as 0.1"))?,
            )
        }
        OptionKind::Value => OptionValue::Value(datum(value)?),
        OptionKind::Values { .. } => OptionValue::Values(distinct_values(value)?),
        OptionKind::Processes { .. } => OptionValue::Processes(values::processes(value, roster)?),
        OptionKind::Groups { .. } => {
            let remedy = "write one such as { p1 = [1, 2], p2 = [2, 3] }";
            let table = value.as_table().ok_or_else(|| values::expected("a table", value, remedy))?;
            let groups =
                table.iter().map(|(owner, group)| Ok((roster.resolve(owner)?, values::processes(group, roster)?)));
            OptionValue::Groups(groups.collect::<Result<_, Mistake>>()?)
        }
    })
}

fn datum(value: &Value) -> Result<Datum, Mistake> {
    Datum::try_from(values::input(value)?).map_err(|rule| Mistake::new("this value is too large", rule))
}

fn distinct_values(list: &Value) -> Result<Vec<Datum>, Mistake> {
    let remedy = "write one such as [\"attack\", \"retreat\"]";
    let items = list.as_array().filter(|items| items.len() >= 2);
    let items = items.ok_or_else(|| values::expected("a list of two or more values", list, remedy))?;
    let values: Vec<Datum> = items.iter().map(datum).try_collect()?;
    match values.iter().duplicates().next() {
        Some(twice) => Err(Mistake::new(format!("{twice} is listed twice"), "keep one")),
        None => Ok(values),
    }
}
