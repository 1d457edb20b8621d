//! The run of a lab's test, or of its replay. It stops at the first step that goes wrong, and has one cause.

use super::{Audience, Run};
use crate::engine::{Action, Command, Halt, RunState, Standing};
use crate::lesson::{Cause, Lesson, Marking, STEP_THROUGH, Schedule, misfit};
use crate::model::words::Mistake;

/// Why the steps were not played to their end.
enum Stop {
    Fails(Box<Cause>),
    /// The program does not follow a schedule that was found for another.
    Departs(Mistake),
    /// At a limit below the test's own, which says nothing about the program.
    Limit(Mistake),
}

impl From<Cause> for Stop {
    fn from(cause: Cause) -> Stop {
        Stop::Fails(cause.into())
    }
}

impl<'a> Run<'a> {
    pub fn of_test(
        lesson: &'a Lesson,
        marking: &Marking,
        most_outcomes: usize,
        audience: Option<&'a mut dyn Audience>,
    ) -> Run<'a> {
        let mut run = Run::begin(lesson, most_outcomes, audience);
        let mut stop = run.follow_steps(marking).err();
        if let Some(Stop::Departs(refusal)) = stop.take_if(|stop| matches!(stop, Stop::Departs(_))) {
            run.departure = Some(misfit(&refusal));
        }
        // A search ends its schedule at the violation, and what follows would only bury it.
        if stop.is_none() && (marking.schedule == Schedule::Scripted || run.violation().is_none()) {
            stop = run.come_to_end(marking).err();
        }
        run.pass_on_records();
        let own = match stop {
            None => run.wrong_traffic(marking),
            Some(Stop::Fails(cause)) => Some(*cause),
            Some(Stop::Limit(limit) | Stop::Departs(limit)) => {
                run.limit = Some(limit);
                None
            }
        };
        run.cause = run.engine.failure().cloned().map(Cause::Program).or_else(|| run.violation()).or(own);
        let complaint = run.cause.iter().filter(|cause| cause.program_fault().is_none());
        run.failed_expectations.extend(complaint.map(|cause| Mistake::new(cause.to_string(), STEP_THROUGH).into()));
        run
    }

    fn follow_steps(&mut self, marking: &Marking) -> Result<(), Stop> {
        for (place, step) in self.lesson.steps.iter().enumerate() {
            self.tell(|audience, _| audience.step(step));
            step.commands.iter().try_for_each(|(command, _)| self.attempt(place, command, marking))?;
            let checked = step.expectations.iter().try_for_each(|expectation| expectation.check(self.report()));
            checked.map_err(|flaw| Cause::Expectation { step: place, mistake: flaw.mistake })?;
        }
        Ok(())
    }

    fn come_to_end(&mut self, marking: &Marking) -> Result<(), Stop> {
        if self.engine.run_state() == RunState::Moving && !self.engine.has_looped() {
            self.attempt(self.lesson.steps.len(), &Action::Settle(None).into(), marking)?;
        }
        self.engine.finish();
        Ok(())
    }

    fn attempt(&mut self, step: usize, command: &Command, marking: &Marking) -> Result<(), Stop> {
        self.perform(command).map_err(|halt| match halt {
            Halt::Failed(failure) => Cause::Program(failure).into(),
            Halt::Limit(limit) if self.lesson.setup.max_events < marking.most_events.into() => Stop::Limit(limit),
            Halt::Limit(limit) => Cause::Endless(limit).into(),
            Halt::Refused(refusal) if marking.schedule == Schedule::Searched => Stop::Departs(refusal),
            Halt::Refused(refusal) => Cause::Impossible { step, command: command.clone(), refusal }.into(),
        })
    }

    fn violation(&self) -> Option<Cause> {
        let mut kept = self.lesson.judged.iter().filter(|property| !self.lesson.breaks.contains(property));
        kept.find_map(|&property| match self.engine.standing(property) {
            Standing::Violated { account, .. } => Some(Cause::Violation(property, account)),
            _ => None,
        })
    }

    fn wrong_traffic(&mut self, marking: &Marking) -> Option<Cause> {
        let gone = self.messages.take()?;
        let flying = self.engine.in_flight().map(|message| self.engine.logged(message));
        marking.judge_traffic(gone.into_iter().chain(flying))
    }
}
