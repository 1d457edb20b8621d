//! Drives a run with the words that a lesson would use.

use itertools::Itertools;
use proptest::test_runner::{Config, RngSeed};
use serde_json::Value;

use jeton::engine::{Command, Engine, Halt, Report, Trace};
use jeton::lesson::{Lesson, Source};
use jeton::model::{Datum, Fact, Invocation, Mask, Output, Pid};
use jeton::problems;

pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

pub fn lesson(text: &str) -> Lesson {
    Lesson::parse(Source::new("test", text)).unwrap_or_else(|error| panic!("{error}"))
}

/// The fact that the process invokes the operation, or gives the output, of that name.
pub fn fact(name: &str, process: Pid, values: Vec<Datum>, after: Mask) -> Fact {
    match problems::operations().find(|operation| operation.name == name) {
        Some(operation) => Fact::Invoked { process, invocation: Invocation::new(operation, values), after },
        None => {
            let kind = problems::outputs().find(|kind| kind.name == name).unwrap();
            Fact::Output { process, output: Output { kind, value: values.into_iter().next().unwrap_or_default() } }
        }
    }
}

/// A run in progress. It displays as a lesson file that replays it.
pub struct Trial {
    pub engine: Engine,
    pub lesson: Lesson,
    done: Vec<String>,
}

impl Trial {
    /// With no steps in the text, the default workload applies unless the text states one.
    pub fn new(text: &str) -> Trial {
        let lesson = lesson(text);
        let engine = Engine::new(lesson.setup.clone(), Trace { most_outcomes: usize::MAX, ..Trace::default() });
        Trial { engine, lesson, done: Vec::new() }
    }

    pub fn attempt(&mut self, action: &str) -> Result<(), Halt> {
        self.engine.perform(&Command::parse(action, &self.lesson.setup)?)?;
        self.done.push(action.to_string());
        Ok(())
    }

    #[track_caller]
    pub fn act(&mut self, action: &str) -> &mut Trial {
        if let Err(halt) = self.attempt(action) {
            panic!("`{action}` failed: {halt:?}\n{self}");
        }
        self
    }

    /// Ends the run as `jeton run` does, and returns its report.
    #[track_caller]
    pub fn finish(&mut self) -> Value {
        self.act("settle").engine.finish();
        self.report()
    }

    pub fn report(&self) -> Value {
        Report { engine: &self.engine, outcomes: &self.engine.trace.outcomes }.whole()
    }

    #[track_caller]
    pub fn assert_promises_kept(&mut self) -> Value {
        let report = self.finish();
        for property in &self.lesson.judged {
            assert_eq!(report["properties"][property.to_string()], "holds", "{property} in\n{self}");
        }
        report
    }
}

impl std::fmt::Display for Trial {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let actions = self.done.iter().map(|action| format!("{action:?}")).join(", ");
        write!(f, "{}\n[[step]]\ndo = [{actions}]", self.lesson.source.text)
    }
}
