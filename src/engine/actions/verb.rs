//! The first word of an action.

use std::fmt;

use crate::engine::{Action, Setup};
use crate::model::{Operation, Timing};
use crate::problems;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verb {
    /// One that belongs to a problem.
    Invoke(&'static Operation),
    Tell,
    Event,
    Deliver,
    Timeout,
    Delay,
    Choose,
    Step,
    Wait,
    Round,
    Settle,
    Loop,
    Crash,
    Recover,
    Drop,
    Duplicate,
    Corrupt,
    Partition,
    Cut,
    Heal,
    Omit,
    Miss,
    Suspect,
    Traitor,
    Lie,
    Forge,
}

/// The verbs that every problem has, each with its form and what it does.
const USAGE: &[(Verb, &str, &str)] = &[
    (Verb::Tell, "tell P->Q[,R]", "a message that only moves the clocks"),
    (Verb::Event, "event P", "a local event that only moves the clocks"),
    (Verb::Deliver, "deliver MSG", "that message arrives now"),
    (Verb::Timeout, "timeout P [TIMER]", "that timer fires now"),
    (Verb::Delay, "delay MSG T", "it arrives T ticks after it was sent"),
    (Verb::Choose, "choose P N", "P's next choice is item N, counted from 0"),
    (Verb::Step, "step [N]", "the next N due events"),
    (Verb::Wait, "wait T", "all that falls due in the next T ticks"),
    (Verb::Round, "round", "the rest of this round, and the next one's sends"),
    (Verb::Settle, "settle [T]", "run until rest, or for T ticks at most"),
    (Verb::Loop, "loop", "what follows comes back to this state, for ever"),
    (Verb::Crash, "crash P [reaching Q.. | reaching none]", "P stops"),
    (Verb::Recover, "recover P", "P restarts with only what it stored"),
    (Verb::Drop, "drop MSG", "that message is lost"),
    (Verb::Duplicate, "duplicate MSG", "that message arrives twice"),
    (Verb::Corrupt, "corrupt MSG FIELD=VALUE", "a field of that message changes"),
    (Verb::Partition, "partition P.. | Q..", "no message gets from one side to the other"),
    (Verb::Cut, "cut P->Q", "no message gets from P to Q"),
    (Verb::Heal, "heal", "every cut link works again"),
    (Verb::Omit, "omit P send|receive|both|none [Q..]", "P silently loses those messages"),
    (Verb::Miss, "miss P MSG", "P omits to send, or to receive, that one message"),
    (Verb::Suspect, "suspect P Q", "P believes Q dead until it hears from Q"),
    (Verb::Traitor, "traitor P [manual|silent|flip|split|random]", "P turns Byzantine"),
    (Verb::Lie, "lie MSG FIELD=VALUE", "a traitor's message says something else"),
    (Verb::Forge, "forge P->Q KIND [FIELD=VALUE ..]", "a traitor sends a message of its own making"),
];

impl Verb {
    /// Whatever the problem.
    pub fn all() -> impl Iterator<Item = Verb> + Clone {
        problems::operations().map(Verb::Invoke).chain(USAGE.iter().map(|(verb, ..)| *verb))
    }

    /// Those that have a meaning in this lesson.
    pub fn of(setup: &Setup) -> impl Iterator<Item = Verb> + Clone {
        let has_rounds = setup.profile.timing == Timing::Rounds;
        let common = USAGE.iter().map(|(verb, ..)| *verb).filter(move |&verb| verb != Verb::Round || has_rounds);
        setup.operations().map(Verb::Invoke).chain(common)
    }

    /// Its form, and what it does.
    pub fn usage(self) -> (String, &'static str) {
        if let Verb::Invoke(operation) = self {
            return (operation.form(), operation.about);
        }
        let (_, form, about) = USAGE.iter().find(|(verb, ..)| *verb == self).expect("every other verb is listed");
        (form.to_string(), about)
    }

    pub fn name(self) -> &'static str {
        if let Verb::Invoke(operation) = self {
            return operation.name;
        }
        let form = USAGE.iter().find_map(|&(verb, form, _)| (verb == self).then_some(form));
        form.and_then(|form| form.split(' ').next()).expect("every other verb is listed")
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
        matches!(self, Invoke(_) | Tell | Event | Deliver | Timeout | Step | Recover)
    }
}

impl fmt::Display for Verb {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(self.name())
    }
}

impl Action {
    pub fn verb(&self) -> Verb {
        match self {
            Action::Invoke(_, invocation) => Verb::Invoke(invocation.operation),
            Action::Tell(..) => Verb::Tell,
            Action::Event(..) => Verb::Event,
            Action::Deliver(..) => Verb::Deliver,
            Action::Timeout(..) => Verb::Timeout,
            Action::Delay(..) => Verb::Delay,
            Action::Choose(..) => Verb::Choose,
            Action::Forge { .. } => Verb::Forge,
            Action::Step(..) => Verb::Step,
            Action::Wait(..) => Verb::Wait,
            Action::Round => Verb::Round,
            Action::Settle(..) => Verb::Settle,
            Action::Loop => Verb::Loop,
            Action::Crash { .. } => Verb::Crash,
            Action::Recover(..) => Verb::Recover,
            Action::Drop(..) => Verb::Drop,
            Action::Duplicate(..) => Verb::Duplicate,
            Action::Corrupt { .. } => Verb::Corrupt,
            Action::Partition(..) => Verb::Partition,
            Action::Cut(..) => Verb::Cut,
            Action::Heal => Verb::Heal,
            Action::Omit { .. } => Verb::Omit,
            Action::Miss(..) => Verb::Miss,
            Action::Suspect(..) => Verb::Suspect,
            Action::Traitor(..) => Verb::Traitor,
            Action::Lie { .. } => Verb::Lie,
        }
    }
}
