//! Searches every schedule for the shortest one that breaks a property.
//!
//! Local states are few and global states are many. So each part of a state gets a small number,
//! each change of a part is worked out once and remembered, and the search itself only looks
//! numbers up. A handler is hardly ever called, whatever language it is written in.

mod counterexample;
mod explore;
mod finding;
mod liveness;
mod random;
mod state;
pub mod verdict;

use std::ops::ControlFlow;

pub use counterexample::{Counterexample, Culprit, Severity, Witness};

use crate::engine::{Command, Engine};
use crate::lesson::{Fault, Lesson, Origin, Reduction, Scope};
use crate::model::PidSet;
use crate::model::words::Mistake;
use counterexample::Replay;
use explore::breadth_first::{Explorer, FirstBad};
use explore::space::Space;
use explore::visited::Visited;
use liveness::components::Debt;
use state::tables::Tables;

/// With [`DEFAULT_MOST_BYTES`], it keeps a search within 2 GiB.
pub const DEFAULT_MOST_STATES: usize = 30_000_000;
const DEFAULT_MOST_BYTES: usize = 1536 << 20;
/// Past this, the successors of a single state can fill the memory.
const MOST_PROCESSES: usize = 64;
/// A partition is any way to split them in two.
const MOST_SPLIT: usize = 12;
pub const MOST_STATES: usize = Visited::MOST;

#[derive(Clone, Copy, Debug)]
pub enum Method {
    /// With no number of threads, one for each core.
    Exhaustive {
        threads: Option<usize>,
        limit: Limit,
    },
    Random {
        runs: u64,
        seed: u64,
    },
}

/// It counts states, or estimates bytes from counts, so no verdict depends on the machine.
#[derive(Clone, Copy, Debug)]
pub struct Limit {
    pub states: usize,
    pub bytes: usize,
}

impl Limit {
    pub const DEFAULT: Limit = Limit { states: DEFAULT_MOST_STATES, bytes: DEFAULT_MOST_BYTES };

    /// However much memory they take.
    pub const fn states(states: usize) -> Limit {
        Limit { states, bytes: usize::MAX }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Progress {
    pub states: usize,
    /// No schedule of fewer actions than this breaks a safety property. For a random search, the runs made.
    pub depth: usize,
}

/// Hears how far a search has got, and may stop it.
pub type Watcher<'a> = &'a mut (dyn FnMut(Progress) -> ControlFlow<()> + Send);

/// Why a search did not cover everything.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cutoff {
    States,
    Memory,
    Interrupted,
    /// It tried random schedules only.
    Sampled,
}

#[derive(Clone, Debug, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Verdict {
    Holds,
    Violated(Box<Counterexample>),
    Incomplete(Cutoff),
}

#[derive(Clone, Debug)]
pub struct Finding {
    pub verdict: Verdict,
    pub progress: Progress,
    /// One for each `sometimes` property that some schedule makes true.
    pub witnesses: Vec<Witness>,
    /// If it left out schedules, the groups of processes that it took to be interchangeable.
    pub reduced: Option<Vec<PidSet>>,
}

impl Finding {
    fn new(verdict: Verdict, progress: Progress) -> Finding {
        Finding { verdict, progress, witnesses: Vec::new(), reduced: None }
    }
}

/// Explores all that a lesson's `[check]` asks for: each way to start, and on from its steps if it says so.
pub fn search_lesson(lesson: &Lesson, method: Method, watcher: Watcher) -> Result<Finding, Mistake> {
    let steps = lesson.steps.iter().filter(|_| lesson.scope.origin == Origin::Steps).flat_map(|step| &step.commands);
    let (staged, variations) = (Vec::from_iter(steps.map(|(command, _)| command.clone())), lesson.variations()?);
    let mut whole = Finding::new(Verdict::Holds, Progress::default());
    for variation in &variations {
        let before = whole.progress;
        let method = match method {
            Method::Random { runs, seed } => Method::Random { runs: runs.div_ceil(variations.len() as u64), seed },
            Method::Exhaustive { threads, limit } => {
                let states = limit.states.saturating_sub(before.states).max(1);
                Method::Exhaustive { threads, limit: Limit { states, ..limit } }
            }
        };
        let watcher = &mut |own: Progress| watcher(Progress { states: before.states + own.states, ..own });
        let part = search_from(&lesson.varied(variation)?.search_start(), &staged, &lesson.scope, method, watcher)?;
        if whole.absorb(part, variation, method).is_break() {
            break;
        }
    }
    Ok(whole.with_unreached(&lesson.setup, &lesson.scope))
}

/// Explores all that can happen from where the engine is. It is an error if the engine, which replays
/// every counterexample, does not come to the same end.
pub fn search(engine: &Engine, scope: &Scope, method: Method, watcher: Watcher) -> Result<Finding, Mistake> {
    search_from(engine, &[], scope, method, watcher).map(|finding| finding.with_unreached(engine.setup(), scope))
}

fn search_from(
    engine: &Engine,
    staged: &[Command],
    scope: &Scope,
    method: Method,
    watcher: Watcher,
) -> Result<Finding, Mistake> {
    if engine.setup().spec.problem.has_physical_clocks {
        return Err(Mistake::new(
            format!(
                "cannot search {}: it depends on physical time, which a search does not keep",
                engine.setup().spec.id
            ),
            "run it with drawn delays, such as `delay = [1, 9]`, under several seeds",
        ));
    }
    let replay = Replay::prepare(engine, staged, scope)?;
    if let Some(already) = replay.clone().conclude()? {
        let (verdict, progress) = (Verdict::Violated(already.into()), Progress { states: 1, depth: 0 });
        return Ok(Finding::new(verdict, progress));
    }
    if scope.budget.allows(Fault::Partitions) && engine.setup().roster.len() > MOST_SPLIT {
        return Err(Mistake::new(
            format!("a search with partitions takes at most {MOST_SPLIT} processes"),
            "use fewer",
        ));
    }
    match method {
        Method::Random { runs, seed } => random::sample(&replay, scope, runs, seed, watcher),
        Method::Exhaustive { .. } if engine.setup().roster.len() > MOST_PROCESSES => Err(Mistake::new(
            format!("a search of every schedule takes at most {MOST_PROCESSES} processes"),
            "use fewer, or try `jeton check --random RUNS`",
        )),
        Method::Exhaustive { threads, limit } => {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads.unwrap_or(0)).build();
            let pool =
                pool.map_err(|error| Mistake::new(format!("cannot start the threads: {error}"), "ask for fewer"))?;
            pool.install(|| shortest(replay, scope, limit, watcher))
        }
    }
}

/// A reduced search delivers messages that a counterexample can do without, so a plain one then looks for a shorter.
fn shortest(replay: Replay, scope: &Scope, limit: Limit, watcher: Watcher) -> Result<Finding, Mistake> {
    let mut finding = exhaust(replay.clone(), scope, limit, watcher)?;
    if scope.reduction == Reduction::Off || !matches!(finding.verdict, Verdict::Violated(_)) {
        return Ok(finding);
    }
    let plain = exhaust(replay, &Scope { reduction: Reduction::Off, ..scope.clone() }, limit, watcher)?;
    match (&plain.verdict, &mut finding.verdict) {
        (Verdict::Violated(shortest), _) if shortest.cutoff.is_none() => return Ok(plain),
        (_, Verdict::Violated(found)) => found.may_be_shorter = true,
        _ => {}
    }
    Ok(finding)
}

/// Searches until every assumption of its reductions holds.
fn explore(mut tables: Tables, start: &[u32], limit: Limit, watcher: Watcher) -> (Space, FirstBad, Result<(), Cutoff>) {
    loop {
        let mut space = Space::new(tables, start, limit.states);
        let mut explorer = Explorer::new(&mut space, limit.bytes, watcher);
        let (ending, first_bad) = (explorer.explore(), explorer.first_bad);
        if space.tables.has_refuted_symmetry() {
            space.tables.withdraw_refuted_symmetries();
        } else if ending.is_err() || first_bad.broken.is_some() || !space.tables.withdraw_wrong_assumptions() {
            return (space, first_bad, ending);
        }
        tables = space.tables;
    }
}

fn exhaust(replay: Replay, scope: &Scope, limit: Limit, watcher: Watcher) -> Result<Finding, Mistake> {
    let (tables, start) = Tables::begin_reduced(&replay.engine, scope);
    let (mut space, first_bad, ending) = explore(tables, &start, limit, watcher);
    let goal = first_bad.broken.or(first_bad.stuck);
    let cutoff = ending.err().filter(|_| first_bad.broken.is_none());
    let progress = Progress { states: space.visited.len(), depth: space.levels.len().saturating_sub(1) };
    let lasso = match (goal, ending) {
        (Some(goal), _) => Ok(Some(vec![goal])),
        (None, Ok(())) if !space.visited.has_gone_back => Ok(None),
        (None, Ok(())) if space.tables.symmetries.is_empty() && space.tables.independence.is_none() => {
            space.starving_cycle(watcher)
        }
        // Whether a cycle is fair depends on who moves in it and when, which those two hide.
        (None, Ok(())) => match space.cyclic_components(Debt::Problem, watcher) {
            Ok(components) if !components.is_empty() => {
                drop(space);
                return exhaust(replay, &Scope { reduction: Reduction::Obsolete, ..scope.clone() }, limit, watcher);
            }
            found => found.map(|_| None),
        },
        (None, Err(cutoff)) => Err(cutoff),
    };
    let follow = |space: &mut Space, cycle: &[usize]| {
        let [stem, cycle] = [&space.path_to(cycle[0])[..], &cycle[1..]]
            .map(|indices| indices.iter().map(|&index| space.state(index)).collect::<Vec<_>>());
        let (stem, mut replay) = (space.tables.unswapped(stem), replay.clone());
        replay.follow(&mut space.tables, start.clone(), &stem[1..], &cycle).map(|end| (replay, end))
    };
    let verdict = match lasso {
        Ok(None) => Verdict::Holds,
        Err(cutoff) => Verdict::Incomplete(cutoff),
        Ok(Some(cycle)) => {
            let (replay, end) = follow(&mut space, &cycle)?;
            Verdict::Violated(Counterexample { cutoff, ..replay.verify(&mut space.tables, &end)? }.into())
        }
    };
    let mut witnesses = Vec::new();
    for (bit, assertion) in replay.engine.setup().assertions.iter() {
        let is_reached = |&index: &usize| space.truths(index).reached & bit != 0;
        let states = 0..if space.tables.truths.ever_reached() & bit == 0 {
            0
        } else {
            space.levels.last().map_or(0, |last| last.end)
        };
        if replay.engine.setup().assertions.is_sometimes(assertion.property) && replay.engine.truths.was_ever(bit) {
            witnesses.push(replay.clone().witness(assertion.property));
        } else if let Some(index) = states.into_iter().find(is_reached) {
            witnesses.push(follow(&mut space, &[index])?.0.witness(assertion.property));
        }
    }
    let reduced = (scope.reduction != Reduction::Off && space.tables.hurries()).then(|| space.tables.interchangeable());
    Ok(Finding { verdict, progress, witnesses, reduced })
}
