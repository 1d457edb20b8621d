//! Reads `[options]` against what the algorithm declares, and builds the algorithm.

use std::collections::BTreeMap;

use toml::Value;

use super::file::{Any, Text};
use super::source::{At, Flaw};
use super::values;
use crate::engine::MAX_TICKS;
use crate::model::words::{self, Mistake};
use crate::model::{OptionKind, OptionValue, Options, Roster, Spec};

pub fn read(table: &BTreeMap<Text, Any>, spec: &Spec, roster: &Roster) -> Result<Options, Flaw> {
    let mut options = Options::defaults(spec.options, roster);
    for (name, value) in table {
        let what = format!("{} option", spec.id);
        let option = words::pick(&what, name.get_ref(), spec.options, |option| option.name).at(name)?;
        options.set(option, read_value(value.get_ref(), option.kind, roster).at(value)?);
    }
    Ok(options)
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
        OptionKind::Groups { .. } => {
            let remedy = "write one such as { p1 = [1, 2], p2 = [2, 3] }";
            let table = value.as_table().ok_or_else(|| values::expected("a table", value, remedy))?;
            let groups =
                table.iter().map(|(owner, group)| Ok((roster.resolve(owner)?, values::processes(group, roster)?)));
            OptionValue::Groups(groups.collect::<Result<_, Mistake>>()?)
        }
    })
}
