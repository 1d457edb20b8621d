//! What goes into a handler, and what comes out.

use std::sync::Arc;

use super::words::Mistake;
use super::{Output, Pid};

/// Simulated time, or a length of it.
pub type Ticks = u64;

/// A reading of a logical clock.
pub type Stamp = u64;

/// A lock-step round, counted from 1.
pub type Round = u32;

/// Rounds stop here even if someone has not decided.
pub const MAX_ROUNDS: Round = 300;

/// `I` is what the problem's invocations are to an algorithm.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Event<I, M> {
    Init,
    /// A restart after a crash. The state is what [`super::Algorithm::stored`] kept.
    Recover,
    Input(I),
    Message {
        from: Pid,
        message: M,
    },
    Timeout(Timer),
    /// A round begins. All that was sent in the one before has arrived, unless a fault struck it.
    Round(Round),
}

// A tag of its own is quicker to copy and to read than one packed into a field.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[repr(u32)]
pub enum Effect<M> {
    Send {
        to: Pid,
        message: M,
    },
    SetTimer {
        timer: Timer,
        after: Ticks,
    },
    CancelTimer(Timer),
    Output(Output),
    /// The handler could not be run to its end. Only a user's program fails.
    Fail(Arc<Mistake>),
}

impl<M> Effect<M> {
    #[inline]
    pub fn map<N>(self, convert: impl FnOnce(M) -> N) -> Effect<N> {
        match self {
            Effect::Send { to, message } => Effect::Send { to, message: convert(message) },
            Effect::SetTimer { timer, after } => Effect::SetTimer { timer, after },
            Effect::CancelTimer(timer) => Effect::CancelTimer(timer),
            Effect::Output(output) => Effect::Output(output),
            Effect::Fail(mistake) => Effect::Fail(mistake),
        }
    }
}

/// A process has at most one timer of each name running.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Timer {
    pub name: &'static str,
    pub kind: TimerKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, strum::Display)]
#[strum(serialize_all = "kebab-case")]
pub enum TimerKind {
    /// Gives up on an answer, and so may be wrong.
    TimeOut,
    /// Paces a routine check, and so keeps the run from falling silent.
    Period,
    /// A time-out that runs for one to two times its length, drawn from the seed, so that rivals seldom act together.
    /// A search keeps no time for it, and lets it fire at any moment.
    Drawn,
}

impl Timer {
    pub const fn time_out(name: &'static str) -> Timer {
        Timer { name, kind: TimerKind::TimeOut }
    }

    pub const fn period(name: &'static str) -> Timer {
        Timer { name, kind: TimerKind::Period }
    }

    pub const fn drawn(name: &'static str) -> Timer {
        Timer { name, kind: TimerKind::Drawn }
    }
}
