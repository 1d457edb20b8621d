//! Plays a lesson through with no screen, and says whether it went as the lesson says.

mod budget;
pub mod cause;
pub mod challenge;
pub mod expect;
mod marked;
pub mod marking;

use std::ops::ControlFlow;

use super::parse::source::{Diagnostic, Flaw};
use super::parse::step::Answer;
use super::program::misfit;
use super::{Cause, Lesson, Marking, Question, Step};
use crate::engine::{
    Action, Command, CommandProgress, Engine, Halt, LoggedMessage, Record, Report, RunState, Standing, Trace,
};
use crate::model::Property;
use crate::model::words::Mistake;
use budget::EventBudget;

/// Failed expectations beyond this many would only bury the first.
const MOST_FAILURES: usize = 20;

/// Whoever follows a run as it goes. `Break` means that it has stopped listening.
pub trait Audience {
    fn step(&mut self, step: &Step) -> ControlFlow<()>;
    fn record(&mut self, record: &Record) -> ControlFlow<()>;
    fn answer(&mut self, question: &Question, report: Report) -> ControlFlow<()>;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    AsTheLessonSays,
    NotAsTheLessonSays,
    StoppedAtLimit,
    /// See [`Engine::failure`].
    ProgramFailed,
}

pub struct Run<'a> {
    pub lesson: &'a Lesson,
    pub engine: Engine,
    pub failed_expectations: Vec<Diagnostic>,
    pub limit: Option<Mistake>,
    /// Why it fails the test, if its lesson is one.
    pub cause: Option<Cause>,
    /// Where the program left a schedule that a search found. The run went on by itself from there.
    pub departure: Option<Mistake>,
    /// The messages that have arrived or been lost, if a test looks at them.
    messages: Option<Vec<LoggedMessage>>,
    /// The action that the user's program made impossible.
    misfit: Option<Flaw>,
    audience: Option<&'a mut dyn Audience>,
}

impl Lesson {
    /// Tries the steps, so that an impossible action is found before an audience gets to it.
    /// Returns the expectations that fail. A program may play as far as the steps suit it.
    pub fn rehearse(&self) -> Result<Vec<Diagnostic>, Diagnostic> {
        // A test's failure is no mistake in its file, and shows when the run gets to it.
        if self.marking.is_some() {
            return Ok(Vec::new());
        }
        let mut failures = Run::of_steps(self, 0, None)?.failed_expectations;
        if let Some(beside) = &self.beside {
            failures.extend(beside.lesson.rehearse()?);
        }
        Ok(failures)
    }
}

impl<'a> Run<'a> {
    /// Keeps at least `most_outcomes` outputs, and no log. An impossible action is an error.
    pub fn of(
        lesson: &'a Lesson,
        most_outcomes: usize,
        audience: Option<&'a mut dyn Audience>,
    ) -> Result<Run<'a>, Diagnostic> {
        if let Some(marking) = &lesson.marking {
            return Ok(Run::of_test(lesson, marking, most_outcomes, audience));
        }
        let mut run = Run::of_steps(lesson, most_outcomes, audience)?;
        if !run.is_cut_short() {
            run.check_loop()?;
            run.end();
        }
        run.check_expressions()?;
        // After a first fault, what comes of it is no news.
        if let Some(misfit) = run.misfit.as_ref().filter(|_| run.failed_expectations.is_empty()) {
            let misfit = lesson.source.diagnose(misfit);
            if !lesson.judged.iter().any(|&property| run.is_violated(property) && !lesson.breaks.contains(&property)) {
                return Err(misfit);
            }
            run.failed_expectations.push(misfit);
        }
        Ok(run)
    }

    fn begin(lesson: &'a Lesson, most_outcomes: usize, audience: Option<&'a mut dyn Audience>) -> Run<'a> {
        let most_outcomes = if lesson.steps.iter().any(Step::reads_history) { usize::MAX } else { most_outcomes };
        let messages = lesson.marking.as_ref().is_some_and(Marking::looks_at_traffic).then(Vec::new);
        let trace = Trace { narrates: audience.is_some() || messages.is_some(), most_outcomes, ..Trace::default() };
        let mut run = Run {
            lesson,
            engine: Engine::new(lesson.setup.clone(), trace),
            failed_expectations: Vec::new(),
            limit: None,
            cause: None,
            departure: None,
            messages,
            misfit: None,
            audience,
        };
        run.pass_on_records();
        run
    }

    fn of_steps(
        lesson: &'a Lesson,
        most_outcomes: usize,
        audience: Option<&'a mut dyn Audience>,
    ) -> Result<Run<'a>, Diagnostic> {
        let mut run = Run::begin(lesson, most_outcomes, audience);
        for step in &lesson.steps {
            run.play(step).map_err(|flaw| lesson.source.diagnose(&flaw))?;
            if run.is_cut_short() {
                break;
            }
        }
        run.check_expressions()?;
        let unproven = lesson.challenge.as_ref().and_then(|challenge| challenge.prove(lesson).err());
        run.failed_expectations.extend(unproven.map(|flaw| lesson.source.diagnose(&flaw)));
        Ok(run)
    }

    /// Whether it was still going when it reached a limit.
    pub fn is_endless(&self) -> bool {
        self.limit.is_some() || matches!(self.cause, Some(Cause::Endless(_)))
    }

    pub fn is_cut_short(&self) -> bool {
        let is_stopped = self.cause.as_ref().and_then(Cause::step).is_some();
        is_stopped || self.limit.is_some() || self.misfit.is_some() || self.engine.failure().is_some()
    }

    pub fn report(&self) -> Report<'_> {
        Report { engine: &self.engine, outcomes: &self.engine.trace.outcomes }
    }

    pub fn is_violated(&self, property: Property) -> bool {
        matches!(self.engine.standing(property), Standing::Violated { .. })
    }

    /// The judged properties that broke and should not have, or should have and did not. A test has a cause instead.
    pub fn surprises(&self) -> impl Iterator<Item = Property> + '_ {
        let judged = self.lesson.judged.iter().copied().filter(|_| self.lesson.marking.is_none());
        judged.filter(|property| self.is_violated(*property) != self.lesson.breaks.contains(property))
    }

    pub fn verdict(&self) -> Verdict {
        match (self.failed_expectations.is_empty(), &self.limit) {
            _ if self.engine.failure().is_some() => Verdict::ProgramFailed,
            (true, Some(_)) => Verdict::StoppedAtLimit,
            (true, None) if self.surprises().next().is_none() => Verdict::AsTheLessonSays,
            _ => Verdict::NotAsTheLessonSays,
        }
    }

    fn play(&mut self, step: &Step) -> Result<(), Flaw> {
        self.tell(|audience, _| audience.step(step));
        for (command, span) in &step.commands {
            match self.perform(command) {
                Ok(()) => {}
                Err(Halt::Refused(why)) if self.lesson.runner().is_some() => {
                    self.misfit = Some(Flaw { span: span.clone(), mistake: misfit(&why) });
                    return Ok(());
                }
                Err(Halt::Refused(mistake)) => return Err(Flaw { span: span.clone(), mistake }),
                Err(Halt::Failed(_)) => return Ok(()),
                Err(Halt::Limit(limit)) => {
                    self.limit = Some(limit);
                    return Ok(());
                }
            }
        }
        if let Some(question) = &step.question {
            self.answer(question)?;
        }
        let room = MOST_FAILURES - self.failed_expectations.len();
        let binding =
            step.expectations.iter().filter(|expectation| !self.lesson.excuses(&expectation.path, self.report()));
        let flaws = binding.filter_map(|expectation| expectation.check(self.report()).err());
        let failures: Vec<_> = flaws.take(room).map(|flaw| self.lesson.source.diagnose(&flaw)).collect();
        self.failed_expectations.extend(failures);
        Ok(())
    }

    fn answer(&mut self, question: &Question) -> Result<(), Flaw> {
        if let Answer::At(path, span) = &question.answer
            && !self.lesson.has_stand_in()
        {
            let nowhere = |why: Mistake| Flaw {
                span: span.clone(),
                mistake: Mistake::new(format!("this path leads to no answer: {}", why.cause), why.remedy),
            };
            path.follow(self.report()).map_err(nowhere)?;
        }
        self.tell(|audience, engine| audience.answer(question, Report { engine, outcomes: &engine.trace.outcomes }));
        Ok(())
    }

    /// An expression that cannot be evaluated is a mistake in the lesson.
    fn check_expressions(&self) -> Result<(), Diagnostic> {
        self.engine.failure().filter(|_| self.engine.truths.has_failed).map_or(Ok(()), |why| Err(why.clone().into()))
    }

    fn check_loop(&self) -> Result<(), Diagnostic> {
        let mut commands = self.lesson.steps.iter().flat_map(|step| &step.commands);
        let Some((_, span)) = commands.rfind(|(command, _)| command.action == Action::Loop) else { return Ok(()) };
        self.engine.check_loop().map_err(|mistake| self.lesson.source.diagnose(&Flaw { span: span.clone(), mistake }))
    }

    fn end(&mut self) {
        if self.engine.run_state() == RunState::Moving
            && !self.engine.has_looped()
            && let Err(Halt::Limit(limit) | Halt::Refused(limit)) = self.perform(&Action::Settle(None).into())
        {
            self.limit = Some(limit);
            return;
        }
        self.engine.finish();
        self.pass_on_records();
    }

    fn perform(&mut self, command: &Command) -> Result<(), Halt> {
        let budget = EventBudget::with(command, self.lesson, &self.engine);
        if self.audience.is_none() && budget.is_none() {
            return self.engine.perform(command);
        }
        let mut progress = CommandProgress::default();
        while progress != CommandProgress::Done {
            budget.iter().try_for_each(|budget| budget.check(&self.engine))?;
            self.engine.beat(command, &mut progress)?;
            self.pass_on_records();
        }
        self.engine.check_failure()
    }

    fn pass_on_records(&mut self) {
        for record in std::mem::take(&mut self.engine.trace.records) {
            self.messages.iter_mut().for_each(|messages| messages.extend(record.message().cloned()));
            self.tell(|audience, _| audience.record(&record));
        }
    }

    /// Once nobody listens, the run goes on in silence, so that its verdict stays the same.
    fn tell(&mut self, news: impl FnOnce(&mut dyn Audience, &Engine) -> ControlFlow<()>) {
        if self.audience.as_deref_mut().is_some_and(|audience| news(audience, &self.engine).is_break()) {
            self.audience = None;
            self.engine.trace.narrates = self.messages.is_some();
        }
    }
}
