//! A state of the search as a [`World`], so that its moves mean what the engine's do.

use std::ops::Range;

use super::parts::{
    Channel, ChannelChange, Environment, EnvironmentChange, Item, JudgeChange, JudgeState, Predecessors,
    PredecessorsChange, TimerChange, Timers,
};
use super::reaction::{MOST_BRANCHES, Reaction};
use super::store::{Learning, Store};
use super::tables::{ENVIRONMENT, JUDGE, Link, TIMERS, Tables};
use crate::engine::untimed::{Health, HealthChange, Loss, World};
use crate::model::machine::Stimulus;
use crate::model::words::Mistake;
use crate::model::{Datum, Effect, Fact, Invocation, Mask, Pid, Ticks, Timer};

/// A message in flight.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    pub link: Link,
    /// Counted from the oldest on its channel.
    pub place: u32,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Channels {
    /// One state stands for every order of the messages that may overtake.
    Canonical,
    /// As the engine has them.
    InOrderSent,
}

/// What a move has touched, the least first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reach {
    /// One process, its timers and its channels.
    Process,
    Judge,
    Everything,
}

pub struct SearchWorld<S> {
    pub store: S,
    has_called: bool,
    pub reach: Reach,
    sorts: bool,
    effects: Range<u32>,
    tell: u32,
    /// Says which outcome each handler that chooses has: it is read as a number with one digit for each.
    pub(super) branch: u32,
    /// The product of those handlers' numbers of outcomes.
    pub(super) branches: u32,
    /// Whether a handler has passed the problem's bound in this move.
    pub(super) has_passed_bound: bool,
}

impl<'a> SearchWorld<Learning<'a>> {
    pub fn learning(tables: &'a mut Tables, state: &[u32], channels: Channels) -> Self {
        SearchWorld::new(
            Learning { tables, state: state.to_vec(), written: Vec::new(), timers_set: Vec::new(), picks: Vec::new() },
            channels,
        )
    }
}

impl<S: Store> SearchWorld<S> {
    #[inline(always)]
    pub fn new(store: S, channels: Channels) -> SearchWorld<S> {
        let sorts = channels == Channels::Canonical && store.tables().allows_overtaking;
        SearchWorld {
            store,
            has_called: false,
            reach: Reach::Process,
            sorts,
            effects: 0..0,
            tell: 0,
            branch: 0,
            branches: 1,
            has_passed_bound: false,
        }
    }

    #[inline(always)]
    pub fn environment(&self) -> &Environment {
        self.store.part(ENVIRONMENT)
    }

    #[inline(always)]
    pub fn judge_state(&self) -> &JudgeState {
        self.store.part(JUDGE)
    }

    #[inline(always)]
    pub fn timers(&self) -> &[(Pid, Timer, Ticks)] {
        &self.store.part::<Timers>(TIMERS).0
    }

    /// Oldest first.
    #[inline(always)]
    pub fn items(&self, link: Link) -> &[Item] {
        &self.store.part::<Channel>(link.field as usize).0
    }

    /// A void move may ask for one that is not there.
    #[inline(always)]
    pub fn item(&self, position: Position) -> Item {
        self.items(position.link).get(position.place as usize).copied().unwrap_or_default()
    }

    pub fn positions(&self, link: Link) -> impl DoubleEndedIterator<Item = Position> + use<S> {
        (0..self.items(link).len() as u32).map(move |place| Position { link, place })
    }

    #[inline(always)]
    pub fn busy_links(&self) -> impl Iterator<Item = Link> + '_ {
        self.store.links().iter().copied().filter(|link| self.store.get(link.field as usize) != 0)
    }

    pub fn record(&mut self, change: EnvironmentChange) {
        self.store.change::<Environment>(ENVIRONMENT, change);
    }

    #[inline(always)]
    pub fn change_channel(&mut self, link: Link, change: ChannelChange) {
        let mut next = self.store.after::<Channel>(self.store.get(link.field as usize), change);
        if self.sorts && !matches!(change, ChannelChange::Remove(_)) {
            next = self.store.after::<Channel>(next, ChannelChange::Sort);
        }
        self.store.set(link.field as usize, next);
    }

    pub fn change_timers(&mut self, change: TimerChange) {
        self.store.change::<Timers>(TIMERS, change);
    }

    #[inline(always)]
    fn follow(&mut self, process: Pid, reaction: Reaction) {
        if std::mem::replace(&mut self.has_called, true) || reaction.passes_bound || !reaction.branches.is_empty() {
            self.reach = Reach::Everything;
        }
        let reaction = if reaction.branches.is_empty() { reaction } else { self.pick(process, reaction.branches) };
        self.store.set(self.store.tables().machine_field(process), reaction.machine);
        (self.effects, self.tell) = (reaction.effects, reaction.tell);
        self.has_passed_bound |= reaction.passes_bound;
    }

    /// Unless they break something, all the moves that pass the bound end in one state, from which nothing follows.
    #[cold]
    pub(super) fn stop_at_bound(&mut self) {
        self.has_passed_bound = false;
        if !self.judge_state().has_found_fault() {
            for field in 0..self.store.tables().fields() {
                if self.store.get(field) != 0 {
                    self.store.set(field, 0);
                }
            }
            self.record(EnvironmentChange::PassBound);
        }
    }

    #[cold]
    fn pick(&mut self, process: Pid, outcomes: Range<u32>) -> Reaction {
        let (count, picked) = (outcomes.len() as u32, outcomes.start + self.branch % outcomes.len() as u32);
        (self.branch, self.branches) = (self.branch / count, self.branches * count);
        if self.branches > MOST_BRANCHES {
            let cause = format!("the choices of one move can go in more ways than the limit of {MOST_BRANCHES}");
            self.store.refuse(Mistake::new(cause, "choose among fewer items, or with fewer processes"));
            self.store.change::<JudgeState>(JUDGE, JudgeChange::Failure);
            self.branches = 1;
        }
        self.store.note_picks(process, picked);
        self.store.tables().branches[picked as usize].0.clone()
    }

    fn hear(&mut self, process: Pid, predecessors: Mask) {
        self.store.change::<Predecessors>(
            self.store.tables().predecessors_field(process),
            PredecessorsChange::Hear(predecessors),
        );
    }

    /// News of a request that no longer waits would only tell equal states apart.
    fn forget_request(&mut self, requester: Pid) {
        for slot in 0..self.store.tables().processes {
            let field = self.store.tables().predecessors_field(self.store.tables().setup.roster.at(slot));
            self.store.change::<Predecessors>(field, PredecessorsChange::Forget(requester));
        }
        for link in self.busy_links().collect::<Vec<_>>() {
            let mut channel = self.store.get(link.field as usize);
            for (place, item) in (0..).zip(self.items(link).to_vec()) {
                let predecessors =
                    self.store.after::<Predecessors>(item.predecessors, PredecessorsChange::Forget(requester));
                channel =
                    self.store.after::<Channel>(channel, ChannelChange::Replace(place, Item { predecessors, ..item }));
            }
            let channel = if self.sorts { self.store.after::<Channel>(channel, ChannelChange::Sort) } else { channel };
            self.store.set(link.field as usize, channel);
        }
    }
}

impl<S: Store> World for SearchWorld<S> {
    type Handle = Position;
    type Body = u32;

    #[inline(always)]
    fn health(&self) -> &Health {
        &self.environment().health
    }

    #[inline(always)]
    fn is_known_healthy(&self) -> bool {
        self.store.tables().is_fault_free
    }

    fn change_health(&mut self, change: HealthChange) {
        self.record(EnvironmentChange::Health(change));
    }

    #[inline(always)]
    fn ends(&self, message: Position) -> (Pid, Pid) {
        (message.link.from, message.link.to)
    }

    /// The newest first, so that losing one does not move the next.
    fn between(&self, test: impl Fn(Pid, Pid) -> bool) -> Vec<Position> {
        self.busy_links().filter(|link| test(link.from, link.to)).flat_map(|link| self.positions(link).rev()).collect()
    }

    fn is_quiet(&self) -> bool {
        self.busy_links().next().is_none()
    }

    fn tell(&mut self) -> u32 {
        self.tell
    }

    #[inline(always)]
    fn post(&mut self, from: Pid, to: Pid, body: u32, loss: Option<Loss>) {
        let tables = self.store.tables();
        let predecessors = if tables.tracks_causality { self.store.get(tables.predecessors_field(from)) } else { 0 };
        let link = tables.link(from, to);
        if tables.ends_in_silence {
            self.record(EnvironmentChange::Speak);
        }
        if loss.is_none() {
            self.change_channel(link, ChannelChange::Append(Item { body, predecessors }));
        }
    }

    #[inline(always)]
    fn lose(&mut self, message: Position, _: Loss) {
        self.change_channel(message.link, ChannelChange::Remove(message.place));
    }

    fn duplicate(&mut self, message: Position) {
        self.change_channel(message.link, ChannelChange::Duplicate(message.place));
    }

    fn call(&mut self, process: Pid, stimulus: Stimulus<u32>) {
        let machine = self.store.get(self.store.tables().machine_field(process));
        let reaction = self.store.reaction(process, machine, stimulus);
        self.follow(process, reaction);
    }

    #[inline(always)]
    fn receive(&mut self, position @ Position { link, place }: Position) {
        let item = self.item(position);
        self.change_channel(link, ChannelChange::Remove(place));
        if item.predecessors != 0 {
            self.hear(link.to, self.store.tables().predecessors.value(item.predecessors).0);
        }
        let machine = self.store.get(self.store.tables().machine_field(link.to));
        let reaction = self.store.receipt(link, machine, item.body);
        self.follow(link.to, reaction);
    }

    #[inline(always)]
    fn next_effect(&mut self) -> Option<Effect<u32>> {
        Some(match &self.store.tables().effects[self.effects.next()? as usize] {
            &Effect::Send { to, message } => Effect::Send { to, message },
            other => other.clone(),
        })
    }

    fn suspect(&mut self, _: Pid, _: Pid) {
        unreachable!("suspicion is not among the faults that a search chooses");
    }

    fn set_timer(&mut self, process: Pid, timer: Timer, after: Ticks) {
        self.store.note_timer_set(process, timer);
        self.change_timers(TimerChange::Set(process, timer, after));
    }

    fn cancel_timer(&mut self, process: Pid, timer: Timer) {
        self.change_timers(TimerChange::Cancel(process, timer));
    }

    fn cancel_timers(&mut self, process: Pid) {
        self.change_timers(TimerChange::CancelAll(process));
    }

    fn order_request(&mut self, process: Pid) -> Mask {
        let earlier = self.store.part::<Predecessors>(self.store.tables().predecessors_field(process)).0;
        if self.store.tables().tracks_causality {
            self.hear(process, Mask::from_iter([process]));
        }
        earlier
    }

    fn notices(&self, process: Pid, invocation: &Invocation) -> Vec<(Pid, Invocation)> {
        self.judge_state().judge.notices(process, invocation)
    }

    #[inline(never)]
    fn observe(&mut self, fact: Fact) {
        self.reach = self.reach.max(Reach::Judge);
        let ends_wait = match &fact {
            Fact::Output { process, output } => output.kind.begins.map(|_| *process),
            Fact::Crashed(process) => Some(*process),
            _ => None,
        };
        if let Some(process) = ends_wait.filter(|_| self.store.tables().tracks_causality) {
            self.forget_request(process);
        }
        self.store.change::<JudgeState>(JUDGE, JudgeChange::Fact(fact));
    }

    #[inline(always)]
    fn shows_internals(&self) -> bool {
        self.store.tables().shows_internals
    }

    fn body(&self, message: Position) -> u32 {
        self.item(message).body
    }

    fn contents(&self, body: &u32) -> Datum {
        self.store.tables().interner.contents(*body)
    }

    fn state(&self, process: Pid) -> Datum {
        let tables = self.store.tables();
        tables.interner.view(tables.setup.around(process), self.store.get(tables.machine_field(process))).state()
    }

    fn fail(&mut self, _: Pid, _: std::sync::Arc<Mistake>) {
        self.reach = Reach::Everything;
        self.store.change::<JudgeState>(JUDGE, JudgeChange::Failure);
    }
}
