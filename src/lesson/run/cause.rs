//! Why a run fails a test of a lab.

use std::fmt;
use std::ops::RangeInclusive;

use crate::engine::{Command, Cue, LoggedMessage, Standing, Timeline};
use crate::model::words::{self, Mistake};
use crate::model::{Pid, PidSet, Property};

#[derive(Clone, Debug, PartialEq)]
pub enum Cause {
    /// The program does not load, raises an error, breaks the protocol or goes past a limit.
    Program(Mistake),
    /// With an account of how.
    Violation(Property, String),
    Expectation {
        step: usize,
        mistake: Mistake,
    },
    Impossible {
        step: usize,
        command: Command,
        refusal: Mistake,
    },
    /// With the limit that it reached.
    Endless(Mistake),
    Cost {
        sent: usize,
        allowed: RangeInclusive<u64>,
        first_extra: Option<LoggedMessage>,
    },
    Contacts {
        sender: Pid,
        found: PidSet,
        expected: PidSet,
        first_stray: Option<LoggedMessage>,
    },
}

impl Cause {
    /// How the program fails, apart from the event that met the fault.
    pub fn program_fault(&self) -> Option<&Mistake> {
        if let Cause::Program(failure) = self { Some(failure.root()) } else { None }
    }

    /// The step at which the test stopped, if one is to blame.
    pub fn step(&self) -> Option<usize> {
        match self {
            Cause::Expectation { step, .. } | Cause::Impossible { step, .. } => Some(*step),
            _ => None,
        }
    }

    /// Whether the run so far shows it. What is missing, or stops the run, shows only at its end.
    pub(crate) fn is_seen_on(&self, timeline: &Timeline) -> bool {
        let engine = timeline.engine();
        match self {
            Cause::Program(_) => engine.failure().is_some(),
            Cause::Violation(property, told) => {
                matches!(engine.standing(*property), Standing::Violated { account, .. } if account == *told)
            }
            Cause::Expectation { step, .. } => timeline.next_cue().and_then(Cue::scene).is_none_or(|next| next > *step),
            Cause::Cost { first_extra: message, .. } | Cause::Contacts { first_stray: message, .. } => {
                message.as_ref().is_some_and(|message| message.origin < timeline.records().len())
            }
            Cause::Impossible { .. } | Cause::Endless(_) => false,
        }
    }
}

impl fmt::Display for Cause {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Cause::Program(Mistake { cause, remedy, .. }) => {
                write!(f, "The program fails: {cause}. Advice: {}.", remedy.trim_end_matches('.'))
            }
            // The name is set apart, or "no spurious entry is violated" would read as good news.
            Cause::Violation(property, account) => {
                write!(f, "In this run the property `{}` is violated: {account}.", property.in_words())
            }
            Cause::Expectation { mistake, .. } => write!(f, "The test {}.", mistake.cause),
            Cause::Impossible { command, refusal, .. } => {
                write!(f, "The test's action `{command}` is impossible: {}.", refusal.cause)
            }
            Cause::Endless(limit) => write!(f, "It never comes to an end: {}.", limit.cause),
            Cause::Cost { sent, allowed, .. } => {
                let (sent, least, most) = (words::count(sent, "message"), allowed.start(), allowed.end());
                let allowed = if least == most { least.to_string() } else { format!("{least} to {most}") };
                write!(f, "The run costs {sent}, where this algorithm sends {allowed}.")
            }
            Cause::Contacts { sender, found, expected, .. } => {
                let [found, expected] = [found, expected].map(|group| words::processes(group.iter()));
                write!(f, "{sender} sends to {found}, where this algorithm sends to {expected}.")
            }
        }
    }
}
