//! Why a run is stuck: who waits for whom, and what became of that one.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;

use super::log::Moment;
use crate::engine::{Engine, Hold, Strategy};
use crate::model::{Mask, Pid, Status, TOKEN, Urgency, View, Wait, words};

const MOST_LINES: usize = 12;

/// What stands between a process and a message that it awaits.
#[derive(PartialEq)]
enum Obstacle {
    /// The end of a sentence that names a fault, or a process that will not leave.
    Cause(String),
    /// The sender is itself waiting, or has nothing to say.
    Silence,
}

impl Engine {
    /// One sentence for each wait, those with a cause first. It names only what did happen.
    pub fn why_stuck(&self) -> Vec<String> {
        if self.has_looped() {
            return vec!["the actions since `loop` can repeat for ever".to_string()];
        }
        let roster = &self.setup.roster;
        let views: Vec<View> = roster.iter().map(|process| self.view(process)).collect();
        let live = roster.by_id().iter().filter(|&process| self.health.is_up(process));
        let waits = live.flat_map(|process| views[process.slot()].awaits.iter().map(move |&wait| (process, wait)));
        let coming: BTreeSet<_> = self.in_flight().map(|sent| (sent.key.to, self.kind(sent), sent.key.from)).collect();
        let is_coming = |&(process, wait): &(Pid, Wait)| {
            let mut senders = roster.iter().filter(|&from| wait.from.is_none_or(|awaited| awaited == from));
            senders.any(|from| coming.contains(&(process, wait.kind, from)))
        };
        let (caused, silent): (Vec<_>, Vec<_>) = waits
            .filter(|wait| !is_coming(wait))
            .map(|(process, wait)| (process, wait, obstacle(self, process, wait, &views)))
            .partition(|(.., obstacle)| *obstacle != Obstacle::Silence);
        let mut lines = sentences(&caused);
        if caused.is_empty() && self.next_time().is_none() {
            lines.extend(deadlock(&silent));
        }
        lines.extend(sentences(&silent));
        if lines.is_empty() {
            lines.extend(latest_loss(self, |_, _, _| true));
        }
        lines.splice(0..0, unstarted(self));
        if lines.len() > MOST_LINES {
            let more = lines.drain(MOST_LINES - 1..).count();
            lines.push(format!("and {more} more waits like these"));
        }
        lines
    }
}

fn unstarted(engine: &Engine) -> Option<String> {
    let task = engine.setup.spec.problem.tasks.iter().find(|task| task.urgency() >= Urgency::Owed)?;
    let starters = engine.setup.problem.performers(task, &engine.setup.roster)?;
    let first = starters.iter().find(|&starter| engine.health.is_up(starter))?;
    let is_untouched = starters.iter().all(|one| engine.clients.invocations(one) == 0) && engine.counters.sent() == 0;
    is_untouched.then(|| format!("nobody has started it: `{} {first}` does", task.operation))
}

fn obstacle(engine: &Engine, process: Pid, wait: Wait, views: &[View]) -> Obstacle {
    let cause = match wait.from {
        Some(sender) => trouble_with(engine, sender, process, wait.kind),
        None => whereabouts(engine, process, wait.kind, views),
    };
    cause.map_or(Obstacle::Silence, Obstacle::Cause)
}

fn trouble_with(engine: &Engine, sender: Pid, waiter: Pid, kind: &str) -> Option<String> {
    let crash = engine.fault_log.crashes.get(&sender);
    if !engine.health.is_up(sender) {
        let when =
            crash.map_or("was down from the start".into(), |crash| format!("crashed at t={}", crash.moment.time));
        return Some(format!(", which {when}"));
    }
    if engine.health.strategy(sender) == Some(Strategy::Silent) {
        return Some(", a traitor that sends nothing".to_string());
    }
    let answer_lost = latest_loss(engine, |from, to, lost| (from, to, lost) == (sender, waiter, kind));
    let is_recent = |&moment: &Moment| engine.fault_log.is_after_request(moment, waiter);
    let question_lost = || {
        let (moment, story) = losses(engine, |from, to, _| (from, to) == (waiter, sender)).max()?;
        (is_recent(&moment) && engine.channel(waiter, sender).is_empty()).then_some(story)
    };
    let forgot = || {
        let Moment { time, .. } = crash.map(|crash| crash.moment).filter(is_recent)?;
        Some(format!(", which crashed at t={time} and came back with only what it stored"))
    };
    answer_lost
        .or_else(question_lost)
        .map(|loss| format!("; {loss}"))
        .or_else(|| holds_on(engine, sender))
        .or_else(forgot)
}

fn holds_on(engine: &Engine, process: Pid) -> Option<String> {
    let (Status::Holding(state), Hold::Manual) = (engine.judge.status(process), engine.setup.workload.hold) else {
        return None;
    };
    Some(format!(", which stays {state} until `{} {process}`", engine.setup.spec.problem.closing()?))
}

/// For a message that anyone might send, which is to say the token.
fn whereabouts(engine: &Engine, waiter: Pid, kind: &str, views: &[View]) -> Option<String> {
    let holds = |process: &Pid| kind == TOKEN && engine.health.is_up(*process) && views[process.slot()].has_token;
    if let Some(holder) = engine.setup.roster.iter().find(holds) {
        return Some(format!(" from {holder}{}", trouble_with(engine, holder, waiter, kind).unwrap_or_default()));
    }
    if let Some(sent) = engine.in_flight().find(|sent| kind == TOKEN && engine.kind(sent) == TOKEN) {
        return Some(format!("; it is on its way from {} to {}", sent.key.from, sent.key.to));
    }
    let died = engine.fault_log.crashes.iter().filter(|(_, crash)| kind == TOKEN && crash.had_token);
    let died = died
        .map(|(holder, crash)| (crash.moment, format!("{holder} had it when it crashed at t={}", crash.moment.time)));
    let latest = losses(engine, |_, _, lost| lost == kind).chain(died).max();
    let never_made = || {
        let absent = engine.setup.roster.iter().filter(|process| engine.setup.initial_states[process.slot()].down);
        let absent = absent.collect_vec();
        (kind == TOKEN && !absent.is_empty() && engine.sent_by_kind().all(|(sent, _)| sent != TOKEN))
            .then(|| format!("no token was ever made: {} was down from the start", words::processes(absent)))
    };
    latest.map(|(_, story)| story).or_else(never_made).map(|story| format!("; {story}"))
}

fn latest_loss(engine: &Engine, test: impl Fn(Pid, Pid, &str) -> bool) -> Option<String> {
    losses(engine, test).max().map(|(_, story)| story)
}

fn losses(engine: &Engine, test: impl Fn(Pid, Pid, &str) -> bool) -> impl Iterator<Item = (Moment, String)> {
    let kinds = engine.machines.kinds();
    let losses = engine.fault_log.losses.iter();
    let passing = losses.filter(move |&(&(from, to, kind), _)| kind != 0 && test(from, to, &kinds[kind]));
    passing.map(|(&(from, to, kind), &(moment, loss))| {
        (moment, format!("{} from {from} to {to} was lost at t={}: {loss}", kinds[kind], moment.time))
    })
}

/// Those that await the same thing for the same reason share a sentence.
fn sentences(waits: &[(Pid, Wait, Obstacle)]) -> Vec<String> {
    let mut waiters: BTreeMap<(Option<Pid>, &str, &str), Vec<Pid>> = BTreeMap::new();
    for (process, wait, obstacle) in waits {
        let cause = if let Obstacle::Cause(cause) = obstacle { cause } else { "" };
        waiters.entry((wait.from, wait.kind, cause)).or_default().push(*process);
    }
    let in_order = waiters.into_iter().sorted_by_key(|(_, waiters)| waiters[0]);
    let sentence = |((from, kind, cause), waiters): ((Option<Pid>, &str, &str), Vec<Pid>)| {
        let verb = if waiters.len() == 1 { "awaits" } else { "await" };
        let from = from.map(|from| format!(" from {from}")).unwrap_or_default();
        format!("{} {verb} {kind}{from}{cause}", words::processes(waiters))
    };
    in_order.map(sentence).collect()
}

/// A circle of processes that each wait for the next.
fn deadlock(waits: &[(Pid, Wait, Obstacle)]) -> Option<String> {
    let edges =
        waits.iter().filter_map(|&(process, wait, _)| Some((process, wait.from.filter(|&from| from != process)?)));
    let mut edges: Vec<(Pid, Pid)> = edges.collect();
    // Drop edges to dead ends until every edge leads on. Any walk then comes round.
    loop {
        let (waiters, before): (Mask, _) = (edges.iter().map(|edge| edge.0).collect(), edges.len());
        edges.retain(|&(_, awaited)| waiters.contains(awaited));
        if edges.len() == before {
            break;
        }
    }
    let mut walk = vec![edges.first()?.0];
    loop {
        let next = edges.iter().find(|edge| Some(&edge.0) == walk.last())?.1;
        if let Some(start) = walk.iter().position(|&process| process == next) {
            return Some(format!("deadlock: each waits for the next in {} → {next}", walk[start..].iter().join(" → ")));
        }
        walk.push(next);
    }
}
