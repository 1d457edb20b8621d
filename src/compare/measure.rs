//! The runs that measure one algorithm at one size: no fault, and every message takes one tick.

use std::sync::Arc;

use itertools::Itertools;

use super::{Measure, Point, Subject};
use crate::engine::{Action, Command, Counters, Engine, Halt, Hold, Interval, MAX_NUMBER, Setup, Trace};
use crate::lesson::Diagnostic;
use crate::model::words::Mistake;
use crate::model::{Invocation, Load, Pid, PidSet, Ticks};

/// Ticks inside the critical section.
pub const HOLD: Ticks = 2;
/// Under heavy load, entries for each client that let the queues fill, and entries that are then measured.
const WARM_UP: usize = 4;
const MEASURED: usize = 10;
/// Several times what any built-in algorithm needs at the largest size.
const MOST_EVENTS: u64 = 10_000_000;
const MOST_PROGRAM_EVENTS: u64 = 300_000;

/// Messages for each unit of work, and the other measures.
type Costs = (f64, Vec<(Measure, f64)>);

/// Whether light and heavy load are different runs.
pub fn depends_on_load(subject: &Subject) -> bool {
    let (quotas, setup) = (&subject.lesson.scope.workload.quotas, &subject.lesson.setup);
    if let Some(actions) = setup.spec.problem.measured_actions {
        return actions(&setup.roster, Load::Light) != actions(&setup.roster, Load::Heavy);
    }
    setup.spec.problem.closing().is_some() || quotas.iter().any(|quota| quota.group.len() > 1)
}

pub fn point(subject: &Subject, processes: usize, load: Load) -> Result<Point, Diagnostic> {
    let setup = setup(subject, processes, load)?;
    let prediction =
        setup.profile.formula.as_ref().map(|formula| formula.at(processes, setup.topology.edge_count(), load));
    let costs = match (setup.spec.problem.closing(), load) {
        _ if let Some(actions) = setup.spec.problem.measured_actions => {
            scripted_run(&actions(&setup.roster, load), setup)
        }
        (Some(_), Load::Light) => entries_in_turn(setup),
        (Some(_), Load::Heavy) => entries_under_contention(setup),
        _ => single_run(setup, load),
    };
    let (messages, measures) = costs.map_err(|halt| {
        let cause =
            format!("cannot measure {} with {processes} processes: {}", subject.name, halt.into_mistake().cause);
        Mistake::new(cause, "choose other sizes with --processes")
    })?;
    Ok(Point { processes, messages, prediction, measures })
}

fn setup(subject: &Subject, processes: usize, load: Load) -> Result<Setup, Diagnostic> {
    let (mut ids, problem) = ((1..=processes as u32).collect_vec(), subject.lesson.setup.spec.problem);
    if load == Load::Heavy && problem.costing.as_ref().is_some_and(|costing| costing.reverses_ring) {
        ids.reverse();
    }
    let mut setup = subject.setup(&ids)?;
    setup.workload.hold = Hold::For(Interval::fixed(HOLD));
    setup.max_events = if subject.has_program() { MOST_PROGRAM_EVENTS } else { MOST_EVENTS };
    Ok(setup)
}

fn start(setup: Setup) -> Engine {
    Engine::new(Arc::new(setup), Trace { most_outcomes: usize::MAX, ..Trace::default() })
}

/// One request at a time. The first entry is not counted: it only fixes who entered last.
fn entries_in_turn(mut setup: Setup) -> Result<Costs, Halt> {
    let turns = turns(&setup.workload.quotas[0].group.iter().collect_vec());
    setup.workload = setup.workload.idle();
    let mut engine = start(setup);
    enter_alone(&mut engine, turns[0])?;
    let opening = engine.counters().clone();
    let (mut before_entry, mut waiting) = (0, 0);
    for &process in &turns[1..] {
        let (messages, ticks) = enter_alone(&mut engine, process)?;
        before_entry += messages;
        waiting += ticks;
    }
    let sent = engine.counters().sent() - opening.sent();
    let mean = |total: u64| total as f64 / (turns.len() - 1) as f64;
    let measures = vec![
        (Measure::BeforeEntry, mean(before_entry)),
        (Measure::OnExit, mean(sent - before_entry)),
        (Measure::Waiting, mean(waiting)),
        busiest_share(&engine, Some(&opening)),
    ];
    Ok((mean(sent), measures))
}

/// An order in which each client comes just after each other exactly once: 1 2 1 3 2 3 1.
fn turns(clients: &[Pid]) -> Vec<Pid> {
    match clients {
        [only] => vec![*only; 2],
        _ => clients.iter().copied().array_combinations::<2>().flatten().chain(clients.first().copied()).collect(),
    }
}

/// Returns the messages sent and the ticks spent between the request and the entry.
fn enter_alone(engine: &mut Engine, process: Pid) -> Result<(u64, Ticks), Halt> {
    let (sent, asked, entries) = (engine.counters().sent(), engine.now(), engine.counters().grants);
    let request = Invocation::bare(engine.setup().workload.quotas[0].task.operation);
    engine.perform(&Action::Invoke(process, request).into())?;
    run_to_entry(engine, entries + 1)?;
    let cost = (engine.counters().sent() - sent, engine.now() - asked);
    engine.perform(&Action::Settle(None).into())?;
    Ok(cost)
}

/// Every client asks again as it leaves. Only the steady middle of the run is counted.
fn entries_under_contention(mut setup: Setup) -> Result<Costs, Halt> {
    let clients = setup.workload.quotas[0].group.len();
    let (skipped, counted) = (WARM_UP * clients, MEASURED * clients);
    let mut asked = vec![0; setup.roster.len()];
    setup.workload.quotas[0].times = MAX_NUMBER;
    let mut engine = start(setup);
    run_to_entry(&mut engine, skipped as u64)?;
    let (opening, opened) = (engine.counters().clone(), engine.now());
    run_to_entry(&mut engine, (skipped + counted) as u64)?;
    let waits = engine.trace.outcomes.iter().map(|entry| {
        let asked = std::mem::replace(&mut asked[entry.process.slot()], entry.time + HOLD);
        entry.time - asked
    });
    let mean = |total: u64| total as f64 / counted as f64;
    let measures = vec![
        (Measure::Waiting, mean(waits.skip(skipped).sum())),
        (Measure::HandOver, mean(engine.now() - opened) - HOLD as f64),
        busiest_share(&engine, Some(&opening)),
    ];
    Ok((mean(engine.counters().sent() - opening.sent()), measures))
}

fn run_to_entry(engine: &mut Engine, entry: u64) -> Result<(), Halt> {
    let step = Action::Step(1).into();
    while engine.counters().grants < entry {
        if engine.next_time().is_none() {
            return Err(Mistake::new("a request is never served", "").into());
        }
        engine.perform(&step)?;
    }
    Ok(())
}

/// Each task is done once: by one process under light load, and by all of its group under heavy.
fn single_run(mut setup: Setup, load: Load) -> Result<Costs, Halt> {
    for quota in setup.workload.quotas.iter_mut().filter(|_| load == Load::Light) {
        quota.group = PidSet::from_iter(setup.problem.soloist(&quota.group));
    }
    let counted = setup.workload.quotas.iter().filter(|quota| !quota.task.is_once());
    let units = counted.map(|quota| quota.group.len()).sum::<usize>().max(1);
    costs_at_rest(start(setup), units)
}

/// The problem's own actions take the place of the workload.
fn scripted_run(actions: &[String], mut setup: Setup) -> Result<Costs, Halt> {
    setup.workload = setup.workload.idle();
    let mut engine = start(setup);
    for action in actions {
        engine.perform(&Command::parse(action, engine.setup())?)?;
    }
    costs_at_rest(engine, 1)
}

fn costs_at_rest(mut engine: Engine, units: usize) -> Result<Costs, Halt> {
    engine.perform(&Action::Settle(None).into())?;
    let last_output = engine.trace.outcomes.last().filter(|_| !engine.judge().is_owed());
    let length = match engine.rounds_spoken() {
        Some(rounds) => Some((Measure::Rounds, rounds.into())),
        None => last_output.map(|output| (Measure::Ticks, output.time as f64)),
    };
    let measures = length.into_iter().chain([busiest_share(&engine, None)]).collect();
    Ok((engine.counters().sent() as f64 / units as f64, measures))
}

/// The largest part of all sends and receipts that falls to one process.
fn busiest_share(engine: &Engine, since: Option<&Counters>) -> (Measure, f64) {
    let work = |tally: &Counters, process| tally.sent_by(process) + tally.received_by(process);
    let done = |process| work(engine.counters(), process) - since.map_or(0, |tally| work(tally, process));
    let shares = engine.setup().roster.iter().map(done);
    (Measure::BusiestShare, shares.clone().max().unwrap_or(0) as f64 / shares.sum::<u64>().max(1) as f64)
}
