//! A plain breadth-first search that clones the engine and tries actions. It shares nothing with `check`.

use std::collections::{BTreeSet, HashMap};
use std::iter::repeat;
use std::sync::Arc;

use itertools::Itertools;

use jeton::engine::{Action, Command, Engine, Order, Quota, Standing};
use jeton::lesson::{Budget, Fault, Lesson, Origin, Overrides};
use jeton::model::{Phase, Pid, TimerKind, Urgency};

#[derive(Clone)]
struct State {
    engine: Engine,
    budget: Budget,
    /// By slot, and then by quota.
    inputs_left: Vec<Vec<u64>>,
    omitters: BTreeSet<Pid>,
    is_split: bool,
}

#[derive(Clone, Debug)]
enum Why {
    /// It is bound to happen. The name is that of the duty, which is empty for a traitor's message.
    Duty(String),
    Input,
    Fault(Option<Fault>),
    /// It ends the message's flight, and so meets the same duty as its delivery.
    Omission(Option<Fault>, String),
}

/// The worst first.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Outcome {
    Unsafe { actions: usize },
    Stuck { actions: usize },
    Starves,
    Holds,
}

impl State {
    fn key(&self, lesson: &Lesson) -> String {
        let (engine, moment) = (&self.engine, self.engine.untimed());
        let timers = lesson.setup.roster.iter().flat_map(|process| {
            let running = engine.timers(process).into_iter().filter(|(timer, _)| timer.kind == TimerKind::TimeOut);
            running.map(move |(timer, due)| (process, timer.name, due - engine.now())).sorted()
        });
        let messages = engine.in_flight().sorted_by_key(|message| message.key).zip(&moment.messages);
        let predecessors =
            messages.map(|(sent, flight)| (flight.from, flight.to, engine.logged(sent).label, flight.predecessors));
        let predecessors = predecessors.sorted_by_key(|(from, to, ..)| (*from, *to)).collect_vec();
        let causality = lesson
            .scope
            .judged
            .iter()
            .any(|judged| judged.to_string() == "causal-order")
            .then_some((moment.predecessors, predecessors));
        format!(
            "{:?}",
            (
                engine.fingerprint(),
                is_violated(engine, lesson),
                self.budget,
                &self.inputs_left,
                &self.omitters,
                self.is_split,
                timers.collect_vec(),
                causality
            )
        )
    }

    fn moves(&self, lesson: &Lesson) -> Vec<(String, Why)> {
        let mut moves = Vec::new();
        lesson.setup.roster.iter().for_each(|process| self.process_moves(process, lesson, &mut moves));
        self.message_moves(lesson, &mut moves);
        self.timer_moves(lesson, &mut moves);
        moves.extend(self.is_split.then(|| ("heal".to_string(), Why::Fault(None))));
        for side in lesson.setup.roster.iter().powerset().filter(|_| !self.is_split) {
            let rest = lesson.setup.roster.iter().filter(|p| !side.contains(p)).join(" ");
            let action = format!("partition {} | {rest}", side.iter().join(" "));
            moves.extend(
                (!side.is_empty() && !rest.is_empty()).then_some((action, Why::Fault(Some(Fault::Partitions)))),
            );
        }
        if self.engine.round().is_some() && self.engine.next_time().is_some() {
            moves.push(("round".into(), Why::Duty("round".into())));
        }
        moves.retain(|(_, why)| !matches!(why, Why::Fault(Some(fault)) | Why::Omission(Some(fault), _) if !self.budget.allows(*fault)));
        moves
    }

    fn process_moves(&self, p: Pid, lesson: &Lesson, moves: &mut Vec<(String, Why)>) {
        let (engine, paid) = (&self.engine, |fault| Why::Fault(Some(fault)));
        if !engine.health().is_up(p) {
            return moves.push((format!("recover {p}"), paid(Fault::Recoveries)));
        }
        if engine.phase(p) == Phase::Holding {
            let action = format!("{} {p}", lesson.setup.spec.problem.closing().unwrap());
            moves.push((action.clone(), Why::Duty(action)));
        }
        let left = lesson.scope.workload.quotas.iter().zip(&self.inputs_left[p.slot()]);
        for (quota, &left) in
            left.filter(|&(quota, &left)| left > 0 && engine.judge().is_ready(p, quota.task.operation))
        {
            let around = lesson.setup.around(p);
            for way in 0..quota.task.ways(around) {
                let action = Command::from(Action::Invoke(p, quota.task.invocation(around, left, way))).to_string();
                let why =
                    if quota.task.urgency() == Urgency::Optional { Why::Input } else { Why::Duty(action.clone()) };
                moves.push((action, why));
            }
        }
        for reached in lesson.setup.roster.iter().powerset() {
            let reached = if reached.is_empty() { "none".to_string() } else { reached.iter().join(" ") };
            moves.push((format!("crash {p} reaching {reached}"), paid(Fault::Crashes)));
        }
        moves.extend(engine.health().strategy(p).is_none().then(|| (format!("traitor {p}"), paid(Fault::Traitors))));
        moves.extend(
            lesson.setup.roster.iter().filter(|&q| q != p).map(|q| (format!("tell {p}->{q}"), paid(Fault::Tells))),
        );
    }

    fn message_moves(&self, lesson: &Lesson, moves: &mut Vec<(String, Why)>) {
        let engine = &self.engine;
        for message in engine.in_flight() {
            let (m, from, to) = (format!("m{}", message.key.number), message.key.from, message.key.to);
            let overtakes = lesson.setup.network.order == Order::Any;
            let is_next = engine.round().is_none() && (overtakes || engine.channel(from, to)[0].key == message.key);
            let is_traitors = engine.health().strategy(from).is_some();
            let which = if overtakes { engine.logged(message).label } else { String::new() };
            let duty = if is_next && !is_traitors { format!("{from}->{to} {which}") } else { String::new() };
            if is_next {
                moves.push((format!("deliver {m}"), Why::Duty(duty.clone())));
            }
            moves.push((
                format!("drop {m}"),
                Why::Fault((!is_traitors && engine.health().is_up(from)).then_some(Fault::Drops)),
            ));
            moves.push((format!("duplicate {m}"), Why::Fault(Some(Fault::Duplicates))));
            for end in [from, to] {
                moves.push((
                    format!("miss {end} {m}"),
                    Why::Omission((!self.omitters.contains(&end)).then_some(Fault::Omitters), duty.clone()),
                ));
            }
            if let Some((field, _)) = engine.claim(message.key).filter(|_| is_traitors) {
                moves.extend(
                    lesson
                        .setup
                        .problem
                        .lies()
                        .iter()
                        .map(|value| (format!("lie {m} {field}={value}"), Why::Fault(None))),
                );
            }
        }
    }

    fn timer_moves(&self, lesson: &Lesson, moves: &mut Vec<(String, Why)>) {
        let engine = &self.engine;
        let running =
            lesson.setup.roster.iter().flat_map(|p| engine.timers(p).into_iter().map(move |timer| (p, timer)));
        let time_outs = running.clone().filter(|(_, (timer, _))| timer.kind == TimerKind::TimeOut);
        let soonest = time_outs.map(|(_, (_, due))| due).min();
        let mut left = self.inputs_left.iter().flat_map(|left| left.iter().zip(&lesson.scope.workload.quotas));
        let awaits_start = left.any(|(&left, quota)| left > 0 && quota.task.urgency() == Urgency::First);
        for (p, (timer, due)) in running {
            let is_due = timer.kind != TimerKind::TimeOut
                || (engine.in_flight_count() == 0 && Some(due) == soonest && !awaits_start);
            let action = format!("timeout {p} {}", timer.name);
            if timer.kind == TimerKind::Period && self.crowds(&action, lesson) {
                continue;
            }
            moves.push((
                action.clone(),
                if is_due { Why::Duty(action) } else { Why::Fault(Some(Fault::EarlyTimeouts)) },
            ));
        }
    }

    /// Whether the action sends a kind that is still on its way there, or sends to one whose answers have piled up.
    fn crowds(&self, action: &str, lesson: &Lesson) -> bool {
        let kinds = |from, to| self.engine.channel(from, to).iter().map(|sent| self.engine.kind(sent));
        let is_new = |number| self.engine.in_flight().all(|old| old.key.number != number);
        self.outcomes(action, &Why::Input, lesson).iter().any(|next| {
            next.engine.in_flight().filter(|sent| is_new(sent.key.number)).any(|sent| {
                let (from, to) = (sent.key.from, sent.key.to);
                kinds(from, to).contains(&next.engine.kind(sent)) || !kinds(to, from).all_unique()
            })
        })
    }

    /// One for each way in which the handlers' choices can go.
    fn outcomes(&self, action: &str, why: &Why, lesson: &Lesson) -> Vec<State> {
        let next = self.after(action, why, lesson);
        let Some((p, count)) = next.engine.choices.first_draw else { return vec![next] };
        let picked = (0..count).map(|pick| self.after(&format!("choose {p} {pick}"), &Why::Input, lesson));
        picked.flat_map(|state| state.outcomes(action, why, lesson)).collect()
    }

    fn after(&self, action: &str, why: &Why, lesson: &Lesson) -> State {
        let (mut next, command) = (self.clone(), Command::parse(action, &lesson.setup).unwrap());
        let quotas = &lesson.scope.workload.quotas;
        match (&command.action, why) {
            (Action::Invoke(process, invocation), _) if !invocation.operation.is_closing() => {
                let place = quotas.iter().position(|quota| quota.task.operation == invocation.operation);
                next.inputs_left[process.slot()][place.unwrap()] -= 1;
            }
            (Action::Crash { process, .. }, _) => {
                let left = next.inputs_left[process.slot()].iter_mut().zip(quotas);
                left.filter(|(_, quota)| quota.task.is_once()).for_each(|(left, _)| *left = 0);
            }
            (Action::Partition(_) | Action::Heal, _) => next.is_split = !self.is_split,
            (Action::Miss(process, _), _) => _ = next.omitters.insert(*process),
            (Action::Timeout(process, name), Why::Duty(_)) => {
                let timers =
                    self.engine.timers(*process).into_iter().filter(|(timer, _)| timer.kind == TimerKind::TimeOut);
                timers
                    .filter(|(timer, _)| Some(timer.name) == name.as_deref())
                    .for_each(|(_, due)| next.engine.jump_to(due));
            }
            _ => {}
        }
        if let Why::Fault(Some(fault)) | Why::Omission(Some(fault), _) = why {
            next.budget.spend(*fault);
        }
        next.engine.perform(&command).unwrap_or_else(|halt| panic!("{action}: {halt:?}"));
        next
    }
}

fn is_violated(engine: &Engine, lesson: &Lesson) -> bool {
    lesson.scope.judged.iter().any(|&property| matches!(engine.standing(property), Standing::Violated { .. }))
}

fn is_past_bound(engine: &Engine, lesson: &Lesson) -> bool {
    let Some(bound) = lesson.setup.problem.bound() else { return false };
    let count = |p| engine.view(p).state().field(bound.name)?.as_number();
    lesson.setup.roster.iter().filter_map(count).any(|count| count > bound.most as f64)
}

#[derive(Default)]
struct Node {
    is_owed: bool,
    duties: Vec<String>,
    edges: Vec<(String, usize)>,
}

/// The worst over every way to give the inputs, and to choose at start-up. `None` if one has more states than that.
pub fn naive(lesson: &Lesson, most_states: usize) -> Option<Outcome> {
    let each = lesson
        .setup
        .roster
        .iter()
        .map(|p| lesson.scope.inputs.iter().map(move |one| format!("process.{p}.input = {one}")));
    let mut starts = each.multi_cartesian_product().map(|lines| with_lines(lesson, &lines)).collect_vec();
    if starts.is_empty() {
        starts.push(lesson.clone());
    }
    let mut outcomes = Vec::new();
    while let Some(start) = starts.pop() {
        match start.search_start().choices.first_draw {
            None => outcomes.push(naive_from(&start, most_states)?),
            Some((p, count)) => starts.extend((0..count).map(|pick| {
                let mut picked = start.clone();
                Arc::make_mut(&mut picked.setup).initial_states[p.slot()].choices.push(pick);
                picked
            })),
        }
    }
    outcomes.into_iter().min()
}

fn with_lines(lesson: &Lesson, lines: &[String]) -> Lesson {
    let mut changed = super::lesson(&format!("{}\n{}", lines.join("\n"), lesson.source.text));
    changed.apply(Overrides { program: lesson.runner().cloned(), ..Overrides::default() });
    changed
}

fn naive_from(lesson: &Lesson, most_states: usize) -> Option<Outcome> {
    let (mut engine, workload) = (lesson.search_start(), &lesson.scope.workload);
    let steps = lesson.steps.iter().filter(|_| lesson.scope.origin == Origin::Steps).flat_map(|step| &step.commands);
    let staged = steps.map(|(command, _)| engine.perform(command).unwrap()).count();
    let quota = |p| {
        let is_cancelled = |quota: &Quota| quota.task.is_once() && !engine.health().is_up(p);
        let left =
            |(place, quota)| if is_cancelled(quota) { 0 } else { quota.of(p).saturating_sub(engine.done(p, place)) };
        workload.quotas.iter().enumerate().map(left).collect()
    };
    let inputs_left = lesson.setup.roster.iter().map(quota).collect();
    engine.choices.first_draw = None;
    let start = State { engine, budget: lesson.scope.budget, inputs_left, omitters: BTreeSet::new(), is_split: false };
    let mut seen = HashMap::from([(start.key(lesson), 0)]);
    let (mut frontier, mut graph, mut stuck) = (std::collections::VecDeque::from([(start, staged)]), Vec::new(), None);
    while let Some((state, actions)) = frontier.pop_front() {
        let moves = state.moves(lesson);
        let is_owed = state.engine.debts().iter().any(|debt| lesson.scope.judged.contains(&debt.property));
        let mut judged = state.engine.clone();
        if !moves.iter().any(|(_, why)| matches!(why, Why::Duty(_))) {
            stuck = stuck.or(is_owed.then_some(Outcome::Stuck { actions }));
            judged.end_here();
        }
        let is_unsafe = |&property| {
            matches!(judged.standing(property), Standing::Violated { .. })
                && judged.debts().iter().all(|debt| debt.property != property)
        };
        if is_violated(&state.engine, lesson) || lesson.scope.judged.iter().any(is_unsafe) {
            return Some(Outcome::Unsafe { actions });
        }
        let running = lesson.setup.roster.iter().flat_map(|p| {
            state.engine.timers(p).into_iter().map(move |(timer, _)| format!("timeout {p} {}", timer.name))
        });
        let mut node = Node { is_owed, duties: running.collect(), ..Node::default() };
        let outcomes =
            |(action, why): &(String, Why)| state.outcomes(action, why, lesson).into_iter().zip(repeat(why.clone()));
        for (next, why) in moves.iter().flat_map(outcomes) {
            if is_past_bound(&next.engine, lesson) && !is_violated(&next.engine, lesson) {
                continue;
            }
            let count = seen.len();
            let index = *seen.entry(next.key(lesson)).or_insert(count);
            frontier.extend((index == count).then_some((next, actions + 1)));
            let duty = match why {
                Why::Duty(duty) => duty,
                Why::Omission(_, duty) => duty,
                _ => String::new(),
            };
            node.duties.extend((!duty.is_empty()).then(|| duty.clone()));
            node.edges.push((duty, index));
        }
        graph.push(node);
        if seen.len() > most_states {
            return None;
        }
    }
    Some(stuck.unwrap_or(if starves(&graph) { Outcome::Starves } else { Outcome::Holds }))
}

fn reachable(graph: &[Node], from: usize) -> BTreeSet<usize> {
    let (mut found, mut pending) = (BTreeSet::new(), vec![from]);
    while let Some(node) = pending.pop() {
        pending.extend(graph[node].edges.iter().map(|edge| edge.1).filter(|&next| found.insert(next)));
    }
    found
}

/// Whether a state in debt can be come back to, with each of its duties done or lapsed on the way.
fn starves(graph: &[Node]) -> bool {
    let reach = (0..graph.len()).map(|node| reachable(graph, node)).collect_vec();
    (0..graph.len()).filter(|&start| graph[start].is_owed && reach[start].contains(&start)).any(|start| {
        let on_cycle = |node: usize| reach[node].contains(&start);
        let ends = |node: &Node, duty| {
            !node.duties.contains(duty) || node.edges.iter().any(|(met, to)| met == duty && on_cycle(*to))
        };
        graph[start]
            .duties
            .iter()
            .all(|duty| reach[start].iter().any(|&node| on_cycle(node) && ends(&graph[node], duty)))
    })
}
