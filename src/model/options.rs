//! An algorithm's options: declared by it, read from the lesson by someone else.

use std::collections::BTreeMap;
use std::str::FromStr;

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
    /// The algorithm works out the default, which `default` puts into words.
    Ticks {
        default: &'static str,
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
    },
    /// A set of processes for each of some processes.
    Groups {
        default: &'static str,
    },
}

impl OptionKind {
    /// What it takes, and its default.
    pub fn describe(self) -> String {
        match self {
            OptionKind::Flag { default } => format!("true or false; default {default}"),
            OptionKind::Choice(choices) => format!("{}; default {}", choices.join(", "), choices[0]),
            OptionKind::Process { default: Pick::First } => "a process; default the first".to_string(),
            OptionKind::Process { default: Pick::Highest } => "a process; default the highest id".to_string(),
            OptionKind::Ticks { default } => format!("ticks; default {default}"),
            OptionKind::Count { least, default: None, .. } => format!("a whole number from {least}"),
            OptionKind::Count { least, default: Some(n), .. } => format!("a whole number from {least}; default {n}"),
            OptionKind::Positive { default } => format!("a number above 0; default {default}"),
            OptionKind::Value => "a number or a text; unset by default".to_string(),
            OptionKind::Values { default } => format!("a list of values; default {}", default.join(", ")),
            OptionKind::Processes { default } => format!("a list of processes; default {default}"),
            OptionKind::Groups { default } => format!("a list of processes for each; default {default}"),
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
}

impl OptionSpec {
    pub const fn new(name: &'static str, kind: OptionKind, about: &'static str) -> OptionSpec {
        OptionSpec { name, kind, about }
    }

    /// A flag that is off by default.
    pub const fn flag(name: &'static str, about: &'static str) -> OptionSpec {
        OptionSpec::new(name, OptionKind::Flag { default: false }, about)
    }

    /// `None` where only the algorithm can work it out.
    pub fn default(&self, roster: &Roster) -> Option<OptionValue> {
        match self.kind {
            OptionKind::Flag { default } => Some(OptionValue::Flag(default)),
            OptionKind::Choice(choices) => Some(OptionValue::Choice(choices[0])),
            OptionKind::Process { default: Pick::First } => Some(OptionValue::Process(roster.first())),
            OptionKind::Process { default: Pick::Highest } => Some(OptionValue::Process(roster.highest())),
            OptionKind::Count { default, .. } => default.map(OptionValue::Count),
            OptionKind::Positive { default } => Some(OptionValue::Positive(default)),
            OptionKind::Value => Some(OptionValue::Value(Datum::Nothing)),
            OptionKind::Values { default } => {
                Some(OptionValue::Values(default.iter().copied().map(Datum::text).collect()))
            }
            OptionKind::Ticks { .. } | OptionKind::Processes { .. } | OptionKind::Groups { .. } => None,
        }
    }
}

/// Values checked against their declarations. A getter panics if the algorithm asks for an
/// option that it did not declare with that kind, which no lesson can bring about.
#[derive(Clone, Debug)]
pub struct Options(BTreeMap<&'static str, OptionValue>);

impl Options {
    pub fn defaults(specs: &[OptionSpec], roster: &Roster) -> Options {
        let defaults = specs.iter().filter_map(|spec| Some((spec.name, spec.default(roster)?)));
        Options(defaults.collect())
    }

    pub fn set(&mut self, spec: &OptionSpec, value: OptionValue) {
        self.0.insert(spec.name, value);
    }

    pub fn get(&self, name: &str) -> Option<&OptionValue> {
        self.0.get(name)
    }

    pub fn flag(&self, name: &str) -> bool {
        match self.0.get(name) {
            Some(OptionValue::Flag(flag)) => *flag,
            _ => panic!("`{name}` is not declared as a flag"),
        }
    }

    pub fn choice<T: FromStr>(&self, name: &str) -> T {
        let parsed = match self.0.get(name) {
            Some(OptionValue::Choice(choice)) => choice.parse().ok(),
            _ => None,
        };
        parsed.unwrap_or_else(|| panic!("`{name}` is not declared as this choice"))
    }

    pub fn process(&self, name: &str) -> Pid {
        match self.0.get(name) {
            Some(OptionValue::Process(process)) => *process,
            _ => panic!("`{name}` is not declared as a process"),
        }
    }

    pub fn ticks(&self, name: &str) -> Option<Ticks> {
        match self.0.get(name) {
            Some(OptionValue::Ticks(ticks)) => Some(*ticks),
            _ => None,
        }
    }

    pub fn count(&self, name: &str) -> u64 {
        self.optional_count(name).unwrap_or_else(|| panic!("`{name}` is not declared as a count with a default"))
    }

    pub fn optional_count(&self, name: &str) -> Option<u64> {
        match self.0.get(name) {
            Some(OptionValue::Count(count)) => Some(*count),
            _ => None,
        }
    }

    pub fn positive(&self, name: &str) -> f64 {
        match self.0.get(name) {
            Some(OptionValue::Positive(number)) => *number,
            _ => panic!("`{name}` is not declared as a positive number"),
        }
    }

    pub fn value(&self, name: &str) -> &Datum {
        match self.0.get(name) {
            Some(OptionValue::Value(value)) => value,
            _ => panic!("`{name}` is not declared as a value"),
        }
    }

    pub fn values(&self, name: &str) -> &[Datum] {
        match self.0.get(name) {
            Some(OptionValue::Values(values)) => values,
            _ => panic!("`{name}` is not declared as a list of values"),
        }
    }

    pub fn processes(&self, name: &str) -> Option<&PidSet> {
        match self.0.get(name) {
            Some(OptionValue::Processes(processes)) => Some(processes),
            _ => None,
        }
    }

    pub fn groups(&self, name: &str) -> Option<&BTreeMap<Pid, PidSet>> {
        match self.0.get(name) {
            Some(OptionValue::Groups(groups)) => Some(groups),
            _ => None,
        }
    }
}

/// Why an algorithm cannot be built, and which part of the lesson is at fault.
#[derive(Debug)]
pub enum BadOption {
    Named(&'static str, Mistake),
    Input(Pid, Mistake),
}
