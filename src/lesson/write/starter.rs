//! The commented lesson that `jeton new lesson` writes.

use itertools::Itertools;

use crate::lesson::parse::forms::FORMAT;
use crate::model::{OptionKind, OptionSpec, Spec, Starter};

pub fn text(spec: &Spec) -> String {
    let (id, name, processes) = (spec.id, spec.name, spec.usual_size);
    let properties = spec.problem.properties.iter().join(", ");
    let breaks = match spec.problem.properties {
        [] => String::new(),
        _ => format!("# What this lesson means to break, out of: {properties}.\nbreaks = []\n"),
    };
    let options: String = spec.options.iter().map(option).collect();
    let Starter { process: input, workload, steps, .. } = spec.problem.starter;
    format!(
        r#"#:schema lesson.schema.json
# For an editor to complete the keys, run `jeton schema > lesson.schema.json` in this folder.
# Watch it with `jeton play FILE`, which reloads each time you save. Test it with `jeton run FILE`.
format = {FORMAT}
title = "{name}: my lesson"
summary = "One line on what it shows."
algorithm = "{id}"
seed = 1  # the same seed always gives the same run
{breaks}
[options]
{options}
[topology]
processes = {processes}  # a count, or ids in ring order, such as [4, 0, 7]

# [process.p1]
# name = "Alice"
# clock = 7    # its Lamport clock at the start
# down = true  # crashed from the start
{input}
[network]
order = "fifo"  # with "any", one message may overtake another
delay = 1       # ticks, or [least, most] to draw each delay from the seed
{workload}
# A step shows its text, does its actions, then checks paths into `jeton run FILE --json`.
# Press : in `jeton play` to see every action.
{steps}"#
    )
}

fn option(option: &OptionSpec) -> String {
    let example = match option.kind {
        OptionKind::Flag { default } => (!default).to_string(),
        OptionKind::Choice(choices) => format!("\"{}\"", choices[0]),
        OptionKind::Process { .. } => "2".to_string(),
        OptionKind::Ticks { .. } => "4".to_string(),
        OptionKind::Count { least, default, .. } => default.unwrap_or(least.max(2)).to_string(),
        OptionKind::Positive { default } => default.to_string(),
        OptionKind::Value => "\"retreat\"".to_string(),
        OptionKind::Values { default } => format!("{default:?}"),
        OptionKind::Processes { .. } => "[1, 2]".to_string(),
        OptionKind::Groups { .. } => "{ p1 = [1, 2], p2 = [2, 3], p3 = [3, 1] }".to_string(),
    };
    format!("# {} = {example}  # {} ({})\n", option.name, option.about, option.kind.describe())
}
