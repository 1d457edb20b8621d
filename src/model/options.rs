//! An algorithm's options: declared by it, read from the lesson by someone else.

use std::collections::BTreeMap;
use std::str::FromStr;

use super::words::Mistake;
use super::{Pid, PidSet, Roster, Ticks};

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
            OptionKind::Ticks { .. } | OptionKind::Groups { .. } => None,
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
