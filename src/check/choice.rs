//! Everything that can happen next, and what each choice does.

use super::parts::{ChannelChange, Court, Item, LedgerChange, Testimony, TimerChange};
use super::store::Store;
use super::tables::{COURT, Link};
use super::world::{Scene, Spot};
use crate::engine::Strategy;
use crate::engine::untimed::{Move, World, step};
use crate::lesson::Fault;
use crate::model::{Input, MAX_ROUNDS, Pid, PidSet, Problem, TimerKind, Timing};
use crate::properties::{Fact, Phase};

/// A crash chooses at once whom it reaches among this many. Beyond that, it loses messages one by one.
const MOST_REACHED: usize = 8;

/// Each is one action. A timer is named by its place among those running.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Choice {
    Input(Pid),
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
        self.add_inputs(choices);
        let optional = if self.start_is_owed() { 0 } else { choices.len() };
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
            court if court.owed.is_some() => Standing::Stuck,
            _ => Standing::Sound,
        }
    }

    /// Nobody is bound to ask, call or broadcast, but a decision is owed from the outset.
    #[inline(always)]
    pub fn start_is_owed(&self) -> bool {
        self.store.tables().setup.spec.problem.decides()
    }

    #[inline(always)]
    fn add_inputs(&self, choices: &mut Vec<Choice>) {
        let (ledger, judge) = (self.ledger(), &self.court().judge);
        for (process, &left) in self.store.tables().setup.roster.iter().zip(&ledger.inputs_left) {
            if left > 0 && ledger.health.is_up(process) && matches!(judge.phase(process), None | Some(Phase::Idle)) {
                choices.push(Choice::Input(process));
            }
        }
    }

    /// What fairness says will happen.
    #[inline(always)]
    fn add_duties(&self, choices: &mut Vec<Choice>) {
        let (setup, judge) = (&self.store.tables().setup, &self.court().judge);
        if setup.profile.timing == Timing::Rounds {
            return choices.extend((!self.is_quiet() || self.has_another_round()).then_some(Choice::Round));
        }
        self.add_deliveries(choices);
        if judge.anyone_inside() {
            let inside = setup.roster.iter().filter(|&process| judge.phase(process) == Some(Phase::Inside));
            choices.extend(inside.map(Choice::Release));
        }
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
        self.ledger().round < MAX_ROUNDS && self.court().judge.awaits_decision()
    }

    fn is_due(&self, timer: usize) -> bool {
        let (_, timer, left) = self.timers()[timer];
        let mut time_outs = self.timers().iter().filter(|other| other.1.kind == TimerKind::TimeOut);
        let is_commit = self.store.tables().setup.spec.problem == Problem::Commit;
        let awaits_start = is_commit && self.ledger().inputs_left.iter().any(|&left| left > 0);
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
            let values = if tables.repertoire.claim(self.item(spot).body).is_some() {
                tables.setup.profile.lies().count()
            } else {
                0
            };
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

    /// What the workload has this process do next.
    pub fn input_of(&self, process: Pid) -> Input {
        let setup = &self.store.tables().setup;
        match setup.workload.requesters.contains(process) {
            true => setup.repeated_input(process, self.ledger().inputs_left[process.slot()]),
            false => setup.opening_input(),
        }
    }

    #[inline(always)]
    pub fn take(&mut self, choice: Choice) {
        let next = match choice {
            Choice::Deliver(spot) => return step(self, Move::Deliver(spot)),
            Choice::Release(process) => Move::Input(process, Input::Release),
            Choice::Input(process) => {
                let input = self.input_of(process);
                self.record(LedgerChange::UseInput(process));
                Move::Input(process, input)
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

    /// A crash cancels a start or an election still to come. If it is for good, the state no longer matters.
    fn bury(&mut self, process: Pid) {
        if !self.store.tables().setup.workload.requesters.contains(process) {
            self.record(LedgerChange::UseInput(process));
        }
        if !self.ledger().budget.allows(Fault::Recoveries) {
            self.store.set(self.store.tables().machine_field(process), 0);
        }
    }
}
