//! What an algorithm adds to its handlers, so that a lesson can name it.

use std::sync::Arc;

use super::machine::Code;
use super::{Algorithm, BadOption, MessageSpec, OptionSpec, Options, Problem, ProblemSpec, Profile, Setting, Timer};

/// An algorithm that a lesson can name.
pub trait BuiltIn: Algorithm<Message: DeclaredMessages> + DeclaredOptions {
    type Problem: BuiltInProblem<Input = Self::Input>;
    const ID: &'static str;
    const NAME: &'static str;
    const SUMMARY: &'static str;
    /// What it needs of the network and the processes, with its default options.
    const ASSUMES: &'static str;
    /// Where it was published.
    const SOURCE: &'static str;
    const TIMERS: &'static [Timer] = &[];
    const USUAL_SIZE: usize = Self::Problem::SPEC.usual_size;
    const SANDBOX_SIZE: Option<u16> = None;

    /// The problem, with the parts that these options and inputs give the processes.
    fn problem(&self) -> Self::Problem;

    /// Refuses options that do not go together, or with the setting.
    fn check(&self, _setting: &Setting) -> Result<(), BadOption> {
        Ok(())
    }

    /// What the processes run: the algorithm itself, or a remedy that wraps it.
    fn code(self, _setting: &Setting) -> Arc<dyn Code> {
        Arc::new(self)
    }

    /// What the algorithm assumes, promises and costs with the options it was built with.
    fn profile(&self) -> Profile;
}

/// Ties a problem's type to its description, and to the inputs of its algorithms.
pub trait BuiltInProblem: Problem + 'static {
    type Input;
    const SPEC: &'static ProblemSpec;
}

/// Implemented by `messages!`.
pub trait DeclaredMessages {
    const KINDS: &'static [MessageSpec];
}

/// Implemented by `options!`.
pub trait DeclaredOptions: Sized {
    const OPTIONS: &'static [OptionSpec];

    fn build(options: &Options, setting: &Setting) -> Result<Self, BadOption>;
}
