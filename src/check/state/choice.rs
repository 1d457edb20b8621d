//! Everything that can happen next, and what each choice does.

use itertools::Itertools;

use super::parts::{ChannelChange, EnvironmentChange, Item, JudgeChange, JudgeState, TimerChange};
use super::store::Store;
use super::tables::{JUDGE, Link};
use super::world::{Position, SearchWorld};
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
    Deliver(Position),
    Release(Pid),
    Timeout(usize),
    Round,
    Fault(Injection),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Injection {
    /// With a bit for each of its busy channels whose messages are lost.
    Crash(Pid, u32),
    Recover(Pid),
    Drop(Position),
    /// A loss that a crash or a traitor has already paid for.
    Withhold(Position),
    Duplicate(Position),
    Miss(Pid, Position),
    Betray(Pid),
    /// With the number of one of the traitor's values.
    Lie(Position, usize),
    EarlyTimeout(usize),
    Tell(Pid, Pid),
}

/// What a state means for the verdict, the worst first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Soundness {
    Broken,
    /// Nothing more is bound to happen, and something is owed.
    Stuck,
    Sound,
}

impl<S: Store> SearchWorld<S> {
    /// Replaces the contents of `choices`. A broken state has none.
    #[inline(always)]
    pub fn list_choices(&mut self, choices: &mut Vec<Choice>) -> Soundness {
        choices.clear();
        if self.judge_state().has_found_fault() {
            return Soundness::Broken;
        }
        let optional = self.add_inputs(choices);
        self.add_duties(choices);
        let is_at_rest = choices.len() == optional;
        if !self.store.tables().is_fault_free {
            self.add_faults(choices);
        }
        if is_at_rest { self.soundness_at_rest() } else { Soundness::Sound }
    }

    /// The judge as it would be if the run ended here.
    pub fn judge_state_at_rest(&mut self) -> &JudgeState {
        let judge_state = self.store.after::<JudgeState>(self.store.get(JUDGE), JudgeChange::Fact(Fact::Rest));
        self.store.tables().judge_states.value(judge_state)
    }

    fn soundness_at_rest(&mut self) -> Soundness {
        match self.judge_state_at_rest() {
            judge_state if judge_state.has_found_fault() => Soundness::Broken,
            judge_state if judge_state.is_owed => Soundness::Stuck,
            _ => Soundness::Sound,
        }
    }

    /// Returns how many of them nobody is bound to make.
    #[inline(always)]
    fn add_inputs(&self, choices: &mut Vec<Choice>) -> usize {
        let (environment, phases, mut optional) = (self.environment(), &self.judge_state().phases, 0);
        for (place, (input, &left)) in self.store.tables().inputs.iter().zip(&environment.inputs_left).enumerate() {
            if left > 0 && environment.health.is_up(input.process) && phases[input.process.slot()].1 == Phase::Idle {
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
        self.judge_state().holders.iter().for_each(|&holder| choices.push(Choice::Release(holder)));
        choices.extend((0..self.timers().len()).filter(|&timer| self.is_due(timer)).map(Choice::Timeout));
    }

    /// Which channels are busy is too hard for the processor to guess, so it is first found without a branch.
    #[inline(always)]
    fn add_deliveries(&self, choices: &mut Vec<Choice>) {
        for first in (0..self.store.links().len()).step_by(u64::BITS as usize) {
            let (links, mut busy) = (&self.store.links()[first..], self.store.busy(first));
            while busy != 0 {
                self.for_each_deliverable(links[busy.trailing_zeros() as usize], |position| {
                    choices.push(Choice::Deliver(position))
                });
                busy &= busy - 1;
            }
        }
    }

    /// The link must be busy. Equal messages that follow each other are one choice.
    #[inline(always)]
    fn for_each_deliverable(&self, link: Link, mut visit: impl FnMut(Position)) {
        let tables = self.store.tables();
        if !tables.allows_overtaking && tables.setup.profile.timing == Timing::Asynchronous {
            return visit(Position { link, place: 0 });
        }
        let items = self.items(link);
        self.positions(link)
            .filter(|position| position.place == 0 || items[position.place as usize - 1] != self.item(*position))
            .for_each(visit);
    }

    fn has_another_round(&self) -> bool {
        self.environment().round < MAX_ROUNDS && self.judge_state().judge.awaits_round()
    }

    fn is_due(&self, timer: usize) -> bool {
        let (_, timer, left) = self.timers()[timer];
        let mut time_outs = self.timers().iter().filter(|other| other.1.kind == TimerKind::TimeOut);
        let mut inputs = self.store.tables().inputs.iter().zip(&self.environment().inputs_left);
        let awaits_start = inputs.any(|(input, &left)| left > 0 && input.task.urgency() == Urgency::First);
        timer.kind == TimerKind::Period || (!awaits_start && time_outs.all(|other| left <= other.2) && self.is_quiet())
    }

    fn add_faults(&self, choices: &mut Vec<Choice>) {
        let mut add = |injection| choices.push(Choice::Fault(injection));
        for process in self.store.tables().setup.roster.by_id().iter() {
            self.add_process_faults(process, &mut add);
        }
        for link in self.busy_links() {
            self.for_each_deliverable(link, |position| self.add_message_faults(position, &mut add));
            let was_chosen_at_crash = self.items(link).len() == 1 && self.store.tables().processes <= MOST_REACHED;
            if !self.health().is_up(link.from) && !was_chosen_at_crash {
                self.positions(link).for_each(|position| add(Injection::Withhold(position)));
            }
        }
        if self.environment().budget.allows(Fault::EarlyTimeouts) {
            (0..self.timers().len())
                .filter(|&timer| !self.is_due(timer))
                .for_each(|timer| add(Injection::EarlyTimeout(timer)));
        }
    }

    fn add_process_faults(&self, process: Pid, add: &mut impl FnMut(Injection)) {
        let (budget, health) = (self.environment().budget, self.health());
        if !health.is_up(process) {
            return budget.allows(Fault::Recoveries).then_some(Injection::Recover(process)).into_iter().for_each(add);
        }
        if budget.allows(Fault::Crashes) {
            let busy = if self.store.tables().processes <= MOST_REACHED { self.links_from(process).count() } else { 0 };
            (0..1 << busy).for_each(|lost| add(Injection::Crash(process, lost)));
        }
        // Treachery can always wait until there is something to lie about.
        if budget.allows(Fault::Traitors)
            && health.strategy(process).is_none()
            && self.links_from(process).next().is_some()
        {
            add(Injection::Betray(process));
        }
        if budget.allows(Fault::Tells) {
            let others = self.store.tables().setup.roster.by_id().iter().filter(|&other| other != process);
            others.for_each(|other| add(Injection::Tell(process, other)));
        }
    }

    fn add_message_faults(&self, position: Position, add: &mut impl FnMut(Injection)) {
        let (environment, tables, Link { from, to, .. }) = (self.environment(), self.store.tables(), position.link);
        if environment.health.strategy(from).is_some() {
            let values = if tables.interner.claim(self.item(position).body).is_some() { tables.lies.len() } else { 0 };
            (0..values).for_each(|value| add(Injection::Lie(position, value)));
            add(Injection::Withhold(position));
        }
        let may_omit = |&end: &Pid| environment.omitters.contains(end) || environment.budget.allows(Fault::Omitters);
        [from, to].into_iter().filter(may_omit).for_each(|end| add(Injection::Miss(end, position)));
        if environment.budget.allows(Fault::Drops) {
            add(Injection::Drop(position));
        }
        if environment.budget.allows(Fault::Duplicates) {
            add(Injection::Duplicate(position));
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
        input.task.invocation(input.process, input.times - self.environment().inputs_left[place as usize] + 1)
    }

    pub fn closing(&self) -> Invocation {
        Invocation::bare(self.store.tables().setup.spec.problem.closing().expect("what is held can be given up"))
    }

    #[inline(always)]
    pub fn take(&mut self, choice: Choice) {
        let next = match choice {
            Choice::Deliver(position) => return step(self, Move::Deliver(position)),
            Choice::Release(process) => Move::Invoke(process, self.closing()),
            Choice::Input(process, place) => {
                let invocation = self.invocation(place);
                self.record(EnvironmentChange::UseInput(place as usize));
                Move::Invoke(process, invocation)
            }
            Choice::Timeout(timer) => {
                let (process, timer, left) = self.timers()[timer];
                self.change_timers(TimerChange::Elapse(left));
                Move::Timeout(process, timer)
            }
            Choice::Round => return self.play_round(),
            Choice::Fault(injection) => return self.inject(injection),
        };
        self.make(next);
    }

    /// One copy of `step` serves all the rarer moves.
    #[inline(never)]
    fn make(&mut self, next: Move<Position>) {
        step(self, next);
    }

    fn play_round(&mut self) {
        let arriving: Vec<Position> = self.busy_links().flat_map(|link| self.positions(link)).collect();
        arriving.into_iter().for_each(|position| self.make(Move::Deliver(Position { place: 0, ..position })));
        if self.has_another_round() {
            self.record(EnvironmentChange::NextRound);
            let (round, everyone) = (self.environment().round, self.store.tables().setup.roster.by_id().iter());
            let live: Vec<Pid> = everyone.filter(|&process| self.health().is_up(process)).collect();
            live.into_iter().for_each(|process| self.make(Move::Round(process, round)));
        }
    }

    fn inject(&mut self, injection: Injection) {
        let (fault, next) = match injection {
            Injection::Crash(process, lost) => (Fault::Crashes, Move::Crash(process, self.reached(process, lost))),
            Injection::Recover(process) => (Fault::Recoveries, Move::Recover(process)),
            Injection::Drop(position) => (Fault::Drops, Move::Drop(position)),
            Injection::Duplicate(position) => (Fault::Duplicates, Move::Duplicate(position)),
            Injection::Betray(process) => (Fault::Traitors, Move::Betray(process, Strategy::Manual)),
            Injection::Tell(from, to) => (Fault::Tells, Move::Local(from, PidSet::from_iter([to]))),
            Injection::EarlyTimeout(timer) => {
                let (process, timer, _) = self.timers()[timer];
                (Fault::EarlyTimeouts, Move::Timeout(process, timer))
            }
            Injection::Miss(process, position) if !self.environment().omitters.contains(process) => {
                self.record(EnvironmentChange::Omitter(process));
                (Fault::Omitters, Move::Miss(process, position))
            }
            Injection::Miss(process, position) => return self.make(Move::Miss(process, position)),
            Injection::Withhold(position) => return self.make(Move::Drop(position)),
            Injection::Lie(position, value) => return self.lie(position, value),
        };
        self.record(EnvironmentChange::Spend(fault));
        self.make(next);
        if let Injection::Crash(process, _) = injection {
            self.forget_crashed(process);
        }
    }

    fn lie(&mut self, position: Position, value: usize) {
        let item = self.item(position);
        let body = self.store.forgery(item.body, value);
        self.change_channel(position.link, ChannelChange::Replace(position.place, Item { body, ..item }));
    }

    /// A crash cancels the tasks that are done once. If it is for good, the state no longer matters.
    fn forget_crashed(&mut self, process: Pid) {
        let inputs = self.store.tables().inputs.iter();
        let cancelled = inputs.positions(|input| input.process == process && input.task.is_once()).collect_vec();
        cancelled.into_iter().for_each(|place| self.record(EnvironmentChange::UseInput(place)));
        if !self.environment().budget.allows(Fault::Recoveries) {
            self.store.set(self.store.tables().machine_field(process), 0);
        }
    }
}
