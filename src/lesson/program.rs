//! Puts a user's program in place of a lesson's algorithm.

use std::sync::Arc;

use super::Lesson;
use super::parse::step::Answer;
use super::run::expect::Path;
use crate::engine::{Author, Report, Setup};
use crate::model::words::Mistake;
use crate::program::{Context, Program, Runner};

impl Lesson {
    pub fn runner(&self) -> Option<&Runner> {
        self.runner.as_ref()
    }

    pub(super) fn use_program(&mut self, runner: Runner) {
        let setup = Arc::make_mut(&mut self.setup);
        let options = setup.options.clone();
        let Setup { spec, problem, profile, roster, topology, inputs, .. } = &*setup;
        let program = Program::new(
            runner.clone(),
            &Context { spec, problem: &**problem, profile, roster, topology, options, inputs },
        );
        (setup.code, setup.author, self.runner) = (Arc::new(program), Author::User, Some(runner));
        setup.profile.rules.clear();
        if self.source.path.is_none() {
            self.keep_to_properties();
        }
    }

    /// The figures in a lesson of the course are those of the built-in code. A right program may have others.
    fn keep_to_properties(&mut self) {
        for step in &mut self.steps {
            step.expectations.retain(|expectation| expectation.path.is_property());
            if let Some(question) = step.question.as_mut().filter(|question| matches!(question.answer, Answer::At(..)))
            {
                question.explain = None;
            }
        }
    }

    /// Whether the path leads to a variable that the user's program does not have, and need not have.
    pub(super) fn excuses(&self, path: &Path, report: Report) -> bool {
        self.runner().is_some() && path.is_variable() && path.follow(report).is_err()
    }
}

/// For a step that is refused when a program runs the lesson.
pub fn misfit(refusal: &Mistake) -> Mistake {
    Mistake::new(
        format!("the program does not follow this schedule: {}", refusal.cause),
        "The steps suit other messages or other timing. `jeton grade` and `jeton check` search the program's own schedules.",
    )
}
