//! Puts a program through one test of a lab.

use std::ops::ControlFlow;

use itertools::Itertools;
use toml::Table;

use super::scenario;
use crate::check::{self, Counterexample, Culprit, Cutoff, Limit, Method, Verdict};
use crate::engine::Hold;
use crate::grade::lab::{Case, Search, Test};
use crate::lesson::parse::workload;
use crate::lesson::write::save;
use crate::lesson::{Cause, Lesson, Marking, Overrides, Run, Schedule};
use crate::model::words;
use crate::program::Runner;

/// For the tables of one search, and again for the replies that fill them.
const MOST_SEARCH_BYTES: usize = 96 << 20;
/// The random schedules that follow a spent search. They are short, or a circling token would swell such a state.
const RUNS_AFTER_SEARCH: u32 = 200;
const EVENTS_AFTER_SEARCH: u64 = 200;

pub struct Failure {
    pub cause: Cause,
    /// The test's hint, if it fits the cause.
    pub hint: Option<String>,
    lesson: Lesson,
    evidence: Evidence,
}

/// The run that shows a failure.
enum Evidence {
    /// The lesson's own steps.
    Scripted,
    Found(Box<Counterexample>),
    /// The search itself broke down.
    Nothing,
}

/// A search that passes says what it covered.
pub fn judge(test: &Test, runner: &Runner) -> Result<Option<String>, Box<Failure>> {
    let lesson_of = |case: &Case, run: u32| {
        let mut lesson = case.lesson.clone();
        let seed = Some(lesson.setup.seed.saturating_add(run.into()).min(i64::MAX as u64));
        lesson.apply(Overrides { seed, program: Some(runner.clone()), ..Overrides::default() });
        lesson
    };
    // A search costs nothing when it runs out, so even its lesson must first pass as a plain run.
    for (case, run) in test.cases.iter().cartesian_product(0..test.seeds) {
        let mut lesson = lesson_of(case, run);
        // In a search, `sometimes` asks for some schedule, which need not be this one.
        lesson.judged.retain(|&property| test.search.is_none() || !case.lesson.setup.assertions.is_sometimes(property));
        play(case, lesson)?;
    }
    let Some(search) = test.search else { return Ok(None) };
    let findings: Vec<_> =
        test.cases.iter().map(|case| explore(case, lesson_of(case, 0), search, runner)).try_collect()?;
    let states = words::grouped(findings.iter().map(|(states, _)| states).sum());
    Ok(Some(match findings.iter().filter_map(|&(_, cutoff)| cutoff).min_by_key(|&cutoff| cutoff == Cutoff::Sampled) {
        None => format!("No schedule breaks it ({states} states)."),
        Some(Cutoff::Sampled) => format!("No random schedule broke it ({states} states)."),
        Some(_) => format!("The search used up its budget at {states} states and found nothing. That costs no marks."),
    }))
}

fn play(case: &Case, lesson: Lesson) -> Result<(), Box<Failure>> {
    let cause = lesson.marking.as_ref().and_then(|marking| Run::of_test(&lesson, marking, 0, None).cause);
    cause.map_or(Ok(()), |cause| Err(Failure::new(cause, case, lesson, Evidence::Scripted)))
}

/// Returns the states searched, and why that is not all of them.
fn explore(
    case: &Case,
    mut lesson: Lesson,
    search: Search,
    runner: &Runner,
) -> Result<(usize, Option<Cutoff>), Box<Failure>> {
    let limit = Limit { states: (search.most_states as usize).min(check::MOST_STATES), bytes: MOST_SEARCH_BYTES };
    let random = |runs: u32| Method::Random { runs: runs.into(), seed: lesson.setup.seed };
    lesson.scope.judged.retain(|property| !lesson.scope.breaks.contains(property));
    let attempt = |lesson: &Lesson, method, most_replies: u32| {
        let before = runner.usage();
        let finding = check::search_lesson(lesson, method, &mut |progress| {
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
    let (cause, evidence) = match finding {
        Ok((Verdict::Holds, states)) => return Ok((states, None)),
        Ok((Verdict::Incomplete(cutoff), states)) => return Ok((states, Some(cutoff))),
        Ok((Verdict::Violated(found), _)) => (cause_of(&found), Evidence::Found(found)),
        Err(mistake) => (Cause::Program(mistake), Evidence::Nothing),
    };
    Err(Failure::new(cause, case, lesson, evidence))
}

fn cause_of(found: &Counterexample) -> Cause {
    match &found.culprit {
        Culprit::Program(failure) => Cause::Program(failure.clone()),
        Culprit::Properties(broken) => Cause::Violation(broken[0].0, broken[0].1.clone()),
    }
}

impl Failure {
    fn new(cause: Cause, case: &Case, lesson: Lesson, evidence: Evidence) -> Box<Failure> {
        let hint = case.hint.as_ref().filter(|hint| hint.fits(&cause)).map(|hint| hint.text.clone());
        Box::new(Failure { cause, hint, lesson, evidence })
    }

    /// A program that fails is told its line and its event, which say more than a scenario.
    pub fn message(&self) -> String {
        let scenario = self.scenario().filter(|_| self.cause.program_fault().is_none());
        [self.cause.to_string()].into_iter().chain(scenario).chain(self.hint.clone()).join(" ")
    }

    fn scenario(&self) -> Option<String> {
        match &self.evidence {
            Evidence::Scripted => Some(scenario::scripted(&self.lesson, self.cause.step())),
            Evidence::Found(found) => Some(scenario::searched(&self.lesson, found)),
            Evidence::Nothing => None,
        }
    }

    /// A lesson that is judged as the test was. It says nothing of the outcome, which is another for a mended program.
    pub fn replay(&self, title: &str) -> Option<String> {
        let (mut marking, mut breaks) = (self.lesson.marking.clone()?, &self.lesson.breaks);
        let mut document = match &self.evidence {
            Evidence::Scripted => save::lesson_text(&self.lesson).parse().ok()?,
            Evidence::Found(found) => {
                (marking, breaks) = (Marking::new(marking.most_events, Schedule::Searched), &self.lesson.scope.breaks);
                counterexample(&self.lesson, found)?
            }
            Evidence::Nothing => return None,
        };
        document.insert("breaks".into(), breaks.iter().map(ToString::to_string).collect_vec().into());
        document.insert("title".into(), title.into());
        document.insert("summary".into(), self.scenario()?.into());
        document.insert(Marking::KEY.into(), marking.to_table().into());
        Some(document.to_string())
    }
}

fn counterexample(lesson: &Lesson, found: &Counterexample) -> Option<Table> {
    let mut document: Table = found.lesson_text(lesson).ok()?.parse().ok()?;
    // The last step only tells the outcome.
    document.get_mut("step")?.as_array_mut()?.pop();
    // The schedule makes its own requests, and more would only bury its end.
    workload::state(&mut document, &lesson.setup.workload.clone().idle());
    // In a search, whoever is inside leaves in the end.
    if lesson.setup.workload.hold == Hold::Manual {
        document.get_mut("workload")?.as_table_mut()?.remove("hold");
    }
    Some(document)
}
