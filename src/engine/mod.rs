//! The simulator: it adds time, clocks, faults and a log to any algorithm.

mod act;
mod action;
mod agenda;
mod causality;
mod corrupt;
mod cycle;
mod dice;
mod health;
mod memory;
mod named;
mod network;
mod parse;
mod perform;
mod record;
mod report;
mod rounds;
mod setup;
mod step;
mod stuck;
mod tally;
mod timeline;
mod timers;
mod treason;
pub mod untimed;
mod vectors;
mod verb;
mod workload;
mod world;

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use serde_json::Value;

pub use action::{Action, Command, Selector, Side};
pub use causality::{Causality, Relation};
pub use health::Health;
pub use memory::{Pool, Share};
pub use network::{Envelope, Ticket};
pub use perform::{Halt, Performance};
pub use record::{Call, Happening, Letter, Record, Trail, Trigger};
pub use report::Report;
pub use setup::*;
pub use tally::Tally;
pub use timeline::{Cue, Route, Timeline};
pub use treason::Strategy;
pub use verb::Verb;
pub use workload::{Hold, Quota, Workload};

use crate::model::machine::{Body, Machines};
use crate::model::words::Mistake;
use crate::model::{
    Breach, Effect, Evidence, Fact, Judge, Phase, Pid, PidSet, Property, Stamp, Ticks, Timer, Timing, Variable, View,
};
use cycle::Cycle;
use dice::Dice;
use named::NamedEvents;
use network::Network;
use rounds::Rounds;
use step::{Move, step};
use stuck::Mishaps;
use timers::Timers;
use vectors::Vectors;
use workload::Clients;

/// The state of a run at one moment. A clone is a checkpoint.
#[derive(Clone)]
pub struct Engine {
    pub trail: Trail,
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
    dice: Dice,
    judge: Box<dyn Judge>,
    /// The first breach of each safety property, and when it came.
    breaches: BTreeMap<Property, (Ticks, Breach)>,
    motion: Motion,
    failure: Option<Arc<Mistake>>,
    named: NamedEvents,
    mishaps: Mishaps,
    tally: Tally,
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
pub enum Motion {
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
    pub fn new(setup: Arc<Setup>, trail: Trail) -> Engine {
        let (roster, count) = (&setup.roster, setup.roster.len());
        let down: PidSet = roster.iter().filter(|process| setup.beginnings[process.slot()].down).collect();
        let mut dice = Dice::new(setup.seed);
        let mut engine = Engine {
            trail,
            now: 0,
            machines: setup.code.machines(roster, &setup.topology),
            effects: VecDeque::new(),
            latest: None,
            vectors: Vectors::new(count),
            network: Network::new(count, setup.network.order),
            timers: Timers::new(count),
            clients: Clients::new(&setup, &mut dice),
            rounds: (setup.profile.timing == Timing::Rounds).then(Rounds::default),
            cycle: None,
            health: Health::new(count, down.iter().collect()),
            dice,
            judge: setup.problem.judge(roster),
            breaches: BTreeMap::new(),
            motion: Motion::Moving,
            failure: None,
            named: NamedEvents::default(),
            mishaps: Mishaps::new(count),
            tally: Tally::new(count),
            setup: setup.clone(),
        };
        down.iter().for_each(|process| engine.judge.observe(&Fact::Crashed(process), &mut Vec::new()));
        for (process, beginning) in roster.iter().zip(&setup.beginnings) {
            engine.machines.set_lamport(process, beginning.clock);
            beginning.suspects.iter().for_each(|suspect| engine.machines.suspect(process, suspect));
            beginning.traitor.into_iter().for_each(|strategy| step(&mut engine, Move::Betray(process, strategy)));
        }
        for process in roster.by_id().iter().filter(|&process| !down.contains(process)) {
            step(&mut engine, Move::Boot(process));
        }
        engine.open_first_round();
        engine
    }

    pub fn setup(&self) -> &Setup {
        &self.setup
    }

    pub fn now(&self) -> Ticks {
        self.now
    }

    pub fn motion(&self) -> Motion {
        self.motion
    }

    /// How the user's program failed, if it has. The run then goes no further.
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

    pub fn tally(&self) -> &Tally {
        &self.tally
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

    /// In the order in which they will arrive.
    pub fn in_flight(&self) -> impl Iterator<Item = &Envelope> {
        self.network.tickets().map(|ticket| self.network.get(ticket))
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

    pub fn letter(&self, message: &Envelope) -> Letter {
        let Ticket { number, from, to, .. } = message.ticket;
        Letter { number, from, to, label: self.machines.label(message.body), origin: message.origin }
    }

    /// How many messages of each kind were sent, in the order in which the kinds first were.
    pub fn sent_by_kind(&self) -> impl Iterator<Item = (&str, u64)> {
        let counts = self.machines.kinds().iter().map(String::as_str).zip(self.tally.by_kind.iter().copied());
        counts.filter(|&(_, count)| count > 0)
    }

    pub fn standing(&self, property: Property) -> Standing {
        if let Some((time, breach)) = self.breaches.get(&property) {
            return Standing::Violated { time: *time, account: breach.account.clone() };
        }
        match self.judge.debts().into_iter().find(|debt| debt.property == property) {
            None => Standing::Holds,
            Some(debt) if self.motion == Motion::Stuck => Standing::Violated { time: self.now, account: debt.account },
            Some(debt) => Standing::Pending(debt.account),
        }
    }
}
