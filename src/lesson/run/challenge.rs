//! A goal for the student to reach by acting, and the judging of an attempt at it.

use itertools::Itertools;

use super::expect::Expectation;
use crate::engine::{Action, Command, CommandProgress, Engine, Halt, Report, Setup, Trace, Verb};
use crate::lesson::Lesson;
use crate::lesson::parse::file::{ChallengeFile, Text};
use crate::lesson::parse::source::{At, Flaw, Span};
use crate::lesson::parse::step::prose;
use crate::lesson::parse::values;
use crate::model::words::{self, Mistake};

/// An attempt is looked at after each beat, and given up after this many.
const MOST_BEATS: usize = 5_000;

#[derive(Clone, Debug)]
pub struct Challenge {
    pub goal: Vec<Expectation>,
    pub allow: Vec<Verb>,
    pub par: usize,
    pub hint: Option<String>,
    /// Shown once the goal is met.
    pub explain: Option<String>,
    pub solution: Option<(Vec<Command>, Span)>,
}

/// How far some actions got.
#[derive(Clone, Debug, PartialEq)]
pub enum Attempt {
    /// With this many actions that count.
    Met(usize),
    Unmet(usize),
    /// At this action, counted from 0.
    Refused(usize, Mistake),
}

impl Challenge {
    pub(crate) fn read(place: &toml::Spanned<ChallengeFile>, setup: &Setup) -> Result<Challenge, Flaw> {
        let file = place.get_ref();
        let lacks = |key: &str, example: &str| {
            Flaw::new(place, format!("this challenge has no `{key}`"), format!("add one, such as `{key} = {example}`"))
        };
        let goal = file.goal.iter().map(|(path, value)| Expectation::read(path, value));
        let verbs = Verb::of(setup);
        let verb = |name: &Text| words::pick("action", name.get_ref(), verbs.clone(), Verb::to_string).at(name);
        let par = values::optional(&file.par, |par| values::whole(par, 1..=MOST_BEATS as u64))?;
        let mut challenge = Challenge {
            goal: goal.flatten_ok().try_collect()?,
            allow: file.allow.iter().map(verb).try_collect()?,
            par: par.ok_or_else(|| lacks("par", "3"))? as usize,
            hint: file.hint.as_deref().map(prose),
            explain: file.explain.as_deref().map(prose),
            solution: None,
        };
        if challenge.goal.is_empty() {
            return Err(lacks("goal", r#"{ "messages.lost" = 1 }"#));
        }
        if challenge.allow.is_empty() {
            return Err(lacks("allow", r#"["crash", "drop"]"#));
        }
        if let Some(solution) = &file.solution {
            let command = |text: &Text| {
                let command = Command::parse(text.get_ref(), setup).at(text)?;
                challenge.permit(&command).at(text).map(|()| command)
            };
            challenge.solution = Some((solution.get_ref().iter().map(command).try_collect()?, solution.span()));
        }
        Ok(challenge)
    }

    /// Whether the student supplies the inputs, so that no default workload should.
    pub(crate) fn takes_inputs(&self) -> bool {
        self.allow.iter().any(|verb| matches!(verb, Verb::Invoke(operation) if !operation.is_closing()))
    }

    /// The goal, the allowed actions and the par, in a few words.
    pub fn terms(&self) -> String {
        let goal = words::list(self.goal.iter().map(Expectation::in_words));
        format!("Goal: {goal}. Allowed: {}. Par: {}.", self.allow.iter().join(", "), self.par)
    }

    pub fn allows(&self, verb: Verb) -> bool {
        verb.only_passes_time() || self.allow.contains(&verb)
    }

    pub fn permit(&self, command: &Command) -> Result<(), Mistake> {
        let verb = command.action.verb();
        // Giving up counts as rest, so `settle 0` would have any unfinished run judged as if it were over.
        if matches!(command.action, Action::Settle(Some(_))) && !self.allow.contains(&verb) {
            return Err(Mistake::new("this challenge does not allow `settle T`", "use `wait T`, or `settle` alone"));
        }
        if self.allows(verb) {
            return Ok(());
        }
        let remedy = format!("it allows {}", words::list(&self.allow));
        Err(Mistake::new(format!("this challenge does not allow `{verb}`"), remedy))
    }

    /// Plays the lesson's steps and then these commands, until the goal holds.
    pub fn attempt(&self, lesson: &Lesson, commands: &[Command]) -> Attempt {
        let mut engine = Engine::new(lesson.setup.clone(), Trace { most_outcomes: usize::MAX, ..Trace::default() });
        let mut script = lesson.steps.iter().flat_map(|step| &step.commands);
        if let Err(halt) = script.try_for_each(|(command, _)| engine.perform(command)) {
            return Attempt::Refused(0, halt.into_mistake());
        }
        let (mut cost, mut beats) = (0, 0);
        for (place, command) in commands.iter().enumerate() {
            cost += usize::from(!command.action.verb().only_passes_time());
            match self.play(&mut engine, command, &mut beats) {
                Ok(true) => return Attempt::Met(cost),
                Ok(false) => {}
                Err(Halt::Limit(_)) => break,
                Err(halt) => return Attempt::Refused(place, halt.into_mistake()),
            }
        }
        Attempt::Unmet(cost)
    }

    /// As [`Challenge::attempt`], and then the run goes on until rest.
    pub fn attempt_to_rest(&self, lesson: &Lesson, commands: &[Command]) -> Attempt {
        self.attempt(lesson, &[commands, &[Action::Settle(None).into()]].concat())
    }

    /// Returns whether the goal was met on the way.
    fn play(&self, engine: &mut Engine, command: &Command, beats: &mut usize) -> Result<bool, Halt> {
        self.permit(command)?;
        let mut progress = CommandProgress::default();
        while progress != CommandProgress::Done && *beats < MOST_BEATS {
            engine.beat(command, &mut progress)?;
            *beats += 1;
            let report = Report { engine, outcomes: &engine.trace.outcomes };
            if self.goal.iter().all(|part| part.check(report).is_ok()) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// A solution, if the lesson has one, must meet the goal at par.
    pub(crate) fn prove(&self, lesson: &Lesson) -> Result<(), Flaw> {
        let Some((commands, span)) = &self.solution else { return Ok(()) };
        let mistake = match self.attempt_to_rest(lesson, commands) {
            Attempt::Met(cost) if cost <= self.par => return Ok(()),
            Attempt::Met(cost) => Mistake::new(
                format!("this solution takes {cost} actions"),
                format!("shorten it, or set `par = {cost}`"),
            ),
            Attempt::Unmet(_) => Mistake::new("this solution does not meet the goal", "try it in `jeton play`"),
            Attempt::Refused(place, why) => Mistake::new(format!("action {}: {}", place + 1, why.cause), why.remedy),
        };
        Err(Flaw { span: span.clone(), mistake })
    }
}
