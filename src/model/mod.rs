//! The vocabulary that every other part shares, and the trait an algorithm implements.

mod algorithm;
mod datum;
mod event;
mod id;
mod node;
mod options;
mod property;
mod spec;
mod topology;
mod view;
pub mod words;

pub use algorithm::{Algorithm, Message, Setting};
pub use datum::Datum;
pub use event::{Effect, Event, Input, MAX_ROUNDS, Output, Resource, Round, Stamp, Ticks, Timer, TimerKind};
pub use id::{Id, MAX_PROCESSES, Mask, Pid, PidSet, Roster};
pub use node::{Node, Reason, Surroundings};
pub use options::{BadOption, OptionKind, OptionSpec, OptionValue, Options, Pick};
pub use property::{Problem, Property};
pub use spec::{Fit, Formula, Load, MessageSpec, Prediction, Profile, Rule, Spec, TOKEN, Timing, Tolerance};
pub use topology::{Shape, Topology, Wiring};
pub use view::{Evidence, Queued, Variable, View, Wait};
