//! The action language: one form for lesson steps, the prompt and saved runs.

use std::fmt;

use itertools::Itertools;

use super::{Setup, Strategy};
use crate::model::{Datum, Pid, PidSet, Problem, Resource, Stamp, Ticks, Timing};

/// An action, with its `at T` and its `as NAME`.
#[derive(Clone, Debug, PartialEq)]
pub struct Command {
    pub at: Option<Ticks>,
    pub action: Action,
    pub name: Option<String>,
}

#[derive(Clone, Debug, PartialEq, strum::EnumDiscriminants)]
#[strum_discriminants(name(Verb), derive(strum::Display, strum::VariantArray), strum(serialize_all = "lowercase"))]
pub enum Action {
    Request {
        process: Pid,
        stamp: Option<Stamp>,
        resource: Resource,
    },
    Release(Pid),
    Elect(Pid),
    Start(Pid),
    Broadcast(Pid, Datum),
    Tell(Pid, PidSet),
    Event(Pid),
    Deliver(Selector),
    Timeout(Pid, Option<String>),
    Delay(Selector, Ticks),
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

impl Verb {
    /// Its form, and what it does.
    pub fn usage(self) -> (&'static str, &'static str) {
        match self {
            Verb::Request => ("request P [stamp=N] [resource=NAME]", "P asks for the critical section"),
            Verb::Release => ("release P", "P leaves the critical section"),
            Verb::Elect => ("elect P", "P calls an election"),
            Verb::Start => ("start P", "P starts the consensus or the commit"),
            Verb::Broadcast => ("broadcast P VALUE", "P submits a value for everyone to deliver"),
            Verb::Round => ("round", "the rest of this round, and the next one's sends"),
            Verb::Loop => ("loop", "what follows comes back to this state, for ever"),
            Verb::Traitor => ("traitor P [manual|silent|flip|split|random]", "P turns Byzantine"),
            Verb::Lie => ("lie MSG FIELD=VALUE", "a traitor's message says something else"),
            Verb::Tell => ("tell P->Q[,R]", "a message that only moves the clocks"),
            Verb::Event => ("event P", "a local event that only moves the clocks"),
            Verb::Deliver => ("deliver MSG", "that message arrives now"),
            Verb::Timeout => ("timeout P [TIMER]", "that timer fires now"),
            Verb::Delay => ("delay MSG T", "it arrives T ticks after it was sent"),
            Verb::Step => ("step [N]", "the next N due events"),
            Verb::Wait => ("wait T", "all that falls due in the next T ticks"),
            Verb::Settle => ("settle [T]", "run until rest, or for T ticks at most"),
            Verb::Crash => ("crash P [reaching Q.. | reaching none]", "P stops"),
            Verb::Recover => ("recover P", "P restarts with only what it stored"),
            Verb::Drop => ("drop MSG", "that message is lost"),
            Verb::Duplicate => ("duplicate MSG", "that message arrives twice"),
            Verb::Corrupt => ("corrupt MSG FIELD=VALUE", "a field of that message changes"),
            Verb::Partition => ("partition P.. | Q..", "no message gets from one side to the other"),
            Verb::Cut => ("cut P->Q", "no message gets from P to Q"),
            Verb::Heal => ("heal", "every cut link works again"),
            Verb::Omit => ("omit P send|receive|both|none [Q..]", "P silently loses those messages"),
            Verb::Miss => ("miss P MSG", "P omits to send, or to receive, that one message"),
            Verb::Suspect => ("suspect P Q", "P believes Q dead until it hears from Q"),
        }
    }

    pub fn suits(self, setup: &Setup) -> bool {
        let problem = setup.spec.problem;
        match self {
            Verb::Request | Verb::Release => problem == Problem::MutualExclusion,
            Verb::Elect => problem == Problem::Election,
            Verb::Start => !setup.profile.starters.is_empty(),
            Verb::Broadcast => problem == Problem::AtomicBroadcast,
            Verb::Round => setup.profile.timing == Timing::Rounds,
            _ => true,
        }
    }

    /// Whether it only lets the run go on by itself.
    pub fn only_passes_time(self) -> bool {
        matches!(self, Verb::Step | Verb::Wait | Verb::Round | Verb::Settle)
    }

    pub fn takes_message(self) -> bool {
        matches!(self, Verb::Deliver | Verb::Delay | Verb::Drop | Verb::Duplicate | Verb::Corrupt | Verb::Lie)
    }

    /// Whether it calls a handler, so that there is an event to name.
    pub fn makes_event(self) -> bool {
        use Verb::*;
        matches!(
            self,
            Request | Release | Elect | Start | Broadcast | Tell | Event | Deliver | Timeout | Step | Recover
        )
    }
}

impl Action {
    pub fn verb(&self) -> Verb {
        self.into()
    }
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
            Action::Request { process, stamp, resource } => {
                let stamp = stamp.map(|stamp| format!("stamp={stamp}"));
                let resource = resource.name().map(|name| format!("resource={}", Quoted(name)));
                write!(f, " {process}{}", spaced(stamp.into_iter().chain(resource)))
            }
            Action::Release(process)
            | Action::Elect(process)
            | Action::Start(process)
            | Action::Event(process)
            | Action::Recover(process) => {
                write!(f, " {process}")
            }
            Action::Broadcast(process, value) => write!(f, " {process} {}", Quoted(&value.to_string())),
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
                let fields = fields.iter().map(|(name, value)| format!("{}={}", Quoted(name), Quoted(value)));
                write!(f, "{from}->{to}{}{}", spaced(kind.as_deref().map(Quoted)), spaced(fields))
            }
        }
    }
}
