//! The action language: one form for lesson steps, the prompt and saved runs.

use std::fmt;

use itertools::Itertools;

use crate::engine::Strategy;
use crate::model::{Invocation, ParameterKind, Pid, PidSet, Ticks};

/// An action, with its `at T` and its `as NAME`.
#[derive(Clone, Debug, PartialEq)]
pub struct Command {
    pub at: Option<Ticks>,
    pub action: Action,
    pub name: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    Invoke(Pid, Invocation),
    Tell(Pid, PidSet),
    Event(Pid),
    Deliver(Selector),
    Timeout(Pid, Option<String>),
    Delay(Selector, Ticks),
    Choose(Pid, usize),
    Step(u64),
    Wait(Ticks),
    Round,
    Settle(Option<Ticks>),
    Loop,
    Crash {
        process: Pid,
        reaching: Option<PidSet>,
    },
    Recover(Pid),
    Drop(Selector),
    Duplicate(Selector),
    Corrupt {
        message: Selector,
        field: String,
        value: String,
    },
    Partition(Vec<PidSet>),
    Cut(Pid, Pid),
    Heal,
    /// With no peers, it omits to or from everyone.
    Omit {
        process: Pid,
        side: Side,
        peers: PidSet,
    },
    Miss(Pid, Selector),
    Suspect(Pid, Pid),
    Traitor(Pid, Strategy),
    Forge {
        from: Pid,
        to: Pid,
        kind: String,
        fields: Vec<(String, String)>,
    },
    Lie {
        message: Selector,
        field: String,
        value: String,
    },
}

/// Which message in flight is meant.
#[derive(Clone, Debug, PartialEq)]
pub enum Selector {
    Number(u64),
    /// The oldest that matches.
    Oldest {
        from: Pid,
        to: Pid,
        kind: Option<String>,
        fields: Vec<(String, String)>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::VariantArray)]
#[strum(serialize_all = "lowercase")]
pub enum Side {
    Send,
    Receive,
    Both,
    None,
}

impl From<Action> for Command {
    fn from(action: Action) -> Command {
        Command { at: None, action, name: None }
    }
}

/// A word as the parser will read it back.
struct Quoted<'a>(&'a str);

impl fmt::Display for Quoted<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let is_plain = |c: char| c.is_alphanumeric() || "-_.:".contains(c);
        match self.0 {
            word if !word.is_empty() && word.chars().all(is_plain) => f.write_str(word),
            word if word.contains('"') => write!(f, "'{word}'"),
            word => write!(f, "\"{word}\""),
        }
    }
}

/// Each of these with a space before it.
fn spaced(items: impl IntoIterator<Item = impl fmt::Display>) -> String {
    items.into_iter().map(|item| format!(" {item}")).collect()
}

fn assignments(fields: &[(String, String)]) -> String {
    spaced(fields.iter().map(|(name, value)| format!("{}={}", Quoted(name), Quoted(value))))
}

impl fmt::Display for Command {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if let Some(time) = self.at {
            write!(f, "at {time} ")?;
        }
        write!(f, "{}{}", self.action, spaced(self.name.iter().map(|name| format!("as {}", Quoted(name)))))
    }
}

impl fmt::Display for Action {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}", self.verb())?;
        match self {
            Action::Invoke(process, invocation) => {
                let arguments = invocation.arguments().map(|(parameter, value)| match parameter.kind {
                    ParameterKind::Value | ParameterKind::Word | ParameterKind::Amount => {
                        format!(" {}", Quoted(&value.to_string()))
                    }
                    ParameterKind::Recipient => format!("->{value}"),
                    ParameterKind::Neighbours => spaced(invocation.processes()),
                    // A word may not have both kinds of quote in it.
                    ParameterKind::Json => {
                        format!(" {}", Quoted(&value.to_json().to_string().replace('\'', "\\u0027")))
                    }
                    ParameterKind::Name | ParameterKind::Stamp | ParameterKind::Count => {
                        format!(" {}={}", parameter.name, Quoted(&value.to_string()))
                    }
                });
                write!(f, " {process}{}", arguments.format(""))
            }
            Action::Event(process) | Action::Recover(process) => write!(f, " {process}"),
            Action::Traitor(process, strategy) => write!(f, " {process} {strategy}"),
            Action::Tell(from, to) => write!(f, " {from}->{}", to.iter().join(",")),
            Action::Deliver(message) | Action::Drop(message) | Action::Duplicate(message) => write!(f, " {message}"),
            Action::Timeout(process, timer) => write!(f, " {process}{}", spaced(timer.as_deref().map(Quoted))),
            Action::Delay(message, ticks) => write!(f, " {message} {ticks}"),
            Action::Step(1) | Action::Settle(None) | Action::Round | Action::Loop | Action::Heal => Ok(()),
            Action::Step(number) | Action::Wait(number) | Action::Settle(Some(number)) => write!(f, " {number}"),
            Action::Crash { process, reaching } => match reaching {
                None => write!(f, " {process}"),
                Some(reached) if reached.is_empty() => write!(f, " {process} reaching none"),
                Some(reached) => write!(f, " {process} reaching{}", spaced(reached.iter())),
            },
            Action::Corrupt { message, field, value } | Action::Lie { message, field, value } => {
                write!(f, " {message} {}={}", Quoted(field), Quoted(value))
            }
            Action::Partition(sides) => f.write_str(&sides.iter().map(|side| spaced(side.iter())).join(" |")),
            Action::Choose(process, pick) => write!(f, " {process} {pick}"),
            Action::Forge { from, to, kind, fields } => {
                write!(f, " {from}->{to} {}{}", Quoted(kind), assignments(fields))
            }
            Action::Cut(from, to) => write!(f, " {from}->{to}"),
            Action::Omit { process, side, peers } => write!(f, " {process} {side}{}", spaced(peers.iter())),
            Action::Miss(process, message) => write!(f, " {process} {message}"),
            Action::Suspect(process, suspect) => write!(f, " {process} {suspect}"),
        }
    }
}

impl fmt::Display for Selector {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Selector::Number(number) => write!(f, "m{number}"),
            Selector::Oldest { from, to, kind, fields } => {
                write!(f, "{from}->{to}{}{}", spaced(kind.as_deref().map(Quoted)), assignments(fields))
            }
        }
    }
}
