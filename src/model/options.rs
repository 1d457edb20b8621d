//! An algorithm's options: declared by it, read from the lesson by someone else.

use std::collections::BTreeMap;

use serde_json::Value;

use super::words::Mistake;
use super::{Datum, Pid, PidSet, Roster, Ticks};

#[derive(Debug)]
pub struct OptionSpec {
    pub name: &'static str,
    pub kind: OptionKind,
    pub about: &'static str,
}

#[derive(Clone, Copy, Debug)]
pub enum OptionKind {
    Flag {
        default: bool,
    },
    /// The first is the default.
    Choice(&'static [&'static str]),
    Process {
        default: Pick,
    },
    /// `resolve` works out the default, which `default` puts into words.
    Ticks {
        default: &'static str,
        resolve: fn(&Setting) -> Ticks,
    },
    /// With no default, the algorithm works one out, and the option's `about` says how.
    Count {
        least: u64,
        most: u64,
        default: Option<u64>,
    },
    /// A real number above 0.
    Positive {
        default: f64,
    },
    /// A number or a text. It may be left unset.
    Value,
    /// Two or more different values.
    Values {
        default: &'static [&'static str],
    },
    Processes {
        default: &'static str,
        resolve: fn(&Setting) -> PidSet,
    },
    /// A set of processes for each of some processes.
    Groups {
        default: &'static str,
        resolve: fn(&Setting) -> BTreeMap<Pid, PidSet>,
    },
}

impl OptionKind {
    pub fn default(self, setting: &Setting) -> Option<OptionValue> {
        Some(match self {
            OptionKind::Flag { default } => OptionValue::Flag(default),
            OptionKind::Choice(choices) => OptionValue::Choice(choices[0]),
            OptionKind::Process { default: Pick::First } => OptionValue::Process(setting.roster.first()),
            OptionKind::Process { default: Pick::Highest } => OptionValue::Process(setting.roster.highest()),
            OptionKind::Ticks { resolve, .. } => OptionValue::Ticks(resolve(setting)),
            OptionKind::Count { default, .. } => OptionValue::Count(default?),
            OptionKind::Positive { default } => OptionValue::Positive(default),
            OptionKind::Value => OptionValue::Value(Datum::Nothing),
            OptionKind::Values { default } => OptionValue::Values(default.iter().copied().map(Datum::text).collect()),
            OptionKind::Processes { resolve, .. } => OptionValue::Processes(resolve(setting)),
            OptionKind::Groups { resolve, .. } => OptionValue::Groups(resolve(setting)),
        })
    }

    /// What it takes, and its default.
    pub fn describe(self) -> String {
        match self {
            OptionKind::Flag { default } => format!("true or false; default {default}"),
            OptionKind::Choice(choices) => format!("{}; default {}", choices.join(", "), choices[0]),
            OptionKind::Process { default: Pick::First } => "a process; default the first".to_string(),
            OptionKind::Process { default: Pick::Highest } => "a process; default the highest id".to_string(),
            OptionKind::Ticks { default, .. } => format!("ticks; default {default}"),
            OptionKind::Count { least, default: None, .. } => format!("a whole number from {least}"),
            OptionKind::Count { least, default: Some(n), .. } => format!("a whole number from {least}; default {n}"),
            OptionKind::Positive { default } => format!("a number above 0; default {default}"),
            OptionKind::Value => "a number or a text; unset by default".to_string(),
            OptionKind::Values { default } => format!("a list of values; default {}", default.join(", ")),
            OptionKind::Processes { default, .. } => format!("a list of processes; default {default}"),
            OptionKind::Groups { default, .. } => format!("a list of processes for each; default {default}"),
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Pick {
    First,
    Highest,
}

#[derive(Clone, Debug, PartialEq)]
pub enum OptionValue {
    Flag(bool),
    Choice(&'static str),
    Process(Pid),
    Ticks(Ticks),
    Count(u64),
    Positive(f64),
    Value(Datum),
    Values(Vec<Datum>),
    Processes(PidSet),
    Groups(BTreeMap<Pid, PidSet>),
    /// One that only a user's program knows.
    Free(serde_json::Value),
}

/// Each option that the algorithm declares, in that order, with its default filled in if it has one.
pub type Options = Vec<(&'static str, Option<OptionValue>)>;

/// A type that an option can have. `None` if the value is of another kind.
pub trait FromOption: Sized {
    fn from_option(value: Option<OptionValue>) -> Option<Self>;
}

macro_rules! from_option {
    ($($type:ty: $pattern:pat => $result:expr,)*) => {$(
        impl FromOption for $type {
            fn from_option(value: Option<OptionValue>) -> Option<Self> {
                use OptionValue::*;
                if let $pattern = value? { Some($result) } else { None }
            }
        }
    )*};
}

from_option! {
    bool: Flag(flag) => flag,
    &'static str: Choice(word) => word,
    Pid: Process(process) => process,
    u64: Ticks(number) | Count(number) => number,
    usize: Count(count) => count as usize,
    f64: Positive(number) => number,
    Datum: Value(value) => value,
    Vec<Datum>: Values(values) => values,
    PidSet: Processes(processes) => processes,
    BTreeMap<Pid, PidSet>: Groups(groups) => groups,
}

impl<T: FromOption> FromOption for Option<T> {
    fn from_option(value: Option<OptionValue>) -> Option<Self> {
        if value.is_none() { Some(None) } else { T::from_option(value).map(Some) }
    }
}

/// Why an algorithm cannot be built, and which part of the lesson is at fault.
#[derive(Debug)]
pub enum BadOption {
    Named(&'static str, Mistake),
    Input(Pid, Mistake),
}

/// All but its options that an algorithm may depend on when it is built.
pub struct Setting<'a> {
    pub roster: &'a Roster,
    /// The longest that a message takes when nothing goes wrong.
    pub longest_delay: Ticks,
    /// Each process's `input`, by slot.
    pub inputs: &'a [Option<Value>],
}

impl Setting<'_> {
    /// The longest that an answer from a live process takes.
    pub fn round_trip(&self) -> Ticks {
        2 * self.longest_delay
    }

    /// Each process's input, by slot, with `default` for those that the lesson gives none.
    pub fn inputs_or(&self, default: impl Fn(Pid) -> Datum) -> Result<Vec<Datum>, BadOption> {
        let input = |process: Pid| match self.inputs[process.slot()].clone() {
            None => Ok(default(process)),
            Some(given) => Datum::try_from(given)
                .map_err(|rule| BadOption::Input(process, Mistake::new("this input is too large", rule))),
        };
        self.roster.iter().map(input).collect()
    }
}
