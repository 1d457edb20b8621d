//! `loop`: a run that comes back to where it was, and so could go round for ever.

use std::hash::{DefaultHasher, Hash, Hasher};

use itertools::Itertools;

use crate::engine::semantics::step::World;
use crate::engine::{Engine, MessageKey, Order, RecordKind};
use crate::model::words::Mistake;
use crate::model::{Phase, Pid, Timer};

/// Where the latest `loop` stands.
#[derive(Clone, Debug)]
pub struct Cycle {
    fingerprint: u64,
    events_before: u64,
    duties: Vec<Duty>,
    is_closed: bool,
}

/// Something that a fair run does not put off for ever, as it stood at `loop`.
#[derive(Clone, Copy, Debug)]
enum Duty {
    Deliver(MessageKey),
    /// With the turn on which it was set.
    Fire(Pid, Timer, Option<u64>),
    /// With how often it had asked.
    Leave(Pid, u64),
}

impl Engine {
    /// Equal for two moments from which the same things can happen, whatever the time.
    pub fn fingerprint(&self) -> u64 {
        let (mut hasher, has_clocks) = (DefaultHasher::new(), self.machines.reads_clock());
        (&self.health, &self.judge, self.round(), self.last_turn()).hash(&mut hasher);
        for process in self.setup.roster.iter() {
            let timers = self.timers.of(process).into_iter().map(|(timer, _)| timer).sorted().collect_vec();
            (self.machines.fingerprint(process), has_clocks.then(|| self.lamport(process)), timers).hash(&mut hasher);
        }
        let messages = self.between(|_, _| true).into_iter().map(|key| {
            let message = self.network.get(key);
            let contents = (self.machines.body_fingerprint(message.body), has_clocks.then_some(message.stamp));
            ((key.from, key.to), contents)
        });
        match self.setup.network.order {
            Order::Fifo => {
                messages.sorted_by_key(|(channel, _)| *channel).for_each(|message| message.hash(&mut hasher))
            }
            Order::Any => messages.sorted().for_each(|message| message.hash(&mut hasher)),
        }
        hasher.finish()
    }

    /// Whether the run has just come back to its `loop`.
    pub fn has_looped(&self) -> bool {
        self.cycle.as_ref().is_some_and(|cycle| cycle.is_closed)
    }

    /// A run may not end with its `loop` left open.
    pub fn check_loop(&self) -> Result<(), Mistake> {
        let Some(cycle) = self.cycle.as_ref().filter(|cycle| !cycle.is_closed) else { return Ok(()) };
        Err(match cycle.neglect(self).filter(|_| cycle.is_back(self)) {
            Some(neglect) => Mistake::new(
                format!("the `loop` is not fair: {neglect}"),
                "add the action that is missing, or remove `loop`",
            ),
            None => Mistake::new(
                "the run does not come back to the state that it had at `loop`",
                "add the actions that bring it back, or remove `loop`",
            ),
        })
    }

    pub(crate) fn open_cycle(&mut self) {
        let (fingerprint, duties) = (self.fingerprint(), duties(self));
        self.cycle = Some(Cycle { fingerprint, events_before: self.counters.events, duties, is_closed: false });
        self.remark("what follows comes back to this state");
    }

    pub(crate) fn try_to_close_cycle(&mut self) {
        let Some(cycle) = self.cycle.take() else { return };
        let is_closed = cycle.is_back(self) && cycle.neglect(self).is_none();
        self.cycle = Some(Cycle { is_closed, ..cycle });
        if is_closed {
            self.remark("all is as it was at `loop`, so this can repeat for ever");
            self.finish();
        }
    }

    fn remark(&mut self, effect: &str) {
        self.log(|_| RecordKind::fault("loop".to_string(), effect.to_string(), Vec::new()));
    }
}

impl Cycle {
    fn is_back(&self, engine: &Engine) -> bool {
        engine.counters.events > self.events_before && engine.fingerprint() == self.fingerprint
    }

    /// The first duty that has not been met since `loop`, in words.
    fn neglect(&self, engine: &Engine) -> Option<String> {
        self.duties.iter().find_map(|&duty| match duty {
            Duty::Deliver(key) => {
                let is_waiting = engine.channel(key.from, key.to).iter().any(|sent| sent.key == key);
                is_waiting.then(|| format!("m{} never arrives", key.number))
            }
            Duty::Fire(process, timer, turn) => (engine.timers.turn(process, timer) == turn)
                .then(|| format!("{process}'s timer {} never fires", timer.name)),
            Duty::Leave(process, asked) => {
                (engine.clients.invocations(process) == asked).then(|| format!("{process} never leaves"))
            }
        })
    }
}

/// If the oldest of its sort arrives on each turn of the cycle, every message does in the end.
/// A traitor's need not: it could as well have been withheld.
fn duties(engine: &Engine) -> Vec<Duty> {
    let sort = |&key: &MessageKey| {
        let may_overtake = engine.setup.network.order == Order::Any;
        (key.from, key.to, may_overtake.then(|| engine.machines.body_fingerprint(engine.network.get(key).body)))
    };
    let loyal = engine.between(|from, _| engine.health.strategy(from).is_none());
    let mut duties = loyal.into_iter().unique_by(sort).map(Duty::Deliver).collect_vec();
    for process in engine.setup.roster.iter().filter(|&process| engine.health.is_up(process)) {
        let timers = engine.timers.of(process).into_iter();
        duties.extend(timers.map(|(timer, _)| Duty::Fire(process, timer, engine.timers.turn(process, timer))));
        let is_inside = engine.phase(process) == Phase::Holding;
        duties.extend(is_inside.then(|| Duty::Leave(process, engine.clients.invocations(process))));
    }
    duties
}
