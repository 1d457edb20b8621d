//! The vocabulary that every other part shares, and the traits that problems and algorithms implement.

mod algorithm;
pub mod arithmetic;
mod built_in;
mod datum;
mod event;
mod figure;
mod id;
pub mod machine;
mod node;
mod options;
mod problem;
mod spec;
mod topology;
mod view;
pub mod words;

pub use algorithm::{Algorithm, Message, Obsolescence};
pub use built_in::{BuiltIn, BuiltInProblem, DeclaredMessages, DeclaredOptions};
pub use datum::Datum;
pub use event::{Effect, Event, MAX_ROUNDS, Round, Stamp, Ticks, Timer, TimerKind};
pub use figure::{Figure, FigureBody, GridCell, GridRow, RowLabel, Scene, Stretch, Tone};
pub use id::{Id, MAX_PROCESSES, Mask, Pid, PidSet, Roster, Swap};
pub use node::{Chooser, Node, Reason, Surroundings};
pub use options::{BadOption, FromOption, OptionKind, OptionSpec, OptionValue, Options, Pick, Setting};
pub use problem::*;
pub use spec::{Fit, Formula, Load, MessageSpec, Prediction, Profile, Rule, Spec, TOKEN, Timing};
pub use topology::{Shape, Topology, Wiring};
pub use view::{Evidence, Queued, Variable, View, Wait};
