//! The simulator: it adds time, clocks, faults and a log to any algorithm.

mod actions;
mod assertions;
mod choices;
mod faults;
mod history;
mod network;
mod random;
mod rounds;
mod semantics;
mod setup;
mod time;
mod timers;
pub mod untimed;
mod workload;
mod world;

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use serde_json::Value;

pub use actions::action::{Action, Command, Selector, Side};
pub use actions::verb::Verb;
pub use history::causality::{Causality, Relation, vector_clocks};
pub use history::counters::Counters;
pub use history::memory::{Pool, Share};
pub use history::record::{Account, Call, Condition, LoggedMessage, Record, RecordKind, Trace, Trigger};
pub use history::report::Report;
pub use history::timeline::{Cue, Route, Timeline};
pub use network::{Envelope, MessageKey};
pub use semantics::health::Health;
pub use semantics::strategy::Strategy;
pub use setup::*;
pub use time::{CommandProgress, Halt};
pub use workload::{Hold, Quota, Workload};

use crate::expression::Mode;
use crate::model::machine::{Body, Machines};
use crate::model::words::Mistake;
use crate::model::{
    Effect, Evidence, Fact, Judge, Phase, Pid, PidSet, Property, Stamp, Ticks, Timer, Timing, Variable, View, Violation,
};
use actions::cycle::Cycle;
use assertions::Truths;
use choices::Choices;
use faults::log::FaultLog;
use history::named::NamedEvents;
use network::Network;
use network::vectors::Vectors;
use random::SeededRng;
use rounds::Rounds;
use semantics::step::{Move, step};
use timers::Timers;
use workload::{Clients, Planner};

/// The state of a run at one moment. A clone is a checkpoint.
#[derive(Clone)]
pub struct Engine {
    pub trace: Trace,
    setup: Arc<Setup>,
    now: Ticks,
    machines: Box<dyn Machines>,
    /// What the handler just called has still to bring about.
    effects: VecDeque<Effect<Body>>,
    latest: Option<Latest>,
    vectors: Vectors,
    network: Network,
    timers: Timers,
    clients: Clients,
    /// `None` unless the algorithm runs in rounds.
    rounds: Option<Rounds>,
    cycle: Option<Cycle>,
    health: Health,
    /// Whether all started up, and `health` has never changed.
    is_unharmed: bool,
    rng: SeededRng,
    pub choices: Choices,
    judge: Box<dyn Judge>,
    pub truths: Truths,
    /// The first violation of each safety property, and when it came.
    violations: BTreeMap<Property, (Ticks, Violation)>,
    run_state: RunState,
    failure: Option<Arc<Mistake>>,
    named: NamedEvents,
    fault_log: FaultLog,
    counters: Counters,
}

/// The most recent event.
#[derive(Clone, Copy, Debug)]
struct Latest {
    process: Pid,
    time: Ticks,
    lamport: Stamp,
    record: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RunState {
    Moving,
    /// Nothing has happened since a `settle` ended.
    AtRest,
    /// At rest with something owed that will never come.
    Stuck,
}

#[derive(Clone, Debug, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Standing {
    Holds,
    /// With what is still owed.
    Pending(String),
    Violated {
        time: Ticks,
        account: String,
    },
}

impl Engine {
    /// A run at time 0, with every live process started.
    pub fn new(setup: Arc<Setup>, trace: Trace) -> Engine {
        let (roster, count) = (&setup.roster, setup.roster.len());
        let down: PidSet = roster.iter().filter(|process| setup.initial_states[process.slot()].down).collect();
        let (mut rng, judge) = (SeededRng::new(setup.seed), setup.judge());
        let mut engine = Engine {
            trace,
            now: 0,
            machines: setup.code.machines(roster, &setup.topology),
            effects: VecDeque::new(),
            latest: None,
            vectors: Vectors::new(count),
            network: Network::new(count, setup.network.order),
            timers: Timers::new(count),
            clients: Clients::new(Planner { now: 0, setup: &setup, judge: &*judge, rng: &mut rng }),
            rounds: (setup.profile.timing == Timing::Rounds).then(Rounds::default),
            cycle: None,
            health: Health::new(count, down.iter().collect()),
            is_unharmed: setup.initial_states.iter().all(|state| !state.down),
            rng,
            choices: Choices::new(&setup),
            judge,
            truths: Truths::default(),
            violations: BTreeMap::new(),
            run_state: RunState::Moving,
            failure: None,
            named: NamedEvents::default(),
            fault_log: FaultLog::new(count),
            counters: Counters::new(count),
            setup: setup.clone(),
        };
        down.iter().for_each(|process| engine.judge.observe(&Fact::Crashed(process), &mut Vec::new()));
        for (process, beginning) in roster.iter().zip(&setup.initial_states) {
            engine.machines.set_lamport(process, beginning.clock);
            beginning.suspects.iter().for_each(|suspect| engine.machines.suspect(process, suspect));
            beginning.traitor.into_iter().for_each(|strategy| step(&mut engine, Move::Betray(process, strategy)));
        }
        for process in roster.by_id().iter().filter(|&process| !down.contains(process)) {
            step(&mut engine, Move::Boot(process));
        }
        engine.open_first_round();
        if !setup.assertions.is_empty() {
            engine.check_assertions();
        }
        engine
    }

    pub fn setup(&self) -> &Setup {
        &self.setup
    }

    pub fn now(&self) -> Ticks {
        self.now
    }

    pub fn run_state(&self) -> RunState {
        self.run_state
    }

    /// How the user's program or one of the lesson's expressions failed, if it has. The run then goes no further.
    pub fn failure(&self) -> Option<&Mistake> {
        self.failure.as_deref()
    }

    pub fn health(&self) -> &Health {
        &self.health
    }

    pub fn judge(&self) -> &(dyn Judge + 'static) {
        &*self.judge
    }

    pub fn phase(&self, process: Pid) -> Phase {
        self.judge.status(process).phase()
    }

    /// A process that holds something until an action ends that.
    pub fn manual_holder(&self) -> Option<Pid> {
        let is_manual = self.setup.workload.hold == Hold::Manual;
        is_manual.then(|| self.setup.roster.iter().find(|&process| self.phase(process) == Phase::Holding))?
    }

    pub fn counters(&self) -> &Counters {
        &self.counters
    }

    /// For a process that is down, the state that it died in.
    pub fn view(&self, process: Pid) -> View {
        self.machines.view(self.setup.around(process))
    }

    /// The variables that it would bring back from a crash.
    pub fn stored(&self, process: Pid) -> Vec<(&'static str, Variable)> {
        self.machines.stored(self.setup.around(process))
    }

    pub fn evidence(&self, process: Pid) -> Option<Evidence> {
        self.machines.evidence(self.setup.around(process))
    }

    pub fn lamport(&self, process: Pid) -> Stamp {
        self.machines.lamport(process)
    }

    pub fn vector(&self, process: Pid) -> &[u32] {
        self.vectors.of(process)
    }

    pub fn suspects(&self, process: Pid) -> &PidSet {
        self.machines.suspects(process)
    }

    /// With their due times, the soonest first.
    pub fn timers(&self, process: Pid) -> Vec<(Timer, Ticks)> {
        self.timers.of(process)
    }

    /// For how long a timer that is running was set.
    pub fn timer_length(&self, process: Pid, timer: Timer) -> Option<Ticks> {
        self.timers.length(process, timer)
    }

    /// In the order in which they will arrive.
    pub fn in_flight(&self) -> impl Iterator<Item = &Envelope> {
        self.network.keys().map(|key| self.network.get(key))
    }

    /// Oldest first.
    pub fn channel(&self, from: Pid, to: Pid) -> &VecDeque<Envelope> {
        self.network.channel(from, to)
    }

    /// How often it has invoked the operation of the quota at that place.
    pub fn done(&self, process: Pid, quota: usize) -> u64 {
        self.clients.done(process, quota)
    }

    pub fn in_flight_count(&self) -> usize {
        self.network.len()
    }

    pub fn kind(&self, message: &Envelope) -> &str {
        &self.machines.kinds()[message.body.kind()]
    }

    pub fn fields(&self, message: &Envelope) -> Vec<(String, Value)> {
        self.machines.fields(message.body)
    }

    pub fn logged(&self, message: &Envelope) -> LoggedMessage {
        let MessageKey { number, from, to, .. } = message.key;
        LoggedMessage { number, from, to, label: self.machines.label(message.body), origin: message.origin }
    }

    /// How many messages of each kind were sent, in the order in which the kinds first were.
    pub fn sent_by_kind(&self) -> impl Iterator<Item = (&str, u64)> {
        let counts = self.machines.kinds().iter().map(String::as_str).zip(self.counters.by_kind.iter().copied());
        counts.filter(|&(_, count)| count > 0)
    }

    pub fn standing(&self, property: Property) -> Standing {
        if let Some((time, violation)) = self.violations.get(&property) {
            return Standing::Violated { time: *time, account: violation.account.clone() };
        }
        let debts = match self.setup.assertions.find(property) {
            None => self.judge.debts(),
            Some((bit, assertion)) if assertion.mode == Mode::Sometimes => return self.truths.standing(bit, self),
            Some((_, assertion)) if assertion.mode == Mode::Always => Vec::new(),
            Some(_) => self.debts(),
        };
        match debts.into_iter().find(|debt| debt.property == property) {
            None => Standing::Holds,
            Some(debt) if self.run_state == RunState::Stuck => {
                Standing::Violated { time: self.now, account: debt.account }
            }
            Some(debt) => Standing::Pending(debt.account),
        }
    }
}
