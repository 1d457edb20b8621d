//! How long a `settle` waits for a user's program, which may send for ever.

use std::cell::OnceCell;
use std::sync::Arc;

use crate::engine::{Action, Author, Command, DEFAULT_MAX_EVENTS, Engine, Halt, Setup, Trace};
use crate::lesson::Lesson;
use crate::model::Timing;
use crate::model::machine::Code;
use crate::model::words::{self, Mistake};

const REMEDY: &str = "look for a message that is answered for ever, or a timer that is always set again; \
                      if the run is meant to be this long, give --max-events";
/// For a program that has no built-in algorithm to be measured against.
const OWN_EVENTS: u64 = 100_000;
const LEAST_EVENTS: u64 = 10_000;
/// How many times the events of the built-in algorithm's whole run a program may take to settle.
const LEEWAY: u64 = 100;

pub struct EventBudget<'a> {
    lesson: &'a Lesson,
    events_before: u64,
    built_in_events: OnceCell<u64>,
}

impl<'a> EventBudget<'a> {
    /// `None` if the command ends by itself, as rounds do, or the user has chosen a limit.
    pub fn with(command: &Command, lesson: &'a Lesson, engine: &Engine) -> Option<EventBudget<'a>> {
        let setup = &lesson.setup;
        let is_open = command.action == Action::Settle(None) && setup.profile.timing != Timing::Rounds;
        let is_unlimited = setup.max_events == DEFAULT_MAX_EVENTS && lesson.marking.is_none();
        let budget = EventBudget { lesson, events_before: engine.counters().events, built_in_events: OnceCell::new() };
        (setup.author == Author::User && is_open && is_unlimited).then_some(budget)
    }

    pub fn check(&self, engine: &Engine) -> Result<(), Halt> {
        let events = engine.counters().events - self.events_before;
        let Some(code) = &self.lesson.original.built_in else {
            let cause = || format!("the run does not come to rest within {} events", words::grouped(events as usize));
            return if events < OWN_EVENTS { Ok(()) } else { Err(Halt::Limit(Mistake::new(cause(), REMEDY))) };
        };
        let built_in = || *self.built_in_events.get_or_init(|| built_in_events(self.lesson, code));
        if events < LEAST_EVENTS || events < LEEWAY * built_in() {
            return Ok(());
        }
        let [events, built_in] = [events, built_in()].map(|events| words::grouped(events as usize));
        let in_flight = words::count(words::grouped(engine.in_flight_count()), "message");
        Err(Halt::Limit(Mistake::new(
            format!(
                "the run does not come to rest: it has {in_flight} in flight after {events} events, \
                 where the built-in algorithm takes {built_in}"
            ),
            REMEDY,
        )))
    }
}

/// It passes over the steps that suit only the program.
fn built_in_events(lesson: &Lesson, code: &Arc<dyn Code>) -> u64 {
    let mut engine =
        Engine::new(Arc::new(Setup { code: code.clone(), ..Setup::clone(&lesson.setup) }), Trace::default());
    let commands = lesson.steps.iter().flat_map(|step| &step.commands).map(|(command, _)| command);
    for command in commands.chain([&Action::Settle(None).into()]) {
        _ = engine.perform(command);
    }
    engine.counters().events
}
