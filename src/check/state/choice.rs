//! Everything that can happen next, and what each choice does.

use itertools::Itertools;

use super::parts::{ChannelChange, EnvironmentChange, Item, JudgeChange, JudgeState, TimerChange};
use super::reaction::Reaction;
use super::store::{Learning, Store};
use super::tables::{JUDGE, Link, Tables};
use super::truths::Truths;
use super::world::{Channels, Position, SearchWorld};
use crate::engine::Strategy;
use crate::engine::untimed::{Move, World, step};
use crate::lesson::Fault;
use crate::model::machine::Stimulus;
use crate::model::{Effect, Fact, Invocation, MAX_ROUNDS, Pid, PidSet, TimerKind, Timing, Urgency};

/// A crash chooses at once whom it reaches among this many. Beyond that, it loses messages one by one.
const MOST_REACHED: usize = 8;

/// Each is one action, or has [`SearchWorld::parts`] that are. A timer is named by its place among those running.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Choice {
    /// With its place in [`Tables::inputs`](super::tables::Tables::inputs), and its way to name other processes.
    Input(Pid, u32, u32),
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
    /// A traitor's message arrives, perhaps as a lie, and those before it on its channel are withheld.
    Speak(Position, Option<usize>),
    /// All that is in flight is withheld.
    FallSilent,
    EarlyTimeout(usize),
    Tell(Pid, Pid),
    /// With a bit for each slot on the side that the last process is not on.
    Split(u32),
    Heal,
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
    pub fn list_choices(&mut self, choices: &mut Vec<Choice>) -> Soundness {
        self.list_choices_but(0, choices)
    }

    /// `skipped` has a bit for each of the first links whose deliveries are left out. Those links are busy.
    #[inline(always)]
    pub fn list_choices_but(&mut self, skipped: u64, choices: &mut Vec<Choice>) -> Soundness {
        choices.clear();
        if self.judge_state().has_found_fault() {
            return Soundness::Broken;
        }
        if self.environment().is_past_bound {
            return Soundness::Sound;
        }
        let truths = self.truths();
        if truths.has_failed || truths.broken != 0 {
            return Soundness::Broken;
        }
        let optional = self.add_inputs(choices);
        self.add_duties(skipped, choices);
        let is_at_rest = choices.len() == optional && skipped == 0;
        if !self.store.tables().is_fault_free {
            self.add_faults(choices);
        }
        if is_at_rest { self.soundness_at_rest(truths) } else { Soundness::Sound }
    }

    #[inline(always)]
    pub fn truths(&mut self) -> Truths {
        if self.store.tables().has_assertions { self.store.truths() } else { Truths::default() }
    }

    /// The judge as it would be if the run ended here.
    pub fn judge_state_at_rest(&mut self) -> &JudgeState {
        let judge_state = self.store.after::<JudgeState>(self.store.get(JUDGE), JudgeChange::Fact(Fact::Rest));
        self.store.tables().judge_states.value(judge_state)
    }

    fn soundness_at_rest(&mut self, truths: Truths) -> Soundness {
        match self.judge_state_at_rest() {
            judge_state if judge_state.has_found_fault() => Soundness::Broken,
            judge_state if judge_state.is_owed || truths.unmet != 0 => Soundness::Stuck,
            _ => Soundness::Sound,
        }
    }

    /// Returns how many of them nobody is bound to make.
    #[inline(always)]
    fn add_inputs(&self, choices: &mut Vec<Choice>) -> usize {
        let (environment, readiness, mut optional) = (self.environment(), &self.judge_state().readiness, 0);
        for (place, (input, &left)) in self.store.tables().inputs.iter().zip(&environment.inputs_left).enumerate() {
            if left > 0 && environment.health.is_up(input.process) && readiness[place].2 {
                (0..input.ways).for_each(|way| choices.push(Choice::Input(input.process, place as u32, way)));
                optional += if input.task.urgency() == Urgency::Optional { input.ways as usize } else { 0 };
            }
        }
        optional
    }

    /// What fairness says will happen.
    #[inline(always)]
    fn add_duties(&mut self, skipped: u64, choices: &mut Vec<Choice>) {
        if self.store.tables().setup.profile.timing == Timing::Rounds {
            return choices.extend((!self.is_quiet() || self.has_another_round()).then_some(Choice::Round));
        }
        self.add_deliveries(skipped, choices);
        self.judge_state().holders.iter().for_each(|&holder| choices.push(Choice::Release(holder)));
        for timer in 0..self.timers().len() {
            if self.is_due(timer) && !self.is_held_back(timer) {
                choices.push(Choice::Timeout(timer));
            }
        }
    }

    /// Which channels are busy is too hard for the processor to guess, so it is first found without a branch.
    #[inline(always)]
    fn add_deliveries(&self, mut skipped: u64, choices: &mut Vec<Choice>) {
        for first in (0..self.store.links().len()).step_by(u64::BITS as usize) {
            let (links, mut busy) =
                (&self.store.links()[first..], self.store.busy(first) & !std::mem::take(&mut skipped));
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
        let environment = self.environment();
        environment.round < MAX_ROUNDS && (environment.has_spoken || self.judge_state().judge.awaits_round())
    }

    fn is_due(&self, timer: usize) -> bool {
        let (_, timer, left) = self.timers()[timer];
        let mut time_outs = self.timers().iter().filter(|other| other.1.kind == TimerKind::TimeOut);
        let mut inputs = self.store.tables().inputs.iter().zip(&self.environment().inputs_left);
        let awaits_start = inputs.any(|(input, &left)| left > 0 && input.task.urgency() == Urgency::First);
        timer.kind != TimerKind::TimeOut || (!awaits_start && time_outs.all(|other| left <= other.2) && self.is_quiet())
    }

    /// A period would fill channels without end. So it waits while a message of a kind that it would send is still on its
    /// way to the same process, and while two of one kind are on their way back.
    fn is_held_back(&mut self, timer: usize) -> bool {
        let (process, timer, _) = self.timers()[timer];
        if timer.kind != TimerKind::Period {
            return false;
        }
        let machine = self.store.get(self.store.tables().machine_field(process));
        let Reaction { effects, branches, .. } = self.store.reaction(process, machine, Stimulus::Timeout(timer));
        let tables = self.store.tables();
        let kinds = |from, to| self.items(tables.link(from, to)).iter().map(|item| tables.interner.kind(item.body));
        let end = branches.last().map_or(effects.end, |last| tables.branches[last as usize].0.effects.end);
        tables.effects[effects.start as usize..end as usize].iter().any(|effect| match *effect {
            Effect::Send { to, message } => {
                kinds(process, to).contains(&tables.interner.kind(message)) || !kinds(to, process).all_unique()
            }
            _ => false,
        })
    }

    fn add_faults(&self, choices: &mut Vec<Choice>) {
        let mut add = |injection| choices.push(Choice::Fault(injection));
        if self.environment().is_split {
            add(Injection::Heal);
        } else if self.environment().budget.allows(Fault::Partitions) {
            (1..1 << (self.store.tables().processes - 1)).for_each(|side| add(Injection::Split(side)));
        }
        for process in self.store.tables().setup.roster.by_id().iter() {
            self.add_process_faults(process, &mut add);
        }
        for link in self.busy_links() {
            self.for_each_deliverable(link, |position| self.add_message_faults(position, &mut add));
            if !self.health().is_up(link.from) && !self.was_chosen_at_crash(link) {
                self.positions(link).for_each(|position| add(Injection::Withhold(position)));
            }
        }
        if self.traitors_decide_late() {
            self.add_late_decisions(&mut add);
        }
        if self.environment().budget.allows(Fault::EarlyTimeouts) {
            (0..self.timers().len())
                .filter(|&timer| !self.is_due(timer))
                .for_each(|timer| add(Injection::EarlyTimeout(timer)));
        }
    }

    /// Whether the search, when it crashed the sender, has already tried losing all that is on the link.
    fn was_chosen_at_crash(&self, link: Link) -> bool {
        let tables = self.store.tables();
        let was_up_at_first = tables.environments.value(0).health.is_up(link.from);
        was_up_at_first && self.items(link).len() == 1 && tables.processes <= MOST_REACHED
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
        let (environment, Link { from, to, .. }) = (self.environment(), position.link);
        if environment.health.strategy(from).is_some() && !self.traitors_decide_late() {
            (0..self.lies_for(position)).for_each(|value| add(Injection::Lie(position, value)));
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

    /// How many values a traitor can put into that message.
    pub(super) fn lies_for(&self, position: Position) -> usize {
        let tables = self.store.tables();
        if tables.interner.claim(self.item(position).body).is_some() { tables.lies.len() } else { 0 }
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
    pub fn invocation(&self, place: u32, way: u32) -> Invocation {
        let (tables, left) = (self.store.tables(), self.environment().inputs_left[place as usize]);
        tables.invocation(place as usize, tables.inputs[place as usize].times - left + 1, way)
    }

    pub fn closing(&self) -> Invocation {
        Invocation::bare(self.store.tables().setup.spec.problem.closing().expect("what is held can be given up"))
    }

    /// The two sides of a split.
    pub fn sides(&self, side: u32) -> [PidSet; 2] {
        let everyone = || self.store.tables().setup.roster.iter();
        [1, 0].map(|bit| everyone().filter(|process| side >> process.slot() & 1 == bit).collect())
    }

    /// Where handlers choose, `branch` says how. Returns a bound that the choice's branches reach at least: to meet them all,
    /// count up from 0 until the count reaches every bound that was returned.
    #[inline(always)]
    pub fn take(&mut self, choice: Choice, branch: u32) -> u32 {
        (self.branch, self.branches) = (branch, 1);
        self.take_branch(choice);
        if self.has_passed_bound {
            self.stop_at_bound();
        }
        self.branches
    }

    #[inline(always)]
    pub(super) fn take_branch(&mut self, choice: Choice) {
        let next = match choice {
            Choice::Deliver(position) => return step(self, Move::Deliver(position)),
            Choice::Release(process) => Move::Invoke(process, self.closing()),
            Choice::Input(process, place, way) => {
                let invocation = self.invocation(place, way);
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
        arriving.into_iter().for_each(|position| self.make_in_round(Move::Deliver(Position { place: 0, ..position })));
        if self.has_another_round() {
            self.record(EnvironmentChange::NextRound);
            let (round, everyone) = (self.environment().round, self.store.tables().setup.roster.by_id().iter());
            let live: Vec<Pid> = everyone.filter(|&process| self.health().is_up(process)).collect();
            live.into_iter().for_each(|process| self.make_in_round(Move::Round(process, round)));
        }
    }

    /// The states inside a round are not stored, so what the lesson's own properties make of them is.
    fn make_in_round(&mut self, next: Move<Position>) {
        self.make(next);
        let truths = self.truths();
        if truths.has_failed || truths.broken != 0 {
            self.store.change::<JudgeState>(JUDGE, JudgeChange::Failure);
        } else if truths.reached != 0 {
            self.store.change::<JudgeState>(JUDGE, JudgeChange::Reach(truths.reached));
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
            Injection::Split(side) => {
                let [one, other] = self.sides(side);
                self.record(EnvironmentChange::Split(true));
                (
                    Fault::Partitions,
                    Move::Cut(one.iter().cartesian_product(other.iter()).flat_map(|(a, b)| [(a, b), (b, a)]).collect()),
                )
            }
            Injection::Heal => {
                self.record(EnvironmentChange::Split(false));
                return self.make(Move::Heal);
            }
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
            Injection::Speak(..) | Injection::FallSilent => return self.take_parts(Choice::Fault(injection)),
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

    /// A crash cancels the tasks that are done once. If it is for good, only an expression can still read the state.
    fn forget_crashed(&mut self, process: Pid) {
        let inputs = self.store.tables().inputs.iter();
        let cancelled = inputs.positions(|input| input.process == process && input.task.is_once()).collect_vec();
        cancelled.into_iter().for_each(|place| self.record(EnvironmentChange::UseInput(place)));
        if !self.environment().budget.allows(Fault::Recoveries) && !self.store.tables().has_assertions {
            self.store.set(self.store.tables().machine_field(process), 0);
        }
    }
}

/// Calls `visit` with each branch of the choice, and with what it leads to.
pub fn for_each_branch(
    tables: &mut Tables,
    state: &[u32],
    choice: Choice,
    channels: Channels,
    mut visit: impl FnMut(u32, Learning),
) {
    let (mut branch, mut branches) = (0, 1);
    while branch < branches {
        let mut world = SearchWorld::learning(tables, state, channels);
        branches = branches.max(world.take(choice, branch));
        visit(branch, world.store);
        branch += 1;
    }
}
