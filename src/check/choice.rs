//! Everything that can happen next, and what each choice does.

use itertools::Itertools;

use super::parts::{ChannelChange, Court, Item, LedgerChange, Testimony, TimerChange};
use super::store::Store;
use super::tables::{COURT, Link};
use super::world::{Scene, Spot};
use crate::engine::Strategy;
use crate::engine::untimed::{Move, World, step};
use crate::lesson::Fault;
use crate::model::{Fact, Invocation, MAX_ROUNDS, Phase, Pid, PidSet, TimerKind, Timing, Urgency};

/// A crash chooses at once whom it reaches among this many. Beyond that, it loses messages one by one.
const MOST_REACHED: usize = 8;

/// Each is one action. A timer is named by its place among those running.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Choice {
    /// With its place in [`Tables::inputs`](super::tables::Tables::inputs).
    Input(Pid, u32),
    Deliver(Spot),
    Release(Pid),
    Timeout(usize),
    Round,
    Fault(Blow),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Blow {
    /// With a bit for each of its busy channels whose messages are lost.
    Crash(Pid, u32),
    Recover(Pid),
    Drop(Spot),
    /// A loss that a crash or a traitor has already paid for.
    Withhold(Spot),
    Duplicate(Spot),
    Miss(Pid, Spot),
    Betray(Pid),
    /// With the number of one of the traitor's values.
    Lie(Spot, usize),
    EarlyTimeout(usize),
    Tell(Pid, Pid),
}

/// What a state means for the verdict, the worst first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Standing {
    Broken,
    /// Nothing more is bound to happen, and something is owed.
    Stuck,
    Sound,
}

impl<S: Store> Scene<S> {
    /// Replaces the contents of `choices`. A broken state has none.
    #[inline(always)]
    pub fn survey(&mut self, choices: &mut Vec<Choice>) -> Standing {
        choices.clear();
        if self.court().has_found_fault() {
            return Standing::Broken;
        }
        let optional = self.add_inputs(choices);
        self.add_duties(choices);
        let is_at_rest = choices.len() == optional;
        if !self.store.tables().is_calm {
            self.add_blows(choices);
        }
        if is_at_rest { self.standing_at_rest() } else { Standing::Sound }
    }

    /// The court as it would be if the run ended here.
    pub fn court_at_rest(&mut self) -> &Court {
        let court = self.store.after::<Court>(self.store.get(COURT), Testimony::Fact(Fact::Rest));
        self.store.tables().courts.value(court)
    }

    fn standing_at_rest(&mut self) -> Standing {
        match self.court_at_rest() {
            court if court.has_found_fault() => Standing::Broken,
            court if court.is_owed => Standing::Stuck,
            _ => Standing::Sound,
        }
    }

    /// Returns how many of them nobody is bound to make.
    #[inline(always)]
    fn add_inputs(&self, choices: &mut Vec<Choice>) -> usize {
        let (ledger, phases, mut optional) = (self.ledger(), &self.court().phases, 0);
        for (place, (input, &left)) in self.store.tables().inputs.iter().zip(&ledger.inputs_left).enumerate() {
            if left > 0 && ledger.health.is_up(input.process) && phases[input.process.slot()].1 == Phase::Idle {
                choices.push(Choice::Input(input.process, place as u32));
                optional += usize::from(input.task.urgency() == Urgency::Optional);
            }
        }
        optional
    }

    /// What fairness says will happen.
    #[inline(always)]
    fn add_duties(&self, choices: &mut Vec<Choice>) {
        if self.store.tables().setup.profile.timing == Timing::Rounds {
            return choices.extend((!self.is_quiet() || self.has_another_round()).then_some(Choice::Round));
        }
        self.add_deliveries(choices);
        self.court().holders.iter().for_each(|&holder| choices.push(Choice::Release(holder)));
        choices.extend((0..self.timers().len()).filter(|&timer| self.is_due(timer)).map(Choice::Timeout));
    }

    /// Which channels are busy is too hard for the processor to guess, so it is first found without a branch.
    #[inline(always)]
    fn add_deliveries(&self, choices: &mut Vec<Choice>) {
        for first in (0..self.store.links().len()).step_by(u64::BITS as usize) {
            let (links, mut busy) = (&self.store.links()[first..], self.store.busy(first));
            while busy != 0 {
                self.for_each_deliverable(links[busy.trailing_zeros() as usize], |spot| {
                    choices.push(Choice::Deliver(spot))
                });
                busy &= busy - 1;
            }
        }
    }

    /// The link must be busy. Equal messages that follow each other are one choice.
    #[inline(always)]
    fn for_each_deliverable(&self, link: Link, mut visit: impl FnMut(Spot)) {
        let tables = self.store.tables();
        if !tables.allows_overtaking && tables.setup.profile.timing == Timing::Asynchronous {
            return visit(Spot { link, place: 0 });
        }
        let items = self.items(link);
        self.spots(link)
            .filter(|spot| spot.place == 0 || items[spot.place as usize - 1] != self.item(*spot))
            .for_each(visit);
    }

    fn has_another_round(&self) -> bool {
        self.ledger().round < MAX_ROUNDS && self.court().judge.awaits_round()
    }

    fn is_due(&self, timer: usize) -> bool {
        let (_, timer, left) = self.timers()[timer];
        let mut time_outs = self.timers().iter().filter(|other| other.1.kind == TimerKind::TimeOut);
        let mut inputs = self.store.tables().inputs.iter().zip(&self.ledger().inputs_left);
        let awaits_start = inputs.any(|(input, &left)| left > 0 && input.task.urgency() == Urgency::First);
        timer.kind == TimerKind::Period || (!awaits_start && time_outs.all(|other| left <= other.2) && self.is_quiet())
    }

    fn add_blows(&self, choices: &mut Vec<Choice>) {
        let mut add = |blow| choices.push(Choice::Fault(blow));
        for process in self.store.tables().setup.roster.by_id().iter() {
            self.add_blows_to_process(process, &mut add);
        }
        for link in self.busy_links() {
            self.for_each_deliverable(link, |spot| self.add_blows_to_message(spot, &mut add));
            let was_chosen_at_crash = self.items(link).len() == 1 && self.store.tables().processes <= MOST_REACHED;
            if !self.health().is_up(link.from) && !was_chosen_at_crash {
                self.spots(link).for_each(|spot| add(Blow::Withhold(spot)));
            }
        }
        if self.ledger().budget.allows(Fault::EarlyTimeouts) {
            (0..self.timers().len())
                .filter(|&timer| !self.is_due(timer))
                .for_each(|timer| add(Blow::EarlyTimeout(timer)));
        }
    }

    fn add_blows_to_process(&self, process: Pid, add: &mut impl FnMut(Blow)) {
        let (budget, health) = (self.ledger().budget, self.health());
        if !health.is_up(process) {
            return budget.allows(Fault::Recoveries).then_some(Blow::Recover(process)).into_iter().for_each(add);
        }
        if budget.allows(Fault::Crashes) {
            let busy = if self.store.tables().processes <= MOST_REACHED { self.links_from(process).count() } else { 0 };
            (0..1 << busy).for_each(|lost| add(Blow::Crash(process, lost)));
        }
        // Treachery can always wait until there is something to lie about.
        if budget.allows(Fault::Traitors)
            && health.strategy(process).is_none()
            && self.links_from(process).next().is_some()
        {
            add(Blow::Betray(process));
        }
        if budget.allows(Fault::Tells) {
            let others = self.store.tables().setup.roster.by_id().iter().filter(|&other| other != process);
            others.for_each(|other| add(Blow::Tell(process, other)));
        }
    }

    fn add_blows_to_message(&self, spot: Spot, add: &mut impl FnMut(Blow)) {
        let (ledger, tables, Link { from, to, .. }) = (self.ledger(), self.store.tables(), spot.link);
        if ledger.health.strategy(from).is_some() {
            let values = if tables.repertoire.claim(self.item(spot).body).is_some() { tables.lies.len() } else { 0 };
            (0..values).for_each(|value| add(Blow::Lie(spot, value)));
            add(Blow::Withhold(spot));
        }
        let may_omit = |&end: &Pid| ledger.omitters.contains(end) || ledger.budget.allows(Fault::Omitters);
        [from, to].into_iter().filter(may_omit).for_each(|end| add(Blow::Miss(end, spot)));
        if ledger.budget.allows(Fault::Drops) {
            add(Blow::Drop(spot));
        }
        if ledger.budget.allows(Fault::Duplicates) {
            add(Blow::Duplicate(spot));
        }
    }

    fn links_from(&self, process: Pid) -> impl Iterator<Item = Link> + '_ {
        self.busy_links().filter(move |link| link.from == process)
    }

    /// Those that a crash still reaches. `None` if it loses nothing.
    pub fn reached(&self, process: Pid, lost: u32) -> Option<PidSet> {
        let kept = self.links_from(process).enumerate().filter(|(bit, _)| lost >> bit & 1 == 0);
        (lost != 0).then(|| kept.map(|(_, link)| link.to).collect())
    }

    /// What the workload has that process do next for that task.
    pub fn invocation(&self, place: u32) -> Invocation {
        let input = &self.store.tables().inputs[place as usize];
        input.task.invocation(input.process, input.times - self.ledger().inputs_left[place as usize] + 1)
    }

    pub fn closing(&self) -> Invocation {
        Invocation::bare(self.store.tables().setup.spec.problem.closing().expect("what is held can be given up"))
    }

    #[inline(always)]
    pub fn take(&mut self, choice: Choice) {
        let next = match choice {
            Choice::Deliver(spot) => return step(self, Move::Deliver(spot)),
            Choice::Release(process) => Move::Invoke(process, self.closing()),
            Choice::Input(process, place) => {
                let invocation = self.invocation(place);
                self.record(LedgerChange::UseInput(place as usize));
                Move::Invoke(process, invocation)
            }
            Choice::Timeout(timer) => {
                let (process, timer, left) = self.timers()[timer];
                self.change_timers(TimerChange::Elapse(left));
                Move::Timeout(process, timer)
            }
            Choice::Round => return self.play_round(),
            Choice::Fault(blow) => return self.strike(blow),
        };
        self.make(next);
    }

    /// One copy of `step` serves all the rarer moves.
    #[inline(never)]
    fn make(&mut self, next: Move<Spot>) {
        step(self, next);
    }

    fn play_round(&mut self) {
        let arriving: Vec<Spot> = self.busy_links().flat_map(|link| self.spots(link)).collect();
        arriving.into_iter().for_each(|spot| self.make(Move::Deliver(Spot { place: 0, ..spot })));
        if self.has_another_round() {
            self.record(LedgerChange::NextRound);
            let (round, everyone) = (self.ledger().round, self.store.tables().setup.roster.by_id().iter());
            let live: Vec<Pid> = everyone.filter(|&process| self.health().is_up(process)).collect();
            live.into_iter().for_each(|process| self.make(Move::Round(process, round)));
        }
    }

    fn strike(&mut self, blow: Blow) {
        let (fault, next) = match blow {
            Blow::Crash(process, lost) => (Fault::Crashes, Move::Crash(process, self.reached(process, lost))),
            Blow::Recover(process) => (Fault::Recoveries, Move::Recover(process)),
            Blow::Drop(spot) => (Fault::Drops, Move::Drop(spot)),
            Blow::Duplicate(spot) => (Fault::Duplicates, Move::Duplicate(spot)),
            Blow::Betray(process) => (Fault::Traitors, Move::Betray(process, Strategy::Manual)),
            Blow::Tell(from, to) => (Fault::Tells, Move::Local(from, PidSet::from_iter([to]))),
            Blow::EarlyTimeout(timer) => {
                let (process, timer, _) = self.timers()[timer];
                (Fault::EarlyTimeouts, Move::Timeout(process, timer))
            }
            Blow::Miss(process, spot) if !self.ledger().omitters.contains(process) => {
                self.record(LedgerChange::Omitter(process));
                (Fault::Omitters, Move::Miss(process, spot))
            }
            Blow::Miss(process, spot) => return self.make(Move::Miss(process, spot)),
            Blow::Withhold(spot) => return self.make(Move::Drop(spot)),
            Blow::Lie(spot, value) => return self.lie(spot, value),
        };
        self.record(LedgerChange::Spend(fault));
        self.make(next);
        if let Blow::Crash(process, _) = blow {
            self.bury(process);
        }
    }

    fn lie(&mut self, spot: Spot, value: usize) {
        let item = self.item(spot);
        let body = self.store.forgery(item.body, value);
        self.change_channel(spot.link, ChannelChange::Replace(spot.place, Item { body, ..item }));
    }

    /// A crash cancels the tasks that are done once. If it is for good, the state no longer matters.
    fn bury(&mut self, process: Pid) {
        let inputs = self.store.tables().inputs.iter();
        let cancelled = inputs.positions(|input| input.process == process && input.task.is_once()).collect_vec();
        cancelled.into_iter().for_each(|place| self.record(LedgerChange::UseInput(place)));
        if !self.ledger().budget.allows(Fault::Recoveries) {
            self.store.set(self.store.tables().machine_field(process), 0);
        }
    }
}
