//! Turns the choices of a search into actions, and has the engine bear them out.

use itertools::Itertools;

use super::Cutoff;
use super::state::choice::{Choice, Injection, for_each_branch};
use super::state::store::Learning;
use super::state::tables::Tables;
use super::state::world::{Channels, Position, SearchWorld};
use crate::engine::{Action, Command, Engine, Halt, Record, RunState, Selector, Standing, Strategy, Trace};
use crate::lesson::{Scope, Variation};
use crate::model::words::Mistake;
use crate::model::{PidSet, Property};

#[derive(Clone, Debug)]
pub enum Culprit {
    /// Each with an account of how it broke. There is at least one.
    Properties(Vec<(Property, String)>),
    Program(Mistake),
}

#[derive(Clone, Debug)]
pub struct Counterexample {
    pub culprit: Culprit,
    /// Each action, with what it wrote in the log.
    pub story: Vec<(Command, Vec<Record>)>,
    /// For a run that is stuck, who waits for whom.
    pub waits: Vec<String>,
    /// Set if the search ended early. It had met only a deadlock, so a safety violation may remain.
    pub cutoff: Option<Cutoff>,
    /// A reduced search found it, and the plain one was cut short.
    pub may_be_shorter: bool,
    pub severity: Severity,
    /// How the run starts, if the search tried several ways.
    pub variation: Variation,
}

/// The worst first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    Safety,
    Deadlock,
    Starvation,
    /// No schedule makes a `sometimes` property true, so there is none to show.
    Unreached,
}

/// The shortest schedule that makes a `sometimes` property true.
#[derive(Clone, Debug)]
pub struct Witness {
    pub property: Property,
    pub commands: Vec<Command>,
    pub variation: Variation,
}

impl Counterexample {
    pub fn unreached(properties: impl Iterator<Item = Property>) -> Counterexample {
        let culprit = Culprit::Properties(properties.map(|one| (one, "no schedule makes it true".into())).collect());
        let (severity, variation) = (Severity::Unreached, Variation::default());
        Counterexample {
            culprit,
            story: Vec::new(),
            waits: Vec::new(),
            cutoff: None,
            may_be_shorter: false,
            severity,
            variation,
        }
    }

    pub fn commands(&self) -> impl Iterator<Item = &Command> {
        self.story.iter().map(|(command, _)| command)
    }

    pub fn properties(&self) -> impl Iterator<Item = Property> + '_ {
        let broken = if let Culprit::Properties(broken) = &self.culprit { broken.as_slice() } else { &[] };
        broken.iter().map(|(property, _)| *property)
    }
}

#[derive(Clone)]
pub struct Replay {
    pub engine: Engine,
    judged: Vec<Property>,
    story: Vec<(Command, Vec<Record>)>,
}

impl Replay {
    /// A search begins after the `staged` commands, between two rounds, and speaks for every traitor itself.
    pub fn prepare(engine: &Engine, staged: &[Command], scope: &Scope) -> Result<Replay, Mistake> {
        let mut replay = Replay { engine: engine.clone(), judged: scope.judged.clone(), story: Vec::new() };
        replay.engine.trace = Trace::full();
        for command in staged {
            let impossible =
                |why: Mistake| Mistake::new(format!("the step `{command}` is impossible: {}", why.cause), why.remedy);
            replay.record(command.clone()).map_err(|halt| impossible(halt.into_mistake()))?;
        }
        if let Some(process) = replay.engine.choices.waiting() {
            let cause = format!("{process} still has a choice queued, and a search makes every choice itself");
            return Err(Mistake::new(cause, "search from where it has been used"));
        }
        for process in engine.setup().roster.by_id().iter() {
            if replay.engine.health().strategy(process).is_some_and(|strategy| strategy != Strategy::Manual) {
                replay.perform(Action::Traitor(process, Strategy::Manual))?;
            }
        }
        while replay.engine.last_turn().is_some() && replay.engine.failure().is_none() {
            replay.perform(Action::Step(1))?;
        }
        Ok(replay)
    }

    /// A failure is no error here: it is what the search reports.
    fn record(&mut self, command: Command) -> Result<(), Halt> {
        self.engine.perform(&command).or_else(|halt| if let Halt::Failed(_) = halt { Ok(()) } else { Err(halt) })?;
        self.story.push((command, std::mem::take(&mut self.engine.trace.records)));
        Ok(())
    }

    fn perform(&mut self, action: Action) -> Result<(), Mistake> {
        self.record(action.into()).map_err(|halt| if let Halt::Limit(limit) = halt { limit } else { self.divergence() })
    }

    fn divergence(&self) -> Mistake {
        Mistake::new(
            "the search found a violation that this run does not bear out",
            "a search knows nothing of chance faults, nor of late messages and timers in rounds: take them out",
        )
    }

    /// The search's states are canonical, so at each one it looks for a choice that leads to the next. Returns the last.
    pub fn follow(
        &mut self,
        tables: &mut Tables,
        mut state: Vec<u32>,
        stem: &[Vec<u32>],
        cycle: &[Vec<u32>],
    ) -> Result<Vec<u32>, Mistake> {
        let mut taken = Vec::new();
        for (place, target) in stem.iter().chain(cycle).enumerate() {
            if place == stem.len() {
                self.perform(Action::Loop)?;
            }
            let choice = choice_toward(tables, &state, target, &taken).ok_or_else(|| self.divergence())?;
            taken.extend((place >= stem.len()).then_some(choice.0));
            state = self.make(tables, &state, choice)?;
        }
        Ok(state)
    }

    pub fn through_choices(
        mut self,
        tables: &mut Tables,
        start: &[u32],
        choices: &[(Choice, u32)],
    ) -> Result<Counterexample, Mistake> {
        let end = choices.iter().try_fold(start.to_vec(), |state, &choice| self.make(tables, &state, choice))?;
        self.verify(tables, &end)
    }

    fn make(
        &mut self,
        tables: &mut Tables,
        state: &[u32],
        (choice, branch): (Choice, u32),
    ) -> Result<Vec<u32>, Mistake> {
        let mut world = SearchWorld::learning(tables, state, Channels::InOrderSent);
        if let Some(parts) = world.parts(choice) {
            return parts.into_iter().try_fold(state.to_vec(), |state, part| self.make(tables, &state, (part, branch)));
        }
        let action = self.action(&world, choice).ok_or_else(|| self.divergence())?;
        world.take(choice, branch);
        world.store.tables.refusal.clone().map_or(Ok(()), Err)?;
        world.store.picks.iter().try_for_each(|&(process, pick)| self.perform(Action::Choose(process, pick)))?;
        self.perform(action).map(|()| world.store.state)
    }

    pub fn verify(mut self, tables: &mut Tables, end: &[u32]) -> Result<Counterexample, Mistake> {
        let mut world = SearchWorld::learning(tables, end, Channels::InOrderSent);
        let has_broken = world.judge_state().has_found_fault() || world.truths().broken != 0;
        if !has_broken && self.engine.check_loop().is_ok() && !self.engine.has_looped() {
            self.engine.end_here();
        }
        let divergence = self.divergence();
        self.conclude()?.ok_or(divergence)
    }

    pub fn witness(self, property: Property) -> Witness {
        let commands = self.story.into_iter().map(|(command, _)| command).collect();
        Witness { property, commands, variation: Variation::default() }
    }

    /// What is wrong with the run so far, if anything is. A mistake in an expression is an error.
    pub fn conclude(self) -> Result<Option<Counterexample>, Mistake> {
        let account = |&property: &Property| match self.engine.standing(property) {
            Standing::Violated { account, .. } => Some((property, account)),
            _ => None,
        };
        let can_break = |one: &&Property| !self.engine.setup().assertions.is_sometimes(**one);
        let broken = self.judged.iter().filter(can_break).filter_map(account).collect_vec();
        let debts = self.engine.debts();
        let severity = match broken.iter().all(|(one, _)| debts.iter().any(|debt| debt.property == *one)) {
            true if self.engine.has_looped() => Severity::Starvation,
            true if self.engine.failure().is_none() => Severity::Deadlock,
            _ => Severity::Safety,
        };
        let culprit = match self.engine.failure() {
            Some(mistake) if self.engine.truths.has_failed => return Err(mistake.clone()),
            Some(failure) => Culprit::Program(failure.clone()),
            None if broken.is_empty() => return Ok(None),
            None => Culprit::Properties(broken),
        };
        let waits = if self.engine.run_state() == RunState::Stuck { self.engine.why_stuck() } else { Vec::new() };
        Ok(Some(Counterexample {
            culprit,
            story: self.story,
            waits,
            cutoff: None,
            may_be_shorter: false,
            severity,
            variation: Variation::default(),
        }))
    }

    fn action(&self, world: &SearchWorld<Learning>, choice: Choice) -> Option<Action> {
        Some(match choice {
            Choice::Input(process, place, way) => Action::Invoke(process, world.invocation(place, way)),
            Choice::Deliver(position) => Action::Deliver(self.selector(position)?),
            Choice::Release(process) => Action::Invoke(process, world.closing()),
            Choice::Timeout(timer) | Choice::Fault(Injection::EarlyTimeout(timer)) => {
                let (process, timer, _) = world.timers()[timer];
                Action::Timeout(process, Some(timer.name.to_string()))
            }
            Choice::Round => Action::Round,
            Choice::Fault(Injection::Crash(process, lost)) => {
                Action::Crash { process, reaching: world.reached(process, lost) }
            }
            Choice::Fault(Injection::Recover(process)) => Action::Recover(process),
            Choice::Fault(Injection::Drop(position) | Injection::Withhold(position)) => {
                Action::Drop(self.selector(position)?)
            }
            Choice::Fault(Injection::Duplicate(position)) => Action::Duplicate(self.selector(position)?),
            Choice::Fault(Injection::Miss(process, position)) => Action::Miss(process, self.selector(position)?),
            Choice::Fault(Injection::Split(side)) => Action::Partition(world.sides(side).into()),
            Choice::Fault(Injection::Speak(..) | Injection::FallSilent) => return None,
            Choice::Fault(Injection::Heal) => Action::Heal,
            Choice::Fault(Injection::Betray(process)) => Action::Traitor(process, Strategy::Manual),
            Choice::Fault(Injection::Tell(from, to)) => Action::Tell(from, PidSet::from_iter([to])),
            Choice::Fault(Injection::Lie(position, value)) => Action::Lie {
                message: self.selector(position)?,
                field: world.store.tables.interner.claim(world.item(position).body)?.to_string(),
                value: world.store.tables.lies[value].to_string(),
            },
        })
    }

    /// By its ends and its kind where that is enough, and otherwise by number.
    fn selector(&self, position: Position) -> Option<Selector> {
        let (from, to) = (position.link.from, position.link.to);
        let channel = self.engine.channel(from, to);
        let message = channel.get(position.place as usize)?;
        let kind = self.engine.kind(message);
        let is_oldest = channel
            .iter()
            .take(position.place as usize)
            .all(|older| !self.engine.kind(older).eq_ignore_ascii_case(kind));
        Some(match is_oldest && !kind.is_empty() && kind.bytes().all(|letter| letter.is_ascii_uppercase()) {
            true => Selector::Oldest { from, to, kind: Some(kind.to_string()), fields: Vec::new() },
            false => Selector::Number(message.key.number),
        })
    }
}

/// Choices without a fault come first, so a cycle is replayed with no more than it needs. Those that a cycle has `taken`
/// already come last, so that each of several ways to the same state gets its turn.
fn choice_toward(tables: &mut Tables, state: &[u32], target: &[u32], taken: &[Choice]) -> Option<(Choice, u32)> {
    let mut choices = Vec::new();
    SearchWorld::learning(tables, state, Channels::InOrderSent).list_choices(&mut choices);
    choices.sort_by_key(|choice| taken.iter().filter(|&earlier| earlier == choice).count());
    choices.into_iter().find_map(|choice| {
        let mut found = None;
        for_each_branch(tables, state, choice, Channels::InOrderSent, |branch, next| {
            found = found.or((next.tables.canonical(next.state) == target).then_some((choice, branch)));
        });
        found
    })
}
