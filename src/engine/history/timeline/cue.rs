//! The lines of a run's plan.

use crate::engine::{Action, Command, MAX_NUMBER};

/// One line of a run's plan.
#[derive(Clone, Debug, PartialEq)]
pub enum Cue {
    /// From this step of the lesson. A step that only speaks has no command.
    Scripted(usize, Option<Command>),
    /// Given by the user.
    Given(Command),
    /// Added once the plan ran out, to let the run go on by itself.
    Unprompted(Command),
}

impl Cue {
    pub fn command(&self) -> Option<&Command> {
        match self {
            Cue::Scripted(_, command) => command.as_ref(),
            Cue::Given(command) | Cue::Unprompted(command) => Some(command),
        }
    }

    pub fn scene(&self) -> Option<usize> {
        match self {
            Cue::Scripted(scene, _) => Some(*scene),
            _ => None,
        }
    }
}

/// Keeps a token circling for as long as someone watches.
pub(super) fn endless() -> Cue {
    Cue::Unprompted(Action::Step(MAX_NUMBER).into())
}
