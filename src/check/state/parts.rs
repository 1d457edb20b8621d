//! The parts of a state that the algorithm does not own, and the ways in which each changes.

use super::table::Part;
use crate::engine::untimed::{Health, HealthChange};
use crate::expression::Bits;
use crate::lesson::{Budget, Fault};
use crate::model::{
    Fact, Judge, Mask, Operation, Phase, Pid, PidSet, Property, Roster, Round, Ticks, Timer, TimerKind,
};

/// A message in flight: the numbers of its contents, and of the requests that it carries news of.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Item {
    pub body: u32,
    pub predecessors: u32,
}

#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Channel(pub Vec<Item>);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum ChannelChange {
    Append(Item),
    Remove(u32),
    Duplicate(u32),
    Replace(u32, Item),
    /// Where any message may overtake another, their order is no part of the state.
    Sort,
}

impl Part for Channel {
    type Change = ChannelChange;
    const COMMON: usize = 32;

    #[inline(always)]
    fn column(change: &ChannelChange) -> usize {
        match *change {
            ChannelChange::Remove(0) => 0,
            ChannelChange::Sort => 1,
            ChannelChange::Append(Item { body, predecessors: 0 }) => 2 + body as usize,
            _ => usize::MAX,
        }
    }

    fn apply(&mut self, change: ChannelChange) {
        let items = &mut self.0;
        match change {
            ChannelChange::Append(item) => items.push(item),
            ChannelChange::Remove(place) => _ = items.remove(place as usize),
            ChannelChange::Duplicate(place) => items.insert(place as usize, items[place as usize]),
            ChannelChange::Replace(place, item) => items[place as usize] = item,
            ChannelChange::Sort => items.sort_unstable(),
        }
    }
}

/// The waiting requests that happened before something: all that causal order needs of a vector clock.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Predecessors(pub Mask);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum PredecessorsChange {
    Hear(Mask),
    Forget(Pid),
}

impl Part for Predecessors {
    type Change = PredecessorsChange;

    fn apply(&mut self, change: PredecessorsChange) {
        match change {
            PredecessorsChange::Hear(others) => self.0 = self.0.union(others),
            PredecessorsChange::Forget(process) => self.0.remove(process),
        }
    }
}

/// Every running timer, sorted, with the time that it has left. For a period or a drawn time-out that is always 0.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Timers(pub Vec<(Pid, Timer, Ticks)>);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum TimerChange {
    Set(Pid, Timer, Ticks),
    Cancel(Pid, Timer),
    CancelAll(Pid),
    Elapse(Ticks),
}

impl Part for Timers {
    type Change = TimerChange;

    fn apply(&mut self, change: TimerChange) {
        match change {
            TimerChange::Set(process, timer, after) => {
                self.apply(TimerChange::Cancel(process, timer));
                self.0.push((process, timer, if timer.kind == TimerKind::TimeOut { after } else { 0 }));
                self.0.sort_unstable();
            }
            TimerChange::Cancel(process, timer) => self.0.retain(|running| (running.0, running.1) != (process, timer)),
            TimerChange::CancelAll(process) => self.0.retain(|running| running.0 != process),
            TimerChange::Elapse(ticks) => {
                self.0.iter_mut().for_each(|running| running.2 = running.2.saturating_sub(ticks))
            }
        }
    }
}

/// The faults so far, and what the workload and the budget have left.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Environment {
    pub health: Health,
    pub omitters: Mask,
    pub budget: Budget,
    /// By the places of [`Tables::inputs`].
    pub inputs_left: Vec<u64>,
    pub round: Round,
    /// Whether the search has split the processes, and so may heal the split.
    pub is_split: bool,
    /// Marks the one state that stands for all those beyond the problem's bound.
    pub is_past_bound: bool,
    /// Whether this round has had a message. It is kept only where a silent round is the last.
    pub has_spoken: bool,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum EnvironmentChange {
    Health(HealthChange),
    Spend(Fault),
    Omitter(Pid),
    UseInput(usize),
    NextRound,
    Split(bool),
    Speak,
    PassBound,
}

impl Part for Environment {
    type Change = EnvironmentChange;

    fn apply(&mut self, change: EnvironmentChange) {
        match change {
            EnvironmentChange::Health(change) => self.health.apply(change),
            EnvironmentChange::Spend(fault) => self.budget.spend(fault),
            EnvironmentChange::Omitter(process) => self.omitters.insert(process),
            EnvironmentChange::UseInput(input) => {
                let left = &mut self.inputs_left[input];
                *left = left.saturating_sub(1);
            }
            EnvironmentChange::NextRound => (self.round, self.has_spoken) = (self.round + 1, false),
            EnvironmentChange::Split(is_split) => self.is_split = is_split,
            EnvironmentChange::Speak => self.has_spoken = true,
            EnvironmentChange::PassBound => self.is_past_bound = true,
        }
    }
}

/// The judge, and what it has found.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct JudgeState {
    pub judge: Box<dyn Judge>,
    judged: Vec<Property>,
    /// The judged safety properties that have broken.
    pub broken: Vec<Property>,
    /// Whether a user's program has failed, or one of the lesson's own properties broke in the middle of a round.
    pub has_failed: bool,
    /// The `sometimes` properties that were true in the middle of a round.
    pub reached: Bits,
    /// Whether a judged liveness property is waiting for something.
    pub is_owed: bool,
    /// Whether each of the workload's inputs is ready, and who holds something. Asking the judge would be too slow.
    pub readiness: Vec<(Pid, &'static Operation, bool)>,
    pub holders: Vec<Pid>,
    everyone: PidSet,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum JudgeChange {
    Fact(Fact),
    Failure,
    Reach(Bits),
}

impl JudgeState {
    pub fn new(
        judge: Box<dyn Judge>,
        judged: Vec<Property>,
        roster: &Roster,
        inputs: impl Iterator<Item = (Pid, &'static Operation)>,
    ) -> JudgeState {
        let mut judge_state = JudgeState {
            judge,
            judged,
            broken: Vec::new(),
            has_failed: false,
            reached: 0,
            is_owed: false,
            readiness: inputs.map(|(process, operation)| (process, operation, false)).collect(),
            everyone: roster.by_id().clone(),
            holders: Vec::new(),
        };
        judge_state.review();
        judge_state
    }

    #[inline]
    pub fn has_found_fault(&self) -> bool {
        self.has_failed || !self.broken.is_empty()
    }

    fn review(&mut self) {
        self.is_owed = self.judge.debts().iter().any(|debt| self.judged.contains(&debt.property));
        for (process, operation, is_ready) in &mut self.readiness {
            *is_ready = self.judge.is_ready(*process, operation);
        }
        self.holders = self.everyone.iter().filter(|&one| self.judge.status(one).phase() == Phase::Holding).collect();
        self.holders.sort_by_key(|holder| holder.slot());
    }
}

impl Part for JudgeState {
    type Change = JudgeChange;

    fn apply(&mut self, change: JudgeChange) {
        let mut violations = Vec::new();
        match change {
            JudgeChange::Fact(fact) => self.judge.observe(&fact, &mut violations),
            JudgeChange::Failure => self.has_failed = true,
            JudgeChange::Reach(bits) => self.reached |= bits,
        }
        self.broken.extend(
            violations.iter().map(|violation| violation.property).filter(|broken| self.judged.contains(broken)),
        );
        self.broken.sort_unstable();
        self.broken.dedup();
        self.review();
    }
}
