//! Seeded random schedules, for sizes that are too big to exhaust.

use super::counterexample::{Counterexample, Replay};
use super::state::choice::{Choice, Soundness};
use super::state::store::Learning;
use super::state::tables::Tables;
use super::state::world::{Channels, SearchWorld};
use super::{Cutoff, Finding, Progress, Verdict, Watcher};
use crate::engine::untimed::SeededRng;
use crate::lesson::Scope;
use crate::model::words::Mistake;

/// The tables start afresh once they are this large.
const MOST_BYTES: usize = 512 << 20;

/// Each run gives its links and processes paces of their own, drawn from this many. Races come from
/// one link being slow throughout, which a fair draw at each step hardly ever brings about.
const PACES: usize = 251;

struct Walk {
    choices: Vec<(Choice, u32)>,
    end: Soundness,
}

/// Of the violations that it meets, it keeps the shortest, and a safety one before any other.
pub fn sample(replay: &Replay, scope: &Scope, runs: u64, seed: u64, watcher: Watcher) -> Result<Finding, Mistake> {
    let (mut tables, mut start) = Tables::begin(&replay.engine, scope);
    let (mut rng, mut progress, mut cutoff) = (SeededRng::new(seed), Progress::default(), Cutoff::Sampled);
    let mut best: Option<((Soundness, usize), Counterexample)> = None;
    for _ in 0..runs {
        let longest = match best {
            Some(((Soundness::Broken, length), _)) => length,
            _ => longest_walk(&tables),
        };
        let world = SearchWorld::learning(&mut tables, &start, Channels::InOrderSent);
        let Some(Walk { choices, end }) = walk(world, &mut rng, longest, &mut progress, watcher) else {
            cutoff = Cutoff::Interrupted;
            break;
        };
        progress.depth += 1;
        let rank = (end, choices.len());
        if end != Soundness::Sound && best.as_ref().is_none_or(|(best, _)| rank < *best) {
            best = Some((rank, replay.clone().through_choices(&mut tables, &start, &choices)?));
        }
        if tables.bytes() > MOST_BYTES {
            (tables, start) = Tables::begin(&replay.engine, scope);
        }
    }
    let verdict = best.map_or(Verdict::Incomplete(cutoff), |(_, found)| Verdict::Violated(found.into()));
    Ok(Finding::new(verdict, progress))
}

/// Room for every process to hear from every other many times for each of its requests.
fn longest_walk(tables: &Tables) -> usize {
    let requests = tables.inputs.iter().map(|input| input.times).max().unwrap_or(1).clamp(1, 1000) as usize;
    (1000 + 20 * tables.processes.pow(2) * requests).min(tables.setup.max_events as usize / 2)
}

/// `None` if it was interrupted.
fn walk(
    mut world: SearchWorld<Learning>,
    rng: &mut SeededRng,
    longest: usize,
    progress: &mut Progress,
    watcher: Watcher,
) -> Option<Walk> {
    // Some runs have their faults early, and others late.
    let fault_odds = 2 << rng.below(8);
    let paces: Vec<u64> = (0..PACES).map(|_| 1 << (2 * rng.below(5))).collect();
    let (mut taken, mut choices, mut undone) = (Vec::new(), Vec::new(), 0);
    loop {
        let end = world.list_choices(&mut choices);
        progress.states += 1;
        watcher(*progress).continue_value()?;
        let (plain, faults) = choices.split_at(choices.partition_point(|choice| !matches!(choice, Choice::Fault(_))));
        let injects = !faults.is_empty() && rng.below(if plain.is_empty() { 2 } else { fault_odds }) == 0;
        let pool = if injects { faults } else { plain };
        if end != Soundness::Sound || pool.is_empty() || taken.len() >= longest || undone >= longest {
            return Some(Walk { choices: taken, end });
        }
        let choice = pick(pool, &paces, rng);
        // Any number names a branch. A draw only where there are some leaves other lessons' schedules as they are.
        let branch = if world.store.tables.branches.is_empty() { 0 } else { rng.below(u32::MAX.into()) as u32 };
        let before = world.store.tables.bound.map(|_| world.store.state.clone());
        world.take(choice, branch);
        world.store.written.clear();
        world.store.picks.clear();
        match before.filter(|_| world.environment().is_past_bound) {
            Some(before) => (world.store.state, undone) = (before, undone + 1),
            None => taken.push((choice, branch)),
        }
    }
}

fn pick(choices: &[Choice], paces: &[u64], rng: &mut SeededRng) -> Choice {
    let pace = |choice: &Choice| match *choice {
        Choice::Deliver(position) => paces[position.link.field as usize % PACES],
        Choice::Input(process, ..) => paces[2 * process.slot() % PACES],
        Choice::Release(process) => paces[(2 * process.slot() + 1) % PACES],
        Choice::Timeout(_) | Choice::Round | Choice::Fault(_) => 16,
    };
    let mut left = rng.below(choices.iter().map(pace).sum());
    let drawn = choices.iter().find(|choice| left.checked_sub(pace(choice)).map(|rest| left = rest).is_none());
    *drawn.expect("the draw is below the sum of the paces")
}
