//! Puts a program through one test of a lab.

use std::ops::ControlFlow;

use itertools::Itertools;
use toml::Table;

use super::lab::{Case, Search, Test};
use crate::check::{self, Counterexample, Culprit, Cutoff, Limit, Method, Verdict};
use crate::engine::{Action, Command, Cue, Engine, Halt, Motion, Record, Report, Standing, Trail};
use crate::lesson::{Lesson, Overrides, Step, save};
use crate::model::words::{self, Mistake};
use crate::model::{Pid, PidSet, Property, Ticks};
use crate::program::Runner;

/// For the tables of one search, and again for the replies that fill them.
const MOST_SEARCH_BYTES: usize = 96 << 20;
/// The replay of a run that never ends shows at most this much more of it.
const GLIMPSE: Ticks = 40;
/// The random schedules that follow a spent search. They are short, or a circling token would swell such a state.
const RUNS_AFTER_SEARCH: u32 = 200;
const EVENTS_AFTER_SEARCH: u64 = 200;
pub const PASSED: &str = "Passed.";

const MISBEHAVES: &str = "The program fails";

pub struct Failure {
    pub sentence: String,
    lesson: Lesson,
    schedule: Schedule,
}

enum Schedule {
    /// The lesson's own steps.
    Scripted,
    Found(Box<Counterexample>),
}

/// A test that passes says what it covered.
pub fn judge(test: &Test, runner: &Runner) -> Result<String, Box<Failure>> {
    let lesson_of = |case: &Case, run: u32| {
        let mut lesson = case.lesson.clone();
        let seed = Some(lesson.setup.seed.saturating_add(run.into()).min(i64::MAX as u64));
        lesson.apply(Overrides { seed, max_events: Some(test.most_events.into()), program: Some(runner.clone()) });
        lesson
    };
    // A search costs nothing when it runs out, so even its lesson must first pass as a plain run.
    for (case, run) in test.cases.iter().cartesian_product(0..test.seeds) {
        play(case, lesson_of(case, run))?;
    }
    let Some(search) = test.search else { return Ok(PASSED.to_string()) };
    let findings: Vec<_> = test.cases.iter().map(|case| explore(lesson_of(case, 0), search, runner)).try_collect()?;
    let states = words::grouped(findings.iter().map(|(states, _)| states).sum());
    Ok(match findings.iter().filter_map(|&(_, cutoff)| cutoff).min_by_key(|&cutoff| cutoff == Cutoff::Sampled) {
        None => format!("No schedule breaks it ({states} states)."),
        Some(Cutoff::Sampled) => format!("No random schedule broke it ({states} states)."),
        Some(_) => format!("The search used up its budget at {states} states and found nothing. That costs no marks."),
    })
}

fn play(case: &Case, lesson: Lesson) -> Result<(), Box<Failure>> {
    let narrates = case.messages.is_some() || !case.contacts.is_empty();
    let mut run = Run::new(&lesson, Trail { narrates, ..Trail::full() });
    let stop = run.follow(&lesson.steps).err();
    let fault = (run.engine.failure().map(misbehaviour))
        .or_else(|| violation(&run.engine, &lesson))
        .or(stop)
        .or_else(|| wrong_traffic(&run.engine, case));
    fault.map_or(Ok(()), |sentence| Err(Failure { sentence, lesson, schedule: Schedule::Scripted }.into()))
}

/// A lesson that shows the start of this one's run, if that run never ends.
fn glimpse(lesson: &Lesson) -> Option<Table> {
    let steps = lesson.steps.iter().map(|step| Step { expectations: Vec::new(), ..step.clone() }).collect_vec();
    let mut run = Run::new(lesson, Trail::default());
    run.follow(&steps).err().filter(|_| run.is_endless)?;
    let mut document: Table = save::run_text(lesson, &run.plan).ok()?.parse().ok()?;
    // Where it is cut short, even a mended program may still owe something. So only what broke is judged.
    let is_broken = |property: &&Property| matches!(run.engine.standing(**property), Standing::Violated { .. });
    let broken = lesson.judged.iter().filter(is_broken).map(ToString::to_string);
    document.insert("properties".into(), broken.collect_vec().into());
    Some(document)
}

/// The schedule makes its own requests, and more would only bury its end.
fn counterexample(lesson: &Lesson, found: &Counterexample) -> Option<Table> {
    let mut document = found.lesson_text(lesson).ok()?.parse().ok()?;
    save::state_workload(&mut document, &lesson.setup, &lesson.setup.workload.clone().idle());
    Some(document)
}

/// Unlike the run of a lesson, it stops at the first thing wrong, and blames the program for a refused action.
struct Run {
    engine: Engine,
    plan: Vec<Cue>,
    is_endless: bool,
}

impl Run {
    fn new(lesson: &Lesson, trail: Trail) -> Run {
        Run { engine: Engine::new(lesson.setup.clone(), trail), plan: Vec::new(), is_endless: false }
    }

    fn follow(&mut self, steps: &[Step]) -> Result<(), String> {
        for (scene, step) in steps.iter().enumerate() {
            for (command, _) in &step.commands {
                self.perform(command, |command| Cue::Scripted(scene, Some(command)))?;
            }
            self.check_expectations(step)?;
        }
        if self.engine.motion() == Motion::Moving && !self.engine.has_looped() {
            self.perform(&Action::Settle(None).into(), Cue::Given)?;
        }
        self.engine.finish();
        Ok(())
    }

    fn perform(&mut self, command: &Command, cue: impl FnOnce(Command) -> Cue) -> Result<(), String> {
        let start = self.engine.now();
        let outcome = self.engine.perform(command);
        self.is_endless = matches!(outcome, Err(Halt::Limit(_)));
        let shortened = Action::Settle(Some(((self.engine.now() - start) / 2).min(GLIMPSE)));
        self.plan.push(cue(if self.is_endless { shortened.into() } else { command.clone() }));
        outcome.map_err(|halt| halted(command, halt))
    }

    fn check_expectations(&self, step: &Step) -> Result<(), String> {
        let report = Report { engine: &self.engine, outcomes: &self.engine.trail.outcomes };
        let mut binding =
            step.expectations.iter().filter(|one| !one.path.is_variable() || one.path.follow(report).is_ok());
        binding.try_for_each(|one| one.check(report)).map_err(|flaw| format!("The test {}.", flaw.mistake.cause))
    }
}

fn halted(command: &Command, halt: Halt) -> String {
    match halt {
        Halt::Refused(why) => format!("The test's action `{command}` is impossible: {}.", why.cause),
        Halt::Limit(limit) => format!("It never comes to an end: {}.", limit.cause),
        Halt::Failed(failure) => misbehaviour(&failure),
    }
}

fn misbehaviour(failure: &Mistake) -> String {
    format!("{MISBEHAVES}: {}. Advice: {}.", failure.cause, failure.remedy.trim_end_matches('.'))
}

fn violation(engine: &Engine, lesson: &Lesson) -> Option<String> {
    let mut kept = lesson.judged.iter().filter(|property| !lesson.breaks.contains(property));
    kept.find_map(|&property| match engine.standing(property) {
        Standing::Violated { account, .. } => Some(format!("In this run {}.", breach(property, &account))),
        _ => None,
    })
}

/// The name is set apart, or "no spurious entry is violated" would read as good news.
fn breach(property: Property, account: &str) -> String {
    format!("the property `{}` is violated: {account}", property.in_words())
}

fn wrong_traffic(engine: &Engine, case: &Case) -> Option<String> {
    let gone = engine.trail.records.iter().filter_map(Record::letter).map(|letter| (letter.from, letter.to));
    let flying = engine.in_flight().map(|message| (message.ticket.from, message.ticket.to));
    let traffic: Vec<(Pid, Pid)> = gone.chain(flying).filter(|(from, to)| from != to).collect();
    let stray = case.contacts.iter().find_map(|(&sender, expected)| {
        let found: PidSet = traffic.iter().filter(|(from, _)| *from == sender).map(|&(_, to)| to).collect();
        (found != *expected).then(|| {
            let [found, expected] = [&found, expected].map(|group| words::processes(group.iter()));
            format!("{sender} sends to {found}, where this algorithm sends to {expected}.")
        })
    });
    stray.or_else(|| {
        let (least, most) =
            case.messages.clone().filter(|range| !range.contains(&(traffic.len() as u64)))?.into_inner();
        let expected = if least == most { least.to_string() } else { format!("{least} to {most}") };
        Some(format!(
            "The run costs {}, where this algorithm sends {expected}.",
            words::count(traffic.len(), "message")
        ))
    })
}

/// Returns the states searched, and why that is not all of them.
fn explore(mut lesson: Lesson, search: Search, runner: &Runner) -> Result<(usize, Option<Cutoff>), Box<Failure>> {
    let limit = Limit { states: (search.most_states as usize).min(check::MOST_STATES), bytes: MOST_SEARCH_BYTES };
    let random = |runs: u32| Method::Random { runs: runs.into(), seed: lesson.setup.seed };
    lesson.scope.judged.retain(|property| !lesson.scope.breaks.contains(property));
    let attempt = |lesson: &Lesson, method, most_replies: u32| {
        let before = runner.usage();
        let finding = check::search(&lesson.bare_start(), &lesson.scope, method, &mut |progress| {
            let usage = runner.usage();
            let is_spent = usage.calls - before.calls > most_replies.into()
                || usage.reply_bytes - before.reply_bytes > MOST_SEARCH_BYTES as u64
                || progress.states > limit.states;
            if is_spent { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        finding.map(|finding| (finding.verdict, finding.progress.states))
    };
    let method = search.random_runs.map_or(Method::Exhaustive { threads: Some(1), limit }, random);
    let mut finding = attempt(&lesson, method, search.most_replies);
    // A state that never repeats keeps a search shallow. Random schedules go deeper.
    if search.random_runs.is_none() && matches!(finding, Ok((Verdict::Incomplete(_), _))) {
        let mut brief = lesson.clone();
        brief.apply(Overrides { max_events: Some(EVENTS_AFTER_SEARCH), ..Overrides::default() });
        let sample = attempt(&brief, random(RUNS_AFTER_SEARCH), search.most_replies / 2);
        if !matches!(sample, Ok((Verdict::Incomplete(_), _))) {
            finding = sample;
        }
    }
    let (sentence, schedule) = match finding {
        Ok((Verdict::Holds, states)) => return Ok((states, None)),
        Ok((Verdict::Incomplete(cutoff), states)) => return Ok((states, Some(cutoff))),
        Ok((Verdict::Violated(found), _)) => (discovery(&found), Schedule::Found(found)),
        Err(mistake) => (misbehaviour(&mistake), Schedule::Scripted),
    };
    Err(Failure { sentence, lesson, schedule }.into())
}

fn discovery(found: &Counterexample) -> String {
    match &found.culprit {
        Culprit::Program(failure) => misbehaviour(failure),
        Culprit::Properties(broken) => {
            let actions = words::count(found.story.len(), "action");
            let mut breaches = broken.iter().map(|(property, account)| breach(*property, account));
            format!("In a schedule of {actions}, {}.", breaches.join("; "))
        }
    }
}

impl Failure {
    pub fn is_misbehaviour(&self) -> bool {
        self.sentence.starts_with(MISBEHAVES)
    }

    /// A lesson that shows it. Writing one asks the program more, so it must wait until all marks are given.
    pub fn replay(&self, title: &str) -> Option<String> {
        let special = match &self.schedule {
            Schedule::Scripted => glimpse(&self.lesson),
            Schedule::Found(found) => counterexample(&self.lesson, found),
        };
        let mut document = special.or_else(|| save::lesson_text(&self.lesson).parse().ok())?;
        // The test does not mean it to break, so a mended program passes the replay.
        document.insert("breaks".into(), self.lesson.breaks.iter().map(ToString::to_string).collect_vec().into());
        document.insert("title".into(), title.into());
        document.insert("summary".into(), self.sentence.as_str().into());
        Some(document.to_string())
    }
}
