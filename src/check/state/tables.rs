//! All that a search has learnt of the parts of its states. A state is one number for each field.

use std::collections::VecDeque;
use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashMap;

pub use super::layout::{Field, Link};
use super::parts::{Channel, ChannelChange, Environment, Item, JudgeState, Predecessors, TimerChange, Timers};
use super::reaction::{Reaction, ReceiptKey, count_in};
use super::reduction::independence::Independence;
use super::reduction::symmetry::{Call, Symmetry};
use super::table::{Part, Table};
use super::truths::TruthTable;
use crate::engine::untimed::Health;
use crate::engine::{Engine, Order, Quota, Setup};
use crate::lesson::{Budget, Reduction, Scope};
use crate::model::machine::{Interner, Stimulus};
use crate::model::words::Mistake;
use crate::model::{Bound, Datum, Effect, Invocation, Mask, Pid, Task, Timing};

pub const JUDGE: Field = 0;
pub const ENVIRONMENT: Field = 1;
pub const TIMERS: Field = 2;
const FIRST_MACHINE: Field = 3;

/// One process's share of one task of the workload.
pub struct Input {
    pub process: Pid,
    /// The task's place in the workload.
    pub quota: usize,
    pub task: &'static Task,
    pub times: u64,
    /// As [`Task::ways`].
    pub ways: u32,
}

pub struct Tables {
    /// With the workload that the search explores.
    pub setup: Arc<Setup>,
    pub processes: usize,
    /// By task, and then by slot.
    pub inputs: Vec<Input>,
    /// All that a traitor says.
    pub lies: Vec<Datum>,
    /// The problem's, or higher if the search starts beyond that.
    pub bound: Option<Bound>,
    pub shows_internals: bool,
    /// By the sender's id, then the recipient's: the order in which a round sends.
    pub links: Vec<Link>,
    pub allows_overtaking: bool,
    pub tracks_causality: bool,
    /// Whether no fault has happened and none can, which spares looking for any.
    pub is_fault_free: bool,
    pub judge_states: Table<JudgeState>,
    pub environments: Table<Environment>,
    pub timers: Table<Timers>,
    pub predecessors: Table<Predecessors>,
    pub channels: Table<Channel>,
    pub effects: Vec<Effect<u32>>,
    /// Each with the picks that lead to it.
    pub branches: Vec<(Reaction, Vec<usize>)>,
    pub has_assertions: bool,
    pub reduction: Reduction,
    pub truths: TruthTable,
    /// Whether a silent round is the last.
    pub ends_in_silence: bool,
    /// Why the search cannot go on.
    pub refusal: Option<Mistake>,
    pub interner: Box<dyn Interner>,
    /// Apart from the other reactions, for the sake of a key that is quick to hash.
    pub receipts: FxHashMap<ReceiptKey, Reaction>,
    pub reactions: FxHashMap<(Pid, u32, Stimulus<u32>), Reaction>,
    /// A body, with the number of a traitor's value put into it.
    pub forgeries: FxHashMap<(u32, usize), u32>,
    pub independence: Option<Independence>,
    pub symmetries: Vec<Symmetry>,
    /// While there are symmetries, the calls that they have not yet been tested against.
    pub unverified: Option<VecDeque<Call>>,
}

/// A part with a table of its own.
pub trait Tabled: Part {
    fn table(tables: &Tables) -> &Table<Self>;
    fn table_mut(tables: &mut Tables) -> &mut Table<Self>;
}

macro_rules! tabled {
    ($($part:ty: $field:ident),*) => {$(
        impl Tabled for $part {
            #[inline(always)]
            fn table(tables: &Tables) -> &Table<Self> {
                &tables.$field
            }

            fn table_mut(tables: &mut Tables) -> &mut Table<Self> {
                &mut tables.$field
            }
        }
    )*};
}

tabled!(JudgeState: judge_states, Environment: environments, Timers: timers, Predecessors: predecessors, Channel: channels);

impl Tables {
    /// Empty tables, and the state that the engine is in, with its messages in the order sent.
    pub fn begin(engine: &Engine, scope: &Scope) -> (Tables, Vec<u32>) {
        let setup = Arc::new(Setup { workload: scope.workload.clone(), ..engine.setup().clone() });
        let (snapshot, processes) = (engine.untimed(), setup.roster.len());
        let (inputs, inputs_left) = inputs(engine, &setup);
        let operations = inputs.iter().map(|input| (input.process, input.task.operation));
        let judge_state = JudgeState::new(engine.judge().boxed(), scope.judged.clone(), &setup.roster, operations);
        let ends_in_silence = setup.profile.timing == Timing::Rounds && !setup.spec.problem.has_decisions();
        let mut tables = Tables {
            processes,
            inputs,
            lies: setup.problem.lies(),
            bound: setup.problem.bound().map(|bound| {
                let counts = setup.roster.iter().filter_map(|process| count_in(&engine.view(process), bound));
                Bound { most: counts.fold(bound.most, u64::max), ..bound }
            }),
            shows_internals: setup.spec.problem.sees_internals,
            links: Vec::new(),
            allows_overtaking: setup.network.order == Order::Any && setup.profile.timing == Timing::Asynchronous,
            tracks_causality: scope.judged.iter().any(|property| property.needs_causality),
            is_fault_free: scope.budget == Budget::default()
                && *engine.health() == Health::new(processes, Mask::default()),
            judge_states: Table::new(judge_state),
            environments: Table::new(Environment {
                health: engine.health().clone(),
                omitters: Mask::default(),
                budget: scope.budget,
                inputs_left,
                is_split: false,
                is_past_bound: false,
                has_spoken: ends_in_silence && engine.has_spoken(),
                round: engine.round().unwrap_or(0),
            }),
            timers: Table::new(Timers::default()),
            predecessors: Table::new(Predecessors::default()),
            channels: Table::new(Channel::default()),
            effects: Vec::new(),
            branches: Vec::new(),
            reduction: scope.reduction,
            has_assertions: !setup.assertions.is_empty(),
            truths: TruthTable::default(),
            ends_in_silence,
            refusal: None,
            interner: snapshot.interner,
            receipts: FxHashMap::default(),
            reactions: FxHashMap::default(),
            forgeries: FxHashMap::default(),
            independence: None,
            symmetries: Vec::new(),
            unverified: None,
            setup,
        };
        let by_id = engine.setup().roster.by_id().iter();
        tables.links = by_id.clone().cartesian_product(by_id).map(|(from, to)| tables.link(from, to)).collect();
        let (assertions, everyone) = (&engine.setup().assertions, engine.setup().roster.iter());
        let machines = everyone.filter(|_| assertions.reads.has_view()).map(|process| tables.machine_field(process));
        let read = [JUDGE, ENVIRONMENT].into_iter().chain(machines).collect();
        tables.truths = TruthTable::new(assertions, &scope.judged, read);
        let mut state = vec![0; tables.fields()];
        let mut timers = Timers::default();
        for (process, predecessors) in engine.setup().roster.iter().zip(snapshot.predecessors) {
            state[tables.predecessors_field(process)] = tables.number_predecessors(Predecessors(predecessors));
            for (timer, due) in engine.timers(process) {
                timers.apply(TimerChange::Set(process, timer, due - engine.now()));
            }
        }
        state[TIMERS] = tables.timers.number(timers);
        for message in snapshot.messages {
            let item = Item {
                body: message.body,
                predecessors: tables.number_predecessors(Predecessors(message.predecessors)),
            };
            let channel = &mut state[tables.link(message.from, message.to).field as usize];
            *channel = tables.channels.learn(*channel, ChannelChange::Append(item));
        }
        (tables, state)
    }

    pub fn fields(&self) -> usize {
        FIRST_MACHINE + self.processes * (2 + self.processes)
    }

    fn number_predecessors(&mut self, predecessors: Predecessors) -> u32 {
        if self.tracks_causality { self.predecessors.number(predecessors) } else { 0 }
    }

    #[inline(always)]
    pub fn machine_field(&self, process: Pid) -> Field {
        FIRST_MACHINE + process.slot()
    }

    #[inline(always)]
    pub fn predecessors_field(&self, process: Pid) -> Field {
        FIRST_MACHINE + self.processes + process.slot()
    }

    #[inline(always)]
    pub fn first_channel_field(&self) -> Field {
        FIRST_MACHINE + 2 * self.processes
    }

    #[inline(always)]
    pub fn link(&self, from: Pid, to: Pid) -> Link {
        Link { from, to, field: (self.first_channel_field() + self.processes * from.slot() + to.slot()) as u32 }
    }

    /// What the process of that input does for the `serial`th time.
    pub fn invocation(&self, input: usize, serial: u64, way: u32) -> Invocation {
        let input = &self.inputs[input];
        input.task.invocation(self.setup.around(input.process), serial, way as usize)
    }

    /// The state as the search stores it: where messages may overtake, with each channel sorted.
    pub fn canonical(&mut self, mut state: Vec<u32>) -> Vec<u32> {
        for link in self.links.iter().filter(|_| self.allows_overtaking) {
            let channel = &mut state[link.field as usize];
            *channel = self.channels.learn(*channel, ChannelChange::Sort);
        }
        state
    }

    /// An estimate that depends on counts alone, so that it is the same on every machine.
    pub fn bytes(&self) -> usize {
        let (per_process, calls) = (128 * self.processes, self.receipts.len() + self.reactions.len());
        let parts = [
            self.judge_states.bytes(per_process),
            self.environments.bytes(per_process),
            self.timers.bytes(per_process),
        ];
        let machines = self.interner.count() * (256 + per_process / 4) + calls * 96 + self.effects.len() * 48;
        parts.iter().sum::<usize>()
            + self.channels.bytes(64)
            + self.predecessors.bytes(0)
            + machines
            + self.truths.bytes()
            + self.independence.as_ref().map_or(0, |independence| 128 * independence.answers.len())
            + self.symmetries.iter().map(Symmetry::bytes).sum::<usize>()
    }
}

/// Each with how many invocations it has left.
fn inputs(engine: &Engine, setup: &Setup) -> (Vec<Input>, Vec<u64>) {
    let shares = setup.workload.quotas.iter().enumerate().cartesian_product(setup.roster.iter());
    let input = |((place, quota), process): ((usize, &Quota), Pid)| {
        let (task, times) = (quota.task, quota.of(process));
        let has_lapsed = task.is_once() && !engine.health().is_up(process);
        let left = if has_lapsed { 0 } else { times.saturating_sub(engine.done(process, place)) };
        (left > 0).then_some((
            Input { process, quota: place, task, times, ways: task.ways(setup.around(process)) as u32 },
            left,
        ))
    };
    shares.filter_map(input).unzip()
}
