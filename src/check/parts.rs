//! The parts of a state that the algorithm does not own, and the ways in which each changes.

use super::table::{Part, Table};
use super::tables::Tables;
use crate::engine::untimed::{Health, HealthChange};
use crate::lesson::{Budget, Fault};
use crate::model::{Fact, Judge, Mask, Phase, Pid, Property, Roster, Round, Ticks, Timer, TimerKind};

macro_rules! kept_in {
    ($field:ident) => {
        #[inline(always)]
        fn table(tables: &Tables) -> &Table<Self> {
            &tables.$field
        }

        fn table_mut(tables: &mut Tables) -> &mut Table<Self> {
            &mut tables.$field
        }
    };
}

/// A message in flight: the numbers of its contents, and of the requests that it carries news of.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Item {
    pub body: u32,
    pub news: u32,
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
            ChannelChange::Append(Item { body, news: 0 }) => 2 + body as usize,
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

    kept_in!(channels);
}

/// The waiting requests that happened before something: all that causal order needs of a vector clock.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct News(pub Mask);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum NewsChange {
    Hear(Mask),
    Forget(Pid),
}

impl Part for News {
    type Change = NewsChange;

    fn apply(&mut self, change: NewsChange) {
        match change {
            NewsChange::Hear(others) => self.0 = self.0.union(others),
            NewsChange::Forget(process) => self.0.remove(process),
        }
    }

    kept_in!(news);
}

/// Every running timer, sorted, with the time that it has left. For a period that is always 0.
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
                self.0.push((process, timer, if timer.kind == TimerKind::Period { 0 } else { after }));
                self.0.sort_unstable();
            }
            TimerChange::Cancel(process, timer) => self.0.retain(|running| (running.0, running.1) != (process, timer)),
            TimerChange::CancelAll(process) => self.0.retain(|running| running.0 != process),
            TimerChange::Elapse(ticks) => {
                self.0.iter_mut().for_each(|running| running.2 = running.2.saturating_sub(ticks))
            }
        }
    }

    kept_in!(timers);
}

/// The faults so far, and what the workload and the budget have left.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Ledger {
    pub health: Health,
    pub omitters: Mask,
    pub budget: Budget,
    /// By the places of [`Tables::inputs`].
    pub inputs_left: Vec<u64>,
    pub round: Round,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum LedgerChange {
    Health(HealthChange),
    Spend(Fault),
    Omitter(Pid),
    UseInput(usize),
    NextRound,
}

impl Part for Ledger {
    type Change = LedgerChange;

    fn apply(&mut self, change: LedgerChange) {
        match change {
            LedgerChange::Health(change) => self.health.apply(change),
            LedgerChange::Spend(fault) => self.budget.spend(fault),
            LedgerChange::Omitter(process) => self.omitters.insert(process),
            LedgerChange::UseInput(input) => {
                let left = &mut self.inputs_left[input];
                *left = left.saturating_sub(1);
            }
            LedgerChange::NextRound => self.round += 1,
        }
    }

    kept_in!(ledgers);
}

/// The judge, and what it has found.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Court {
    pub judge: Box<dyn Judge>,
    judged: Vec<Property>,
    /// The judged safety properties that have broken.
    pub broken: Vec<Property>,
    /// Whether a user's program has failed.
    pub has_failed: bool,
    /// Whether a judged liveness property is waiting for something.
    pub is_owed: bool,
    /// By slot, and then those that hold something. Asking the judge would be too slow.
    pub phases: Vec<(Pid, Phase)>,
    pub holders: Vec<Pid>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Testimony {
    Fact(Fact),
    Failure,
}

impl Court {
    pub fn new(judge: Box<dyn Judge>, judged: Vec<Property>, roster: &Roster) -> Court {
        let phases = roster.iter().map(|process| (process, Phase::Idle)).collect();
        let mut court =
            Court { judge, judged, broken: Vec::new(), has_failed: false, is_owed: false, phases, holders: Vec::new() };
        court.review();
        court
    }

    #[inline]
    pub fn has_found_fault(&self) -> bool {
        self.has_failed || !self.broken.is_empty()
    }

    fn review(&mut self) {
        self.is_owed = self.judge.debts().iter().any(|debt| self.judged.contains(&debt.property));
        self.phases.iter_mut().for_each(|(process, phase)| *phase = self.judge.status(*process).phase());
        self.holders = self.phases.iter().filter(|(_, phase)| *phase == Phase::Holding).map(|(one, _)| *one).collect();
    }
}

impl Part for Court {
    type Change = Testimony;

    fn apply(&mut self, testimony: Testimony) {
        let mut breaches = Vec::new();
        match testimony {
            Testimony::Fact(fact) => self.judge.observe(&fact, &mut breaches),
            Testimony::Failure => self.has_failed = true,
        }
        self.broken.extend(breaches.iter().map(|breach| breach.property).filter(|broken| self.judged.contains(broken)));
        self.broken.sort_unstable();
        self.broken.dedup();
        self.review();
    }

    kept_in!(courts);
}
